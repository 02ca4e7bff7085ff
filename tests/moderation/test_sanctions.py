import pytest

from follows.graph import settling
from follows.store import jobs
from tests.support.clients import REASON, refusal

pytestmark = pytest.mark.every_database


@pytest.mark.every_cache
def test_a_suspended_account_is_gone_at_once_and_comes_back_in_its_old_places(
    site, alice, bob, carol, moderator
):
    site.connect([(moderator, alice), (bob, alice), (carol, alice), (alice, bob)])
    before, browser = alice.read("/users/1/followers"), bob.browser()

    assert moderator.suspend(bob).json["status"] == "suspended"

    assert (browser.handle(), bob.get("/settings").status_code) == (None, 401)
    assert alice.get("/users/2").status_code == 404
    assert alice.list("followers") == alice.list("activity") == [3, moderator.id]
    assert alice.counts() == (2, 0)

    moderator.lift_suspension(bob)

    assert alice.read("/users/1/followers") == before
    assert site.differences() == []


def test_a_follow_returns_only_when_both_are_active(site, alice, bob, carol, moderator):
    alice.follow(bob)
    moderator.suspend(alice)
    moderator.suspend(bob)

    moderator.lift_suspension(alice)
    assert alice.counts() == (0, 0)
    moderator.lift_suspension(bob)

    assert alice.list("following") == [2]


def test_a_lift_in_the_middle_of_the_job_restores_everything(site, alice, moderator, monkeypatch):
    monkeypatch.setattr(jobs, "FINISHED_BEFORE_REPLY", 0)
    fans = site.fans(alice, settling.BATCH + 1)

    reply = moderator.suspend(alice)
    site.run(site.worker.work)

    assert (reply.status_code, site.visitor.read(reply.location)["done"]) == (202, settling.BATCH)
    (unsettled,) = moderator.ids("/admin/users?min_following=1")
    listed = site.visitor.read(f"/users/{unsettled}/following")
    assert (listed["count"], listed["items"]) == (1, [{"id": 1, "unavailable": True}])
    moderator.lift_suspension(alice)
    site.catch_up()
    assert (alice.list("followers?limit=1000"), site.differences()) == (fans[::-1], [])


def test_a_restricted_accounts_follows_become_silent_requests(alice, bob, carol, moderator):
    moderator.restrict(alice)
    assert alice.follow(bob).status_code == 202
    assert (bob.list("requests"), bob.list("activity")) == ([1], [])

    moderator.lift_restriction(alice)

    assert alice.follow(carol).status_code == 201


def test_a_sanction_needs_a_reason_and_a_repeat_is_not_logged_again(alice, moderator):
    assert refusal(moderator.post("/admin/users/1/suspension", {"reason": " "})) == (
        422,
        "required",
    )

    assert [moderator.suspend(alice).status_code for _ in range(2)] == [200, 200]

    (entry,) = moderator.read("/admin/audit")["items"]
    assert (entry["actor_id"], entry["action"], entry["user_id"], entry["reason"]) == (
        moderator.id,
        "suspend",
        alice.id,
        REASON["reason"],
    )


def test_nobody_acts_on_their_own_rank_or_above(site, moderator, admin):
    colleague = site.person("Other", role="moderator")

    for target in (moderator, colleague, admin):
        assert (
            moderator.suspend(target).status_code == moderator.restrict(target).status_code == 403
        )
    assert (admin.suspend(admin).status_code, admin.suspend(colleague).status_code) == (403, 200)


def test_a_services_suspension_is_logged_under_its_keys_name(site, alice, moderator):
    site.service.post("/admin/users/1/suspension", REASON)

    assert moderator.read("/admin/audit?user=alice")["items"][0]["actor"] == "service key tests"
