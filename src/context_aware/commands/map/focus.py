"""The map around a focus: skeletons of its neighbours, as far as the budget goes."""

import posixpath
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from context_aware.commands.map.neighbours import Neighbour, Tie, neighbours_of
from context_aware.commands.scope import scope_notices
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.render import item_tokens
from context_aware.reply.replies import Reply, counted, too_small
from context_aware.repo.files.listing import WHOLE_ROOT, is_within
from context_aware.search.ids.lookup import Lookup, Target
from context_aware.text.quoting import brief, code, command

_MOST_SEEDS = 20
_SKELETON_SHARE = 0.4  # of the budget, that direct dependencies with one line do not get
_SMALL_CLASS_TOKENS = 150
_LARGEST_FILE_TOKENS = 300
_MEMBERS_SHOWN = 6
_IDS_IN_A_NOTICE = 2


def around_focus(codebase: Codebase, typed: Sequence[str], within: str, budget: int) -> Reply:
    lookup = Lookup(codebase.root, codebase.snapshot)
    targets = (target for each in typed for target in lookup.find(each))
    named = list(dict.fromkeys(ref for target in targets for ref in _refs_of(codebase, target)))
    seeds, notices = _seeds(codebase, named)
    ranked, has_all_users = neighbours_of(codebase.graph, seeds)
    ranked = [each for each in ranked if is_within(each.ref.path, within)]
    skeletons = _Skeletons(codebase, seeds, ranked)
    ranked = [each for each in ranked if not skeletons.is_in_its_class(each)]
    if not ranked:
        where = f" in {brief(within, 100)}" * (within != WHOLE_ROOT)
        notices.append(f"Nothing was found{where} that the focus uses, or that uses it.")
    elif any(each.tie is Tie.INDIRECT for each in ranked):
        notices.append("Indirect dependencies are those of the best-ranked neighbours only.")
    if not has_all_users:
        notices.append("Users are from a partial search; `context_aware refs ID` finds all.")
    ids = [codebase.id_of(each.ref) for each in ranked]
    direct = sum(each.tie is Tie.DIRECT for each in ranked)

    def assemble(chosen: Sequence[Item]) -> Reply:
        omitted = ids[len(chosen) :]
        omission = [_omission(omitted, direct - len(chosen))] if omitted else []
        sized = tuple(replace(each, tokens=item_tokens(each)) for each in chosen)
        return counted(Reply(items=sized, omitted=tuple(omitted), notices=(*notices, *omission)))

    chosen = _chosen(ranked, skeletons.line, skeletons.skeleton, budget - assemble([]).tokens)
    while (reply := assemble(chosen)).tokens > budget and chosen:
        chosen.pop()
    if ranked and not chosen:
        reply = assemble([skeletons.line(ranked[0])])
    if reply.tokens > budget:
        raise too_small(budget, reply.tokens)
    return reply


def _refs_of(codebase: Codebase, target: Target) -> list[Ref]:
    """A range of lines stands for the innermost definitions that it touches."""
    ref, lines = target
    if lines is None:
        return [ref]
    symbols = codebase.snapshot.outline(ref.path).symbols
    touched = {
        position: symbol.parent
        for position, symbol in enumerate(symbols)
        if symbol.start_line <= lines[1] and lines[0] <= symbol.end_line and not symbol.is_local
    }
    parents = set(touched.values())
    return [Ref(ref.path, position) for position in touched if position not in parents] or [ref]


def _seeds(codebase: Codebase, named: Sequence[Ref]) -> tuple[list[Ref], list[str]]:
    notices = scope_notices(codebase.snapshot)
    entry = codebase.snapshot.entry
    seeds = [ref for ref in named if entry(ref.path).language]
    if unread := [ref.path for ref in named if not entry(ref.path).language]:
        others = f" and {len(unread) - 1} more" * (len(unread) > 1)
        notices.append(f"Dependencies of {brief(unread[0], 100)}{others} are not read.")
    if len(seeds) > _MOST_SEEDS:
        notices.append(
            f"Only the {_MOST_SEEDS} longest of the {len(seeds)} parts of the focus are followed."
        )
        seeds = sorted(
            seeds, key=lambda ref: (entry(ref.path).is_test, -_length(codebase, ref), ref)
        )
    return seeds[:_MOST_SEEDS], notices


def _length(codebase: Codebase, ref: Ref) -> int:
    if ref.is_file:
        return codebase.snapshot.entry(ref.path).lines
    symbol = codebase.snapshot.symbol(ref)
    return symbol.end_line - symbol.start_line + 1


def _chosen(
    ranked: Sequence[Neighbour],
    line: Callable[[Neighbour], Item],
    skeleton: Callable[[Neighbour], Item],
    room: int,
) -> list[Item]:
    """A skeleton shrinks to one line where that lets the later direct dependencies in."""
    reserved = [item_tokens(line(each)) if each.tie is Tie.DIRECT else 0 for each in ranked]
    to_come = sum(reserved)
    # If they cannot all fit even so, the best are worth more than a few more names.
    assured = _SKELETON_SHARE * room if to_come > room else 0
    chosen = []
    for neighbour, tokens in zip(ranked, reserved, strict=True):
        to_come -= tokens
        item = skeleton(neighbour)
        if item_tokens(item) > min(room, max(room - to_come, assured)):
            item = line(neighbour)
        room -= item_tokens(item)
        assured -= item_tokens(item)
        if room < 0:
            break
        chosen.append(item)
    return chosen


class _Skeletons:
    def __init__(
        self, codebase: Codebase, seeds: Sequence[Ref], ranked: Sequence[Neighbour]
    ) -> None:
        self._codebase = codebase
        self._ties = {each.ref: each.tie for each in ranked}
        self._has_one_seed = len(seeds) == 1
        graph = codebase.graph
        self._uses = Counter(
            target
            for seed in seeds
            for use in graph.resolver.view(seed.path).uses_in(graph.span_of(seed))
            for edge in graph.edges.of_use(seed.path, use).edges
            for target in edge.targets
        )

    def is_in_its_class(self, neighbour: Neighbour) -> bool:
        """A member that is used directly is shown within its class, if that is used too."""
        ref = neighbour.ref
        if ref.is_file or neighbour.tie is not Tie.DIRECT:
            return False
        symbol = self._codebase.snapshot.symbol(ref)
        parent = Ref(ref.path, symbol.parent)
        is_member = not parent.is_file and self._codebase.snapshot.symbol(parent).kind == "class"
        return is_member and symbol.kind != "class" and self._ties.get(parent) is Tie.DIRECT

    def line(self, neighbour: Neighbour) -> Item:
        return self._explained(self._codebase.item(neighbour.ref, "list"), neighbour)

    def skeleton(self, neighbour: Neighbour) -> Item:
        """A large class shows the members that the focus uses most, or else its constructor."""
        ref, codebase = neighbour.ref, self._codebase
        item = codebase.item(ref, "skeleton")
        if ref.is_file and item_tokens(item) > _LARGEST_FILE_TOKENS:
            return self.line(neighbour)
        if item.kind == "class" and item_tokens(item) > _SMALL_CLASS_TOKENS:
            symbols = codebase.snapshot.outline(ref.path).symbols
            prefix = symbols[ref.position].name + "."
            members = [
                Ref(ref.path, position)
                for position, each in enumerate(symbols)
                if each.name == prefix + each.short_name
            ]
            used = sorted(filter(self._uses.get, members), key=lambda each: -self._uses[each])
            wanted = used[:_MEMBERS_SHOWN] or codebase.graph.resolver.classes.constructors(ref)[:1]
            only = {
                each.position
                for each in members
                if each in wanted or self._ties.get(each) is Tie.DIRECT
            }
            item = codebase.item(ref, "skeleton", only)
        return self._explained(item, neighbour)

    def _explained(self, item: Item, neighbour: Neighbour) -> Item:
        other = neighbour.through
        name = posixpath.basename(other.path)
        name = code(name if other.is_file else self._codebase.snapshot.symbol(other).name)
        reason = {
            Tie.DIRECT: "used by the focus" if self._has_one_seed else f"used by {name}",
            Tie.USER: f"{'uses' if neighbour.is_exact else 'likely uses'} {name}",
            Tie.INDIRECT: f"indirect, used by {name}",
        }[neighbour.tie]
        return replace(item, reasons=(reason,))


def _omission(ids: Sequence[str], direct: int) -> str:
    of_them = f", {direct} of them used directly" * (direct > 0)
    call = command("retrieve", "--mode", "skeleton", *ids[:_IDS_IN_A_NOTICE])
    rest = "; a larger --budget gets all" * (len(ids) > _IDS_IN_A_NOTICE)
    return f"{len(ids)} more left out for the budget{of_them}. Next: {call}{rest}."
