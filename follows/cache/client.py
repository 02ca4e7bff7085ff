"""The one place that runs scripts on Redis. A fault gives no answer, so the caller asks SQL.

Users are divided into *parts*, each of which lives on one server. Only a cluster has several.
"""

import hashlib
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from flask import g
from redis import ResponseError
from redis.exceptions import NoScriptError

from follows.cache import nodes, topology
from follows.cache.nodes import FAULTS, Command, Node
from follows.common import metrics
from follows.common.logs import Outage

# A write skipped at the end of a rest is repaired within 1.5 s: together, the promised 2 s.
REST_SECONDS = 0.4
# A request stops reading after this. One more timeout and its write still fit in 0.3 s.
READING_SECONDS = 0.08
REFRESH_SECONDS = 0.5
# An outage is over after this long without a fault, so that a flickering one is logged once.
QUIET_SECONDS = 1.5


class _Script:
    def __init__(self, path: Path) -> None:
        source = path.with_name("prelude.lua").read_text() + path.read_text()
        sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
        self.by_name = ("EVALSHA", sha, 1)
        self.in_full = ("EVAL", source, 1)


_SCRIPTS = {path.stem: _Script(path) for path in Path(__file__).with_name("scripts").glob("*.lua")}


class Client:
    def __init__(self, url: str) -> None:
        self._topology = topology.from_url(url)
        self.parts = len(self._topology.nodes)
        # The arguments for a script that takes none, and runs on all parts.
        self.every_part: dict[int, Command] = dict.fromkeys(range(self.parts), ())
        # Set by cache/namespace.py. While there is none, Redis is not used.
        self.namespace: str | None = None
        self.outage = Outage("Redis")
        self._resting_until = [0.0] * self.parts
        self._slow_calls = 0
        self._slow_until = 0.0
        self._refresh_at = 0.0
        self.find_servers()

    def read(self, script: str, part: int, *args: str | int | bytes) -> Any:
        """Like `read_each`, for one part. Returns None on a fault."""
        return self.read_each(script, {part: args}).get(part)

    def read_each(self, script: str, args: Mapping[int, Command]) -> dict[int, Any]:
        """Runs a script that SQL can stand in for, unless Redis is slow and waits would add up."""
        started, kept = time.monotonic(), vars(g)
        waited = kept.get("waited_for_redis", 0)
        if waited > READING_SECONDS or started < self._slow_until:
            return {}
        answers = self.call_each(script, args)
        took = time.monotonic() - started
        kept["waited_for_redis"] = waited + took
        self._slow_calls = self._slow_calls + 1 if took > READING_SECONDS / 2 else 0
        if self._slow_calls > 2:
            self._slow_until = started + took + REST_SECONDS
        return answers

    def call(self, script: str, part: int, *args: str | int | bytes) -> Any:
        """Like `call_each`, for one part. Returns None on a fault."""
        return self.call_each(script, {part: args}).get(part)

    def call_each(
        self, script: str, args: Mapping[int, Command], namespace: str | None = None
    ) -> dict[int, Any]:
        """Runs a script on several parts at once. Leaves out those that fail, or just failed."""
        if not (namespace := namespace or self.namespace):
            return {}
        args = {part: (f"follows:{namespace}:{{{part}}}:marker", *args[part]) for part in args}
        now, known = time.monotonic(), _SCRIPTS[script]
        parts = [part for part in args if now >= self._resting_until[part]]
        answers = self._exchange(known.by_name, parts, args, nodes.TIMEOUT_SECONDS)
        if unknown := [part for part in answers if isinstance(answers[part], NoScriptError)]:
            for part in unknown:
                del answers[part]
            left = max(now + nodes.TIMEOUT_SECONDS - time.monotonic(), nodes.TIMEOUT_SECONDS / 2)
            answers |= self._exchange(known.in_full, unknown, args, left)
        return answers

    def find_servers(self) -> None:
        """Follows a fail-over. It can wait for several servers, so requests do not call it."""
        if self.outage.ongoing or time.monotonic() >= self._refresh_at:
            self._refresh_at = time.monotonic() + REFRESH_SECONDS
            try:
                self._topology.refresh(doubtful=self.outage.ongoing)
            except FAULTS as error:
                self._fail(range(self.parts), error)

    def note_all_parts_answered(self) -> None:
        if time.monotonic() > max(self._resting_until) - REST_SECONDS + QUIET_SECONDS:
            self.outage.end()

    def close(self) -> None:
        self._topology.close()

    def _exchange(
        self, start: Command, parts: list[int], args: Mapping[int, Command], seconds: float
    ) -> dict[int, Any]:
        """Sends to every node before it waits for any."""
        by_node: dict[Node, list[int]] = {}
        for part in parts:
            if node := self._topology.nodes[part]:
                by_node.setdefault(node, []).append(part)

        sent = []
        too_late = time.monotonic() + seconds
        for index, (node, its_parts) in enumerate(by_node.items()):
            if index and time.monotonic() > too_late:
                # These nodes have done nothing wrong, so they get no rest.
                self._fail((), TimeoutError("Timeout connecting to the nodes of the cluster"))
                break
            commands = [(*start, *args[part]) for part in its_parts]
            try:
                sent.append((node, node.send(commands)))
            except FAULTS as error:
                self._fail(self._parts_on(node), error)

        answers = {}
        deadline = max(too_late, time.monotonic() + seconds / 2)
        for node, connection in sent:
            try:
                replies = node.receive(connection, len(by_node[node]), deadline)
            except FAULTS as error:
                self._fail(self._parts_on(node), error)
                continue
            for part, reply in zip(by_node[node], replies, strict=True):
                if isinstance(reply, ResponseError) and not isinstance(reply, NoScriptError):
                    self._fail([part], reply)
                else:
                    answers[part] = reply
        return answers

    def _parts_on(self, node: Node) -> list[int]:
        return [part for part, holder in enumerate(self._topology.nodes) if holder is node]

    def _fail(self, parts: Iterable[int], error: Exception) -> None:
        for part in parts:
            self._resting_until[part] = time.monotonic() + REST_SECONDS
        metrics.REDIS_ERRORS.inc()
        self.outage.begin(error)
