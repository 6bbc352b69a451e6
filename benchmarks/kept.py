"""Keeps each task's tree (as hard links) with a copy of its index, so that a fit parses nothing.

Delete the folder WORK/kept after a change to what is indexed.
"""

import gc
import os
import shutil
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import tasks as task_files

from context_aware import Project
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.store.snapshot import Snapshot


def keep(tasks: list[task_files.Task], sources: Path, work: Path) -> None:
    missing = [task for task in tasks if not _index(task, work).exists()]
    for folder, together in task_files.trees(missing, sources, work):
        index = _index(together[0], work)
        shutil.rmtree(index.parent, ignore_errors=True)
        ignored = shutil.ignore_patterns(".git", ".context_aware")
        shutil.copytree(folder, index.parent / "tree", True, ignored, copy_function=os.link)
        with Project(folder) as project:
            shutil.copyfile(project.index().index, index)


def codebase_of(task: task_files.Task, work: Path) -> Codebase:
    index = _index(task, work)
    return Codebase(str(index.parent.resolve() / "tree"), Snapshot(sqlite3.connect(index)))


@contextmanager
def opened(root: Path, index: Path) -> Iterator[Codebase]:
    with closing(sqlite3.connect(index)) as connection:
        yield Codebase(str(root.resolve()), Snapshot(connection))


def cosines(codebase: Codebase, text: str, model: str | None) -> dict[Ref, float]:
    """Of the symbols nearest to a text; none without a model."""
    if model is None:
        return {}
    from context_aware.search.vectors.index import VectorIndex

    vectors = VectorIndex(codebase.root, codebase.snapshot, model)
    vectors.fill()
    return dict(vectors.nearest(text).cosines)


def workers() -> ProcessPoolExecutor:
    """They collect garbage less often, as the command line does."""
    return ProcessPoolExecutor(initializer=gc.set_threshold, initargs=(300_000, 2, 2))


def _index(task: task_files.Task, work: Path) -> Path:
    return work / "kept" / task.tree / "context.db"
