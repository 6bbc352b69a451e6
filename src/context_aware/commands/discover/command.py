"""The reply of `discover`: each way in gets a share of the budget, and the task the rest."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from context_aware.commands.discover.flows import flow_notice
from context_aware.commands.discover.packing import Packer
from context_aware.commands.discover.reasons import ranked_files, ranked_symbols
from context_aware.commands.discover.selection import Selection, in_reading_order
from context_aware.commands.discover.task import frame_task
from context_aware.commands.notes import include_notes
from context_aware.commands.scope import scope_notices
from context_aware.errors import UsageError
from context_aware.model.notices import Call, Notice, Option
from context_aware.model.request import Request
from context_aware.model.results import Item, ModelUsage, Note
from context_aware.reply.codebase import Codebase
from context_aware.reply.document import Part
from context_aware.reply.fitter import Fitter, Output, fit
from context_aware.reply.places import Dropped, ids_to_drop, is_record
from context_aware.reply.replies import Pack
from context_aware.search.ranking.ranker import rank
from context_aware.search.ranking.result import Ranking
from context_aware.search.ranking.scorer import Weights
from context_aware.search.ranking.task import Task
from context_aware.search.vectors.nearest import Nearest, nothing_near

if TYPE_CHECKING:
    from context_aware.commands.discover.picks import Pick
    from context_aware.commands.discover.seeds.added import Added

# The share of the room for diffs, commits and traces together.
_BESIDE_A_TASK, _ALONE = 0.45, 0.72
_FOR_A_FLOW = 0.25


class Refinement(NamedTuple):
    """What a model chose, in its order."""

    picks: Sequence["Pick"]
    notices: Sequence[str]
    usage: ModelUsage


Refine = Callable[[Codebase, Ranking, Sequence[str], Dropped], Refinement]  # with the added paths


class Settings(NamedTuple):
    output: Output
    nearest: Nearest = nothing_near
    explain: bool = False
    callers: bool = False
    refine: Refine | None = None
    weights: Weights | None = None  # in place of the fitted ones


def discover(
    codebase: Codebase, request: Request, add: Sequence[str], drop: Sequence[str], how: Settings
) -> Pack:
    dropped = Dropped(codebase, [id_ for typed in drop for id_ in ids_to_drop(codebase, typed)])
    added: list[Added] = []
    if add:
        from context_aware.commands.discover.seeds.added import find_added

        added = find_added(codebase, add, dropped)
    return packed(codebase, request, added, dropped, how)[0]


def packed(
    codebase: Codebase,
    request: Request,
    added: Sequence["Added"],
    dropped: Dropped,
    how: Settings,
    notice: Notice = "",
) -> tuple[Pack, Selection]:
    seeds = _seeds(codebase, request)
    ranking, warnings = _ranked(codebase, request, dropped, how)
    refined = None
    if how.refine:
        if ranking is None:
            raise UsageError("a model has nothing to refine for; give a task or a trace")
        refined = how.refine(codebase, ranking, [each.item.path for each in added], dropped)
        warnings = (*warnings, *refined.notices)
    picks = refined.picks if refined else ()
    has_task = bool(picks) or (bool(request.task) and ranking is not None and not ranking.is_weak)
    listed = _picks_first(ranking, refined) if ranking and refined else ranking
    files = ranked_files(listed) if listed else ()
    symbols = ranked_symbols(codebase, listed) if listed else ()
    confidence = ranking.confidence if ranking and not picks else None
    flow = flow_notice(codebase, ranking) if ranking else ""
    selections: list[Selection] = []

    def build(fitter: Fitter) -> Pack:
        selections.append(selection := Selection(codebase, fitter, dropped))
        selection.ranking = ranking
        fitter.notice(*scope_notices(codebase.snapshot), *warnings, notice)
        task = frame_task(fitter, request.task)
        with fitter.within(fitter.room * _FOR_A_FLOW):
            fitter.notice(flow, if_room=True)
        include_notes(fitter, codebase, request.task)
        packer = Packer(selection, ranking, picks)
        if added:
            from context_aware.commands.discover.seeds.added import offer_added

            offer_added(selection, added)
        steps = [partial(seed, selection) for seed in seeds]
        packer.run(steps, fitter.room * (_BESIDE_A_TASK if has_task else _ALONE))
        packer.offer(request.task, finds_traces=not request.trace, callers=how.callers)

        def assemble(parts: list[Part]) -> Pack:
            items = [each for each in parts if isinstance(each, Item)]
            return Pack(
                items=tuple(in_reading_order(items, selection.positions)),
                omitted=tuple(_omitted(selection)),
                files=files,
                symbols=symbols,
                task=task,
                notes=tuple(each for each in parts if isinstance(each, Note)),
                confidence=confidence,
                usage=refined.usage if refined else None,
            )

        return fitter.finish(assemble, packer.closing, lambda: _omission(_omitted(selection)))

    return fit(how.output, build), selections[-1]


def _picks_first(ranking: Ranking, refined: Refinement) -> Ranking:
    """They keep our probabilities, since the model gives none."""
    refs = [each.place.ref for each in refined.picks]
    symbols = dict.fromkeys((ref for ref in refs if not ref.is_file), 0.0)
    files = dict.fromkeys((ref.path for ref in refs), 0.0)
    return ranking._replace(files=files | ranking.files, symbols=symbols | ranking.symbols)


def _omitted(selection: Selection) -> list[str]:
    shown = {i.id for i in selection.fitter.items if i.mode != "list" or i.role == "added"}
    return [each for each in dict.fromkeys(selection.wanted) if each not in shown]


def _omission(ids: Sequence[str]) -> Notice:
    if not ids:
        return ""
    count = f"{len(ids)} less likely {'item' if len(ids) == 1 else 'items'}"
    text = f"The budget left out the source of {count}. "
    if sources := [each for each in ids if not is_record(each)]:
        return text + "Next: ", Call("retrieve", *sources[:2])
    return text + "Give a larger ", Option("budget"), "."


def _ranked(
    codebase: Codebase, request: Request, dropped: Dropped, how: Settings
) -> tuple[Ranking | None, Sequence[Notice]]:
    if not (text := "\n\n".join(filter(None, (request.task, request.trace)))):
        return None, ()
    similar = how.nearest(text)
    task = Task(text, is_trace=not request.task)
    ranking = rank(codebase.graph, task, similar.cosines, how.weights)
    if dropped.ids:
        ranking = ranking._replace(
            files={p: each for p, each in ranking.files.items() if not dropped.has_file(p)},
            symbols={r: each for r, each in ranking.symbols.items() if not dropped.has_ref(r)},
        )
    return ranking._replace(is_explained=how.explain), similar.notices


def _seeds(codebase: Codebase, request: Request) -> list[Callable[[Selection], None]]:
    """The ways in other than the task. Git is asked here, once, however often they are offered."""
    seeds = []
    if request.last_change or request.commit:
        from context_aware.commands.discover.seeds.commits import from_commit, from_last_change

        seeds += [from_last_change(codebase, request.last_change)] if request.last_change else []
        seeds += [from_commit(codebase, request.commit)] if request.commit else []
    if request.diff:
        from context_aware.commands.discover.seeds.work import from_work

        seeds.append(from_work(codebase, request.base))
    if request.trace:
        from context_aware.commands.discover.seeds.frames import offer_trace

        seeds.append(lambda selection: offer_trace(selection, request))
    return seeds
