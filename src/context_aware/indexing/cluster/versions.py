"""What must be the same on two machines for them to make the same records."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from importlib import metadata

from context_aware.indexing.fingerprint import code_checksum

CODE = "context-aware-engine's code"

# All that a worker's records pass through, which is more than the index's fingerprint covers.
_FOLDERS = ("indexing", "languages", "model", "repo", "text")
_LIBRARIES = r"(?:tree-sitter[\w-]*|pystemmer|ftfy)\b"


def own_versions() -> dict[str, str]:
    required = metadata.requires("context-aware-engine") or ()
    libraries = [match[0] for each in required if (match := re.match(_LIBRARIES, each))]
    return versions_of(["Python", "Unicode", CODE, *libraries])


def versions_of(names: Iterable[str]) -> dict[str, str]:
    """As they are on the disk now, which is what a new process would load."""
    known = {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "Unicode": unicodedata.unidata_version,
        CODE: code_digest(),
    }
    return {name: known.get(name) or _installed(name) for name in names}


def code_digest() -> str:
    return f"{code_checksum(*_FOLDERS):08x}"


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "none"
