"""`follows import`."""

import gc
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, tzinfo
from functools import partial
from pathlib import Path
from typing import Any, get_args
from zoneinfo import ZoneInfo

import click

from follows.cli.context import opened_site
from follows.cli.output_files import FILE, interruptible, replacing
from follows.errors import needs_extra
from follows.transfer.options import BLANK, Condition, DateOrder, KeyKind, Options, Rows
from follows.transfer.sources.tables import BadSource

_TYPED = "follows.typed"
_PASSWORD = re.compile(r"(^[\w+]+://[^:/]*:(?=.*@)|[?&]password=)(?:.*(?=@)|[^&]*)")
_INTERRUPTED = "Interrupted. Run the same command again: it starts afresh or goes on from here."


def _zone(_context: click.Context, _option: click.Parameter, name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (KeyError, ValueError, OSError):
        raise click.BadParameter(f"{name!r} is not a time zone such as Asia/Shanghai.") from None


def _encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        # Refuses codecs that are not for text, such as base64, too.
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is not an encoding such as gb18030.") from None
    return name


def _condition(text: str) -> Condition:
    if not (parts := re.fullmatch(r"(.+?)(!?)=(.*)", text)):
        raise click.BadParameter(f"{text!r} is not COLUMN=VALUE or COLUMN!=VALUE.")
    return Condition(parts[1].strip(), tuple(parts[3].split(",")), bool(parts[2]))


def _conditions(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> tuple[Condition, ...]:
    return tuple(map(_condition, texts))


def _marker(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> Condition | None:
    if text is None:
        return None
    return _condition(text) if "=" in text else Condition(text, ())


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if blank := next((word for word in args if re.search(f"(^|=|--){BLANK}$", word)), None):
            raise click.UsageError(f"Fill in the blank in {blank}.", ctx)
        ctx.meta[_TYPED] = [*args]
        return super().parse_args(ctx, args)


@contextmanager
def _ending_with_commands() -> Iterator[None]:
    """Ends a question with the command that was typed, and the options that would answer it."""
    try:
        yield
    except BadSource as refusal:
        if not refusal.ways:
            raise
        has_blanks = any(BLANK in word for word in refusal.ways[0])
        action = "Fill in the blanks, and run" if has_blanks else "Run"
        which = " the one that is right" if len(refusal.ways) > 1 else ""
        commands = "".join(f"\n  {_command_with(way)}" for way in refusal.ways)
        raise click.ClickException(f"{refusal.doubt}\n{action}{which}:{commands}") from None


def _command_with(way: Sequence[str]) -> str:
    context = click.get_current_context()
    replaced, kept = set(way) - {"--where", "--ignore"}, []
    for word in (typed := iter(context.meta[_TYPED])):
        if word.startswith("--") and word.partition("=")[0] in replaced:
            if "=" not in word:
                next(typed, None)
        else:
            # A database's password is not printed.
            kept.append(_PASSWORD.sub(r"\1***", word))
    return f"{context.command_path} {shlex.join([*kept, *way])}"


@click.command("import", cls=_Command)
@click.argument("source")
@click.option("--names", type=FILE, help="The users: a name a line, id and name, or a CSV table.")
@click.option("--dry-run", is_flag=True, help="Report, and write nothing.")
@click.option("--diff", is_flag=True, help="List the follows that differ from the site's.")
@click.option("--merge", is_flag=True, help="Users that the site already has are the same users.")
@click.option("--renumber", is_flag=True, help="All are new users. Old ids become external ids.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every reported row.")
@click.option("--report", type=FILE, help="Write every reported row to this CSV file.")
@click.option("--as", "rows_are", type=click.Choice(get_args(Rows)), help="What the rows are.")
@click.option("--table", metavar="NAME", help="The table of follows.")
@click.option("--follower-column", metavar="COLUMN", help="A name, or a number from 1.")
@click.option("--followee-column", metavar="COLUMN", help="The one who is followed.")
@click.option("--time-column", metavar="COLUMN", help="When the follow began, or none.")
@click.option(
    "--where", metavar="COLUMN=VALUE", multiple=True, callback=_conditions, help="Only such rows."
)
@click.option(
    "--ignore", metavar="NAME", multiple=True, help="A column or a table that means nothing here."
)
@click.option("--users-table", metavar="NAME", help="The table of users, or none.")
@click.option("--user-id-column", metavar="COLUMN", help="What the follows refer to, or none.")
@click.option("--user-name-column", metavar="COLUMN", help="The name to show.")
@click.option("--user-handle-column", metavar="COLUMN", help="The handle, or none.")
@click.option("--user-portrait-column", metavar="COLUMN", help="The portrait's address, or none.")
@click.option(
    "--user-private", metavar="COLUMN[=VALUE]", callback=_marker, help="Marks private users."
)
@click.option(
    "--user-suspended", metavar="COLUMN[=VALUE]", callback=_marker, help="Marks suspended users."
)
@click.option(
    "--user-deleted", metavar="COLUMN[=VALUE]", callback=_marker, help="Marks deleted users."
)
@click.option("--keys", type=click.Choice(get_args(KeyKind)), help="What the follows hold.")
@click.option("--timezone", metavar="ZONE", callback=_zone, help="Of times with none. [UTC]")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="For 01/02/2024.")
@click.option("--encoding", metavar="NAME", callback=_encoding, help="Of text that is not UTF-8.")
def import_command(
    source: str, dry_run: bool, diff: bool, as_json: bool, report: Path | None, **described: Any
) -> None:
    """Load a whole graph.

    SOURCE is a CSV file, edge list, JSON file, SQL dump or SQLite file (compressed or not), a
    database URL, or - for standard input. With --diff, differences give the exit status 1.
    """
    with needs_extra("import"):
        from follows.cli import import_output
        from follows.transfer import comparing, importing
        from follows.transfer.sources import opening
    options = Options(**described)
    if options.merge and options.renumber:
        raise click.UsageError("Use --merge or --renumber, not both.")
    if diff and report:
        raise click.UsageError("--diff lists on standard output, and takes no --report.")
    site = opened_site("refuse" if diff else "pretend" if dry_run else "create")
    with interruptible(_INTERRUPTED), site, _ending_with_commands(), ExitStack() as stack:
        # Rows come and go in batches of thousands, and none is garbage that needs looking for.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        bars = stack.enter_context(ExitStack())
        progress = bars.enter_context(import_output.progress_bars())
        if diff:
            comparison = stack.enter_context(comparing.compared(source, options, progress))
            bars.close()
            import_output.print_comparison(comparison, as_json)
            return
        inputs = [opening.file_of(source), options.names]
        file = stack.enter_context(replacing(report, inputs)) if report else None
        tell = partial(import_output.print_summary, bars, as_json, file)
        importing.import_graph(source, options, dry_run=dry_run, progress=progress, report=tell)
