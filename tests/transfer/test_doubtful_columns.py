"""Columns that could be taken for others, or that say a row is not what it seems."""

import json
from uuid import UUID

import pytest

from follows.transfer.sources.tables import BadSource
from tests.transfer.graphs import follows_of, pairs_of, users_of

MIXED = """follower_id,followee_id,status,deleted_at
1,2,accepted,NULL
3,2,pending,NULL
4,2,Accepted,2024-05-01
5,2,approved,
"""


@pytest.mark.parametrize(
    ("conditions", "followers", "left_out"),
    [
        (["status=accepted,approved", "deleted_at="], [1, 5], [3, 4]),
        (["status!=pending", "4=*"], [1, 4, 5], [3]),
    ],
)
def test_where_says_which_rows_are_follows(site, follows, saved, conditions, followers, left_out):
    done = follows("import", saved(MIXED), "--json", *(f"--where={one}" for one in conditions))

    remarks = json.loads(done.out)["remarks"]
    assert pairs_of(site) == [(follower, 2) for follower in followers]
    assert [(r["line"], r["kind"]) for r in remarks] == [(n, "not-a-follow") for n in left_out]
    assert remarks[0]["reason"] == "its status is 'pending'"


@pytest.mark.parametrize(
    "header",
    ["follower_user_id,followee_user_id,source_id", "follower,following,target_id"],
)
def test_a_source_or_target_column_gives_way_to_a_plainer_name(site, load, header):
    load(f"{header}\n10,11,1\n", ignore=("source_id", "target_id"))

    assert pairs_of(site) == [(10, 11)]


@pytest.mark.parametrize(
    "ids",
    [(1, 2, 3, 4), (1, 2, 3, 90, 5, 6, 7), [UUID(int=n << 100) for n in (3, 1, 2)]],
)
def test_the_rows_own_ids_are_not_taken_for_followers(load, ids):
    rows = [f"{row_id}\t{100 + n}\t{200 + n}\t2024-05-01\n" for n, row_id in enumerate(ids)]

    with pytest.raises(BadSource, match="more than two columns may hold users"):
        load("".join(rows))


@pytest.mark.parametrize(
    "header", ["", "id|first_name|email|logins\n"], ids=["no header", "unknown header"]
)
def test_a_table_of_users_never_becomes_names_whole(site, load, header):
    names = header + "1|Ivy|ivy@town.example|2\n2|Jun|jun@town.example|0\n"
    with pytest.raises(BadSource, match="--user-name-column"):
        load("1 2\n", names=names)

    load("1 2\n", names=names, user_id_column="1", user_name_column="2")

    assert users_of(site) == {1: "Ivy", 2: "Jun"}


def test_the_column_beside_the_id_is_not_always_a_name(load):
    with pytest.raises(BadSource, match="--user-name-column"):
        load("1 2\n", names="id,email\n1,ivy@town.example\n")


def test_an_id_beside_a_user_id_is_not_guessed_at(site, load):
    rows = "\n1,2,Jun\n2,1,Ivy\n"
    with pytest.raises(BadSource, match="--user-id-column"):
        load("1 2\n", names="id,user_id,name" + rows)

    summary, _ = load("1 2\n", names="id,user_id,user_nickname" + rows)

    assert users_of(site) == {1: "Ivy", 2: "Jun"}
    assert "by its column user_id, with user_nickname." in summary.notes[1]


def test_a_bio_may_have_lines_with_commas_and_null_is_no_text(site, load):
    load("1 2\n", names='id,name,bio\n1,Ivy,"Hello\nI like tea, cats, dogs"\n2,NULL,\\N\n')

    assert users_of(site, "bio") == {1: "Hello\nI like tea, cats, dogs", 2: ""}
    assert users_of(site)[2] == "User 2"


def test_a_date_that_may_begin_with_its_year_is_asked_about(site, load):
    source = "from,to,since\n1,2,24-05-01\n2,1,23-12-25\n"
    with pytest.raises(BadSource, match="--date-order ___"):
        load(source)

    load(source, date_order="ymd")

    assert follows_of(site) == [(2, 1, 1_703_462_400), (1, 2, 1_714_521_600)]
