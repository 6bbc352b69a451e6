"""Makes hunks where git's cannot be used: for new files, notebooks and files with secrets."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import pairwise

_MOST_PAIRS = 250_000  # of lines; difflib's time grows with their number


def hunks(before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff, without the names of the files."""
    for group in _Matcher(before, after).get_grouped_opcodes():
        (_, old, _, new, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_range(old, old_end)} +{_range(new, new_end)} @@"
        for tag, old, old_end, new, new_end in group:
            yield from (("-", " ")[tag == "equal"] + line for line in before[old:old_end])
            yield from ("+" + line for line in (after[new:new_end] if tag != "equal" else ()))


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


class _Matcher(SequenceMatcher[str]):
    """Cuts long texts at the lines that both have once, and matches the pieces."""

    def __init__(self, before: Sequence[str], after: Sequence[str]) -> None:
        super().__init__()
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[Match]:
        before, after = self._before, self._after
        anchors = _anchors(before, after) if len(before) * len(after) > _MOST_PAIRS else []
        blocks = [Match(0, 0, 0)]
        for (old, new), (old_end, new_end) in pairwise(
            [(-1, -1), *anchors, (len(before), len(after))]
        ):
            inner = _blocks(before[old + 1 : old_end], after[new + 1 : new_end])
            found = [Match(a + old + 1, b + new + 1, size) for a, b, size in inner]
            for each in (*found, Match(old_end, new_end, int(old_end < len(before)))):
                a, b, size = blocks[-1]
                if (a + size, b + size) == each[:2]:
                    blocks[-1] = Match(a, b, size + each.size)
                elif each.size:
                    blocks.append(each)
        return [*blocks, Match(len(before), len(after), 0)]


def _blocks(before: Sequence[str], after: Sequence[str]) -> list[Match]:
    """Of a long piece with no line to cut it at, only the start and the end are matched."""
    if before == after:
        return [Match(0, 0, len(before))]
    if len(before) * len(after) <= _MOST_PAIRS:
        return SequenceMatcher(None, before, after).get_matching_blocks()
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    return [Match(0, 0, head), Match(len(before) - tail, len(after) - tail, tail)]


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _anchors(before: Sequence[str], after: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of the most lines that each side has once, and in the same order."""
    ours, theirs = Counter(before), Counter(after)
    places = {line: at for at, line in enumerate(after) if ours[line] == theirs[line] == 1}
    pairs = [(at, places[line]) for at, line in enumerate(before) if line in places]
    ends: list[int] = []  # the least end of a rising run of each length
    lengths = []
    for _, new in pairs:
        lengths.append(length := bisect_left(ends, new))
        ends[length : length + 1] = [new]
    found: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(found) - 1:
            found.append(pair)
    return found[::-1]
