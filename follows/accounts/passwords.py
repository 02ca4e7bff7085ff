"""Passwords and recovery codes.

The libraries are imported when first used, since a site whose host owns the accounts needs none.
"""

import base64
import secrets
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from follows.accounts.tokens import digest
from follows.errors import Invalid
from follows.i18n import _
from follows.store.heavy import HeavyWork

if TYPE_CHECKING:
    from argon2 import PasswordHasher

T = TypeVar("T")

SHORTEST = 8
LONGEST = 256
FEWEST_DIFFERENT = 3

_HASHING = HeavyWork(at_once=2, in_line=16)
_own_threads: ThreadPoolExecutor | None = None


def hash_on_own_threads() -> None:
    """For a server process with many threads: glibc keeps 19 MB for each one that has hashed."""
    global _own_threads
    _own_threads = ThreadPoolExecutor(2)


def require_strong(password: str, field: str = "password") -> None:
    if not SHORTEST <= len(password) <= LONGEST:
        raise Invalid(
            field,
            "length",
            _("A password has {least} to {most} characters.", least=SHORTEST, most=LONGEST),
        )
    if password.lower() in _common() or len(set(password)) < FEWEST_DIFFERENT:
        raise Invalid(field, "common", _("That password is among the first to be guessed."))


def hashed(password: str, field: str = "password") -> str:
    require_strong(password, field)
    return _in_turn(lambda: _hasher().hash(_normalised(password)))


def matches(stored_hash: str | None, password: str) -> bool:
    """It takes as long without a hash, so that timing does not tell who has a password."""
    from argon2.exceptions import InvalidHashError, VerificationError

    typed = _normalised(password[: LONGEST + 1])
    try:
        _in_turn(lambda: _hasher().verify(stored_hash or _decoy(), typed))
    except (VerificationError, InvalidHashError):
        return False
    return stored_hash is not None


def new_recovery_code() -> str:
    letters = base64.b32encode(secrets.token_bytes(15)).decode()
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def recovery_digest(code: str) -> str:
    """A code is typed from paper, so case and grouping are ignored, and 0 is O and 1 is I."""
    return digest("".join(filter(str.isalnum, code.upper())).replace("0", "O").replace("1", "I"))


def _in_turn(work: Callable[[], T]) -> T:
    with _HASHING.turn():
        return _own_threads.submit(work).result() if _own_threads else work()


def _normalised(password: str) -> bytes:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    # OWASP's first recommended setting for Argon2id: 19 MiB, two passes, one lane.
    return PasswordHasher(memory_cost=19 * 1024, time_cost=2, parallelism=1)


@cache
def _common() -> frozenset[str]:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return frozenset(FREQUENCY_LISTS["passwords"])


@cache
def _decoy() -> str:
    return _hasher().hash(secrets.token_bytes())
