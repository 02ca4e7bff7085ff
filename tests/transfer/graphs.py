"""Reads a site's graph back, and holds a small legacy graph of made-up people."""

import os
import sqlite3
import subprocess
from contextlib import closing
from typing import NamedTuple

from hypothesis import HealthCheck, settings
from sqlalchemy import select
from sqlalchemy.orm import aliased

from follows.db.connection import sql
from follows.db.models import Follow, User
from tests.support.programs import require

LEGACY_TABLES = [
    "CREATE TABLE shc_member (user_id int PRIMARY KEY, user_nickname varchar(60),"
    " user_portrait varchar(200))",
    "CREATE TABLE shc_sns (sns_id int PRIMARY KEY, sns_frommid int, sns_tomid int,"
    " sns_addtime int, sns_followstate smallint)",
]
MEMBERS = [
    (21, "林月", "https://pictures.example/21.png"),
    (22, 'D\'Arcy (Sam), "Jr"', None),
    (23, "a\\b'); -- 🌵", "uploads/23.png"),
    (24, "Lone", ""),
]
SNS = [
    (1, 21, 22, 1_400_000_900, 1),
    (2, 23, 22, 1_400_000_500, 2),
    (3, 22, 21, 1_400_000_500, 1),
    (4, 21, 22, 1_400_000_500, 1),
    (5, 23, 23, 1_400_000_600, 1),
    (6, 70, 22, 0, 2),
]


class Imported(NamedTuple):
    summary: object
    remarks: list

    def lines(self, kind):
        return [remark.line for remark in self.remarks if remark.kind == kind]

    @property
    def warnings(self):
        return [note for note in self.summary.notes if note.startswith("Warning")]


def fuzzed(examples):
    return settings(
        max_examples=examples * int(os.environ.get("FOLLOWS_FUZZ_FACTOR", 1)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def sqlite_file(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def output_of(program, *arguments):
    return subprocess.run([require(program), *arguments], check=True, capture_output=True).stdout


def follows_of(site, by="id"):
    """Follower, followee and time, oldest first."""
    one, other = aliased(User), aliased(User)
    query = (
        select(getattr(one, by), getattr(other, by), Follow.created_at)
        .join_from(Follow, one, one.id == Follow.follower_id)
        .join(other, other.id == Follow.followee_id)
        .order_by(Follow.id)
    )
    return [tuple(row) for row in site.run(sql.rows, query)]


def pairs_of(site, by="id"):
    return [row[:2] for row in follows_of(site, by)]


def users_of(site, column="name"):
    return site.run(sql.mapping, select(User.id, getattr(User, column)))


def assert_is_the_legacy_graph(site, done):
    assert follows_of(site) == [
        (70, 22, 0),
        (23, 22, 1_400_000_500),
        (22, 21, 1_400_000_500),
        (21, 22, 1_400_000_500),
    ]
    assert users_of(site) == {member[0]: member[1] for member in MEMBERS} | {70: "User 70"}
    portraits = {user: url for user, url in users_of(site, "portrait_url").items() if url}
    assert portraits == {21: MEMBERS[0][2]}
    assert site.visitor.ids("/users/22/mutuals") == [21]
    assert sorted(r.kind for r in done.remarks) == ["duplicate", "self-follow", "unknown-member"]
    assert site.differences() == []
