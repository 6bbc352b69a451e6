"""Errors whose message is one line that names the cause and the way out."""

from collections.abc import Sequence

from context_aware.model.notices import Notice, worded


class ContextAwareError(Exception):
    """The root of every error that this package raises on purpose."""

    def __init__(self, message: Notice = "", *details: object) -> None:
        super().__init__(worded(message) if isinstance(message, tuple) else message, *details)
        self.notice = message


class UsageError(ContextAwareError, ValueError):
    """The request makes no sense, whatever the repository holds."""


class IdError(ContextAwareError, LookupError):
    """An id names nothing, or several things. `candidates` are ids to try instead."""

    def __init__(self, message: Notice, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = tuple(candidates)


class StaleFileError(ContextAwareError):
    """A file no longer matches the index. The call is repeated on a fresh one."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} keeps changing while it is read; try again once it is saved")
        self.path = path


class DamagedIndexError(ContextAwareError):
    """The index cannot be read. It is discarded and built again."""


def warn(message: str) -> None:
    """One line on stderr, unless the program has set up logging."""
    import logging  # slow to import, and seldom needed

    logging.getLogger("context_aware").warning("context_aware: %s", message)
