"""The same edits as `json_text`, for TOML."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from context_aware.cli.agents.clients import Entry


def has(text: str, path: Sequence[str]) -> bool:
    return get(text, path) is not None


def get(text: str, path: Sequence[str]) -> Any:
    value: Any = tomllib.loads(text)
    for depth, name in enumerate(path):
        if not isinstance(value, dict):
            raise ValueError(f"{path[depth - 1]} is not a table")
        if (value := value.get(name)) is None:
            break
    return value


def with_entry(text: str, key: str, name: str, entry: Entry, newline: str) -> str:
    if not has(text, [key, name]):
        # At the end, where it parts no comment from its table.
        table = tomlkit.dumps({key: {name: entry}}).replace("\n", newline)
        if text and not text.endswith("\n"):
            appended = text + 2 * newline + table.rstrip()
        else:
            appended = text + newline * bool(text) + table
        with suppress(tomllib.TOMLDecodeError):  # an inline table cannot be added to like this
            tomllib.loads(appended)
            return appended
    document: Any = tomlkit.parse(text)
    if name not in document[key]:
        document[key][name] = tomlkit.inline_table()
    for field, value in entry.items():
        old = get(text, [key, name, field])
        if isinstance(old, list) and old == value[: len(old)]:
            document[key][name][field].extend(value[len(old) :])  # its comments stay
        elif old != value:
            document[key][name][field] = value
    return tomlkit.dumps(document)


def without(text: str, path: Sequence[str]) -> str:
    if not has(text, path):
        return text
    document: Any = tomlkit.parse(text)
    parent = document[path[0]] if path[1:] else document
    ours = parent[path[-1]]
    # tomlkit counts the comments above the next table as part of this one.
    body = "" if isinstance(ours, InlineTable) else tomlkit.dumps(ours)
    comments = re.search(r"(?m)(^[ \t]*(#.*)?\r?\n)*(^[ \t]*#.*)?\Z", body)
    del parent[path[-1]]
    rest = tomlkit.dumps(document)
    if comments and "#" in comments[0]:
        at = _where_cut(text, rest)
        return rest[:at] + comments[0].lstrip("\r\n") + rest[at:]
    if not text.startswith(rest):
        return rest
    return re.sub(r"(?<=\n)\r?\n\Z" if text.endswith("\n") else r"(\r?\n){1,2}\Z", "", rest)


def is_empty(text: str, path: Sequence[str] = ()) -> bool:
    return not path and not text.strip()  # the table of servers has no header of ours


def _where_cut(text: str, rest: str) -> int:
    """The start of the first line that differs."""
    at = 0
    for old, new in zip(text.splitlines(True), rest.splitlines(True), strict=False):
        if old != new:
            break
        at += len(old)
    return at
