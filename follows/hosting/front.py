"""What `social` and `me` share: entering the site, and going between the host's ids and ours."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Generic

from follows.hosting import host_page
from follows.hosting.ids import HostIds, Id, text_of
from follows.hosting.installation import Installation
from follows.hosting.records import Person, Thing, Who
from follows.hosting.results import ById, Value

if TYPE_CHECKING:
    from follows.db.records import Profile


class Front(Generic[Id]):
    def __init__(self, installation: Callable[[], Installation], ids: HostIds[Id]) -> None:
        self.installation, self.ids = installation, ids

    def fixed(self) -> "Front[Id]":
        """For an iterator, which may be read after the host's app context has ended."""
        installation = self.installation()
        return Front(lambda: installation, self.ids)

    @contextmanager
    def call(self, *, writes: bool = False) -> Iterator["Call[Id]"]:
        """Read the host's iterables before this block, since its app context is not the host's."""
        installation, page = self.installation(), host_page.current()
        if writes:
            page.found.clear()
        try:
            with installation.call():
                yield Call(installation, page, self.ids)
        finally:
            if writes:
                page.found.clear()


class Call(Generic[Id]):
    """One call of the host's, inside the site's app context."""

    def __init__(
        self, installation: Installation, page: host_page.HostPage, ids: HostIds[Id]
    ) -> None:
        self._site, self.page, self.ids = installation.site, page, ids

    def find(self, whos: Sequence[Who], *, remembered: bool = False) -> dict[str, "Profile"]:
        """Those who are there, by their ids as text. A `Person` or a `Thing` is put first.

        With `remembered`, what was read earlier for the same page of the host's will do.
        """
        from follows.hosting import people

        for who in whos:
            self.ids.require_fit(who)
        memory = self.page.found.setdefault(self._site, {})
        if len(memory) > host_page.MOST_PEOPLE:
            memory.clear()
        if not remembered:
            for who in whos:
                memory.pop(text_of(who), None)
        return people.find_all(whos, memory)

    def by_id(
        self, whos: Sequence[Who], found: Mapping[str, "Profile"], answer: Callable[[str], Value]
    ) -> ById[Id | str, Value]:
        """`answer` takes an id as text."""
        keys: dict[str, Id | str] = {}
        for text in map(text_of, whos):
            key = self.ids.of(text, text not in found or found[text].is_person)
            keys[text] = text if key is None else key
        return ById(list(keys.values()), {text: answer(text) for text in keys})


def listed(whos: Iterable[Who]) -> list[Who]:
    """One id in place of a list is refused, since text would be read as an id for each letter."""
    if isinstance(whos, str | bytes | Person | Thing) or not isinstance(whos, Iterable):
        raise TypeError(f"Give a list, as in [{whos!r:.60}].")
    return list(whos)
