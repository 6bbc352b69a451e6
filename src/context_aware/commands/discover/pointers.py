"""The lines that a task points at: by quoting them, by their numbers, or in a stack trace."""

from collections import defaultdict
from functools import cached_property

from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.search.ranking.task import Task, quoted_texts

_TELLING_LENGTH = 12  # characters; a shorter line or quote could be anyone's
_MOST_TRACES, _MOST_QUOTES = 8, 100


class Pointers:
    def __init__(self, codebase: Codebase, task: Task) -> None:
        self._codebase = codebase
        self._task = task

    @cached_property
    def frames(self) -> dict[Ref, list[int]]:
        """The project's frames with their lines, the innermost first."""
        if not (traces := self._task.traces[:_MOST_TRACES]):
            return {}
        from context_aware.search.traces.locating import locate_all

        found = defaultdict(list)
        for stack in locate_all(self._codebase.graph, traces):
            for frame in reversed(stack):
                if frame.ref and frame.line:
                    found[frame.ref].append(frame.line)
        return dict(found)

    def within(self, item: Item) -> set[int]:
        path, (pasted, quotes) = item.path, self._quotes
        lines = {line for ref, own in self.frames.items() if ref.path == path for line in own}
        if not lines:  # a trace's own numbers may be those of another version
            lines = {n for written, n in self._task.places if _is_same_file(written, path)}
        for number, line in enumerate(self._codebase.source(item), item.start_line):
            if line.strip() in pasted or any(quote in line for quote in quotes):
                lines.add(number)
        return {line for line in lines if item.start_line <= line <= item.end_line}

    @cached_property
    def _quotes(self) -> tuple[set[str], list[str]]:
        """Whole lines, also from a patch or a quotation, and quoted phrases."""
        text = self._task.text
        lines = {each for line in text.split("\n") for each in (line.strip(), line[1:].strip())}
        phrases = [each for each in quoted_texts(text) if not each.isidentifier()][:_MOST_QUOTES]
        return (
            {each for each in lines if len(each) >= _TELLING_LENGTH},
            [each for each in phrases if len(each) >= _TELLING_LENGTH],
        )


def _is_same_file(written: str, path: str) -> bool:
    return f"/{written}".endswith(f"/{path}") or f"/{path}".endswith(f"/{written}")
