"""Racing follows and unfollows with readers, and a record to judge every answer by afterwards.

Most pairs have one writer each, so what they held at any moment is known. Quiet pairs change
once, when the test says so: a stale answer about a busy pair would soon be right again by chance.
"""

import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from typing import NamedTuple

from tests.support.deployment import NO_ANSWER
from tests.support.servers import wait_until

PROMISED_SECONDS = 2
WRITERS, READERS, RUNNERS, QUIET_PAIRS = 3, 2, 4, 3
MOST_ROUNDS = 5000
PAUSE_SECONDS = 0.01


class Fact(NamedTuple):
    """A write or a read, which happened at some moment between its two times."""

    began: float
    ended: float
    following: bool
    acknowledged: bool = True


class Race:
    """`with Race(servers) as race:` runs the load. Then `assert_...` judges it."""

    def __init__(self, servers):
        self.servers = list(servers)
        users = self.servers[0].new_users(RUNNERS + 2 * QUIET_PAIRS)
        self.runners, quiet = users[:RUNNERS], users[RUNNERS:]
        self._quiet = list(zip(quiet[::2], quiet[1::2], strict=True))
        self.unchanged = list(self._quiet)
        self._contested, *self._owned = permutations(self.runners, 2)
        start = Fact(0, 0, following=False)
        self._writes = {pair: [start] for pair in self._owned + self._quiet}
        self._reads = defaultdict(list)
        self._contested_statuses = []
        self.failures = []
        self._stopping = threading.Event()

    def __enter__(self):
        self._threads = ThreadPoolExecutor(WRITERS + READERS)
        self._tasks = [
            self._threads.submit(self._repeat, step, n)
            for step, count in ((self._write_once, WRITERS), (self._read_once, READERS))
            for n in range(count)
        ]
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._threads.shutdown()
        for task in self._tasks:
            task.result()

    def go_on(self, writes=20, seconds=0):
        """Until that many more writes were acknowledged, and that much time has passed."""
        goal, end = self._acknowledged() + writes, time.monotonic() + seconds

        def far_enough():
            stopped = any(task.done() for task in self._tasks)
            return stopped or (self._acknowledged() >= goal and time.monotonic() > end)

        wait_until(far_enough, 90, "the load to get on")

    def warm_up(self):
        for server in self.servers:
            for _, followee_id in self.unchanged:
                server.wait_until_cached(f"/users/{followee_id}/followers")
        self.go_on()

    def change_a_quiet_pair(self, server):
        pair = self.unchanged.pop(0)
        assert self._write(server, pair, following=True) == 201
        return pair

    def watch_past_the_deadline(self):
        """Long enough for an answer that stays stale to break the promise."""
        self.go_on(seconds=PROMISED_SECONDS)
        for server in self.servers:
            for pair in self._quiet:
                self._read(server, pair, "followers")

    def assert_kept(self, *, stale_seconds=0, failures=()):
        """`failures` are the statuses that requests were allowed to fail with."""
        unexpected = [failure for failure in self.failures if failure[0] not in failures]
        assert not unexpected, "\n".join([str(unexpected), *(s.output for s in self.servers)])
        stale = self._stale_reads(stale_seconds)
        assert not stale, stale
        self._assert_nothing_was_lost()

    def _repeat(self, step, number):
        chance = random.Random(f"{step.__name__} {number}")
        for _ in range(MOST_ROUNDS):
            if self._stopping.wait(PAUSE_SECONDS):
                return
            step(chance, number)
        raise AssertionError("The race went on for too long")

    def _write_once(self, chance, number):
        server = chance.choice(self.servers)
        if chance.random() < 0.3:
            status = chance.choice([server.follow, server.unfollow])(*self._contested)
            self._contested_statuses.append(status)
            self._note_unless(status, (200, 201, 204, 404), self._contested)
            return
        pair = chance.choice(self._owned[number::WRITERS])
        self._write(server, pair, not self._writes[pair][-1].following)
        self._read(chance.choice(self.servers), pair, chance.choice(_WAYS_TO_READ))

    def _read_once(self, chance, _):
        pair = chance.choice(chance.choice([self._owned, self._quiet]))
        self._read(chance.choice(self.servers), pair, chance.choice(_WAYS_TO_READ))

    def _write(self, server, pair, following):
        last, began = self._writes[pair][-1], time.monotonic()
        status = (server.follow if following else server.unfollow)(*pair)
        changed, repeated = (201, 200) if following else (204, 404)
        # After an acknowledged write, "nothing to do" would mean that it had been lost.
        expected = (changed,) if last.acknowledged else (changed, repeated)
        self._note_unless(status, expected, pair)
        self._writes[pair].append(Fact(began, time.monotonic(), following, status in expected))
        return status

    def _read(self, server, pair, way):
        owner, other = pair[::-1] if way == "followers" else pair
        path = f"/users/{owner}/{way}" + (f"/{other}" if way == "is-following" else "")
        began = time.monotonic()
        status, body = server.call("GET", path)
        ended = time.monotonic()
        self._note_unless(status, (200,), path)
        if status != 200:
            return
        if way == "is-following":
            following = body["following"]
        else:
            members = [item["id"] for item in body["items"]]
            assert body["count"] == len(members) == len(set(members)), body
            following = other in members
        self._reads[pair].append(Fact(began, ended, following))

    def _note_unless(self, status, expected, subject):
        if status not in expected:
            self.failures.append((status, subject))

    def _acknowledged(self):
        return sum(write.acknowledged for writes in self._writes.values() for write in writes)

    def _stale_reads(self, seconds):
        return [
            (pair, read)
            for pair, reads in self._reads.items()
            for read in reads
            if read.following not in self._states(pair, read.began - seconds, read.ended)
        ]

    def _states(self, pair, earliest, latest):
        """Those that the pair can have been in between the two times."""
        states = set()
        for write in self._writes[pair]:
            if write.acknowledged and write.ended < earliest:
                states.clear()
            if write.began <= latest:
                states.add(write.following)
        return states

    def _assert_nothing_was_lost(self):
        def stored(follower_id, followee_id):
            return follower_id in self.servers[0].read(f"/users/{followee_id}/followers/ids")["ids"]

        now = time.monotonic()
        lost = [pair for pair in self._writes if stored(*pair) not in self._states(pair, now, now)]
        assert not lost, lost
        statuses = Counter(self._contested_statuses)
        unaccounted = statuses[201] - statuses[204] - stored(*self._contested)
        assert abs(unaccounted) <= statuses[503] + statuses[NO_ANSWER], statuses


_WAYS_TO_READ = ("followers", "following", "is-following")
