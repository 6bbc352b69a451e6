"""What a file or a symbol really uses."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, TypeVarTuple, cast

from context_aware.graph.base_names import BaseNames
from context_aware.graph.edges import Edges, Namesakes, Resolution
from context_aware.graph.pointers import Pointers
from context_aware.graph.resolve.resolver import Resolver
from context_aware.graph.resolve.tree import IndexedTree
from context_aware.graph.resolve.values import Outside
from context_aware.model.facts import WHOLE_FILE, Role, Span, Use
from context_aware.model.ids import Ref
from context_aware.repo.files.notebooks import is_notebook
from context_aware.repo.files.reading import UnreadableError, read_bytes, read_indexed
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import name_key, terms

if TYPE_CHECKING:
    from context_aware.languages.lexical import SourceText

_LEAST_TEXTS, _MOST_CHARACTERS = 600, 20_000_000  # more texts are kept while they are short
_MOST_RESOLUTIONS = 20_000
# In a search of more files for no more names, a look at a file's bytes pays.
MANY_FILES, FEW_NAMES = 300, 20

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


class Dependencies(NamedTuple):
    """In the order of their first use. Nothing here is a guess by name."""

    targets: Counter[Namesakes]
    outside: list[Outside]
    unresolved: list[str]


class Graph:
    """The uses and definitions of one snapshot, resolved on demand."""

    def __init__(self, root: str, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.root = root
        self.tree = snapshot.derived("tree", lambda: IndexedTree(root, snapshot))
        self.resolver = snapshot.derived("resolver", lambda: Resolver(snapshot, self.tree))
        self.resolver.memo.begin_call()
        self.edges = snapshot.derived("edges", lambda: Edges(snapshot, self.resolver))
        self._sources: dict[str, SourceText] = {}  # the latest last
        self._characters = 0
        self.files_with_word = cache(self._files_with_word)
        self.files_with_name = cache(self._files_with_name)
        self.base_names = cache(lambda path: BaseNames(snapshot.outline(path)))
        self._kept: dict[object, Any] = {}
        self.resolution = lru_cache(_MOST_RESOLUTIONS)(self.edges.of_use)
        self.pointers = Pointers(self.resolver, self.files_with_name)
        self.dependencies = cache(self._dependencies)
        self.resolved_uses = cache(self._resolved_uses)

    def kept(self, find: Callable[["Graph", *Arguments], T], *arguments: *Arguments) -> T:
        """What another module finds in this graph, for as long as the call lasts."""
        if (key := (find, arguments)) not in self._kept:
            self._kept[key] = find(self, *arguments)
        return cast(T, self._kept[key])

    def source(self, path: str) -> "SourceText":
        sources = self._sources
        if (found := sources.pop(path, None)) is None:
            self._characters += len((found := self._source(path)).text)
            while len(sources) >= _LEAST_TEXTS and self._characters > _MOST_CHARACTERS:
                self._characters -= len(sources.pop(next(iter(sources))).text)
        sources[path] = found
        return found

    def _source(self, path: str) -> "SourceText":
        from context_aware.languages.lexical import SourceText  # many replies need none

        entry = self.snapshot.entry(path)
        return SourceText(entry.language, read_indexed(self.root, entry))

    def may_spell(self, path: str, words: Iterable[str]) -> bool:
        """Far quicker than `source`. The index knows words by their stems, so many files do not."""
        entry = self.snapshot.entry(path)
        if entry.encoding != "utf-8" or entry.is_masked or is_notebook(path):
            return True
        try:
            data = read_bytes(self.root, path, is_just_listed=True)
        except UnreadableError:
            return True
        return any(word.encode(errors="replace") in data for word in words)

    def close_files(self) -> None:
        """For a pass over more files than can stay open, which gains nothing from the caches."""
        for each in (self.resolver.view, self.snapshot.outline, self.snapshot.usage):
            each.cache_clear()

    def span_of(self, ref: Ref) -> Span:
        return WHOLE_FILE if ref.is_file else self.snapshot.symbol(ref).span

    def uses_in(self, ref: Ref) -> list[Use]:
        """As written, in the order of the text."""
        return self.resolver.view(ref.path).uses_in(self.span_of(ref))

    def _resolved_uses(self, ref: Ref, guessed: bool = False) -> list[tuple[Use, Resolution]]:
        """With `guessed`, a call on a receiver of unknown type is matched by name."""
        found = [(use, self.edges.of_use(ref.path, use, guessed)) for use in self.uses_in(ref)]
        for _, resolution in found if guessed else ():
            resolution.edges.extend(self.pointers.behind(resolution.edges))
        return found

    def is_inside(self, inner: Ref, outer: Ref) -> bool:
        if inner.path != outer.path:
            return False
        start, end = self.span_of(outer)
        return inner.is_file or start <= self.snapshot.symbol(inner).span[0] < end

    def owner_of(self, ref: Ref) -> Ref | None:
        """The class that a symbol is a member of."""
        symbol = self.snapshot.symbol(ref)
        if symbol.owner:
            return next(iter(self.resolver.classes.owners_of(ref)), None)
        parent = Ref(ref.path, symbol.parent)
        return parent if not parent.is_file and self.snapshot.symbol(parent).is_type else None

    def members_elsewhere(self, owner: Ref) -> list[Ref]:
        """What other files add to a class, in languages that allow it."""
        if not self.resolver.view(owner.path).language.has_detached_members:
            return []
        name = self.snapshot.symbol(owner).short_name
        return [
            Ref(path, position)
            for path in self.files_with_name(name)
            if path != owner.path
            for position, symbol in enumerate(self.snapshot.outline(path).symbols)
            if symbol.owner.rpartition(".")[2] == name
            and owner in self.resolver.classes.owners_of(Ref(path, position))
            and not self._is_declared_in(owner, symbol.short_name)
        ]

    def _is_declared_in(self, owner: Ref, name: str) -> bool:
        members = self.resolver.view(owner.path).members.get((owner.position, name), ())
        return any(self.snapshot.symbol(Ref(owner.path, at)).kind == "function" for at in members)

    def _files_with_name(self, name: str) -> list[str]:
        """The files of code whose text has a name, or a variant of it."""
        paths = self.files_with_word(name) if terms(name) else []
        return [path for path in paths if self.snapshot.entry(path).language]

    def _files_with_word(self, word: str) -> list[str]:
        """Files of any kind that may have a word: all of them, if it gives no search term."""
        if found := terms(word):
            return self.snapshot.files_with(found[-1:] if word.isidentifier() else found)
        return [p for p in self.snapshot.sorted_paths if self.snapshot.roles[p] is not Role.LISTED]

    def is_defined_somewhere(self, name: str) -> bool:
        return self.snapshot.defines(name_key(name), name)

    def _dependencies(self, ref: Ref) -> Dependencies:
        """A function depends on members; a class or a file, on the classes that have them."""
        found = Dependencies(Counter(), [], [])
        if not self.snapshot.entry(ref.path).language:
            return found
        is_coarse = ref.is_file or self.snapshot.symbol(ref).kind == "class"
        for resolution in self._resolutions(ref):
            names_class = any(edge.name and edge.is_call for edge in resolution.edges)
            for edge in resolution.edges:
                # The class stands for its constructor.
                if (edge.name or not names_class) and not self.is_inside(edge.targets[0], ref):
                    found.targets[self._class_of(edge.targets) if is_coarse else edge.targets] += 1
            found.outside.extend(resolution.outside)
            found.unresolved.extend(resolution.unresolved)
        found.targets.pop((ref,), None)
        # A name that the project defines nowhere is not worth reporting as unresolved.
        unresolved = filter(self.is_defined_somewhere, dict.fromkeys(found.unresolved))
        return Dependencies(found.targets, list(dict.fromkeys(found.outside)), list(unresolved))

    def _resolutions(self, ref: Ref) -> list[Resolution]:
        imports = self.snapshot.outline(ref.path).imports if ref.is_file else ()
        of_imports = [self.edges.of_import(ref.path, each) for each in imports]
        return of_imports + [self.edges.of_use(ref.path, use) for use in self.uses_in(ref)]

    def _class_of(self, refs: Namesakes) -> Namesakes:
        if refs[0].is_file:
            return refs
        is_class = self.snapshot.symbol(refs[0]).kind == "class"
        return (owner,) if not is_class and (owner := self.owner_of(refs[0])) else refs
