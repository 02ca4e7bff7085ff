"""Progress on standard error: bars on a terminal, and a line now and then in a log."""

import sys
import time
from typing import Self

from rich import progress
from rich.console import Console

LOG_EVERY_SECONDS = 5


class ProgressBar:
    def __init__(self) -> None:
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._on_terminal = sys.stderr.isatty()
        self._tasks: dict[str, progress.TaskID] = {}
        self._logged_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.finish()

    def show(self, stage: str, done: int, total: int | None) -> None:
        if self._on_terminal:
            if stage not in self._tasks:
                self._bars.start()
                self._tasks[stage] = self._bars.add_task(stage, total=total)
            self._bars.update(self._tasks[stage], completed=done)
        elif time.monotonic() > self._logged_at + LOG_EVERY_SECONDS:
            self._logged_at = time.monotonic()
            print(
                f"{stage}: {done / total:.0%}" if total else f"{stage}: {done:,}", file=sys.stderr
            )

    def finish(self) -> None:
        if self._tasks:
            self._bars.stop()
            self._tasks.clear()
