"""Refusals that a caller can act on. Each has a stable code and a sentence for people."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from follows.i18n import _


class Problem(Exception):
    def __init__(self, code: str, message: str, **details: int) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details


class Refused(Problem):
    """Follows is working, and will not do what was asked."""


class Malformed(Refused):
    pass


class Unauthenticated(Refused):
    pass


class Forbidden(Refused):
    pass


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


class Gone(Refused):
    pass


class PreconditionFailed(Refused):
    pass


class TooLarge(Refused):
    pass


class Unavailable(Problem):
    pass


class TooMany(Refused):
    def __init__(self, code: str, message: str, retry_after: int) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after


class Invalid(Refused):
    """One field is wrong. `others` holds the other wrong fields of the same input."""

    def __init__(self, field: str, code: str, message: str) -> None:
        super().__init__(code, message)
        self.field = field
        self.others: list[Invalid] = []


class SetupError(Problem):
    """A setting, file or database that the operator has to put right."""

    def __init__(self, message: str) -> None:
        super().__init__("setup", message)


@contextmanager
def needs_extra(extra: Literal["postgresql", "mysql", "import"]) -> Iterator[None]:
    """Wraps the import of a library that a plain install leaves out, and says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(
            f"This needs {error.name}, which is not installed. "
            f"In a clone of Follows, run: pip install '.[{extra}]'"
        ) from None


def no_such_user() -> NotFound:
    return NotFound("user-not-found", _("There is no such user."))


def precondition_failed() -> PreconditionFailed:
    message = "Nothing was changed, since the condition in If-Match or If-None-Match does not hold."
    return PreconditionFailed("precondition-failed", message)


def not_a_person() -> Forbidden:
    return Forbidden("not-a-person", _("This is a thing, not a person. It can only be followed."))
