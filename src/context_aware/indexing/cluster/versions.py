"""What must be the same on two machines for them to make the same records."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b
from importlib import metadata
from pathlib import Path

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
    package, digest = Path(__file__).parents[2], blake2b(digest_size=6)
    files = (path for folder in _FOLDERS for path in (package / folder).rglob("*"))
    for path in sorted(files, key=Path.as_posix):
        if path.suffix in (".py", ".scm"):
            digest.update(path.read_text("utf-8").encode())  # the same with any line ends
    return digest.hexdigest()


def _installed(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "none"
