"""Measures one tool on one tree. Each run takes turns with its floor, since speed drifts."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

from context_aware import ContextAwareError
from timing import trees
from timing.processes import MeasurementError, git, run, sampling_memory, settle
from timing.table import Table, megabytes, timing
from timing.tools import ContextAware, Tool

_EDITS = 5
_WARM_UP_TASK = "Read the default value of an option from the configuration"
# Prints the share of its time that the dearest grammar took.
_BARE_PARSE = """
import importlib, json, pathlib, sys, time, tree_sitter
seconds = []
for (module, function), paths in json.loads(pathlib.Path(sys.argv[1]).read_bytes()):
    began = time.perf_counter()
    grammar = getattr(importlib.import_module(module), function)()
    parser = tree_sitter.Parser(tree_sitter.Language(grammar))
    for path in paths:
        parser.parse(pathlib.Path(path).read_bytes())
    seconds.append(time.perf_counter() - began)
print(max(seconds) / sum(seconds))
"""
_COUNTED_DISCOVER = """
import sys
from context_aware import Project
done = [0]
Project(".", progress=lambda files, _: done.append(files)).discover(sys.argv[1]).render()
print(max(done))
"""


class Column:
    def __init__(
        self, table: Table, title: str, tree: trees.Tree, tool: Tool, method_count: int
    ) -> None:
        self.tree = tree
        self._table, self._title, self._tool = table, title, tool
        self._method_count = method_count
        self._is_own = isinstance(tool, ContextAware)
        self._rg_times: list[float] = []

    def attempt(self, step: Callable[..., None], *arguments: object) -> bool:
        """A step that fails is reported, and the others go on."""
        try:
            step(*arguments)
        except (MeasurementError, ContextAwareError, OSError) as error:
            self._table.fail(f"{self._title}, {step.__name__.strip('_')}: {error}")
            return False
        return True

    def own_index(self, runs: int) -> None:
        self._put("tree", _amount(trees.file_sizes(self.tree.root)))
        if runs:
            self.cold_index(runs)
        else:
            self._tool.index()
            self._put_index_size()
        self._put("text", _amount(self._contents.text_sizes))

    def cold_index(self, runs: int) -> None:
        times, floor, memory = [], [], [0]
        with suppress(MeasurementError):  # an empty tree gets a better message later
            self._rg()  # brings the files into the page cache
        settle()
        for _ in range(runs):
            self._tool.delete_index()
            with sampling_memory(memory):
                times.append(_timed(self._tool.index)[0])
            self._put("index", timing(times))
            self._put("memory", megabytes(max(memory)))
            self._put_index_size()
            seconds, share = self._bare_parse()
            floor.append(seconds)
            self._put("parse", f"{timing(floor)}; {float(share):.0%} for its main language")
            self._put("index", timing(times, floor))

    def answers(self, rounds: int) -> None:
        settle()
        calls = self._tool.one_shot()
        self.attempt(calls["discover"], _WARM_UP_TASK)
        for row, command, cases in self._questions():
            if command in calls:
                repeats = 1 if row == "refs" else rounds  # it has many cases
                self.attempt(self._answer, row, calls[command], cases, repeats)
        if "map" in calls:
            self.attempt(self._answer, "map", calls["map"], [None] * rounds, 1)
        self.attempt(self._warm)
        self.attempt(self._edits)

    def worktrees(self, rounds: int, back: int) -> None:
        """A new worktree starts `back` commits back, and then switches as far back again."""
        root = self.tree.root
        if not (root / ".git").exists():
            return
        line = git(root, "rev-list", "--first-parent", f"-{2 * back + 1}", "HEAD").split()
        if len(line) <= 2 * back:
            raise MeasurementError(f"there are only {len(line)} commits; lower --commits-back")
        steps = {"worktree": (line[0], line[back]), "switch": (line[back], line[-1])}
        results = {row: [] for row in steps}
        discover = [sys.executable, "-P", "-c", _COUNTED_DISCOVER, self._any_task]
        for _ in range(rounds):
            with _worktree(root, line[back]) as folder:
                for row, (old, new) in steps.items():
                    git(folder, "checkout", "--detach", new)
                    settle()
                    results[row].append((self._rg(), *_timed(run, discover, folder)))
                    floor, times, parsed = map(list, zip(*results[row], strict=True))
                    names = ["diff", "--name-only", "--no-renames", "--diff-filter=d", old, new]
                    counts = max(map(int, parsed)), len(git(root, *names).splitlines())
                    remark = "{:,} files parsed, {:,} differ".format(*counts)
                    self._put(row, f"{timing(times, floor)}; {remark}")

    @cached_property
    def _contents(self) -> trees.Contents:
        return trees.contents(self.tree, self._method_count + 1)  # the first is for warming up

    @property
    def _any_task(self) -> str:
        return [*self.tree.tasks, *self.tree.issues][0]

    def _questions(self) -> list[tuple[str, str, list]]:
        """Rows, each with its command and its cases."""
        questions = [
            ("discover", "discover", self.tree.tasks),
            ("issue", "discover", self.tree.issues),
            ("query", "query", self.tree.words),
            ("refs", "refs", self._contents.methods[1:]),
        ]
        return [question for question in questions if question[2]]

    def _answer(self, row: str, call: Callable[[Any], str], cases: list, rounds: int) -> None:
        """A case counts with the median of its rounds."""
        floor, times = [], [[] for _ in cases]
        for _ in range(rounds):
            for case, runs in zip(cases, times, strict=True):
                floor.append(self._rg())
                seconds, answer = _timed(call, case)
                if not answer.strip():
                    raise MeasurementError(f"{row} gave no answer to {case!r:.80}")
                runs.append(seconds)
        self._put(row, timing([median(runs) for runs in times], floor))
        self._rg_times += floor
        self._put("rg", timing(self._rg_times))

    def _warm(self) -> None:
        first = {"discover": _WARM_UP_TASK, "query": "default", "refs": self._contents.methods[0]}
        with self._tool.warm() as calls:
            for command, call in calls.items():
                call(first[command])
            for row, command, cases in self._questions():
                if command in calls:
                    self._answer(f"warm {row}", calls[command], cases, 1)

    def _edits(self) -> None:
        """The task names a new function. Only the file has its parameter, the proof of the edit."""
        path = self.tree.edit or self._contents.methods[0].path
        function = trees.LANGUAGES[self.tree.language].function
        discover, floor, times, shown = self._tool.one_shot()["discover"], [], [], 0

        def answer(task: str) -> str:
            self._tool.notice_edits()
            return discover(task)

        with _restoring(self._tool.root / path) as original:
            for number in range(_EDITS):
                name, mark = f"recount_leftovers{number}", f"leftover_mark{number}"
                added = function.replace("NAME", name).replace("MARK", mark)
                (self._tool.root / path).write_bytes(original + f"\n{added}\n".encode())
                settle()
                floor.append(self._rg())
                seconds, text = _timed(answer, f"{name} in {path} never stops calling itself")
                times.append(seconds)
                shown += mark in text
        remark = "" if shown == _EDITS else f"; {shown} of {_EDITS} answers show the edit"
        self._put("edit", timing(times, floor) + remark)
        if self._is_own:
            settle()
            self._tool.index()
            if remark:
                raise MeasurementError(f"an answer does not show the edit of {path}")

    def _rg(self) -> float:
        return _timed(run, ["rg", "-n", self.tree.words[0], "."], self.tree.root)[0]

    def _bare_parse(self) -> tuple[float, str]:
        with tempfile.TemporaryDirectory() as folder:
            listing = Path(folder, "paths")
            listing.write_text(json.dumps(list(self._contents.parsed.items())), encoding="utf-8")
            return _timed(run, [sys.executable, "-P", "-c", _BARE_PARSE, listing], self.tree.root)

    def _put_index_size(self) -> None:
        size = sum(file.stat().st_size for file in self._tool.index_files() if file.is_file())
        ratio = size / sum(self._contents.text_sizes)
        # A peer covers less of the text, so the ratio would flatter it.
        self._put("size", megabytes(size) + f", {ratio:.2f}×" * self._is_own)

    def _put(self, row: str, text: str) -> None:
        self._table.put(self._title, row, text)


def _timed(call: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    began = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - began, result


def _amount(sizes: list[int]) -> str:
    return f"{len(sizes):,} files, {megabytes(sum(sizes))}"


@contextmanager
def _restoring(file: Path) -> Iterator[bytes]:
    original, status = file.read_bytes(), file.stat()
    try:
        yield original
    finally:
        file.write_bytes(original)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@contextmanager
def _worktree(root: Path, commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "worktree")
        try:
            git(root, "worktree", "add", "--detach", folder, commit)
            yield folder
        finally:
            if folder.exists():
                git(root, "worktree", "remove", "--force", "--force", folder)
