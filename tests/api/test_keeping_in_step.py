"""A host creates and updates its users by its own ids."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from follows.accounts import keys
from follows.db import audit
from tests.support.clients import REASON, Client, refusal

IVY = {"name": "Ivy", "handle": "ivy", "bio": "Hi", "portrait_url": "https://img.example/i.png"}


def put(site, external_id="7", **fields):
    return site.service.open("PUT", f"/users/ext:{quote(external_id, safe='')}", fields)


def head(site):
    return site.service.read("/events/head")["position"]


@pytest.mark.every_database
@pytest.mark.every_cache
def test_put_creates_then_changes_only_what_is_given(site):
    created = put(site, **IVY)
    updated = put(site, name="Ivy Lee", portrait_url=None)

    assert (created.status_code, updated.status_code) == (201, 200)
    assert created.json | IVY == created.json
    assert updated.json == created.json | {"name": "Ivy Lee", "portrait_url": None}
    assert site.service.read(created.location) == updated.json


def test_no_change_makes_no_event(site):
    same = IVY | {"name": " Ivy ", "handle": "IVY", "private": True, "suspended": False}
    put(site, **same)
    before = head(site)

    assert put(site, **same).status_code == 200
    assert head(site) == before


@pytest.mark.parametrize(
    ("wish", "given"),
    [("alice", "alice_2"), ("Ivy/Lee", "ivy_lee"), ("Alice", "alice_2"), ("--", "ivy")],
)
def test_a_wish_that_cannot_be_met_gets_a_handle_that_stays(site, alice, wish, given):
    assert put(site, name="Ivy", handle=wish).json["handle"] == given
    alice.edit(handle="other")
    before = head(site)

    assert put(site, name="Ivy", handle=wish).json["handle"] == given
    assert head(site) == before
    assert put(site, handle="new_wish").json["handle"] == "new_wish"


def test_what_a_moderator_cleared_is_not_put_back_by_the_same_value(site, moderator):
    user_id = put(site, **IVY).json["id"]
    parts = ["name", "handle", "bio", "portrait"]
    moderator.post(f"/admin/users/{user_id}/clearing", {"parts": parts, **REASON})
    cleared = site.service.read(f"/users/{user_id}")

    assert put(site, **IVY).json == cleared
    assert not any(cleared[field] == value for field, value in IVY.items())
    assert put(site, **IVY | {"bio": "Sorry"}).json == cleared | {"bio": "Sorry"}


@pytest.mark.every_database
def test_a_service_lifts_only_a_services_suspension(site, alice, moderator):
    ivy = put(site, name="Ivy").json["id"]
    alice.follow(ivy)

    assert put(site, suspended=True).json["suspended_by"] == "service"
    assert alice.counts() == (0, 0)
    assert put(site, name="Ivy Lee").json["suspended"] is True
    assert put(site, suspended=False).json["suspended_by"] is None
    assert alice.counts() == (0, 1)
    moderator.suspend(ivy)
    for wanted in (True, False):
        assert put(site, suspended=wanted).json["suspended_by"] == "moderator"


def test_going_public_by_put_accepts_requests(site, alice):
    alice.follow(put(site, name="Ivy", private=True).json["id"])

    put(site, private=False)

    assert alice.counts() == (0, 1)


@pytest.mark.every_database
def test_a_batch_answers_each_item_in_order_and_a_refusal_stores_nothing(site):
    site.person("Mo", role="moderator", external_id="mo")
    items = [
        {"external_id": "a", "name": "A", "suspended": True},
        {"external_id": "b"},
        {"external_id": "a", "suspended": False},
        {"external_id": "a", "name": "Changed", "kind": "topic"},
        {"external_id": " ", "name": "C"},
        {"external_id": "mo", "name": "Mo"},
        {"external_id": "mo", "name": "Boss"},
    ]

    answers = site.service.post("/users/batch", {"items": items}).json["items"]

    assert [(one["external_id"], one["status"], one["code"]) for one in answers] == [
        ("a", 201, "created"),
        ("b", 422, "required"),
        ("a", 200, "updated"),
        ("a", 422, "fixed"),
        (" ", 422, "invalid"),
        ("mo", 200, "unchanged"),
        ("mo", 403, "forbidden"),
    ]
    assert sorted(user["name"] for user in site.service.read("/users")["items"]) == ["A", "Mo"]
    too_many = {"items": [{"external_id": "x"}] * 1001}
    assert site.service.post("/users/batch", too_many).status_code == 422


def test_only_a_service_sets_a_portrait_url_or_sees_sanctions(site, alice, moderator):
    moderator.restrict(alice)
    url = {"portrait_url": IVY["portrait_url"]}

    assert refusal(alice.edit(**url)) == (403, "forbidden")
    assert site.service.patch(alice.url, url).json["restricted"] is True
    assert (
        site.service.post("/users", {"name": "New", **url}).json["portrait_url"]
        == url["portrait_url"]
    )
    assert alice.read(alice.url).keys().isdisjoint({"restricted", "suspended_by"})


@pytest.mark.parametrize("tells_the_raw_path", [True, False])
def test_external_ids_with_slashes_and_commas(site, tells_the_raw_path):
    blind = {} if tells_the_raw_path else {"RAW_URI": "", "REQUEST_URI": ""}
    one, other = "https://id.example/u/1,2", "team/ü%41"
    for value in (one, other):
        put(site, value, name="Someone")
    a, b = (f"ext:{quote(value, safe='')}" for value in (one, other))

    def call(method, path, json=None):
        return site.service.open(method, path, json, environ_overrides=blind)

    assert call("POST", f"/users/{a}/follow", {"followee_id": f"ext:{other}"}).status_code == 201
    assert call("GET", f"/users/{a}/is-following/{b}").json["following"] is True
    assert call("GET", f"/users/{a}").json["external_id"] == one
    assert site.service.ids(f"/users?ids=2&id={a}") == [2, 1]
    assert site.service.ids(f"/users/2/relationships?id={a}&id={b}") == [1, 2]
    assert site.service.get("/users/me", headers={"Follows-Act-As": b}).json["id"] == 2


def test_the_next_page_keeps_an_external_id_with_a_slash(site):
    fans = site.fans(put(site, "a/followers", name="A").json["id"], 3)

    pages = site.service.walk("/users/ext:a%2Ffollowers/followers?limit=1&order=oldest")

    assert [page["items"][0]["id"] for page in pages] == fans


def test_a_field_of_the_wrong_type_refuses_its_item_alone(site):
    items = [{"external_id": "a", "name": None}, {"external_id": "b", "name": "Ivy"}]

    faulty, sound = site.service.post("/users/batch", {"items": items}).json["items"]
    nameless = site.service.post("/users/batch", {"items": [*items, {"external_id": 7}]})

    assert (faulty["status"], faulty["message"]) == (422, "The field name must be text.")
    assert (sound["external_id"], sound["status"]) == ("b", 201)
    assert refusal(nameless) == (422, "invalid")
    assert nameless.json["detail"].startswith("Item 3 ")


def test_long_text_is_cut_and_a_bad_address_is_dropped_with_a_warning(site):
    unfit = {"name": "n" * 101, "bio": "b" * 301, "portrait_url": "data:,x", "url": "javascript:1"}

    user = put(site, **unfit).json
    before = head(site)
    [item] = site.service.post("/users/batch", {"items": [{"external_id": "7", **unfit}]}).json[
        "items"
    ]

    assert [user[field] for field in unfit] == ["n" * 100, "b" * 300, None, None]
    assert [warning.split()[1] for warning in user["warnings"]] == list(unfit)
    assert (item["code"], item["warnings"], head(site)) == ("unchanged", user["warnings"], before)
    assert "warnings" not in put(site, name="Ivy").json
    assert site.service.post("/users", {"name": unfit["name"]}).status_code == 422
    assert refusal(put(site, "8", bio="No name")) == (422, "required")


@pytest.mark.every_cache
def test_a_users_own_url_wins_over_the_setting(make_site):
    site = make_site(profile_url="/authors/{external_id}")

    def link():
        return site.browser().page("/users/1").select_one(".hint a")["href"]

    assert put(site, name="Ivy", url="https://blog.example/ivy?a=1&b=2").json["url"] == link()
    assert link() == "https://blog.example/ivy?a=1&b=2"
    assert put(site, url=None).json["url"] is None
    assert link() == "/authors/7"


@pytest.fixture
def staff_key(site):
    return Client(
        site, site.run(keys.create_service, audit.COMMAND_LINE, "staff", "", ("users", "staff"))[1]
    )


@pytest.mark.every_database
def test_a_staff_key_gives_a_role_and_off_boards_a_moderator(site, staff_key):
    def put_as_staff(**fields):
        return staff_key.open("PUT", "/users/ext:7", fields)

    assert refusal(put(site, name="Mo", role="moderator")) == (403, "scope")
    assert put_as_staff(name="Mo", role="moderator").status_code == 201
    assert refusal(put(site, role="user")) == (403, "scope")
    assert refusal(put_as_staff(name="Gone", suspended=True)) == (403, "forbidden")
    assert put(site, role="moderator").json["name"] == "Mo"

    gone = put_as_staff(role="user", suspended=True).json
    back = put_as_staff(role="moderator", suspended=False).json

    assert (gone["role"], gone["suspended"]) == ("user", True)
    assert (back["role"], back["suspended"]) == ("moderator", False)
    assert put_as_staff(role="user").status_code == 200
    assert staff_key.delete("/users/ext:7").status_code == 204


def test_a_role_that_is_refused_stores_nothing_of_its_item(site, staff_key):
    items = [
        {"external_id": "a", "name": "Ad", "role": "admin"},
        {"external_id": "a", "name": "Changed", "role": "user"},
        {"external_id": "t", "name": "Chess", "kind": "topic", "role": "admin"},
        {"external_id": "b", "name": "Bo", "role": "boss"},
    ]

    answers = staff_key.post("/users/batch", {"items": items}).json["items"]

    assert [one["code"] for one in answers] == ["created", "last-admin", "not-a-person", "invalid"]
    assert site.service.read("/users/ext:a")["name"] == "Ad"
    assert [site.service.get(f"/users/ext:{one}").status_code for one in "tb"] == [404, 404]


@pytest.mark.every_database
@pytest.mark.parametrize("method", ["PUT", "POST"])
def test_one_new_user_sent_four_times_at_once_is_made_once(site, method):
    key = site.run(keys.create_service, audit.COMMAND_LINE, "racing")[1]

    def send(n):
        body = {"name": "Ivy", "handle": f"ivy{n}", "external_id": str(n)}
        return Client(site, key).open(
            method, f"/users/ext:{n}" if method == "PUT" else "/users", body
        )

    with ThreadPoolExecutor(4) as threads:
        for n in range(15):
            replies = list(threads.map(send, [n] * 4))
            assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 201]
            assert {reply.json["handle"] for reply in replies} == {f"ivy{n}"}
