"""The repositories of a root, each named by its folder. The root's own has the empty name."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from context_aware.text.quoting import brief, first_few

T = TypeVar("T")

OWN = ""
_OWN_NAME = "."
_MOST_THREADS = 8
_MOST_NAMED = 6


def clone_of(path: str, clones: Collection[str]) -> str:
    """The innermost one that holds a file."""
    while (path := path.rpartition("/")[0]) and path not in clones:
        pass
    return path


def prefix_of(clone: str) -> str:
    """What the paths of its files start with."""
    return clone and clone + "/"


def folder_of(root: str, clone: str) -> str:
    return os.path.join(root, *clone.split("/")) if clone else root


def qualified(clone: str, revision: str) -> str:
    return f"{clone or _OWN_NAME}:{revision}"


def unqualified(typed: str, clones: Collection[str]) -> tuple[str | None, str]:
    """The repository and the revision of `FOLDER:REV`; None if no repository is named."""
    for at in reversed([at for at, character in enumerate(typed) if character == ":" and at]):
        folder = typed[:at].replace("\\", "/").removeprefix("./").rstrip("/")
        if (clone := OWN if folder == _OWN_NAME else folder) in clones:
            return clone, typed[at + 1 :]
    return None, typed


def named(clones: Sequence[str]) -> str:
    """The first few names, written for a message."""
    return first_few(clones, _MOST_NAMED, lambda each: brief(each or _OWN_NAME, 60))


def in_each(clones: Iterable[str], ask_git: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    """Each clone with its answer, in order. A few run at a time, so answers do not pile up."""
    clones = list(clones)
    if len(clones) < 2:
        yield from ((each, ask_git(each)) for each in clones)
        return
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    with ThreadPoolExecutor(_MOST_THREADS) as pool:
        for start in range(0, len(clones), _MOST_THREADS):
            batch = clones[start : start + _MOST_THREADS]
            yield from zip(batch, pool.map(ask_git, batch), strict=True)
