"""The types that a PHPDoc comment gives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, text_of
from context_aware.languages.php.imports import steps_of
from context_aware.model.facts import INSTANCE, MANY, SELF_TYPE, UNKNOWN, Compound

if TYPE_CHECKING:
    from tree_sitter import Node

RECEIVER = f"static.{INSTANCE}.{Compound.VARIABLE.of(SELF_TYPE)}"

_TYPE = r"((?:[^\s<]|<[^\n$]*>)++)"
_TAG = re.compile(
    r"@(?:phpstan-|psalm-|template-)?(var|param|return|property|extends|implements)[\w-]*+[ \t]++"
    + _TYPE
    + r"(?: +(\$\w+))?"
)
_METHOD = re.compile(rf"@method(?: +static)? +{_TYPE} +(\w+)\(")
_TEMPLATE = re.compile(r"@(?:\w+-)?template(?:-co\w+)? +(\w+)(?: +(?:of|as) +([\w\\]+))?")
_is_class = re.compile(r"[\w\\]*[A-Z]\w*|self").fullmatch
_is_collection = re.compile(r"(?:non-empty-)?(?:array|list)|iterable").fullmatch
_is_library_collection = re.compile(
    r"(?:Collection|Paginator|Generator|Iterator|Traversable)$"
).search
_LONGEST_TYPE = 300


def types_in(comment: Node | None, tag: str, variable: str = "") -> list[str]:
    """Expressions for what a tag says of a variable, or of what the comment stands above."""
    for name, types in tags_in(comment, tag):
        if name in ("", variable):
            return types
    return []


def tags_in(comment: Node | None, tag: str) -> Iterator[tuple[str, list[str]]]:
    """Each with its variable, if it names one."""
    if comment is not None and comment.type == "comment":
        found = [each for each in _TAG.finditer(text_of(comment)) if each[1] == tag]
        variables = _variables_around(comment) if found else {}
        for each in found:
            yield each[3] or "", list(_types(each[2], comment, variables))


def templates_in(comment: Node | None) -> dict[str, str]:
    """The type variables that it declares, each with its bound, if it has one."""
    is_comment = comment is not None and comment.type == "comment"
    return dict(_TEMPLATE.findall(text_of(comment))) if is_comment else {}


def magic_members(definition: Node) -> Iterator[Implied]:
    """What a class's `@property` and `@method` tags promise."""
    comment = definition.prev_sibling
    if comment is None or comment.type != "comment":
        return
    for variable, types in tags_in(comment, "property"):
        if variable and types:
            yield Implied(definition, types, attribute=variable[1:])
    for written, name in _METHOD.findall(text_of(comment)):
        if types := list(_types(written, comment, {})):
            yield Implied(definition, [Compound.FUNCTION.of("", types)], attribute=f"{name}()")


def _variables_around(comment: Node) -> dict[str, str]:
    """Those of the comment itself, and of the class that it is in."""
    body = comment.parent
    is_in_class = body is not None and body.type == "declaration_list"
    holder = body.parent if body and is_in_class else None
    return templates_in(holder and holder.prev_sibling) | templates_in(comment)


def _types(written: str, place: Node, variables: dict[str, str]) -> Iterator[str]:
    for option in _split(written[:_LONGEST_TYPE].lstrip("?"), "|&"):
        if option.endswith("[]"):
            yield from (f"{each}.{MANY}" for each in _types(option[:-2], place, variables))
            continue
        name, _, listed = option.removesuffix(">").partition("<")
        arguments = [list(_types(each, place, variables)) for each in _split(listed, ",")]
        elements = [f"{each}.{MANY}" for each in arguments[-1]] if arguments else []
        if name in ("static", "$this"):
            yield RECEIVER
        elif name in variables:
            bound = _steps(variables[name], place) if _is_class(variables[name]) else UNKNOWN
            yield f"{bound}.{Compound.VARIABLE.of(name)}.{INSTANCE}"
        elif _is_collection(name):
            yield from elements
        elif _is_class(name):
            given = Compound.WITH.of(*(each or [UNKNOWN] for each in arguments))
            instance = f"{_steps(name, place)}.{given if any(arguments) else INSTANCE}"
            is_many = elements and _is_library_collection(name)
            yield f"{instance}.{Compound.IF_LIBRARY.of(elements)}" if is_many else instance


def _steps(name: str, place: Node) -> str:
    return steps_of(name, place) if "\\" in name else name


def _split(written: str, marks: str) -> list[str]:
    """At the marks that are outside brackets."""
    parts, depth = [""], 0
    for piece in re.split(r"([<>{}(),|&])", written):
        depth += (piece in ("<", "{", "(")) - (piece in (">", "}", ")"))
        if not depth and len(piece) == 1 and piece in marks:
            parts.append("")
        else:
            parts[-1] += piece
    return [each.strip() for each in parts if each.strip()]
