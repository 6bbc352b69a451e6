"""Finds a name among the declarations that a file includes, from the nearest namespace outwards."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.includes import Includes
from context_aware.graph.resolve.prototypes import with_definitions
from context_aware.graph.resolve.values import Found, Imported, Outside, Value
from context_aware.languages import language_named
from context_aware.languages.core.language import Module
from context_aware.model.facts import (
    CALL,
    CONSTRUCT,
    INSTANCE,
    NO_PARENT,
    NOWHERE,
    WILDCARD,
    Reach,
    is_name,
)
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

Path = tuple[str, ...]  # of a namespace; the global one is empty


class _Place(NamedTuple):
    """All that a look-up depends on, so that most uses in a file share one answer."""

    file: str
    namespace: Path
    opened: tuple[Path, ...]


class Namespaces:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._symbol = resolver.facts.symbol
        self._includes = Includes(resolver)
        self._named = resolver.memo.cached(self._find_named)
        self._definitions = resolver.memo.cached(self._find_definitions)
        self._namespace_of = resolver.memo.cached(self._find_namespace)

    def look_up(self, view: FileView, name: str, offset: int, following: str) -> list[Value]:
        """A bare name; none if no declaration of it is in sight."""
        found = self._meaning(view, (), name, offset, following)
        return found or self._inner_namespace(view, (), name, following)

    def member(
        self, view: FileView, namespace: Imported, name: str, offset: int, following: str
    ) -> list[Value]:
        """A name after a qualifier, which is kept as it was written until now."""
        qualifier = tuple(filter(None, (namespace.module.package or "").split(".")))
        if namespace.module.package == "":  # the global one, which nothing around us hides
            offset = 0
        return (
            self._meaning(view, qualifier, name, offset, following)
            or self._inner_namespace(view, qualifier, name, following)
            # Its header may come in by a way that we cannot follow.
            or self._resolver.global_names.meaning(view, name, following == INSTANCE)
            or [Outside(".".join(qualifier), name)]
        )

    def _inner_namespace(
        self, view: FileView, qualifier: Path, name: str, following: str
    ) -> list[Value]:
        """A qualifier is a namespace unless the project has a class of its name."""
        found = self._resolver.modules.find(view, name) if is_name(following) else []
        if not found or not name.isidentifier():
            return found
        if any(
            self._symbol(ref).kind == "class" for ref in self._named(name, view.language.family)
        ):
            return []
        return [Imported(Module(package=".".join([*qualifier, name])), view.language.name)]

    def _meaning(
        self, view: FileView, qualifier: Path, name: str, offset: int, following: str
    ) -> list[Value]:
        if not self._named(name, view.language.family):
            return []
        if is_name(following):  # only a type can be a qualifier
            following = INSTANCE if self._resolver.modules.find(view, name) else ""
        place = self._place(view, offset)
        found = self._resolver.once(
            (place, qualifier, name, following),
            lambda: self._find(place, qualifier, name, following),
        )
        if found and isinstance(found[0], Found) and self._is_optional(found[0].refs, view, offset):
            return [replace(e, is_certain=False) if isinstance(e, Found) else e for e in found]
        return found

    def _is_optional(self, refs: tuple[Ref, ...], user: FileView, offset: int) -> bool:
        """True for a stand-in, such as a macro for a function that one platform lacks."""
        resolver, symbol = self._resolver, self._symbol(refs[0])
        if symbol.kind == "class" or len(refs) > 1:
            return False
        blocks = resolver.view(refs[0].path).language.optional_lines(refs[0].path, resolver.tree)
        blocks = [each for each in blocks if symbol.name_line in each]
        if not blocks or refs[0].path != user.path:
            return bool(blocks)
        return not any(use.line in blocks[0] for use in user.uses_in((offset, offset + 1)))

    def _place(self, view: FileView, offset: int) -> _Place:
        namespace = view.outline.namespaces.at(offset)
        for _, symbol in view.around(offset):
            if symbol.owner and offset != symbol.span[0]:  # as in the body of `a::B::f`
                namespace += tuple(symbol.owner.split("."))
        opened = (tuple(each.member.split(".")) for each in view.imports_as(WILDCARD, offset))
        return _Place(view.path, namespace, tuple(opened))

    def _find(self, place: _Place, qualifier: Path, name: str, following: str) -> list[Value]:
        language = self._resolver.view(place.file).language
        named = self._named(name, language.family)
        if following == INSTANCE or following.startswith(CONSTRUCT):
            named = [ref for ref in named if self._symbol(ref).kind == "class"]
        seen = self._in_sight(place.file, named, name)
        if following.startswith(CALL):
            seen = [ref for ref in seen if self._symbol(ref).name == name]  # no enumerators
        refs = next(filter(None, self._by_distance(place, qualifier, seen)), [])
        # An enumerator may need its type's name before it.
        refs = [ref for ref in refs if self._symbol(ref).name == name] or refs
        if not refs:
            return []
        functions = [ref for ref in seen if self._symbol(ref).kind == "function"]
        if following.startswith(CALL) and not qualifier and refs[0] in functions:
            # The namespaces of a call's arguments are searched too, and we do not know those.
            refs += (ref for ref in functions if ref not in refs)
        refs = list(self._resolver.classes.fitting(tuple(refs), following))
        if any(self._symbol(ref).kind == "class" for ref in refs):
            found: list[Value] = [Found(tuple(g)) for _, g in groupby(refs, lambda r: r.path)]
            return found
        homes = set(map(self._namespace_of, refs))
        if language.hides_namespace(refs[0].path, self._resolver.tree):
            homes |= {
                written[:1] + home for home in homes for written in (qualifier, place.namespace)
            }
        is_defined = all(self._symbol(ref).reach is Reach.DEFINITION for ref in refs)
        defined = [] if is_defined else self._definitions(name, language.family)
        linked = [ref for ref in defined if ref not in refs and self._is_defined_in(ref, homes)]
        return with_definitions(self._resolver.facts, refs, linked)

    def _is_defined_in(self, ref: Ref, homes: set[Path]) -> bool:
        qualifier = tuple(filter(None, self._symbol(ref).owner.split(".")))
        home = self._namespace_of(ref) + qualifier
        # In `void b::f() {}`, an opened namespace may hold `b`.
        return any(e[-len(home) :] == home for e in homes) if qualifier else self._is_in(ref, homes)

    def _in_sight(self, user: str, named: list[Ref], name: str) -> list[Ref]:
        seen = [ref for ref in named if self._includes.sees(user, ref.path)]
        homes = set(map(self._namespace_of, seen))
        return seen + [
            ref
            for ref in named
            if self._symbol(ref).kind == "class" and (home := self._namespace_of(ref)) not in homes
            if self._includes.announces(user, ".".join([*home, name]))
        ]

    def _by_distance(self, place: _Place, qualifier: Path, refs: list[Ref]) -> Iterator[list[Ref]]:
        """Those in each namespace that the name may be in, the nearest first."""
        around = [place.namespace[:end] for end in range(len(place.namespace), -1, -1)]
        opened = [outer + inner for outer in around for inner in place.opened]
        for outer in around:
            # What is opened counts as declared where it and this place have a namespace in common.
            homes = [outer, *(e for e in opened if _common(e, place.namespace) == outer)]
            wanted = {home + qualifier for home in homes}
            yield [ref for ref in refs if self._is_in(ref, wanted)]

    def _is_in(self, ref: Ref, namespaces: set[Path]) -> bool:
        if (home := self._namespace_of(ref)) in namespaces:
            return True
        language = self._resolver.view(ref.path).language
        is_inside = any(each[1:] == home for each in namespaces)
        return is_inside and language.hides_namespace(ref.path, self._resolver.tree)

    def _find_named(self, name: str, family: str) -> list[Ref]:
        """Those that are in a namespace, and not in a class or a function."""
        facts = self._resolver.facts
        return [
            each.ref
            for each in facts.named(name_key(name))
            if each.name.rpartition(".")[2] == name and each.name.count(".") < 2
            if language_named(facts.entry(each.ref.path).language).family == family
            if each.name == name or (each.kind == "variable" and self._is_enumerator(each.ref))
        ]

    def _find_definitions(self, name: str, family: str) -> list[Ref]:
        """The functions that the linker may join to a prototype."""
        facts = self._resolver.facts
        return [
            each.ref
            for each in facts.named(name_key(name))
            if each.kind == "function" and each.name.rpartition(".")[2] == name
            if (language := language_named(facts.entry(each.ref.path).language)).family == family
            if (symbol := self._symbol(each.ref)).has_body and symbol.parent == NO_PARENT
            if not language.is_private(each.ref.path, replace(symbol, name=name))
        ]

    def _is_enumerator(self, ref: Ref) -> bool:
        return self._symbol(ref).scope != NOWHERE and not self._symbol(ref).is_local

    def _find_namespace(self, ref: Ref) -> Path:
        return self._resolver.facts.outline(ref.path).namespaces.at(self._symbol(ref).span[0])


def _common(one: Path, other: Path) -> Path:
    pairs = enumerate(zip(one, other, strict=False))
    return one[: next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))]
