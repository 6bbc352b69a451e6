"""What the review page needs of a project beyond its public API. These names promise nothing."""

import os
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from context_aware.arguments import check_positive, checked_text
from context_aware.commands.sets import reviewing
from context_aware.commands.sets.editing import with_returned, write
from context_aware.commands.sets.format import Saved
from context_aware.commands.sets.gone import Whereabouts
from context_aware.commands.sets.storage import SetFile
from context_aware.model.results import Item, Mode
from context_aware.project import Project
from context_aware.reply.codebase import Codebase
from context_aware.reply.replies import ContextSet
from context_aware.repo.files.root import NOTES_FILE


class Review:
    def __init__(self, project: Project) -> None:
        self._session = project._session

    def revise(self, name: str, revision: str, task: str | None, budget: int | None) -> ContextSet:
        """Changes the task or the budget, and no item."""
        check_positive("budget", budget)

        def revised(_: Codebase, saved: Saved) -> Saved:
            if task is not None:
                text = checked_text("task", task) if task.strip() else ""
                saved = replace(saved, request=replace(saved.request, task=text))
            return replace(saved, budget=budget or saved.budget)

        return self._edit(name, revision, revised)

    def clear(self, name: str, revision: str) -> ContextSet:
        """Forgets the items and the choices."""
        return self._edit(name, revision, lambda _, s: replace(s, items=(), dropped=(), removed=()))

    def put_back(self, name: str, revision: str, id_: str) -> ContextSet:
        """Takes a drop back. Unlike `add`, it brings in only what the set had."""
        return self._edit(name, revision, lambda _, saved: with_returned(saved, [id_]))

    def follow(self, name: str, revision: str, id_: str, successor: str) -> ContextSet:
        return self._edit(
            name,
            revision,
            lambda codebase, saved: reviewing.with_successor(codebase, saved, id_, successor),
        )

    def preview(self, name: str, id_: str, mode: Mode | None) -> tuple[Item, ...]:
        saved, typed = self._saved(name), checked_text("id", id_)
        return self._session.with_codebase(lambda c: reviewing.previewed(c, saved, typed, mode))

    def whereabouts(self, name: str, gone: tuple[str, ...]) -> list[Whereabouts]:
        saved = self._saved(name)
        return self._session.with_codebase(lambda codebase: reviewing.traced(codebase, saved, gone))

    def problems(self, paths: Iterable[str]) -> dict[str, str]:
        """Of those among these files that cannot be read in full."""
        wanted = sorted(set(paths))

        def read(codebase: Codebase) -> dict[str, str]:
            snapshot = codebase.snapshot
            entries = (snapshot.entry(path) for path in wanted if path in snapshot.roles)
            return {entry.path: entry.problem for entry in entries if entry.problem}

        return self._session.with_codebase(read)

    def library_file(self, id_: str) -> str:
        return self._session.with_codebase(lambda codebase: reviewing.library_file(codebase, id_))

    def notes_stamp(self) -> str:
        """Changes when the notes do. It needs no index."""
        try:
            status = os.stat(os.path.join(self._session.root, NOTES_FILE))
        except OSError:
            return ""
        return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"

    def _saved(self, name: str) -> Saved:
        file = SetFile(self._session.root, name) if name else None
        return file.read() if file and file.exists() else Saved(items=())

    def _edit(
        self, name: str, revision: str, change: Callable[[Codebase, Saved], Saved]
    ) -> ContextSet:
        def edit(codebase: Codebase) -> ContextSet:
            file = SetFile(codebase.root, name)
            with file.editing(revision) as saved:
                return write(codebase, file, change(codebase, saved))

        return self._session.with_codebase(edit)
