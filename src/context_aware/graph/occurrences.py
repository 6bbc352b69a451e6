"""Accounts for every line that has a symbol's name as a whole word, in any indexed file.

Such a line is a definition, a linked use or an import; or it is proven to mean another symbol; or
else it is a mention.
"""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from context_aware.graph.callers import ImportSite, Site, Users, module_name
from context_aware.graph.declarations import declarations
from context_aware.graph.dependencies import FEW_NAMES, MANY_FILES, Graph
from context_aware.graph.positions import (
    kind_of,
    position_in,
    position_in_import,
    spelling,
    start_of,
    whole_word,
)
from context_aware.graph.proofs import Proofs
from context_aware.model.facts import DEFAULT_EXPORT, WHOLE_MODULE, Role, stem_of
from context_aware.model.ids import Ref
from context_aware.model.results import MENTION_KINDS, PROSE_KINDS, MentionKind, UseKind

Line = tuple[str, int]  # a path and a line


class Linked(NamedTuple):
    """A use or an import. `position` is where the text has its name, or else where it starts."""

    user: Ref
    line: int
    position: int
    kind: UseKind
    is_exact: bool


class Mentioned(NamedTuple):
    """A line that may or may not mean our symbol."""

    path: str
    line: int
    position: int
    kind: MentionKind


class Unlinked(NamedTuple):
    """What one file has besides the definitions and the linked uses."""

    mentions: list[Mentioned]
    elsewhere: dict[Line, Ref | None]  # what each means; None is a local variable


# For a search that goes on: what it found in a file, given so many names and listed lines there.
Scanned = dict[tuple[str, int, int], Unlinked]


class Occurrences(NamedTuple):
    definitions: list[Ref]
    uses: list[Linked]
    imports: list[Linked]
    mentions: list[Mentioned]
    elsewhere: dict[Line, Ref | None]
    is_complete: bool  # False if a limit stopped the search


def occurrences_of(
    graph: Graph,
    targets: Sequence[Ref],
    users: Users,
    least_files: float,
    enough: float,
    scanned: Scanned,
) -> Occurrences:
    """`targets` are namesakes in one file. If `users` stopped early, so does this.

    It also stops once it has read `least_files`, and found over `enough` mentions.
    """
    own = declarations(graph, targets)
    uses = [linked_use(graph, site, targets[0]) for site in users.sites]
    imports = _linked_imports(graph, own[0], users)
    mentions, elsewhere, is_complete = list[Mentioned](), dict[Line, Ref | None](), True
    for count, found in enumerate(unlinked(graph, own, users, [*uses, *imports], scanned)):
        if count >= least_files and len(mentions) > enough:
            is_complete = False
            break
        mentions += found.mentions
        elsewhere |= found.elsewhere
    mentions.sort(key=lambda each: (each.path not in users.aliases, each.path))
    return Occurrences(own, uses, imports, mentions, elsewhere, users.is_complete and is_complete)


def has_mentions(
    graph: Graph, targets: Sequence[Ref], users: Users, most_files: int, *, in_prose: bool
) -> bool:
    """True also if that many files do not tell. `in_prose` counts comments and documents too."""
    own = declarations(graph, targets)
    uses = [linked_use(graph, site, targets[0]) for site in users.sites]
    listed = [*uses, *_linked_imports(graph, own[0], users)]
    for count, found in enumerate(unlinked(graph, own, users, listed, {}, in_documents=in_prose)):
        if count >= most_files or any(
            in_prose or m.kind not in PROSE_KINDS for m in found.mentions
        ):
            return True
    return False


def linked_use(graph: Graph, site: Site, used: Ref) -> Linked:
    source = graph.source(site.user.path)
    found = position_in(source, site.use, site.name)
    kind = kind_of(graph, site, found, None if used.is_file else graph.snapshot.symbol(used))
    position = start_of(source, site.use) if found is None else found
    return Linked(site.user, source.line_at(position), position, kind, site.is_exact)


def linked_import(graph: Graph, site: ImportSite, names: Collection[str] = ()) -> Linked:
    """On the line of the statement that has one of the names."""
    source = graph.source(site.path)
    found = position_in_import(source, site.line, whole_word(*names))
    position = source.start_of(site.line) if found is None else found
    return Linked(Ref(site.path), source.line_at(position), position, "import", site.is_exact)


def _linked_imports(graph: Graph, target: Ref, users: Users) -> list[Linked]:
    names = _words({graph.snapshot.symbol(target).short_name, *users.names})
    return [
        linked_import(graph, e, sorted(names | _words(users.aliases[e.path])))
        for e in users.imports
    ]


def unlinked(
    graph: Graph,
    own: Sequence[Ref],
    users: Users,
    linked: Iterable[Linked],
    scanned: Scanned,
    *,
    in_documents: bool = True,
) -> Iterator[Unlinked]:
    """File by file, code first. An alias counts in the code that can know it, and not in prose."""
    snapshot, proofs = graph.snapshot, Proofs(graph, own)
    listed = {(each.user.path, each.line) for each in linked}
    listed.update((ref.path, snapshot.symbol(ref).name_line) for ref in own)
    counts = Counter(path for path, _ in listed)
    own_names = _words([snapshot.symbol(own[0]).short_name])
    names = own_names | _words(users.names)
    others = {p for name in names for p in graph.files_with_word(name)} if users.is_complete else ()
    paths = dict.fromkeys([*users.aliases, *sorted(others)])
    is_wide = len(paths) > MANY_FILES and len(names) <= FEW_NAMES
    for path in paths:
        if not in_documents and snapshot.roles[path] is Role.DOCS:
            continue
        if (key := (path, len(names), counts[path])) in scanned:
            yield scanned[key]
            continue
        words = sorted(names | _words(users.aliases.get(path, ())))
        if is_wide and path not in users.resolved and not graph.may_spell(path, words):
            yield scanned.setdefault(key, Unlinked([], {}))
            continue
        source, word = graph.source(path), whole_word(*words)
        spans = [match.span() for match in word.finditer(source.text)]
        rest = [(n, *span) for span in spans if (path, n := source.line_at(span[0])) not in listed]
        wanted, resolved = [start for _, start, _ in rest], users.resolved.get(path, ())
        proven = proofs.in_file(path, word, spans, wanted, resolved) if rest else {}
        mentions, elsewhere = [], {}
        for line, start, end in rest:
            is_alias = source.text[start:end] not in own_names
            if start not in proven:
                mention = _mentioned(graph, path, line, start)
                if not is_alias or mention.kind not in PROSE_KINDS:
                    mentions.append(mention)
            elif not is_alias:
                elsewhere[path, line] = proven[start]
        for each in mentions:
            elsewhere.pop((path, each.line), None)
        yield scanned.setdefault(key, Unlinked(_one_for_each_line(mentions), elsewhere))


def mentions_of_file(
    graph: Graph, path: str, imports: Iterable[Linked], uses: Iterable[Linked]
) -> Iterator[Mentioned]:
    """The lines of other files that spell its name, or the end of its path or of its module's."""
    names = _spellings_of_file(graph, path)
    listed = {(each.user.path, each.line) for each in uses}
    statements: dict[str, list[int]] = {}
    for each in imports:
        statements.setdefault(each.user.path, []).append(each.position)
    for other in sorted({each for name in names for each in graph.files_with_word(name)} - {path}):
        source = graph.source(other)
        starts = [match.start() for match in whole_word(*names).finditer(source.text)]
        # The path may be on the last line of a long import.
        spans = [source.statement_at(each) for each in statements.get(other, ())] if starts else []
        yield from _one_for_each_line(
            _mentioned(graph, other, line, start)
            for start in starts
            if (other, (line := source.line_at(start))) not in listed
            and not any(first <= start < last for first, last in spans)
        )


def _spellings_of_file(graph: Graph, path: str) -> set[str]:
    folder, name = posixpath.split(path)
    namesakes = map(posixpath.basename, graph.snapshot.files_with_stem(stem_of(path)))
    is_shared = folder and list(namesakes).count(name) > 1
    names = {f"{posixpath.basename(folder)}/{name}" if is_shared else name}
    module = module_name(path)
    above = posixpath.basename(folder if module == stem_of(path) else posixpath.dirname(folder))
    if above and module and graph.snapshot.entry(path).language:
        names.update((f"{above}/{module}", f"{above}.{module}"))
    return names


def _words(names: Iterable[str]) -> set[str]:
    return {spelling(name) for name in names} - {"", DEFAULT_EXPORT, WHOLE_MODULE}


def _mentioned(graph: Graph, path: str, line: int, position: int) -> Mentioned:
    source = graph.source(path)
    if source.language:
        return Mentioned(path, line, position, source.place_of(position))
    is_prose = graph.snapshot.roles[path] is Role.DOCS
    return Mentioned(path, line, position, "docs" if is_prose else "text")


def _one_for_each_line(mentions: Iterable[Mentioned]) -> list[Mentioned]:
    """The one that is likeliest to be a use."""
    best: dict[int, Mentioned] = {}
    for each in sorted(mentions, key=lambda each: (each.line, MENTION_KINDS.index(each.kind))):
        best.setdefault(each.line, each)
    return list(best.values())
