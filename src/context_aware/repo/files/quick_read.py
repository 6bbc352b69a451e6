"""Reads a file quickly, without the checks that would let its text be served."""

import os

from context_aware.repo.files.reading import MAX_FILE_BYTES, unmasked, with_plain_lines

# A link or a pipe may have taken the file's place since the index was updated.
_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def read_unchecked(root: str, path: str) -> str | None:
    """Only for ruling a file out. None unless it is readable UTF-8 within the size limit."""
    try:
        with open(os.path.join(root, path), "rb", buffering=0, opener=_opened) as file:
            if not 0 < (size := os.fstat(file.fileno()).st_size) <= MAX_FILE_BYTES:
                return None
            data = file.read(size)
        text = data.decode()
    except (OSError, UnicodeError):
        return None
    return None if len(data) < size else unmasked(path, with_plain_lines(text))


def _opened(path: str, flags: int) -> int:
    return os.open(path, flags | _FLAGS)
