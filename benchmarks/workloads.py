"""The calls that the throughput benchmark makes."""

import random
from collections.abc import Iterator
from itertools import cycle, islice

from flask import current_app

from benchmarks import sites
from benchmarks.graphs import skewed_id
from benchmarks.wrk import Call
from follows.accounts import keys, sign_in
from follows.db import audit
from follows.web.auth import cookies

READS = 2000
WRITES = 20_000
CALLERS = 1000
VIEWERS = 200
# A follow is undone this many follows later, so that the two cannot overtake each other.
GAP = 100
BROWSER = "Accept: text/html\r\n"


def service_key() -> str:
    return keys.create_service(audit.COMMAND_LINE, "benchmark")[1]


def session_cookie(user_id: int) -> str:
    with current_app.test_request_context():
        return f"{cookies.full_name('session')}={sign_in.without_proof(user_id).session}"


class Workloads:
    """Every site gets the same calls, with keys and sessions of its own."""

    def __init__(self, users: int, database_url: str) -> None:
        self.users, self.chance = users, random.Random(2)
        callers = self.chance.sample(range(2, users + 1), CALLERS)
        with sites.inside(database_url):
            self.keys = {i: _bearer(keys.create_personal(i, "benchmark")[1]) for i in callers}
            self.cookies = [f"Cookie: {session_cookie(i)}\r\n" for i in callers[:VIEWERS]]
        self.anyone = [skewed_id(self.chance, users) for _ in range(READS)]
        # Nearly all of the first twentieth of the users have 20 followers or more.
        self.followed = [skewed_id(self.chance, users // 20) for _ in range(READS)]

    def stats(self) -> list[Call]:
        return [Call(f"/users/{i}/stats") for i in self.anyone]

    def pages(self) -> list[Call]:
        return [Call(f"/users/{i}/followers?limit=20") for i in self.followed]

    def profiles(self) -> list[Call]:
        viewed = zip(self.followed, cycle(self.cookies))
        return [Call(f"/users/{i}", BROWSER + cookie) for i, cookie in viewed]

    def writes(self) -> list[Call]:
        """With personal keys, so limits are counted. Half of them are on user 1."""
        return list(islice(self._writes(), WRITES))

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
