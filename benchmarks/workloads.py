"""The calls that the throughput benchmark makes."""

import random
from collections.abc import Iterator

from benchmarks.graphs import skewed_id
from benchmarks.wrk import Call
from follows.accounts import keys, sign_in
from follows.db import audit

READS = 5000
WRITES = 40_000
CALLERS = 1000
# A follow is undone this many writes later, so that the two cannot overtake each other.
GAP = 500


class Workloads:
    """Made inside the site, where it creates its keys and sessions."""

    def __init__(self, users: int) -> None:
        self.users, self.chance = users, random.Random(2)
        callers = self.chance.sample(range(2, users + 1), CALLERS)
        self.service = _bearer(keys.create_service(audit.COMMAND_LINE, "benchmark")[1])
        self.keys = {i: _bearer(keys.create_personal(i, "benchmark")[1]) for i in callers}
        self.browsers = [
            f"Accept: text/html\r\nCookie: session={sign_in.without_proof(i).session}\r\n"
            for i in callers
        ]

    def someone(self) -> int:
        return skewed_id(self.chance, self.users)

    def stats(self) -> list[Call]:
        return [Call(f"/users/{self.someone()}/stats") for _ in range(READS)]

    def is_following(self) -> list[Call]:
        return [
            Call(f"/users/{self.someone()}/is-following/{self.someone()}") for _ in range(READS)
        ]

    def pages(self) -> list[Call]:
        """The first twentieth of the users have 20 followers or more, nearly all of them."""
        ids = (skewed_id(self.chance, self.users // 20) for _ in range(READS))
        return [Call(f"/users/{i}/followers?limit=20") for i in ids]

    def profiles(self, pages: list[Call]) -> list[Call]:
        paths = (call.path.partition("/followers")[0] for call in pages)
        return [Call(path, self.chance.choice(self.browsers)) for path in paths]

    def writes(self) -> list[Call]:
        """With personal keys, so limits are counted. Half of them are on user 1."""
        return list(self._writes())

    def mix(self, reads: list[Call]) -> list[Call]:
        writes = self._writes()
        return [
            next(writes) if self.chance.random() < 0.31 else self.chance.choice(reads)
            for _ in range(2 * WRITES)
        ]

    def with_service_key(self, calls: list[Call]) -> list[Call]:
        return [call._replace(headers=self.service) for call in calls]

    def _writes(self) -> Iterator[Call]:
        callers = list(self.keys)
        self.chance.shuffle(callers)
        for start in range(0, WRITES // 2, GAP):
            pairs = [
                (caller, 1 if n % 2 else self._anyone_but(caller))
                for n, caller in enumerate(callers[start % CALLERS :][:GAP])
            ]
            for a, b in pairs:
                yield Call(f"/users/{a}/follow", self.keys[a], "POST", f'{{"followee_id": {b}}}')
            for a, b in pairs:
                yield Call(f"/users/{a}/follow/{b}", self.keys[a], "DELETE")

    def _anyone_but(self, user_id: int) -> int:
        return (user_id + self.chance.randrange(self.users - 1)) % self.users + 1


def _bearer(key: str) -> str:
    return f"Authorization: Bearer {key}\r\n"
