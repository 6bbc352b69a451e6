"""The reply of `discover`: each way in gets a share of the budget, and the task the rest."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from context_aware.context.basket import Basket, Start
from context_aware.context.items import Items, noted
from context_aware.context.packing import Packer
from context_aware.context.places import Dropped, ids_to_drop
from context_aware.context.replies import Pack
from context_aware.errors import UsageError
from context_aware.model.ids import Ref
from context_aware.model.request import Request
from context_aware.model.results import ModelUsage
from context_aware.search.ranking import Ranking, rank
from context_aware.search.task import Task
from context_aware.search.vectors.nearest import Nearest

if TYPE_CHECKING:
    from context_aware.context.starts.added import Added

# The share of the room for diffs, commits and traces together.
_BESIDE_A_TASK, _ALONE = 0.45, 0.72


class Refinement(NamedTuple):
    """A ranking after a model has had its say."""

    ranking: Ranking
    verdicts: Mapping[Ref, str]  # the round and the reason, for each chosen symbol and file
    notices: Sequence[str]
    usage: ModelUsage


Refine = Callable[[Items, Ranking, Sequence[str], Dropped], Refinement]  # with the added paths


class Search(NamedTuple):
    nearest: Nearest
    budget: int
    explain: bool
    refine: Refine | None = None


def discover(
    items: Items, request: Request, add: Sequence[str], drop: Sequence[str], search: Search
) -> Pack:
    dropped = Dropped(items, [id_ for typed in drop for id_ in ids_to_drop(items, typed)])
    added: list[Added] = []
    if add:
        from context_aware.context.starts.added import find_added

        added = find_added(items, add, dropped)
    return packed(items, request, added, dropped, search)[0]


def packed(
    items: Items, request: Request, added: Sequence["Added"], dropped: Dropped, search: Search
) -> tuple[Pack, Basket]:
    starts = _starts(items, request)
    ranking, warnings = _ranked(items, request, dropped, search)
    refined = None
    if search.refine:
        if ranking is None:
            raise UsageError("a model has nothing to refine for; give a task or a trace")
        refined = search.refine(items, ranking, [each.item.path for each in added], dropped)
        ranking, warnings = refined.ranking, (*warnings, *refined.notices)
    has_task = bool(request.task) and ranking is not None and not ranking.is_weak
    baskets: list[Basket] = []

    def build(budget: int) -> Pack:
        packer = Packer(items, ranking, request.task, budget, warnings, dropped)
        basket = packer.basket
        basket.verdicts = refined.verdicts if refined else {}
        if added:
            from context_aware.context.starts.added import take_added

            take_added(basket, added, search.budget)
        floor = int(basket.room * (1 - (_BESIDE_A_TASK if has_task else _ALONE)))
        for position, start in enumerate(starts):
            start(basket, max(basket.room - floor, 0) // (len(starts) - position))
        packer.choose(finds_traces=not request.trace)
        pack = packer.pack()
        baskets.append(basket)
        return replace(pack, usage=refined.usage) if refined else pack

    return noted(items, search.budget, build, request.task), baskets[-1]


def _ranked(
    items: Items, request: Request, dropped: Dropped, search: Search
) -> tuple[Ranking | None, Sequence[str]]:
    if not (text := "\n\n".join(filter(None, (request.task, request.trace)))):
        return None, ()
    similar = search.nearest(text)
    ranking = rank(items.graph, Task(text), similar.cosines)
    if dropped.ids:
        ranking = ranking._replace(
            files={p: each for p, each in ranking.files.items() if not dropped.has_file(p)},
            symbols={r: each for r, each in ranking.symbols.items() if not dropped.has_ref(r)},
        )
    return ranking._replace(is_explained=search.explain), similar.notices


def _starts(items: Items, request: Request) -> list[Start]:
    """Git is asked once here, however often the pack is then fitted around its notes."""
    starts = []
    if request.last_change or request.commit:
        from context_aware.context.starts.commits import from_commit, from_last_change

        starts += [from_last_change(items, request.last_change)] if request.last_change else []
        starts += [from_commit(items, request.commit)] if request.commit else []
    if request.diff:
        from context_aware.context.starts.work import from_work

        starts.append(from_work(items, request.base))
    if request.trace:
        from context_aware.context.starts.frames import take_trace

        starts.append(lambda basket, room: take_trace(basket, request, room))
    return starts
