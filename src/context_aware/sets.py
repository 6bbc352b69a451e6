"""The public API for saved context sets."""

from collections.abc import Sequence
from typing import get_args

from context_aware.arguments import check_choice, checked_ids
from context_aware.model.results import Format, Mode, SetSummary
from context_aware.reply.replies import ContextSet
from context_aware.session import Session


class Sets:
    """`Project.sets`. `Project.discover(save=NAME)` makes a set, and so does `add`.

    An edit that is given a `revision` raises `ConflictError` unless the set still has that one.
    The revision of a set that does not exist is `""`.
    """

    def __init__(self, session: Session) -> None:
        self._session = session

    def list(self) -> tuple[SetSummary, ...]:
        """By name. A set that cannot be read is listed with its problem."""
        from context_aware.commands.sets.storage import summaries

        self._session.check_open()
        return summaries(self._session.root)

    def show(self, name: str, *, budget: int | None = None, format: Format = "xml") -> ContextSet:
        """From the current code. A `budget` shortens the reply, and not the set."""
        from context_aware.commands.sets.showing import show
        from context_aware.commands.sets.storage import SetFile

        output = self._session.output(budget, format)
        file = SetFile(self._session.root, name)
        return self._session.with_codebase(
            lambda codebase: show(codebase, file.name, file.read(), output)
        )

    def add(
        self,
        name: str,
        ids: str | Sequence[str],
        *,
        mode: Mode | None = None,
        pinned: bool | None = None,
        revision: str | None = None,
    ) -> ContextSet:
        """Adds items, in full and pinned unless told otherwise.

        For an item that is in the set, `mode` and `pinned` each change only that. One that was
        dropped, or that left for the budget, returns as it was.
        """
        from context_aware.commands.sets.editing import add

        wanted = checked_ids(ids)
        check_choice("mode", "full" if mode is None else mode, get_args(Mode))
        return self._session.with_codebase(
            lambda codebase: add(codebase, name, revision, wanted, mode, pinned)
        )

    def drop(
        self, name: str, ids: str | Sequence[str], *, revision: str | None = None
    ) -> ContextSet:
        """Takes items out, and keeps them out until they are added again.

        The id of an item takes out that item. Any other id takes out all that lies inside it.
        """
        from context_aware.commands.sets.editing import drop

        wanted = checked_ids(ids)
        return self._session.with_codebase(lambda codebase: drop(codebase, name, revision, wanted))

    def compact(
        self, name: str, budget: int, *, revision: str | None = None, format: Format = "xml"
    ) -> ContextSet:
        """Shortens or takes out the least important items that are not pinned, until it fits."""
        from context_aware.commands.sets.editing import compact

        output = self._session.output(budget, format)
        return self._session.with_codebase(
            lambda codebase: compact(codebase, name, revision, output)
        )

    def dependencies(self, name: str, ids: Sequence[str] = ()) -> dict[str, tuple[str, ...]]:
        """All that each item uses, whatever its mode; with `ids`, for just those items."""
        from context_aware.commands.sets.showing import dependencies
        from context_aware.commands.sets.storage import SetFile

        file = SetFile(self._session.root, name)
        return self._session.with_codebase(
            lambda codebase: dependencies(codebase, file.read(), ids)
        )

    def export(self, name: str, *, revision: str | None = None) -> str:
        """The set in the format of its file, for `restore`."""
        from context_aware.commands.sets.storage import SetFile

        self._session.check_open()
        return SetFile(self._session.root, name).exported(revision)

    def restore(self, name: str, exported: str, *, revision: str | None = None) -> ContextSet:
        """Makes or replaces a set from what `export` gave: an undo, or a copy."""
        from context_aware.commands.sets.editing import restore

        return self._session.with_codebase(
            lambda codebase: restore(codebase, name, revision, exported)
        )

    def delete(self, name: str, *, revision: str | None = None) -> None:
        """Without a `revision`, this also deletes a set that cannot be read."""
        from context_aware.commands.sets.storage import SetFile

        self._session.check_open()
        SetFile(self._session.root, name).delete(revision)
