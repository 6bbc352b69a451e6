"""Matches a call on a receiver of unknown type to methods, by their name alone."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from heapq import merge
from itertools import groupby, islice

from context_aware.graph.resolve.resolver import Resolver
from context_aware.languages import language_named
from context_aware.model.facts import NOWHERE
from context_aware.model.ids import Ref
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import name_key

_Method = tuple[Ref, ...]  # with its overloads

_MOST_GUESSES = 4
_MOST_NEARBY, _MOST_TRIED = 4 * _MOST_GUESSES, 8 * _MOST_GUESSES


class _Methods:
    """Those of one name. The tables hold positions in `listed`, in order."""

    def __init__(self, groups: dict[tuple[str, str], list[Ref]]) -> None:
        self.listed = [tuple(refs) for refs in groups.values()]
        self.owners = [qualified.split(".")[-2] for _, qualified in groups]
        self.by_path: dict[str, list[int]] = defaultdict(list)
        self.by_folder: dict[str, list[int]] = defaultdict(list)
        self.by_owner: dict[str, list[int]] = defaultdict(list)
        for at, (path, _) in enumerate(groups):
            self.by_path[path].append(at)
            self.by_folder[posixpath.dirname(path)].append(at)
            self.by_owner[self.owners[at]].append(at)


class Guesses:
    def __init__(self, snapshot: Snapshot, resolver: Resolver) -> None:
        self._snapshot = snapshot
        self._resolver = resolver
        self._methods = cache(self._find_methods)
        self._narrowed = resolver.memo.cached(self._narrow)
        self.of = resolver.memo.cached(self._find)

    def _find(self, path: str, name: str, call: str) -> list[_Method]:
        """The methods of this name that the file plausibly means; none if too many are."""
        view, modules = self._resolver.view(path), self._resolver.modules
        if name in view.language.library_methods:
            return []
        methods = self._methods(name, view.language.family, self._snapshot.entry(path).is_test)

        def is_in_reach(at: int) -> bool:
            """A class in another clone counts if the file names it and imports from that clone."""
            if (clone := modules.clone_of(methods.listed[at][0].path)) == modules.clone_of(path):
                return True
            is_named = methods.owners[at] in view.mentioned_names
            return is_named and clone in modules.imported_clones(path)

        def first_of(*lists: Iterable[int]) -> list[int]:
            in_order = (at for at, _ in groupby(merge(*lists)))
            return list(islice(filter(is_in_reach, in_order), _MOST_TRIED))

        found = first_of(range(len(methods.listed)))
        if len(found) > _MOST_GUESSES:
            owners = methods.by_owner.keys() & view.mentioned_names
            known = [methods.by_path.get(path, []), *(methods.by_owner[each] for each in owners)]
            if len(found) > _MOST_NEARBY:
                found = first_of(*known, methods.by_folder.get(posixpath.dirname(path), ()))
            if len(found) > _MOST_GUESSES:
                found = first_of(*known)
        return self._narrowed(tuple(methods.listed[at] for at in found), call)

    def _narrow(self, groups: tuple[_Method, ...], call: str) -> list[_Method]:
        found = self._topmost([refs for each in groups if (refs := self._callable(each, call))])
        return found if len(found) <= _MOST_GUESSES else []

    def _find_methods(self, name: str, family: str, with_tests: bool) -> _Methods:
        groups: dict[tuple[str, str], list[Ref]] = {}
        for each in self._snapshot.named(name_key(name)):
            if each.name.endswith("." + name) and each.kind != "class":
                entry = self._snapshot.entry(each.ref.path)
                is_same_family = language_named(entry.language).family == family
                if is_same_family and (with_tests or not entry.is_test):
                    groups.setdefault((each.ref.path, each.name), []).append(each.ref)
        return _Methods(groups)

    def _callable(self, refs: _Method, call: str) -> _Method:
        symbols = self._snapshot.outline(refs[0].path).symbols
        symbol = symbols[refs[0].position]
        is_closure = symbol.scope != NOWHERE and symbols[symbol.parent].kind == "function"
        if symbol.is_attribute or self._resolver.extensions.is_one(refs[0]):
            return ()
        return () if is_closure else self._resolver.classes.fitting(refs, call)

    def _topmost(self, groups: list[_Method]) -> list[_Method]:
        """Drops the overrides of methods that are in the list themselves."""
        owners = {refs: Ref(refs[0].path, self._snapshot.symbol(refs[0]).parent) for refs in groups}
        known = set(owners.values())
        return [
            refs
            for refs, owner in owners.items()
            if owner.is_file or known.isdisjoint(self._resolver.classes.lineage(owner)[1:])
        ]
