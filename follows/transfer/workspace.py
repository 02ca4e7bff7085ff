"""A scratch DuckDB database. It sorts and joins an import on disk, within a memory limit."""

import glob
import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import msgspec
from more_itertools import chunked

from follows.common.logs import first_line
from follows.errors import SetupError

Row = tuple[Any, ...]
# A spool takes rows on their way into a table.
Spool = Callable[[Iterable[Sequence[object]]], None]

BATCH = 5000
_MEMORY, _LITTLE_MEMORY = "220MB", "100MB"
_SETTINGS = {
    "memory_limit": _MEMORY,
    # Each thread needs its own share of that memory.
    "threads": "2",
    # A checkpoint would spend seconds on compressing tables that are about to be dropped.
    "checkpoint_threshold": "1TB",
    "autoinstall_known_extensions": "false",
}
_READ = "read_ndjson($path, columns = {cells: 'TEXT[]'}, records = false, hive_partitioning = 0)"
_ENCODER = msgspec.json.Encoder()


def exact_path(path: str | Path) -> str:
    """DuckDB takes a path for a pattern. Readers also need `hive_partitioning` off, for a "="."""
    return glob.escape(str(path))


class Workspace:
    def __init__(self, folder: Path, database: duckdb.DuckDBPyConnection) -> None:
        self.folder = folder
        self._database = database
        self._digest = hashlib.sha256()

    def run(self, statement: str, /, **params: object) -> None:
        self._database.execute(statement, params or None)

    def rows(self, query: str, /, **params: object) -> list[Row]:
        return self._database.execute(query, params or None).fetchall()

    def scalar(self, query: str, /, **params: object) -> Any:
        rows = self.rows(query, **params)
        return rows[0][0] if rows else None

    def batches(self, query: str, size: int = BATCH, /, **params: object) -> Iterator[list[Row]]:
        with self._database.cursor() as cursor:
            cursor.execute(query, params or None)
            while batch := cursor.fetchmany(size):
                yield batch

    @contextmanager
    def filling(self, table: str, /, **columns: str) -> Iterator[Spool]:
        """Adds to the table, in the order given, at the end of the block. "" becomes NULL.

        Going through a file is far quicker than inserting rows one by one.
        """
        definitions = ", ".join(f"{name} {kind}" for name, kind in columns.items())
        self.run(f"CREATE TABLE IF NOT EXISTS {table} ({definitions})")
        path = self.folder / f"{table}.jsonl"
        with path.open("wb") as spool:
            yield lambda rows: spool.writelines(map(_ENCODER.encode_lines, chunked(rows, BATCH)))
        if path.stat().st_size:
            with path.open("rb") as file:
                self._digest.update(hashlib.file_digest(file, "sha256").digest())
            cells = ", ".join(f"nullif(cells[{n + 1}], '')" for n in range(len(columns)))
            # Each thread that reads JSON takes 32 MB for it.
            self.run("SET threads = 1")
            self.run(f"INSERT INTO {table} SELECT {cells} FROM {_READ}", path=exact_path(path))
            self.run(f"SET threads = {_SETTINGS['threads']}")
        path.unlink()

    @contextmanager
    def in_little_memory(self) -> Iterator[None]:
        """DuckDB keeps the memory of dropped tables, and gives it back only to a lower limit."""
        self.run(f"SET memory_limit = '{_LITTLE_MEMORY}'")
        yield
        self.run(f"SET memory_limit = '{_MEMORY}'")

    def digest(self, *more: object) -> str:
        """A hash of all the rows that have been filled in so far."""
        return hashlib.sha256(self._digest.digest() + repr(more).encode()).hexdigest()


@contextmanager
def opened() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="follows-import-") as folder:
        settings: dict[str, Any] = _SETTINGS | {"temp_directory": f"{folder}/overflow"}
        try:
            with closing(duckdb.connect(config=settings)) as database:
                database.execute("SET enable_progress_bar = false")
                yield Workspace(Path(folder), database)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise SetupError(
                f"There is no room to sort the import in {Path(folder).parent}: "
                f"{first_line(error).rstrip('.')}. Name another folder with TMPDIR."
            ) from None
        except RuntimeError as error:
            # What DuckDB makes of Ctrl-C.
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise
