"""Scopes, `Follows-Act-As` and tokens. Which routes each may call is in the permission table."""

import pytest

from follows.accounts import keys
from follows.db import audit
from tests.support.clients import REASON, Client, refusal


def limited(site, *scopes):
    return Client(site, site.run(keys.create_service, audit.COMMAND_LINE, "k", "", scopes)[1])


def acting(user):
    return {"Follows-Act-As": str(getattr(user, "id", user))}


def token_of(site, user, **body):
    return Client(site, site.service.post(f"{user.url}/tokens", body).json["token"])


def test_a_key_for_prometheus_cannot_delete_users(site, alice):
    reply = limited(site, "metrics").delete(alice.url)

    assert refusal(reply) == (403, "scope")
    assert "users" in reply.json["detail"]


def test_a_user_who_is_acted_as_is_bound_by_the_limits(make_site):
    site = make_site(daily_follow_limit=1)
    host = site.service
    for name in "abc":
        host.open("PUT", f"/users/ext:{name}", {"name": name})

    first, second = (
        host.post("/users/me/follow", {"followee_id": ref}, headers=acting("ext:a"))
        for ref in ("ext:b", "ext:c")
    )

    assert (first.status_code, refusal(second)) == (201, (429, "daily-follow-limit"))
    assert host.post("/users/ext:a/follow", {"followee_id": "ext:c"}).status_code == 201


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("99", (404, "user-not-found")),
        ("ext:x", (404, "user-not-found")),
        ("", (400, "malformed-header")),
        ("@bob", (400, "malformed-header")),
    ],
)
def test_acting_as_nobody_never_falls_back_to_the_service(site, alice, value, expected):
    assert refusal(site.service.delete(alice.url, headers=acting(value))) == expected


def test_only_a_service_can_act_as_someone(site, alice, bob):
    for client in (alice, token_of(site, alice)):
        assert refusal(client.get("/users/me", headers=acting(bob))) == (403, "forbidden")
    assert site.visitor.get("/users/2", headers=acting(bob)).status_code == 401
    assert refusal(limited(site, "events").get("/", headers=acting(bob))) == (403, "scope")


def test_me_is_the_calling_user(site, alice, bob):
    assert bob.read("/users/me")["id"] == bob.id
    assert bob.read("/users/1/is-following/me")["followee_id"] == bob.id
    assert site.visitor.get("/users/me").status_code == 401
    assert site.service.get("/users/me").status_code == 403


def test_only_the_scope_staff_edits_and_signs_in_those_with_a_role(site, admin, moderator):
    staff = limited(site, "users", "staff")

    for headers in ({}, acting(moderator)):
        assert site.service.patch(moderator.url, {"bio": "x"}, headers=headers).status_code == 403
        assert staff.patch(moderator.url, {"bio": "x"}, headers=headers).status_code == 200
        assert staff.delete(moderator.url, headers=headers).status_code == 403
    assert site.service.post(f"{admin.url}/sign-in-link").status_code == 403
    assert staff.post(f"{admin.url}/sign-in-link").status_code == 201
    assert staff.post(f"/admin{moderator.url}/suspension", REASON).status_code == 403
    assert staff.get("/admin", headers=acting(admin)).status_code == 403


def test_a_report_that_blocks_needs_the_scope_graph(site, alice, bob):
    report = {"reporter_id": 1, "user_id": 2, "category": "spam", "block": True}

    assert refusal(limited(site, "users").post("/reports", report)) == (403, "scope")
    assert alice.list("blocks") == []


@pytest.mark.every_database
def test_a_token_ends_with_its_time_its_key_and_the_users_sessions(site, cast, admin, pass_time):
    alice, bob, carol = cast
    short, ended, revoked = (
        token_of(site, alice, expires_in=60),
        token_of(site, bob),
        token_of(site, carol),
    )
    browser = bob.browser()
    assert {one.get("/users/me").status_code for one in (short, ended, revoked)} == {200}

    pass_time(61)
    assert site.service.delete(f"{bob.url}/sessions").status_code == 204

    assert [one.get("/users/me").status_code for one in (short, ended, revoked)] == [401, 401, 200]
    assert browser.open("GET", "/settings", {}).status_code == 401
    admin.delete(f"/admin/keys/{admin.ids('/admin/keys')[0]}", REASON)
    assert revoked.get("/users/me").status_code == 401


@pytest.mark.parametrize("seconds", [59, 86_401])
def test_a_token_lasts_from_a_minute_to_a_day(site, alice, seconds):
    assert site.service.post("/users/1/tokens", {"expires_in": seconds}).status_code == 422


def test_a_token_is_no_session(site, admin):
    browser = site.browser()
    browser.http.set_cookie("follows.session", token_of(site, admin).key)

    assert browser.open("GET", "/admin", {}).status_code == 401


@pytest.mark.every_database
def test_the_admin_page_shows_scopes_and_the_last_use(site, admin):
    browser = admin.browser()
    refused = browser.post("/admin/keys", name="Blog", reason="New", scopes=["staff"])
    made = browser.post("/admin/keys", name="Blog", reason="New", scopes=["events", "read"])
    assert "only together with users" in refused.page.select_one("fieldset .error").text
    assert "No use on record" in made.page.select_one(".log").text

    Client(site, made.page.select_one("#secret").text).read("/events")
    site.catch_up()

    [key] = admin.read("/admin/keys")["items"]
    assert key["scopes"] == ["read", "events"]
    assert key["last_used_at"] >= key["created_at"]
    assert "Last used" in browser.page("/admin/keys").select_one(".log").text
