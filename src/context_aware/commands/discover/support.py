"""Chooses the skeletons of what the key items depend on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from context_aware.commands.discover.library_calls import library_signatures
from context_aware.graph.edges import Namesakes
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.text.quoting import code
from context_aware.text.tokens import count_tokens

_MOST_SKELETONS = 8
_MOST_USERS = 8
_MENTION = 0.3  # a use that is no call, such as a type in an annotation, against a call
_LEAST_WEIGHT = 0.3  # what one mention by the best key has
_SMALL_CLASS_TOKENS = 100
_MEMBERS_SHOWN = 8


def supporting_skeletons(
    codebase: Codebase, keys: Mapping[Ref, float], shown: Collection[Ref]
) -> Iterator[tuple[list[Ref], Item]]:
    """Best first, each with the symbols that it shows. `shown` may grow meanwhile.

    The best key has the weight 1. The signatures of library calls come last.
    """
    weights, users = dict[Ref, float](), dict[Ref, Ref]()
    for key in sorted(keys, key=lambda ref: -keys[ref])[:_MOST_USERS]:
        for ref, uses in _uses(codebase, key).items():
            weights[ref] = weights.get(ref, 0) + keys[key] * min(uses, uses**0.5)
            users.setdefault(ref, key)
    ranked = sorted((r for r in weights if weights[r] > _LEAST_WEIGHT), key=lambda r: -weights[r])
    count = 0
    for ref in ranked:
        if ref in shown or count == _MOST_SKELETONS or _is_in_a_key(codebase, ref, keys):
            continue
        count += 1
        waiting = [each for each in ranked if each not in shown]
        top = _with_siblings(codebase, ref, waiting, shown)
        refs, item = _skeleton(codebase, top, waiting, keys)
        user = codebase.snapshot.symbol(users[ref]).name
        yield refs, replace(item, role="dependency", reasons=(f"used by {code(user)}",))
    for ref, item in library_signatures(codebase, keys, _LEAST_WEIGHT):
        yield [ref], item


def _uses(codebase: Codebase, key: Ref) -> Mapping[Ref, float]:
    if key.is_file:
        return {}
    called = _called(codebase, key)
    uses: dict[Ref, float] = defaultdict(float)
    for namesakes, count in codebase.graph.dependencies(key).targets.items():
        refs = [r for r in namesakes if not r.is_file and not codebase.is_overload_stub(r)]
        for ref in refs:
            is_read = codebase.snapshot.symbol(ref).kind == "variable"
            uses[ref] += count * (1 if namesakes in called or is_read else _MENTION) / len(refs)
    return uses


def _called(codebase: Codebase, key: Ref) -> set[Namesakes]:
    resolved = () if key.is_file else codebase.graph.resolved_uses(key)
    return {edge.targets for _, each in resolved for edge in each.edges if edge.is_call}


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
    """A large class shows only the members that are used; a call uses its constructor."""
    if codebase.snapshot.symbol(ref).kind != "class":
        return [ref], codebase.item(ref, "skeleton")
    symbols = codebase.snapshot.outline(ref.path).symbols
    members = [Ref(ref.path, at) for at, each in enumerate(symbols) if each.parent == ref.position]
    if len(members) <= 2 * _MEMBERS_SHOWN:
        item = codebase.item(ref, "skeleton")
        if count_tokens(item.text) <= _SMALL_CLASS_TOKENS:
            return [ref, *members], item
    wanted = [each for each in ranked if each in members]
    if any((ref,) in _called(codebase, key) for key in keys):
        wanted += codebase.graph.resolver.classes.constructors(ref)[:2]
    wanted = [each for each in dict.fromkeys(wanted) if each in members and each not in keys]
    wanted = wanted[:_MEMBERS_SHOWN]
    return [ref, *wanted], codebase.item(ref, "skeleton", only={each.position for each in wanted})
