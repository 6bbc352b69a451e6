"""Finds what an id names: in full or in a short form, a path, a folder or a range of lines."""

import os
import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple, NoReturn

from context_aware.errors import IdError, UsageError
from context_aware.languages import language_named
from context_aware.languages.core.language import Language
from context_aware.model.facts import FileEntry, Role, stem_of
from context_aware.model.ids import FILE, KINDS, Ref, file_id, group_id, symbol_id
from context_aware.model.notices import Call, Option
from context_aware.repo.files.listing import WHOLE_ROOT, is_within, paths_under
from context_aware.repo.files.root import relative_path
from context_aware.search.ids.keys import keys_named
from context_aware.search.ids.suffixes import name_and_suffix
from context_aware.store.snapshot import Named, Snapshot
from context_aware.text.quoting import brief, first_few
from context_aware.text.terms import name_key

LONGEST_ID = 4096
_CANDIDATES_SHOWN = 8
_NEAREST_SHOWN = 4
_IGNORED = "it is ignored, or holds no files"


class LibraryIdError(IdError):
    """The id is for installed code, which is not in the index."""


class SharedWithTestsError(IdError):
    """Of the candidates, only the first is in source."""


class Target(NamedTuple):
    ref: Ref
    lines: tuple[int, int] | None = None


class Lookup:
    def __init__(self, root: str, snapshot: Snapshot, *, suggests: bool = True) -> None:
        self._suggests = suggests  # finding the nearest names takes far longer than a miss
        self._root = root
        self._snapshot = snapshot

    def find(self, typed: str) -> list[Target]:
        if not typed.strip() or len(typed) > LONGEST_ID or "\0" in typed:
            raise UsageError(f"{brief(typed, 60)} is not an id; give an id, a path or a name")
        if self._is_in_a_library(typed):
            raise LibraryIdError(
                f"{brief(typed)} is library code, which is not indexed; `retrieve` shows it"
            )
        try:
            return self._find(typed)
        except (IdError, UsageError):
            if (tidy := self._tidied(typed)) == typed:
                raise
            return self._find(tidy)

    def _is_in_a_library(self, typed: str) -> bool:
        """The project's own paths come first, since it may have a folder such as `@types`."""
        match = re.match(rf"\s*(?:(?:{'|'.join(KINDS)}):)?(@[^:]*)", typed)
        return bool(match and not self._files_at(match[1]) and not self._files_ending(match[1]))

    def _tidied(self, typed: str) -> str:
        """Other tools' spellings. A path may hold any of them, so they are the second try."""
        tidy = re.sub(r"[#:]L(\d+)(?:(-)L?(\d+))?$", r":\1\2\3", typed.strip())  # a link's lines
        tidy = re.sub(r"(:\d+):\d+:?$", r"\1", tidy)  # a compiler's line and column
        first, *names = tidy.split("::")
        is_path = names and self._files_ending(first.removeprefix("file:"))
        if not all([first, *names]):
            return tidy
        return f"{first}:{'.'.join(names)}" if is_path else ".".join([first, *names])

    def _find(self, typed: str) -> list[Target]:
        kind, _, rest = typed.partition(":")
        if kind not in KINDS or not rest:
            kind, rest = "", typed
        if kind in ("", "file") and (paths := self._files_at(rest)):
            return [Target(Ref(path)) for path in paths]
        path, _, name = rest.rpartition(":")
        if path and kind in ("", "file") and re.match(r"[\d-]|$", name):
            entry = self._snapshot.entry(self._one_file(typed, path, f":{name}"))
            return [line_range(typed, entry, name)]
        if kind != "file" and (refs := self._symbols(typed, kind, path, name)):
            return [Target(ref) for ref in refs]
        if kind in ("", "file") and (not path or self._files_ending(rest)):
            return [Target(Ref(self._one_file(typed, rest)))]
        if path and not self._files_ending(path):
            self._fail_on_path(typed, path, name)
        if path and not (entry := self._snapshot.entry(self._files_ending(path)[0])).has_text:
            raise IdError(f"{brief(entry.path)} is listed by path only ({entry.problem})")
        return self._fail(typed, name, path)

    # Paths

    def _normal(self, path: str) -> str | None:
        if path in self._snapshot.stamps:
            return path
        return relative_path(self._root, path.replace("\\", "/"))

    def _files_at(self, typed_path: str) -> list[str]:
        """The file at a path, or all those in a folder."""
        path = self._normal(typed_path)
        if path is None:
            return []
        if path in self._snapshot.roles:
            return [path]
        paths = self._snapshot.sorted_paths
        return paths if path == WHOLE_ROOT else paths_under(paths, path)

    def _files_ending(self, typed_path: str) -> list[str]:
        path = self._normal(typed_path)
        if path in self._snapshot.stamps or path is None:
            return [path] if path in self._snapshot.roles else []
        same_stem = self._snapshot.files_with_stem(stem_of(path))
        return [each for each in same_stem if each.endswith(f"/{path}")]

    def _one_file(self, typed: str, path: str, lines: str = "") -> str:
        paths = self._files_ending(path)
        if len(paths) > 1:
            raise ambiguous(typed, [file_id(each) + lines for each in paths])
        return paths[0] if paths else self._fail_on_path(typed, path)

    # Symbols

    def _symbols(self, typed: str, kind: str, path: str, written: str) -> list[Ref]:
        found = (self._named(typed, kind, path, *each) for each in name_and_suffix(written))
        return next(filter(None, found), [])

    def _named(self, typed: str, kind: str, path: str, name: str, suffix: str) -> list[Ref]:
        paths = set(self._files_ending(path)) if path else None
        named = self._snapshot.named(name_key(name.rpartition(".")[2]))
        # Code comes first, then the definitions of schemas and scripts, then mere keys.
        if paths is None:
            code = [each for each in named if self._snapshot.entry(each.ref.path).language]
            if refs := self._among(code, typed, kind, path, name, suffix):
                return refs
        return self._among(named, typed, kind, path, name, suffix) or self._among(
            keys_named(self._snapshot, name, paths), typed, kind, path, name, suffix
        )

    def _among(
        self, named: list[Named], typed: str, kind: str, path: str, name: str, suffix: str
    ) -> list[Ref]:
        paths = set(self._files_ending(path)) if path else None
        groups: dict[str, list[Ref]] = {}
        for each in named:
            is_placed = paths is None or each.ref.path in paths
            is_called = _is_called(each.ref.path, each.name, name) or (
                name.endswith("." + each.name) and self._language(each.ref).has_unnamed_namespaces
            )
            if kind in ("", each.kind) and is_placed and is_called:
                groups.setdefault(f"{each.kind}:{each.ref.path}:{each.name}", []).append(each.ref)
        symbol = self._snapshot.symbol
        if path and (whole := self._normal(path)) in (paths or ()):
            # A full id is never ambiguous.
            exact = {k: refs for k, refs in groups.items() if k.endswith(f":{whole}:{name}")}
            groups = exact or groups
        for key in list(groups):
            # A class's name is not taken to mean its constructor.
            groups.pop(f"function:{key.partition(':')[2]}.{name.rpartition('.')[2]}", None)
        if suffix:
            chosen = {
                k: [r for r in refs if symbol(r).suffix == suffix] for k, refs in groups.items()
            }
            groups = {k: refs for k, refs in chosen.items() if refs} or self._without_suffix(
                typed, suffix, groups
            )
        if len({key.rpartition(":")[2] for key in groups}) == 1:
            defined = {
                k: refs for k, refs in groups.items() if not all(map(self._is_prototype, refs))
            }
            groups = defined or groups
        if len(groups) > 1:
            roles = self._snapshot.roles
            ids = sorted(groups, key=lambda key: roles[groups[key][0].path] is not Role.SOURCE)
            first, second = (roles[groups[key][0].path] is Role.SOURCE for key in ids[:2])
            raise ambiguous(typed, ids, SharedWithTestsError if first and not second else IdError)
        return next(iter(groups.values()), [])

    def _language(self, ref: Ref) -> Language:
        return language_named(self._snapshot.entry(ref.path).language)

    def _is_prototype(self, ref: Ref) -> bool:
        symbol = self._snapshot.symbol(ref)
        return symbol.body_start >= symbol.span[1] and self._language(ref).has_prototypes

    def _without_suffix(
        self, typed: str, suffix: str, groups: dict[str, list[Ref]]
    ) -> dict[str, list[Ref]]:
        """`run()` means `run`, but parameter types that no overload has are a mistake."""
        if suffix == "()" or not groups:
            return groups
        refs = [ref for group in groups.values() for ref in group]
        raise _unknown(typed, [symbol_id(ref.path, self._snapshot.symbol(ref)) for ref in refs])

    # Errors

    def _fail_on_path(self, typed: str, typed_path: str, name: str = "") -> NoReturn:
        path, parts = self._normal(typed_path), self._snapshot.parts
        if path is None:
            text = f"{brief(typed)} is outside the root {self._root}, where paths start;"
            raise IdError((f"{text} write it from there, or use ", Option("root")))
        if path in self._snapshot.stamps:
            reason = self._snapshot.entry(path).problem
            raise IdError(f"{brief(path)} is never served: {reason}")
        if os.path.lexists(os.path.join(self._root, path)):
            if WHOLE_ROOT not in parts and not any(is_within(path, part) for part in parts):
                way_out = Call("index", os.path.join(self._root, path))
                raise IdError((f"{brief(path)} is outside the indexed parts; run ", way_out))
            gaps = (gap for folder, gap in self._snapshot.gaps() if is_within(path, folder))
            cause = next((gap for gap in gaps if gap.is_left_out), _IGNORED)
            raise IdError(f"{brief(path)} is not indexed: {cause}")
        if name:  # its file may have moved
            moved = self._snapshot.named(name_key(name.rpartition(".")[2]))
            if ids := [f"{n.kind}:{n.ref.path}:{n.name}" for n in moved if n.name == name]:
                raise _unknown(typed, list(dict.fromkeys(ids))[:_NEAREST_SHOWN])
        self._fail(typed, typed.rpartition(":")[2] if typed.endswith(typed_path) else path, "")

    def _fail(self, typed: str, name: str, path: str) -> NoReturn:
        if not self._suggests:
            raise _unknown(typed, [])
        parts = () if path else self._snapshot.parts
        from difflib import get_close_matches

        snapshot = self._snapshot
        last_part = posixpath.basename(name)
        stem, dot, ending = last_part.rpartition(".")
        nearby = {
            symbol.short_name: group_id(each, symbol)
            for each in (self._files_ending(path)[:20] if path else ())
            for symbol in snapshot.outline(each).symbols
        }
        ids = [nearby[each] for each in get_close_matches(ending, nearby)]
        texts = [last_part, ending]
        if dot:
            files = {
                posixpath.basename(each): each for each in sorted(snapshot.roles, reverse=True)
            }
            ids += [
                file_id(files[each]) for each in get_close_matches(last_part, files, cutoff=0.8)
            ]
            if any(each.endswith(dot + ending) for each in files):
                texts = [stem]  # `run` in `Nope.run` is worth a search, and `py` in `nope.py` not
        for text in () if ids else dict.fromkeys(texts):
            from context_aware.search.query.hits import Filter  # most ids are found without
            from context_aware.search.query.words import search

            hits = search(
                snapshot, lambda _: [], text, Filter(None, lambda _: True), _NEAREST_SHOWN
            )
            refs = [hit.ref for hit in hits[:_NEAREST_SHOWN] if not hit.ref.is_file]
            ids += [group_id(ref.path, snapshot.symbol(ref)) for ref in refs]
        raise _unknown(typed, list(dict.fromkeys(ids))[:_NEAREST_SHOWN], parts)


def one_subject(
    snapshot: Snapshot, typed: str, targets: list[Target], for_a_folder: str
) -> list[Ref]:
    """A file, or a symbol with its overloads. For lines, the error names what holds them."""
    (ref, lines), problem = targets[0], f"{brief(typed)} is not one symbol or file; "
    if lines:
        from context_aware.search.query.hits import lines_by_symbol

        symbols = snapshot.outline(ref.path).symbols
        holders = sorted(lines_by_symbol(symbols, list(range(lines[0], lines[1] + 1))))
        ids = [symbol_id(ref.path, symbols[at]) for at in holders if at != FILE]
        listed = first_few(ids or [file_id(ref.path)], _NEAREST_SHOWN)
        raise UsageError(f"{problem}name what is used there, or what holds it: {listed}")
    if len({each.ref.path for each in targets}) > 1:
        raise UsageError(problem + for_a_folder)
    return [each.ref for each in targets]


def line_range(typed: str, entry: FileEntry, written: str) -> Target:
    match = re.fullmatch(r"([0-9]{1,18})(?:-([0-9]{1,18}))?", written)
    first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 0 < first <= last:
        raise UsageError(f"{brief(typed)} has a malformed range; write PATH:10-40, from line 1")
    if not entry.has_text:
        raise IdError(f"{brief(entry.path)} is listed by path only ({entry.problem})")
    if first > entry.lines:
        raise IdError(f"{brief(typed)} starts past the end: the file has {entry.lines} lines")
    return Target(Ref(entry.path), (first, min(last, entry.lines)))


def _is_called(path: str, qualified: str, typed: str) -> bool:
    """True for `run`, `Processor.run` and `shop.orders.Processor.run`."""
    module = posixpath.splitext(path)[0].replace("/", ".")
    forms = (qualified, f"{module}.{qualified}", f"{module.rpartition('.')[0]}.{qualified}")
    return any(f".{form}".endswith(f".{typed}") for form in forms)


def ambiguous(typed: str, ids: list[str], kind: type[IdError] = IdError) -> IdError:
    listed = first_few(ids, _CANDIDATES_SHOWN)
    return kind(f"{brief(typed)} is ambiguous; choose one of: {listed}", ids)


def _unknown(typed: str, ids: list[str], parts: Collection[str] = ()) -> IdError:
    """`parts` are what is indexed, if the id may lie outside them."""
    listed = first_few(ids, _CANDIDATES_SHOWN)
    way_out: tuple[str | Call, ...] = (
        (f"nearest: {listed}",) if ids else ("search for it with ", Call("query"))
    )
    if parts and WHOLE_ROOT not in parts:
        only = f"only {brief(', '.join(parts), 100)} is indexed, and "
        way_out = (only, Call("index", "."), " in the root widens that; ", *way_out)
    return IdError((f"unknown id {brief(typed)}; ", *way_out), ids)
