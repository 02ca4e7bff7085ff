"""The one place that talks to Redis, and that turns its faults into "ask SQL"."""

import hashlib
import time
from pathlib import Path
from typing import Any, Final

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError, RedisClusterException
from redis.retry import Retry

from follows import metrics
from follows.errors import SetupError
from follows.logs import Outage

TIMEOUT_SECONDS = 0.1
# A write skipped at the end of a rest is repaired within 1.5 s: together, the promised 2 s.
REST_SECONDS = 0.4

FAILED: Final = object()


class _Script:
    def __init__(self, path: Path) -> None:
        self.source = path.with_name("prelude.lua").read_text() + path.read_text()
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


_SCRIPTS = {path.stem: _Script(path) for path in Path(__file__).with_name("scripts").glob("*.lua")}


class Client:
    def __init__(self, url: str, site_id: str) -> None:
        self._redis = _connect(url)
        self.parts = 1
        self._markers = [f"follows:{site_id}:{{{part}}}:marker" for part in range(self.parts)]
        self.outage = Outage("Redis")
        self._resting_until = 0.0
        self._slow_until = 0.0

    def read(self, script: str, part: int, *args: str | int | bytes) -> Any:
        """Returns None on a fault. Skipped while Redis is slow, so that waits cannot add up."""
        if time.monotonic() < self._slow_until:
            return None
        answer = self.call(script, part, *args)
        return None if answer is FAILED else answer

    def call(self, script: str, part: int, *args: str | int | bytes) -> Any:
        """Returns FAILED on a fault, and at once for a short rest after one."""
        started = time.monotonic()
        if started < self._resting_until:
            return FAILED
        try:
            answer = self._evaluate(_SCRIPTS[script], self._markers[part], args)
        except (RedisError, RedisClusterException, OSError) as error:
            self._resting_until = time.monotonic() + REST_SECONDS
            metrics.REDIS_ERRORS.inc()
            self.outage.begin(error)
            return FAILED
        finished = time.monotonic()
        if finished - started > TIMEOUT_SECONDS / 2:
            self._slow_until = finished + REST_SECONDS
        return answer

    def _evaluate(self, script: _Script, marker: str, args: tuple[str | int | bytes, ...]) -> Any:
        try:
            return self._redis.execute_command("EVALSHA", script.sha, 1, marker, *args)  # type: ignore[no-untyped-call]
        except NoScriptError:
            return self._redis.execute_command("EVAL", script.source, 1, marker, *args)  # type: ignore[no-untyped-call]

    def close(self) -> None:
        self._redis.close()


def _connect(url: str) -> Redis:
    try:
        # By default redis-py retries for up to a minute.
        return Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
    except ValueError:
        raise SetupError(
            "REDIS_URL must be empty, or a URL that starts with redis://, rediss:// or unix://."
        ) from None
