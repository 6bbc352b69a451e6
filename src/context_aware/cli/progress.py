"""Progress on stderr, for work that takes long enough to notice."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_FEWEST_FILES = 100
_SECONDS_BETWEEN_LINES = 10
_SECONDS_OF_SILENCE = 30  # by then, a part of the index is saved


class ProgressBar:
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._tasks: dict[str, TaskID] = {}
        self._started = 0.0
        self._next_line = 0.0

    def update(self, done: int, total: int) -> None:
        if total < _FEWEST_FILES:
            return
        self._started = self._started or time.monotonic()
        if sys.stderr.isatty():
            self._show("Indexing", done, total)
        elif time.monotonic() >= self._started + _SECONDS_OF_SILENCE:
            self._log(f"Indexing: {done:,} of {total:,} files; if stopped, the next call resumes")

    def update_embedding(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            self._show("Embedding", done, total)
        else:
            self._log(f"Embedding: {done:,} of {total:,} symbols")

    def _log(self, line: str) -> None:
        """The work can take many minutes, so a log gets lines where a terminal gets a bar."""
        if time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            print(line, file=sys.stderr, flush=True)

    def _show(self, label: str, done: int, total: int) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.start()
        if label not in self._tasks:
            self._tasks[label] = self._bar.add_task(label)
        self._bar.update(self._tasks[label], completed=done, total=total)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
