"""A host's ids are stored as text, and go back out in the type that the host chose."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Integral
from typing import TYPE_CHECKING, Generic, TypeVar

from follows.errors import Invalid
from follows.hosting.records import Person, Thing, Who

# The type of the host's ids for people.
if TYPE_CHECKING:
    # Python's own TypeVar takes a default only from 3.13, and every type checker knows this one.
    import typing_extensions

    Id = typing_extensions.TypeVar("Id", default=str)
else:
    Id = TypeVar("Id")


def text_of(who: object) -> str:
    """The id as text. What is no id is refused, or all who lack one would share an account."""
    given = who.id if isinstance(who, Person | Thing) else who
    if not isinstance(given, str | int) and (hasattr(given, "pk") or hasattr(given, "id")):
        # A model's text is its name, and an author whom Follows has not met is visible to all.
        message = f"A {type(given).__name__} is not an id. Give its id, or a Person."
        raise Invalid("id", "invalid", message)
    is_number = isinstance(given, Integral) and not isinstance(given, bool)
    # Text, a UUID and the like say how they are written. None, a tuple and a method do not.
    is_text = type(given).__str__ is not object.__str__ and not isinstance(given, bytes)
    if not (is_number or is_text) or (isinstance(who, Person) and str(given) == "None"):
        message = (
            f"{given!r:.60} is not an id. Give text, a whole number or a UUID. "
            "For a visitor, `identify` returns None and not a Person."
        )
        raise Invalid("id", "invalid", message)
    return str(given)


class HostIds(Generic[Id]):
    def __init__(self, id_type: Callable[[str], Id]) -> None:
        self._id_type = id_type
        self.are_text = id_type is str

    def of_person(self, text: str | None) -> Id | None:
        """None for someone who is not the host's, such as a user who was made through the API."""
        with suppress(ValueError):
            if text is not None and str(value := self._id_type(text)) == text:
                return value
        return None

    def of(self, text: str | None, is_person: bool) -> Id | str | None:
        return self.of_person(text) if is_person else text

    def as_meant(self, who: Who) -> Who:
        """A host's database takes "08" from a request for 8, so it must not pass for a stranger."""
        if isinstance(who, str):
            with suppress(ValueError):
                return str(self._id_type(who))
        return who

    def require_fit(self, who: object) -> None:
        """A person whose id cannot come out again would be missing from every list."""
        text = text_of(who)
        if isinstance(who, Person) and self.of_person(text) is None:
            message = f"The id {who.id!r:.60} is not of the id_type that Follows was given."
            raise Invalid("id", "invalid", message)
