"""What import and export share: a file that is written whole or not at all, and Ctrl-C."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from follows.db.sqlite import files as sqlite_files
from follows.transfer import own_files

FILE = click.Path(dir_okay=False, path_type=Path)


@contextmanager
def replacing(path: Path, inputs: list[Path | None]) -> Iterator[TextIO]:
    """An earlier file is replaced only by a whole one."""
    if path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8", newline="") as device:
            yield device
        return
    own_files.refuse(path)
    if any(other and own_files.are_one(path, other) for other in inputs):
        raise click.ClickException(f"{path} is a source of this import. Name another file.")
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
def interruptible(message: str) -> Iterator[None]:
    """SIGTERM acts as Ctrl-C does, so that scratch files are removed."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        click.echo(message, err=True)
        raise SystemExit(130) from None
    finally:
        signal.signal(signal.SIGTERM, before)
