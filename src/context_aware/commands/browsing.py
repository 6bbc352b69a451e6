"""The replies of `query` and `retrieve`: items in order, as far as the budget goes."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.scope import scope_notices
from context_aware.errors import UsageError
from context_aware.model.ids import Ref
from context_aware.model.results import Item, Kind, Mode
from context_aware.reply.codebase import Codebase, check_size, is_shown, remarked
from context_aware.reply.render import item_tokens
from context_aware.reply.replies import Reply, within_budget
from context_aware.search.ids.lookup import LibraryIdError, Lookup, Target
from context_aware.search.query.hits import Hit, Scope
from context_aware.search.query.text import query_weights
from context_aware.search.query.words import search
from context_aware.search.vectors.nearest import Nearest, nothing_near
from context_aware.text.quoting import brief, command
from context_aware.text.terms import terms
from context_aware.text.tokens import SPARE_TOKENS, count_tokens

_ENVELOPE = 16 + SPARE_TOKENS
_IDS_IN_A_NOTICE = 3
_LONGEST_GLOB = 4096
_FILES_WITH_DEPENDENCIES = 20  # in a larger folder they would outweigh the skeletons
_NO_DEPENDENCIES = "A large folder comes without dependencies; retrieve a file for its own."
_DEPENDENCIES_OF_A_HIT = 12
_FIRST_HIT_SHARE, _LATER_HIT_SHARE = 0.7, 0.2  # of the budget, so that one hit leaves room
_EXCERPT_TOKENS = 350
_SMALL_CHARACTERS, _LARGE_CHARACTERS = 1200, 6000
_LINE_TOKENS = 70  # about one item in list mode


class _Wanted(NamedTuple):
    id: str
    build: Callable[[int | None], Item | None]  # takes the room that is left


def retrieve(codebase: Codebase, ids: Sequence[str], mode: Mode, budget: int | None) -> Reply:
    from context_aware.commands.callers import with_callers  # `query` starts faster without

    lookup = Lookup(codebase.root, codebase.snapshot)
    targets: list[Target] = []
    notices: list[str] = []

    def find(typed: str) -> list[_Wanted]:
        try:
            targets.extend(found := lookup.find(typed))
        except LibraryIdError:
            from context_aware.reply.library_code import find_in_libraries

            return [
                _listing(each) if isinstance(each, Item) else wanted(*each)
                for each in find_in_libraries(codebase, typed)
            ]
        if budget is None and mode != "list":
            check_size(codebase, typed, [each.ref for each in found], "give a --budget")
        is_folder = len(found) > _FILES_WITH_DEPENDENCIES and found[0].ref.is_file
        if is_folder and mode != "list":
            notices.append(_NO_DEPENDENCIES)
        return [wanted(codebase, each, is_folder) for each in found]

    def wanted(codebase: Codebase, target: Target, is_bare: bool = False) -> _Wanted:
        ref, lines = target
        if lines:
            item = codebase.line_range(ref.path, *lines)
            return _Wanted(item.id, lambda room: _fitted(codebase, item, ref, room))

        def build(room: int | None) -> Item | None:
            item = codebase.with_enclosing(codebase.item(ref, mode), ref)
            if item.kind == "function" and mode != "list" and not item.library:
                item = with_callers(codebase, item, ref)
            whole = item if is_bare else codebase.with_dependencies(item, ref)
            if room is None or item_tokens(whole) <= room:
                return whole
            return _reduced(codebase, replace(item, callers=None), ref, room, {})

        return _Wanted(codebase.id_of(ref), build)

    unique = {each.id: each for typed in dict.fromkeys(ids) for each in find(typed)}
    if any(not each.lines and each.ref.is_file for each in targets) and len(targets) > len(ids):
        notices += scope_notices(codebase.snapshot)  # a folder may reach beyond the parts
    return _reply(list(unique.values()), mode, budget, list(dict.fromkeys(notices)))


def _listing(folder: Item) -> _Wanted:
    def build(room: int | None) -> Item:
        names, item = folder.text.split("\n"), folder
        while room is not None and item_tokens(item) > room and names:
            names = names[: len(names) * 3 // 4]
            remark = f"cut to {len(names)} of {folder.end_line} names for the budget"
            item = remarked(replace(folder, mode="excerpt", text="\n".join(names)), remark)
        return item

    return _Wanted(folder.id, build)


def query(
    codebase: Codebase,
    text: str,
    *,
    mode: Mode,
    kind: Kind | None,
    glob: str | None,
    limit: int,
    is_regex: bool,
    budget: int,
    nearest: Nearest = nothing_near,
) -> Reply:
    snapshot, scope = codebase.snapshot, Scope(kind, _path_filter(glob))
    weights: dict[str, float] = {}
    notices = scope_notices(snapshot)
    if is_regex or not terms(text):
        from context_aware.search.query.pattern import search_pattern

        pattern = text if is_regex else text.strip()
        hits = search_pattern(
            codebase.root, snapshot, pattern, scope, limit, is_literal=not is_regex
        )
    else:
        similar = nearest(text, scope.has_path)
        notices += similar.notices
        hits = search(snapshot, codebase.lines, text, scope, limit, similar.cosines)
        weights = query_weights(snapshot, text)

    if not hits:
        notices.append("Nothing matches." + " Try without the filters." * bool(kind or glob))
    elif len(hits) > limit:
        notices.append(f"More matches follow these; `--limit {3 * limit}` shows them.")
    hits = hits[:limit]
    shown: list[Item] = []

    def wanted(rank: int, hit: Hit) -> _Wanted:
        def build(room: int | None) -> Item | None:
            assert room is not None
            share = _LATER_HIT_SHARE if rank else _FIRST_HIT_SHARE
            for_the_rest = min(_LINE_TOKENS * (len(hits) - rank - 1), room // 3)
            room = min(room - for_the_rest, max(int(budget * share), room // (len(hits) - rank)))
            item = _hit_item(codebase, hit, mode, room, weights, shown)
            shown.extend([item] if item else [])
            return item

        return _Wanted(codebase.id_of(hit.ref), build)

    return _reply([wanted(*each) for each in enumerate(hits)], mode, budget, notices)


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


def _hit_item(
    codebase: Codebase,
    hit: Hit,
    mode: Mode,
    room: int,
    weights: Mapping[str, float],
    shown: Sequence[Item],
) -> Item | None:
    ref = hit.ref
    item = replace(codebase.with_enclosing(codebase.item(ref, mode), ref), reasons=hit.reasons)
    if mode == "full" and is_shown(item, shown):
        return remarked(replace(codebase.item(ref, "list"), reasons=hit.reasons), "shown above")
    is_large = len(item.text) > _LARGE_CHARACTERS or (
        ref.is_file and len(item.text) > _SMALL_CHARACTERS
    )
    if item.mode == "full" and is_large and not hit.is_named:
        # What matches is a few lines inside it.
        small = min(room, _EXCERPT_TOKENS)
        if cut := codebase.cut(item, ref, small, weights, marked=hit.lines, fill=False):
            return cut
    if item_tokens(item) <= room:
        whole = codebase.with_dependencies(item, ref, _DEPENDENCIES_OF_A_HIT)
        if item_tokens(whole) <= room:
            return whole
    return _reduced(codebase, item, ref, room, weights, hit.lines)


def _fitted(codebase: Codebase, item: Item, ref: Ref, room: int | None) -> Item | None:
    return item if room is None or item_tokens(item) <= room else codebase.cut(item, ref, room, {})


def _reduced(
    codebase: Codebase,
    item: Item,
    ref: Ref,
    room: int,
    weights: Mapping[str, float],
    marked: Sequence[int] = (),
) -> Item | None:
    """The most detail that fits: fewer dependencies, a skeleton or an excerpt, one line."""
    if item_tokens(item) <= room:
        for most in (_DEPENDENCIES_OF_A_HIT, 3, 0):
            if item_tokens(fewer := codebase.with_dependencies(item, ref, most)) <= room:
                return fewer
    remark = "too long for the budget: retrieve this id for all of it"
    has_members = item.kind == "class" or (ref.is_file and codebase.facts.outline(ref.path).symbols)
    if item.mode == "full" and has_members and not marked:
        skeleton = remarked(replace(codebase.item(ref, "skeleton"), reasons=item.reasons), remark)
        if item_tokens(skeleton) <= room:
            return _reduced(codebase, skeleton, ref, room, weights)
    if item.mode == "full" and (cut := codebase.cut(item, ref, room, weights, marked=marked)):
        return cut
    return remarked(replace(codebase.item(ref, "list"), reasons=item.reasons), remark)


def _reply(wanted: Sequence[_Wanted], mode: Mode, budget: int | None, notices: list[str]) -> Reply:
    def assemble(chosen: Sequence[Item]) -> Reply:
        omitted = [each.id for each in wanted[len(chosen) :]]
        all_notices = [*notices, _omission(omitted, mode)] if omitted else notices
        return Reply(items=tuple(chosen), omitted=tuple(omitted), notices=tuple(all_notices))

    chosen: list[Item] = []
    room = (
        None if budget is None else budget - _ENVELOPE - sum(count_tokens(n) + 8 for n in notices)
    )
    for position, each in enumerate(wanted):
        later = [other.id for other in wanted[position + 1 : position + 2 + _IDS_IN_A_NOTICE]]
        spare = count_tokens(_omission(later, mode)) + 10 if later and room is not None else 0
        item = each.build(None if room is None else room - spare)
        if item is None:
            break
        if room is not None:
            room -= item_tokens(item)
            if room < 0 and chosen:
                break
        chosen.append(item)
    reply = within_budget(chosen, budget, assemble)
    if wanted and not chosen:
        raise UsageError(
            f"a budget of {budget} tokens is too small for anything; give a few hundred"
        )
    return reply


def _omission(ids: Sequence[str], mode: Mode) -> str:
    call = command("retrieve", "--mode", mode, *ids[:_IDS_IN_A_NOTICE])
    rest = "; a larger --budget gets all" if len(ids) > _IDS_IN_A_NOTICE else ""
    return f"{len(ids)} more left out for the budget. Next: {call}{rest}."
