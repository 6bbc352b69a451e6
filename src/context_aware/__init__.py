"""Given a task, finds the code to change and skeletons of what it depends on."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from context_aware.api import *  # noqa: F403
else:
    # The API is imported at its first use, since a worker has none for it.
    def __getattr__(name: str) -> object:
        if name != "__all__" and not name[0].isupper():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("context_aware.api"), name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *__getattr__("__all__")])
