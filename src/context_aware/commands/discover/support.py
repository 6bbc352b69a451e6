"""Chooses the skeletons of what the key items depend on, by personalised PageRank."""

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from context_aware.commands.discover.library_calls import library_signatures
from context_aware.graph.pagerank import personalised_pagerank
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.text.quoting import code
from context_aware.text.tokens import count_tokens

_PUSHES = 6
_MOST_SKELETONS = 12
_LEAST_RANK = 0.002
_SMALL_CLASS_TOKENS = 170
_MEMBERS_SHOWN = 8


def supporting_skeletons(
    codebase: Codebase,
    keys: Mapping[Ref, float],
    chances: Mapping[Ref, float],
    shown: Collection[Ref],
) -> Iterator[tuple[list[Ref], Item]]:
    """Best first, each with the symbols that it shows. `shown` may grow meanwhile.

    The signatures of library calls come last.
    """
    snapshot = codebase.snapshot
    users: dict[Ref, Ref] = {}

    def edges(ref: Ref) -> dict[Ref, float]:
        # A class uses all that its methods do, which says little about the task.
        if ref.is_file or (ref not in keys and snapshot.symbol(ref).kind == "class"):
            return {}
        found = {}
        for namesakes, count in codebase.graph.dependencies(ref).targets.items():
            for target in namesakes:
                if not target.is_file:
                    found[target] = count**0.5 / len(namesakes)
                    if target not in users or keys.get(ref, 0) > keys.get(users[target], 0):
                        users[target] = ref
        return found

    ranks = personalised_pagerank(keys, edges, _PUSHES) if keys else {}
    # Of two dependencies, the one that also matches the task is the more useful.
    worth = {ref: rank * (1 + 3 * chances.get(ref, 0) ** 0.5) for ref, rank in ranks.items()}
    ranked = [
        ref for ref in sorted(users, key=lambda r: (-worth[r], r)) if ranks[ref] >= _LEAST_RANK
    ]
    count = 0
    for ref in ranked:
        if ref in shown or count == _MOST_SKELETONS or _is_in_a_key(codebase, ref, keys):
            continue
        count += 1
        waiting = [each for each in ranked if each not in shown]
        refs, item = _skeleton(
            codebase, _with_siblings(codebase, ref, waiting, shown), waiting, keys
        )
        user = snapshot.symbol(users[ref]).name
        item = replace(item, role="dependency", reasons=(f"used by {code(user)}",))
        yield refs, item
    for ref, item in library_signatures(codebase, keys):
        yield [ref], item


def _is_in_a_key(codebase: Codebase, ref: Ref, keys: Collection[Ref]) -> bool:
    return Ref(ref.path, codebase.snapshot.symbol(ref).parent) in keys


def _with_siblings(codebase: Codebase, ref: Ref, waiting: list[Ref], shown: Collection[Ref]) -> Ref:
    """Several members of a class cost less as one item, which is the class."""
    symbol = codebase.snapshot.symbol
    owner = Ref(ref.path, symbol(ref).parent)
    if owner.is_file or owner in shown or symbol(ref).kind == "class" or not symbol(owner).is_type:
        return ref
    siblings = [r for r in waiting if r.path == ref.path and symbol(r).parent == owner.position]
    return owner if len(siblings) > 1 else ref


def _skeleton(
    codebase: Codebase, ref: Ref, ranked: list[Ref], keys: Collection[Ref]
) -> tuple[list[Ref], Item]:
    """A large class shows only the members that are used, and its constructor."""
    if codebase.snapshot.symbol(ref).kind != "class":
        return [ref], codebase.item(ref, "skeleton")
    symbols = codebase.snapshot.outline(ref.path).symbols
    members = [Ref(ref.path, at) for at, each in enumerate(symbols) if each.parent == ref.position]
    if len(members) <= 2 * _MEMBERS_SHOWN:
        item = codebase.item(ref, "skeleton")
        if count_tokens(item.text) <= _SMALL_CLASS_TOKENS:
            return [ref, *members], item
    wanted = [each for each in ranked if each in members]
    wanted += codebase.graph.resolver.classes.constructors(ref)[:2] * (ref in ranked)
    wanted = [each for each in dict.fromkeys(wanted) if each in members and each not in keys]
    wanted = wanted[:_MEMBERS_SHOWN]
    return [ref, *wanted], codebase.item(ref, "skeleton", only={each.position for each in wanted})
