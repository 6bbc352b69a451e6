"""Ids in their short form, which every command takes back."""

import re
from collections.abc import Iterable, Iterator


def path_and_name(id_: str) -> tuple[str, str]:
    """The name is empty for a file."""
    kind, _, rest = on_one_line(id_).partition(":")
    if kind == "file":
        return rest, ""
    # A path or an overload's parameters may have colons of their own.
    match = re.fullmatch(r"(.*?\.\w+):(.*)", rest) or re.fullmatch(r"(.*):(.*)", rest)
    return (match[1], match[2]) if match else (rest, "")


def ids_by_path(ids: Iterable[str], home: str) -> Iterator[str]:
    names: dict[str, list[str]] = {}
    for path, name in map(path_and_name, ids):
        names.setdefault(path, []).append(name)
    for path, own in names.items():
        listed = ", ".join(filter(None, own))
        yield listed if path == home and listed else ":".join(filter(None, (path, listed)))


def on_one_line(path: str) -> str:
    return path.replace("\n", "␊")
