"""Importing into a site that has users of its own."""

import pytest
from msgspec.structs import replace

from follows.errors import Conflict
from tests.transfer.graphs import pairs_of, users_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("source", "names", "taken"),
    [
        ("8 1\n", None, "the id 1"),
        ("ivy Bob\n", None, "the handle bob"),
        ("8 9\n", "id,handle\n8,carol\n", "the handle carol"),
        ("from,to\nu-1,u-2\n", None, "the external id u-2"),
    ],
)
def test_a_taken_id_handle_or_external_id_stops_it(site, cast, load, source, names, taken):
    site.person("Dana", external_id="u-2")

    with pytest.raises(Conflict, match=f"already has {taken}.*--merge.*--renumber"):
        load(source, names=names)

    assert (len(users_of(site)), pairs_of(site)) == (4, [])


@pytest.mark.every_database
def test_merged_follows_are_newer_and_complete_mutual_pairs(site, alice, bob, carol, load):
    alice.follow(bob)
    carol.follow(alice)
    assert (alice.list("followers"), alice.counts()) == ([carol.id], (1, 1))

    done = load("from,to,time\n2,1,2001-01-01\n1,2,2001-01-02\n9,1,2001-01-03\n", merge=True)

    assert (alice.list("followers"), alice.counts()) == ([9, bob.id, carol.id], (3, 1))
    assert alice.list("mutuals") == [bob.id]
    assert (done.summary.follows, done.summary.users, done.summary.merged_users) == (2, 1, 2)
    assert done.lines("already-following") == [3]
    assert any("rank as newer" in note for note in done.summary.notes)
    assert site.differences() == []


@pytest.mark.every_database
def test_blocks_privacy_and_sanctions_hold_and_a_dry_run_says_the_same(site, alice, bob, load):
    private, gone, suspended, restricted = (site.person(name) for name in "PGSR")
    alice.block(bob)
    private.edit(private=True)
    assert gone.delete(gone.url).status_code == 204
    moderator = site.person("Mo", role="moderator")
    for person, sanction in ((suspended, "suspension"), (restricted, "restriction")):
        assert (
            moderator.post(f"/admin{person.url}/{sanction}", {"reason": "spam"}).status_code < 300
        )
    source = "from,to\n1,2\n2,1\n1,4\n1,5\n6,1\n7,1\n1,3\n4,20\n"

    rehearsed = load(source, merge=True, dry_run=True)
    assert (pairs_of(site), private.list("requests"), len(users_of(site))) == ([], [], 8)
    done = load(source, merge=True)

    assert pairs_of(site) == [(1, 3), (4, 20)]
    assert (private.list("requests"), done.lines("request")) == ([alice.id], [4, 7])
    assert (done.lines("blocked"), done.lines("unavailable-user")) == ([2, 3], [5, 6])
    assert (replace(rehearsed.summary, dry_run=False), rehearsed.remarks) == done
    assert load(source, merge=True).summary.follows == 0
    assert site.differences() == []


def test_someone_who_is_private_in_the_source_keeps_their_followers(site, alice, load):
    load("1 9\n", names="id,name,private\n9,Ivy,true\n", merge=True)

    assert pairs_of(site) == [(1, 9)]
    assert site.visitor.get("/users/9/followers").status_code == 403


def test_a_handle_that_was_given_up_still_means_its_last_owner(site, alice, bob, carol, load):
    bob.edit(handle="robert")
    carol.delete(carol.url)

    done = load("alice bob\nalice robert\nbob robert\nalice carol\n", merge=True)

    assert pairs_of(site) == [(alice.id, bob.id)]
    assert [r.kind for r in done.remarks] == [
        "already-following",
        "self-follow",
        "unavailable-user",
    ]


@pytest.mark.every_database
def test_renumbering_makes_new_users_who_can_be_merged_with_later(site, alice, load):
    load("1 2\n", names="Alice\nIvy\n", renumber=True)
    with pytest.raises(Conflict, match=r"external id 2.*--merge --keys external"):
        load("2 1\n", renumber=True)
    load("2 1\n", merge=True, keys="external")

    assert pairs_of(site, by="external_id") == [("1", "2"), ("2", "1")]
    assert pairs_of(site) == [(4, 5), (5, 4)]
    assert alice.counts() == (0, 0)


def test_the_follow_limits_do_not_apply(make_site, load):
    site = make_site(daily_follow_limit=1, following_limit=1)
    site.person("Ivy")

    load("1 2\n1 3\n1 4\n", merge=True)

    assert len(pairs_of(site)) == 3
