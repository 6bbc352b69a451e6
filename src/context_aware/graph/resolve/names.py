"""Finds what a bare name means at some place: a local, a member, an import, a neighbour."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.memo import Answer
from context_aware.graph.resolve.scopes import Declarations
from context_aware.graph.resolve.values import (
    OUTSIDE,
    UNKNOWN_VALUE,
    Class,
    Found,
    Function,
    Imported,
    Instance,
    Outside,
    Super,
    Value,
    instance_of,
)
from context_aware.languages.core.language import Module
from context_aware.model.facts import (
    CALL,
    CONSTRUCT,
    INSTANCE,
    LITERAL,
    UNKNOWN,
    WILDCARD,
    Binding,
    Written,
    is_name,
)
from context_aware.model.ids import Ref

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

RUN = 16  # assignments, past which those of one name are followed together
_MOST_VALUES = 64  # of one name; the others count as unknown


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
        is_type = language.types_have_own_names and following == INSTANCE
        scope_start, declarations = view.visible(name, offset, not (is_method or is_type))
        is_local = language.locals_hide_members and bool(declarations.bindings)
        found = (
            [] if is_local else self._member_in_scope(view, name, offset, following, scope_start)
        )
        if found and not (language.checks_calls and self._yields(found[0], name, following)):
            return found
        if language.has_included_names and scope_start <= 0:
            # Headers add to this file's own declarations, which may be in other namespaces.
            found = resolver.namespaces.look_up(view, name, offset, following)
            if found and not (declarations.imports or declarations.bindings):
                return found
        if declarations:
            return resolver.classes.narrowed(self.declared(view, declarations, offset), following)
        if found := self._from_elsewhere(view, name, offset, following):
            return resolver.classes.narrowed(found, following)
        if name in language.builtins:
            is_told_apart = language.has_extensions or language.conversions
            return [Outside(builtin=name) if is_told_apart else OUTSIDE]
        if language.has_untyped_names and not name[0].isupper() and not following.startswith(CALL):
            return [UNKNOWN_VALUE]
        may_be_module = language.has_rooted_paths and following and not is_method
        if may_be_module and (found := resolver.modules.find(view, name)):
            return found
        # A lambda may have a receiver that we do not know.
        if found := self._extension(view, UNKNOWN_VALUE, Written(name, offset), following):
            return found
        return [Outside(name) if may_be_module and name.islower() else Outside("", name)]

    def presumed(self, view: FileView, name: str) -> list[Value]:
        """An instance of the class that a value is named after, as a guess."""
        resolver = self._resolver
        words = re.split("_+", re.sub(r"^(?:[$@]|get(?=[A-Z]))", "", name))
        class_name = "".join(each[:1].upper() + each[1:] for each in words)
        found = resolver.once(
            ("global", view.path, class_name, True),
            partial(resolver.global_names.meaning, view, class_name, True),
        )
        refs = [each.refs[0] for each in found if isinstance(each, Found)]
        symbol, entry = resolver.facts.symbol, resolver.facts.entry
        may_be_test = entry(view.path).is_test
        return [
            Instance(ref)
            for ref in refs
            if symbol(ref).is_type and (may_be_test or not entry(ref.path).is_test)
        ]

    def declared(self, view: FileView, found: Declarations, offset: int) -> list[Value]:
        values: list[Value] = [Found(found.refs)] if found.refs else []
        for each in found.imports:
            values += self._resolver.modules.imported(view, each)
        # `const a = require("a")` is an import, not also a local.
        if found.imports or not found.bindings:
            return values
        count = found.bound_before(offset)
        if typed := [found.bindings[at] for at in found.typed if at < count]:
            return values + self.bound(view.path, typed)
        return values + self._assigned(view, found, count)

    def _assigned(self, view: FileView, found: Declarations, count: int) -> list[Value]:
        """By the first bindings. The uses of a name that is set often share the earlier runs."""
        resolver, start = self._resolver, (count - 1) // RUN * RUN
        earlier = partial(self._assigned, view, found, start)
        values = self.together((found, start), earlier) if start else []
        if not view.language.follows_aliases:
            return values + self.bound(view.path, found.bindings[start:count])
        return values + [
            replace(value, is_alias=True) if isinstance(value, Found) else value
            for each in found.bindings[start:count]
            for value in resolver.named(view.path, each.values) or [UNKNOWN_VALUE]
        ]

    def assigned_to(self, owner: Ref, name: str) -> list[Value]:
        """By the methods of a class, to one of its attributes."""
        bindings = self._resolver.view(owner.path).assigned_to(owner.position, name)
        answer = partial(self.bound, owner.path, bindings)
        return self.together(("set", owner, name), answer) if len(bindings) > RUN else answer()

    def together(self, question: Hashable, answer: Answer) -> list[Value]:
        """The values of many assignments. One that asks for them again gets an unknown one."""

        def first_values() -> list[Value]:
            values = list(dict.fromkeys(answer()))
            return [*values[:_MOST_VALUES], UNKNOWN_VALUE] if values[_MOST_VALUES:] else values

        return self._resolver.once(question, first_values) or [UNKNOWN_VALUE]

    def provided(self, view: FileView, name: str, offset: int) -> list[Value]:
        """The function that a framework calls to fill a parameter of this name."""
        resolver = self._resolver
        around = [Ref(view.path, position) for position, _ in view.around(offset)]

        def candidates() -> Iterator[list[Value]]:
            for ref in around:
                if resolver.facts.symbol(ref).is_type:
                    for owner in resolver.classes.lineage(ref):
                        yield [Found(resolver.classes.own(owner, name))]
            for path in (view.path, *view.language.provider_files(view.path, resolver.tree)):
                yield resolver.modules.export(Imported(Module(path), view.language.name), name)

        for values in candidates():
            refs = [ref for each in values if isinstance(each, Found) for ref in each.refs]
            # One that asks for its own name means the one that it overrides.
            others = (resolver.facts.symbol(ref) for ref in refs if ref not in around)
            if any(map(view.language.is_provider, others)):
                return values
        return []

    def bound(self, path: str, bindings: Sequence[Binding]) -> list[Value]:
        declared = [each for each in bindings if each.is_declared]
        return [
            value
            for each in declared or bindings
            for value in self._resolver.evaluate(path, each.values) or [UNKNOWN_VALUE]
        ]

    def _receiver(self, view: FileView, name: str, offset: int) -> list[Value]:
        start, classes = next(self.classes_around(view, offset), (0, []))
        if not classes:
            return [UNKNOWN_VALUE]
        language = view.language
        own_name = "".join(language.self_names[:1])
        is_unnamed = view.visible(own_name, offset, with_locals=True)[0] == start
        form = Class if name in language.class_names else Instance
        classes = [Class(each.refs[0]) if isinstance(each, Function) else each for each in classes]
        if name in language.super_names and not is_unnamed:
            return [Super(each.ref) if isinstance(each, Class) else each for each in classes]
        return [form(each.ref) if isinstance(each, Class | Instance) else each for each in classes]

    def classes_around(self, view: FileView, offset: int) -> Iterator[tuple[int, list[Value]]]:
        """From the inside out, each after the offset where it starts."""
        start, unnamed = view.visible("".join(view.language.self_names[:1]), offset, True)
        for position, symbol in view.around(offset):
            if unnamed and start > symbol.span[0]:
                yield start, self._resolver.contents(self.declared(view, unnamed, offset))
                unnamed = Declarations()
            if offset >= symbol.body_start if symbol.is_type else view.is_object(position):
                yield symbol.span[0], [Class(Ref(view.path, position))]
            if symbol.owner and offset != symbol.span[0]:
                owner = Written(symbol.owner, symbol.span[0])
                yield symbol.span[0], self._resolver.evaluate(view.path, [owner])
        if unnamed:
            yield start, self._resolver.contents(self.declared(view, unnamed, offset))

    def _member_in_scope(
        self, view: FileView, name: str, offset: int, following: str, hidden_from: int
    ) -> list[Value]:
        """A member of a class around the offset, unless a nearer declaration hides it."""
        if view.language.members_in_scope:
            for start, classes in self.classes_around(view, offset):
                if start <= hidden_from > 0:
                    break
                for each in classes:
                    if isinstance(each, Class | Instance) and (
                        found := self._resolver.classes.member(each.ref, name, following)
                    ):
                        return [] if self._is_constructor(found[0], name) else found
                for each in classes if view.language.has_extensions else ():
                    found = self._extension(
                        view, instance_of(each), Written(name, offset), following
                    )
                    if any(isinstance(value, Found) and value.is_certain for value in found):
                        return found
        elif view.language.class_body_sees_members:
            for position, symbol in view.around(offset):
                if symbol.span[0] <= hidden_from > 0:
                    break
                if symbol.kind != "variable" and offset >= symbol.body_start:
                    members = view.members.get((position, name), ()) if symbol.is_type else ()
                    set_by_now = [
                        at
                        for at in members
                        if view.symbols[at].span[1] <= offset and not view.symbols[at].is_attribute
                    ]
                    refs = tuple(Ref(view.path, at) for at in set_by_now)
                    return [Found(refs)] if refs else []
        return []

    def _extension(
        self, view: FileView, receiver: Value, name: Written, following: str
    ) -> list[Value]:
        """One that is used by its bare name, as only those with an owner can be."""
        language = view.language
        if following == INSTANCE or not (language.has_extensions and language.has_detached_members):
            return []
        if not language.members_in_scope:
            return []
        found = self._resolver.extensions.on(view, receiver, name, following)
        symbol = self._resolver.facts.symbol
        return [each for each in found if isinstance(each, Found) and symbol(each.refs[0]).owner]

    def _yields(self, member: Value, name: str, following: str) -> bool:
        """True if the type is meant where a field has the name of its type, as in `Color Color`."""
        resolver = self._resolver
        if (
            not isinstance(member, Found)
            or (symbol := resolver.facts.symbol(member.refs[0])).is_type
        ):
            return False
        if following == INSTANCE or following.startswith(CONSTRUCT):
            return symbol.kind != "class"
        if not is_name(following) or [e.expression for e in symbol.values] != [
            f"{name}.{INSTANCE}"
        ]:
            return False
        return any(
            resolver.view(ref.path).language.is_static(*map(resolver.facts.symbol, (ref, each.ref)))
            for each in resolver.contents([member])
            if isinstance(each, Instance)
            for ref in resolver.classes.members_named(each.ref, following)
        )

    def _is_constructor(self, member: Value, name: str) -> bool:
        """Its bare name means the class."""
        if not isinstance(member, Found):
            return False
        symbol = self._resolver.facts.symbol(member.refs[0])
        return symbol.kind == "function" and symbol.name.split(".")[-2:] == [name, name]

    def _may_be_inherited(
        self, view: FileView, found: list[Value], offset: int, following: str
    ) -> bool:
        """In `User.Identity`, a class that has no such member gives way to a library's property."""
        classes = self._resolver.classes
        if not found or not is_name(following) or not isinstance(first := found[0], Found):
            return False
        if not self._resolver.facts.symbol(first.refs[0]).is_type:
            return False
        return not classes.members_named(first.refs[0], following) and any(
            isinstance(ancestor, Outside)
            for _, around in self.classes_around(view, offset)
            for each in around
            if isinstance(each, Class)
            for ancestor in classes.ancestors(each.ref)
        )

    def _from_elsewhere(
        self, view: FileView, name: str, offset: int, following: str
    ) -> list[Value]:
        modules, language = self._resolver.modules, view.language
        if language.has_nested_packages:
            found = self._resolver.packages.look_up(view, name, offset, following)
            return (
                [UNKNOWN_VALUE] if self._may_be_inherited(view, found, offset, following) else found
            )
        neighbours = modules.in_own_package(view, name) if language.has_packages else []
        if neighbours and UNKNOWN_VALUE not in neighbours:
            return neighbours
        if found := modules.from_wildcards(view, WILDCARD, offset, name, following):
            return found
        if neighbours:  # in another clone
            return neighbours
        if name not in language.builtins:
            for path, member in language.auto_imports(name, view.path, self._resolver.tree):
                if found := modules.inside(Imported(Module(path), language.name), member):
                    return found
        if language.has_global_names and name not in language.builtins:
            meaning = partial(
                self._resolver.global_names.meaning, view, name, following == INSTANCE
            )
            return self._resolver.once(("global", view.path, name, following == INSTANCE), meaning)
        return []
