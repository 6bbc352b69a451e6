"""Compares files with git's blobs where `git diff` does not look at the disk."""

import hashlib
import os
from collections.abc import Callable

from context_aware.repo.files.reading import UnreadableError, read_bytes
from context_aware.repo.git.clones import folder_of, prefix_of
from context_aware.repo.git.process import run_git

_SHA1_DIGITS = 40


def hidden_edits(root: str, clone: str, is_wanted: Callable[[str], bool]) -> list[str]:
    """The edited files that are marked assume-unchanged or skip-worktree."""
    listed = run_git(folder_of(root, clone), "ls-files", "-z", "-v", "--stage") or b""
    edited = []
    for line in listed.split(b"\0"):
        if line.startswith((b"h ", b"S ", b"s ")):
            about, _, name = os.fsdecode(line).partition("\t")
            path = prefix_of(clone) + name
            if is_wanted(path) and not is_blob(root, path, about.split()[2]):
                edited.append(path)
    return edited


def is_blob(root: str, path: str, blob: str) -> bool:
    """Git may have changed the line ends on the way to the disk."""
    try:
        data = read_bytes(root, path)
    except UnreadableError:
        return False
    name = "sha1" if len(blob) == _SHA1_DIGITS else "sha256"
    return any(
        hashlib.new(name, b"blob %d\0%b" % (len(each), each), usedforsecurity=False).hexdigest()
        == blob
        for each in (data, data.replace(b"\r\n", b"\n"))
    )
