"""What a service key may be limited to."""

from collections.abc import Collection
from typing import Literal, cast, get_args

from follows.errors import Invalid

Scope = Literal["read", "graph", "users", "events", "metrics", "staff"]
# What a call can need: also nothing at all, to file a report, or to be the user in person.
Need = Scope | Literal["nothing", "reports", "own"]

DEFAULT: tuple[Scope, ...] = ("read", "graph", "users", "events", "metrics")
OF_A_TOKEN: frozenset[Need] = frozenset(("nothing", "read", "graph", "reports"))

_IMPLIED: dict[Scope, tuple[Need, ...]] = {"graph": ("read",), "users": ("read", "reports")}


def needs_met_by(scopes: Collection[Scope]) -> frozenset[Need]:
    implied = (need for scope in scopes for need in _IMPLIED.get(scope, ()))
    return frozenset(("nothing", *scopes, *implied))


def stored(scopes: Collection[Scope]) -> str | None:
    if "staff" in scopes and "users" not in scopes:
        raise Invalid("scopes", "invalid", "The scope staff works only together with users.")
    return " ".join(scope for scope in get_args(Scope) if scope in scopes) or None


def parsed(text: str | None) -> tuple[Scope, ...]:
    return cast(tuple[Scope, ...], tuple(text.split())) if text else DEFAULT
