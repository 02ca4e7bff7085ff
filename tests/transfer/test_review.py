"""The summary lets the operator see the graph."""

import pytest

from follows.transfer.sources.tables import BadSource
from tests.transfer.graphs import pairs_of, users_of

NAMES = "Ivy\nJun\nKit\n"


def test_the_summary_shows_follows_that_run_one_way_and_the_most_followed(follows, saved):
    source = saved("1 2\n2 1\n3 2\n")

    done = follows("import", source, "--names", saved(NAMES, "names.txt"), "--dry-run")

    assert "the right way round:\n  Kit follows Jun\n  Ivy follows Jun\n" in done.out
    assert "The most followed:\n  Jun, 2 followers\n  Ivy, 1 follower\n" in done.out


def test_users_that_the_site_has_are_shown_by_their_handles(load, alice, bob):
    assert load("1 2\n", merge=True).summary.examples == ["alice follows bob"]


@pytest.mark.parametrize(
    ("pairs", "names", "warning"),
    [
        ([(100 + n, n % 3) for n in range(20)], None, "20 of the 20 followers are unknown"),
        ([(1, 7), (7, 8), (8, 9), (9, 7)], NAMES, "lacks 3 of the 4 users"),
        ([(n % 20, 50 + n // 2) for n in range(40)], None, "nobody both follows and is followed"),
    ],
)
def test_an_implausible_graph_gets_a_warning(load, pairs, names, warning):
    done = load("".join(f"{one} {other}\n" for one, other in pairs), names=names, dry_run=True)

    assert warning in done.warnings[0]


def test_an_end_whose_users_are_all_unknown_stops_it(load):
    with pytest.raises(BadSource, match="3 of the 3 followees are unknown and in one row"):
        load("1 71\n2 72\n2 73\n", names=NAMES)


@pytest.mark.slow
@pytest.mark.every_database
@pytest.mark.parametrize("served", [False, True])
def test_options_name_the_suspended_and_the_deleted(site, follows, saved, served):
    if served:
        site.person("Early", id=20).follow(site.person("Bird", id=21))
    users = "id,name,is_active,gone_at\n1,Ivy,t,\n2,Jun,t,NULL\n3,Kit,f,\n4,Lee,f,2024-05-01\n"

    done = follows(
        *("import", saved("1 2\n3 2\n2 4\n"), "--names", saved(users, "users.csv")),
        *("--user-suspended", "is_active=false", "--user-deleted", "gone_at"),
    )

    statuses = {user: status for user, status in users_of(site, "status").items() if user < 20}
    assert statuses == {1: "active", 2: "active", 3: "suspended"}
    assert pairs_of(site)[served:] == [(1, 2)]
    assert "line 2: 3 is suspended in users.csv" in done.out
    assert "Users that are deleted: 1.\nUsers that are suspended: 1." in done.out
    assert "Warning" not in done.out
    assert site.visitor.get("/users/3").status_code == 404
    assert site.differences() == []
