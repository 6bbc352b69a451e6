"""Keeps a root's index open, and fresh for each call."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, TypeVar, get_args

from context_aware.arguments import check_choice, check_positive
from context_aware.errors import ContextAwareError, DamagedIndexError, StaleFileError, UsageError
from context_aware.indexing.donors import donors_for
from context_aware.indexing.fingerprint import fingerprint
from context_aware.indexing.options import IndexOptions
from context_aware.indexing.refresh import refresh
from context_aware.indexing.watcher import Watcher
from context_aware.model.facts import FileEntry
from context_aware.model.gaps import gap_at
from context_aware.model.notices import Wording, as_command, keeping_brief
from context_aware.model.results import BRIEF_BUDGET, FileProblem, Format, Status
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.repo.files.root import find_root, prepare_index_path
from context_aware.search.vectors.nearest import Nearest, nothing_near
from context_aware.store.connections import Connections
from context_aware.store.database import Database
from context_aware.store.opening import IndexFile
from context_aware.store.snapshot import Snapshot

if TYPE_CHECKING:
    from context_aware.notes.ties import Ties
    from context_aware.search.vectors.index import VectorIndex

T = TypeVar("T")

_ATTEMPTS = 8


class Session:
    def __init__(self, root: str, progress: Callable[[int, int], None] | None) -> None:
        self.root = root
        self.is_closed = False
        self.will_be_closed = False  # only then may a worker process or a watch outlive a call
        self.wording: Wording = as_command
        self.repeats_task = True
        self._progress = progress
        self._index_path = ""  # as last found
        self._connections = Connections()
        self._watcher = Watcher(root)

    def close(self) -> None:
        """Indexing that runs in another thread stops; the next call goes on from its last step."""
        self.is_closed = True
        self._connections.close()
        self._watcher.close()
        if processes := sys.modules.get("context_aware.indexing.processes"):  # slow to import
            processes.end_spare()

    def check_open(self) -> None:
        if self.is_closed:
            raise UsageError("this project is closed; open a new one")

    def output(self, budget: int | None, format: Format, default: int | None = None) -> Output:
        """`default` is the budget of the formats other than the brief."""
        check_positive("budget", budget)
        check_choice("format", format, get_args(Format))
        return Output(
            budget or (BRIEF_BUDGET if format == "brief" else default),
            format,
            partial(keeping_brief, self.wording) if format == "brief" else self.wording,
            self.repeats_task,
        )

    def create_index(self) -> str:
        path = self.index_path()
        with self._borrow(path, is_damaged=False):
            return path

    def _borrow(self, path: str, *, is_damaged: bool) -> AbstractContextManager[Database]:
        index, donors = IndexFile(path, fingerprint(self.root)), partial(donors_for, self.root)
        return self._connections.borrow(index, donors, is_damaged=is_damaged)

    def with_codebase(self, read: Callable[[Codebase], T]) -> T:
        return self.answer(lambda snapshot: read(Codebase(self.root, snapshot)))

    def with_ties(self, read: Callable[["Ties"], T]) -> T:
        from context_aware.notes.ties import Ties

        return self.with_codebase(
            lambda codebase: read(Ties(self.root, codebase.snapshot, codebase.lines))
        )

    def index_path(self) -> str:
        self.check_open()
        self._index_path = prepare_index_path(find_root(self.root))
        return self._index_path

    def semantic_marker(self) -> str:
        """Each index in a folder has its own: `semantic` for `context.db`, and so on."""
        folder, name = os.path.split(self._index_path or self.index_path())
        return os.path.join(folder, name.removesuffix(".db").replace("context", "semantic"))

    def embed(
        self, name: str | None, part: str | None, progress: Callable[[int, int], None] | None
    ) -> None:
        from context_aware.search.vectors.choice import choose, remember
        from context_aware.search.vectors.index import VectorIndex

        marker, model = self.semantic_marker(), choose(self.root, name)

        def embed(snapshot: Snapshot) -> None:
            vectors = VectorIndex(self.root, snapshot, model)
            vectors.check()  # a model that does not work must not replace one that does
            remember(self.root, marker, model)
            vectors.fill(progress)

        self.answer(embed, part)

    def _vectors(self, snapshot: Snapshot) -> "VectorIndex | None":
        if not os.path.exists(self.semantic_marker()):
            return None
        from context_aware.search.vectors.choice import remembered
        from context_aware.search.vectors.index import VectorIndex

        model = remembered(self.root)
        return VectorIndex(self.root, snapshot, model) if model else None

    def nearest(self, snapshot: Snapshot) -> Nearest:
        vectors = self._vectors(snapshot)
        return vectors.nearest if vectors else nothing_near

    def answer(
        self,
        read: Callable[[Snapshot], T],
        new_part: str | None = None,
        scheduler: str | None = None,
    ) -> T:
        """Reads a fresh index; again if a file changes meanwhile or the index proves damaged."""
        path, suspects = self.index_path(), set[str]()
        options = IndexOptions(self._progress, self.check_open, self.will_be_closed, scheduler)
        is_damaged = was_damaged = False
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                with self._borrow(path, is_damaged=is_damaged) as database:
                    is_damaged = False
                    snapshot = refresh(
                        self.root,
                        database,
                        options,
                        watcher=self._watcher if self.will_be_closed else None,
                        new_part=new_part,
                        suspects=suspects,
                    )
                    return read(snapshot)
            except StaleFileError as error:
                if not attempts_left:
                    raise
                suspects = {error.path}
            except DamagedIndexError:
                if was_damaged or not attempts_left:
                    raise
                is_damaged = was_damaged = True
            except OSError as error:
                raise ContextAwareError(f"cannot update the index {path}: {error}") from error
        raise AssertionError("the last attempt returns or raises")

    def status(self, snapshot: Snapshot) -> Status:
        entries = snapshot.entries()
        languages = Counter(entry.language or "text" for entry in entries if entry.has_text)
        vectors = self._vectors(snapshot)
        return Status(
            root=self.root,
            index=self.index_path(),
            parts=tuple(snapshot.parts),
            files=languages.total(),
            symbols=snapshot.symbol_count(),
            languages=dict(languages.most_common()),
            skipped=tuple(_problem(each) for each in entries if each.problem),
            embedding_model=vectors.model.name if vectors else None,
            files_to_embed=vectors.files_to_embed() if vectors else 0,
        )


def _problem(entry: FileEntry) -> FileProblem:
    gap = gap_at(entry.path)
    return FileProblem(path=(gap[0] or ".") if gap else entry.path, reason=entry.problem)
