"""Which packages a place sees, where they nest and where a build divides them into projects."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.values import Class, Found, Imported, Value
from context_aware.languages.core.language import Module
from context_aware.model.facts import WILDCARD, Import, is_name
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver


class Packages:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._symbol = resolver.facts.symbol
        self._top_level = resolver.memo.cached(self._find_top_level)
        self._imported = resolver.memo.cached(self._find_imported, most=1000)
        self.parts = resolver.memo.cached(self._find_parts)
        self._joined: dict[tuple[str, str, str], list[Ref]] = {}

    def look_up(self, view: FileView, name: str, offset: int, following: str) -> list[Value]:
        """A bare name, from the innermost package outwards, and then through the imports."""
        place = (view, name, self._package_at(view.path, offset), following)
        return self._resolver.once(("nested", *place), lambda: self._find(*place))

    def opened(self, view: FileView, offset: int) -> set[str]:
        """The full names of the packages and classes whose members need no qualifier."""
        package = self._package_at(view.path, offset)
        return {*self._around(view, package), *self._imported(view)}

    def package_of(self, ref: Ref) -> str:
        return self._package_at(ref.path, self._symbol(ref).span[0])

    def holder_of(self, ref: Ref) -> str:
        """The full name of the package or the class in which a definition is written."""
        parent = Ref(ref.path, self._symbol(ref).parent)
        return _joined(self.package_of(ref), "" if parent.is_file else self._symbol(parent).name)

    def can_use(self, view: FileView, ref: Ref) -> bool:
        resolver, language = self._resolver, view.language
        if ref.path == view.path:
            return True
        if resolver.view(ref.path).language.is_private(ref.path, self._symbol(ref)):
            return False
        is_foreign = resolver.modules.clone_of(ref.path) != resolver.modules.clone_of(view.path)
        return is_foreign or language.can_use(view.path, ref.path, resolver.tree)

    def usable(self, view: FileView, values: list[Value]) -> list[Value]:
        """Of a package's definitions of one name, those that a file can use."""
        if not view.language.limits_access:
            return values
        refs = [ref for each in values if isinstance(each, Found) for ref in each.refs]
        if len(refs) == 1 and self.can_use(view, refs[0]):
            return values
        kept = [ref for ref in refs if self.can_use(view, ref)]
        is_certain = all(each.is_certain for each in values if isinstance(each, Found))
        return [*self._found(kept, is_certain), *(e for e in values if not isinstance(e, Found))]

    def _find(self, view: FileView, name: str, package: str, following: str) -> list[Value]:
        resolver, language = self._resolver, view.language
        named = [ref for ref in self._top_level(name, language.name) if self.can_use(view, ref)]
        around = self._around(view, package)
        for outer in around:
            if found := self._in(view, named, {outer}, is_imported=False):
                return found
            if outer and is_name(following) and resolver.tree.has_package(f"{outer}.{name}"):
                module, clone = Module(package=f"{outer}.{name}"), resolver.modules.clone_of
                return [Imported(module, language.name, clone(view.path))]
        shared = language.project_imports(view.path, resolver.tree)
        for statement in shared:
            if statement.alias == name:
                return resolver.modules.imported(view, statement)
        if found := self._in(view, named, self._imported(view)):
            return found
        if found := self._in_imported_classes(view, shared, name, following):
            return found
        # An import inside a package may be relative to it.
        relative = {_joined(outer, each) for outer in around for each in self._imported(view)}
        return self._found([ref for ref in named if self.package_of(ref) in relative], False)

    def _in(
        self, view: FileView, named: list[Ref], packages: set[str], is_imported: bool = True
    ) -> list[Value]:
        """Another clone may have a package of the same name by chance."""
        modules = self._resolver.modules
        clone = modules.clone_of(view.path)
        refs = [ref for ref in named if self.package_of(ref) in packages]
        refs, is_certain = modules.nearest(refs, clone) if refs else (refs, True)
        if refs and not is_imported and modules.clone_of(refs[0].path) != clone:
            return self._found(refs, False) if any(packages) else []
        return self._found(refs, is_certain)

    def _in_imported_classes(
        self, view: FileView, shared: list[Import], name: str, following: str
    ) -> list[Value]:
        resolver = self._resolver

        def classes() -> list[Value]:
            statements = view.imports_as(WILDCARD, 0) + [e for e in shared if e.alias == WILDCARD]
            values = [
                new
                for old in statements
                if self._is_class_somewhere(old.member.rpartition(".")[2] or old.module)
                for new in resolver.modules.imported(view, old)
            ]
            return [new for old in values for new in resolver.contents([old])]

        return [
            member
            for each in resolver.once(("imported classes", view.path), classes)
            if isinstance(each, Class)
            for member in resolver.classes.member(each.ref, name, following)
        ]

    def _is_class_somewhere(self, name: str) -> bool:
        return any(each.kind == "class" for each in self._resolver.facts.named(name_key(name)))

    def _found(self, refs: list[Ref], is_certain: bool) -> list[Value]:
        """The first part of a partial class stands for all."""
        found = [Found(tuple(g), is_certain) for _, g in groupby(refs, lambda ref: ref.path)]
        if len(found) > 1 and set(refs) <= set(self.parts(refs[0])):
            return [found[0], *(replace(each, is_hidden=True) for each in found[1:])]
        return [*found]

    def _find_parts(self, ref: Ref) -> list[Ref]:
        """A class, then its other parts."""
        view, symbol = self._resolver.view(ref.path), self._symbol(ref)
        if not view.language.is_partial(symbol):
            return [ref]
        # A file's project depends on its folder, so the parts there share one search.
        is_private = view.language.is_private(ref.path, symbol)
        place = ref.path if is_private else posixpath.dirname(ref.path)
        if (key := (place, self.package_of(ref), symbol.name)) not in self._joined:
            self._joined[key] = self._joined_to(ref)
        parts = self._joined[key]
        at = bisect_left(parts, ref)
        return [ref, *parts[:at], *parts[at + 1 :]]

    def _joined_to(self, ref: Ref) -> list[Ref]:
        view, symbol = self._resolver.view(ref.path), self._symbol(ref)
        clone_of, is_private = self._resolver.modules.clone_of, view.language.is_private
        return [
            each.ref
            for each in self._resolver.facts.named(name_key(symbol.short_name))
            if (each.name, each.kind) == (symbol.name, "class")
            if (other := self._resolver.view(each.ref.path)).language is view.language
            if view.language.is_partial(part := self._symbol(each.ref))
            if is_private(other.path, part) == is_private(view.path, symbol)
            if self.package_of(each.ref) == self.package_of(ref)
            if clone_of(other.path) == clone_of(view.path)
            if self.can_use(view, each.ref) and self.can_use(other, ref)
        ]

    def _find_top_level(self, name: str, language: str) -> list[Ref]:
        facts = self._resolver.facts
        named = (each.ref for each in facts.named(name_key(name)) if each.name == name)
        return [ref for ref in named if facts.entry(ref.path).language == language]

    def _find_imported(self, view: FileView) -> set[str]:
        shared = view.language.project_imports(view.path, self._resolver.tree)
        statements = (*view.outline.imports, *shared)
        return {_joined(each.module, each.member) for each in statements if each.alias == WILDCARD}

    def _package_at(self, path: str, offset: int) -> str:
        outline = self._resolver.facts.outline(path)
        blocks = outline.namespaces
        return ".".join(blocks.at(offset)) if blocks.starts else outline.package

    def _around(self, view: FileView, package: str) -> list[str]:
        if not view.language.has_nested_packages:
            return [package]
        names = package.split(".") if package else []
        return [".".join(names[:end]) for end in range(len(names), -1, -1)]


def _joined(*names: str) -> str:
    return ".".join(filter(None, names))
