"""Follows imports, re-exports and packages to definitions."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.scopes import Declaration, Declarations
from context_aware.graph.resolve.tree import IndexedTree
from context_aware.graph.resolve.values import (
    UNKNOWN_VALUE,
    Class,
    Found,
    Imported,
    Instance,
    Object,
    Outside,
    Value,
)
from context_aware.graph.resolve.wildcards import Wildcards
from context_aware.languages import language_named
from context_aware.languages.core.language import Language, Module
from context_aware.model.facts import (
    DEFAULT_EXPORT,
    EXPORTED,
    TEMPLATE,
    WHOLE_MODULE,
    WILDCARD,
    Import,
    Role,
)
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

_FEW_WILDCARDS = 16  # so many are just asked in turn


class Modules:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        tree = resolver.tree
        self._clones = tree if isinstance(tree, IndexedTree) and tree.has_clones else None
        self.imported_clones = resolver.memo.cached(self._imported_clones)
        self._wildcards = cache(partial(Wildcards, resolver))

    def clone_of(self, path: str) -> str:
        return self._clones.clone_of(path) if self._clones else ""

    def _imported_clones(self, path: str) -> set[str]:
        """Those that a file's imports lead to."""
        view, places = self._resolver.view(path), []
        for statement in view.outline.imports:
            modules = self.find(view, statement.module) if statement.module else []
            for value in (*modules, *self.imported(view, statement)):
                if isinstance(value, Found):
                    places.append(value.refs[0].path)
                elif isinstance(value, Imported):  # a package that is a folder is named by its path
                    file, _, package = value.module
                    places.append(file or (package or "").partition("/")[2])
        return set(map(self.clone_of, filter(None, places)))

    def find(self, view: FileView, name: str) -> list[Value]:
        """The module that a file means by a name; none if it is outside."""
        language = view.language
        if name.startswith(TEMPLATE):
            return self._template(view, name.removeprefix(TEMPLATE))
        if self._clones:
            return _with_unknown([*self._clones.across_clones.find(language, name, view.path)])
        module = language.find_module(name, view.path, self._resolver.tree)
        return [Imported(module, language.name)] if module else []

    def _template(self, view: FileView, name: str) -> list[Value]:
        """A name that fits no file may be no template's at all, so it is not a library's either."""
        from context_aware.languages.templates.links import find

        tree = self._resolver.tree
        if not isinstance(tree, IndexedTree):
            return [UNKNOWN_VALUE]
        paths, is_certain = find(name, view.path, tree.files_with_stem)
        found: list[Value] = [
            Imported(Module(path), view.language.name, is_certain=is_certain)
            for path in paths
            if self.clone_of(path) == self.clone_of(view.path)
        ]
        return _with_unknown(found) or [UNKNOWN_VALUE]

    def inside(self, module: Imported, path: str) -> list[Value]:
        """An export, or a member of one."""
        first, *names = path.split(".")
        values = self.export(module, first)
        for name in names:
            holders = self._resolver.contents(values) if values else []
            values = [new for old in holders for new in self._inside(old, name)]
        return values

    def imported(self, view: FileView, statement: Import) -> list[Value]:
        return self._resolver.once((view.path, statement), lambda: self._import(view, statement))

    def _import(self, view: FileView, statement: Import) -> list[Value]:
        resolver, language = self._resolver, view.language
        if statement.values:
            values = _unaliased(resolver.named(view.path, statement.values))
            return _as_guesses(values) if UNKNOWN_VALUE in values else values
        names = statement.member.split(".") if statement.member else []
        values = []
        if not statement.module:
            # Looked for in this file. A name that is not here may be another package's.
            first, *names = names
            start, _ = statement.scope
            found = [each for each in view.visible(first, start, False)[1] if each != statement]
            if not found and language.follows_aliases:
                found = [each for each in view.visible(first, start, True)[1] if each != statement]
            values = _unaliased(
                resolver.names.declared(view, Declarations(view.path, found), start)
            )
            statement = Import("", first, ".".join(names))
        outside = Outside(statement.module, statement.member)
        if not values:
            values = self.find(view, statement.module)
        # An included header exports nothing in place of itself, and may be huge to open.
        if not names and values and isinstance(values[0], Imported) and not language.has_prototypes:
            whole = self._defined(values[0], EXPORTED + WHOLE_MODULE)
            return (whole if values[0].is_certain else _as_guesses(whole)) or values
        for name in names:
            holders = resolver.contents(values) if values else []
            values = [new for old in holders for new in self._inside(old, name)]
        if language.imports_extensions and names:
            holder = ".".join([statement.module, *names[:-1]])
            values = values + resolver.extensions.declared_in(view, holder, names[-1])
        values = resolver.packages.usable(view, values)
        if not values and self._clones and language.has_namespace_packages and statement.module:
            values = self.find(view, str(outside)) if names else []
        return values or [outside]

    def _inside(self, value: Value, name: str, following: str | None = None) -> list[Value]:
        """What can be imported from a module or a class."""
        if isinstance(value, Imported):
            return self.export(value, name, following)
        if isinstance(value, Outside):
            return [value.dot(name)] if following is None else []
        if isinstance(value, Class | Instance):
            return self._resolver.classes.member(value.ref, name, following)
        if isinstance(value, Object):
            return self._resolver.compounds.member(value, name, following or "")
        return [value] if value == UNKNOWN_VALUE and following is None else []

    def export(self, imported: Imported, name: str, following: str | None = None) -> list[Value]:
        values = self._export(imported, name, following)
        return values if imported.is_certain else _as_guesses(values)

    def _export(self, imported: Imported, name: str, following: str | None) -> list[Value]:
        resolver, language = self._resolver, language_named(imported.language)
        values = resolver.once((imported, name), lambda: self._find_export(imported, name))
        # A function and a module may share a name; only the module has something after it.
        wants_module = (
            following is not None and following.isidentifier() and language.has_rooted_paths
        )
        if values and not (wants_module and all(self._is_function(each) for each in values)):
            return resolver.classes.narrowed(values, following)
        if inner := language.submodule(imported.module, name, resolver.tree):
            return [Imported(inner, language.name, imported.clone)]
        if name == DEFAULT_EXPORT:  # of a module that has none, it is the module
            return self._defined(imported, EXPORTED + WHOLE_MODULE) or [imported]
        return values

    def _is_function(self, value: Value) -> bool:
        return (
            isinstance(value, Found)
            and self._resolver.facts.symbol(value.refs[0]).kind == "function"
        )

    def _find_export(self, imported: Imported, name: str) -> list[Value]:
        module = imported.module
        if module.package is not None:
            language = language_named(imported.language)
            return self._in_package(module.package, name, language, imported.clone)
        if found := self._defined(imported, EXPORTED + name) or self._defined(imported, name):
            return found
        if (view := self._view_of(module)) is None or name == DEFAULT_EXPORT:
            return []
        return (
            self.from_wildcards(view, EXPORTED + WILDCARD, 0, name, None)
            or self.from_wildcards(view, WILDCARD, 0, name, None)
            or self._in_whole_export(view, imported, name)
        )

    def _in_whole_export(self, view: FileView, imported: Imported, name: str) -> list[Value]:
        """A member of the value that a module exports in place of itself."""
        resolver = self._resolver
        whole = self._defined(imported, EXPORTED + WHOLE_MODULE)
        holders = resolver.contents(whole) if whole else []
        values = [each for holder in holders for each in resolver.step(view, holder, name, "")]
        is_found = any(e != UNKNOWN_VALUE and not isinstance(e, Outside) for e in values)
        return values if is_found else []

    def _view_of(self, module: Module) -> FileView | None:
        has_code = module.file and self._resolver.facts.entry(module.file).language
        return self._resolver.view(module.file) if has_code else None

    def _defined(self, imported: Imported, name: str) -> list[Value]:
        if (view := self._view_of(imported.module)) is None:
            return []
        if not (found := view.visible(name, 0, with_locals=False)[1]):
            return []
        found = Declarations(
            view.path, (each for each in found if self._is_offered(view, each, name))
        )
        values = self._resolver.names.declared(view, found, 0)
        # A name that is here but cannot be followed must not pass for a library's.
        return _with_unknown([each for each in values if each != UNKNOWN_VALUE] or values)

    def _is_offered(self, view: FileView, declaration: Declaration, name: str) -> bool:
        if not isinstance(declaration, Import) or name.startswith(EXPORTED):
            return True
        if not view.language.exports_its_imports:
            return False
        # In a package's own file, `from . import a` is no definition: `a` is a submodule.
        source = declaration.module if declaration.member == name else ""
        found = self.find(view, source) if source else ()
        return not any(isinstance(e, Imported) and e.module.file == view.path for e in found)

    def in_own_package(self, view: FileView, name: str) -> list[Value]:
        """Another clone may have a package of the same name by chance."""
        package, clone = view.outline.package, self.clone_of(view.path)
        values = self._in_package(package, name, view.language, clone)
        values = self._resolver.packages.usable(view, values)
        first = values[0] if values else None
        if isinstance(first, Found) and self.clone_of(first.refs[0].path) != clone:
            return _as_guesses(values) if package and name not in view.language.builtins else []
        return values

    def _in_package(self, package: str, name: str, language: Language, clone: str) -> list[Value]:
        def answer() -> list[Value]:
            facts = self._resolver.facts
            refs = [
                each.ref
                for each in facts.named_in_package(name_key(name), package)
                if each.name == name
                and language_named(facts.entry(each.ref.path).language).family == language.family
            ]
            refs, is_certain = self.nearest(refs, clone)
            found: list[Value] = [Found(tuple(g)) for _, g in groupby(refs, lambda ref: ref.path)]
            return found if is_certain else _as_guesses(found)

        return self._resolver.once(("package", package, name, language.family, clone), answer)

    def nearest(self, refs: list[Ref], clone: str) -> tuple[list[Ref], bool]:
        """A clone's own definitions, or else the others' source; and whether that is certain."""
        if not (tree := self._clones):
            return refs, True
        if own := [ref for ref in refs if tree.clone_of(ref.path) == clone]:
            return own, True
        sources = [ref for ref in refs if tree.role_inside(ref.path) is not Role.TEST]
        return sources or refs, bool(sources)

    def from_wildcards(
        self, view: FileView, alias: str, offset: int, name: str, following: str | None
    ) -> list[Value]:
        statements: Iterable[Import] = (
            self._wildcards(view.path, alias).that_may_bring(name, offset)
            if view.count_of(alias) > _FEW_WILDCARDS
            else view.imports_as(alias, offset)
        )
        for statement in statements:
            values: list[Value] = []  # from several modules, if the build chooses one
            for source in self._resolver.contents(self.imported(view, statement)):
                if isinstance(source, Outside) or source == UNKNOWN_VALUE:
                    continue
                found = self._resolver.packages.usable(view, self._inside(source, name, following))
                if found and not (isinstance(found[0], Imported) and not found[0].module.file):
                    values += found
            if values:
                return values
        return []


def _unaliased(values: list[Value]) -> list[Value]:
    return [replace(each, is_alias=False) if isinstance(each, Found) else each for each in values]


def _as_guesses(values: list[Value]) -> list[Value]:
    return _with_unknown(
        [replace(e, is_certain=False) if isinstance(e, Found | Imported) else e for e in values]
    )


def _with_unknown(values: list[Value]) -> list[Value]:
    """Adds an unknown alternative to a guess, so that nothing reached through it is exact."""
    has_guess = any(isinstance(each, Found | Imported) and not each.is_certain for each in values)
    return [*values, UNKNOWN_VALUE] if has_guess and UNKNOWN_VALUE not in values else values
