"""Turns a SQLAlchemy statement into text once, and keeps it for as long as the statement lives.

SQLAlchemy's own execution costs more than an indexed read does. So a statement on a hot path is
a module constant with named parameters, and its text goes straight to the driver.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec
from sqlalchemy import ClauseElement, Dialect
from sqlalchemy.sql.compiler import SQLCompiler

# As SQLAlchemy writes it for PostgreSQL.
_LIST_OF_ONE = re.compile(r" IN \(%\(ids_1\)s::(\w+)\)")
_ARRAY = r" = ANY (%(ids)s::\1[])"
# PyMySQL writes a list out, with its brackets.
_FOR_PYMYSQL = (" IN (%(ids_1)s)", " IN %(ids)s")


class Compiled(NamedTuple):
    text: str
    constants: dict[str, Any]
    id_names: list[str]


class Compiler:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        # psycopg parses a text with many parameters anew each time, which takes milliseconds.
        # But PostgreSQL plans anew for each short array, so a pair of ids is written out.
        self._shortest_list = {"mysql": 1, "postgresql": 3}.get(dialect.name)
        self._known: WeakKeyDictionary[ClauseElement, dict[object, Compiled]] = WeakKeyDictionary()

    def bind(
        self, statement: ClauseElement, params: dict[str, Any], many: bool = False
    ) -> tuple[str, dict[str, Any]]:
        """With `many`, an INSERT does not return the new id."""
        ids = params.get("ids")
        if ids and self._shortest_list and len(ids) >= self._shortest_list:
            text, constants, _ = self.compile(statement, params, 1, many)
            return text, constants | params | {"ids": self._as_list(list(ids))}
        # Padding a list to a power of two keeps the number of distinct texts small.
        size = 1 << (len(ids) - 1).bit_length() if ids else 0
        if size == 1 and self._shortest_list:
            # The text for one id is the one that takes a list.
            size = 2
        text, constants, id_names = self.compile(statement, params, size, many)
        if ids is not None:
            del params["ids"]
            params.update(zip(id_names, [*ids, *ids[-1:] * (size - len(ids))], strict=True))
        return text, constants | params

    def _as_list(self, ids: list[Any]) -> object:
        if self._dialect.name == "postgresql" and type(ids[0]) is int:
            # The text of an array. psycopg would look at each number, to choose a type.
            return "{" + msgspec.json.encode(ids).decode()[1:-1] + "}"
        return ids

    def compile(
        self, statement: ClauseElement, params: Mapping[str, Any], size: int = 0, many: bool = False
    ) -> Compiled:
        shape = (size, many, *params)
        try:
            return self._known[statement][shape]
        except KeyError:
            compiled = self._compile(statement, params, size, many)
            self._known.setdefault(statement, {})[shape] = compiled
            return compiled

    def _compile(
        self, statement: ClauseElement, params: Mapping[str, Any], size: int, many: bool
    ) -> Compiled:
        # An INSERT with no values of its own takes its columns from the parameters.
        columns = list(params) if getattr(statement, "is_insert", False) else []
        compiled = statement.compile(
            dialect=self._dialect, column_keys=columns, for_executemany=many
        )
        assert isinstance(compiled, SQLCompiler)
        blanks: dict[str, Any] = dict.fromkeys(params)
        if "ids" in params:
            blanks["ids"] = [0] * size
        expanded = compiled.construct_expanded_state(blanks)
        id_names = list(expanded.parameter_expansion.get("ids", ()))
        given = {*params, *id_names}
        constants = {k: v for k, v in expanded.parameters.items() if k not in given}
        text = _LIST_OF_ONE.sub(_ARRAY, expanded.statement).replace(*_FOR_PYMYSQL)
        return Compiled(text, constants, id_names)
