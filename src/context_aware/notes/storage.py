"""Reads and writes the notes file, so that neither a second writer nor a kill loses anything."""

import glob
import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from context_aware.errors import ContextAwareError, IdError
from context_aware.model.notices import Call
from context_aware.notes.bullets import Bullet
from context_aware.notes.document import NotesFile
from context_aware.repo.files.reading import MAX_FILE_BYTES, UnreadableError, read_bytes
from context_aware.repo.files.root import NOTES_FILE, prepare_index_path, relative_path
from context_aware.repo.files.writing import replace_file
from context_aware.text.quoting import brief

_ATTEMPTS = 20
_SECONDS_TO_WAIT = 60


class Stored(NamedTuple):
    bullets: list[Bullet]
    warning: str


def read(root: str) -> Stored:
    try:
        file = NotesFile(_bytes(root, _real_path(root)))
    except UnreadableError as error:
        raise _unusable(error) from error
    warning = ""
    if line := file.conflict_line:
        warning = (
            f"{NOTES_FILE} has a merge conflict at line {line}; keep both sides, and check that"
            " each note has its own `topic:` and `on:` lines."
        )
    return Stored(list(file.bullets.values()), warning)


def add(root: str, bullet: Bullet) -> None:
    """Adding a note again confirms it: it is then tied to the code as it is now."""

    def change(data: bytes) -> bytes:
        file = NotesFile(data)
        earlier = file.bullets.get(bullet.id)
        if earlier == bullet:
            return data
        if earlier and all(tie.digest for tie in earlier.ties):  # ours, and not a person's
            file = NotesFile(file.without([bullet.id]))
        if len(added := file.with_added(bullet)) > MAX_FILE_BYTES:
            raise ContextAwareError(f"{NOTES_FILE} would be too large to read; delete some notes")
        return added

    _update(root, change)


def delete(root: str, ids: Sequence[str]) -> None:
    """All of them, or none."""

    def change(data: bytes) -> bytes:
        file = NotesFile(data)
        known = file.bullets
        if unknown := [each for each in ids if each not in known]:
            way_out = Call("notes list"), " shows their ids"
            raise IdError((f"no note has the id {brief(unknown[0], 60)}; ", *way_out))
        return file.without(ids)

    _update(root, change)


def _real_path(root: str) -> str:
    """A link can come with a clone, so it may lead only to Markdown in the project."""
    path = relative_path(root, NOTES_FILE)
    if path is None or not path.lower().endswith(".md"):
        target = "out of the root" if path is None else "to a file that is not Markdown"
        raise UnreadableError(f"it is a link {target}; replace it with a file")
    return path


def _bytes(root: str, path: str) -> bytes:
    return read_bytes(root, path) if os.path.lexists(os.path.join(root, path)) else b""


def _unusable(error: UnreadableError) -> ContextAwareError:
    return ContextAwareError(f"cannot use {NOTES_FILE}: {error}")


def _update(root: str, change: Callable[[bytes], bytes]) -> None:
    from filelock import FileLock, Timeout

    try:
        path = _real_path(root)
        _check_writable(os.path.join(root, path))
        lock = os.path.join(os.path.dirname(prepare_index_path(root)), "notes.lock")
        with FileLock(lock, timeout=_SECONDS_TO_WAIT):
            for _ in range(_ATTEMPTS):
                old = _bytes(root, path)
                if (new := change(old)) == old or _replace(root, path, old, new):
                    return
    except UnreadableError as error:
        raise _unusable(error) from error
    except Timeout:
        pass
    except OSError as error:
        raise ContextAwareError(
            f"cannot write {NOTES_FILE} in {root}: {error.strerror};"
            " check the disk's free space and permissions"
        ) from error
    raise ContextAwareError(f"another program keeps writing {NOTES_FILE}; try again")


def _check_writable(file: str) -> None:
    """Replacing a file would get round its own permissions."""
    for path in filter(os.path.exists, (os.path.dirname(file), file)):
        if not os.access(path, os.W_OK) or not os.stat(path).st_mode & 0o222:
            raise ContextAwareError(f"cannot change the notes: {path} is read-only; allow writing")


def _replace(root: str, path: str, old: bytes, new: bytes) -> bool:
    """False if a writer that takes no lock, such as an editor, got there first."""
    target = os.path.join(root, path)
    for abandoned_draft in glob.glob(glob.escape(target) + ".[0-9]*.tmp"):
        os.remove(abandoned_draft)
    draft = f"{target}.{os.getpid()}.tmp"
    return replace_file(target, new, draft, lambda: _bytes(root, path) == old)
