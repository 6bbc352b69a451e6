"""What the signals of relatedness give: a value for each file, and a reason that can be checked."""

from collections import defaultdict
from typing import NamedTuple


class Clue(NamedTuple):
    strength: float
    line: int  # 0 if it is about the whole file
    reason: str


class Clues:
    def __init__(self) -> None:
        self.signals: dict[str, dict[str, float]] = defaultdict(dict)
        self.best: dict[tuple[str, str], Clue] = {}  # by signal and path

    def add(self, signal: str, path: str, value: float, line: int = 0, reason: str = "") -> None:
        """A file keeps its strongest clue of each signal."""
        if value > self.signals[signal].get(path, 0):
            self.signals[signal][path] = value
            if reason:
                self.best[signal, path] = Clue(value, line, reason)

    @property
    def paths(self) -> set[str]:
        return {path for values in self.signals.values() for path in values}
