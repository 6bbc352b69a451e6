"""A stand-in for a model that knows a task's labels, but may only name what a prompt has shown.

It gives the ceiling of `discover --refine`: what a model that never errs would reach, and the cost.
It reads the real prompts, as text, and its replies go through the real parser.
"""

import json
import re
from collections.abc import Sequence

import tasks as task_files

from context_aware.llm.messages import Completion, Message

_NAME = r'"(?:[^"\\]|\\.)*"|[^\s"]+'


class Chooser:
    """It reads a labelled file unless it has seen code of it, and its labelled functions' names."""

    def __init__(self, task: task_files.Task, *, guesses: bool) -> None:
        self._task = task
        self._guesses = guesses
        self._named: set[str] = set()  # files, and folders with their slash
        self._code: dict[str, str] = {}
        self._asked: set[str] = set()

    def shown(self) -> dict[str, bool]:
        """Each is true only if it holds for all the labelled files."""
        labels = set(self._task.files)
        return {"name shown": labels <= self._named, "code shown": labels <= self._code.keys()}

    def send(self, messages: Sequence[Message], _schema: dict, _length: int) -> Completion:
        material = messages[-1].content.removeprefix("<repository>").partition("\n</repository>")[0]
        for section in material.split("\n## ")[1:]:
            title, _, text = section.partition("\n")
            self._look_at(title, text)
        picks, read = [], []
        for path in self._task.files:
            wanted = [
                f.partition("::")[2] for f in self._task.functions if f.startswith(path + "::")
            ]
            code = self._code.get(path, "")
            seen = [
                name for name in wanted if re.search(rf"\b{re.escape(name.split('.')[-1])}\b", code)
            ]
            picks += [f"{path}:{name}" for name in seen] or [path] * bool(code)
            if not code or seen != wanted:
                folders = [f for f in self._named if f.endswith("/") and path.startswith(f)]
                read.append(path if path in self._named else max(folders, key=len, default=""))
        read = [each for each in read if each and each not in self._asked]
        self._asked.update(read[:6])
        return Completion(json.dumps({"picks": picks, "read": read}))

    def _look_at(self, title: str, text: str) -> None:
        if title == "File names" or title.endswith("/`"):
            for line in text.splitlines() if self._guesses else ():
                folder, listed = re.fullmatch(rf"({_NAME}): (.*)", line).groups()
                folder = _unquoted(folder).removeprefix("./")
                names = re.findall(_NAME, re.sub(r'(?<=[/"])\(\d+\)', "", listed))
                self._named.update([folder, *(folder + _unquoted(name) for name in names)])
        elif title == "Likeliest code" or title.startswith("read "):
            for block in text.split("\n\n"):
                path, _, code = block.partition("\n")
                if code and path in self._task.files:
                    self._code[path] = self._code.get(path, "") + "\n" + code
                self._named.update(line.partition(": ")[0] for line in block.splitlines())
        elif title.startswith(("Linked", "Likeliest files")):
            self._named.update(map(_unquoted, re.findall(_NAME, text)))


def _unquoted(name: str) -> str:
    return json.loads(name) if name.startswith('"') else name
