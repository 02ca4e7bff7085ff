"""Whether size matters, with an account of a million followers: python -m benchmarks.size --help"""

import json
import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import click
from sqlalchemy import select, text

from benchmarks import graphs, sites
from follows.accounts import keys, sign_in, users
from follows.accounts.callers import Actor
from follows.db import audit
from follows.db.connection import current_database, sql
from follows.db.models import Follow, User
from follows.graph import following
from follows.store.transaction import transactional

SAMPLES = 60
PAIRS = 400
# The others read through the system's cache. MariaDB has only its own, of 128 MB unless told.
BUFFER_POOL = "--innodb-buffer-pool-size=4G"

_BYTES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
    "mysql": "SELECT sum(file_size) FROM information_schema.innodb_sys_tablespaces"
    " WHERE name LIKE 'follows/%'",
    "postgresql": "SELECT pg_database_size(current_database())",
}


def typed(chance: random.Random) -> str:
    """As far as someone has typed a name, without its accents."""
    return graphs.word(chance).replace("é", "e")[: chance.randint(1, 7)]


class Scene:
    """Made inside the site: a small account, and an admin who follows 7,500."""

    def __init__(self, people: int) -> None:
        self.people, self.chance = people, random.Random(3)
        self.small = sql.scalar(select(User.id).where(User.followers_count == 60).limit(1))
        self.cursors = {i: self._last_page_of(i) for i in (1, self.small)}
        self.admin = users.find_or_create(users.NewUser("Benchmark", role="admin"))[0].id
        followees = [1, *self.chance.sample(range(2, people + 1), 7499)]
        actor = Actor(self.admin, limited=False)
        transactional(lambda tx: [following.create(tx, actor, i) for i in followees])()
        self.browser = {
            "Accept": "text/html",
            "Cookie": f"follows.session={sign_in.without_proof(self.admin).session}",
        }
        key = keys.create_service(audit.COMMAND_LINE, "benchmark")[1]
        self.service = {"Authorization": f"Bearer {key}"}

    def someone(self) -> int:
        return graphs.skewed_id(self.chance, self.people)

    def typed(self) -> str:
        return typed(self.chance)

    def pages(self) -> dict[str, Callable[[], str]]:
        admin = "/admin/users"
        return {
            "search": lambda: f"/users?q={self.typed()}",
            "search, two words": lambda: f"/users?q={self.typed()}+{self.typed()}",
            "suggestions, following 7,500": lambda: f"/users/{self.admin}/suggestions",
            "known followers of the largest": lambda: f"/users/{self.admin}/known-followers/1",
            "the largest profile": lambda: "/users/1",
            "home": lambda: "/",
            "admin overview": lambda: "/admin",
            "admin users": lambda: admin,
            "admin search": lambda: f"{admin}?q={self.typed()}",
            "admin, follows the largest": lambda: f"{admin}?follows=1&status=active",
            "admin, counts": lambda: f"{admin}?min_followers=100&max_following=10",
            "admin, a user": lambda: f"{admin}/{self.chance.choice([1, self.someone()])}",
            "admin, the largest list": lambda: f"{admin}/1/followers",
            "admin reports": lambda: "/admin/reports",
            "admin audit log": lambda: f"/admin/audit?user={self.someone()}",
        }

    def _last_page_of(self, user_id: int) -> int:
        oldest = select(Follow.id).where(Follow.followee_id == user_id).order_by(Follow.id)
        return int(sql.scalar(oldest.offset(20).limit(1)))


class Caller:
    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port)

    def close(self) -> None:
        self.connection.close()

    def get(self, path: str, headers: dict[str, str]) -> bytes:
        self.connection.request("GET", path, headers=headers)
        reply = self.connection.getresponse()
        if reply.status != 200:
            raise click.ClickException(f"{path} answered {reply.status}.")
        return reply.read()

    def milliseconds(self, path: str, headers: dict[str, str]) -> float:
        began = time.perf_counter()
        self.get(path, headers)
        return (time.perf_counter() - began) * 1000


def largest_against_small(caller: Caller, scene: Scene) -> Iterator[tuple[str, str]]:
    for name, ending in (
        ("stats", "stats"),
        ("first page", "followers?limit=20"),
        ("last page", "followers?limit=20&cursor={}"),
    ):
        paths = [f"/users/{i}/{ending.format(cursor)}" for i, cursor in scene.cursors.items()]
        times = [[caller.milliseconds(path, {}) for path in paths] for _ in range(PAIRS)]
        large, small = (median(column) for column in zip(*times, strict=True))
        yield f"{name}, largest against small", f"{large / small:.2f} times ({large:.2f} ms)"


def fan_out(caller: Caller, scene: Scene) -> tuple[str, str]:
    began, ids, cursor = time.perf_counter(), list[int](), ""
    while cursor is not None:
        page = json.loads(caller.get(f"/users/1/followers/ids?cursor={cursor}", scene.service))
        ids += page["ids"]
        cursor = page["next_cursor"]
    seconds = time.perf_counter() - began
    if not len(ids) == len(set(ids)) == page["count"]:
        raise click.ClickException("The ids do not add up to the count.")
    return f"reading {len(ids):,} follower ids", f"{seconds:.1f} s"


def peak_megabytes(parent: int) -> float:
    """Of the largest worker, with what it shares with the others."""
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    statuses = (Path(f"/proc/{child}/status").read_text() for child in children)
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) * 1024 / 1e6


def redis_bytes_per_follow(caller: Caller, redis: Any, people: int) -> float:
    """Both lists of 5,000 ordinary users are read. A follow is in two lists."""
    before, entries = redis.call("INFO")["used_memory"], 0
    for user_id in range(people // 2, people // 2 + 5000):
        for side in ("followers", "following"):
            caller.get(f"/users/{user_id}/{side}?limit=1&cursor=0", {})
            entries += json.loads(caller.get(f"/users/{user_id}/stats", {}))[f"{side}_count"]
    return float(redis.call("INFO")["used_memory"] - before) / (entries / 2)


def figures(site: Any, scene: Scene) -> Iterator[tuple[str, str]]:
    with closing(Caller(site.port)) as caller:
        yield from largest_against_small(caller, scene)
        for name, path in scene.pages().items():
            times = [caller.milliseconds(path(), scene.browser) for _ in range(SAMPLES)]
            yield f"{name}, 95th percentile", f"{quantiles(times, n=20)[-1]:.0f} ms"
        yield fan_out(caller, scene)
        yield "peak memory of a worker", f"{peak_megabytes(site.process.pid):.0f} MB"
        if site.redis:
            per_follow = redis_bytes_per_follow(caller, site.redis, scene.people)
            yield "Redis, for a cached follow", f"{per_follow:.0f} bytes"


@click.command()
@sites.engines_argument
@click.option("--rows", default=20_000_000, show_default=True)
def main(engines: tuple[str, ...], rows: int) -> None:
    """Measure each of the ENGINES, or SQLite, without Redis and with it."""
    sites.print_row("Store", "What", "Figure", heading=True)
    people = rows // graphs.ROWS_PER_USER
    for engine in engines or ("sqlite",):
        with sites.loaded_database(engine, rows, people // 2, BUFFER_POOL) as url:
            with sites.inside(url):
                stored = float(sql.scalar(text(_BYTES[current_database().dialect])))
                follows = sql.scalar(text("SELECT sum(following_count) FROM users"))
                scene = Scene(people)
            sites.print_row(engine, "SQL, users included", f"{stored / float(follows):.0f} bytes")
            for with_redis in (False, True):
                with sites.served(url, with_redis) as site:
                    for what, figure in figures(site, scene):
                        sites.print_row(engine + " + Redis" * with_redis, what, figure)


if __name__ == "__main__":
    main()
