"""The task as a pack repeats it."""

from context_aware.model.notices import Option
from context_aware.reply.document import Document, Passage
from context_aware.reply.fitter import Fitter
from context_aware.text.tokens import count_tokens

_CUT_SHARE = 0.4  # of the budget, for a task that cannot be whole
_SPARE = 200  # for a notice and one line
_SHORT = 100  # cutting less would not pay for the notice
_CUT = "\n… (the middle of the task is left out)\n"


def frame_task(fitter: Fitter, task: str) -> str:
    """Whole, whatever room that leaves for items, unless it alone exceeds the budget."""
    task = task.strip()
    if not task or not fitter.output.repeats_task or fitter.output.is_brief:
        return ""
    tokens, room = fitter.cost(Passage("task", task)), max(fitter.room, 0)
    if tokens > max(room - _SPARE, _SHORT):
        # An instruction stands before a pasted log, or after it.
        half = len(task) * int(room * _CUT_SHARE) // tokens // 2
        while half and count_tokens(task[:half] + task[-half:]) > room * _CUT_SHARE:
            half = half * 3 // 4
        task = task[:half] + _CUT + task[len(task) - half :]
        enough = Option("budget", tokens + fitter.budget)
        fitter.notice(("The task alone fills the budget, and is cut; ", enough, " holds it."))
    fitter.frame(Document([Passage("task", task)]))
    return task
