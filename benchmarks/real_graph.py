"""Suggestions and the wave signal, scored on Advogato: python -m benchmarks.real_graph FOLDER"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
from sqlalchemy import update

from benchmarks import sites
from follows.accounts.callers import Actor
from follows.common import clock
from follows.db.connection import write
from follows.db.models import User
from follows.graph import suggestions
from follows.moderation.signals import waves
from follows.transfer.importing import load_graph

Pair = tuple[int, int]

BOTS = range(100_001, 103_001)
TARGETS = 50


def read_follows(folder: Path) -> list[Pair]:
    lines = (folder / "out.advogato").read_text().splitlines()
    pairs = (tuple(map(int, line.split()[:2])) for line in lines if not line.startswith("%"))
    return [(a, b) for a, b in pairs if a != b]


def recall_at_10(follows: list[Pair], seed: int) -> dict[str, tuple[float, float]]:
    """Hides a tenth. For each method: the mean share found for a user, and the share of all."""
    hidden_pairs = set(random.Random(seed).sample(follows, len(follows) // 10))
    kept = [pair for pair in follows if pair not in hidden_pairs]
    hidden, following = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    for a, b in follows:
        (hidden if (a, b) in hidden_pairs else following)[a].add(b)
    popular = [user_id for user_id, _ in Counter(b for _, b in kept).most_common(1000)]
    everyone = sorted({user_id for pair in follows for user_id in pair})
    load_graph(kept, [(user_id, f"User {user_id}") for user_id in everyone])
    offered = {
        "Suggestions": {a: [s.user.id for s in suggestions.for_user(Actor(a), 10)] for a in hidden},
        "Most followed": {
            a: [b for b in popular if b != a and b not in following[a]][:10] for a in hidden
        },
    }
    scores = {}
    for method, lists in offered.items():
        hits = {a: len(hidden[a].intersection(lists[a])) for a in hidden}
        per_user = sum(hits[a] / len(hidden[a]) for a in hidden) / len(hidden)
        scores[method] = per_user, sum(hits.values()) / len(hidden_pairs)
    return scores


def wave(follows: list[Pair], famous: bool, disguised: bool) -> Iterator[Pair]:
    """Disguised, each bot follows its own half of the targets, and 3 to 8 others."""
    chance = random.Random(1)
    ranked = [user_id for user_id, _ in Counter(b for _, b in follows).most_common()]
    targets = ranked[:TARGETS] if famous else chance.sample(ranked, TARGETS)
    for bot in BOTS:
        chosen = set(chance.sample(targets, TARGETS // 2) if disguised else targets)
        chosen.update(chance.sample(ranked, chance.randint(3, 8) * disguised))
        yield from ((bot, user_id) for user_id in sorted(chosen))


def flagged(follows: list[Pair], added: list[Pair]) -> tuple[float, float]:
    """The shares of the bots and of the real accounts. Every account is made to look new."""
    load_graph(follows + added)
    write(lambda connection: connection.run(update(User).values(created_at=clock.now())))
    found = {user_id for finding in waves.find() for user_id in finding.members}
    real = {user_id for pair in follows for user_id in pair}
    return len(found.intersection(BOTS)) / len(BOTS), len(found & real) / len(real)


@sites.command
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """FOLDER holds KONECT's out.advogato."""
    follows = read_follows(folder)
    sites.print_row("Split", "Method", "Recall at 10, per user", "Of all hidden", heading=True)
    for seed in (1, 2, 3):
        with sites.empty_database("sqlite") as url, sites.inside(url):
            for method, scores in recall_at_10(follows, seed).items():
                sites.print_row(seed, method, *(f"{score:.3f}" for score in scores))
    sites.print_row("Targets", "Bots", "Wave found", "Real accounts flagged", heading=True)
    for famous in (True, False):
        for disguised in (False, True):
            with sites.empty_database("sqlite") as url, sites.inside(url):
                shares = flagged(follows, list(wave(follows, famous, disguised)))
            kinds = ("most followed" if famous else "random", "disguised" if disguised else "plain")
            sites.print_row(*kinds, *(f"{share:.2%}" for share in shares))


if __name__ == "__main__":
    main()
