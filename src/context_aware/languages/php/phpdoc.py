"""The types that a PHPDoc comment gives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of
from context_aware.languages.php.imports import steps_of
from context_aware.model.facts import INSTANCE, MANY

if TYPE_CHECKING:
    from tree_sitter import Node

_TAG = re.compile(r"@(var|param|return|property)[\w-]*[ \t]+((?:[^\s<]|<[^\n]*>)+)(?: +(\$\w+))?")
_is_class = re.compile(r"[\w\\]*[A-Z]\w*|self|static").fullmatch
_LIST = re.compile(r"(.*)\[\]|(?:array|list|iterable|Generator)<(?:[\w-]+, *)?(.*)>")


def types_in(comment: Node | None, tag: str, variable: str = "") -> list[str]:
    """Expressions for what a tag says of a variable, or of what the comment stands above."""
    for name, types in tags_in(comment, tag):
        if name in ("", variable):
            return types
    return []


def tags_in(comment: Node | None, tag: str) -> Iterator[tuple[str, list[str]]]:
    """Each with its variable, if it names one."""
    if comment is not None and comment.type == "comment":
        for found in _TAG.finditer(text_of(comment)):
            if found[1] == tag:
                yield found[3] or "", list(_types(found[2], comment))


def _types(written: str, place: Node) -> Iterator[str]:
    for option in re.split(r"[|&](?![^<]*>)", written.replace("$this", "static").lstrip("?")):
        listed = _LIST.fullmatch(option)
        name = ((listed[1] or listed[2] or "") if listed else option).partition("<")[0]
        if _is_class(name):
            steps = steps_of(name, place) if "\\" in name else name
            yield f"{steps}.{INSTANCE}.{MANY}" if listed else f"{steps}.{INSTANCE}"
