"""Rates of reads and writes, and how a page's time grows: python -m benchmarks.throughput --help"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
import requests

from benchmarks import graphs, growth, peers, sites, wrk
from benchmarks.workloads import Workloads
from benchmarks.wrk import Call
from tests.support import servers
from tests.support.hosts import Program
from tests.support.processes import Served

PARTS = ("rates", "peers", "growth")
COUNTS, PAGE, PROFILE, WRITE = "Counts", "Page of 20", "Signed-in profile", "Follow or unfollow"
READS = (COUNTS, PAGE)
CONSTANT = ("A constant view", "Flask alone")
WITHOUT, WITH, SERVE = "Follows", "Follows, with Redis", "`follows serve`, with Redis"
COMPARED = 50

# A work, and who does it.
Entry = tuple[str, str]
# The requests a second of each entry, in each round.
Rates = dict[Entry, list[float]]


class Contender(NamedTuple):
    url: str
    # These are called for each round, so that writes are always new.
    works: dict[str, Callable[[], list[Call]]]
    has_cache: bool = False


def gunicorn(python: Path | str, app: str, **settings: str) -> Any:
    options = ("--bind", "127.0.0.1:{port}", "--workers", "2")
    return Program(python, "-m", "gunicorn", *options, app, **settings)


@contextmanager
def contenders(engine: str, rows: int, peers_python: Path | None) -> Iterator[dict[str, Contender]]:
    """Each has a database of its own with the same graph, on one database server and one Redis."""
    with ExitStack() as running:
        start = running.enter_context
        new_database, redis_url = start(sites.databases(engine)), start(servers.Redis()).url
        constant = start(gunicorn(sys.executable, "benchmarks.constant:app"))
        found = {CONSTANT[1]: Contender(constant.url, {CONSTANT[0]: lambda: [Call("/constant")]})}
        for name, redis in ((WITHOUT, ""), (WITH, redis_url)):
            settings = {"DATABASE_URL": (url := new_database()), "REDIS_URL": redis}
            sites.load(url, rows)
            make = Workloads(rows // graphs.ROWS_PER_USER, url)
            works = {
                COUNTS: make.stats,
                PAGE: make.pages,
                PROFILE: make.profiles,
                WRITE: make.writes,
            }
            site = start(gunicorn(sys.executable, "follows.factory:create_app()", **settings))
            found[name] = Contender(site.url, works, has_cache=bool(redis))
        if engine == "sqlite":
            found[SERVE] = Contender(start(Served(env=settings)).url, works)
        if peers_python:
            settings = {"DATABASE_URL": new_database(), "REDIS_URL": redis_url}
            peers.copy_graph(peers_python, url, settings)
            site = start(gunicorn(peers_python, peers.APP, **settings))
            for name, prefix in peers.WAYS.items():
                theirs: Any = {work: partial(below, prefix, works[work]) for work in READS}
                found[name] = Contender(site.url, theirs, has_cache=prefix == peers.CACHED)
        yield found


def below(prefix: str, calls: Callable[[], list[Call]]) -> list[Call]:
    return [call._replace(path=prefix + call.path) for call in calls()]


def replies(url: str, calls: Iterable[Call]) -> Iterator[requests.Response]:
    with requests.Session() as session:
        session.trust_env = False
        for call in calls:
            headers = dict(line.split(": ") for line in call.headers.splitlines())
            reply = session.get(url + call.path, headers=headers, timeout=120)
            reply.raise_for_status()
            yield reply


def gist(reply: requests.Response, in_order: bool) -> object:
    if "items" not in (answer := reply.json()):
        return answer["followers_count"], answer["following_count"]
    people = [(item["id"], item["name"]) for item in answer["items"]]
    return answer["count"], people if in_order else len(people)


def check_and_warm_up(everyone: dict[str, Contender]) -> None:
    """All must give the same answers. Then each cache is filled with all that will be read."""
    ours = everyone[WITHOUT]
    for work in READS:
        expected = list(replies(ours.url, ours.works[work]()[:COMPARED]))
        for name, one in everyone.items():
            calls = one.works[work]() if work in one.works else []
            in_order = not (name in peers.WAYS and one.has_cache)
            for right, given in zip(expected, replies(one.url, calls), strict=False):
                if gist(given, in_order) != gist(right, in_order):
                    raise click.ClickException(f"{name} differs at {given.url}.")
            if one.has_cache:
                list(replies(one.url, set(calls)))
    for one in everyone.values():
        if PROFILE in one.works:
            list(replies(one.url, one.works[PROFILE]()[:COMPARED]))


def measure(everyone: dict[str, Contender], seconds: int, rounds: int) -> Rates:
    """All take turns, so that a drift in the machine's speed falls on each alike.

    Writes come last, as they change the graph and take users out of the cache.
    """
    check_and_warm_up(everyone)
    rates: Rates = defaultdict(list)
    for works in [(CONSTANT[0], *READS, PROFILE)] * rounds + [(WRITE,)] * rounds:
        for work in works:
            for name, one in everyone.items():
                if work in one.works:
                    rates[work, name].append(wrk.run(one.url, one.works[work](), seconds))
    return dict(rates)


def times(ours: list[float], theirs: list[float]) -> str:
    return f"{median(one / other for one, other in zip(ours, theirs, strict=True)):.2f}"


def ratios(rates: Rates) -> Iterator[tuple[str, str]]:
    for work in READS:
        yield f"{work}: with Redis against without", times(rates[work, WITH], rates[work, WITHOUT])
    for work in READS:
        if theirs := [rates[work, name] for name in peers.WAYS if (work, name) in rates]:
            quickest = max(theirs, key=median)
            for name, words in ((WITH, "with Redis"), (WITHOUT, "without Redis")):
                yield (
                    f"{work}: {words}, against the quickest peer",
                    times(rates[work, name], quickest),
                )


def with_shares(rates: Rates) -> Iterator[tuple[str, str]]:
    for (work, name), own in rates.items():
        yield f"{work} | {name}", f"{median(own):,.0f} ({times(own, rates[CONSTANT])})"


def steps(figures: dict[str, list[float]]) -> Iterator[tuple[str, str]]:
    for name, each in figures.items():
        growths = ", ".join(f"×{longer / shorter:.1f}" for shorter, longer in pairwise(each))
        yield name, f"{each[0]:.1f} ms, {growths}"


def print_table(heading: str, columns: dict[str, Iterable[tuple[str, str]]]) -> None:
    cells = [dict(column) for column in columns.values()]
    sites.print_row(*heading.split(" | "), *(sites.NAMES[one] for one in columns), heading=True)
    for row in dict.fromkeys(row for column in cells for row in column):
        sites.print_row(row, *(column.get(row, "") for column in cells))
    click.echo()


@sites.command
@sites.engines_argument
@click.option(
    "--part",
    "parts",
    type=click.Choice(PARTS),
    multiple=True,
    default=PARTS,
    help="All, unless some are given. `peers` is the rates, with the peers beside them.",
)
@click.option("--rows", default=200_000, show_default=True, type=click.IntRange(20_000))
@click.option("--seconds", default=1, show_default=True, help="Of each work in each round.")
@click.option("--rounds", default=3, show_default=True)
@click.option(
    "--length",
    default=1000,
    show_default=True,
    type=click.IntRange(30),
    help="Of the shortest lists. The others are 10 and 100 times as long.",
)
@click.option(
    "--peers-in",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="A folder in which to keep the peers' environment, in place of a temporary one.",
)
def main(
    engines: tuple[str, ...],
    parts: tuple[str, ...],
    rows: int,
    seconds: int,
    rounds: int,
    length: int,
    peers_in: Path | None,
) -> None:
    """Measure each of the ENGINES, or all three, and print Markdown tables."""
    engines = engines or sites.ENGINES
    if "rates" in parts or "peers" in parts:
        wrk.require()
        rates = {}
        with sites.scratch_folder() as scratch:
            python = peers.install(peers_in or scratch) if "peers" in parts else None
            for engine in engines:
                click.echo(f"Measuring rates on {sites.NAMES[engine]}.", err=True)
                with contenders(engine, rows, python) as everyone:
                    rates[engine] = measure(everyone, seconds, rounds)
        print_table("Times as many requests", {one: ratios(rates[one]) for one in engines})
        heading = "Requests a second (share of a constant view) | Served by"
        print_table(heading, {one: with_shares(rates[one]) for one in engines})
    if "growth" in parts:
        lengths, columns = [length, 10 * length, 100 * length], {}
        for engine in engines:
            click.echo(f"Measuring growth on {sites.NAMES[engine]}.", err=True)
            columns[engine] = steps(growth.figures(engine, lengths))
        heading = "At {:,} entries, then growth to {:,} and on to {:,}".format(*lengths)
        print_table(heading, dict(columns))


if __name__ == "__main__":
    main()
