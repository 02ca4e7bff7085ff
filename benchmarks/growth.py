"""The time of one page of each list, as the list grows. `throughput.py` prints it."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

import click

from benchmarks import sites
from benchmarks.workloads import service_key, session_cookie
from tests.support import long_lists
from tests.support.rows_read import gather_statistics

ROUNDS = 9
PAGES = {"Home": "/", "Settings": "/settings", "A popular profile": f"/users/{long_lists.STAR}"}

Request = tuple[str, dict[str, str]]


def figures(engine: str, lengths: list[int]) -> dict[str, list[float]]:
    """For each list, the milliseconds of a page of 20 at each length, with no Redis or server."""
    with sites.empty_database(engine, sites.BUFFER_POOL) as url, sites.inside(url) as app:
        long_lists.load(*lengths)
        gather_statistics()
        requests = dict(_requests(len(lengths)))
        client = app.test_client(use_cookies=False)
        # In this thread, the requests would all share the app's context.
        with ThreadPoolExecutor(1) as thread:
            return {
                name: thread.submit(_in_turns, client, each).result()
                for name, each in requests.items()
            }


def _requests(users: int) -> Iterator[tuple[str, list[Request]]]:
    owners = range(1, users + 1)
    service = {"Authorization": f"Bearer {service_key()}"}
    yield "`stats`", [(f"/users/{owner}/stats", service) for owner in owners]
    for ending in (*long_lists.LISTS, f"known-followers/{long_lists.STAR}?"):
        paths = (f"/users/{owner}/{ending}&limit=20" for owner in owners)
        name = ending.rstrip("?").removesuffix(f"/{long_lists.STAR}")
        yield f"`{name}`", [(path, service) for path in paths]
    browsers = [{"Accept": "text/html", "Cookie": session_cookie(owner)} for owner in owners]
    for name, path in PAGES.items():
        yield name, [(path, browser) for browser in browsers]


def _in_turns(client: Any, requests: list[Request]) -> list[float]:
    def milliseconds(path: str, headers: dict[str, str]) -> float:
        began = time.perf_counter()
        if (status := client.get(path, headers=headers, buffered=True).status_code) != 200:
            raise click.ClickException(f"{path} answered {status}.")
        return (time.perf_counter() - began) * 1000

    rounds = [[milliseconds(*request) for request in requests] for _ in range(ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]
