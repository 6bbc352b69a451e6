"""Runs the search that a query asks for, and offers its hits, best first."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.notes import include_notes
from context_aware.commands.retrieve import FEWER_DEPENDENCIES, finish
from context_aware.commands.scope import scope_notices, secrets_notice
from context_aware.graph.routes import routing_files
from context_aware.model.facts import Role
from context_aware.model.ids import FILE
from context_aware.model.notices import Notice, Option
from context_aware.model.results import DEFAULT_LIMIT, Item, Kind, Mode
from context_aware.reply.codebase import Codebase, is_shown
from context_aware.reply.fitter import Fitter, Form, Output, fit
from context_aware.reply.forms import in_mode, shortened
from context_aware.reply.replies import Reply
from context_aware.reply.short_forms import WHOLE_LINES, code_lines, lead, short_source
from context_aware.search.query.hits import Filter, Hit, lines_by_symbol
from context_aware.search.query.paths import path_filter
from context_aware.search.query.screen_texts import with_screen_text
from context_aware.search.query.text import query_weights
from context_aware.search.query.words import search
from context_aware.search.texts.translations import catalogue_at
from context_aware.search.vectors.nearest import Nearest
from context_aware.text.quoting import around
from context_aware.text.terms import name_key, terms

_FIRST_HIT_SHARE, _LATER_HIT_SHARE = 0.7, 0.2  # of the budget, so that one hit leaves room
_EXCERPT_TOKENS = 290
_SMALL_CHARACTERS, _LARGE_CHARACTERS = 1200, 6000
_LINE_TOKENS = 70  # about one item in list mode
_MOST_DEFINITIONS = 3  # of one name, that a brief shows as source
_DEFINITIONS_SHARE, _DEFINITION_LINES = 0.7, 120
_WIDER, _LONGEST_SIGNATURE = 4, 100


class Query(NamedTuple):
    text: str
    mode: Mode = "full"
    kind: Kind | None = None
    globs: Sequence[str] = ()
    excluded: Sequence[str] = ()
    limit: int = DEFAULT_LIMIT
    is_regex: bool = False
    is_literal: bool = False
    ignores_case: bool = False
    callers: bool = False


def query(codebase: Codebase, asked: Query, nearest: Nearest, output: Output) -> Reply:
    text, limit, snapshot = asked.text, asked.limit, codebase.snapshot
    scope = Filter(asked.kind, path_filter(asked.globs, asked.excluded))
    weights: dict[str, float] = {}
    notices = scope_notices(snapshot)
    if asked.is_regex or asked.is_literal or not terms(text):
        from context_aware.search.query.pattern import as_hits, search_pattern

        pattern = text if asked.is_regex or asked.is_literal else text.strip()
        found = search_pattern(
            codebase.root, snapshot, pattern, scope, asked.is_regex, asked.ignores_case
        )
        if output.is_brief:
            from context_aware.commands.query.listing import list_matches

            matches = list(found)
            notices.append(_unsearched(codebase, scope, not matches))

            def listing(fitter: Fitter) -> Reply:
                fitter.notice(*notices, "" if matches else _nothing(codebase, asked, scope))
                return list_matches(codebase, matches, asked.kind, fitter)

            return fit(output, listing)
        hits = as_hits(snapshot, codebase.lines, found, asked.kind, limit)
        notices.append(_unsearched(codebase, scope, not hits))
    else:
        similar = nearest(text, scope.has_path)
        notices += similar.notices
        wider = _WIDER * limit * text.isidentifier()
        hits = search(snapshot, codebase.lines, text, scope, limit, similar.cosines, wider)
        if hits and hits[0].is_exact and not hits[0].ref.is_file and text.isidentifier():
            # Code that has only the words of a name that exists is not what was asked for.
            hits = [hit for hit in hits if hit.is_exact or _has_name(codebase, hit, text, output)]
            hits = list(_without_mere_imports(codebase, hits, text))
        hits = with_screen_text(codebase.root, snapshot, text, scope, hits, limit)
        if "/" in text and routing_files(codebase.graph):
            from context_aware.search.query.routes import with_routes

            hits = with_routes(codebase.graph, text, scope, hits)
        weights = query_weights(snapshot, text)
        # Several words ask for the best code, but one that nothing defines may be a setting.
        if not hits or (len(text.split()) == 1 and not hits[0].is_exact):
            notices.append(_unsearched(codebase, scope, not hits))

    if not hits:
        notices.append(_nothing(codebase, asked, scope))
    elif len(hits) > limit:
        notices.append(("More matches follow these; ", Option("limit", 3 * limit), " shows them."))
    hits = hits[:limit]
    is_short = output.is_brief and asked.mode == "full"
    if is_short:
        hits[1:] = [hit for hit in hits[1:] if not _repeats_another(codebase, hit, hits, weights)]

    def build(fitter: Fitter) -> Reply:
        fitter.notice(*notices)
        include_notes(fitter, codebase)
        (_offer_briefly if is_short else _offer)(codebase, hits, asked, weights, fitter)
        return finish(fitter, [codebase.id_of(hit.ref) for hit in hits], asked.mode)

    return fit(output, build)


def _has_name(codebase: Codebase, hit: Hit, name: str, output: Output) -> bool:
    """In any spelling. A brief would have no line to show for a name in a doc comment."""
    text = codebase.item(hit.ref, "full").text
    if output.is_brief and text:
        lines = codebase.lines(hit.ref.path)
        text = "\n".join(lines[number - 1] for number in code_lines(codebase, hit.ref))
    return _is_spelled_in(name, text + hit.ref.path)


def _is_spelled_in(name: str, text: str) -> bool:
    return name_key(name) in text.replace("_", "").casefold()


def _without_mere_imports(codebase: Codebase, hits: list[Hit], name: str) -> Iterator[Hit]:
    """Beside its own symbols, a file stands only for the uses that are outside all of them."""
    snapshot, paths = codebase.snapshot, {hit.ref.path for hit in hits if not hit.ref.is_file}
    for hit in hits:
        path = hit.ref.path
        if (
            not (hit.ref.is_file and path in paths and snapshot.entry(path).language)
            or hit.is_named
        ):
            yield hit
            continue
        source, used = codebase.lines(path), {use.line for use in snapshot.usage(path).uses}
        lines = [n for n, line in enumerate(source, 1) if n in used and _is_spelled_in(name, line)]
        if outside := lines_by_symbol(snapshot.outline(path).symbols, lines).get(FILE):
            yield hit._replace(lines=tuple(outside[:1]))


def _repeats_another(
    codebase: Codebase, hit: Hit, hits: list[Hit], weights: Mapping[str, float]
) -> bool:
    """True for a file whose lead would be a line of a symbol that is a hit itself."""
    refs = [each.ref for each in hits if each.ref.path == hit.ref.path and not each.ref.is_file]
    if not (hit.ref.is_file and refs) or hit.is_named or hit.lines:
        return False
    lines = lead(codebase, hit.ref, weights).marked_lines
    symbols = map(codebase.snapshot.symbol, refs)
    return any(each.start_line <= line <= each.end_line for each in symbols for line in lines)


def _is_a_message(codebase: Codebase, hit: Hit) -> bool:
    """In a catalogue, the lines around one are other texts or other languages."""
    return bool(hit.lines and catalogue_at(codebase.snapshot, hit.ref.path))


def _unsearched(codebase: Codebase, scope: Filter, is_empty: bool) -> str:
    is_for_files = scope.kind in (None, "file", "variable")
    return secrets_notice(codebase.snapshot, scope.has_path, is_empty) if is_for_files else ""


def _nothing(codebase: Codebase, asked: Query, scope: Filter) -> Notice:
    if (asked.globs or asked.excluded) and not any(map(scope.has_path, codebase.snapshot.roles)):
        return "Nothing matches, since no file is within ", Option("path"), "."
    is_filtered = asked.kind or asked.globs or asked.excluded
    return "Nothing matches." + (" Try without the filters." if is_filtered else "")


def _offer(
    codebase: Codebase, hits: list[Hit], asked: Query, weights: Mapping[str, float], fitter: Fitter
) -> None:
    needs_callers = asked.callers
    for rank, hit in enumerate(hits):
        # Once a name has found its definition, the code that merely has the name gets a line.
        is_aside = asked.mode == "full" and hits[0].is_exact and not hit.is_exact
        forms = _forms(codebase, hit, "list" if is_aside else asked.mode, weights, fitter)
        room, to_come = fitter.room, len(hits) - rank
        share = fitter.budget * (_LATER_HIT_SHARE if rank else _FIRST_HIT_SHARE)
        for_the_rest = min(_LINE_TOKENS * (to_come - 1), room // 3)
        most = max(min(room - for_the_rest, max(share, room // to_come)), 2 * _LINE_TOKENS)
        if not isinstance(item := fitter.offer(forms, most), Item):
            break
        if needs_callers:
            from context_aware.commands.callers import offer_callers

            needs_callers = not offer_callers(fitter, codebase, item, hit.ref)


def _forms(
    codebase: Codebase, hit: Hit, mode: Mode, weights: Mapping[str, float], fitter: Fitter
) -> Iterator[Form]:
    ref = hit.ref
    item = replace(codebase.with_enclosing(codebase.item(ref, mode), ref), reasons=hit.reasons)
    if mode == "full" and is_shown(item, fitter.items):
        yield in_mode(codebase, item, ref, "list", "shown above")
        return
    if mode == "full" and _is_a_message(codebase, hit):
        item = replace(codebase.matches(ref, hit.lines), reasons=hit.reasons)
    is_large = len(item.text) > (_SMALL_CHARACTERS if ref.is_file else _LARGE_CHARACTERS)
    if item.mode == "full" and is_large and not hit.is_named:
        # What matches is a few lines inside it.
        yield lambda size: codebase.cut(
            item, ref, min(size, _EXCERPT_TOKENS), weights, marked=hit.lines, fill=False
        )
    counts = () if fitter.output.is_brief else FEWER_DEPENDENCIES
    yield from [codebase.with_dependencies(item, ref, most) for most in counts[:1]] or [item]
    yield from (codebase.with_dependencies(item, ref, most) for most in counts[1:])
    yield from shortened(codebase, item, ref, weights, hit.lines, counts)


def _offer_briefly(
    codebase: Codebase, hits: list[Hit], asked: Query, weights: Mapping[str, float], fitter: Fitter
) -> None:
    """A line for each hit. Then source for a name's definitions, or else for the best hit."""
    from context_aware.commands.callers import offer_links

    for ref, reasons, lines, is_named, _ in hits:
        line = codebase.item(ref, "list") if is_named else lead(codebase, ref, weights)
        line = replace(line, text=around(line.text, 0, _LONGEST_SIGNATURE)) if is_named else line
        line = codebase.matches(ref, lines) if lines else line
        if not fitter.offer([replace(line, reasons=reasons)]):
            break
    exact = [hit for hit in hits if hit.is_exact]
    exact = [hit for hit in exact if codebase.snapshot.roles[hit.ref.path] is Role.SOURCE] or exact
    exact = [hit for hit in exact if not codebase.is_overload_stub(hit.ref)] or exact
    shown = exact if 0 < len(exact) <= _MOST_DEFINITIONS else hits[:1]
    shown = [hit for hit in shown if not _is_a_message(codebase, hit)]
    with fitter.within(fitter.budget * _DEFINITIONS_SHARE):
        for ref, reasons, lines, is_named, _ in shown:
            item = replace(codebase.item(ref, "full"), reasons=reasons, marked_lines=lines)
            forms = short_source(
                codebase, item, ref, weights, lines, _DEFINITION_LINES if is_named else WHOLE_LINES
            )
            is_long = len(code_lines(codebase, ref)) > WHOLE_LINES
            if is_named and is_long and codebase.has_members(ref):
                forms = iter([codebase.item(ref, "skeleton"), *forms])
            if item.mode == "full" and isinstance(taken := fitter.offer(forms), Item) and is_named:
                offer_links(fitter, codebase, taken, ref)
