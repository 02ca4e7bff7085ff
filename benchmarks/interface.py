"""Each call of a host's, on a small and a large site: python -m benchmarks.interface --help"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from statistics import median

import click
from sqlalchemy import insert, literal, select

from benchmarks import sites
from follows import testing
from follows.common import clock
from follows.db.connection import write
from follows.db.models import Follow, Notice
from follows.host import Follows, Person
from follows.settings import Settings
from follows.transfer.importing import load_graph
from follows.transfer.options import Options

# The reader follows many, and everyone follows the star.
READER, STAR = 1, 2
SMALL, MOST_FOLLOWED = 100, 7500
ROUNDS = 15

_NOTICE_OF_EACH_FOLLOW = insert(Notice).from_select(
    ["user_id", "actor_id", "kind", "created_at"],
    select(Follow.followee_id, Follow.follower_id, literal("follow"), literal(clock.now())),
)


def person(number: int, name: str = "Person") -> Person:
    return Person(number, f"{name} {number}")


def calls(social: Follows[int], size: int) -> dict[str, Callable[[], object]]:
    me, fifty, new = social.user(READER), range(10, 60), count(size + 1)
    rows, names = [person(n) for n in fifty], (f"Renamed {n}" for n in count())

    def a_page() -> None:
        with social.one_request():
            social.put_many(rows)
            for who in rows:
                social.follow_button(who), social.profile_url(who), social.counts([who.id])

    def renamed() -> None:
        name = next(names)
        social.put_many(person(n, name) for n in range(50, 100))

    return {
        "follow and unfollow": lambda: (me.unfollow(STAR), me.follow(STAR)),
        "mute and unmute": lambda: (me.mute(STAR), me.unmute(STAR)),
        "is_following": lambda: me.is_following(STAR),
        "is_blocked": lambda: social.is_blocked(READER, STAR),
        "counts of 50": lambda: social.counts(fifty),
        "relationships of 50": lambda: me.relationships(fifty),
        "page of followers": lambda: me.page("followers", of=STAR),
        "page of following": lambda: me.page("following"),
        "the same, of people only": lambda: me.page("following", kind="person"),
        "page of known followers": lambda: me.page("known-followers", of=STAR),
        "page of blocks": lambda: me.page("blocks"),
        "suggestions": me.suggestions,
        "notices": social.user(STAR).notices,
        "all of `following`": lambda: social.following(READER),
        "an unchanged put": lambda: social.put(rows[0]),
        "50 buttons, links and counts": a_page,
        "put_many of 50 new": lambda: social.put_many(person(next(new)) for _ in fifty),
        "put_many of 50 renamed": renamed,
    }


def milliseconds(call: Callable[[], object]) -> float:
    """The median of this thread's processor time, which leaves out the worker and any server."""

    def once() -> float:
        began = time.thread_time()
        call()
        return (time.thread_time() - began) * 1000

    return median([once() for _ in range(ROUNDS)])


def measured(engine: str, size: int) -> Iterator[tuple[str, float]]:
    with sites.empty_database(engine) as url, sites.scratch_folder() as folder:
        follows = [(n, STAR) for n in range(STAR + 1, size + 1)]
        follows += [(READER, n) for n in range(STAR, min(size, MOST_FOLLOWED))]
        with sites.inside(url):
            load_graph(follows, options=Options(keys="external"))
            write(lambda connection: connection.run(_NOTICE_OF_EACH_FOLLOW))
        settings = Settings(folder, url)
        with closing(Follows(sign_in_url="/login", settings=settings, id_type=int)) as social:
            for name, call in calls(social, size).items():
                yield name, milliseconds(call)


def an_empty_site() -> None:
    social = Follows(sign_in_url="/login")
    with testing.empty(social):
        social.counts([1])


@sites.command
@sites.engines_argument
@click.option("--users", default=100_000, show_default=True, help="Of the large site.")
def main(engines: tuple[str, ...], users: int) -> None:
    """Measure each of the ENGINES, or SQLite, with no Redis, in ms of processor time."""
    sites.print_row("Store", "Call", "Small", "Large", "Ratio", heading=True)
    for engine in engines or ("sqlite",):
        small, large = dict(measured(engine, SMALL)), dict(measured(engine, users))
        for name, ms in small.items():
            sites.print_row(
                engine, name, f"{ms:.2f}", f"{large[name]:.2f}", f"{large[name] / ms:.1f}"
            )
    sites.print_row("sqlite", "`testing.empty`", f"{milliseconds(an_empty_site):.0f}", "", "")


if __name__ == "__main__":
    main()
