"""A page of a host's feed, and a page of alerts: python -m benchmarks.feeds --help"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice, product
from statistics import median
from typing import Any

import click
from sqlalchemy import (
    Column,
    Connection,
    Integer,
    MetaData,
    String,
    Table,
    create_engine,
    select,
    text,
)

from benchmarks import sites
from follows.db.engines import parse_url
from follows.host import Follows
from follows.settings import Settings

PAGE = 20
RINGERS = 1000
RUNS = 15
SECONDS_FOR_EACH = 1

# Those with odd ids are busy, and write nearly every post. Each of the rest wrote one, long ago.
AUTHORS = 50_000
HALF = AUTHORS // 2
# It has no factor in common with HALF, so its multiples are spread over all busy authors.
STRIDE = 7919
# How many authors a reader follows, and how many in a hundred of those are busy.
READERS = dict(enumerate(product((20, 500, 7500), (100, 1, 0)), AUTHORS + 1))
LARGE, SMALL = 1, 2
FIRST_FAN = AUTHORS + 100

posts = Table(
    "posts",
    MetaData(),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("author_id", Integer, nullable=False),
    Column("title", String(100), nullable=False),
)

_NUMBERS = {
    "sqlite": "(WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s LIMIT {})"
    " SELECT n FROM s) AS numbers",
    "mariadb": "(SELECT seq AS n FROM seq_1_to_{}) AS numbers",
    "postgresql": "generate_series(1, CAST({} AS bigint)) AS n",
}
_BULK_LOADING = {
    "sqlite": "PRAGMA cache_size = -500000",
    "mariadb": "SET foreign_key_checks = 0, unique_checks = 0",
    "postgresql": "SET session_replication_role = replica",
}


def fill(connection: Connection, engine: str, post_count: int, fans: int) -> None:
    """The database makes the rows itself. Users' counters stay 0, as nothing here reads them."""

    def run(statement: str) -> None:
        connection.execute(text(statement))

    def insert(table: str, count: int, **values: object) -> None:
        columns, numbers = ", ".join(map(str, values.values())), _NUMBERS[engine].format(count)
        if count:
            run(f"INSERT INTO {table} ({', '.join(values)}) SELECT {columns} FROM {numbers}")

    def follow(count: int, follower: object, followee: object) -> None:
        insert("follows", count, follower_id=follower, followee_id=followee, created_at=0, state=1)

    run(_BULK_LOADING[engine])
    posts.create(connection)
    author = f"CASE WHEN n <= {HALF} THEN 2 * n ELSE 1 + 2 * (n * {STRIDE} % {HALF}) END"
    insert("posts", post_count, id="n", author_id=author, title="'A heron at the weir'")
    run("CREATE INDEX ix_posts_author ON posts (author_id, id)")
    insert("users", FIRST_FAN + fans, id="n", external_id="n", name="'Someone'", created_at=0)
    for reader, (followed, busy_share) in READERS.items():
        busy = math.ceil(followed * busy_share / 100)
        follow(busy, reader, f"1 + 2 * (n * 7 % {HALF})")
        follow(followed - busy, reader, f"2 + 2 * (n * {STRIDE} % {HALF})")
    follow(fans, f"{FIRST_FAN} + n", LARGE)
    follow(RINGERS, f"{FIRST_FAN} + n", SMALL)
    run(
        "INSERT INTO bells (id, follower_id, followee_id) SELECT id, follower_id, followee_id"
        f" FROM follows WHERE followee_id = {SMALL}"
        f" OR (followee_id = {LARGE} AND follower_id % 10 = 0)"
    )
    run("ANALYZE TABLE posts, users, follows, bells" if engine == "mariadb" else "ANALYZE")


def milliseconds(work: Callable[[], object]) -> float:
    """The median of up to `RUNS` runs. The caller has done one already, to warm the caches."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < SECONDS_FOR_EACH:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times) * 1000


def feed_figures(social: Follows[int], host: Connection, reader: int) -> tuple[float, float]:
    def page(condition: Any) -> list[Any]:
        newest = select(posts).where(condition).order_by(posts.c.id.desc()).limit(PAGE)
        return list(host.execute(newest))

    def ours() -> list[Any]:
        return page(social.user(reader).feed_filter(posts.c.author_id))

    def plain() -> list[Any]:
        return page(posts.c.author_id.in_(social.following(reader, kind="person")))

    if (found := ours()) != plain() or len(found) != PAGE:
        raise click.ClickException("The two ways do not give the same full page.")
    return milliseconds(ours), milliseconds(plain)


def alert_figures(social: Follows[int], author: int) -> float:
    def page() -> list[int]:
        return list(islice(social.alerts(author), RINGERS))

    if len(page()) != RINGERS:
        raise click.ClickException("A page of alerts is not full.")
    return milliseconds(page)


def rows_for(engine: str, url: str, post_count: int, fans: int) -> Iterator[tuple[str, ...]]:
    with sites.inside(url):
        database = create_engine(parse_url(url, "The URL"), isolation_level="AUTOCOMMIT")
    with sites.scratch_folder() as folder, database.connect() as host:
        fill(host, engine, post_count, fans)
        settings = Settings(data_dir=folder, database_url=url, redis_url="")
        with closing(Follows(sign_in_url="/login", settings=settings, id_type=int)) as social:
            for reader, (followed, busy_share) in READERS.items():
                what = f"Feed of {followed:,} authors, {busy_share}% busy"
                yield what, *_compared(*feed_figures(social, host, reader))
            what = f"{RINGERS:,} alerts, of {fans:,} followers and of {RINGERS:,}"
            yield what, *_compared(alert_figures(social, LARGE), alert_figures(social, SMALL))
    database.dispose()


def _compared(one: float, other: float) -> tuple[str, ...]:
    return f"{one:.1f} ms", f"{other:.1f} ms", f"{one / other:.2f}"


@sites.command
@sites.engines_argument
@click.option("--posts", "post_count", default=2_000_000, type=click.IntRange(2 * AUTHORS))
@click.option("--fans", default=1_000_000, type=click.IntRange(10 * RINGERS))
def main(engines: tuple[str, ...], post_count: int, fans: int) -> None:
    """Time a feed and alerts on each of the ENGINES, or on all three.

    A feed's page is the newest 20 of 2 million POSTS, by `feed_filter` and by a plain IN. Both
    times include reading the ids. A page of alerts is for an author with a million FANS, of whom
    a tenth ring the bell, and for one with a thousand, who all do.
    """
    sites.print_row("Store", "Page", "Time", "Plain IN, or small account", "Ratio", heading=True)
    for engine in engines or sites.ENGINES:
        with sites.empty_database(engine, sites.BUFFER_POOL) as url:
            for row in rows_for(engine, url, post_count, fans):
                sites.print_row(engine, *row)


if __name__ == "__main__":
    main()
