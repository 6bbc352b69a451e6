"""Reads files that are really inside the root, as text with `\\n` line ends."""

import os
import stat
from hashlib import blake2b

from context_aware.errors import StaleFileError
from context_aware.model.facts import FileEntry
from context_aware.repo.files.notebooks import cells_text, is_notebook

MAX_FILE_BYTES = 2 * 1024 * 1024
_MAX_NOTEBOOK_BYTES = 32 * 1024 * 1024  # with its outputs, which are not read
_MAX_CATALOGUE_BYTES = 16 * 1024 * 1024  # Xcode keeps all languages in one file
READ_FAILED = "cannot be read: "  # such a failure can end without the file changing
UNPRINTABLE_NAME = "its name is not printable text"

# The encodings that `guess_bytes` falls back on, with their everyday names.
GUESSED_ENCODINGS = {"sloppy-windows-1252": "Windows-1252", "macroman": "Mac OS Roman"}


class UnreadableError(Exception):
    """The message is the reason, as `status` gives it."""


def leads_elsewhere(full_path: str) -> bool:
    """True if it is a link, or a folder on the way to it is."""
    full_path = os.path.normpath(full_path)
    return os.path.normcase(os.path.realpath(full_path)) != os.path.normcase(full_path)


def read_bytes(root: str, path: str, *, is_just_listed: bool = False) -> bytes:
    """`is_just_listed` skips the slow check for linked folders, which the listing has just made."""
    full_path = os.path.normpath(os.path.join(root, path))
    try:
        status = os.lstat(full_path)
        if stat.S_ISLNK(status.st_mode) or (not is_just_listed and leads_elsewhere(full_path)):
            raise UnreadableError("symbolic link")
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableError("folder that cannot be read")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("not a regular file")
        limit = _MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_FILE_BYTES
        limit = _MAX_CATALOGUE_BYTES if path.endswith(".xcstrings") else limit
        if status.st_size > limit:
            raise UnreadableError(f"larger than {limit // 2**20} MiB")
        with open(full_path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise UnreadableError(f"{READ_FAILED}{error.strerror}") from error


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def decode(data: bytes) -> tuple[str, str]:
    """The text and the name of its encoding."""
    from ftfy import guess_bytes

    text, encoding = guess_bytes(data)
    return with_plain_lines(text), encoding


def guess_remark(encoding: str) -> str:
    """What a reader has to know of text that `decode` gave in this encoding."""
    name = GUESSED_ENCODINGS.get(encoding)
    return f"not UTF-8, so read as {name}, which is a guess" if name else ""


def decode_again(data: bytes, encoding: str) -> str:
    """As `decode` did. Importing ftfy would take a third of a whole query's time."""
    return with_plain_lines(data.decode()) if encoding == "utf-8" else decode(data)[0]


def read_indexed(root: str, entry: FileEntry) -> str:
    """The text of a file, provided that its bytes are the ones that were indexed."""
    try:
        data = read_bytes(root, entry.path)
    except UnreadableError as error:
        raise StaleFileError(entry.path) from error
    if digest(data) != entry.digest:
        raise StaleFileError(entry.path)
    text = decode_again(data, entry.encoding)
    # The index also knows whether there is anything to mask.
    return as_served(entry.path, text) if entry.is_masked else unmasked(entry.path, text)


def as_served(path: str, text: str) -> str:
    """The text that is indexed, searched and shown, which has no secrets."""
    from context_aware.repo.secrets.masking import masked  # its patterns are slow to compile

    return masked(path, unmasked(path, text))


def unmasked(path: str, text: str) -> str:
    """Of a notebook, only its cells. Not to be stored or shown, unless it has no secrets."""
    return cells_text(text) if is_notebook(path) else text


def split_lines(text: str) -> list[str]:
    """Lines as editors count them: unlike `str.splitlines`, a form feed ends none."""
    return text.removesuffix("\n").split("\n") if text else []


def with_plain_lines(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
