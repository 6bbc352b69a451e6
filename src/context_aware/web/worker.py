"""Runs the project's calls in order on one thread, so that the server answers while it indexes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from context_aware import ContextAwareError, Project, SetSummary, UsageError
from context_aware.project import worded_by
from context_aware.review import Review
from context_aware.web.wording import as_page_action

T = TypeVar("T")


class Worker:
    def __init__(self, root: str | None) -> None:
        self.progress: tuple[int, int] | None = None  # the files done and to do, while indexing
        self._project = worded_by(Project(root, progress=self._report), as_page_action)
        self._project.__enter__()  # it lasts as long as the process
        self._thread = ThreadPoolExecutor(1)
        self.root = self._project.root
        self.notes_stamp = Review(self._project).notes_stamp

    async def run(self, call: Callable[[Project], T]) -> T:
        def reporting() -> T:
            try:
                return call(self._project)
            finally:
                self.progress = None

        return await asyncio.wrap_future(self._thread.submit(reporting))

    async def sets(self) -> tuple[SetSummary, ...]:
        """Listing sets needs no index, so it does not wait its turn."""
        return await asyncio.to_thread(self._project.sets.list)

    def check_name(self, name: str) -> None:
        try:
            self._project.sets.export(name)
        except UsageError:
            raise
        except ContextAwareError:
            pass  # a new set, or a damaged one, which the page explains

    def _report(self, done: int, total: int) -> None:
        self.progress = (done, total)
