"""The reply of `discover`: each way in gets a share of the budget, and the task the rest."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from context_aware.commands.discover.basket import Basket, Start
from context_aware.commands.discover.packing import Packer
from context_aware.errors import UsageError
from context_aware.model.ids import Ref
from context_aware.model.request import Request
from context_aware.model.results import ModelUsage
from context_aware.reply.codebase import Codebase, noted
from context_aware.reply.places import Dropped, ids_to_drop
from context_aware.reply.replies import Pack
from context_aware.search.ranking.ranker import Ranking, rank
from context_aware.search.ranking.task import Task
from context_aware.search.vectors.nearest import Nearest

if TYPE_CHECKING:
    from context_aware.commands.discover.seeds.added import Added

# The share of the room for diffs, commits and traces together.
_BESIDE_A_TASK, _ALONE = 0.45, 0.72


class Refinement(NamedTuple):
    """A ranking after a model has had its say."""

    ranking: Ranking
    verdicts: Mapping[Ref, str]  # the round and the reason, for each chosen symbol and file
    notices: Sequence[str]
    usage: ModelUsage


Refine = Callable[[Codebase, Ranking, Sequence[str], Dropped], Refinement]  # with the added paths


class Search(NamedTuple):
    nearest: Nearest
    budget: int
    explain: bool
    refine: Refine | None = None


def discover(
    codebase: Codebase, request: Request, add: Sequence[str], drop: Sequence[str], search: Search
) -> Pack:
    dropped = Dropped(codebase, [id_ for typed in drop for id_ in ids_to_drop(codebase, typed)])
    added: list[Added] = []
    if add:
        from context_aware.commands.discover.seeds.added import find_added

        added = find_added(codebase, add, dropped)
    return packed(codebase, request, added, dropped, search)[0]


def packed(
    codebase: Codebase, request: Request, added: Sequence["Added"], dropped: Dropped, search: Search
) -> tuple[Pack, Basket]:
    starts = _starts(codebase, request)
    ranking, warnings = _ranked(codebase, request, dropped, search)
    refined = None
    if search.refine:
        if ranking is None:
            raise UsageError("a model has nothing to refine for; give a task or a trace")
        refined = search.refine(codebase, ranking, [each.item.path for each in added], dropped)
        ranking, warnings = refined.ranking, (*warnings, *refined.notices)
    has_task = bool(request.task) and ranking is not None and not ranking.is_weak
    baskets: list[Basket] = []

    def build(budget: int) -> Pack:
        packer = Packer(codebase, ranking, request.task, budget, warnings, dropped)
        basket = packer.basket
        basket.verdicts = refined.verdicts if refined else {}
        if added:
            from context_aware.commands.discover.seeds.added import take_added

            take_added(basket, added, search.budget)
        floor = int(basket.room * (1 - (_BESIDE_A_TASK if has_task else _ALONE)))
        for position, start in enumerate(starts):
            start(basket, max(basket.room - floor, 0) // (len(starts) - position))
        packer.choose(finds_traces=not request.trace)
        pack = packer.pack()
        baskets.append(basket)
        return replace(pack, usage=refined.usage) if refined else pack

    return noted(codebase, search.budget, build, request.task), baskets[-1]


def _ranked(
    codebase: Codebase, request: Request, dropped: Dropped, search: Search
) -> tuple[Ranking | None, Sequence[str]]:
    if not (text := "\n\n".join(filter(None, (request.task, request.trace)))):
        return None, ()
    similar = search.nearest(text)
    ranking = rank(codebase.graph, Task(text), similar.cosines)
    if dropped.ids:
        ranking = ranking._replace(
            files={p: each for p, each in ranking.files.items() if not dropped.has_file(p)},
            symbols={r: each for r, each in ranking.symbols.items() if not dropped.has_ref(r)},
        )
    return ranking._replace(is_explained=search.explain), similar.notices


def _starts(codebase: Codebase, request: Request) -> list[Start]:
    """Git is asked once here, however often the pack is then fitted around its notes."""
    starts = []
    if request.last_change or request.commit:
        from context_aware.commands.discover.seeds.commits import from_commit, from_last_change

        starts += [from_last_change(codebase, request.last_change)] if request.last_change else []
        starts += [from_commit(codebase, request.commit)] if request.commit else []
    if request.diff:
        from context_aware.commands.discover.seeds.work import from_work

        starts.append(from_work(codebase, request.base))
    if request.trace:
        from context_aware.commands.discover.seeds.frames import take_trace

        starts.append(lambda basket, room: take_trace(basket, request, room))
    return starts
