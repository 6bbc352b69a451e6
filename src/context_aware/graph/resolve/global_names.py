"""Guesses which file a bare name comes from, in a language where no import tells."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from typing import TYPE_CHECKING

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.values import UNKNOWN_VALUE, Found, Imported, Value
from context_aware.languages import language_named
from context_aware.languages.core.language import Language
from context_aware.model.facts import Reach
from context_aware.model.ids import Ref
from context_aware.repo.files.listing import paths_under
from context_aware.text.terms import name_key

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

_MOST_NAMESAKES = 3
_FEW_FILES = 16  # so many are just compared with each user

_ByFile = dict[str, tuple[Ref, ...]]


class GlobalNames:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._offered = resolver.memo.cached(self._find_offered, most=10_000)
        self._included = resolver.memo.cached(self._find_included, most=100)
        self._best_under = resolver.memo.cached(self._find_best_under, most=10_000)

    def meaning(self, view: FileView, name: str, is_type: bool) -> list[Value]:
        if view.language.has_open_classes:
            parts = self._resolver.classes.main_part(name, view)
            return [Found(parts)] if parts else []
        by_file = self._likeliest(view, name, "class") if is_type else {}
        by_file = by_file or self._likeliest(view, name)
        is_open = len(by_file) > _MOST_NAMESAKES
        by_file = {} if is_open else dict(by_file)
        # A function's prototype has its callers too, and often its documentation.
        prototypes = {} if is_type else self._nearest(view, name, Reach.DECLARATION, "function")
        for path, refs in list(prototypes.items())[:1]:
            by_file.setdefault(path, refs[:1])
        found: list[Value] = [Found(refs, is_certain=False) for refs in by_file.values()]
        return found + [UNKNOWN_VALUE] * is_open

    def rivals(self, view: FileView, name: str) -> Collection[str]:
        """The files that may be meant, if they are too many for `meaning` to name them."""
        language = view.language
        is_global = language.has_global_names and not language.has_open_classes
        by_file = self._likeliest(view, name) if is_global else {}
        return by_file if len(by_file) > _MOST_NAMESAKES else ()

    def _likeliest(self, view: FileView, name: str, kind: str = "") -> _ByFile:
        for reach in (Reach.DEFINITION, Reach.DECLARATION, Reach.PRIVATE):
            if found := self._nearest(view, name, reach, kind):
                return found if kind else self._with_aliases(view, name, found)
        return {}

    def _with_aliases(self, view: FileView, name: str, found: _ByFile) -> _ByFile:
        """An alias has no body, yet defines its name no less than a constant or a macro does."""
        symbol = self._resolver.facts.symbol
        aliases = self._offered(view.language, name, Reach.DECLARATION, "class")
        if aliases and all(symbol(refs[0]).kind == "variable" for refs in found.values()):
            return self._nearest_of(view, aliases | found)
        return found

    def _nearest(self, view: FileView, name: str, reach: Reach, kind: str) -> _ByFile:
        by_file = self._offered(view.language, name, reach, kind)
        clone, folder = self._resolver.modules.clone_of(view.path), view.path
        if len(by_file) > _FEW_FILES and folder in by_file and not self._is_test(folder):
            return {folder: by_file[folder]}
        while len(by_file) > _FEW_FILES and folder:
            folder = posixpath.dirname(folder)
            if best := self._best_under(view.language, name, reach, kind, folder, clone):
                included = by_file.keys() & self._included(view)
                paths = sorted({*best, *included}) if included else ()
                return self._nearest_of(view, {p: by_file[p] for p in paths}) if paths else best
        return self._nearest_of(view, by_file)

    def _find_best_under(
        self, language: Language, name: str, reach: Reach, kind: str, folder: str, clone: str
    ) -> _ByFile:
        """Those in a folder against which nothing speaks, so that its users share one search."""
        by_file, start = self._offered(language, name, reach, kind), posixpath.join(folder, "")
        return {
            path: by_file[path]
            for path in (paths_under(list(by_file), folder) if folder else by_file)
            if self._resolver.modules.clone_of(path) == clone
            if not self._is_test(path) and language.is_in_sight(path, start)
        }

    def _is_test(self, path: str) -> bool:
        return self._resolver.facts.entry(path).is_test

    def _nearest_of(self, view: FileView, by_file: _ByFile) -> _ByFile:
        if len(by_file) < 2:
            return by_file
        distances = {path: self._distance(view, path) for path in by_file}
        least = min(distances.values())
        return {path: refs for path, refs in by_file.items() if distances[path] == least}

    def _distance(self, view: FileView, path: str) -> tuple[bool, bool, bool, int]:
        """In its own clone, no test, in sight, and in a folder nearby."""
        resolver = self._resolver
        is_foreign = resolver.modules.clone_of(path) != resolver.modules.clone_of(view.path)
        is_in_sight = view.language.is_in_sight(path, view.path) or path in self._included(view)
        shared = posixpath.commonprefix([path.split("/"), view.path.split("/")])
        return is_foreign, self._is_test(path), not is_in_sight, -len(shared)

    def _find_offered(self, language: Language, name: str, reach: Reach, kind: str) -> _ByFile:
        facts = self._resolver.facts
        by_file: _ByFile = {}
        for each in facts.named_globally(name_key(name), reach):
            bare = each.name.rpartition(".")[2] if language.has_global_enumerators else each.name
            path = each.ref.path
            is_wanted = bare == name and kind in ("", each.kind)
            if is_wanted and language_named(facts.entry(path).language).family == language.family:
                by_file[path] = (*by_file.get(path, ()), each.ref)
        return by_file

    def _find_included(self, view: FileView) -> set[str]:
        imported = self._resolver.modules.imported
        values = (value for each in view.outline.imports for value in imported(view, each))
        return {each.module.file for each in values if isinstance(each, Imported)}
