"""A question from start to end. The index is opened for each step, so each sees current code."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, TypeVar

from msgspec.structs import replace

from context_aware.errors import ContextAwareError
from context_aware.llm.ask import tools
from context_aware.llm.ask.checking import checked, fitted
from context_aware.llm.ask.exploring import explore
from context_aware.llm.chat import open_chat
from context_aware.llm.clipping import clipped
from context_aware.model.results import Note
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output, fit, too_small
from context_aware.reply.replies import Answer
from context_aware.search.vectors.nearest import Nearest
from context_aware.store.snapshot import Snapshot

T = TypeVar("T")
Save = Callable[[str, Sequence[str]], Note]  # a text, and the ids to tie it to

_SMALLEST_BUDGET = 250  # checked before anything is spent
_QUESTION_IN_A_NOTE, _ANSWER_IN_A_NOTE = 100, 1000


class Index(Protocol):
    def with_codebase(self, read: Callable[[Codebase], T]) -> T: ...
    def nearest(self, snapshot: Snapshot) -> Nearest: ...


def ask(
    index: Index, question: str, model: str | None, output: Output, save: Save | None
) -> Answer:
    if (output.budget or _SMALLEST_BUDGET) < _SMALLEST_BUDGET:
        raise too_small(output.budget, _SMALLEST_BUDGET)

    def use(tool: tools.Tool, text: str, room: int) -> str:
        return index.with_codebase(
            lambda codebase: tools.use(codebase, index.nearest(codebase.snapshot), tool, text, room)
        )

    with open_chat(model) as chat:
        finding = explore(chat, question, use)
    answer = index.with_codebase(lambda codebase: checked(codebase, finding, chat.usage))
    notices = [_saved(question, answer, save)] if save else []
    notices = [*answer.notices, *notices, *chat.notices]
    return fit(output, partial(fitted, replace(answer, notices=tuple(notices))))


def _saved(question: str, answer: Answer, save: Save) -> str:
    """The note is tied to what the answer cites, so that it shows when that code has changed."""
    lines = [
        f"Question: {clipped(question.strip(), _QUESTION_IN_A_NOTE)}",
        f"A model's answer: {clipped(answer.text, _ANSWER_IN_A_NOTE)}",
        *answer.notices,
    ]
    try:
        note = save("\n".join(lines), [each.id for each in answer.citations])
    except ContextAwareError as error:  # the answer is paid for, and still comes back
        return f"The note was not saved: {error}."
    return f"Saved as note {note.id}."
