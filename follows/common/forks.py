"""State that belongs to one process.

Servers such as gunicorn load the app and then fork. A child must not use its parent's connections,
and it has none of the threads that hold its parent's locks or serve its parent's thread pools.
"""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar

T = TypeVar("T")

# By process id. Each is held while that process makes a value.
_making: dict[int, AbstractContextManager[Any]] = {}


class per_process(Generic[T]):
    """Like `functools.cached_property`, but a forked process makes a value of its own.

    Use it for every lock, connection, thread and thread pool that outlives one call. The value is
    made at its first use, which is after a gevent worker has patched the standard library.
    """

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make

    def __get__(self, instance: object, _owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        # The parent's value stays referenced, as collecting it could close what the parent uses.
        key, made = (self, os.getpid()), vars(instance).setdefault("_per_process", {})
        if key not in made:
            with _making.setdefault(os.getpid(), threading.RLock()):
                if key not in made:
                    made[key] = self._make(instance)
        value: T = made[key]
        return value
