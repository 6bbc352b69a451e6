"""The map around a focus: skeletons of its neighbours, as far as the budget goes."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.commands.map.neighbours import Neighbour, Relation, neighbours_of
from context_aware.commands.retrieve import finish
from context_aware.commands.scope import scope_notices
from context_aware.model.ids import Ref
from context_aware.model.notices import Call, Notice
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Fitter, Output, fit
from context_aware.reply.replies import Reply
from context_aware.repo.files.listing import WHOLE_ROOT, is_within
from context_aware.search.ids.lookup import Lookup, Target
from context_aware.text.quoting import brief, code
from context_aware.text.tokens import count_tokens

_MOST_SEEDS = 20
_SKELETON_SHARE = 0.4  # of the budget, that direct dependencies with one line do not get
_SMALL_CLASS_TOKENS = 100
_LARGEST_FILE_TOKENS = 260
_MEMBERS_SHOWN = 6


def around_focus(codebase: Codebase, typed: Sequence[str], within: str, output: Output) -> Reply:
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
    elif any(each.relation is Relation.INDIRECT for each in ranked):
        notices.append("Indirect dependencies are those of the best-ranked neighbours only.")
    if not has_all_users:
        notices.append(("Users are from a partial search; ", Call("refs", "ID"), " finds all."))

    def build(fitter: Fitter) -> Reply:
        fitter.notice(*notices)
        # A line for each direct dependency comes first. If they cannot all fit even so, the best
        # skeletons are worth more than a few more names.
        lines = [skeletons.line(each) for each in ranked if each.relation is Relation.DIRECT]
        all_fit = sum(map(fitter.cost, lines)) <= fitter.room
        with fitter.within(fitter.room if all_fit else fitter.room * (1 - _SKELETON_SHARE)):
            all(fitter.offer([line]) for line in lines)
        for each in ranked:
            line = skeletons.line(each)
            if not (fitter.offer([skeletons.skeleton(each), line]) or fitter.item(line.id)):
                break
        direct = sum(not fitter.item(line.id) for line in lines)
        of_them = f", {direct} of them used directly" if direct else ""
        return finish(fitter, [codebase.id_of(each.ref) for each in ranked], "skeleton", of_them)

    return fit(output, build)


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


def _seeds(codebase: Codebase, named: Sequence[Ref]) -> tuple[list[Ref], list[Notice]]:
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


class _Skeletons:
    def __init__(
        self, codebase: Codebase, seeds: Sequence[Ref], ranked: Sequence[Neighbour]
    ) -> None:
        self._codebase = codebase
        self._relations = {each.ref: each.relation for each in ranked}
        self._has_one_seed = len(seeds) == 1
        self._uses = Counter(
            target
            for seed in seeds
            for _, resolution in codebase.graph.resolved_uses(seed)
            for edge in resolution.edges
            for target in edge.targets
        )

    def is_in_its_class(self, neighbour: Neighbour) -> bool:
        """A member that is used directly is shown within its class, if that is used too."""
        ref = neighbour.ref
        if ref.is_file or neighbour.relation is not Relation.DIRECT:
            return False
        symbol = self._codebase.snapshot.symbol(ref)
        parent = Ref(ref.path, symbol.parent)
        is_member = not parent.is_file and self._codebase.snapshot.symbol(parent).kind == "class"
        return (
            is_member and symbol.kind != "class" and self._relations.get(parent) is Relation.DIRECT
        )

    def line(self, neighbour: Neighbour) -> Item:
        return self._explained(self._codebase.item(neighbour.ref, "list"), neighbour)

    def skeleton(self, neighbour: Neighbour) -> Item:
        """A large class shows the members that the focus uses most, or else its constructor."""
        ref, codebase = neighbour.ref, self._codebase
        item = codebase.item(ref, "skeleton")
        if ref.is_file and count_tokens(item.text) > _LARGEST_FILE_TOKENS:
            return self.line(neighbour)
        if item.kind == "class" and count_tokens(item.text) > _SMALL_CLASS_TOKENS:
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
                if each in wanted or self._relations.get(each) is Relation.DIRECT
            }
            item = codebase.item(ref, "skeleton", only)
        return self._explained(item, neighbour)

    def _explained(self, item: Item, neighbour: Neighbour) -> Item:
        other = neighbour.through
        name = posixpath.basename(other.path)
        name = code(name if other.is_file else self._codebase.snapshot.symbol(other).name)
        reason = {
            Relation.DIRECT: "used by the focus" if self._has_one_seed else f"used by {name}",
            Relation.USER: f"{'uses' if neighbour.is_exact else 'likely uses'} {name}",
            Relation.INDIRECT: f"indirect, used by {name}",
        }[neighbour.relation]
        return replace(item, reasons=(reason,))
