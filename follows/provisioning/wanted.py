"""How a host wants a user to be, and fitting that to our limits."""

from collections.abc import Collection
from typing import NamedTuple

from follows.accounts import external_ids, host_fields, portraits, typed_text, users
from follows.common import text
from follows.db.records import RANK, Role
from follows.errors import Invalid


class Wanted(NamedTuple):
    """None leaves a field as it is, and the empty string removes a bio or an address."""

    external_id: str
    name: str | None = None
    handle: str | None = None
    bio: str | None = None
    portrait_url: str | None = None
    private: bool | None = None
    suspended: bool | None = None
    kind: str | None = None
    url: str | None = None
    role: Role | None = None
    # The fields that are left to the user. A value for one of them counts only for a new user.
    editable: Collection[str] = ()
    # Refuses the put if the user is there already.
    only_if_new: bool = False
    # What `fitted` had to cut or drop, in sentences for the host's developers.
    warnings: tuple[str, ...] = ()

    def host_fields_after(self, before: set[str]) -> set[str]:
        """They add up, since a host's buttons may send fewer fields than its sign-in does."""
        sent = {field for field in host_fields.ALL if getattr(self, field) is not None}
        if not self.handle:
            sent.discard("handle")
        return (before | sent).intersection(host_fields.ALL).difference(self.editable)


def fitted(wanted: Wanted) -> Wanted:
    """With its text as it would be stored. What is too long is cut, and a bad address is dropped.

    A host's limits may be wider than ours, and one user's profile must not break its pages.
    """
    external_ids.require_valid(wanted.external_id)
    if wanted.role not in (None, *RANK):
        message = f"A role is user, moderator or admin, not {wanted.role!r}."
        raise Invalid("role", "invalid", message)
    if any(field not in host_fields.ALL for field in wanted.editable):
        message = f"`editable` is a list of any of {', '.join(host_fields.ALL)}."
        raise Invalid("editable", "invalid", message)
    warnings = list(wanted.warnings)

    def cut(field: str, value: str, longest: int) -> str:
        # One character can be made of so many code points that no whole one fits.
        short = (text.cut(value, longest) or value[:longest]).strip()
        if short != value:
            warnings.append(f"The {field} was cut to {longest} characters.")
        return short

    def address(field: str, value: str | None, longest: int) -> str | None:
        try:
            return value and typed_text.web_address(field, value, longest)
        except Invalid as fault:
            warnings.append(f"The {field} was dropped. {fault.message}")
            return ""

    name, bio = wanted.name, wanted.bio
    if name is not None:
        name = cut("name", text.one_line(name), users.LONGEST_NAME)
        name = typed_text.required_line("name", name, users.LONGEST_NAME)
    wanted = wanted._replace(
        name=name,
        handle=wanted.handle or None,
        bio=bio and cut("bio", typed_text.in_paragraphs(bio), users.LONGEST_BIO),
        portrait_url=address("portrait_url", wanted.portrait_url, portraits.LONGEST_URL),
        url=address("url", wanted.url, users.LONGEST_URL),
    )
    return wanted._replace(warnings=tuple(warnings))
