"""Reads task files, and lays out the tree that each task starts from.

A task is a line of JSON: {"id", "repo", "language", "tree", "query", "files", "functions"}.
`tree` is {"git": COMMIT}, in the clone SOURCES/owner+name, or {"pypi": "Name==1.0"}, unpacked in
SOURCES/Name-1.0. `files` and `functions` ("path::Qualified.name") are what the real fix changed.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path


@dataclass(frozen=True)
class Task:
    id: str
    repo: str
    language: str
    tree: str
    is_commit: bool
    query: str
    files: tuple[str, ...]
    functions: tuple[str, ...]
    group: str  # the name of its file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task_files", nargs="+", type=Path)
    parser.add_argument("--sources", type=Path, required=True, help="clones and unpacked archives")
    parser.add_argument("--work", type=Path, required=True, help="a scratch folder")
    parser.add_argument("--only", nargs="*", default=[], help="languages or repositories")


def load(arguments: argparse.Namespace) -> list[Task]:
    rows = [(f.stem, json.loads(line)) for f in arguments.task_files for line in f.open("rb")]
    return [
        Task(
            row["id"],
            row["repo"],
            row["language"],
            row["tree"].get("git") or row["tree"]["pypi"].replace("==", "-"),
            "git" in row["tree"],
            row["query"],
            tuple(row["files"]),
            tuple(row["functions"]),
            group,
        )
        for group, row in rows
        if not arguments.only or {row["language"], row["repo"]}.intersection(arguments.only)
    ]


def trees(tasks: list[Task], sources: Path, work: Path) -> Iterator[tuple[Path, list[Task]]]:
    """Each tree with its tasks. One work tree moves through a repository's commits by date."""

    def clone(task: Task) -> Path:
        return sources / task.repo.replace("/", "+")

    def order(task: Task) -> tuple[str, bytes, str]:
        date = git(clone(task), "log", "-1", "--format=%ct", task.tree) if task.is_commit else b""
        return task.repo, date, task.tree

    for _, group in groupby(sorted(tasks, key=order), key=lambda task: task.tree):
        together = list(group)
        first = together[0]
        if first.is_commit:
            folder = work / "trees" / clone(first).name
            move(folder, clone(first), first.tree)
            yield folder, together
        else:
            yield sources / first.tree, together


def git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=feed, capture_output=True, check=True).stdout


def move(folder: Path, clone: Path, commit: str) -> None:
    """Like a checkout, but passes over blobs that a partial copy of the repository lacks."""
    if not folder.exists():
        folder.mkdir(parents=True)
        git(folder, "init", "-q")
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (folder / ".git/objects/info/alternates").write_bytes(objects)
        if (shallow := Path(objects.decode().strip()).with_name("shallow")).exists():
            (folder / ".git/shallow").write_bytes(shallow.read_bytes())
    before = _blobs(folder)
    git(folder, "read-tree", commit)
    git(folder, "update-ref", "--no-deref", "HEAD", commit)
    after = _blobs(folder)
    for path in before.keys() - after.keys():
        (folder / path).unlink(missing_ok=True)
        for parent in Path(path).parents[:-1]:
            if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
                (folder / parent).rmdir()
    changed = [path for path, blob in after.items() if before.get(path) != blob]
    feed = b"".join(after[path] + b"\n" for path in changed)
    output, at = git(folder, "cat-file", "--batch", feed=feed), 0
    for path in changed:
        header = output[at : (at := output.index(b"\n", at) + 1)].split()
        if header[1] == b"blob":
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).unlink(missing_ok=True)  # it may be linked into a kept tree
            (folder / path).write_bytes(output[at : at + int(header[2])])
            at += int(header[2]) + 1


def _blobs(folder: Path) -> dict[str, bytes]:
    entries = (line.split(b"\t", 1) for line in git(folder, "ls-files", "-sz").split(b"\0")[:-1])
    return {path.decode(): info.split()[1] for info, path in entries if info.startswith(b"100")}


def is_hit(ranked: list[str], labels: tuple[str, ...], k: int) -> bool:
    """The top k hold as many of the labels as they can."""
    return len(set(ranked[:k]).intersection(labels)) >= min(k, len(labels))
