"""Tells which definitions a patch touches, also in a version that the index does not hold."""

from collections import defaultdict
from collections.abc import Sequence

from context_aware.languages import language_of
from context_aware.languages.formats.outlines import format_of, outline_of
from context_aware.model.facts import Symbol
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.repo.files.reading import UNPRINTABLE_NAME, digest
from context_aware.repo.git.diffs import Diff
from context_aware.repo.git.patches import Patch, text_of
from context_aware.text.terms import name_key

_MOST_PARSED_BYTES = 600_000  # in one reply


class Versions:
    """The definitions in other versions of files."""

    def __init__(self, codebase: Codebase, allowance: int = _MOST_PARSED_BYTES) -> None:
        self._snapshot = codebase.snapshot
        self._clone_of = codebase.graph.tree.clone_of
        self._allowance = allowance
        self.skipped = 0

    def is_current(self, path: str, data: bytes) -> bool:
        return path in self._snapshot.roles and self._snapshot.entry(path).digest == digest(data)

    def symbols(self, path: str, data: bytes) -> list[Symbol]:
        if self.is_current(path, data):
            return self._snapshot.outline(path).symbols
        text = text_of(data, path)
        if not (language := language_of(path, text)):
            return outline_of(kind, text).symbols if (kind := format_of(path, text)) else []
        if len(data) > self._allowance:
            self.skipped += 1
            return []
        from context_aware.languages.core.extractor import extract

        self._allowance -= len(data)
        return extract(language, path, text).outline.symbols

    def today(self, path: str, symbol: Symbol) -> Ref | None:
        """In the same file; or if that is gone, in the one file of its clone that has the name."""
        named = self._snapshot.named(name_key(symbol.short_name))
        refs = [each.ref for each in named if (each.kind, each.name) == (symbol.kind, symbol.name)]
        refs = [ref for ref in refs if self._clone_of(ref.path) == self._clone_of(path)]
        if path in self._snapshot.roles:
            refs = [ref for ref in refs if ref.path == path]
        if len({ref.path for ref in refs}) != 1:
            return None
        return next((r for r in refs if self._snapshot.symbol(r).suffix == symbol.suffix), refs[0])


def without_secrets(codebase: Codebase, diff: Diff) -> Diff:
    """The index has read each file in its own encoding, so it may know of more secrets."""
    secret = codebase.snapshot.stamps.keys() - codebase.snapshot.roles.keys()
    kept = [e for e in diff.patches if e.path not in secret or e.problem == UNPRINTABLE_NAME]
    return diff._replace(patches=kept, withheld=diff.withheld + len(diff.patches) - len(kept))


def touched(patch: Patch, symbols: Sequence[Symbol], source: Sequence[str]) -> dict[int, list[int]]:
    """The changed lines of the new version, by the position of the definition around them."""
    owners = {
        number: position  # parents come first, so the innermost stays
        for position, symbol in enumerate(symbols)
        if not symbol.is_local and not symbol.is_namespace
        for number in range(symbol.start_line, symbol.end_line + 1)
    }
    found: dict[int, list[int]] = defaultdict(list)
    replaced = {line.new for line in patch.lines if line.text[0] == "+"}
    is_inside: bool | None = None  # for the present run of removed lines
    for line in patch.lines:
        sign, text = line.text[0], line.text[1:]
        if sign != "-":
            is_inside = None
        if sign == "+" and text.strip() and line.new in owners:
            found[owners[line.new]].append(line.new)
        elif sign == "-" and text.strip() and is_inside is None:
            # Removed lines belong to the definition above if it goes on, or if they were its end.
            above = owners.get(line.new - 1)
            is_inside = above is not None and (
                line.new <= symbols[above].end_line
                or indent_of(text) > indent_of("".join(source[symbols[above].name_line - 1 :][:1]))
            )
            if is_inside and above is not None:
                # Lines that replace them tell the place better.
                is_told = line.new in replaced and line.new <= symbols[above].end_line
                found[above] += [line.new - 1] * (not is_told)
    return _with_new_classes_whole(found, symbols, source)


def _with_new_classes_whole(
    found: dict[int, list[int]], symbols: Sequence[Symbol], source: Sequence[str]
) -> dict[int, list[int]]:
    """A class that is all new stands for its members, and has no lines of its own to mark."""
    changed = {number for lines in found.values() for number in lines}
    kept, end = {}, 0
    for position in sorted(each for each in found if found[each]):
        symbol = symbols[position]
        if symbol.start_line > end:
            lines = enumerate(source[symbol.start_line - 1 : symbol.end_line], symbol.start_line)
            is_new = symbol.kind == "class" and all(n in changed for n, t in lines if t.strip())
            kept[position], end = ([], symbol.end_line) if is_new else (found[position], end)
    return kept


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
