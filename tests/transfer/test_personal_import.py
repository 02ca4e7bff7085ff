import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from follows.graph import batches
from follows.transfer.personal import finding
from tests.support.clients import HTML, HTMX


def preview(person, text):
    return person.post(f"{person.url}/import/preview?kind=following", {"list": text})


def follow_all(person, **body):
    return person.post(f"{person.url}/import?kind=following", body)


def outcomes(reply):
    return [item["outcome"] for item in reply.json["items"]]


@pytest.mark.every_database
def test_a_preview_sorts_the_rows_and_follows_nobody(site, alice, bob, carol):
    alice.follow(site.person("Dana"))
    alice.block(site.person("Eve"))
    findings = {
        "@Bob": "match",
        "carol@town.example": "guess",
        "carol@localhost": "match",
        "zed": "stranger",
        "http://localhost/users/2/followers": "duplicate",
        "http://localhost/users/4": "already-following",
        "http://localhost/users/99": "stranger",
        "https://town.example/users/2": "stranger",
        "bob": "duplicate",
        "dana": "duplicate",
        "eve": "blocking",
        "alice": "self",
        "Mary Ann": "unreadable",
    }

    reply = preview(alice, "\n".join(findings))

    assert {item["entry"]: item["finding"] for item in reply.json["items"]} == findings
    assert [warning["code"] for warning in reply.json["warnings"]] == ["no-header"]
    assert alice.counts() == (0, 1)


def test_a_guess_is_followed_only_when_it_is_chosen(alice, bob, carol):
    text = "bob\ncarol@town.example\nzed"

    assert outcomes(follow_all(alice, list=text)) == ["followed", "not-chosen", "stranger"]
    again = follow_all(alice, token=preview(alice, text).json["token"], rows=[1])

    assert outcomes(again) == ["already-following", "followed", "stranger"]
    assert alice.list("following") == [carol.id, bob.id]


def test_only_people_on_the_list_can_be_chosen(alice, bob, carol):
    assert outcomes(follow_all(alice, list="bob", rows=[1])) == ["not-chosen"]
    assert alice.counts() == (0, 0)


def test_blocks_privacy_and_limits_hold(make_site):
    site = make_site(daily_follow_limit=2)
    ivy, jun, kit, lee, _ = (site.person(name) for name in ("Ivy", "Jun", "Kit", "Lee", "Max"))
    jun.block(ivy)
    kit.edit(private=True)
    text = "jun\nkit\nlee\nmax"

    assert {item["finding"] for item in preview(ivy, text).json["items"]} == {"match"}
    reply = follow_all(ivy, list=text)

    assert outcomes(reply) == ["cannot-follow", "requested", "followed", "daily-follow-limit"]
    assert "2 accounts in 24 hours" in reply.json["items"][3]["message"]
    assert (ivy.list("following"), kit.list("requests")) == ([lee.id], [ivy.id])


def test_a_long_list_is_finished_by_sending_it_again(alice, monkeypatch):
    monkeypatch.setattr(batches, "LARGEST", 1)

    assert outcomes(follow_all(alice, list="bob\ncarol")) == ["followed", "postponed"]
    assert outcomes(follow_all(alice, list="bob\ncarol")) == ["already-following", "followed"]


def test_a_following_download_is_taken_in_its_order_and_a_blocks_download_is_not(site, alice, bob):
    alice.follow(3)
    alice.follow(site.person('=Dana, "D"'))
    alice.block(site.person("Eve"))
    bob.follow(alice)

    following, blocks, followers = (
        bob.post(
            f"{bob.url}/import?kind=following",
            data={"file": (io.BytesIO(alice.get(f"{alice.url}/{name}.csv").data), "list.csv")},
        )
        for name in ("following", "blocks", "followers")
    )

    assert (following.json["counts"], following.json["warnings"]) == ({"followed": 2}, [])
    assert (blocks.status_code, blocks.json["errors"][0]["code"]) == (422, "block-list")
    assert followers.json["errors"][0]["code"] == "other-kind"
    assert bob.list("following") == [*alice.list("following"), alice.id]


@pytest.mark.parametrize("path", ["import", "import/preview"])
def test_importing_is_for_the_user_and_services(site, alice, bob, path):
    callers = (alice, site.service, bob, site.visitor)

    replies = [caller.post(f"{alice.url}/{path}?kind=mutes", {"list": "bob"}) for caller in callers]

    assert [reply.status_code for reply in replies] == [200, 200, 403, 401]
    assert "post" in site.visitor.read("/openapi.json")["paths"][f"/users/{{user_id}}/{path}"]


@pytest.mark.parametrize("body", [{}, {"token": "made.up"}, {"token": "é"}, {"list": 5}])
def test_a_bad_body_is_refused(alice, body):
    assert follow_all(alice, **body).status_code == 422


@pytest.mark.parametrize("headers", [HTML, HTMX], ids=["page", "htmx"])
def test_the_form_leads_through_a_preview_to_a_result(alice, bob, headers):
    browser = alice.browser()
    form = browser.page("/settings/transfer").select_one("#import form")

    shown = browser.submit(form, headers, list="bob\ncarol@town.example\n<b>zed</b>").page
    boxes = [(box["value"], box.has_attr("checked")) for box in shown.select("[type=checkbox]")]
    result = browser.submit(shown.select_one("form#import"), headers).page

    assert boxes == [("0", True), ("1", False)]
    assert "<b>zed</b>" in shown.select_one("#import-others").text
    assert "blocked accounts" in shown.select_one(".notice.warning").text
    assert bool(shown.select("nav")) == (headers is HTML)
    badges = [badge.text for badge in result.select("#import .badge")]
    assert badges == ["Following", "Not chosen", "Not a handle"]
    assert alice.list("following") == [bob.id]


def test_a_form_with_nobody_ticked_follows_nobody(alice):
    browser = alice.browser()
    shown = browser.post(f"{alice.url}/import/preview", kind="following", list="bob").page

    reply = browser.submit(shown.select_one("form#import"), rows="")

    assert (reply.status_code, alice.counts()) == (200, (0, 0))


def test_a_refused_list_stays_in_the_form_with_the_reason(alice):
    reply = alice.browser().post(f"{alice.url}/import/preview", kind="following", list="a,b\nc,d")

    assert (reply.status_code, reply.page.select_one("#list").text) == (422, "a,b\nc,d")
    assert "Line 1 has several columns" in reply.page.select_one(".error").text


@pytest.mark.parametrize(("send", "most"), [(preview, 1), (lambda p, t: follow_all(p, list=t), 2)])
def test_lists_that_are_sent_at_once_take_turns(site, alice, monkeypatch, send, most):
    find, working, at_once = finding.find, set(), []

    def slowly(*arguments):
        working.add(threading.get_ident())
        time.sleep(0.03)
        at_once.append(len(working))
        working.remove(threading.get_ident())
        return find(*arguments)

    monkeypatch.setattr(finding, "find", slowly)
    people = [site.person(f"Sam {n}") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda person: send(person, "alice").status_code, people))

    assert (statuses, max(at_once) <= most) == ([200] * 8, True)
