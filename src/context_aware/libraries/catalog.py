"""One ecosystem's libraries by their `@` paths."""

from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from context_aware.graph.resolve.values import Found, Outside
from context_aware.libraries.answers import MARK, Absence, Definition, LibraryAnswer
from context_aware.libraries.ecosystem import STUB_SUFFIXES, Ecosystem, Library
from context_aware.libraries.library_index import LibraryIndex
from context_aware.libraries.walk import Place, Walk
from context_aware.model.facts import NO_PARENT, FileEntry, Outline, Symbol, is_name
from context_aware.model.ids import Ref, file_id, group_id, symbol_id
from context_aware.model.overloads import is_overload_stub

_MOST_NAME_PARTS = 8
_MOST_ALTERNATIVES = 4
_OVERLOADS_KEPT = 4


class Catalog:
    def __init__(self, ecosystem: Ecosystem) -> None:
        self.ecosystem = ecosystem
        self.walk = Walk(ecosystem)
        self.label = cache(self._label)
        self.open = cache(self._open)

    def answer(self, name: Outside, wildcards: Iterable[Outside], home: str) -> LibraryAnswer:
        return self.described(*self.walk.find(name, wildcards, home, None))

    def opened(self, path: str) -> tuple[LibraryIndex, str]:
        found = self.open(path)
        assert found, "a path is checked before it is used"
        return found

    def entry(self, path: str) -> FileEntry:
        index, inner = self.opened(path)
        return replace(index.entry(inner), path=path)

    def outline(self, path: str) -> Outline:
        index, inner = self.opened(path)
        return index.outline(inner)

    def symbol(self, ref: Ref) -> Symbol:
        return self.outline(ref.path).symbols[ref.position]

    def path_of(self, index: LibraryIndex, path: str) -> str:
        return f"{MARK}{self.label(index.library)}/{index.unmounted(path).removeprefix('/')}"

    def libraries_in(self, path: str) -> Iterator[tuple[Library, str]]:
        """Each reading of a path as a library and a path in it. A name may hold slashes."""
        parts = path.removeprefix(MARK).split("/")
        for length in range(min(len(parts), _MOST_NAME_PARTS), 0, -1):
            if library := self._labelled("/".join(parts[:length])):
                yield library, "/".join(parts[length:])

    def dependencies(self, index: LibraryIndex, ref: Ref) -> list[tuple[str, LibraryAnswer]]:
        """What a library's own code uses, each after its name as written."""
        if not index.entry(ref.path).language:
            return []
        resolver, view = index.resolver, index.resolver.view(ref.path)
        values = []
        if ref.is_file:
            values = [v for e in view.outline.imports for v in resolver.modules.imported(view, e)]
        else:
            for use in view.uses_in(index.symbol(ref).span):
                for step in resolver.steps(ref.path, use):
                    is_last = not is_name(step.following)
                    named = step.values if is_name(step.text) else ()
                    values += [each for each in named if is_last or isinstance(each, Found)]
        answers = []
        for value in dict.fromkeys(values):
            if isinstance(value, Outside) and str(value) and not value.is_instance:
                answers.append(
                    (str(value), self.described(*self.walk.leave(index, ref.path, value)))
                )
            elif isinstance(value, Found) and not _is_inside(index, value.refs[0], ref):
                answers.append(("", self.described([Place(index, value.refs)])))
            elif ref.is_file and not isinstance(value, Found | Outside):
                answers.append(("", self.described(self.walk.follow(index, [value], []))))
        return answers

    def _open(self, path: str) -> tuple[LibraryIndex, str] | None:
        """The index that holds a file, and its path there."""
        for library, inner in self.libraries_in(path):
            if library.files.has_file(inner):
                library = library._replace(stubs_first=inner.endswith(STUB_SUFFIXES))
                return self.walk.index_of(library), library.mount + inner
        return None

    def _installed(self, name: str) -> Iterator[Library]:
        if all(part and not part.startswith(".") for part in name.split("/")) and "\\" not in name:
            for home in self.ecosystem.homes:
                yield from self.ecosystem.installed(name, home)

    def _labelled(self, label: str) -> Library | None:
        name, _, version = label.partition(MARK)
        return next((e for e in self._installed(name) if version in ("", e.version)), None)

    def _label(self, library: Library) -> str:
        """The version is added where the bare name means another. Empty if no id reaches it."""
        for label in (library.name, f"{library.name}{MARK}{library.version}"):
            found = self._labelled(label)
            if found and found.version == library.version:
                return label
        return ""

    def described(self, places: list[Place], absence: Absence | None = None) -> LibraryAnswer:
        places = [each for each in places if self.label(each.library_index.library)]
        return LibraryAnswer(tuple(map(self._definition, places[:_MOST_ALTERNATIVES])), absence)

    def _definition(self, place: Place) -> Definition:
        index, refs = place
        first, path = refs[0], self.path_of(index, refs[0].path)
        if first.is_file:
            return Definition(file_id(path), path, first.position, str(index.library))
        symbol = index.symbol(first)
        return Definition(
            (symbol_id if len(refs) == 1 else group_id)(path, symbol),
            path,
            first.position,
            str(index.library),
            index.library.is_standard,
            index.entry(first.path).language,
            *_signatures(index, refs),
        )


def _signatures(index: LibraryIndex, refs: tuple[Ref, ...]) -> tuple[tuple[Symbol, ...], int]:
    """The first few ways to call something, as an outline of their own, and how many there are."""
    around = [refs[0]] if index.symbol(refs[0]).kind == "class" else []
    ways = index.resolver.classes.constructors(refs[0]) if around else refs
    ways = [each for each in ways if each.path == refs[0].path]
    outline = index.outline(refs[0].path)
    ways = [each for each in ways if not is_overload_stub(index.symbol(each), outline)] or ways
    symbols = [replace(index.symbol(each), parent=NO_PARENT, values=()) for each in around]
    symbols += (
        replace(index.symbol(each), parent=0 if around else NO_PARENT, values=())
        for each in ways[:_OVERLOADS_KEPT]
    )
    return tuple(symbols), len(ways)


def _is_inside(index: LibraryIndex, inner: Ref, outer: Ref) -> bool:
    if inner.path != outer.path or outer.is_file:
        return inner.path == outer.path
    start, end = index.symbol(outer).span
    return start <= index.symbol(inner).span[0] < end
