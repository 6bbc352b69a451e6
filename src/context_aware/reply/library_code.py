"""Items of library code, and what an `@` id names."""

import re
from difflib import get_close_matches

from msgspec.structs import replace

from context_aware.errors import IdError
from context_aware.graph.resolve.values import Imported
from context_aware.languages.core.language import Module
from context_aware.libraries.catalog import Catalog
from context_aware.model.facts import Symbol
from context_aware.model.ids import KINDS, Ref, file_id, group_id, symbol_id
from context_aware.model.notices import Call
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase, with_outside
from context_aware.search.ids.lookup import Target, ambiguous, line_range
from context_aware.search.ids.suffixes import name_and_suffix
from context_aware.text.quoting import brief


class LibraryCode(Codebase):
    """The same items, from one ecosystem's libraries."""

    def __init__(self, codebase: Codebase, catalog: Catalog) -> None:
        super().__init__(codebase.root, codebase.snapshot)
        self.facts = self._catalog = catalog

    def text(self, path: str) -> str:
        index, inner = self._catalog.opened(path)
        return index.text(inner)

    def with_dependencies(self, item: Item, ref: Ref, most: int | None = None) -> Item:
        if item.mode == "list":
            return item
        index, inner = self._catalog.opened(ref.path)
        found = self._catalog.dependencies(index, ref._replace(path=inner))
        shown = found[:most]
        return replace(with_outside(item, shown), more_dependencies=len(found) - len(shown))

    def _members_elsewhere(self, ref: Ref) -> list[tuple[str, Symbol]]:
        index, inner = self._catalog.opened(ref.path)
        owner = ref._replace(path=inner)
        return [
            (self._catalog.path_of(index, path), symbol)
            for path in index.member_files(owner)
            if path != inner
            for position, symbol in enumerate(index.outline(path).symbols)
            if owner in index.resolver.classes.owners_of(Ref(path, position))
        ]

    def _listed(self, ref: Ref) -> Item:
        index, _ = self._catalog.opened(ref.path)
        return replace(super()._listed(ref), library=str(index.library))


def find_in_libraries(codebase: Codebase, typed: str) -> list[tuple[Codebase, Target] | Item]:
    """A folder is a finished item: its listing."""
    kind, _, rest = typed.strip().partition(":")
    kind, rest = (kind, rest) if kind in KINDS else ("", typed.strip())
    path, colon, name = rest.partition(":")
    catalogs = codebase.libraries.catalogs()
    for catalog in catalogs:
        if not path.endswith(catalog.ecosystem.suffixes) or not catalog.open(path):
            continue
        source = LibraryCode(codebase, catalog)
        if not colon and kind in ("", "file"):
            return [(source, Target(Ref(path)))]
        if kind in ("", "file") and re.match(r"[\d-]|$", name):
            return [(source, line_range(typed, catalog.entry(path), name))]
        return [(source, Target(ref)) for ref in _symbols(catalog, typed, kind, path, name)]
    for catalog in catalogs:
        for library, inner in catalog.libraries_in(path.rstrip("/")):
            if library.files.has_folder(inner) and not colon:
                names = [
                    n + "/" * is_folder for n, is_folder in library.files.listing(inner).items()
                ]
                return [_folder(path.rstrip("/") + "/", names, str(library))]
    raise _not_found(catalogs, typed, path)


def _folder(path: str, names: list[str], library: str) -> Item:
    return Item(
        id=file_id(path),
        kind="file",
        path=path,
        name=path,
        start_line=1,
        end_line=max(len(names), 1),
        mode="skeleton",
        text="\n".join(names),
        library=library,
        remark="a folder: add one of these names to its id",
    )


def _symbols(catalog: Catalog, typed: str, kind: str, path: str, written: str) -> list[Ref]:
    if not (entry := catalog.entry(path)).has_text:
        raise IdError(f"{brief(path)} is listed by path only ({entry.problem})")
    symbols = catalog.outline(path).symbols
    fitting = {at: each for at, each in enumerate(symbols) if kind in ("", each.kind)}
    splits, known = name_and_suffix(written), {each.name for each in fitting.values()}
    name, suffix = next((each for each in splits if each[0] in known), splits[-1])
    named = {at: each for at, each in fitting.items() if each.name == name}
    named = named or {at: each for at, each in fitting.items() if each.name.endswith("." + name)}
    if len(ids := list(dict.fromkeys(group_id(path, each) for each in named.values()))) > 1:
        raise ambiguous(typed, ids)
    chosen = [at for at, each in named.items() if suffix and each.suffix == suffix]
    if chosen := chosen or (list(named) if suffix in ("", "()") else []):
        return [Ref(path, at) for at in chosen]

    # It may be inherited, or imported from another file.
    index, inner = catalog.opened(path)
    start = Imported(Module(inner), entry.language)
    places = [] if named or not name else catalog.walk.follow(index, [start], name.split("."))
    ids = [symbol_id(path, each) for each in named.values()]
    ids += (each.id for each in catalog.described(places).definitions)
    near = {each.name: group_id(path, each) for each in symbols}
    ids = (ids or [near[each] for each in get_close_matches(name, near)])[:4]
    outline = Call("retrieve", path, mode="skeleton")
    way_out = (f"nearest: {', '.join(ids)}",) if ids else (outline, " lists what there is")
    raise IdError((f"unknown id {brief(typed)} in {index.library}; ", *way_out), ids)


def _not_found(catalogs: list[Catalog], typed: str, path: str) -> IdError:
    for catalog in catalogs:
        for library, inner in catalog.libraries_in(path):
            top = path.removesuffix(inner).rstrip("/")
            listing = Call("retrieve", top), " lists those"
            return IdError((f"{brief(typed)} is no source file of {library}; ", *listing))
    commands = [e.ecosystem.source_command for e in catalogs if path.endswith(e.ecosystem.suffixes)]
    example = "".join(f", as with `{each}`" for each in commands if each)
    return IdError(
        f"the library of {brief(typed)} is missing, or has no source here;"
        f" install it, with its source, in the project's environment{example}"
    )
