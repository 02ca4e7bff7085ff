"""Topics and the like, which can only be followed."""

import pytest

from follows.accounts import things
from tests.support.clients import REASON, refusal


@pytest.fixture
def chess(site, cast):
    return site.thing("Chess", external_id="tag:chess")


@pytest.mark.every_cache
def test_a_thing_has_followers_and_no_handle_and_gets_no_notice(site, alice, bob, chess):
    alice.follow(bob)
    alice.follow(chess)

    listed = alice.read("/users/1/following")["items"]

    assert [(one["kind"], one["handle"]) for one in listed] == [("topic", None), ("person", "bob")]
    assert alice.counts() == (0, 2)
    assert site.service.ids(f"/users/{chess}/followers") == [alice.id]
    assert site.service.ids(f"/users/{chess}/activity") == []


@pytest.mark.every_database
def test_following_can_be_narrowed_to_a_kind_and_is_counted_so(site, alice, bob, chess):
    go = site.thing("Go")
    site.connect([(alice, chess), (alice, bob), (alice, go)])

    pages = list(site.visitor.walk("/users/1/following?kind=topic&limit=1"))

    assert [(page["items"][0]["id"], page["count"]) for page in pages] == [(go, 2), (chess, 2)]
    assert site.visitor.read("/users/1/following/ids?kind=person")["ids"] == [bob.id]
    assert [p["count"] for p in site.visitor.walk("/users/1/following/ids?kind=topic&limit=1")] == [
        2,
        2,
    ]
    assert alice.list("following?kind=topic&q=ches") == [chess]
    assert bob.list("followers?kind=topic") == []
    alice.edit(hide_lists=True)
    for path in ("following", "following/ids"):
        assert bob.get(f"/users/1/{path}?kind=topic").status_code == 403


def test_a_thing_cannot_do_what_a_person_does(site, alice, admin, chess):
    host, url = site.service, f"/users/{chess}"

    refused = [
        host.post(f"{url}/follow", {"followee_id": 1}),
        host.post(f"{url}/blocks", {"user_id": 1}),
        host.post(f"{url}/mutes", {"user_id": 1}),
        host.post(f"{url}/sign-in-link"),
        host.post(f"{url}/tokens"),
        host.post("/reports", {"reporter_id": chess, "user_id": 1, "category": "spam"}),
        host.get("/users/me", headers={"Follows-Act-As": "ext:tag:chess"}),
        admin.open("PUT", f"/admin{url}/role", {"role": "admin", **REASON}),
    ]
    invalid = [
        host.patch(url, {"private": True}),
        host.patch(url, {"handle": "chess"}),
        host.post("/users", {"name": "Go", "kind": "topic", "private": True}),
        host.open("PUT", "/users/ext:go", {"name": "Go", "kind": "topic", "handle": "go"}),
    ]

    assert {refusal(reply) for reply in refused} == {(403, "not-a-person")}
    assert {refusal(reply) for reply in invalid} == {(422, "not-a-person")}
    assert refusal(host.open("PUT", "/users/ext:tag:chess", {"kind": "person"})) == (422, "fixed")


def test_an_admin_makes_and_edits_things_and_the_log_says_so(site, alice, admin, moderator):
    made = admin.post("/users", {"name": "Go", "kind": "game"})

    assert admin.patch(made.location, {"bio": "Stones"}).json["bio"] == "Stones"
    assert moderator.patch(made.location, {"bio": "No"}).status_code == 403
    assert admin.patch(alice.url, {"bio": "No"}).status_code == 403
    assert admin.delete(made.location).status_code == 403
    assert [e["action"] for e in admin.read("/admin/audit")["items"]] == [
        "edit-thing",
        "create-thing",
    ]
    assert site.run(things.kinds) == ["game"]
    admin.delete(f"/admin{made.location}", REASON)
    assert site.run(things.kinds) == []


def test_open_api_mode_makes_no_things(make_site):
    reply = make_site(open_api=True).visitor.post("/users", {"name": "Go", "kind": "topic"})

    assert reply.status_code == 401


@pytest.mark.every_database
def test_the_directory_search_and_suggestions_give_people_unless_asked(site, cast, chess):
    alice, bob, carol = cast
    player = site.person("Chess Player")
    site.connect([(alice, bob), (bob, chess), (bob, carol)])

    assert chess not in alice.ids("/users")
    assert alice.ids("/users?kind=topic") == alice.ids("/users?q=chess&kind=topic") == [chess]
    assert alice.ids("/users?q=chess") == [player.id]
    assert alice.ids(f"/users?ids={chess}") == [chess]
    assert alice.list("suggestions") == [carol.id]
    [suggested] = alice.read("/users/1/suggestions?kind=topic")["items"]
    assert (suggested["id"], suggested["followed_by"][0]["id"]) == (chess, bob.id)


def test_events_name_deleted_things_by_their_external_ids(site, alice, chess):
    go = site.thing("Go", external_id="tag:go")
    for thing in (chess, go):
        alice.follow(thing)
        site.service.delete(f"/users/{thing}")

    ended = [e for e in site.service.read("/events")["items"] if e["type"] == "follow.deleted"]

    assert [event["followee_external_id"] for event in ended] == ["tag:chess", "tag:go"]


@pytest.mark.every_database
def test_someone_unlisted_is_found_only_by_their_handle_but_stays_on_lists(site, cast, moderator):
    alice, bob, _ = cast
    quiet = site.person("Quiet Heron", handle="heron7")
    site.connect([(alice, bob), (bob, quiet)])

    assert quiet.edit(unlisted=True).json["unlisted"] is True

    assert quiet.id not in alice.ids("/users") + alice.list("suggestions")
    assert alice.ids("/users?q=quiet") == alice.ids("/users?q=heron") == []
    assert alice.ids("/users?q=@heron7") == alice.ids("/users/2/following") == [quiet.id]
    assert "unlisted" not in alice.read(quiet.url)
    for client in (site.service, moderator):
        assert client.ids("/users?q=quiet") == [quiet.id]
        assert quiet.id in client.ids("/users")
