"""Fits the findings of `impact` to a budget: what is broken first, and what changed last."""

from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.model.notices import Call, Notice, Option
from context_aware.model.results import BRIEF_BUDGET
from context_aware.reply.document import FINDING_GROUPS, Finding, Part
from context_aware.reply.fitter import Fitter
from context_aware.reply.replies import Impact, document_of

_BROKEN_SHARE = 0.6  # of the room, before the other lists get any
# A brief has only the head of these lists, unless its budget is raised.
_IN_A_BRIEF = {"related": 5, "affected": 6, "changed": 10}
_MOST_IDS_REPEATED = 10
_ORDER = ("commands", "tests", "related", "broken", "affected", "changed")


def fitted(whole: Impact, notices: Sequence[Notice], call: Call, fitter: Fitter) -> Impact:
    """`call` is the one that is answered."""
    fitter.notice(*notices)
    findings = [part for part in document_of(whole).parts if isinstance(part, Finding)]
    lists = {group: [each for each in findings if each.group == group] for group in FINDING_GROUPS}
    is_short = fitter.output.is_brief and fitter.budget <= BRIEF_BUDGET
    with fitter.within(fitter.room * _BROKEN_SHARE):
        all(fitter.offer([each]) for each in lists["broken"])
    for group in _ORDER:
        most = _IN_A_BRIEF.get(group) if is_short else None
        all(fitter.offer([each]) for each in lists[group][:most])

    def kept(parts: Sequence[Part]) -> Impact:
        taken = set(parts)
        return replace(
            whole, **{g: tuple(e.value for e in lists[g] if e in taken) for g in FINDING_GROUPS}
        )

    def omission() -> Notice:
        reply = kept(fitter.parts)
        counts = {group: len(lists[group]) - len(getattr(reply, group)) for group in lists}
        if not (lost := [f"{count} {group}" for group, count in counts.items() if count]):
            return ""
        budget = max(fitter.cost(*findings), fitter.budget, BRIEF_BUDGET) + BRIEF_BUDGET
        again = Call(call.command, *call.arguments, **call.options, budget=budget)
        way = Option("budget", budget) if len(call.arguments) > _MOST_IDS_REPEATED else again
        return f"Left out: {', '.join(lost)}; ", way, " has them."

    return fitter.finish(kept, omission)
