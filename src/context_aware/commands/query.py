"""`query`: the hits of a search, best first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.notes import include_notes
from context_aware.commands.retrieve import FEWER_DEPENDENCIES, finish
from context_aware.commands.scope import scope_notices
from context_aware.errors import UsageError
from context_aware.model.notices import Option
from context_aware.model.results import DEFAULT_LIMIT, Item, Kind, Mode
from context_aware.reply.codebase import Codebase, is_shown
from context_aware.reply.fitter import Fitter, Form, Output, fit
from context_aware.reply.forms import in_mode, shortened
from context_aware.reply.replies import Reply
from context_aware.search.query.hits import Filter, Hit
from context_aware.search.query.text import query_weights
from context_aware.search.query.words import search
from context_aware.search.vectors.nearest import Nearest
from context_aware.text.quoting import brief
from context_aware.text.terms import terms

_LONGEST_GLOB = 4096
_FIRST_HIT_SHARE, _LATER_HIT_SHARE = 0.7, 0.2  # of the budget, so that one hit leaves room
_EXCERPT_TOKENS = 290
_SMALL_CHARACTERS, _LARGE_CHARACTERS = 1200, 6000
_LINE_TOKENS = 70  # about one item in list mode


class Query(NamedTuple):
    text: str
    mode: Mode = "full"
    kind: Kind | None = None
    glob: str | None = None
    limit: int = DEFAULT_LIMIT
    is_regex: bool = False
    callers: bool = False


def query(codebase: Codebase, asked: Query, nearest: Nearest, output: Output) -> Reply:
    text, limit = asked.text, asked.limit
    snapshot, scope = codebase.snapshot, Filter(asked.kind, _path_filter(asked.glob))
    weights: dict[str, float] = {}
    notices = scope_notices(snapshot)
    if asked.is_regex or not terms(text):
        from context_aware.search.query.pattern import search_pattern

        pattern, is_literal = text if asked.is_regex else text.strip(), not asked.is_regex
        hits = search_pattern(codebase.root, snapshot, pattern, scope, limit, is_literal=is_literal)
    else:
        similar = nearest(text, scope.has_path)
        notices += similar.notices
        hits = search(snapshot, codebase.lines, text, scope, limit, similar.cosines)
        weights = query_weights(snapshot, text)

    if not hits:
        is_filtered = asked.kind or asked.glob
        notices.append("Nothing matches." + (" Try without the filters." if is_filtered else ""))
    elif len(hits) > limit:
        notices.append(("More matches follow these; ", Option("limit", 3 * limit), " shows them."))
    hits = hits[:limit]

    def build(fitter: Fitter) -> Reply:
        fitter.notice(*notices)
        include_notes(fitter, codebase)
        needs_callers = asked.callers
        for rank, hit in enumerate(hits):
            room, to_come = fitter.room, len(hits) - rank
            share = fitter.budget * (_LATER_HIT_SHARE if rank else _FIRST_HIT_SHARE)
            for_the_rest = min(_LINE_TOKENS * (to_come - 1), room // 3)
            most = max(min(room - for_the_rest, max(share, room // to_come)), 2 * _LINE_TOKENS)
            item = fitter.offer(_forms(codebase, hit, asked.mode, weights, fitter.items), most)
            if not isinstance(item, Item):
                break
            if needs_callers:
                from context_aware.commands.callers import offer_callers

                needs_callers = not offer_callers(fitter, codebase, item, hit.ref)
        return finish(fitter, [codebase.id_of(hit.ref) for hit in hits], asked.mode)

    return fit(output, build)


def _path_filter(glob: str | None) -> Callable[[str], bool]:
    if glob is None:
        return lambda _: True
    from context_aware.repo.files.globs import compiled_glob

    pattern = glob.replace("\\", "/")
    pattern = {".": "*", "./": "*"}.get(pattern, pattern)
    try:
        if len(pattern) > _LONGEST_GLOB:
            raise ValueError("too long")
        compiled = compiled_glob(pattern[1:] if pattern.startswith("./") else pattern)
    except ValueError as error:
        raise UsageError(
            f"{brief(glob)} is not a path pattern; write it as in .gitignore"
        ) from error
    return lambda path: bool(compiled and compiled[1] and compiled[0].search(path))


def _forms(
    codebase: Codebase, hit: Hit, mode: Mode, weights: Mapping[str, float], shown: Sequence[Item]
) -> Iterator[Form]:
    ref = hit.ref
    item = replace(codebase.with_enclosing(codebase.item(ref, mode), ref), reasons=hit.reasons)
    if mode == "full" and is_shown(item, shown):
        yield in_mode(codebase, item, ref, "list", "shown above")
        return
    is_large = len(item.text) > (_SMALL_CHARACTERS if ref.is_file else _LARGE_CHARACTERS)
    if item.mode == "full" and is_large and not hit.is_named:
        # What matches is a few lines inside it.
        yield lambda size: codebase.cut(
            item, ref, min(size, _EXCERPT_TOKENS), weights, marked=hit.lines, fill=False
        )
    yield from (codebase.with_dependencies(item, ref, most) for most in FEWER_DEPENDENCIES)
    yield from shortened(codebase, item, ref, weights, hit.lines, FEWER_DEPENDENCIES)
