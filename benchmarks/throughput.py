"""Requests a second, beside the last release: python -m benchmarks.throughput --help"""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from functools import partial
from http.client import HTTPConnection
from statistics import median
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

import click
import requests
from more_itertools import distribute

from benchmarks import graphs, release, sites, wrk
from benchmarks.workloads import Workloads
from benchmarks.wrk import Call
from follows.cli.serve import DEFAULT_THREADS
from tests.support.hosts import Program
from tests.support.processes import Served

REFERENCES = (sys.executable, "-m", "benchmarks.references")
COMPARED = 100
WARM_UP_SECONDS = 2
SHORT_COLUMNS = ("Server", "Work", "Rate", "The release's rate", "Times the release")
COLUMNS = ("Rate", "Median ms", "99th ms", "Share", "Times the release", "Times the textbook")


class Work(NamedTuple):
    name: str
    # Called for each round, so that writes are always new.
    calls: Callable[[], list[Call]]
    has_textbook: bool = False


class Servers(NamedTuple):
    """Their addresses."""

    present: str
    released: str
    constant: str
    textbook: str


def works_of(make: Workloads) -> list[Work]:
    stats, status, pages = make.stats(), make.is_following(), make.pages()
    profiles, buttons = make.profiles(pages), make.buttons()
    # LinkBench's reads: three quarters are lists.
    mixed = pages[:1500] + stats[:250] + status[:250]
    return [
        Work("stats", lambda: stats, has_textbook=True),
        Work("is-following", lambda: status, has_textbook=True),
        Work("page of 20", lambda: pages, has_textbook=True),
        Work("profile page", lambda: profiles),
        Work("50 buttons", lambda: buttons),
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


def call_each_once(site: str, calls: Iterable[Call]) -> None:
    with closing(HTTPConnection(urlsplit(site).netloc)) as connection:
        for call in calls:
            headers = dict(line.split(": ") for line in call.headers.splitlines())
            connection.request("GET", call.path, headers=headers)
            connection.getresponse().read()


def warm_up(site: str, works: list[Work], with_redis: bool) -> None:
    """Compiles the profile's templates, and fills Redis with the users whom the works read."""
    calls = set(works[3].calls()[:50])
    if with_redis:
        calls.update(call for work in works[:3] for call in work.calls())
    with ThreadPoolExecutor() as threads:
        list(threads.map(partial(call_each_once, site), distribute(6, calls)))


def in_turns(
    turns: dict[str, Callable[[], list[Call]]], seconds: int, rounds: int
) -> list[list[wrk.Result]]:
    """The results of each server. They take turns, so that the machine's moods cancel out."""
    for url, calls in turns.items():
        wrk.run(url, calls(), WARM_UP_SECONDS)
    results: list[list[wrk.Result]] = [[] for _ in turns]
    for _ in range(rounds):
        for own, (url, calls) in zip(results, turns.items(), strict=True):
            own.append(wrk.run(url, calls(), seconds))
    return results


def times(ours: list[wrk.Result], theirs: list[wrk.Result]) -> str:
    return f"{median(one.rate / other.rate for one, other in zip(ours, theirs, strict=True)):.2f}"


def measure(work: Work, old_work: Work, at: Servers, seconds: int, rounds: int) -> list[str]:
    turns = {
        at.constant: lambda: [Call("/constant")],
        at.present: work.calls,
        at.released: old_work.calls,
    }
    constant, present, released = in_turns(turns, seconds, rounds)
    ours = sorted(present)[rounds // 2]
    times_textbook = ""
    if work.has_textbook:
        check_answers(at.present, at.textbook, work.calls())
        times_textbook = f"{ours.rate / wrk.run(at.textbook, work.calls(), seconds).rate:.1f}"
    return [
        f"{ours.rate:,.0f}",
        f"{ours.median_ms:.1f}",
        f"{ours.p99_ms:.1f}",
        times(present, constant),
        times(present, released),
        times_textbook,
    ]


class Plan(NamedTuple):
    rows: int
    seconds: int
    rounds: int
    only: tuple[str, ...]
    redis: bool | None


def served(url: str, with_redis: bool, version: release.Version) -> AbstractContextManager[Any]:
    """On SQLite, Redis is the private one that `serve` starts by itself."""
    if with_redis and url.startswith("sqlite"):
        env = {"DATABASE_URL": url}
        return cast(AbstractContextManager[Any], Served(env=env, program=version.follows))
    return sites.served(url, with_redis, version=version)


def measure_engine(engine: str, old: release.Version, plan: Plan) -> None:
    """Each version has a database of its own, since the release refuses a newer schema."""
    users = plan.rows // graphs.ROWS_PER_USER
    threads, here = ("--threads", DEFAULT_THREADS), {"PYTHONPATH": sys.path[0]}
    with (
        sites.loaded_database(engine, plan.rows) as url,
        sites.loaded_database(engine, plan.rows, version=old) as old_url,
        Served(*threads, program=REFERENCES, env=here) as constant,
        Served(*threads, program=REFERENCES, env=here | {"DATABASE_URL": url}) as textbook,
    ):
        works = works_of(Workloads(users, release.PRESENT, url))
        old_works = works_of(Workloads(users, old, old_url))
        for with_redis in (False, True) if plan.redis is None else (plan.redis,):
            with (
                served(url, with_redis, release.PRESENT) as site,
                served(old_url, with_redis, old) as old_site,
            ):
                at = Servers(site.url, old_site.url, constant.url, textbook.url)
                warm_up(at.present, works, with_redis)
                warm_up(at.released, old_works, with_redis)
                for work, old_work in zip(works, old_works, strict=True):
                    if work.name.startswith(plan.only or ""):
                        cells = measure(work, old_work, at, plan.seconds, plan.rounds)
                        sites.print_row(engine + " + Redis" * with_redis, work.name, *cells)
                if not plan.only:
                    site.run("check", timeout=None)


def one_gunicorn_worker(url: str, version: release.Version) -> Any:
    options = ("--bind", "127.0.0.1:{port}", "follows.factory:create_app()")
    env = {"DATABASE_URL": url, "REDIS_URL": "", "PYTHONPATH": ""}
    return Program(*version.python, "-m", "gunicorn", *options, **env)


def serve_without_redis(url: str, version: release.Version) -> Any:
    return sites.served(url, False, version=version)


def compare_briefly(engine: str, old: release.Version, plan: Plan) -> None:
    users = plan.rows // graphs.ROWS_PER_USER
    with (
        sites.loaded_database(engine, plan.rows) as url,
        sites.loaded_database(engine, plan.rows, version=old) as old_url,
    ):
        works = works_of(Workloads(users, release.PRESENT, url))
        old_works = works_of(Workloads(users, old, old_url))
        for name, start in (("gunicorn", one_gunicorn_worker), ("serve", serve_without_redis)):
            with start(url, release.PRESENT) as site, start(old_url, old) as old_site:
                warm_up(site.url, works, with_redis=False)
                warm_up(old_site.url, old_works, with_redis=False)
                for work, old_work in zip(works, old_works, strict=True):
                    if work.name in ("stats", "page of 20", "profile page"):
                        turns = {site.url: work.calls, old_site.url: old_work.calls}
                        both = in_turns(turns, plan.seconds, plan.rounds)
                        rates = (f"{median(run.rate for run in runs):,.0f}" for runs in both)
                        sites.print_row(engine, name, work.name, *rates, times(*both))


@click.command()
@sites.engines_argument
@click.option("--rows", default=200_000, show_default=True)
@click.option("--seconds", default=1, show_default=True, help="Of each server in each round.")
@click.option("--rounds", default=3, show_default=True)
@click.option("--only", multiple=True, help="The start of a work's name.")
@click.option("--redis/--no-redis", default=None, help="Both, unless one is given.")
@click.option("--quick", is_flag=True, help="A tenth of the rows, and one round.")
@click.option(
    "--short",
    is_flag=True,
    help="Only counts, pages and profiles, with no Redis, under one gunicorn worker and `serve`.",
)
def main(engines: tuple[str, ...], quick: bool, short: bool, **options: Any) -> None:
    """Measure each of the ENGINES, or all three."""
    plan = Plan(**options)
    if quick:
        plan = plan._replace(rows=plan.rows // 10, rounds=1)
    with release.installed() as old:
        sites.print_row("Store", *(SHORT_COLUMNS if short else ("Work", *COLUMNS)), heading=True)
        for engine in engines or sites.ENGINES:
            (compare_briefly if short else measure_engine)(engine, old, plan)


if __name__ == "__main__":
    main()
