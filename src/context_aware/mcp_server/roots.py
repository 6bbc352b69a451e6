"""The projects that a server has open, each with its first indexing."""

import os
import threading
from concurrent.futures import Future
from functools import partial

from context_aware import ContextAwareError, Project
from context_aware.mcp_server.wording import as_tool_call
from context_aware.project import worded_by

_MOST_OTHER_ROOTS = 3


class OpenRoot:
    def __init__(self, path: str | None, *, is_main: bool = False) -> None:
        self.done = self.total = 0  # files, in the latest update
        # Entered, a project keeps a worker ready for edits. `Roots.close` ends that.
        self.project = Project(path, progress=self._note_progress).__enter__()
        worded_by(
            self.project, partial(as_tool_call, root=None if is_main else path), repeats_task=False
        )
        self._indexed: Future[None] | None = None

    def indexed(self) -> Future[None]:
        """Starts the first indexing. It belongs to no call, so no cancellation loses its work."""
        if self._indexed is None:
            self._indexed = Future()
            self._indexed.set_running_or_notify_cancel()
            threading.Thread(target=self._index, args=[self._indexed], daemon=True).start()
        return self._indexed

    @property
    def is_indexing(self) -> bool:
        return self._indexed is not None and not self._indexed.done()

    def _index(self, indexed: Future[None]) -> None:
        try:
            self.project.index()
        except Exception:
            pass  # the next call meets the same failure, and has someone to tell
        finally:
            self.done = self.total = 0
            indexed.set_result(None)

    def _note_progress(self, done: int, total: int) -> None:
        self.done, self.total = (done, total) if done < total else (0, 0)


class Roots:
    """Used from the event loop's thread only."""

    def __init__(self, named: str | None) -> None:
        self._others: dict[str, OpenRoot] = {}  # the least recently used first
        self.main: OpenRoot | None = None
        try:
            self.main = OpenRoot(named, is_main=True)
        except ContextAwareError:
            # Some clients start servers in the home folder. Their calls can still name a root.
            if named is not None:
                raise

    def get(self, typed: str) -> OpenRoot:
        home = self.main.project.root if self.main else ""
        path = os.path.join(home, os.path.expanduser(typed))
        if self.main is None and not os.path.isabs(path):
            raise ContextAwareError(
                "the server was started outside a project; give its absolute path as `root`"
            )
        if "\0" in path:
            raise ContextAwareError("the root is not a path; name the project's folder")
        path = os.path.realpath(path)
        if self.main and path == str(home):
            return self.main
        self._others[path] = root = self._others.pop(path, None) or OpenRoot(path)
        for old in list(self._others)[:-_MOST_OTHER_ROOTS]:
            if not self._others[old].is_indexing:
                del self._others[old]  # not closed, as a call may still be using it
        return root

    def close(self) -> list[Future[None]]:
        """Returns the indexing that is about to stop."""
        roots = [each for each in (self.main, *self._others.values()) if each]
        for each in roots:
            each.project.close()
        return [each.indexed() for each in roots if each.is_indexing]
