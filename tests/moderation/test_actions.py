import pytest

from follows.common import clock
from tests.support.clients import PASSWORD, REASON, refusal
from tests.support.pictures import picture

pytestmark = pytest.mark.every_database


def grant(admin, user, role):
    return admin.open("PUT", f"/admin{user.url}/role", {"role": role, **REASON})


def test_a_moderator_removes_a_follow(alice, bob, moderator):
    alice.follow(bob)
    assert moderator.ids("/admin/users/2/followers?q=ali") == [1]

    replies = [moderator.delete("/admin/users/1/follow/2", REASON) for _ in range(2)]

    assert [reply.status_code for reply in replies] == [204, 404]
    assert (bob.counts(), bob.list("activity")) == ((0, 0), [])


def test_clearing_touches_only_the_chosen_parts(alice, moderator):
    alice.edit(bio="Rude")
    alice.open("PUT", "/users/1/portrait", data=picture(), content_type="image/png")

    def clear(*parts):
        user = moderator.post("/admin/users/1/clearing", {"parts": parts, **REASON}).json
        return user["name"], user["handle"], user["bio"], user["portrait_url"]

    assert clear("name", "portrait") == ("User 1", "alice", "Rude", None)
    assert clear("handle", "bio") == ("User 1", "user_1", "", None)
    assert moderator.ids("/users?q=alice") == []


def test_a_users_page_has_their_follows_reports_actions_and_notes(alice, bob, moderator):
    alice.follow(bob)
    bob.report(alice, block=True)
    moderator.restrict(alice)
    moderator.post("/admin/users/1/notes", {"note": "Keep an eye on this"})

    known = moderator.read("/admin/users/1")

    assert [change["reason"] for change in known["recent_changes"]] == ["removed", "follow"]
    assert [report["reporter_id"] for report in known["reports"]] == [2]
    assert [entry["action"] for entry in known["actions"]] == ["note", "restrict"]


def test_sign_ups_close_and_reopen(site, moderator):
    def sign_up_when(is_open):
        moderator.patch("/admin/sign-ups", {"open": is_open, **REASON})
        return site.browser().post("/sign-up", name="Pat", password=PASSWORD).status_code

    assert sign_up_when(False) == 403
    assert site.service.post("/users", {"name": "Pat"}).status_code == 201
    assert sign_up_when(True) == 200


def test_granting_a_role_ends_sessions_links_and_keys(site, alice, admin):
    browser, link = alice.browser(), site.service.post("/users/1/sign-in-link").json["url"]

    assert grant(admin, alice, "moderator").json["role"] == "moderator"

    assert (browser.handle(), alice.get("/settings").status_code) == (None, 401)
    assert site.browser().post(link).status_code == 410


def test_the_last_admin_cannot_be_removed(alice, admin):
    ways = [
        grant(admin, admin, "user"),
        admin.delete(admin.url),
        admin.delete(f"/admin{admin.url}", REASON),
    ]
    assert {refusal(reply) for reply in ways} == {(409, "last-admin")}

    grant(admin, alice, "admin")

    assert grant(admin, admin, "user").status_code == 200


def test_a_reset_link_sets_a_password(site, alice, admin):
    link = admin.browser().post("/admin/users/1/reset-link", **REASON).page.select_one("#secret")

    site.browser().post(link.text, password=PASSWORD)

    assert site.browser().post("/sign-in", handle="alice", password=PASSWORD).status_code == 303


def test_an_admin_deletes_an_account_and_the_log_stays(alice, bob, admin):
    alice.follow(bob)

    assert admin.delete("/admin/users/1", REASON).status_code == 204

    assert bob.counts() == (0, 0)
    assert "deleted account #1" in admin.browser().page("/admin/audit").text


def test_the_audit_logs_filters_combine(site, alice, bob, moderator, admin, pass_time):
    moderator.restrict(alice)
    admin.restrict(bob)
    pass_time(2 * clock.DAY)
    moderator.suspend(bob)
    today = clock.as_datetime(clock.now()).date()

    def found(query):
        return [
            i["id"] for page in admin.walk(f"/admin/audit?limit=2&{query}") for i in page["items"]
        ]

    assert found("") == [3, 2, 1]
    assert (found("actor=@mo"), found("user=2"), found("action=restrict")) == (
        [3, 1],
        [3, 2],
        [2, 1],
    )
    assert (found(f"since={today}"), found(f"until={today}&actor=mo&user=alice")) == ([3], [1])
    assert found("user=nobody") == found("until=2000-01-01") == []


def test_a_removed_follow_is_found_by_either_user_and_links_both(alice, bob, moderator):
    alice.follow(bob)
    moderator.delete("/admin/users/1/follow/2", REASON)

    entries = [moderator.read(f"/admin/audit?user={who}")["items"] for who in (1, "@bob", 3)]

    assert [[(e["user_id"], e["followee_id"]) for e in its] for its in entries] == [
        [(1, 2)],
        [(1, 2)],
        [],
    ]
    links = moderator.browser().page("/admin/audit?user=bob").select(".log a")
    assert [link.text for link in links] == ["@bob", "@alice", "@mo"]


def test_a_suspended_account_shows_its_portrait_and_its_set_aside_follows(site, cast, admin):
    alice, bob, carol = cast
    alice.open("PUT", "/users/1/portrait", data=picture(), content_type="image/png")
    site.connect([(bob, alice), (carol, alice), (alice, bob)])
    admin.suspend(alice)
    browser = admin.browser()

    page = browser.page("/admin/users/1")

    assert admin.get(page.select_one("main img.portrait")["src"]).mimetype == "image/webp"
    assert "2 followers and 1 follow are removed" in page.select_one("#delete").text
    assert admin.read("/admin/users/2")["set_aside"] == {"followers": 1, "following": 1}
    assert admin.ids("/admin/users/1/followers?set_aside=true&q=car") == [3]
    listed = browser.page(page.select_one(".links a")["href"])
    assert [name.text for name in listed.select(".log .name")] == ["Carol", "Bob"]
    browser.submit(listed.select_one(".log form"), **REASON)
    admin.lift_suspension(alice)
    assert alice.list("followers") == [2]
