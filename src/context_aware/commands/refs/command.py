"""Answers `refs`: all that refers to a symbol or a file, or the chains that lead to another."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from context_aware.commands.callers import routes_handled
from context_aware.commands.refs.collector import Collector
from context_aware.commands.refs.fitting import fitted
from context_aware.commands.refs.lines import Lines
from context_aware.commands.scope import scope_notices
from context_aware.errors import IdError
from context_aware.graph.occurrences import linked_use
from context_aware.libraries.answers import NoSource, how_to_get_source
from context_aware.model.ids import Ref
from context_aware.model.notices import Call, Notice
from context_aware.model.results import MAX_DEPTH, Reference
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output, fit
from context_aware.reply.replies import STOPPED_EARLY, References
from context_aware.search.ids.lookup import Lookup, ambiguous, one_subject
from context_aware.text.quoting import code, first_few

_MOST_CHAINS, _MOST_ENDS = 10, 3


class Request(NamedTuple):
    id: str
    depth: int = 1
    matching: str = ""
    to: str = ""


def references(codebase: Codebase, request: Request, output: Output) -> References:
    targets = _named(codebase, request.id)
    lines = Lines(codebase, request.matching, output.is_brief)
    notices, unlisted = scope_notices(codebase.snapshot), Counter[bool]()
    if request.to:
        ends = _named(codebase, request.to)
        reply, more = _paths(codebase, lines, targets, ends, request.depth)
    else:
        found = None
        if not codebase.snapshot.entry(targets[0].path).language:
            from context_aware.commands.refs.keys import key_references

            found = key_references(codebase, lines, targets[0])
        collector = Collector(codebase, lines, targets, request.depth, output)
        reply, more = found or _all_around(codebase, lines, targets, collector)
        unlisted = collector.unlisted
    defaults = Request._field_defaults
    options = {k: v for k, v in request._asdict().items() if defaults.get(k, v) != v}
    return fit(output, partial(fitted, reply, unlisted, [*notices, *more], options))


def _named(codebase: Codebase, typed: str) -> list[Ref]:
    try:
        found = Lookup(codebase.root, codebase.snapshot).find(typed)
    except IdError as error:
        from context_aware.commands.refs.keys import keys_with_text

        if (error.candidates and " " not in typed) or not (keys := keys_with_text(codebase, typed)):
            raise
        if keys[1:]:
            raise ambiguous(typed, list(map(codebase.id_of, keys))) from None
        return keys
    return one_subject(codebase.snapshot, typed, found, "`map` shows a folder")


def _all_around(
    codebase: Codebase, lines: Lines, targets: list[Ref], collector: Collector
) -> tuple[References, list[Notice]]:
    callers, tests = collector.callers_and_tests()
    callees, outside, unresolved = collector.callees()
    reply = References(
        id=codebase.id_of_all(tuple(targets)),
        definitions=tuple(map(lines.definition, collector.definitions)),
        callers=_unique(callers),
        callees=_unique(callees),
        importers=_unique(collector.importers()),
        supertypes=_unique(collector.supertypes()),
        subtypes=_unique(collector.subtypes()),
        tests=_unique(tests),
        mentions=tuple(collector.mentions()),
        elsewhere=len(collector.elsewhere),
        external=tuple(outside),
        missing=tuple(name for name, absence in outside.items() if absence == "missing"),
        without_source=tuple(n for n, absence in outside.items() if isinstance(absence, NoSource)),
        unresolved=tuple(dict.fromkeys(unresolved)),
    )
    routes = routes_handled(codebase, targets)
    notices = [*([f"It {routes}."] if routes else []), *_notices(collector, lines, reply)]
    if remedy := how_to_get_source(outside.values()):
        notices.append(f"{remedy[0].upper()}{remedy[1:]}.")
    return reply, notices


def _notices(collector: Collector, lines: Lines, reply: References) -> Iterator[Notice]:
    if collector.has_stopped_early:
        yield STOPPED_EARLY
    elif not collector.has_all_mentions:
        yield (
            "All code was searched for uses. The search for mentions stopped once it had more than"
            " fits, so their counts are too low; a larger budget searches further."
        )
    if not collector.is_followed:
        yield "References are not followed in this kind of file; only its name is searched for."
    if lines.has_pattern:
        kept = {(e.path, e.line) for e in (*reply.callers, *reply.importers, *reply.subtypes)}
        kept |= {(each.path, each.line) for each in reply.mentions}
        total = len(kept | lines.rejected)
        yield f"Lines whose statement matches: {len(kept)} of {total}."
    if count := collector.uses_of_overrides():
        yield f"Uses of its overrides, which `refs` of each one lists: {count}."


def _paths(
    codebase: Codebase, lines: Lines, starts: list[Ref], ends: list[Ref], depth: int
) -> tuple[References, list[Notice]]:
    from context_aware.graph.paths import Link, chains_between

    graph, most_links = codebase.graph, depth if depth > 1 else MAX_DEPTH
    start, end = (codebase.id_of_all(tuple(refs)) for refs in (starts, ends))

    def keeps(link: Link) -> bool:
        use = linked_use(graph, link.site, link.used[0])
        return lines.matches(use.user.path, use.line, use.position)

    def as_references(chain: list[Link]) -> Iterator[Reference]:
        for number, (site, used) in enumerate(chain, 1):
            yield lines.reference(
                linked_use(graph, site, used[0]), codebase.id_of_all(used), number
            )

    chains = chains_between(graph, starts, ends, most_links, _MOST_CHAINS, keeps)
    notices: list[Notice] = []
    if chains.has_more:
        notices.append(f"These are the {_MOST_CHAINS} shortest chains; there are more.")
    elif not chains.found:
        why = "No chain of linked uses leads there"
        why += "" if chains.is_complete else " before the search stopped at its limit"
        notices.append((f"{why}. Mentions are not followed; ", Call("refs", end), " lists them."))
        if chains_between(graph, ends, starts, most_links, 1).found:
            notices.append(("There is a chain the other way: ", Call("refs", end, to=start), "."))
        notices.append(_end_of_the_trail(codebase, chains.followed, ends))
    paths = tuple(tuple(as_references(chain)) for chain in chains.found)
    definitions = tuple(lines.definition(ref) for ref in starts if not ref.is_file)
    return References(id=start, definitions=definitions, paths=paths), notices


def _end_of_the_trail(codebase: Codebase, followed: list[Ref], ends: list[Ref]) -> str:
    """The calls that could not be followed, those nearest to the ends first; or the last steps."""
    graph, symbol = codebase.graph, codebase.snapshot.symbol
    followed = [ref for ref in followed if codebase.snapshot.entry(ref.path).language]
    wanted = {symbol(ref).short_name for ref in ends if not ref.is_file}
    calls = {
        (name not in wanted, ref.path != ends[0].path, name): f"{ref.path}:{use.line}"
        for ref in reversed(followed)
        for use, resolution in graph.resolved_uses(ref, guessed=True)
        for name in resolution.unresolved
        if graph.is_defined_somewhere(name) and all(e.name != name for e in resolution.edges)
    }
    if calls:
        listed = [f"{code(key[2])} at {code(calls[key])}" for key in sorted(calls)]
        return f"The trail ends at calls that are not resolved: {first_few(listed, _MOST_ENDS)}."
    last = [code(codebase.id_of(ref)) for ref in reversed(followed)]
    return f"The trail goes no further than {first_few(last, _MOST_ENDS)}." if last else ""


def _unique(found: Iterable[Reference]) -> tuple[Reference, ...]:
    """One for each id and place: a write if there is one, and else the exact one."""

    def rank(each: Reference) -> tuple[int, bool, bool, bool]:
        return each.depth, each.kind != "write", each.confidence != "exact", each.kind != "call"

    best: dict[tuple[str, str, int], Reference] = {}
    for each in found:
        known = best.setdefault((each.id, each.path, each.line), each)
        if known is not each and rank(each) < rank(known):
            best[each.id, each.path, each.line] = each
    return tuple(best.values())
