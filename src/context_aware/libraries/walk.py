"""Follows a dotted name through re-exports and supertypes, from one library into the next."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from context_aware.graph.resolve.values import (
    Class,
    Found,
    Function,
    Imported,
    Instance,
    Outside,
    Value,
    erased,
)
from context_aware.libraries.answers import Absence, wildcard_sources
from context_aware.libraries.ecosystem import STUB_SUFFIXES, Ecosystem, Entrance, Library, names_in
from context_aware.libraries.library_index import LibraryIndex
from context_aware.model.facts import DEFAULT_EXPORT, EXPORTED, NO_PARENT, WHOLE_MODULE
from context_aware.model.ids import Ref

_CALLED = "()"
_MOST_CROSSINGS = 10


class Place(NamedTuple):
    library_index: LibraryIndex
    refs: tuple[Ref, ...]  # namesakes, or one file; or one folder, if the path ends in a slash


class Walk:
    def __init__(self, ecosystem: Ecosystem) -> None:
        self._ecosystem = ecosystem
        self._under_way: list[object] = []  # so that a circle ends
        self.index_of = cache(partial(LibraryIndex, ecosystem))

    def find(
        self, name: Outside, wildcards: Iterable[Outside], home: str, importer: Library | None
    ) -> tuple[list[Place], Absence | None]:
        """A name with no module is looked for in the `wildcards`."""
        if not name.module:
            sources = (*wildcards, *self._ecosystem.implicit_imports)
            found = (self.find(each.dot(name.member), (), home, importer)[0] for each in sources)
            return _first(found), None
        if (name, importer) in self._under_way or len(self._under_way) >= _MOST_CROSSINGS:
            return [], None
        self._under_way.append((name, importer))
        places: list[Place] = []
        absence = None
        for entrance in self._ecosystem.entrances(name, home, importer):
            if not isinstance(entrance, Entrance):
                absence = absence or entrance
                continue
            start = Imported(entrance.module, self._ecosystem.language)
            if places := self.follow(self.index_of(entrance.library), [start], entrance.names):
                break
        self._under_way.pop()
        return places, None if places else absence

    def follow(self, index: LibraryIndex, values: list[Value], names: list[str]) -> list[Place]:
        if not names:
            return self._places(index, values)
        # An alias may have members of its own, as a Go type that is a map does.
        refs = (ref for each in values if isinstance(each, Found) for ref in each.refs)
        types: list[Value] = [Class(ref) for ref in refs if index.symbol(ref).kind == "class"]
        meanings = dict.fromkeys([*types, *map(erased, index.resolver.contents(values))])
        return _first(self._step(index, each, names) for each in meanings)

    def leave(
        self, index: LibraryIndex, path: str, name: Outside
    ) -> tuple[list[Place], Absence | None]:
        """For a name that a library's file takes from outside that library."""
        if not name.module and (places := self._in_blocks(index, path, names_in(name.member))):
            return places, None
        wildcards = wildcard_sources(index.resolver, path) if path else ()
        return self.find(name, wildcards, index.library.home, index.library)

    def _step(self, index: LibraryIndex, value: Value, names: list[str]) -> list[Place]:
        name, *rest = names
        match value:
            case Outside(module, member):
                return self.leave(index, "", Outside(module, _joined(member, names)))[0]
            case Imported():
                return _first(self._exports(index, value, names))
            case Class(ref) if name == _CALLED and index.symbol(ref).is_type:
                return self.follow(index, [Instance(ref)], rest)
            case Class(ref) | Instance(ref) if name != _CALLED:
                return self._member(index, ref, names)
            case Function(refs):
                if own := index.resolver.classes.own(refs[0], name, has_owner=True):
                    return self.follow(index, [Found(own)], rest)
                # The project's resolver takes a capitalised function for a class.
                if name == _CALLED or index.symbol(refs[0]).short_name[:1].isupper():
                    evaluate = index.resolver.evaluate
                    results = [v for r in refs for v in evaluate(r.path, index.symbol(r).values)]
                    return self.follow(index, results, rest if name == _CALLED else names)
        return []

    def _exports(
        self, index: LibraryIndex, imported: Imported, names: list[str]
    ) -> Iterator[list[Place]]:
        """Each way in which a module may offer a name."""
        resolver, path = index.resolver, imported.module.file
        name, *rest = names
        if path and not index.entry(path).language:
            return
        whole = self._whole(index, imported)
        if name == DEFAULT_EXPORT and whole:
            yield self.follow(index, whole, rest)
        yield self.follow(index, resolver.modules.export(imported, name, "".join(rest[:1])), rest)
        if whole:
            yield self.follow(index, whole, names)
        yield self._in_blocks(index, path, names)
        for source in self._wildcards(index, path, set()) if path else ():
            yield self._step(index, source, names)

    def _in_blocks(self, index: LibraryIndex, path: str, names: list[str]) -> list[Place]:
        """What `declare module "fs" {...}` or `global {...}` holds looks like a block's locals."""
        question = (index, path, names[:1])
        if not path.endswith(STUB_SUFFIXES) or not names or question in self._under_way:
            return []
        positions = index.resolver.view(path).members.get((NO_PARENT, names[0]), ())
        refs = tuple(Ref(path, each) for each in positions)
        self._under_way.append(question)
        places = self.follow(index, [Found(refs)], names[1:]) if refs else []
        self._under_way.pop()
        return places

    def _whole(self, index: LibraryIndex, imported: Imported) -> list[Value]:
        """The value that a module exports in place of itself."""
        if not (path := imported.module.file) or not index.entry(path).language:
            return []
        view = index.resolver.view(path)
        statements = [e for e in view.outline.imports if e.alias == EXPORTED + WHOLE_MODULE]
        values = [v for each in statements[:1] for v in index.resolver.modules.imported(view, each)]
        return [each for each in values if not isinstance(each, Imported)]

    def _wildcards(self, index: LibraryIndex, path: str, seen: set[str]) -> Iterator[Outside]:
        """Also those of the library's own files that it takes every name from."""
        seen.add(path)
        yield from wildcard_sources(index.resolver, path)
        view = index.resolver.view(path)
        for statement in (each for each in view.outline.imports if each.alias.endswith("*")):
            for value in index.resolver.modules.imported(view, statement):
                other = value.module.file if isinstance(value, Imported) else ""
                if other and other not in seen and index.entry(other).language:
                    yield from self._wildcards(index, other, seen)

    def _member(self, index: LibraryIndex, owner: Ref, names: list[str]) -> list[Place]:
        classes = index.resolver.classes
        name, *rest = names
        # How it is called is not known, so every overload counts, the inherited ones too.
        has_overloads = index.resolver.view(owner.path).language.has_overloads
        values = classes.member(owner, name, _CALLED) if has_overloads else []
        if values := values or classes.member(owner, name, None) or _held(index, owner, name):
            if rest or any(isinstance(each, Found) for each in values):
                return self.follow(index, values, rest)
            return [Place(index, (owner,))]  # a field that a parameter declares has no id
        return _first(
            self.leave(index, ref.path, Outside(base.module, _joined(base.member, names)))[0]
            for ref in classes.lineage(owner)
            for base in classes.bases(ref)
            if isinstance(base, Outside) and str(base)
        )

    def _places(self, index: LibraryIndex, values: list[Value]) -> list[Place]:
        if found := [each for each in values if isinstance(each, Found) and not each.is_hidden]:
            return [Place(index, _unaliased(index, each)) for each in found]
        for value in values:
            if isinstance(value, Imported):
                file, folder, package = value.module
                folder = folder or (package or "").strip("/")
                folder = folder if index.has_folder(folder) else folder.replace(".", "/")
                whole = self._places(index, self._whole(index, value))
                return whole or [Place(index, (Ref(file or folder + "/"),))]
            is_named = isinstance(value, Outside) and value.module and not value.is_instance
            if is_named and (places := self._step(index, value, [""])):
                return places
        return []


def _held(index: LibraryIndex, namespace: Ref, name: str) -> list[Value]:
    """A variable of a namespace, whose body was read as a block."""
    symbol, view = index.symbol(namespace), index.resolver.view(namespace.path)
    if not symbol.is_namespace:
        return []
    start, found = view.visible(name, last := symbol.span[1] - 1, with_locals=True)
    return index.resolver.names.declared(view, found, last) if start > symbol.span[0] else []


def _unaliased(index: LibraryIndex, found: Found) -> tuple[Ref, ...]:
    """`randint = _instance.randint` says less than the method does."""
    symbols = [index.symbol(ref) for ref in found.refs]
    if all(each.kind == "variable" for each in symbols):
        match index.resolver.contents([found]):
            case [Function(refs)]:
                return refs
            case [Class(ref)] if not symbols[0].is_declared:
                return (ref,)
    # Of a function and a type with one name, an id can name only one.
    kind = min((each.kind for each in symbols), key=("function", "class", "variable").index)
    return tuple(ref for ref, each in zip(found.refs, symbols, strict=True) if each.kind == kind)


def _joined(member: str, names: list[str]) -> str:
    return ".".join(names_in(".".join([member, *names])))


def _first(attempts: Iterable[list[Place]]) -> list[Place]:
    return next(filter(None, attempts), [])
