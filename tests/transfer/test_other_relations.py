"""Requests, blocks and mutes come in by the rules that the buttons have."""

import pytest
from msgspec.structs import replace

from follows.transfer.options import Condition
from follows.transfer.sources.tables import BadSource
from tests.transfer.graphs import pairs_of, users_of

pytestmark = pytest.mark.slow

OLD_SITE = """
INSERT INTO users (id, name, private) VALUES (1, 'Ivy', 0), (2, 'Jun', 1), (3, 'Kit', 0);
INSERT INTO follows (follower_id, followee_id) VALUES (1, 2), (3, 1);
INSERT INTO follow_requests (follower_id, followee_id) VALUES (3, 2);
INSERT INTO user_blocks (user_id, blocked_id, blocked_at) VALUES (1, 3, '2024-05-01');
INSERT INTO mutes (from_id, to_id) VALUES (2, 1);
"""


def listed(site, path):
    return site.service.ids(f"/users/{path}")


def test_a_dump_with_all_four_tables_comes_in_whole(site, load):
    load(OLD_SITE, ignore=("follow_requests", "user_blocks", "mutes"))
    done = [load(OLD_SITE, rows_are=kind, merge=True) for kind in ("requests", "blocks", "mutes")]

    examples = [one.summary.examples[0] for one in done]
    assert examples == ["Kit asks to follow Jun", "Ivy blocks Kit", "Jun mutes Ivy"]
    assert [listed(site, path) for path in ("2/requests", "1/blocks", "2/mutes")] == [[3], [3], [1]]
    assert "2024-05-01T00:00:00Z" in site.service.get("/users/1/blocks").text
    assert (pairs_of(site), site.differences()) == ([(1, 2)], [])


def test_no_table_is_taken_for_another_kind_unasked(load):
    with pytest.raises(BadSource, match="Which table holds the blocks"):
        load(OLD_SITE.replace("user_blocks (user_id, blocked_id", "x (a, b"), rows_are="blocks")
    with pytest.raises(BadSource, match="seems to hold requests"):
        load(OLD_SITE, table="follow_requests")
    with pytest.raises(BadSource, match="seems to hold blocks"):
        load("blocker_id,blocked_id\n1,2\n")


@pytest.mark.every_database
@pytest.mark.parametrize("kind", ["blocks", "mutes"])
def test_blocks_and_mutes_keep_the_rules_and_a_dry_run_says_the_same(
    site, alice, bob, carol, load, kind
):
    site.thing("Birds")
    gone, suspended = site.person("Gone"), site.person("Sus")
    alice.follow(bob), bob.follow(alice), carol.edit(private=True), alice.follow(carol)
    gone.delete(gone.url)
    site.service.post(f"/admin{suspended.url}/suspension", {"reason": "spam"})
    source = "from,to\n1,2\n3,1\n1,6\n1,1\n4,1\n1,5\n6,1\n"

    rehearsed = load(source, rows_are=kind, merge=True, dry_run=True)
    done = load(source, rows_are=kind, merge=True)

    assert (replace(rehearsed.summary, dry_run=False), rehearsed.remarks) == done
    assert [(remark.line, remark.kind) for remark in done.remarks] == [
        (5, "self-follow"),
        (6, "not-a-follow"),
        (7, "unavailable-user"),
        (8, "unavailable-user"),
    ]
    assert (sorted(alice.list(kind)), carol.list(kind)) == ([2, 6], [1])
    left = (alice.counts(), carol.list("requests"))
    assert left == (((0, 0), []) if kind == "blocks" else ((1, 1), [1]))
    assert load(source, rows_are=kind, merge=True).lines("already-there") == [2, 3, 4]
    assert site.differences() == []


@pytest.mark.every_database
def test_requests_keep_the_rules(site, alice, bob, carol, load):
    bob.block(alice)
    names = "id,name,private\n2,Bob,1\n8,Ivy,1\n9,Jun,0\n"
    options = {"names": names, "rows_are": "requests", "merge": True}
    source = "from,to\n1,8\n1,2\n3,2\n1,9\n"

    rehearsed, done = load(source, dry_run=True, **options), load(source, **options)

    assert rehearsed.remarks == done.remarks
    assert (listed(site, "8/requests"), bob.list("requests")) == ([1], [3])
    assert (done.summary.follows, done.lines("blocked"), done.lines("follow")) == (2, [3], [5])
    assert (pairs_of(site), site.differences()) == ([(1, 9)], [])


def test_the_blocks_of_someone_who_arrives_suspended_hold_after_a_lift(site, follows, saved):
    users = saved("id,name,banned\n1,Ivy,1\n2,Jun,0\n", "users.csv")

    follows(
        "import",
        saved("1 2\n2 1\n"),
        "--as",
        "blocks",
        "--names",
        users,
        "--user-suspended",
        "banned",
    )

    assert users_of(site, "status")[1] == "suspended"
    assert follows("export", "--as", "blocks").out.count("\n") == 3


def test_someone_who_is_private_in_the_source_does_not_stay_public_here(site, alice, bob, load):
    load("2 1\n", names="id,name,private\n1,Alice,1\n2,Bob,0\n", merge=True)

    assert (pairs_of(site), site.visitor.get("/users/1/followers").status_code) == ([(2, 1)], 403)


def test_with_no_rows_no_users_are_made_up(site, load):
    source, names = "from,to,what\nivy,jun,follow\n", "handle,private\nivy,1\njun,0\n"
    mutes = {"rows_are": "mutes", "where": (Condition("what", ("mute",)),)}

    done = load(source, names=names, user_private=Condition("private", ()), **mutes)

    assert (done.summary.follows, users_of(site)) == (0, {})
