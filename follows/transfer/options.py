"""What the operator can say about a source, where its content does not."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Literal, NamedTuple

Rows = Literal["follows", "requests", "blocks", "mutes"]
KeyKind = Literal["id", "handle", "external"]
DateOrder = Literal["dmy", "mdy", "ymd"]

# In place of a table or a column.
NONE = "none"
# What the operator has to fill in, in a command that a refusal suggests.
BLANK = "___"


class Condition(NamedTuple):
    """The column holds one of the values, or with `negated` none of them."""

    column: str
    values: tuple[str, ...]
    negated: bool = False


@dataclass(frozen=True)
class Options:
    """A column is given by its name, or by its number from 1."""

    names: Path | None = None
    table: str | None = None
    follower_column: str | None = None
    followee_column: str | None = None
    time_column: str | None = None
    where: tuple[Condition, ...] = ()
    users_table: str | None = None
    user_id_column: str | None = None
    user_name_column: str | None = None
    keys: KeyKind | None = None
    timezone: tzinfo = UTC
    date_order: DateOrder | None = None
    encoding: str | None = None
    merge: bool = False
    renumber: bool = False
    # These three pick users. A condition without values holds where its column is set.
    user_suspended: Condition | None = None
    user_deleted: Condition | None = None
    user_private: Condition | None = None
    user_handle_column: str | None = None
    user_portrait_column: str | None = None
    # Columns and tables that mean nothing for the import.
    ignore: tuple[str, ...] = ()
    # This is --as.
    rows_are: Rows | None = None

    @property
    def kind(self) -> Rows:
        return self.rows_are or "follows"


DEFAULTS = Options()
