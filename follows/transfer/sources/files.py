"""Opens a file as bytes, whether or not it is compressed."""

import bz2
import gzip
import lzma
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from follows.transfer.progress import Progress
from follows.transfer.sources.tables import BadSource

CHUNK = 1 << 18

_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}


class File:
    """Can be read any number of times."""

    def __init__(self, path: Path, scratch: Path, progress: Progress) -> None:
        self.name = path.name or str(path)
        self._path, self._scratch, self._progress = path, scratch, progress
        with self._faults_named():
            if not path.is_file():
                # A pipe can be read only once.
                with path.open("rb") as pipe:
                    self._path = self._copy_of(pipe)
            with self._path.open("rb") as raw:
                start = raw.read(16)
        self._unpack = next((u for magic, u in _UNPACKERS.items() if re.match(magic, start)), None)

    def head(self) -> bytes:
        with self._opened() as (_, content):
            return content.read(CHUNK)

    def chunks(self) -> Iterator[bytes]:
        with self._opened() as (raw, content):
            size = self._path.stat().st_size
            for chunk in iter(partial(content.read, CHUNK), b""):
                self._progress(f"Reading {self.name}", raw.tell(), size)
                yield chunk

    def unpacked_path(self) -> Path:
        if self._unpack is None:
            return self._path
        with self._opened() as (_, content):
            return self._copy_of(content)

    def _copy_of(self, content: BinaryIO) -> Path:
        path = self._scratch / f"copy-{id(self)}-{self._path.name}"
        with path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        return path

    @contextmanager
    def _opened(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        with (
            self._faults_named(),
            self._path.open("rb") as raw,
            (self._unpack or nullcontext)(raw) as content,
        ):
            yield raw, content

    @contextmanager
    def _faults_named(self) -> Iterator[None]:
        try:
            yield
        except EOFError:
            raise BadSource(f"{self.name} is cut off: its compressed data ends early.") from None
        except (gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
            raise BadSource(f"{self.name} is damaged, and cannot be unpacked: {error}.") from None
        except OSError as error:
            raise BadSource(f"Cannot read {self._path}: {error.strerror or error}.") from None
