"""What the reading commands return."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from context_aware.errors import UsageError
from context_aware.model.results import Format, Item, ModelUsage, Note, RankedFile, RankedSymbol
from context_aware.reply import render
from context_aware.text.tokens import count_tokens

_TASK_SHARE = 0.05


class Reply(Struct, frozen=True, kw_only=True):
    """The answer of `query` and `retrieve`."""

    items: tuple[Item, ...]
    tokens: int = 0  # estimated, for the longer of the XML and the Markdown
    omitted: tuple[str, ...] = ()  # the ids that the budget left out
    notices: tuple[str, ...] = ()  # what is missing or doubtful, and what to do about it

    def render(self, format: Format = "xml") -> str:
        parts = (self.items, self.notices, *_ending_of(self))
        return render.in_format(
            format, self, lambda _: render.xml(*parts), lambda _: render.markdown(*parts)
        )


class Pack(Reply, frozen=True, kw_only=True):
    """The answer of `discover`: the rankings, and the items that fit the budget."""

    files: tuple[RankedFile, ...]
    symbols: tuple[RankedSymbol, ...]
    task: str  # as the pack repeats it: a long one is shortened
    notes: tuple[Note, ...] = ()  # those that bear on the task, and are not with an item
    usage: ModelUsage | None = None  # of a refinement


class ContextSet(Reply, frozen=True, kw_only=True):
    """A saved set, rendered from the current code."""

    name: str
    revision: str  # changes with each edit
    task: str  # a long one is shortened, as in a pack
    budget: int  # what it was last discovered or compacted for
    dropped: tuple[str, ...]
    changed: tuple[str, ...]  # the ids whose source is not what it was when they were saved
    gone: tuple[str, ...]  # the ids that no longer name anything
    notes: tuple[Note, ...] = ()


R = TypeVar("R", bound=Reply)


def counted(reply: R) -> R:
    return replace(
        reply, tokens=render.reply_tokens(reply.items, reply.notices, *_ending_of(reply))
    )


def _ending_of(reply: Reply) -> tuple[str, Sequence[Note]]:
    return (reply.task, reply.notes) if isinstance(reply, Pack | ContextSet) else ("", ())


def within_budget(
    chosen: Sequence[Item], budget: int | None, assemble: Callable[[Sequence[Item]], R]
) -> R:
    """The reply of the chosen items, less the last ones if the whole would exceed the budget."""
    items = [replace(item, tokens=render.item_tokens(item)) for item in chosen]
    reply = counted(assemble(items))
    while budget is not None and reply.tokens > budget:
        if len(items) <= 1:
            raise too_small(budget, reply.tokens)
        excess = reply.tokens - budget
        while excess > 0 and len(items) > 1:
            excess -= items.pop().tokens
        reply = counted(assemble(items))
    return reply


class _SmallBudgetError(UsageError):
    needed: int


def too_small(budget: int, needed: int) -> UsageError:
    error = _SmallBudgetError(
        f"a budget of {budget} tokens is too small for anything; give at least {needed}"
    )
    error.needed = needed
    return error


def built(build: Callable[[int], R], budget: int) -> R:
    """If the budget is too small, the error names one that was tried: more room changes a reply."""
    enough = budget
    while True:
        try:
            reply = build(enough)
        except _SmallBudgetError as error:
            enough = max(error.needed, enough + 1)
            continue
        if enough > budget:
            raise too_small(budget, enough)
        return reply


def shortened_task(task: str, budget: int) -> str:
    task, tokens = task.strip(), int(budget * _TASK_SHARE) + 20
    kept = task[: 8 * tokens]
    while count_tokens(kept) > tokens:
        kept = kept[: len(kept) * 9 // 10]
    return task if kept == task else kept + "… (the task goes on)"
