"""Where a project starts, and where its index lives."""

import os
import sys
from collections.abc import Iterator

from context_aware.errors import ContextAwareError
from context_aware.repo.git.process import has_git_entry

STATE_FOLDER = ".context_aware"
NOTES_FILE = ".agent-notes.md"
_INDEX_FILE = "context.db"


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
    """Where the index may be: in the root, or else in the user's cache."""
    yield os.path.join(root, STATE_FOLDER, _INDEX_FILE)
    from hashlib import sha256

    from platformdirs import user_cache_dir

    name = f"{os.path.basename(root)}-{sha256(os.fsencode(root)).hexdigest()[:16]}"
    yield os.path.join(user_cache_dir("context_aware"), name, _INDEX_FILE)


def prepare_index_path(root: str) -> str:
    """The first of `index_paths` that can be written to."""
    for path in index_paths(root):
        if _prepare(os.path.dirname(path)):
            return path
    raise ContextAwareError(
        f"cannot write an index in {root} or {os.path.dirname(path)};"
        " check the disk's free space and permissions"
    )


def _prepare(folder: str) -> bool:
    try:
        if os.path.islink(folder):
            return False
        os.makedirs(folder, exist_ok=True)
        # A link that came with a clone would have us write somewhere else.
        with os.scandir(folder) as entries:
            if any(entry.is_symlink() for entry in entries):
                return False
        ignore_file = os.path.join(folder, ".gitignore")
        # A full disk can have left it empty.
        if not os.path.exists(ignore_file) or not os.path.getsize(ignore_file):
            with open(ignore_file, "w", encoding="utf-8") as file:
                file.write("*\n")
    except OSError:
        return False
    index = os.path.join(folder, _INDEX_FILE)
    return os.access(folder, os.W_OK) and (os.access(index, os.W_OK) or not os.path.exists(index))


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
