"""Items that are not source: a change's summary, the patch of one file, a trace's outline."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from context_aware.model.results import Item, RecordKind
from context_aware.reply.codebase import with_text
from context_aware.reply.fitter import Form
from context_aware.repo.git.patches import NOT_READ, Line, Patch
from context_aware.text.quoting import around
from context_aware.text.tokens import count_tokens

_LONGEST_LINE = 300
_MOST_LINES = 4000  # a patch is never shown longer, so the rest need not be counted
_MOST_LISTED = 30
_PIECE_LINES = 8
_HEADER_TOKENS, _GAP_TOKENS = 25, 10


def record(kind: RecordKind, name: str, lines: Sequence[str], path: str = "") -> Item:
    return Item(
        id=f"{kind}:{name}",
        kind=kind,
        path=path,
        name=name,
        start_line=0,
        end_line=0,
        mode="full",
        text="\n".join(around(line, 0, _LONGEST_LINE) for line in lines),
        role="trace" if kind == "trace" else "change",
    )


def record_forms(item: Item) -> list[Form]:
    """A cut keeps the start; and of a trace, which fails at its end, the first line and the end."""
    first, *lines = item.text.split("\n")
    is_trace = item.kind == "trace"

    def cut(size: int) -> Item | None:
        ordered = [first, *(reversed(lines) if is_trace else lines)][:size]
        totals = list(accumulate(count_tokens(each + "\n") for each in ordered))
        if not 0 <= (count := bisect_right(totals, size - _GAP_TOKENS) - 1) < len(lines):
            return None
        gap = f"… {len(lines) - count} lines left out for the budget"
        kept = [gap, *lines[len(lines) - count :]] if is_trace else [*lines[:count], gap]
        return replace(item, mode="excerpt", text="\n".join([first, *kept]))

    return [item, cut]


def is_unread(patch: Patch) -> bool:
    """True for the last and the largest files of a large change."""
    return patch.problem == NOT_READ


def listing(patches: Sequence[Patch]) -> list[str]:
    more = len(patches) - _MOST_LISTED
    return [*map(listed, patches[:_MOST_LISTED]), *[f"and {more} more files"] * (more > 0)]


def listed(patch: Patch) -> str:
    name = f"{patch.old_path} -> {patch.path}" if patch.status == "renamed" else patch.path
    name = name if name.isprintable() else ascii(name)
    about = f"({patch.problem})" if patch.problem else patch.counts
    return f"{patch.status} {name} {about}".rstrip()


def patch_forms(
    patch: Patch, id_: str, whole: str, focus: Sequence[tuple[int, int]] = ()
) -> Iterator[Form]:
    """`whole` is the command that shows all. A cut keeps the lines nearest the `focus`."""
    about = {"modified": "", "renamed": "renamed"}.get(patch.status, f"{patch.status} file")
    about = "; ".join(filter(None, (about, patch.guess)))
    item = replace(record("diff", patch.path, (), patch.path), id=id_, remark=about)
    lines = patch.lines
    if len(lines) <= _MOST_LINES:
        yield with_text(item, "full", _hunks(lines))
    remark = "; ".join(filter(None, (about, f"cut: {whole} shows all")))
    marks = tuple(line for span in focus for line in span)
    item = replace(item, mode="excerpt", remark=remark, marked_lines=marks)

    def distance(start: int) -> int:
        piece = [line.new for line in lines[start : start + _PIECE_LINES] if line.text[0] != " "]
        gaps = (max(first - piece[-1], piece[0] - last - 1, 0) for first, last in focus)
        return min(gaps, default=0)

    starts = [
        start
        for start in range(0, len(lines), _PIECE_LINES)
        if any(line.text[0] != " " for line in lines[start : start + _PIECE_LINES])
    ]
    if focus:
        starts.sort(key=distance)

    def cut(size: int) -> Item | None:
        kept, size = set[int](), min(size, 10 * _MOST_LINES)
        for start in starts:
            size -= count_tokens(_hunks(lines[start : start + _PIECE_LINES]))
            size += _HEADER_TOKENS if start - _PIECE_LINES in kept else 0
            if size < 0:
                break
            kept.add(start)
        shown = [line for start in sorted(kept) for line in lines[start : start + _PIECE_LINES]]
        return with_text(item, "excerpt", _hunks(shown)) if shown else None

    yield cut


def _hunks(lines: Sequence[Line]) -> str:
    runs: list[list[Line]] = []
    expected = None
    for line in lines:
        if (line.old, line.new) != expected:
            runs.append([])
        runs[-1].append(line)
        expected = (line.old + (line.text[0] != "+"), line.new + (line.text[0] != "-"))
    written = []
    for run in runs:
        old, new = (sum(line.text[0] != sign for line in run) for sign in "+-")
        spans = f"-{run[0].old - (not old)},{old} +{run[0].new - (not new)},{new}"
        written.append(f"@@ {spans} @@ {run[0].heading}".rstrip())
        written += (around(line.text, 0, _LONGEST_LINE) for line in run)
    return "\n".join(written)
