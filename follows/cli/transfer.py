"""`follows import` and `follows export`."""

import csv
import gc
import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, tzinfo
from functools import cache, partial
from pathlib import Path
from typing import Any, TextIO, get_args
from zoneinfo import ZoneInfo

import click
import msgspec
import rich.progress
from rich.console import Console

from follows.accounts import things
from follows.cli.context import opened_site, site_settings
from follows.common.english import plural
from follows.db import engines
from follows.db.connection import current_database
from follows.db.sqlite import files as sqlite_files
from follows.transfer import comparing, exporting, importing, wording
from follows.transfer.options import Condition, DateOrder, KeyKind, Options
from follows.transfer.progress import Progress
from follows.transfer.sources import opening
from follows.transfer.spreadsheets import as_text
from follows.transfer.summary import Remark, Summary

_FILE = click.Path(dir_okay=False, path_type=Path)
_THINGS = (
    "Warning: the file does not tell things ({}) from people. On another site, make the things "
    "first with the same ids, and import with --merge, or they arrive as people."
)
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


@click.command("import")
@click.argument("source")
@click.option("--names", type=_FILE, help="The users: a name a line, id and name, or a CSV table.")
@click.option("--dry-run", is_flag=True, help="Report, and write nothing.")
@click.option("--diff", is_flag=True, help="List the follows that differ from the site's.")
@click.option("--merge", is_flag=True, help="Users that the site already has are the same users.")
@click.option("--renumber", is_flag=True, help="All are new users. Old ids become external ids.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every reported row.")
@click.option("--report", type=_FILE, help="Write every reported row to this CSV file.")
@click.option("--table", metavar="NAME", help="The table of follows.")
@click.option("--follower-column", metavar="COLUMN", help="A name, or a number from 1.")
@click.option("--followee-column", metavar="COLUMN", help="The one who is followed.")
@click.option("--time-column", metavar="COLUMN", help="When the follow began, or none.")
@click.option(
    "--where", metavar="COLUMN=VALUE", multiple=True, callback=_conditions, help="Only such rows."
)
@click.option("--users-table", metavar="NAME", help="The table of users, or none.")
@click.option("--user-id-column", metavar="COLUMN", help="What the follows refer to, or none.")
@click.option("--user-name-column", metavar="COLUMN", help="The name to show.")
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
    if site_settings().mounted and not (described["keys"] or described["renumber"]):
        # The host's ids, taken for ours, would give its users' follows to other accounts.
        described["keys"] = "external"
    options = Options(**described)
    if options.merge and options.renumber:
        raise click.UsageError("Use --merge or --renumber, not both.")
    if diff and report:
        raise click.UsageError("--diff lists on standard output, and takes no --report.")
    site = opened_site("refuse" if diff else "pretend" if dry_run else "create")
    with _interruptible(_INTERRUPTED), site, ExitStack() as stack:
        # Rows come and go in batches of thousands, and none is garbage that needs looking for.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        bars = stack.enter_context(ExitStack())
        progress = bars.enter_context(_progress_bars())
        if diff:
            comparison = stack.enter_context(comparing.compared(source, options, progress))
            bars.close()
            _print_comparison(comparison, as_json)
            return
        inputs = [opening.file_of(source), options.names]
        file = stack.enter_context(_replacing(report, inputs)) if report else None
        tell = partial(_print_summary, bars, as_json, file)
        importing.import_graph(source, options, dry_run=dry_run, progress=progress, report=tell)


@click.command("export")
@click.argument("file", type=_FILE, default="-")
def export_command(file: Path) -> None:
    """Write every follow as CSV, oldest first, to FILE or standard output.

    This is not a backup: it holds no users, requests, blocks, mutes or bells.
    """
    with _interruptible("Interrupted."), opened_site():
        if str(file) == "-":
            count = exporting.export_graph(sys.stdout)
            sys.stdout.flush()
        else:
            with _replacing(file, []) as opened, _progress_bars() as progress:
                count = exporting.export_graph(opened, progress)
        if kinds := things.kinds():
            click.echo(_THINGS.format(", ".join(kinds)), err=True)
    click.echo(
        f"Exported {plural(count, 'follow')}. This is not a backup: it holds no users, "
        "requests, blocks, mutes or bells. For one, see: follows backup --help",
        err=True,
    )


def _print_summary(
    bars: ExitStack, as_json: bool, file: TextIO | None, done: Summary, remarks: Iterator[Remark]
) -> None:
    bars.close()
    if file:
        remarks = _copied_to(file, Remark, remarks)
    if as_json:
        _print_json(done, "remarks", remarks)
    else:
        click.echo("\n".join(wording.lines(done, remarks)))


def _print_comparison(comparison: comparing.Comparison, as_json: bool) -> None:
    totals, differences = comparison
    if as_json:
        _print_json(totals, "differences", differences)
    else:
        for _ in _copied_to(sys.stdout, comparing.Difference, differences):
            pass
        sys.stdout.flush()
        counts = (
            f"In both: {totals.in_both:,}. Only in the source: {totals.only_in_source:,}. "
            f"Only on the site: {totals.only_on_site:,}. Unreadable rows: {totals.unreadable:,}."
        )
        click.echo("\n".join([*totals.notes, counts]), err=True)
    if totals.only_in_source or totals.only_on_site:
        raise SystemExit(1)


def _copied_to(file: TextIO, shape: type[msgspec.Struct], rows: Iterable[Any]) -> Iterator[Any]:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(shape.__struct_fields__)
    for row in rows:
        writer.writerow(as_text(str(cell)) for cell in msgspec.structs.astuple(row))
        yield row


def _print_json(head: msgspec.Struct, name: str, items: Iterable[msgspec.Struct]) -> None:
    """One object, whose long list is never held in memory."""
    out = sys.stdout.buffer
    out.write(msgspec.json.encode(head)[:-1] + f',"{name}":['.encode())
    for place, item in enumerate(items):
        out.write((b",\n" if place else b"\n") + msgspec.json.encode(item))
    out.write(b"]}\n")
    out.flush()


@contextmanager
def _progress_bars() -> Iterator[Progress]:
    console = Console(stderr=True)
    bars = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,}"),
        rich.progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )
    task = cache(lambda stage, total: bars.add_task(stage, total=total))
    with bars:
        yield lambda stage, done, total: bars.update(task(stage, total), completed=done)


@contextmanager
def _replacing(path: Path, inputs: list[Path | None]) -> Iterator[TextIO]:
    """An earlier file is replaced only by a whole one."""
    if path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8", newline="") as device:
            yield device
        return
    database = engines.sqlite_path(current_database().engine.url)
    if any(
        other and os.path.realpath(other) == str(path.resolve()) for other in [database, *inputs]
    ):
        raise click.ClickException(f"{path} is the database or a source. Name another file.")
    if sqlite_files.is_one(path):
        raise click.ClickException(f"{path} is a database or a backup. Name another file.")
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        file = unfinished.open("w", encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with file:
            yield file
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def _interruptible(message: str) -> Iterator[None]:
    """SIGTERM acts as Ctrl-C does, so that scratch files are removed."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        click.echo(message, err=True)
        raise SystemExit(130) from None
    finally:
        signal.signal(signal.SIGTERM, before)
