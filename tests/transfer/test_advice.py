"""A refusal ends with options. Each of them works, and the first is the likeliest."""

import shlex

import pytest

from tests.transfer import shapes
from tests.transfer.graphs import pairs_of, sqlite_file

pytestmark = pytest.mark.slow

PAIRS = "from,to\n1,2\n3,2\n"
NAMES = "1,Ivy\n2,Jun\n3,Kit\n"
TWO_TABLES = "".join(
    f"INSERT INTO {name} (follower_id, followee_id) VALUES (1, 2), (3, 2);\n" for name in "ab"
)


def with_column(name, *values):
    return "from,to,{}\n1,2,{}\n3,2,{}\n4,2,{}\n".format(name, *values)


# The source, the names, and any options. In each, 1 and 3 follow 2.
DOUBTFUL = {
    "django's followers": (shapes.DJANGO_FOLLOWERS, None),
    "prisma's A and B": (shapes.PRISMA_IMPLICIT, None),
    "the row's own key": (shapes.OWN_KEY_NAMED_LIKE_AN_END, None),
    "keys against names": (shapes.KEYS_AGAINST_NAMES, None),
    "no direction": ("id,user_id,friend_id\n8,1,2\n9,3,2\n", None),
    "laravel's pivot": ("id,user_id,follower_id\n8,2,1\n9,2,3\n", None),
    "odd column names": ("$ x,$ y\n1,2\n3,2\n", None),
    "one end given": (PAIRS, None, "--follower-column", "from"),
    "row numbers": ("7,1,2\n8,3,2\n9,3,3\n", None),
    "two tables": (TWO_TABLES, None),
    "a mistyped table": (TWO_TABLES, None, "--table", "c"),
    "two tables of users": (
        shapes.USERS + shapes.USERS.replace("users", "members") + TWO_TABLES,
        None,
        *("--table", "a"),
    ),
    "a status": (with_column("status", "ok", "ok", "pending"), None),
    "not yet accepted": (with_column("acceptedAt", "2024-05-01", "2024-05-02", "NULL"), None),
    "not approved": (with_column("is_approved", "t", "t", "f"), None),
    "ended": (with_column("date_ended", "0000-00-00", "", "2024-05-01"), None),
    "a flag": (with_column("del_flag", "0", "0", "2"), None),
    "a topic": (with_column("followable_type", "User", "User", "Tag"), None),
    "no time": ("from,to,time\n1,2,soon\n3,2,later\n", None),
    "day or month": ("from,to,time\n1,2,01/02/2024\n3,2,01/02/2024\n", None),
    "year or day": ("from,to,time\n1,2,11-05-01\n3,2,11-05-01\n", None),
    "two orders": ("from,to,time\n1,2,13/02/2024\n3,2,02/13/2024\n", None),
    "names with no header": (PAIRS, NAMES.replace("\n", ",x\n")),
    "names with an unknown header": (PAIRS, f"id,first\n{NAMES}"),
    "an id and a user id": (PAIRS, "id,user_id,name\n3,1,Ivy\n1,2,Jun\n2,3,Kit\n"),
    "an id by another name": (PAIRS, "username,pk\nkit,3\nivy,1\njun,2\n"),
    "the wrong id": (PAIRS, "id,old,name\n7,1,Ivy\n8,2,Jun\n9,3,Kit\n"),
    "other people": (shapes.USERS.replace("(1,", "(7,").replace("(2,", "(8,").replace("(3,", "(9,")
                     + TWO_TABLES, None, "--table", "a"),
    "long ids": (f"from,to\n{10**20 + 1},{10**20 + 2}\n{10**20 + 3},{10**20 + 2}\n", None),
    "rounded ids": ("from,to\n1.1E+17,1.2E+17\n1.3E+17,1.2E+17\n", None),
    "ids and handles": ("from,to\n11,jun\n33,jun\n", None),
}  # fmt: skip


def ways_in(refusal):
    assert refusal.status == 1
    _, found, advice = refusal.err.strip().rpartition(" Run it again with ")
    assert found, refusal.err
    return [shlex.split(way) for way in advice.split(", or with ")]


@pytest.mark.parametrize("case", DOUBTFUL)
def test_each_piece_of_advice_leads_on(site, follows, saved, case):
    source, names, *options = DOUBTFUL[case]
    command = ["import", saved(source), *options]
    command += ["--names", saved(names, "names.csv")] if names else []

    first, *others = ways_in(follows(*command))

    for way in others:
        done = follows(*command, *way, "--dry-run")
        assert done.status == 0, (way, done.err)
    assert follows(*command, *first).status == 0
    assert pairs_of(site) == [(1, 2), (3, 2)]


@pytest.mark.parametrize("shape", ["DJANGO_FOLLOWERS", "OWN_KEY_NAMED_LIKE_AN_END"])
def test_a_live_database_gets_the_same_advice(site, follows, tmp_path, shape):
    source = sqlite_file(tmp_path / "old.db", getattr(shapes, shape))

    follows("import", source, *ways_in(follows("import", source))[0])

    assert pairs_of(site, by="name") == [("Ivy", "Jun"), ("Kit", "Jun")]


@pytest.mark.parametrize(
    ("column", "value"),
    [("accepted_at", ""), ("isPending", "true"), ("state", "requested"), ("target_type", "Tag")],
)
def test_a_table_with_no_follow_in_it_stops_though_nothing_varies(follows, saved, column, value):
    source = saved(with_column(column, *[value] * 3))

    ways = ways_in(follows("import", source))

    none, every = (follows("import", source, "--dry-run", *way).out for way in ways)
    assert "Would import 0 follows" in none
    assert "Would import 3 follows" in every
