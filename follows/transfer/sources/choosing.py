"""Which table of a database, a dump or a JSON object holds the follows, and which the users."""

from collections.abc import Sequence

from follows.transfer.options import BLANK, NONE, Options
from follows.transfer.sources import columns, ends, user_columns
from follows.transfer.sources import vocabulary as words
from follows.transfer.sources.cells import listed
from follows.transfer.sources.questions import Questions
from follows.transfer.sources.tables import BadSource, Reference, Table
from follows.transfer.sources.vocabulary import bare, folded

JOIN_THEM = "Join the two in a view of the database, and name that with --users-table"


def kind_of(table: Table) -> str:
    """Requests, blocks or mutes, if its name or its columns say so, and otherwise follows."""
    kinds = (kind for kind, name in words.OTHER_TABLES.items() if name.search(bare(table.name)))
    return next(kinds, ends.by_name(table.columns)[0] or "follows")


def main_table(tables: Sequence[Table], options: Options) -> Table:
    if options.table:
        return _named(tables, options.table, "--table")
    found = [table for table in _heeded(tables, options) if kind_of(table) == options.kind]
    if options.kind == "follows":
        # A table of messages or payments has a "from" and a "to" as well.
        named = [table for table in found if words.FOLLOW_TABLE.search(bare(table.name))]
        evident = [t for t in found if t in named or "follow" in "".join(t.columns).lower()]
        found = [table for table in evident if ends.is_header(table.columns, options)] or named
    if len(found) != 1 and len(tables) > 1:
        raise _which("--table", f"Which table holds the {options.kind}?", tables)
    return (found or tables)[0]


def users_table(
    tables: Sequence[Table], main: Table, pair: list[int], options: Options
) -> tuple[Table | None, int | None]:
    """Also gives the column that the follows refer to, if a foreign key says so."""
    if options.users_table == NONE:
        return None, None
    given = _named(tables, options.users_table, "--users-table") if options.users_table else None
    others = [table for table in _heeded(tables, options) if table is not main]
    for reference in filter(None, map(main.references.get, pair)):
        for table in _called(others, reference.table):
            if given in (None, table):
                key = columns.find(table.columns, [folded(reference.column or "")])
                return table, table.own_key if reference.column is None else key
            if any(_called([given], to.table) for to in _other_links(table) if given):
                raise BadSource(
                    f"{main.name} holds the ids of {table.name}, which are not those of "
                    f"{options.users_table}. {JOIN_THEM}."
                )
    fitting = [table for table in others if user_columns.is_header(table.columns, options)]
    found = [given] if given else usual_for_users(fitting or others)
    if (fitting or found) and len(found) != 1:
        raise _which("--users-table", f"Which table holds the users, or {NONE}?", found or others)
    return found[0] if found else None, None


def usual_for_users(tables: Sequence[Table]) -> list[Table]:
    return (
        [table for table in tables if "usernickname" in map(folded, table.columns)]
        or [table for table in tables if bare(table.name) in words.USER_TABLES]
        or [table for table in tables if words.APPS_USER_TABLE.search(bare(table.name))]
    )


def ask_about_others(unread: Sequence[Table], options: Options, questions: Questions) -> None:
    """Leaving blocks behind would put people back in reach of those whom they shut out."""
    for table in _heeded(unread, options):
        targets = [to.table for to in table.references.values()]
        names = [n for n in map(folded, table.columns) if n not in words.OWN_KEY + words.TIME]
        has_more = len([name for name in names if not words.BOOKKEEPING.match(name)]) > 2
        is_bare_pair = targets and targets[:1] == targets[1:] and not has_more
        kind = kind_of(table)
        if (kind != "follows" or is_bare_pair) and table.first_rows(1):
            doubt = (
                f"The table {table.name} may hold requests, blocks or mutes, which this run would "
                "leave behind. Name it with --ignore. If it holds them, then run the import again "
                f"with --merge --table {table.name} --as {BLANK if kind == 'follows' else kind}."
            )
            questions.add(table, doubt, ["--ignore", BLANK])


def ask_about_privacy(
    unread: Sequence[Table], users: Table | None, options: Options, questions: Questions
) -> None:
    """Many applications keep the flag in a table beside that of the users."""
    for table in _heeded(unread, options):
        flags = [name for name in table.columns if words.PRIVACY.search(folded(name))]
        is_read = users and {*flags} <= {*users.columns}
        if (
            flags
            and not is_read
            and words.BESIDE_USERS.search(bare(table.name))
            and table.first_rows(1)
        ):
            doubt = (
                f"The table {table.name} may say who is private ({listed(*flags)}), and this run "
                f"would not read it. {JOIN_THEM}. Or name it with --ignore, and then run the "
                f"import again with --merge --users-table {table.name}."
            )
            questions.add(table, doubt, ["--ignore", BLANK])


def _other_links(table: Table) -> list[Reference]:
    return [to for place, to in table.references.items() if place != table.own_key]


def _heeded(tables: Sequence[Table], options: Options) -> list[Table]:
    ignored = [table for name in options.ignore for table in _called(tables, name)]
    return [table for table in tables if not table.is_partition and table not in ignored]


def _called(tables: Sequence[Table], name: str) -> list[Table]:
    exactly = [table for table in tables if table.name == name]
    return exactly or [table for table in tables if bare(table.name) == bare(name)]


def _named(tables: Sequence[Table], name: str, option: str) -> Table:
    found = _called(tables, name)
    if len(found) != 1:
        raise _which(option, f"There is no single table named {name}.", found or tables)
    return found[0]


def _which(option: str, question: str, tables: Sequence[Table]) -> BadSource:
    shown = "".join(f"\n   {table.name} has {listed(*table.columns)}." for table in tables)
    return BadSource(question + shown, [option, BLANK])
