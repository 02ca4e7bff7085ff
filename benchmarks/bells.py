"""Who rang the bell, among a million followers: python -m benchmarks.bells --help"""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import median

import click

from benchmarks import sites
from benchmarks.size import BUFFER_POOL, Caller
from follows.accounts import keys
from follows.accounts.callers import Actor
from follows.db import audit
from follows.graph import following
from tests.support.processes import run_follows

RINGERS = 1000
PAIRS = 200
LARGE, SMALL = 1, 2
FIRST_FAN = 3


@contextmanager
def database_of_fans(engine: str, fans: int) -> Iterator[tuple[str, str]]:
    """Its URL and a key. The ringers are spread among the fans, and are all that SMALL has."""
    ringers = range(FIRST_FAN, FIRST_FAN + fans, fans // RINGERS)[:RINGERS]
    with sites.empty_database(engine, BUFFER_POOL) as url:
        with sites.scratch_folder() as folder, (folder / "follows.csv").open("w") as file:
            file.write("follower_id,followee_id\n")
            file.writelines(f"{FIRST_FAN + n},{LARGE}\n" for n in range(fans))
            file.writelines(f"{ringer},{SMALL}\n" for ringer in ringers)
            file.flush()
            env = {"DATABASE_URL": url, "REDIS_URL": ""}
            run_follows("import", file.name, env=env, check=True, timeout=None)
        with sites.inside(url):
            for ringer in ringers:
                for account in (LARGE, SMALL):
                    following.set_bell(Actor(ringer, limited=False), account, True)
            key = keys.create_service(audit.COMMAND_LINE, "benchmark")[1]
        yield url, key


def figures(url: str, key: str) -> Iterator[tuple[str, ...]]:
    headers = {"Authorization": f"Bearer {key}"}
    with sites.served(url, False) as site, closing(Caller(site.port)) as caller:
        for limit in (RINGERS, 50):
            paths = [f"/users/{i}/followers/ids?notify=true&limit={limit}" for i in (LARGE, SMALL)]
            pages = [json.loads(caller.get(path, headers)) for path in paths]
            if {(len(page["ids"]), page["count"]) for page in pages} != {(limit, RINGERS)}:
                raise click.ClickException("A page does not hold those who rang.")
            times = [[caller.milliseconds(path, headers) for path in paths] for _ in range(PAIRS)]
            large, small = (median(column) for column in zip(*times, strict=True))
            yield f"{limit:,} ids", f"{large:.1f} ms", f"{small:.1f} ms", f"{large / small:.2f}"


@click.command()
@sites.engines_argument
@click.option("--fans", default=1_000_000, show_default=True, type=click.IntRange(RINGERS))
def main(engines: tuple[str, ...], fans: int) -> None:
    """Time `followers/ids?notify=true` on each of the ENGINES, or SQLite.

    A thousand ring the bell of an account with FANS followers, and of one with only them.
    """
    sites.print_row("Store", "Page", "Large account", "Small account", "Ratio", heading=True)
    for engine in engines or ("sqlite",):
        with database_of_fans(engine, fans) as (url, key):
            for row in figures(url, key):
                sites.print_row(engine, *row)


if __name__ == "__main__":
    main()
