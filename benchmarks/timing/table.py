"""Collects the figures, and reports each one as it comes."""

import sys
from pathlib import Path
from statistics import median

ROWS = {
    "tree": "Tree",
    "text": "Text that the index covers",
    "parse": "Bare parse",
    "index": "Cold index, × bare parse",
    "memory": "Peak memory, all processes",
    "size": "Index size, × text",
    "rg": "`rg -n WORD .`",
    "discover": "One-shot `discover`, one line",
    "issue": "One-shot `discover`, an issue",
    "query": "One-shot `query`",
    "refs": "One-shot `refs`",
    "map": "One-shot `map`",
    "warm discover": "Warm `discover`, one line",
    "warm issue": "Warm `discover`, an issue",
    "warm query": "Warm `query`",
    "warm refs": "Warm `refs`",
    "edit": "First `discover` after an edit",
    "worktree": "First `discover` in a new worktree",
    "switch": "First `discover` after a branch switch",
}
_LEGEND = "Times are medians, with the slowest in brackets. Answers are also in multiples of `rg`."


class Table:
    def __init__(self, file: Path | None) -> None:
        self.failures: list[str] = []
        self._file = file
        self._columns: dict[str, dict[str, str]] = {}

    def put(self, column: str, row: str, text: str) -> None:
        self._columns.setdefault(column, {})[row] = text
        self._report(f"{column} | {ROWS[row]} | {text}")

    def fail(self, message: str) -> None:
        self.failures.append(message)
        self._report(f"failed: {message}")

    def markdown(self) -> str:
        if not self._columns:
            return ""
        columns = self._columns.values()
        rows = [["", *self._columns], ["---"] * (len(columns) + 1)]
        rows += [[title, *(each.get(row, "") for each in columns)] for row, title in ROWS.items()]
        lines = [f"| {' | '.join(row)} |" for row in rows if any(row[1:])]
        return "\n".join([*lines, "", _LEGEND, *(f"\nFailed: {f}" for f in self.failures), ""])

    def _report(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)
        if self._file:
            self._file.write_text(self.markdown(), encoding="utf-8")


def timing(times: list[float], floor: list[float] | None = None) -> str:
    text = f"{_seconds(median(times))} s"
    if len(times) > 1:
        text += f" ({_seconds(max(times))})"
    return f"{text}, {median(times) / median(floor):.1f}×" if floor else text


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.{int(size < 1e7)}f} MB"


def _seconds(value: float) -> str:
    return f"{value:.{sum(value < limit for limit in (0.1, 10, 100))}f}"
