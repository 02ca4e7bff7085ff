"""What `follows import` prints: its progress, and then a summary or a comparison."""

import csv
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TextIO

import click
import msgspec
import rich.progress
from rich.console import Console

from follows.transfer import comparing, wording
from follows.transfer.progress import Progress
from follows.transfer.spreadsheets import as_text
from follows.transfer.summary import Remark, Summary


def print_summary(
    bars: ExitStack, as_json: bool, file: TextIO | None, done: Summary, remarks: Iterator[Remark]
) -> None:
    bars.close()
    if file:
        remarks = _copied_to(file, Remark, remarks)
    if as_json:
        _print_json(done, "remarks", remarks)
    else:
        click.echo("\n".join(wording.lines(done, remarks)))


def print_comparison(comparison: comparing.Comparison, as_json: bool) -> None:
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
def progress_bars() -> Iterator[Progress]:
    console = Console(stderr=True)
    # Rich 13 ends even a disabled bar with an empty line.
    console.quiet = not console.is_terminal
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
