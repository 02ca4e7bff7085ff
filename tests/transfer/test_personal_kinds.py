"""Whom a row of a personal list means, and what kind of list it is taken for."""

import pytest

from follows.transfer.personal.addresses import parse
from tests.support.clients import HTML, HTMX

MASTODON_MUTES = "Account address,Hide notifications\nbob,true\ncarol@town.example,true\n"


def send(person, text, kind="following", path="import", **more):
    return person.post(f"{person.url}/{path}", {"list": text, "kind": kind, **more})


def found(person, text):
    items = send(person, text, path="import/preview").json["items"]
    return [(item["finding"], item["user"] and item["user"]["id"]) for item in items]


def download(person, name):
    return person.get(f"{person.url}/{name}.csv").data.decode()


@pytest.mark.every_database
def test_a_download_finds_the_same_people_and_things_whatever_has_changed(site, alice, bob, carol):
    topic = site.service.post("/users", {"name": "Bob", "kind": "topic"}).json["id"]
    dana = site.person("Dana")
    for followee in (bob.id, topic, dana.id):
        alice.follow(followee)
    text = download(alice, "following")
    bob.edit(handle="robert", name="Robert")
    site.service.post(f"/admin{dana.url}/suspension", {"reason": "spam"})

    assert found(carol, text) == [("match", bob.id), ("match", topic), ("unavailable", None)]
    assert found(carol, text.replace(",bob,", ",alice,"))[0] == ("match", bob.id)
    assert found(carol, "bob") == [("match", bob.id)]
    assert send(carol, text).json["counts"] == {"followed": 2, "unavailable": 1}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("2,bob,Bob,,person,p0123456789ab", ("guess", 2)),
        ("2,carol,Carol,,person,p0123456789ab", ("guess", 3)),
        ("2,zed,Zed,,person,p0123456789ab", ("stranger", None)),
        ("2,,Carol,,topic,p0123456789ab", ("stranger", None)),
        ("1.2E+18,bob,Bob,,person,", ("guess", 2)),
        (",bob,,,,", ("match", 2)),
    ],
)
def test_another_sites_download_gives_only_guesses(alice, row, expected):
    assert found(alice, f"id,handle,name,followed_at,kind,proof\n{row}\n") == [expected]


@pytest.mark.parametrize("row", ["2,bob,Bob,", "9,bob,Bob,"])
def test_a_download_without_proofs_gives_only_guesses(alice, row):
    assert found(alice, f"id,handle,name,followed_at\n{row}\n") == [("guess", 2)]


def test_mastodons_notify_on_new_posts_rings_the_bell(site, alice, bob, carol):
    text = "Account address,Notify on new posts\nbob,TRUE\ncarol,false\n"

    send(alice, "", token=send(alice, text, path="import/preview").json["token"])

    assert alice.list("following") == [carol.id, bob.id]
    rung = [site.service.read(f"{one.url}/followers/ids?notify=true") for one in (bob, carol)]
    assert [page["ids"] for page in rung] == [[alice.id], []]


def test_under_a_path_an_id_of_the_hosts_own_pages_is_not_ours():
    assert parse("https://town.example/social/users/2", "town.example/social") == (2, None)
    assert parse("https://town.example/users/2", "town.example/social") == ("2", "town.example")


def test_two_addresses_with_one_local_part_each_have_their_own_outcome(alice, bob):
    text = "bob@town.example\nbob@city.example\nbob@port.example"

    items = send(alice, text, rows=[1, 2]).json["items"]

    assert [item["entry"] for item in items] == text.split()
    assert [item["outcome"] for item in items] == ["not-chosen", "followed", "duplicate"]


def test_a_word_that_may_be_a_header_or_a_name_is_only_a_guess(site, alice):
    account = site.person("Account").id

    assert found(alice, "account\nbob") == [("guess", account), ("match", 2)]
    assert found(alice, "bob\naccount") == [("match", 2), ("match", account)]
    assert found(alice, "Carol, @bob") == [("guess", 3), ("match", 2)]


@pytest.mark.parametrize(
    ("kind", "done", "settled"), [("blocks", "blocked", "blocking"), ("mutes", "muted", "muting")]
)
def test_blocks_and_mutes_go_out_and_come_in_again(alice, bob, carol, kind, done, settled):
    alice.post(f"{alice.url}/{kind}", {"user_id": bob.id})
    carol.follow(bob)
    text = download(alice, kind)

    assert send(carol, text, kind).json["counts"] == {done: 1}
    assert send(carol, text, kind).json["counts"] == {settled: 1}
    assert carol.list(kind) == [bob.id]
    assert carol.list("following") == ([bob.id] if kind == "mutes" else [])


def test_a_list_is_taken_for_another_kind_only_when_that_is_said(alice, bob):
    token = send(alice, "bob", "mutes", "import/preview").json["token"]

    refusals = [
        send(alice, MASTODON_MUTES, None),
        send(alice, MASTODON_MUTES, "following"),
        send(alice, MASTODON_MUTES, "blocks"),
        send(alice, "", "blocks", token=token),
        send(alice, "", "following", token=token),
    ]

    codes = [reply.json["errors"][0]["code"] for reply in refusals]
    assert codes == ["required", "block-list", "other-kind", "other-kind", "block-list"]
    assert alice.list("blocks") == alice.list("following") == alice.list("mutes") == []
    assert send(alice, MASTODON_MUTES, "blocks", anyway=True).json["counts"]["blocked"] == 1


@pytest.mark.parametrize("headers", [HTML, HTMX], ids=["page", "htmx"])
def test_the_page_asks_about_another_kind(alice, headers):
    browser = alice.browser()
    form = browser.page("/settings/transfer").select_one("#import form")

    asked = browser.submit(form, headers, list=MASTODON_MUTES).page
    shown = browser.submit(asked.select_one("form#import"), headers, kind="blocks").page

    assert [button["value"] for button in asked.select("#import button")] == ["following", "mutes"]
    assert shown.select_one("#import-heading").text == "Choose whom to block"
