"""Edits JSON that may have comments and trailing commas, and leaves every other character."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from context_aware.cli.agents.clients import Entry
from context_aware.manifests.jsonc import to_strict, without_comments

_SPACE = re.compile(r"\s*")
_CLOSERS = {"{": "}", "[": "]"}

Keys = Sequence[str | int]  # a path of names in objects, and of places in lists


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int
    value: Any


def has(text: str, path: Keys) -> bool:
    return _member(text, path) is not None


def get(text: str, path: Keys) -> Any:
    return member.value if (member := _member(text, path)) else None


def with_entry(text: str, key: str, name: str, entry: Entry, newline: str) -> str:
    """Settings that the user has added to the entry stay."""
    return merged(text, [key], {name: entry}, newline)


def merged(text: str, path: Keys, value: object, newline: str) -> str:
    """Sets a value. An object's other members stay; a place past a list's end adds an item."""
    if not without_comments(text).strip():
        text += newline * (text[-1:] not in ("", "\n")) + "{}" + newline
    if not (isinstance(value, dict) and has(text, path)):
        return _set(text, path, value, newline)
    for name, each in reversed(value.items()):  # a new member goes first
        text = merged(text, [*path, name], each, newline)
    return text


def without(text: str, path: Keys) -> str:
    if (member := _member(text, path)) is None:
        return text
    bare = without_comments(text)
    start, end = len(text[: member.start].rstrip()), member.end
    following, previous = _skip(bare, end), len(bare[: member.start].rstrip()) - 1
    if bare[following] == ",":
        text = text[:following] + text[following + 1 :]
    elif bare[previous] == ",":
        text, start, end = text[:previous] + text[previous + 1 :], start - 1, end - 1
    before, after = text[:start], text[end:]
    if before[-1] + after.lstrip()[0] in ("{}", "[]"):
        return before + after.lstrip()
    if not before.endswith(("{", "[", ",")) and not re.match(r"[ \t]*\r?\n", after):
        before += text[start : start + _skip(text[start:], 0)]  # it may end a line comment
    return before + after


def is_empty(text: str, path: Keys = ()) -> bool:
    """True for an object or list with nothing in it, not even a comment."""
    member = _member(text, path) if path else _Member(0, 0, len(text), None)
    written = text[member.value_start : member.end] if member else ""
    return "".join(written.split()) in ("{}", "[]")


def _set(text: str, path: Keys, value: object, newline: str) -> str:
    if member := _member(text, path):
        if member.value == value:
            return text
        return text[: member.value_start] + json.dumps(value) + text[member.end :]
    unit = min(re.findall(r'(?m)^([ \t]+)"', text), key=len, default="  ")
    line = newline + unit * len(path)
    written = json.dumps(value, indent=unit)
    written = re.sub(  # a list of texts goes on one line
        r'(?s)\[\n\s*(".*?)\n\s*\]', lambda m: re.sub(r"\n\s*", " ", f"[{m[1]}]"), written
    )
    label = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
    written = line + label + written.replace("\n", line)
    plain, parent = to_strict(text), _member(text, path[:-1])
    brace = parent.value_start if parent else _skip(plain, 0)
    others = _members(plain, brace)
    if others and not label:  # last in a list: Codex knows the hooks that it trusts by their places
        end = others[-1][1].end
        comment = re.match(r"(,?)([ \t]*//[^\r\n]*)", text[end:])  # it stays with its item
        whole, comma, words = comment.group(0, 1, 2) if comment else ("", "", "")
        return text[:end] + "," + words + written + comma + text[end + len(whole) :]
    # As the first member, so that no other line needs a comma.
    before, after = text[: brace + 1], text[brace + 1 :]
    if others:
        return before + written + "," + after
    if after.startswith(("}", "]")):
        written += newline + unit * (len(path) - 1)
    return before + written + after


def _member(text: str, path: Keys) -> _Member | None:
    plain, member = to_strict(text), None
    if not plain.strip():
        return None
    json.loads(plain)  # for its message, which names the line
    at = _skip(plain, 0)
    for depth, name in enumerate(path):
        bracket, kind = ("{", "object") if isinstance(name, str) else ("[", "list")
        if plain[at] != bracket:
            raise ValueError(f"{path[depth - 1] if depth else 'its content'} is not a JSON {kind}")
        found = [each for key, each in _members(plain, at) if key == name]
        if len(found) > 1:
            raise ValueError(f"it has {name} twice")
        if not found:
            return None
        member, at = found[0], found[0].value_start
    return member


def _members(plain: str, brace: int) -> list[tuple[str | int, _Member]]:
    decode = json.JSONDecoder().raw_decode
    members: list[tuple[str | int, _Member]] = []
    at = _skip(plain, brace + 1)
    while plain[at] != _CLOSERS[plain[brace]]:
        name, value_start = len(members), at
        if plain[brace] == "{":
            name, name_end = decode(plain, at)
            value_start = _skip(plain, _skip(plain, name_end) + 1)
        value, end = decode(plain, value_start)
        members.append((name, _Member(at, value_start, end, value)))
        at = _skip(plain, end)
        at = _skip(plain, at + (plain[at] == ","))
    return members


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
