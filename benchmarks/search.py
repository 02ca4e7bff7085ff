"""Search among the large graph's users, without its follows: python -m benchmarks.search --help"""

import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from statistics import median, quantiles

import click

from benchmarks import graphs, sites
from benchmarks.size import BUFFER_POOL, Caller, typed
from follows.accounts import sign_in, users
from tests.support.processes import run_follows

SAMPLES = 200

SEARCHES: dict[str, Callable[[random.Random], str]] = {
    "one word": lambda chance: f"/users?q={typed(chance)}",
    "two words": lambda chance: f"/users?q={typed(chance)}+{typed(chance)}",
    "two words, one that nobody has": lambda chance: f"/users?q={typed(chance)}+x",
    "admin, one word": lambda chance: f"/admin/users?q={typed(chance)}",
    "admin, two words": lambda chance: f"/admin/users?q={typed(chance)}+{typed(chance)}",
}


@contextmanager
def database_of_users(engine: str, people: int) -> Iterator[str]:
    with sites.empty_database(engine, BUFFER_POOL) as url:
        with sites.scratch_folder() as folder:
            # The names that `graphs.generate` gives.
            chance, names, follows = random.Random(1), folder / "users.csv", folder / "follows.csv"
            with names.open("w", encoding="utf-8") as file:
                file.write("id,name\n")
                for user_id in range(1, people + 1):
                    file.write(f"{user_id},{graphs.word(chance)} {graphs.word(chance)}\n")
            follows.write_text("follower_id,followee_id\n2,1\n")
            env = {"DATABASE_URL": url, "REDIS_URL": ""}
            run_follows("import", follows, "--names", names, env=env, check=True, timeout=None)
        yield url


def admins_headers(url: str) -> dict[str, str]:
    with sites.inside(url):
        admin, _ = users.find_or_create(users.NewUser("Benchmark", role="admin"))
        session = sign_in.without_proof(admin.id).session
    return {"Accept": "text/html", "Cookie": f"follows.session={session}"}


def figures(url: str) -> Iterator[tuple[str, ...]]:
    headers = admins_headers(url)
    with sites.served(url, False) as site, closing(Caller(site.port)) as caller:
        for name, path in SEARCHES.items():
            chance = random.Random(3)
            times = [caller.milliseconds(path(chance), headers) for _ in range(SAMPLES)]
            yield name, f"{median(times):.0f} ms", f"{quantiles(times, n=20)[-1]:.0f} ms"


@click.command()
@sites.engines_argument
@click.option("--people", default=2_000_000, show_default=True)
def main(engines: tuple[str, ...], people: int) -> None:
    """Time whole pages of results on each of the ENGINES, or SQLite, without Redis."""
    sites.print_row("Store", "Search", "Median", "95th percentile", heading=True)
    for engine in engines or ("sqlite",):
        with database_of_users(engine, people) as url:
            for row in figures(url):
                sites.print_row(engine, *row)


if __name__ == "__main__":
    main()
