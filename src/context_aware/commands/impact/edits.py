"""A change in terms of today's definitions: those that it edits, adds, removes or re-declares."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from context_aware.commands.discover.seeds.touched import Versions, indent_of, touched
from context_aware.graph.callers import Users, users_of
from context_aware.languages import language_of
from context_aware.languages.lexical import SourceText
from context_aware.model.facts import Symbol
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.repo.files.reading import split_lines
from context_aware.repo.git.diffs import Diff
from context_aware.repo.git.patches import Patch, text_of

_MOST_SUBJECTS = 24
_FILES_IN_ALL, _FEWEST_FILES, _MOST_FILES = 100, 5, 40  # searched for the subjects' users

words_in = re.compile(r"\w+").findall


class Former(NamedTuple):
    """A definition as it was before the change."""

    patch: Patch
    symbol: Symbol
    source: SourceText
    owner: Symbol | None


class Edits:
    def __init__(self, codebase: Codebase, diff: Diff, named: Iterable[Ref] = ()) -> None:
        """`named` are definitions or files that count as changed with no patch to show how."""
        self.codebase = codebase
        self.diff = diff
        self.edited: dict[Ref, list[int]] = {ref: [] for ref in named}  # with the changed lines
        self.added: dict[Ref, None] = {}  # in order
        self.removed: list[Former] = []
        self.redeclared: dict[Ref, Former] = {}  # functions with another signature
        self.versions = Versions(codebase)
        self.users = cache(self._users)
        self.named = list(dict.fromkeys(ref.path for ref in self.edited))  # their files
        self.paths = set(self.named)
        for patch in diff.patches:
            self.paths.update((patch.path, patch.old_path))
            self._read(patch)

    def has_text(self, path: str) -> bool:
        snapshot = self.codebase.snapshot
        return path in snapshot.roles and snapshot.entry(path).has_text

    def _read(self, patch: Patch) -> None:
        snapshot, symbols = self.codebase.snapshot, list[Symbol]()
        source: Sequence[str] = ()
        today: dict[int, Ref | None] = {}
        if patch.status != "deleted" and patch.lines:
            data = self.diff.blobs.get(patch.new_blob)
            if data is None or self.versions.is_current(patch.path, data):
                if not self.has_text(patch.path):
                    return
                symbols, source = (
                    snapshot.outline(patch.path).symbols,
                    self.codebase.lines(patch.path),
                )
                lines = touched(patch, symbols, source)
                today = {position: Ref(patch.path, position) for position in lines}
                self.edited |= {Ref(patch.path, position): lines[position] for position in lines}
            else:  # a commit whose file has changed since
                skipped = self.versions.skipped
                symbols = self.versions.symbols(patch.path, data)
                if self.versions.skipped > skipped:
                    return  # or all its definitions would seem to be removed
                source = split_lines(text_of(data, patch.path))
                lines = touched(patch, symbols, source)
                today = {at: self.versions.today(patch.path, symbols[at]) for at in lines}
                self.edited |= {ref: [] for ref in today.values() if ref}
        if patch.path in snapshot.roles and not any(today.values()):
            self.edited[Ref(patch.path)] = []
        by_name = {symbols[at].name: ref for at, ref in today.items() if ref}
        if patch.status == "added":
            self.added |= dict.fromkeys(by_name.values())
        elif _may_change_a_declaration(patch, symbols, source):
            self._compare(patch, symbols, by_name)

    def _compare(self, patch: Patch, symbols: Sequence[Symbol], today: dict[str, Ref]) -> None:
        """With the definitions that the file had before."""
        data = self.diff.blobs.get(patch.old_blob, b"")
        before, text = self.versions.symbols(patch.old_path, data), text_of(data, patch.old_path)
        language = language_of(patch.old_path, text)
        source = SourceText(language.name if language else "", text)
        names, signatures = {s.name for s in symbols}, {(s.name, s.signature) for s in symbols}
        for each in before:
            if each.is_local or each.is_namespace:
                continue
            former = Former(patch, each, source, before[each.parent] if each.parent >= 0 else None)
            if each.name not in names:
                self.removed.append(former)
            elif each.kind == "function" and (each.name, each.signature) not in signatures:
                self.redeclared |= {today[each.name]: former} if each.name in today else {}
        old_names = {each.name for each in before}
        self.added |= {ref: None for name, ref in today.items() if before and name not in old_names}

    @cached_property
    def listed(self) -> list[Ref]:
        """What is edited, with a new file of settings or a new schema in place of its parts."""
        entry = self.codebase.snapshot.entry
        new = {patch.path for patch in self.diff.patches if patch.status == "added"}
        return [
            Ref(ref.path) if ref.path in new and not entry(ref.path).language else ref
            for ref in self.edited
        ]

    @cached_property
    def subjects(self) -> list[Ref]:
        """The edited definitions that others may use, the most telling first."""
        return self._all_subjects[:_MOST_SUBJECTS]

    @property
    def unfollowed(self) -> int:
        return len(self._all_subjects) - len(self.subjects)

    @cached_property
    def _all_subjects(self) -> list[Ref]:
        snapshot, refs = self.codebase.snapshot, list[Ref]()
        for ref in self.edited:
            entry = snapshot.entry(ref.path)
            if entry.is_test or not entry.language:
                continue
            refs += [] if ref.is_file else [ref]
            if ref.is_file and not self.diff.patches:
                symbols = enumerate(snapshot.outline(ref.path).symbols)
                refs += (Ref(ref.path, at) for at, s in symbols if not s.is_local and s.has_body)

        def rank(ref: Ref) -> tuple[bool, bool, bool]:
            is_function = snapshot.symbol(ref).kind == "function"
            return ref not in self.redeclared, not is_function, ref in self.added

        return sorted(dict.fromkeys(refs), key=rank)

    def _users(self, ref: Ref) -> Users:
        """Of a subject. All of them share a limit on the files that are searched."""
        most = min(max(_FILES_IN_ALL // len(self.subjects), _FEWEST_FILES), _MOST_FILES)
        return users_of(self.codebase.graph, [ref], most)

    def is_edited(self, path: str, line: int) -> bool:
        """True inside a function that the change edits, and on any other line that it does."""
        return line in self._edited_lines.get(path, ())

    @cached_property
    def _edited_lines(self) -> dict[str, set[int]]:
        found = {p.path: {e.new for e in p.lines if e.text[0] == "+"} for p in self.diff.patches}
        for ref in self.edited:
            if not ref.is_file and (each := self.codebase.snapshot.symbol(ref)).kind != "class":
                found.setdefault(ref.path, set()).update(range(each.start_line, each.end_line + 1))
        return found


def _may_change_a_declaration(
    patch: Patch, symbols: Sequence[Symbol], source: Sequence[str]
) -> bool:
    """Parsing the old version is dear, and is not needed for an edit inside functions' bodies."""
    least_indent: dict[int, int] = {}  # by line of a body
    for each in symbols:
        if each.kind == "function" and not each.is_local and each.name_line <= len(source):
            depth, line = 0, each.name_line
            for line in range(each.name_line, min(each.end_line, len(source)) + 1):
                depth += source[line - 1].count("(") - source[line - 1].count(")")
                if depth <= 0:
                    break
            body = range(line + 1, each.end_line + 1)
            least_indent |= dict.fromkeys(body, indent_of(source[each.name_line - 1]) + 1)
    return any(
        line.new not in least_indent or indent_of(line.text[1:]) < least_indent[line.new]
        for line in patch.lines
        if line.text[0] != " " and line.text[1:].strip()
    )
