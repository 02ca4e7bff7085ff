"""The calls that the throughput benchmark makes."""

import json
import random
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.graphs import skewed_id
from benchmarks.release import Version
from benchmarks.wrk import Call
from tests.support.processes import run_follows

READS = 5000
WRITES = 20_000
CALLERS = 1000
# A follow is undone this many follows later, so that the two cannot overtake each other.
GAP = 100
BROWSER = "Accept: text/html\r\n"


class Workloads:
    """Every version gets the same calls, with keys and sessions of its own making."""

    def __init__(self, users: int, version: Version, database_url: str) -> None:
        self.users, self.chance = users, random.Random(2)
        callers = self.chance.sample(range(2, users + 1), CALLERS)
        script = Path(__file__).with_name("credentials.py")
        env = {"DATABASE_URL": database_url, "REDIS_URL": ""}
        done = run_follows(script, *callers, program=version.python, env=env, check=True)
        made = json.loads(done.stdout)
        self.service = _bearer(made["service"])
        self.keys = dict(zip(callers, map(_bearer, made["keys"]), strict=True))
        self.cookies = [f"Cookie: {made['cookie']}={one}\r\n" for one in made["sessions"]]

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
        return [Call(path, BROWSER + self.chance.choice(self.cookies)) for path in paths]

    def buttons(self) -> list[Call]:
        """What a host's page with 50 embedded buttons asks, for someone who is signed in."""
        users = ("&".join(f"user={self.someone()}" for _ in range(50)) for _ in range(READS // 50))
        return [Call(f"/buttons?{query}", self.chance.choice(self.cookies)) for query in users]

    def writes(self) -> list[Call]:
        """With personal keys, so limits are counted. Half of them are on user 1."""
        return list(islice(self._writes(), WRITES))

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
        unfollows = []
        for n, a in enumerate(cycle(callers)):
            b = 1 if n % 2 else self._anyone_but(a)
            yield Call(f"/users/{a}/follow", self.keys[a], "POST", f'{{"followee_id": {b}}}')
            unfollows.append(Call(f"/users/{a}/follow/{b}", self.keys[a], "DELETE"))
            if n >= GAP:
                yield unfollows[n - GAP]

    def _anyone_but(self, user_id: int) -> int:
        return (user_id + self.chance.randrange(self.users - 1)) % self.users + 1


def _bearer(key: str) -> str:
    return f"Authorization: Bearer {key}\r\n"
