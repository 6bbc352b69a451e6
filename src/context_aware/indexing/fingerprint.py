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
    "repo/git/history.py",
    "repo/files/reading.py",
    "repo/files/roles.py",
    "store/history.py",
    "store/schema.py",
    "store/writer.py",
    "text/terms.py",
)


def fingerprint(root: str) -> int:
    """A positive 31-bit number, to fit SQLite's `user_version`."""
    return zlib.crc32(os.fsencode(root), _code_checksum()) >> 1 | 1


@cache
def _code_checksum() -> int:
    package = os.path.dirname(os.path.dirname(__file__))
    checksum = zlib.crc32(f"{STEMMER_VERSION} {unicodedata.unidata_version}".encode())
    checksum = zlib.crc32(os.fsencode(" ".join(_parser_releases())), checksum)
    for source in _SOURCES:
        for path in _files(os.path.join(package, source)):
            with open(path, "rb") as file:
                checksum = zlib.crc32(file.read(), checksum)
    return checksum


def _parser_releases() -> list[str]:
    """By the names of their folders, since `importlib.metadata` is slow to import."""
    spec = find_spec("tree_sitter")
    site = os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else None
    names = os.listdir(site) if site else []
    return sorted(n for n in names if n.startswith(("tree_sitter", "ftfy")) and n.endswith("-info"))


def _files(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    names = sorted(name for name in os.listdir(path) if name != "__pycache__")
    return [file for name in names for file in _files(os.path.join(path, name))]
