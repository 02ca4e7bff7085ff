import pytest

from follows.moderation import bulk, bulk_jobs
from follows.store import jobs
from tests.support.clients import REASON, refusal

pytestmark = pytest.mark.every_database


@pytest.fixture
def bots(site, alice, bob, carol):
    """They follow Alice between Bob and Carol, and the first two follow each other."""
    bob.follow(alice)
    ids = site.fans(alice, 5)
    site.connect([(carol, alice), (ids[0], ids[1]), (ids[1], ids[0])])
    return ids


def preview(moderator, action="suspend", **whom):
    return moderator.post("/admin/bulk", {"action": action, **whom}).json


def carry_out(moderator, action="suspend", **whom):
    url = preview(moderator, action, **whom)["url"]
    moderator.post(f"{url}/run", REASON)
    return url


@pytest.mark.every_cache
def test_one_entry_records_the_run_and_one_undo_restores_the_order(site, alice, moderator, bots):
    before = alice.read("/users/1/followers")

    url = carry_out(moderator, scope="matching", q="fan")
    assert (alice.list("followers"), alice.list("activity")) == ([3, 2], [3, 2])
    assert moderator.post(f"{url}/undo", REASON).json["state"] == "undone"

    assert alice.read("/users/1/followers") == before
    log = moderator.read(f"/admin/audit?user={bots[0]}")["items"]
    assert [(entry["action"], entry["detail"]) for entry in log] == [
        ("undo", "5"),
        ("suspend", "5"),
    ]
    assert site.differences() == []


def test_a_preview_changes_nothing_and_fixes_who_is_meant(site, alice, moderator, admin, bots):
    site.connect([(admin, alice)])
    moderator.suspend(bots[0])

    prepared = preview(moderator, scope="matching", follows="alice")
    (latecomer,) = site.fans(alice, 1)
    assert (prepared["accounts"], prepared["left_out"], alice.counts()[0]) == (6, 1, 8)

    moderator.post(f"{prepared['url']}/exclusions", {"exclude": [2]})
    moderator.post(f"{prepared['url']}/run", {"exclude": [3], **REASON})

    assert alice.list("followers") == [latecomer, admin.id, 3, 2]


def test_undo_leaves_earlier_and_later_decisions_standing(site, alice, moderator, bots):
    moderator.suspend(bots[0])
    url = carry_out(moderator, user_ids=bots)
    moderator.lift_suspension(bots[1])
    moderator.suspend(bots[1])

    moderator.post(f"{url}/undo", REASON)

    assert moderator.ids("/admin/users?status=suspended") == [bots[1], bots[0]]


def test_a_sanction_that_was_confirmed_by_itself_outlasts_the_undo(moderator, admin, bots):
    url = carry_out(moderator, user_ids=bots)
    for _ in range(2):
        assert admin.suspend(bots[0]).status_code == 200

    moderator.post(f"{url}/undo", REASON)

    assert moderator.ids("/admin/users?status=suspended") == [bots[0]]
    assert len(admin.read(f"/admin/audit?actor={admin.id}")["items"]) == 1


@pytest.mark.parametrize("steps", [0, 1, 4])
def test_an_undo_need_not_wait_for_the_run(site, alice, moderator, bots, monkeypatch, steps):
    monkeypatch.setattr(jobs, "FINISHED_BEFORE_REPLY", 0)
    monkeypatch.setattr(bulk_jobs, "CHANGED_AT_ONCE", 2)
    before = alice.read("/users/1/followers")
    url = carry_out(moderator, user_ids=bots)
    for _ in range(steps):
        site.run(site.worker.work)
    assert moderator.read(url)["bulk_action"]["state"] == "running"

    assert moderator.post(f"{url}/undo", REASON).status_code == 202
    site.catch_up()

    assert alice.read("/users/1/followers") == before
    assert moderator.read(url)["bulk_action"]["state"] == "undone"
    assert site.differences() == []


def test_someone_who_got_a_role_after_the_preview_is_spared(moderator, admin, bots):
    url = preview(moderator, "restrict", user_ids=bots[:2])["url"]
    admin.open("PUT", f"/admin/users/{bots[0]}/role", {"role": "moderator", **REASON})

    assert moderator.post(f"{url}/run", REASON).json["accounts"] == 1

    assert moderator.ids("/admin/users?status=restricted") == [bots[1]]


def test_only_an_admin_undoes_what_was_done_to_a_moderator(site, moderator, admin, bots):
    colleague = site.person("Colleague", role="moderator")
    url = carry_out(admin, user_ids=[colleague.id, bots[0]])

    assert refusal(moderator.post(f"{url}/undo", REASON)) == (403, "forbidden")
    assert admin.post(f"{url}/undo", REASON).status_code == 200
    assert admin.ids("/admin/users?status=suspended") == []


def numbers(moderator):
    """From the audit log, oldest first: what was done, to how many, and how many were left."""
    log = moderator.read("/admin/audit")["items"][::-1]
    return [(e["action"], e["detail"], e["tally"]["left_alone"]) for e in log if e["bulk_id"]]


def test_an_undo_counts_those_whom_later_decisions_keep_from_it(moderator, bots):
    suspension = carry_out(moderator, user_ids=bots)
    lift = carry_out(moderator, "lift-suspension", user_ids=bots[:4])
    moderator.post(f"{lift}/undo", REASON)

    undo = moderator.post(f"{suspension}/undo", REASON).json["undo"]

    assert undo == {"changed": 1, "left_alone": 4, "waiting": 0}
    assert moderator.ids("/admin/users?status=suspended") == bots[3::-1]
    assert numbers(moderator) == [
        ("suspend", "5", 0),
        ("lift-suspension", "4", 0),
        ("undo", "4", 0),
        ("undo", "1", 4),
    ]
    said = moderator.browser().page(suspension).select_one("#bulk-progress .notice").text
    assert " ".join(said.split()) == "Undone. Changed back 1 account, and left 4 alone."
    history = moderator.read(f"/admin/audit?user={bots[0]}")["items"]
    assert [entry["action"] for entry in history] == ["undo", "lift-suspension", "suspend"]


def test_a_run_and_its_undo_count_only_whom_they_changed(site, moderator, bots):
    url = preview(moderator, user_ids=bots[:4])["url"]
    moderator.suspend(bots[0])
    moderator.post(f"{url}/run", REASON)
    site.service.delete(f"/users/{bots[1]}")
    moderator.post(f"{url}/undo", REASON)

    assert numbers(moderator) == [("suspend", "3", 1), ("undo", "2", 1)]
    outcomes = [item["outcome"] for item in moderator.read(f"{url}?everyone=true")["items"]]
    assert outcomes == ["left-alone", "decided-since", "changed-back", "changed-back"]
    assert site.differences() == []


def test_undoing_a_lift_gives_each_suspension_its_first_owner(site, moderator):
    def put(name, suspended):
        return site.service.open("PUT", f"/users/ext:{name}", {"name": name, **suspended}).json

    ids = [put(name, {})["id"] for name in ("ours", "theirs")]
    moderator.suspend(ids[0])
    put("theirs", {"suspended": True})
    moderator.post(carry_out(moderator, "lift-suspension", user_ids=ids) + "/undo", REASON)
    assert moderator.ids("/admin/users?status=suspended") == ids[::-1]

    for name in ("ours", "theirs"):
        put(name, {"suspended": False})

    assert moderator.ids("/admin/users?status=suspended") == ids[:1]


def test_a_spared_account_can_be_put_back(moderator, bots):
    url = preview(moderator, user_ids=bots[:4])["url"]
    moderator.post(f"{url}/exclusions", {"exclude": bots[:3]})
    assert moderator.ids(url) == [bots[3]]

    amended = moderator.post(f"{url}/exclusions", {"include": [bots[0], bots[4]]}).json
    moderator.post(f"{url}/run", {"include": bots[1:3], "exclude": [bots[2]], **REASON})

    assert (amended["accounts"], amended["spared"]) == (2, 2)
    assert moderator.ids("/admin/users?status=suspended") == [bots[3], bots[1], bots[0]]


def test_what_cannot_be_done_in_bulk_is_refused(moderator, bots, monkeypatch):
    monkeypatch.setattr(bulk, "MOST_MEMBERS", 4)
    url = preview(moderator, user_ids=bots[:1])["url"]

    assert preview(moderator, "delete", user_ids=bots)["code"] == "invalid"
    assert preview(moderator, scope="matching")["code"] == "no-filter"
    assert preview(moderator, scope="matching", q=" ", follows=" ")["code"] == "no-filter"
    assert preview(moderator, scope="matching", q="fan")["code"] == "too-many"
    assert preview(moderator)["code"] == "required"
    assert refusal(moderator.post(f"{url}/undo", REASON)) == (409, "wrong-state")
    assert [moderator.post(f"{url}/run", REASON).status_code for _ in range(2)] == [200, 409]
