"""Many changes by one user. Each is its own transaction, so one refusal does not stop the rest."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from follows.accounts.callers import Actor
from follows.errors import Problem, Unavailable
from follows.graph import following
from follows.store.transaction import telling_redis_once

LARGEST = 1000

Action = Literal["follow", "unfollow", "remove"]
Outcome = following.Outcome | Literal["unfollowed", "withdrawn", "removed"]


class Step(NamedTuple):
    action: Action
    user_id: int


_ACTIONS: dict[Action, Callable[[Actor, int], Outcome]] = {
    "follow": following.follow,
    "unfollow": following.unfollow,
    "remove": following.remove_follower,
}


@telling_redis_once()
def apply(actor: Actor, steps: Sequence[Step]) -> list[Outcome | Problem]:
    """Returns what became of each step, in order."""
    results: list[Outcome | Problem] = []
    for action, user_id in steps:
        try:
            results.append(_ACTIONS[action](actor, user_id))
        except Unavailable as outage:
            # Each further step would wait for the database in turn.
            return results + [outage] * (len(steps) - len(results))
        except Problem as refusal:
            results.append(refusal)
    return results
