"""Opens a file as bytes, whether or not it is compressed."""

import bz2
import gzip
import lzma
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from follows.transfer.progress import Progress
from follows.transfer.sources.tables import BadSource

_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}


class File:
    """It can be read any number of times."""

    def __init__(self, path: Path, scratch: Path, progress: Progress) -> None:
        self.name = (path.name or str(path)).encode(errors="replace").decode()
        self._path, self._scratch, self._progress = path, scratch, progress
        self._unpack: Callable[[BinaryIO], Any] | None = None
        if not path.is_file():
            # A pipe can be read only once.
            self._path = self._copy()
        start = self.start(16)
        self._unpack = next((u for magic, u in _UNPACKERS.items() if re.match(magic, start)), None)

    def start(self, size: int) -> bytes:
        with self.opened() as content:
            return content.read(size)

    def unpacked_path(self) -> Path:
        return self._copy() if self._unpack else self._path

    def show_progress(self) -> None:
        self._progress(f"Reading {self.name}", self._raw.tell(), self._path.stat().st_size)

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        try:
            with self._path.open("rb") as raw, (self._unpack or nullcontext)(raw) as content:
                self._raw = raw
                yield content
        except EOFError:
            raise BadSource(f"{self.name} is cut off: its compressed data ends early.") from None
        except (gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
            raise BadSource(f"{self.name} is damaged, and cannot be unpacked: {error}.") from None
        except OSError as error:
            raise BadSource(f"Cannot read {self._path}: {error.strerror or error}.") from None

    def _copy(self) -> Path:
        with (
            self.opened() as content,
            tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as copy,
        ):
            shutil.copyfileobj(content, copy)
        return Path(copy.name)
