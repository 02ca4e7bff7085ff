"""Requests a second, as shares of two references: python -m benchmarks.throughput --help"""

import sys
from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

import click
import requests

from benchmarks import graphs, sites, wrk
from benchmarks.workloads import Workloads
from benchmarks.wrk import Call
from follows.cli.serve import DEFAULT_THREADS
from tests.support.processes import Served

REFERENCES = (sys.executable, "-m", "benchmarks.references")
COMPARED = 100


class Work(NamedTuple):
    name: str
    # Called for each round, so that writes are always new.
    calls: Callable[[], list[Call]]
    has_textbook: bool = False


def works_of(make: Workloads) -> list[Work]:
    stats, status, pages = make.stats(), make.is_following(), make.pages()
    profiles = make.profiles(pages)
    # LinkBench's reads: three quarters are lists.
    mixed = pages[:1500] + stats[:250] + status[:250]
    return [
        Work("stats", lambda: stats, has_textbook=True),
        Work("is-following", lambda: status, has_textbook=True),
        Work("page of 20", lambda: pages, has_textbook=True),
        Work("profile page", lambda: profiles),
        Work("stats, service key", lambda: make.with_service_key(stats)),
        Work("page of 20, service key", lambda: make.with_service_key(pages)),
        Work("follow or unfollow", make.writes),
        Work("69% reads, 31% writes", lambda: make.mix(mixed)),
    ]


def agrees(ours: Any, textbook: Any) -> bool:
    """In all that the textbook's answer holds, but for the spelling of times."""
    if isinstance(textbook, dict):
        return all(agrees(ours[k], v) for k, v in textbook.items() if k != "created_at")
    if isinstance(textbook, list):
        return len(ours) == len(textbook) and all(map(agrees, ours, textbook))
    return bool(ours == textbook)


def check_answers(site: str, textbook: str, calls: list[Call]) -> None:
    for call in calls[:COMPARED]:
        if not agrees(*(requests.get(url + call.path).json() for url in (site, textbook))):
            raise click.ClickException(f"{call.path} differs from the textbook's answer.")


def fill_the_cache(site: str, works: list[Work]) -> None:
    """Makes each call of the first three works once. The others read the same users."""
    with requests.Session() as session:
        for work in works[:3]:
            for path in {call.path for call in work.calls()}:
                session.get(site + path).raise_for_status()


def measure(
    work: Work, site: str, limit: str, textbook: str, seconds: int, rounds: int
) -> list[str]:
    """Each round is next to one of the constant view, so that the machine's moods cancel out."""
    wrk.run(site, work.calls(), 1)
    pairs = [
        (wrk.run(limit, [Call("/constant")], seconds), wrk.run(site, work.calls(), seconds))
        for _ in range(rounds)
    ]
    ours = sorted(result for _, result in pairs)[rounds // 2]
    times_textbook = ""
    if work.has_textbook:
        check_answers(site, textbook, work.calls())
        times_textbook = f"{ours.rate / wrk.run(textbook, work.calls(), seconds).rate:.1f}"
    return [
        f"{ours.rate:,.0f}",
        f"{ours.median_ms:.1f}",
        f"{ours.p99_ms:.1f}",
        f"{median(constant.rate for constant, _ in pairs):,.0f}",
        f"{median(result.rate / constant.rate for constant, result in pairs):.2f}",
        times_textbook,
    ]


@click.command()
@sites.engines_argument
@click.option("--rows", default=2_000_000, show_default=True)
@click.option("--seconds", default=2, show_default=True)
@click.option("--rounds", default=3, show_default=True)
@click.option("--threads", default=DEFAULT_THREADS, show_default=True)
@click.option("--only", multiple=True, help="The start of a work's name.")
@click.option("--redis/--no-redis", default=None, help="Both, unless one is given.")
def main(
    engines: tuple[str, ...],
    rows: int,
    seconds: int,
    rounds: int,
    threads: int,
    only: tuple[str, ...],
    redis: bool | None,
) -> None:
    """Measure each of the ENGINES, or all three."""
    columns = ("Rate", "Median ms", "99th ms", "Constant view", "Share", "Times the textbook")
    sites.print_row("Store", "Work", *columns, heading=True)
    options = ("--threads", str(threads))
    here = {"PYTHONPATH": sys.path[0]}
    for engine in engines or sites.ENGINES:
        with (
            sites.loaded_database(engine, rows) as url,
            Served(*options, program=REFERENCES, env=here) as limit,
            Served(*options, program=REFERENCES, env=here | {"DATABASE_URL": url}) as textbook,
        ):
            with sites.inside(url):
                works = works_of(Workloads(rows // graphs.ROWS_PER_USER))
            for with_redis in (False, True) if redis is None else (redis,):
                with sites.served(url, with_redis, *options) as site:
                    if with_redis:
                        fill_the_cache(site.url, works)
                    for work in works:
                        if work.name.startswith(only or ""):
                            cells = measure(
                                work, site.url, limit.url, textbook.url, seconds, rounds
                            )
                            sites.print_row(engine + " + Redis" * with_redis, work.name, *cells)
                    if not only:
                        site.run("check", timeout=None)


if __name__ == "__main__":
    main()
