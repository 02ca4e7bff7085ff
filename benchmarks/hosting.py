"""What a host leans on, webhooks and batches of users: python -m benchmarks.hosting --help"""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import count, islice
from statistics import median, quantiles
from typing import Any

import click
from more_itertools import chunked

from benchmarks import graphs, sites, wrk
from benchmarks.workloads import Workloads
from tests.support.receiver import Receiver
from tests.support.servers import wait_until

ROWS = 100_000
USERS_IN_BATCHES = 20_000
TURNS, TURN_SECONDS = 5, 3


class Host:
    def __init__(self, site: Any) -> None:
        self._port, self._key = site.port, site.run("key", "create", "benchmark")

    def call(self, method: str, path: str, body: object = None) -> Any:
        with closing(HTTPConnection("127.0.0.1", self._port, 60)) as connection:
            headers = {"Authorization": f"Bearer {self._key}"}
            connection.request(method, path, json.dumps(body) if body else None, headers)
            reply = connection.getresponse()
            if reply.status >= 300:
                raise click.ClickException(f"{path} answered {reply.status}.")
            return json.loads(reply.read())

    def head(self) -> int:
        return int(self.call("GET", "/events/head")["position"])


def batches(host: Host) -> Iterator[tuple[str, str]]:
    chance = random.Random(4)
    for outcome in ("created", "updated"):
        names = (f"{graphs.word(chance)} {graphs.word(chance)}" for _ in range(USERS_IN_BATCHES))
        items = [{"external_id": f"u-{n}", "name": name} for n, name in enumerate(names)]
        began, codes = time.perf_counter(), Counter[str]()
        for batch in chunked(items, 1000):
            answered = host.call("POST", "/users/batch", {"items": batch})["items"]
            codes.update(item["code"] for item in answered)
        yield f"{codes[outcome]:,} users {outcome} by batch", f"{time.perf_counter() - began:.1f} s"


def probed(host: Host, receiver: Any, seconds: int, load: Callable[[], object]) -> str:
    """Makes a user about 20 times a second beside the load. Times each from reply to delivery."""
    chance, sent, first = random.Random(5), {}, host.head()
    with ThreadPoolExecutor() as threads:
        began, running = time.monotonic(), threads.submit(load)
        while time.monotonic() < began + seconds:
            user_id = host.call("POST", "/users", {"name": "Probe"})["id"]
            sent[user_id] = time.monotonic()
            time.sleep(chance.uniform(0, 0.1))
        running.result()
    last, ended = host.head(), time.monotonic()
    wait_until(lambda: receiver.accepted[-1].items[-1]["position"] >= last, 120, "the last event")
    arrived = {i.get("user_id"): d.at for d in receiver.accepted for i in d.items}
    # Writes that were under way when wrk stopped can come after the last.
    positions = [e["position"] for e in receiver.events if first < e["position"] <= last]
    if positions != [*range(first + 1, last + 1)]:
        raise click.ClickException("The deliveries are not the log.")
    waits = [(arrived[user_id] - at) * 1000 for user_id, at in sent.items()]
    return (
        f"{(last - first) / (ended - began):,.0f} events a second; delivered in "
        f"{median(waits):.0f} ms, or {quantiles(waits, n=20)[-1]:.0f} ms at the 95th percentile; "
        f"the last {max(0, receiver.tries[-1].at - ended):.1f} s after the writes ended"
    )


def create_in_batches(host: Host, seconds: int) -> None:
    """No other call makes events as fast."""
    deadline, chance, numbers = time.monotonic() + seconds, random.Random(6), count()
    while time.monotonic() < deadline:
        items = [
            {"external_id": f"load-{n}", "name": f"{graphs.word(chance)} {graphs.word(chance)}"}
            for n in islice(numbers, 1000)
        ]
        host.call("POST", "/users/batch", {"items": items})


@contextmanager
def receiving(site: Any) -> Iterator[Any]:
    with Receiver() as receiver:
        receiver.secret = site.run("webhook", "add", receiver.url)
        yield receiver
        site.run("webhook", "remove", site.run("webhook", "list").split()[0])


def webhooks(site: Any, writes: list[wrk.Call], seconds: int) -> Iterator[tuple[str, str]]:
    host = Host(site)
    with receiving(site) as receiver:
        for name, load in (
            ("on a quiet site", lambda: None),
            ("16 clients follow and unfollow", partial(wrk.run, site.url, writes, seconds)),
            ("one client creates users by batch", partial(create_in_batches, host, seconds)),
        ):
            yield f"webhook, {name}", probed(host, receiver, seconds, load)
    # In turns, so that a change in the machine's load falls on both alike.
    without, with_one = [], []
    for _ in range(TURNS):
        without.append(wrk.run(site.url, writes, TURN_SECONDS))
        with receiving(site):
            with_one.append(wrk.run(site.url, writes, TURN_SECONDS))
    ratio = median(with_one) / median(without)
    yield "writes with a webhook", f"{ratio:.2f} of {median(without):,.0f} a second without"


def start_of_a_test_site() -> str:
    """The first in a process, which also has to import Follows."""
    timed = (
        "from time import perf_counter as now; began = now(); from follows import testing\n"
        "imported = now()\n"
        "with testing.site(): print(f'{now() - imported:.2f} s, after {imported - began:.2f} s')"
    )
    return f"{subprocess.check_output([sys.executable, '-c', timed], text=True).strip()} to import"


@sites.command
@sites.engines_argument
@click.option("--seconds", default=10, show_default=True, help="Of each load.")
@click.option("--only", type=click.Choice(["webhooks", "batches"]))
def main(engines: tuple[str, ...], seconds: int, only: str | None) -> None:
    """Measure each of the ENGINES, or SQLite, with Redis and a receiver on loopback."""
    sites.print_row("Store", "What", "Figure", heading=True)
    sites.print_row("sqlite", "starting `follows.testing.site()`", start_of_a_test_site())
    for engine in engines or ("sqlite",):
        with sites.empty_database(engine) as url:
            sites.load(url, ROWS)
            writes = Workloads(ROWS // graphs.ROWS_PER_USER, url).writes()
            with sites.served(url, True) as site:
                for row in webhooks(site, writes, seconds) if only != "batches" else ():
                    sites.print_row(engine, *row)
                for row in batches(Host(site)) if only != "webhooks" else ():
                    sites.print_row(engine, *row)


if __name__ == "__main__":
    main()
