"""What a dump's CREATE TABLE and ALTER TABLE declare. Tools spread that over both."""

import re
from dataclasses import dataclass, field

from follows.transfer.sources.sql_scanner import NAME, PART, pattern
from follows.transfer.sources.tables import Reference

# A column may be named "key" without quotes, but its type has no bracket of names after it.
_NOT_A_COLUMN = pattern(
    r"CONSTRAINT\s|(PRIMARY|FOREIGN)\s+KEY\b|UNIQUE\b|CHECK\s*\(|EXCLUDE\s+USING\b|PERIOD\s+FOR\b"
    rf"|((FULLTEXT|SPATIAL|KEY|INDEX)\b\s*){{1,2}}({PART}\s*)?(USING\s+\w+\s*)?\(\s*[^\d\s]"
)
_COLUMN = pattern(rf"({PART})\s*(.*)")
_ACTION = pattern(r"(ADD|MODIFY|ALTER)\s+(?:COLUMN\s+)?(?:IF\s+NOT\s+EXISTS\s+)?(.*)")
_KEY_OF_ONE = pattern(rf"\b(PRIMARY|FOREIGN)\s+KEY\s*(?:{PART}\s*)?\(\s*({PART})(?:\(\d+\))?\s*\)")
_REFERENCES = pattern(rf"\bREFERENCES\s+({NAME})\s*(?:\(\s*({PART})\s*\))?")
_COUNTS_UP = pattern(r"^(big|small)?serial|\bAUTO_?INCREMENT\b|\bnextval\(|\bAS\s+IDENTITY\b")
_GENERATED = pattern(r"\bAS\s*\(")
_DEFAULT = pattern(r"\bDEFAULT\s+\(?(b?'(?:[^']|'')*'|\d+\b|true\b|false\b)")
_COMMENT = pattern(r"\bCOMMENT\s+'.*")


@dataclass
class Column:
    name: str
    # Its type, and all else that is said about it.
    described: str = ""

    @property
    def counts_up(self) -> bool:
        is_row_id = re.match(r"(?is)integer\b.*\bPRIMARY\s+KEY", self.described)
        return bool(is_row_id or _COUNTS_UP.search(self.described))

    @property
    def is_primary_key(self) -> bool:
        return bool(re.search(r"(?i)\bPRIMARY\s+KEY\b", self.described))

    @property
    def is_generated(self) -> bool:
        return bool(_GENERATED.search(self.described))

    @property
    def default(self) -> str | None:
        """The default as SQL, if it is a plain value."""
        found = _DEFAULT.search(self.described)
        return found[1] if found else None

    @property
    def reference(self) -> Reference | None:
        found = _REFERENCES.search(self.described)
        return Reference(table_name(found[1]), found[2] and unquoted(found[2])) if found else None


@dataclass
class Definition:
    # The keys are the columns' names in small letters.
    columns: dict[str, Column] = field(default_factory=dict)
    first_id: int = 1
    # The table that this is a partition of.
    parent: str | None = None

    def declare(self, item: str, may_be_new: bool = True) -> None:
        """Takes a column or a constraint."""
        item = _COMMENT.sub("", item).strip()
        if not _NOT_A_COLUMN.match(item):
            if found := _COLUMN.match(item):
                self._describe(found[1], found[2], may_be_new)
        elif key := _KEY_OF_ONE.search(item):
            self._describe(key[2], f"{key[1]} KEY {item[key.end() :]}", False)

    def alter(self, action: str) -> None:
        if found := _ACTION.match(action.strip()):
            # Rows that came before would not fit a table with one more column.
            self.declare(found[2], may_be_new=False)

    def own_key(self) -> int | None:
        columns = list(self.columns.values())
        places = [n for n, column in enumerate(columns) if column.counts_up]
        return next(iter(places or [n for n, c in enumerate(columns) if c.is_primary_key]), None)

    def _describe(self, written: str, words: str, may_be_new: bool) -> None:
        name = unquoted(written)
        if column := self.columns.get(name.lower()):
            column.described += f" {words}"
        elif may_be_new:
            self.columns[name.lower()] = Column(name, words)


def table_name(written: str, database: str = "") -> str:
    parts = [unquoted(part) for part in re.findall(PART, written)]
    return ".".join([database, *parts] if database and len(parts) == 1 else parts)


def unquoted(name: str) -> str:
    return name.strip().strip('`"[]')
