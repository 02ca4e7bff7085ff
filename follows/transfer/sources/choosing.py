"""Which table of a database, a dump or a JSON object holds the follows, and which the users."""

from collections.abc import Sequence

from follows.transfer.options import NONE, Options
from follows.transfer.sources import columns, user_columns
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import listed
from follows.transfer.sources.tables import BadSource, Table
from follows.transfer.sources.vocabulary import bare, folded


def follows_table(tables: Sequence[Table], options: Options, notes: list[str]) -> Table:
    unread = [table for table in tables if words.UNREAD_TABLES.fullmatch(bare(table.name))]
    whole = [table for table in tables if not table.is_partition and table not in unread]
    fitting = [table for table in whole if columns.is_header(table.columns, options)]
    usual = [table for table in whole if bare(table.name) in words.FOLLOW_TABLES]
    # A table of messages or payments has a "from" and a "to" as well.
    evident = [t for t in whole if any("follow" in folded(n) for n in (t.name, *t.columns))]
    found = (
        [table for table in fitting if table in usual]
        or [table for table in fitting if table in evident]
        or usual
        or [table for table in whole if "follow" in bare(table.name)]
    )
    if options.table:
        found = [_named(tables, options.table, "--table")]
    elif len(found) != 1 and len(found := found or list(tables)) + len(unread) > 1:
        found.sort(key=lambda table: (table not in fitting, len(table.references) < 2))
        raise _which("--table", found, "Say with --table which of these holds the follows")
    if names := [table.name for table in unread if table not in found]:
        notes.append(f"Warning: an import brings only follows and users, not {listed(*names)}.")
    return found[0]


def users_table(
    tables: Sequence[Table], follows: Table, options: Options, notes: list[str]
) -> tuple[Table | None, int | None]:
    """With the column that the follows refer to, if a foreign key says so."""
    if options.names or options.users_table == NONE:
        return None, None
    given = _named(tables, options.users_table, "--users-table") if options.users_table else None
    for place in columns.ends(follows, options):
        if reference := follows.references.get(place):
            for table in _called(tables, reference.table):
                if given in (None, table):
                    key = columns.find(table.columns, [folded(reference.column or "")])
                    return table, table.own_key if reference.column is None else key
    others = [table for table in tables if table is not follows and not table.is_partition]
    fitting = [table for table in others if user_columns.is_header(table.columns, options)]
    found = [given] if given else _usual_for_users(fitting)
    if len(found) > 1:
        raise _which("--users-table", found, "Say which of these holds the users")
    if not found:
        notes.append("No table of users was read (see --users-table).")
    return found[0] if found else None, None


def users_among(tables: Sequence[Table]) -> Table:
    """Of a file that was given for its users."""
    return (_usual_for_users(tables) or tables)[0]


def _usual_for_users(tables: Sequence[Table]) -> list[Table]:
    legacy = [table for table in tables if "usernickname" in map(folded, table.columns)]
    return legacy or [table for table in tables if bare(table.name) in words.USER_TABLES]


def _called(tables: Sequence[Table], name: str) -> list[Table]:
    exactly = [table for table in tables if table.name == name]
    return exactly or [table for table in tables if bare(table.name) == bare(name)]


def _named(tables: Sequence[Table], name: str, option: str) -> Table:
    found = _called(tables, name)
    if len(found) != 1:
        raise _which(option, found or tables, f"There is no single table named {name}. There are")
    return found[0]


def _which(option: str, tables: Sequence[Table], question: str) -> BadSource:
    names = [table.name for table in tables]
    return BadSource(f"{question}: {listed(*names)}.", *([option, name] for name in names))
