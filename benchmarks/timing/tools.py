"""What is asked of each tool, and how ContextAware is asked."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from context_aware import Project
from timing.processes import MeasurementError, git, run
from timing.trees import STATE

# By our command's name. `discover` takes a task, `query` a word, `refs` a `Method`, `map` None.
Calls = dict[str, Callable[[Any], str]]


class Tool(Protocol):
    root: Path

    def index(self) -> None: ...

    def index_files(self) -> list[Path]: ...

    def delete_index(self) -> None:
        """Only ours is indexed twice: a peer gets a fresh copy."""

    def notice_edits(self) -> None:
        """What a one-shot answer needs first in order to be current."""

    def one_shot(self) -> Calls: ...

    def warm(self) -> AbstractContextManager[Calls]: ...


class ContextAware(Tool):
    def __init__(self, root: Path) -> None:
        self.root = root
        self._program = shutil.which("context_aware", path=Path(sys.executable).parent)
        if not self._program:
            raise MeasurementError(f"context_aware is not installed beside {sys.executable}")

    def index(self) -> None:
        self._run("index")

    def index_files(self) -> list[Path]:
        return list((self.root / STATE).rglob("*"))

    def delete_index(self) -> None:
        if (self.root / ".git").exists():
            for line in git(self.root, "worktree", "list", "--porcelain").splitlines():
                other = Path(line.removeprefix("worktree "))
                if other.is_absolute() and other != self.root and (other / STATE).exists():
                    raise MeasurementError(f"the worktree {other} has an index to reuse; clone it")
        for file in (self.root / STATE).glob("context.db*"):
            file.unlink()

    def one_shot(self) -> Calls:
        return {
            "discover": lambda task: self._run("discover", "--", task),
            "query": lambda word: self._run("query", "--", word),
            "refs": lambda method: self._run("refs", method.id),
            "map": lambda _: self._run("map"),
        }

    @contextmanager
    def warm(self) -> Iterator[Calls]:
        with Project(self.root) as project:
            yield {
                "discover": lambda task: project.discover(task).render(),
                "query": lambda word: project.query(word).render(),
                "refs": lambda method: project.refs(method.id).render(),
            }

    def _run(self, *arguments: str) -> str:
        return run([self._program, "--root", ".", *arguments], self.root)
