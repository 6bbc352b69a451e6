"""Finds what a bare name means at some place: a local, a member, an import, a neighbour."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from context_aware.graph.file_view import Declaration, FileView
from context_aware.graph.values import (
    OUTSIDE,
    UNKNOWN_VALUE,
    Class,
    Found,
    Function,
    Instance,
    Outside,
    Super,
    Value,
)
from context_aware.languages import language_named
from context_aware.model.facts import (
    CALL,
    LITERAL,
    UNKNOWN,
    WILDCARD,
    Binding,
    Import,
    Reach,
    Written,
)
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

if TYPE_CHECKING:
    from context_aware.graph.resolver import Resolver

_MOST_GLOBAL_NAMESAKES = 3


class Names:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def look_up(self, view: FileView, name: str, offset: int, following: str) -> list[Value]:
        resolver, language = self._resolver, view.language
        if name in (UNKNOWN, LITERAL):
            return [OUTSIDE if name == LITERAL else UNKNOWN_VALUE]
        if name in language.self_names + language.class_names + language.super_names:
            return self._receiver(view, name, offset)

        is_method = language.methods_have_own_names and language.members_in_scope
        is_method = is_method and following.startswith(CALL)
        scope_start, declarations = view.visible(name, offset, with_locals=not is_method)
        if found := self._member_in_scope(view, name, offset, following, scope_start):
            return found
        if declarations:
            return resolver.classes.narrowed(self.declared(view, declarations, offset), following)
        if found := self._from_elsewhere(view, name, offset, following):
            return resolver.classes.narrowed(found, following)
        if name in language.builtins:
            return [OUTSIDE]
        may_be_module = language.has_rooted_paths and following and not is_method
        if may_be_module and (found := resolver.modules.find(view, name)):
            return found
        return [Outside(name) if may_be_module and name.islower() else Outside("", name)]

    def declared(self, view: FileView, found: Sequence[Declaration], offset: int) -> list[Value]:
        refs = tuple(Ref(view.path, each) for each in found if isinstance(each, int))
        values: list[Value] = [Found(refs)] if refs else []
        imports = [each for each in found if isinstance(each, Import)]
        for each in imports:
            values += self._resolver.modules.imported(view, each)
        # `const a = require("a")` is an import, not also a local.
        bindings = [] if imports else [each for each in found if isinstance(each, Binding)]
        earlier = [each for each in bindings if not each.values or each.values[0].offset < offset]
        return values + self.bound(view.path, earlier or bindings)

    def bound(self, path: str, bindings: Sequence[Binding]) -> list[Value]:
        declared = [each for each in bindings if each.is_declared]
        return [
            value
            for each in declared or bindings
            for value in self._resolver.evaluate(path, each.values) or [UNKNOWN_VALUE]
        ]

    def _receiver(self, view: FileView, name: str, offset: int) -> list[Value]:
        start, classes = next(self._classes_around(view, offset), (0, []))
        if not classes:
            return [UNKNOWN_VALUE]
        language = view.language
        is_unnamed = view.visible(language.self_names[0], offset, with_locals=True)[0] == start
        form = Class if name in language.class_names else Instance
        classes = [Class(each.refs[0]) if isinstance(each, Function) else each for each in classes]
        if name in language.super_names and not is_unnamed:
            return [Super(each.ref) if isinstance(each, Class) else each for each in classes]
        return [form(each.ref) if isinstance(each, Class | Instance) else each for each in classes]

    def _classes_around(self, view: FileView, offset: int) -> Iterator[tuple[int, list[Value]]]:
        """From the inside out, each after the offset where it starts."""
        start, unnamed = view.visible("".join(view.language.self_names[:1]), offset, True)
        for position, symbol in view.around(offset):
            if unnamed and start > symbol.span[0]:
                yield start, self.declared(view, unnamed, offset)
                unnamed = []
            if offset >= symbol.body_start if symbol.is_type else view.is_object(position):
                yield symbol.span[0], [Class(Ref(view.path, position))]
            if symbol.owner and offset != symbol.span[0]:
                owner = Written(symbol.owner, symbol.span[0])
                yield symbol.span[0], self._resolver.evaluate(view.path, [owner])

    def _member_in_scope(
        self, view: FileView, name: str, offset: int, following: str, hidden_from: int
    ) -> list[Value]:
        """A member of a class around the offset, unless a nearer declaration hides it."""
        if view.language.members_in_scope:
            for start, classes in self._classes_around(view, offset):
                if start <= hidden_from > 0:
                    break
                for each in classes:
                    if isinstance(each, Class | Instance) and (
                        found := self._resolver.classes.member(each.ref, name, following)
                    ):
                        return [] if self._is_constructor(found[0], name) else found
        elif view.language.class_body_sees_members:
            for position, symbol in view.around(offset):
                if symbol.span[0] <= hidden_from > 0:
                    break
                if symbol.kind != "variable" and offset >= symbol.body_start:
                    members = view.members.get((position, name), ()) if symbol.is_type else ()
                    set_by_now = [at for at in members if view.symbols[at].span[1] <= offset]
                    refs = tuple(Ref(view.path, at) for at in set_by_now)
                    return [Found(refs)] if refs else []
        return []

    def _is_constructor(self, member: Value, name: str) -> bool:
        """Its bare name means the class."""
        if not isinstance(member, Found):
            return False
        symbol = self._resolver.facts.symbol(member.refs[0])
        return symbol.kind == "function" and symbol.name.split(".")[-2:] == [name, name]

    def _from_elsewhere(
        self, view: FileView, name: str, offset: int, following: str
    ) -> list[Value]:
        modules, language = self._resolver.modules, view.language
        neighbours = modules.in_own_package(view, name) if language.has_packages else []
        if neighbours and UNKNOWN_VALUE not in neighbours:
            return neighbours
        if found := modules.from_wildcards(
            view, view.imports_as(WILDCARD, offset), name, following
        ):
            return found
        if neighbours:  # in another clone
            return neighbours
        if language.has_global_names and name not in language.builtins:
            return self._resolver.once(
                ("global", view.path, name), lambda: self._global(view, name)
            )
        return []

    def _global(self, view: FileView, name: str) -> list[Value]:
        """Definitions before mere declarations, source before tests, and the nearest of those."""
        facts, language = self._resolver.facts, view.language
        if view.language.has_open_classes:
            parts = self._resolver.classes.main_part(name, view)
            return [Found(parts)] if parts else []

        def nearest(reach: Reach) -> dict[str, list[Ref]]:
            by_file: dict[str, list[Ref]] = {}
            for each in facts.named_globally(name_key(name), reach):
                bare = (
                    each.name.rpartition(".")[2] if language.has_global_enumerators else each.name
                )
                entry = facts.entry(each.ref.path)
                if bare == name and language_named(entry.language).family == language.family:
                    by_file.setdefault(each.ref.path, []).append(each.ref)
            distances = {path: self._distance(view.path, path) for path in by_file}
            least = min(distances.values(), default=None)
            return {path: refs for path, refs in by_file.items() if distances[path] == least}

        declared = nearest(Reach.DECLARATION)
        by_file = nearest(Reach.DEFINITION) or declared or nearest(Reach.PRIVATE)
        if len(by_file) > _MOST_GLOBAL_NAMESAKES:
            return [UNKNOWN_VALUE]
        # A function's prototype has its callers too, and often its documentation.
        for path, (first, *_) in list(declared.items())[:1]:
            if facts.symbol(first).kind == "function":
                by_file.setdefault(path, [first])
        return [Found(tuple(group), is_certain=False) for group in by_file.values()]

    def _distance(self, user: str, path: str) -> tuple[bool, bool, int]:
        clone_of, is_test = (
            self._resolver.modules.clone_of,
            self._resolver.facts.entry(path).is_test,
        )
        shared = posixpath.commonprefix([path.split("/"), user.split("/")])
        return clone_of(path) != clone_of(user), is_test, -len(shared)
