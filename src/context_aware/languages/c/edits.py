"""Changes to a C or C++ file that leave every line where it was."""

from collections.abc import Iterable

from context_aware.languages.c.heads import Unit
from context_aware.languages.c.words import looks_like_macro

Edit = tuple[int, int, bytes]  # where it starts and ends, and the new text


class Edits(dict[int, tuple[int, bytes]]):
    """By where each starts: its end, and the new text. Of two that overlap, the first is made."""

    def add(self, edits: Iterable[Edit]) -> None:
        for start, end, new in edits:
            self.setdefault(start, (end, new))

    def drop(self, units: list[Unit]) -> None:
        self.update((unit.start, (unit.end, b"")) for unit in units)

    def drop_macros(self, units: list[Unit]) -> None:
        self.drop([unit for unit in units if looks_like_macro(unit.text)])

    def applied_to(self, source: bytes) -> bytes:
        pieces: list[bytes] = []
        copied = 0
        for start, (end, new) in sorted(self.items()):
            if start >= copied:
                line_ends = b"\n" * source.count(b"\n", start, end)
                pieces += (source[copied:start], new, line_ends)
                # What follows takes the place of what went, since indentation may be needed.
                is_gap = not new and source[start - 1 : start] in b" \t\n"
                copied = end + (is_gap and source[end : end + 1] == b" ")
        return b"".join([*pieces, source[copied:]])


def aligned(edited: bytes, original: bytes) -> bytes:
    """Gives each line its old length, so that an offset still says where in the file it is."""
    lines, excess = edited.split(b"\n"), 0
    for row, (line, old) in enumerate(zip(lines, original.split(b"\n"), strict=False)):
        if excess := excess + len(line) - len(old):
            if excess > 0:  # what this line's indentation cannot take, a later one does
                lines[row] = line[:excess].lstrip() + line[excess:]
            elif not line.endswith(b"\\"):
                lines[row] = line + b" " * -excess
            excess += len(lines[row]) - len(line)
    return b"\n".join(lines)
