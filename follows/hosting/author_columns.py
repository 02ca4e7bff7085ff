"""The condition that a column of the host's holds one of many ids, on any of its databases."""

import re
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from more_itertools import chunked, partition
from sqlalchemy import (
    BindParameter,
    ColumnElement,
    FunctionElement,
    Integer,
    String,
    Uuid,
    and_,
    bindparam,
    false,
    or_,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.types import NullType

from follows.accounts.external_ids import ANY_UUID
from follows.hosting.ids import HostIds

# MariaDB turns a list of 1,000 values into a join, and then sorts every post of those authors.
LONGEST_LIST = 900

_UUID = re.compile(ANY_UUID)
# Up to 20 digits, as Python writes them. So "007" is not the id 7.
_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,19}")
# None of these characters means anything inside quotes, to a database or to its driver.
_PLAIN_TEXT = re.compile(r"[\w .,:@+=|/#-]+")


def holds_one_of(column: Any, ids: Sequence[str], host_ids: HostIds[Any]) -> ColumnElement[bool]:
    """An id that the column cannot hold is left out, since a database might coerce it or fail."""
    kind = getattr(column, "type", NullType())
    if isinstance(kind, NullType):
        raise TypeError(f"Give a SQLAlchemy column that has a type, not {column!r:.60}.")
    # A TypeDecorator of the host's is given its values as parameters, to convert as it does.
    stored = getattr(kind, "impl_instance", kind)
    is_stock = stored is kind
    if isinstance(stored, Integer):
        numbers = sorted(int(one) for one in ids if _WHOLE_NUMBER.fullmatch(one))
        return _among(column, [one for one in numbers if -(2**63) <= one < 2**64], is_stock)
    others, uuids = map(list, partition(_UUID.fullmatch, ids))
    if isinstance(stored, Uuid):
        values = [UUID(one) if stored.as_uuid else str(UUID(one)) for one in uuids]
        return _among(column, values, is_stock)
    if isinstance(kind, String):
        unusual, plain = map(list, partition(_PLAIN_TEXT.fullmatch, others))
        return or_(
            _among(column, _as_the_column_spells(uuids, kind.length), True),
            _among(column, plain, True, exactly=True),
            _among(column, unusual, False, exactly=True),
        )
    is_text = isinstance(stored, String) and host_ids.are_text
    return or_(
        _among(column, _as_the_host_has(uuids, host_ids), False),
        _among(column, _as_the_host_has(others, host_ids), False, exactly=is_text),
    )


def _among(
    column: Any, values: Sequence[Any], written_out: bool, *, exactly: bool = False
) -> ColumnElement[bool]:
    """Values that are written out count towards no limit on the number of parameters."""

    def parameter(some: Sequence[Any]) -> BindParameter[Any]:
        return bindparam(None, some, type_=column.type, expanding=True, literal_execute=written_out)

    if not values:
        return false()
    whole, parts = parameter(values), list(map(parameter, chunked(values, LONGEST_LIST)))
    # The first comparison can use the column's index, and the second tells "ivy" from "Ivy".
    compared = [column, _Bytewise(column)] if exactly else [column]
    return and_(*(_InList(one.in_(whole), or_(*map(one.in_, parts))) for one in compared))


def _as_the_column_spells(uuids: list[str], length: int | None) -> list[str]:
    """An import stores a UUID with dashes, where the host may keep only its 32 digits."""
    digits = [one.replace("-", "") for one in uuids]
    return digits if length == 32 else uuids if length == 36 else sorted({*uuids, *digits})


def _as_the_host_has(ids: list[str], host_ids: HostIds[Any]) -> list[Any]:
    return [value for one in ids if (value := host_ids.of_person(one)) is not None]


class _InList(FunctionElement[bool]):
    """A comparison with one list, and the same with several short ones. A database gets either.

    It has no type, or SQLAlchemy would add "= 1" to it, and no index could be used.
    """

    inherit_cache = True


@compiles(_InList)
def _write_in_list(element: _InList, compiler: Any, **options: Any) -> str:
    whole, in_parts = element.clauses
    is_mysql = compiler.dialect.name in ("mysql", "mariadb")
    condition = compiler.process(in_parts if is_mysql else whole, **options)
    if compiler.dialect.name == "sqlite":
        # This keeps it on the index of authors, where it reads only the newest posts of each.
        return f"likelihood({condition}, 0.00001)"
    return f"({condition})"


class _Bytewise(FunctionElement[str]):
    """A text column, compared exactly whatever its collation."""

    type = String()
    inherit_cache = True


_BYTEWISE = {
    "sqlite": "({} COLLATE BINARY)",
    "postgresql": '(CAST({} AS text) COLLATE "C")',
    "mysql": "CAST(CONVERT({} USING utf8mb4) AS BINARY)",
    "mariadb": "CAST(CONVERT({} USING utf8mb4) AS BINARY)",
}


@compiles(_Bytewise)
def _write_bytewise(element: _Bytewise, compiler: Any, **options: Any) -> str:
    column = compiler.process(element.clauses, **options)
    return _BYTEWISE.get(compiler.dialect.name, "{}").format(column)
