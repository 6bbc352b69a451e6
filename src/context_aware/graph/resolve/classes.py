"""Members and supertypes."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.prototypes import members_with_definitions
from context_aware.graph.resolve.values import Class, Found, Instance, Value, erased
from context_aware.model.facts import CALL, CONSTRUCT, Written, stem_of
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

_MANY = 16  # ancestors, parts or namesakes, past which look-ups are shared


class Classes:
    """`following` is an expression's next step, or None to take members of every kind."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._symbol = resolver.facts.symbol
        self._accessors = resolver.memo.cached(self._find_accessors)
        self._by_owner_name = cache(self._find_by_owner_name)
        self._detached = resolver.memo.cached(self._find_detached)
        self._kept_fitting = lru_cache(1000)(self._fitting)
        self._main_part = cache(self._find_main_part)

    def bases(self, ref: Ref) -> list[Value]:
        """The supertypes that a class declares, with those that its file adds to it."""
        values = map(erased, self.written_bases(ref))
        return [Class(each.ref) if isinstance(each, Instance) else each for each in values]

    def written_bases(self, ref: Ref) -> list[Value]:
        """With their type arguments."""
        view, symbol = self._resolver.view(ref.path), self._symbol(ref)
        written = [Written(base, symbol.span[0]) for base in symbol.bases]
        written += (
            Written(each.base, each.span[0])
            for each in view.outline.conformances
            if each.owner == symbol.short_name
        )
        return self._resolver.evaluate(ref.path, written)

    def ancestors(self, ref: Ref) -> list[Value]:
        """Nearest first; those outside the project too. Its own other parts lead."""

        def answer() -> list[Value]:
            parts = self._resolver.packages.parts(ref)
            line: list[Value] = list(map(Class, parts[1:]))
            for base in (each for part in parts for each in self.bases(part)):
                line += [base, *self.ancestors(base.ref)] if isinstance(base, Class) else [base]
            # A shared ancestor comes after all the classes that extend it.
            return [each for each in dict.fromkeys(reversed(line)) if each != Class(ref)][::-1]

        return self._resolver.once(("ancestors", ref), answer)

    def lineage(self, ref: Ref) -> list[Ref]:
        """A class, then its ancestors in the project."""
        return [ref, *(each.ref for each in self.ancestors(ref) if isinstance(each, Class))]

    def member(
        self, ref: Ref, name: str, following: str | None, skip_own: bool = False
    ) -> list[Value]:
        question = ("member", ref, name, following, skip_own)
        return self._resolver.once(question, lambda: self._find(ref, name, following, skip_own))

    def members_named(self, ref: Ref, name: str) -> list[Ref]:
        """A class's own, or else those that it inherits."""
        found = self.member(ref, name, None)
        return [member for value in found if isinstance(value, Found) for member in value.refs]

    def constructors(self, ref: Ref, call: str | None = None) -> list[Ref]:
        class_name = self._symbol(ref).short_name
        language = self._resolver.view(ref.path).language
        name = language.constructor_name(class_name)
        is_inherited = language.inherits_constructors and name != class_name
        own = [each for part in self._resolver.packages.parts(ref) for each in self.own(part, name)]
        found = self.members_named(ref, name) if is_inherited else own
        step = call and call.replace(CONSTRUCT, CALL)
        functions = [each for each in found if self._symbol(each).kind == "function"]
        return [each for each in functions if not step or self._symbol(each).takes(step)]

    def own(self, owner: Ref, name: str, has_owner: bool = False) -> tuple[Ref, ...]:
        """The members of a name in a class's body, or else those that are defined outside it."""
        view = self._resolver.view(owner.path)
        positions = () if has_owner else view.members.get((owner.position, name), ())
        inside = tuple(Ref(owner.path, position) for position in positions)
        if view.language.has_open_classes and not inside:
            return self.main_part(f"{self._symbol(owner).name}.{name}", view)
        if not view.language.has_detached_members or view.language.imports_extensions:
            return inside
        # A part of the caches' keys, since a library knows more as more of its files are read.
        known = len(self._resolver.facts.named(name_key(name)))
        return inside + self._detached(self._symbol(owner).short_name, name, known).get(owner, ())

    def _find_detached(self, owner_name: str, name: str, known: int) -> dict[Ref, tuple[Ref, ...]]:
        """The members of one name that are defined outside the classes of another, by class."""
        found: dict[Ref, tuple[Ref, ...]] = {}
        for ref in self._by_owner_name(name, known).get(owner_name, ()):
            for owner in dict.fromkeys(self.owners_of(ref)):
                found[owner] = (*found.get(owner, ()), ref)
        return found

    def _find_by_owner_name(self, name: str, _known: int) -> dict[str, list[Ref]]:
        found = defaultdict(list)
        for each in self._resolver.facts.named(name_key(name)):
            if each.name.endswith("." + name):
                found[each.name[: -len(name) - 1].rpartition(".")[2]].append(each.ref)
        return found

    def main_part(self, qualified: str, user: FileView) -> tuple[Ref, ...]:
        """Of the files that define a name: source before tests, then the one named after it."""
        clone = self._resolver.modules.clone_of(user.path)
        return self._main_part(qualified, user.language.family, clone)

    def _find_main_part(self, qualified: str, family: str, clone: str) -> tuple[Ref, ...]:
        facts, key = self._resolver.facts, name_key(qualified.rpartition(".")[2])
        clone_of = self._resolver.modules.clone_of
        refs = [
            each.ref
            for each in facts.named(key)
            if each.name == qualified and facts.entry(each.ref.path).language == family
        ]

        refs = [ref for ref in refs if clone_of(ref.path) == clone] or refs

        def rank(path: str) -> tuple[bool, bool, int, str]:
            stem = stem_of(path)
            return facts.entry(path).is_test, name_key(stem) != key, path.count("/"), path

        main = min((ref.path for ref in refs), key=rank, default="")
        return tuple(ref for ref in refs if ref.path == main)

    def owners_of(self, ref: Ref) -> list[Ref]:
        """The class that a member is defined for, if it is defined outside it."""
        symbol = self._symbol(ref)
        if not symbol.owner:
            return []
        *_, last = self._resolver.steps(ref.path, Written(symbol.owner, symbol.span[0]))
        return [each for value in last.values if isinstance(value, Found) for each in value.refs]

    def attribute(self, owner: Ref, name: str, following: str | None = None) -> list[Value]:
        """What a class's methods assign to an attribute."""
        view = self._resolver.view(owner.path)
        if not view.language.sets_attributes:
            return []
        if view.language.methods_have_own_names and (following or "").startswith(CALL):
            name += "()"
        return self._resolver.names.assigned_to(owner, name)

    def narrowed(self, values: list[Value], following: str | None) -> list[Value]:
        """Of each group of namesakes, those that the next step can apply to, if any can."""
        return [
            Found(refs, each.is_certain)
            if isinstance(each, Found)
            and len(each.refs) > 1
            and (refs := self.fitting(each.refs, following))
            else each
            for each in values
        ]

    def grouped(self, refs: tuple[Ref, ...]) -> list[Value]:
        """Members of one name, by their files. A prototype and its definition are one choice."""
        if refs and self._resolver.view(refs[0].path).language.has_prototypes:
            return members_with_definitions(self._resolver.facts, refs)
        return [Found(tuple(group)) for _, group in groupby(refs, key=lambda ref: ref.path)]

    def _find(self, ref: Ref, name: str, following: str | None, skip_own: bool) -> list[Value]:
        if not skip_own and (other := self._stands_in(ref, name)):
            return self.member(other, name, following)
        attributes: list[Value] = []
        overloads: dict[str, list[Ref]] = {}
        set_by_methods: list[Value] = []
        lineage = self.lineage(ref)[len(self._resolver.packages.parts(ref)) if skip_own else 0 :]
        for owner in lineage:
            refs = self.fitting(self.own(owner, name), following)
            if refs and self._symbol(refs[0]).is_attribute:
                # A subclass that sets an attribute again makes no second one.
                set_by_methods.append(Found(refs, is_hidden=bool(set_by_methods)))
                continue
            if refs and (following is None or not self._symbol(refs[0]).parameters):
                return [*self.grouped(refs), *set_by_methods, *attributes]
            # Further up there may be overloads that the nearer class does not override.
            hidden = set(overloads)
            for each in refs:
                if (parameters := self._symbol(each).parameters) not in hidden:
                    overloads.setdefault(parameters, []).append(each)
            attributes = attributes or self.attribute(owner, name, following)
        found = self.grouped(tuple(each for refs in overloads.values() for each in refs))
        found = found or set_by_methods or attributes
        if not found and following and following.startswith(CALL):
            found = [named[name] for named in map(self._accessors, lineage) if name in named][:1]
        return found

    def _stands_in(self, ref: Ref, name: str) -> Ref | None:
        """A class that has the same members of a name, so that a long lineage is read once."""
        parts = self._resolver.packages.parts(ref)
        if len(parts) > _MANY:
            return parts[1] if parts[1] < ref else None
        if len(self.ancestors(ref)) <= _MANY or parts[1:] or len(bases := self.bases(ref)) != 1:
            return None
        view = self._resolver.view(ref.path)
        adds_one = self.own(ref, name) or name in self._accessors(ref)
        adds_one = adds_one or any(view.assigned_to(ref.position, name + e) for e in ("", "()"))
        return bases[0].ref if isinstance(bases[0], Class) and not adds_one else None

    def _find_accessors(self, owner: Ref) -> dict[str, Value]:
        view, found = self._resolver.view(owner.path), dict[str, Value]()
        if view.language.has_accessors:
            for position in (owner.position, *view.children.get(owner.position, ())):
                if (symbol := view.symbols[position]).kind != "function":
                    named = view.language.accessors(symbol, view.symbols[owner.position])
                    for name, kind in named.items():
                        found[name] = Found((Ref(owner.path, position),), accessor=kind)
        return found

    def fitting(self, refs: tuple[Ref, ...], following: str | None) -> tuple[Ref, ...]:
        if following is None or not refs:
            return refs
        return (self._kept_fitting if len(refs) > _MANY else self._fitting)(refs, following)

    def _fitting(self, refs: tuple[Ref, ...], following: str) -> tuple[Ref, ...]:
        fitting = tuple(ref for ref in refs if self._symbol(ref).takes(following))
        is_strict = self._resolver.view(refs[0].path).language.methods_have_own_names
        is_narrowed = is_strict or (fitting and following.startswith(CALL))
        return fitting if is_narrowed and len(fitting) < len(refs) else refs
