"""Where a project starts, and where its index lives."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

from context_aware.errors import ContextAwareError
from context_aware.repo.files import caches
from context_aware.repo.files.mounts import is_on_network
from context_aware.repo.git.process import has_git_entry

STATE_FOLDER = ".context_aware"
NOTES_FILE = ".agent-notes.md"
INDEX_FILE = "context.db"
_OWNER_FILE = "owner"  # tells at which path the checkout was when `INDEX_FILE` was made


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself, then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def find_root(named: str | None) -> str:
    if named is not None:
        if not os.path.isdir(named):
            cause = "is not a folder" if os.path.exists(named) else "does not exist"
            raise ContextAwareError(f"the root {named!r} {cause}; name the project's folder")
        return os.path.realpath(named)
    try:
        here = os.path.realpath(os.getcwd())
    except FileNotFoundError as error:
        raise ContextAwareError(
            "the current folder is gone; enter it again, or use --root"
        ) from error
    for folder in ancestors(here):
        if _is_home_or_top(folder):
            break
        if has_git_entry(folder) or os.path.isdir(os.path.join(folder, STATE_FOLDER)):
            return folder
    if _is_home_or_top(here):
        raise ContextAwareError(
            f"{here} is not a project; go into one, or index all of it with --root {here}"
        )
    return here


def _is_home_or_top(folder: str) -> bool:
    return folder in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(folder))


def index_paths(root: str) -> Iterator[str]:
    """Where the index may be: in the root, or else in the user's cache.

    SQLite's write-ahead log works only among the processes of one machine.
    """
    if not is_on_network(root):
        yield _index_in_root(root)
    machine = ""
    if is_on_network(os.path.realpath(caches.cache_path())):
        from socket import gethostname

        machine = gethostname()
    yield caches.cache_path(f"{os.path.basename(root)}-{_key(machine + root)}", INDEX_FILE)


def _index_in_root(root: str) -> str:
    """A host and a container see one checkout at two paths, and each has an index of its own."""
    folder, key = os.path.join(root, STATE_FOLDER), _key(sys.platform + root)
    owner_file, owner = os.path.join(folder, _OWNER_FILE), b""
    if os.path.isfile(owner_file):
        with suppress(OSError), open(owner_file, "rb") as file:
            owner = file.read(len(key))
    return os.path.join(folder, INDEX_FILE if owner in (b"", key.encode()) else f"context-{key}.db")


def _key(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:16]


def prepare_index_path(root: str) -> str:
    """The first of `index_paths` that can be written to. Long unused indexes near it go."""
    # Wherever the index is, this folder marks the root.
    state = os.path.join(root, STATE_FOLDER)
    has_state = _prepare(state, {_OWNER_FILE: _key(sys.platform + root)})
    for path in index_paths(root):
        folder = os.path.dirname(path)
        is_ready = has_state if folder == state else _prepare(folder, {})
        if is_ready and (os.access(path, os.W_OK) or not os.path.exists(path)):
            caches.mark_used(path)
            _prune_around(path, is_in_root=folder == state)
            return path
    raise ContextAwareError(
        f"cannot write an index in {root} or {os.path.dirname(path)};"
        " check the disk's free space and permissions"
    )


def _prepare(folder: str, files: dict[str, str]) -> bool:
    try:
        if os.path.islink(folder):
            return False
        os.makedirs(folder, exist_ok=True)
        # A link that came with a clone would have us write somewhere else.
        with os.scandir(folder) as entries:
            if any(entry.is_symlink() for entry in entries):
                return False
        for name, text in {".gitignore": "*\n", **files}.items():
            path = os.path.join(folder, name)
            # A full disk can have left it empty.
            if not os.path.exists(path) or not os.path.getsize(path):
                with open(path, "w", encoding="utf-8") as file:
                    file.write(text)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _prune_around(index: str, *, is_in_root: bool) -> None:
    if is_in_root:
        paths = caches.paths_in(os.path.dirname(index))
        others = [each for each in paths if os.path.basename(each).startswith("context")]
    elif caches.is_pruning_due(cache := caches.cache_path()):
        others = [os.path.join(each, INDEX_FILE) for each in caches.paths_in(cache)]
    else:
        return
    caches.prune_databases(each for each in others if each != index)


def relative_path(root: str, path: str) -> str | None:
    """A path with its links resolved, relative to the root; None if it leaves the root."""
    real = os.path.realpath(os.path.join(root, path))
    if root not in ancestors(real):
        return None
    relative = os.path.relpath(real, root).replace(os.sep, "/")
    # On macOS, `realpath` keeps the spelling that it is given.
    is_loosely_spelled = sys.platform == "darwin" and os.path.lexists(real)
    return _as_on_disk(root, relative) if is_loosely_spelled else relative


def _as_on_disk(root: str, path: str) -> str:
    """The real spelling, on a file system that ignores case and Unicode normalisation."""
    from unicodedata import normalize

    parts: list[str] = []
    for part in path.split("/"):
        try:
            names = os.listdir(os.path.join(root, *parts))
        except OSError:
            return path
        by_key = {normalize("NFC", name.casefold()): name for name in names}
        parts.append(part if part in names else by_key.get(normalize("NFC", part.casefold()), part))
    return "/".join(parts)
