"""Runs every command on generated shapes at one and ten times the size, and compares the costs.

    python benchmarks/growth.py [SHAPE...] [--commands REGEX] [--all] [--work FOLDER]

Start-up is the cost of the same call on the shape at its least size, and is taken off both. The
exit code is 1 if a call fails, or if ten times the size takes over 12 times the CPU time or memory.
"""

import argparse
import os
import pkgutil
import re
import resource
import shutil
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from shapes import SHAPES, Shape
from timing.processes import git, settle

import context_aware
from context_aware.cli.main import main as command_line

_FACTOR, _MOST_RATIO = 10, 12
_LEAST_SIZE = 2
_LEAST_SECONDS, _LEAST_MEGABYTES = 0.05, 4  # a smaller cost is mostly noise, and counts as this
_TRIES = 3  # of a miss, since a busy machine only ever adds time
_NOT_RUN = re.compile(r"__main__|cluster|llm|mcp|vectors|web")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    failure: str = ""


class Case(NamedTuple):
    root: Path
    calls: dict[str, list[str]]


def calls_of(shape: Shape, root: Path) -> dict[str, list[str]]:
    """In the order in which they are run. A task comes from stdin."""
    path, name = _path_and_name(shape)
    ids = [shape.id, *shape.more_ids]
    return {
        "index": ["index"],
        "discover": ["discover", "-"],
        "discover -b": ["discover", "-b", "-"],
        "discover --diff": ["discover", "--diff"],
        "discover --commit": ["discover", "--commit", "change"],
        "discover --trace": ["discover", "--trace", f"{root}.trace"],
        "query": ["query", name],
        "query --regex": ["query", "-b", "--regex", rf"{name}\b"],
        "retrieve": ["retrieve", *ids],
        "retrieve -b": ["retrieve", "-b", *ids],
        "retrieve a file": ["retrieve", "--mode", "skeleton", f"file:{path}"],
        "refs": ["refs", shape.id],
        "refs, no budget": ["refs", "--format", "json", shape.id],
        "refs --depth": ["refs", "-b", "--depth", "3", shape.id],
        "impact": ["impact"],
        "impact ID": ["impact", *ids],
        "map": ["map"],
        "map --focus": ["map", *(f"--focus={each}" for each in ids)],
        "map --routes": ["map", "--routes"],
        "notes add": ["notes", "add", "It is wrong.", *(f"--on={each}" for each in ids)],
        "notes list": ["notes", "list", "wrong"],
        "context add": ["context", "add", "work", *ids],
        "context show": ["context", "show", "work"],
    }


def _path_and_name(shape: Shape) -> tuple[str, str]:
    _, path, *name = shape.id.split(":")
    return path, name[0].rpartition(".")[2] if name else Path(path).stem


def write(shape: Shape, root: Path) -> None:
    """The change is both the work so far and the commit with the tag `change`."""

    def commit(files: dict[str, str]) -> None:
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        git(root, "add", "-A")
        git(root, "-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-qm", "Step")

    root.mkdir(parents=True)
    git(root, "init", "-q")
    commit(shape.files)
    git(root, "rm", "-rq", ".")
    commit({p.replace(*shape.edit): t.replace(*shape.edit) for p, t in shape.files.items()})
    git(root, "tag", "change")
    git(root, "reset", "-q", "HEAD~")
    path, name = _path_and_name(shape)
    frame = f'Traceback (most recent call last):\n  File "{path}", line 2, in {name}\nValueError\n'
    Path(f"{root}.task").write_text(shape.task or f"`{name}` gives the wrong result")
    Path(f"{root}.trace").write_text(shape.trace or frame)


def forked(work: Callable[[], object]) -> Cost:
    """In a copy of this process, which has imported everything and has run nothing."""
    sys.stdout.flush()
    if not (child := os.fork()):
        try:
            work()
        except SystemExit as error:
            os._exit(error.code)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    _, status, used = os.wait4(child, 0)
    failure = "stopped" if os.WIFSIGNALED(status) else "failed" if status else ""
    return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, failure)


def measure(case: Case, command: str, most_seconds: int) -> Cost:
    def call() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
        os.chdir(case.root)
        os.dup2(os.open(f"{case.root}.task", os.O_RDONLY), 0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.argv[1:] = case.calls[command]
        command_line()

    if command == "index":
        shutil.rmtree(case.root / ".context_aware", ignore_errors=True)
    return forked(call)


class Growth(NamedTuple):
    start: Cost
    small: Cost
    large: Cost

    @property
    def failure(self) -> str:
        return next(filter(None, (each.failure for each in self)), "")

    @property
    def time(self) -> float:
        return _ratio(*(each.seconds for each in self), _LEAST_SECONDS)

    @property
    def memory(self) -> float:
        return _ratio(*(each.megabytes for each in self), _LEAST_MEGABYTES)

    @property
    def is_a_miss(self) -> bool:
        return bool(self.failure) or max(self.time, self.memory) > _MOST_RATIO

    def cells(self) -> list[str]:
        start, small, large = self
        return [
            f"{small.seconds:.2f}, {large.seconds:.2f}",
            f"{self.time:.1f}",
            ", ".join(f"{max(e.megabytes - start.megabytes, 0):.0f}" for e in (small, large)),
            f"{self.memory:.1f}",
            self.failure or "miss" * self.is_a_miss,
        ]


def _ratio(start: float, small: float, large: float, least: float) -> float:
    return max(large - start, least) / max(small - start, least)


def growths(name: str, options: argparse.Namespace) -> Iterator[tuple[str, Growth]]:
    make, size = SHAPES[name]
    cases = []
    for n in (_LEAST_SIZE, size, size * _FACTOR):
        root = options.work / f"{name}-{n}"
        shutil.rmtree(root, ignore_errors=True)
        # Memory that this process had freed would hide a call's own.
        forked(partial(lambda n, root: write(make(n), root), n, root))
        ids = make(n if make(_LEAST_SIZE).more_ids else _LEAST_SIZE)
        cases.append(Case(root, calls_of(ids, root)))
    settle()
    for command in cases[0].calls:
        if command != "index" and not re.search(options.commands, command):
            continue
        runs = []
        for _ in range(options.tries):
            runs.append([measure(case, command, options.seconds) for case in cases])
            growth = Growth(*map(min, zip(*runs, strict=True)))
            if not growth.is_a_miss or growth.failure:
                break
        yield command, growth


def import_everything() -> None:
    for module in pkgutil.walk_packages(context_aware.__path__, "context_aware."):
        if not _NOT_RUN.search(module.name):
            with suppress(ImportError):
                import_module(module.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--commands", default="", metavar="REGEX", help="only these, and index")
    parser.add_argument("--all", action="store_true", help="not just the misses and the worst")
    parser.add_argument("--seconds", type=int, default=30, help="after which a call is stopped")
    parser.add_argument("--tries", type=int, default=_TRIES, help="of a call that misses")
    parser.add_argument("--work", type=Path, help="keeps the generated projects there")
    options = parser.parse_args()
    if unknown := set(options.shapes) - SHAPES.keys():
        parser.error(f"no such shape: {', '.join(sorted(unknown))}")
    import_everything()
    print("| Shape | Command | CPU, s | Ratio | Added memory, MB | Ratio | |\n" + "|---" * 7 + "|")
    misses = count = 0
    with tempfile.TemporaryDirectory() as folder:
        options.work = (options.work or Path(folder)).resolve()
        for name in options.shapes or SHAPES:
            found = dict(growths(name, options))
            worst = max(found.values(), key=lambda each: max(each.time, each.memory))
            for command, each in found.items():
                if options.all or each.is_a_miss or each is worst:
                    print(f"| {' | '.join([name, command, *each.cells()])} |", flush=True)
            misses += sum(each.is_a_miss for each in found.values())
            count += len(found)
    print(f"\n{misses} of {count} calls miss the target.")
    raise SystemExit(1 if misses else 0)


if __name__ == "__main__":
    main()
