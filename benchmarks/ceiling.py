"""A stand-in for a model that knows a task's labels, but may only pick what a prompt shows.

It gives the ceiling of `discover --refine`: what a model that never errs would reach, and the cost.
It reads the real prompts, as text, and its replies go through the real parser.
"""

import json
import re
from collections.abc import Sequence

import tasks as task_files

from context_aware.llm.messages import Completion, Message
from context_aware.llm.refine import prompts
from context_aware.reply.codebase import Codebase

_NAME = r'"(?:[^"\\]|\\.)*"|[^\s"]+'


class Chooser:
    def __init__(self, task: task_files.Task, codebase: Codebase, *, guesses: bool) -> None:
        self._task = task
        self._codebase = codebase
        self._guesses = guesses
        self._in_the_tree: set[str] = set()
        self._with_skeleton: set[str] = set()

    def shown(self) -> dict[str, bool]:
        """Each is true only if it holds for all the labelled files."""
        labels = set(self._task.files)
        return {
            "name shown": labels <= self._in_the_tree | self._with_skeleton,
            "skeleton shown": labels <= self._with_skeleton,
        }

    def send(self, messages: Sequence[Message], _schema: dict, _length: int) -> Completion:
        instructions, content = (each.content for each in messages)
        material = content.removeprefix("<repository>\n").partition("\n</repository>")[0]
        replies = {prompts.GUESS: self._guess, prompts.CHOOSE: self._choose}
        return Completion(json.dumps(replies.get(instructions, self._order)(material)))

    def _guess(self, tree: str) -> dict:
        files, closed = set(), set()
        for line in tree.splitlines():
            folder, listed = re.fullmatch(rf"({_NAME}): (.*)", line).groups()
            folder = _unquoted(folder).removeprefix("./")
            for name in map(_unquoted, re.findall(_NAME, re.sub(r'(?<=[/"])\(\d+\)', "", listed))):
                (closed if name.endswith("/") else files).add(folder + name)
        self._in_the_tree |= files
        labels = self._task.files if self._guesses else ()
        return {
            "files": [path for path in labels if path in files],
            "folders": sorted(f for f in closed if any(path.startswith(f) for path in labels)),
        }

    def _choose(self, material: str) -> dict:
        skeletons = _skeletons(material)
        self._with_skeleton.update(skeletons)
        return {"files": [_pick(path) for path in self._task.files if path in skeletons]}

    def _order(self, material: str) -> dict:
        skeletons, picks = _skeletons(material), []
        for label in self._task.functions:
            path, _, name = label.partition("::")
            symbols = self._codebase.snapshot.outline(path).symbols if path in skeletons else []
            lines = [symbol.name_line for symbol in symbols if symbol.name == name]
            if any(re.search(rf"(?m)^{line}\s", skeletons[path]) for line in lines):
                picks.append(_pick(f"{path}:{name}"))
        return {"symbols": picks}


def _skeletons(material: str) -> dict[str, str]:
    parts = re.split(r"(?m)^### (.+)$", material)[1:]
    return dict(zip(map(_unquoted, parts[::2]), parts[1::2], strict=True))


def _unquoted(name: str) -> str:
    return json.loads(name) if name.startswith('"') else name


def _pick(name: str) -> dict:
    return {"name": name, "reason": "the real fix changed this"}
