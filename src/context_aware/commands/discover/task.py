"""The task as a pack repeats it."""

from context_aware.reply.document import Document, Passage
from context_aware.reply.fitter import Fitter
from context_aware.text.tokens import count_tokens

_TASK_SHARE = 0.05


def frame_task(fitter: Fitter, task: str, budget: int) -> str:
    task, tokens = task.strip(), int(budget * _TASK_SHARE) + 20
    kept = task[: 8 * tokens]
    while count_tokens(kept) > tokens:
        kept = kept[: len(kept) * 9 // 10]
    task = task if kept == task else kept + "… (the task goes on)"
    fitter.frame(Document([Passage("task", task)] if task else []))
    return task
