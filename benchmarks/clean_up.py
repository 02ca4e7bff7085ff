"""Suspends 3,000 accounts that follow the same 50, then undoes it: python -m benchmarks.clean_up"""

import time
from collections.abc import Iterator
from itertools import count
from statistics import quantiles
from typing import Any

import click
import requests

from benchmarks import sites
from follows.accounts import keys, users
from follows.transfer.importing import load_graph

BOTS = 3000
TARGETS = 50
REASON = {"reason": "Benchmark"}


class Moderator:
    def __init__(self, site: str, key: str, user_id: int) -> None:
        self.site, self.user_id = site, user_id
        self.headers = {"Authorization": f"Bearer {key}"}

    def call(self, method: str, path: str, body: Any = None) -> Any:
        reply = requests.request(method, self.site + path, json=body, headers=self.headers)
        reply.raise_for_status()
        return reply.content and reply.json()

    def use_the_site_until_done(self, bulk: str) -> Iterator[float]:
        """The milliseconds of each read, follow and unfollow, all on one of the targets."""
        own = f"/users/{self.user_id}/follow"
        for n in count():
            for call in (
                ("GET", "/users/1/followers?limit=20", None),
                ("POST", own, {"followee_id": 1}),
                ("DELETE", f"{own}/1", None),
            ):
                began = time.perf_counter()
                self.call(*call)
                yield (time.perf_counter() - began) * 1000
            time.sleep(0.05)
            if n % 5 == 0 and not self.call("GET", f"{bulk}?limit=1")["bulk_action"]["progress"]:
                return


def report(
    engine: str, step: str, began: float, moderator: Moderator, bulk: str, left: int
) -> None:
    waits = list(moderator.use_the_site_until_done(bulk))
    seconds = time.perf_counter() - began
    counts = {moderator.call("GET", f"/users/{i + 1}")["followers_count"] for i in range(TARGETS)}
    if counts != {left}:
        raise click.ClickException(f"The targets have {counts} followers, not {left}.")
    percentiles = quantiles(waits, n=100, method="inclusive")
    sites.print_row(engine, step, *(f"{n:.0f}" for n in (seconds, percentiles[49], max(waits))))


@sites.command
@sites.engines_argument
def main(engines: tuple[str, ...]) -> None:
    """Measure each of the ENGINES, or all three, with Redis."""
    sites.print_row("Database", "Step", "Seconds", "Median ms", "Slowest ms", heading=True)
    for engine in engines or sites.ENGINES:
        with sites.empty_database(engine) as url:
            with sites.inside(url):
                load_graph((TARGETS + 1 + n, 1 + i) for n in range(BOTS) for i in range(TARGETS))
                user_id = users.find_or_create(users.NewUser("Mo", role="moderator"))[0].id
                key = keys.create_personal(user_id, "benchmark")[1]
            with sites.served(
                url,
                with_redis=True,
                FOLLOWS_DAILY_FOLLOW_LIMIT="100000",
                FOLLOWS_WRITE_LIMIT="100000",
            ) as site:
                moderator, began = Moderator(site.url, key, user_id), time.perf_counter()
                signal = moderator.call("POST", "/admin/signals/scan")["items"][0]["id"]
                whom = {"action": "suspend", "scope": "matching", "signal": signal}
                bulk = moderator.call("POST", "/admin/bulk", whom)["url"]
                moderator.call("POST", f"{bulk}/run", REASON)
                report(engine, "scan, preview and suspend", began, moderator, bulk, 0)
                began = time.perf_counter()
                moderator.call("POST", f"{bulk}/undo", REASON)
                report(engine, "undo", began, moderator, bulk, BOTS)
                site.run("check")


if __name__ == "__main__":
    main()
