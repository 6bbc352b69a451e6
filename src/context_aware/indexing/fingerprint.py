"""Tells an index that this code wrote for this root from any other."""

import os
import unicodedata
import zlib
from functools import cache
from importlib.util import find_spec

from context_aware.text.terms import STEMMER_VERSION

# The code that decides what is stored. Hashed, so that no one has to remember a version number.
_SOURCES = (
    "indexing/records.py",
    "languages",
    "model/blobs.py",
    "model/facts.py",
    "model/gaps.py",
    "model/routing.py",
    "repo/git/history.py",
    "repo/files/notebooks.py",
    "repo/files/reading.py",
    "repo/files/roles.py",
    "repo/files/source_roots.py",
    "repo/secrets",
    "store/history.py",
    "store/schema.py",
    "store/writer.py",
    "text/terms.py",
)


def fingerprint(root: str) -> int:
    """A positive 31-bit number, to fit SQLite's `user_version`."""
    return zlib.crc32(os.fsencode(root), _format_checksum()) >> 1 | 1


def code_checksum(*sources: str) -> int:
    """Of files and folders of this package, as they are on disk now, whatever their line ends."""
    package, checksum = os.path.dirname(os.path.dirname(__file__)), 0
    for source in sources:
        for path in _code_files(os.path.join(package, source)):
            with open(path, "rb") as file:
                checksum = zlib.crc32(file.read().replace(b"\r", b""), checksum)
    return checksum


@cache
def _format_checksum() -> int:
    versions = " ".join([str(STEMMER_VERSION), unicodedata.unidata_version, *_parser_releases()])
    return zlib.crc32(os.fsencode(versions), code_checksum(*_SOURCES))


def _parser_releases() -> list[str]:
    """By the names of their folders, since `importlib.metadata` is slow to import."""
    spec = find_spec("tree_sitter")
    site = os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else None
    names = os.listdir(site) if site else []
    return sorted(n for n in names if n.startswith(("tree_sitter", "ftfy")) and n.endswith("-info"))


def _code_files(path: str) -> list[str]:
    if path.endswith((".py", ".scm")):
        return [path]
    names = sorted(os.listdir(path)) if os.path.isdir(path) else []
    paths = (os.path.join(path, name) for name in names if not name.startswith((".", "__pycache")))
    return [file for each in paths for file in _code_files(each)]
