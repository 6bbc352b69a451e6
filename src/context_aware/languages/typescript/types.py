"""Reads type annotations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, text_of, words
from context_aware.languages.typescript.syntax import is_plain_name, parts, unquoted
from context_aware.model.facts import (
    ELEMENT,
    INSTANCE,
    LITERAL,
    MANY,
    SELF_TYPE,
    UNKNOWN,
    Compound,
)

if TYPE_CHECKING:
    from tree_sitter import Node

THIS = f"this.{Compound.VARIABLE.of(SELF_TYPE)}"
COLLECTIONS = words("Array ReadonlyArray Set ReadonlySet Map ReadonlyMap WeakMap Record Iterable")
SAME_MEMBERS = words("Promise Readonly Partial Required NonNullable Omit Pick Awaited")

_GROUPS = words("type_annotation parenthesized_type readonly_type union_type intersection_type")
_HOLDERS = {
    **dict.fromkeys(words("RefObject MutableRefObject"), "current"),
    **dict.fromkeys(words("Ref ShallowRef ComputedRef"), "value"),
}
_MAX_DEPTH = 12


def instances(language: Language, node: Node, depth: int = 0) -> list[str]:
    def of(inner: Node | None) -> list[str]:
        return instances(language, inner, depth + 1) if inner else []

    kind, inner = node.type, parts(node)
    if depth > _MAX_DEPTH:
        return [UNKNOWN]
    if kind in _GROUPS:
        return list(dict.fromkeys(each for part in inner for each in of(part)))
    if kind == "array_type":
        return [f"{each}.{MANY}" for each in of(inner[0])]
    if kind == "tuple_type":
        return [Compound.TUPLE.of(*(of(e.child_by_field_name("type") or e) for e in inner))]
    if kind == "this_type":
        return [THIS]
    if kind == "type_query":
        return [language.expression(inner[0])]
    if kind == "function_type":
        return [Compound.FUNCTION.of("", of(node.child_by_field_name("return_type")))]
    if kind == "lookup_type":
        key = unquoted(inner[-1])
        step = key if inner[-1].type == "literal_type" and key.isidentifier() else ELEMENT
        # It has that member's type, but is not that member.
        return [Compound.AT.of(str(node.start_byte), [f"{each}.{step}" for each in of(inner[0])])]
    if kind == "object_type":
        listed: list[str | list[str]] = []
        for member in inner:
            name = text_of(member.child_by_field_name("name"))
            if member.type == "property_signature" and is_plain_name(name):
                listed += (name, of(member.child_by_field_name("type")))
        return [Compound.OBJECT.of(*listed)]
    if kind == "generic_type" and (arguments := parts(inner[-1])):
        return generic(language.expression(inner[0]), [of(each) for each in arguments])
    if (text := text_of(node)) in ("null", "undefined", "void", "never", "false"):
        return []
    if text in ("any", "unknown", "object"):
        return [UNKNOWN]
    return [LITERAL if kind == "literal_type" else f"{language.expression(node)}.{INSTANCE}"]


def generic(name: str, arguments: list[list[str]]) -> list[str]:
    if name in SAME_MEMBERS or name.removeprefix("React.") == "PropsWithChildren":
        return arguments[0]
    if name in COLLECTIONS:
        return [f"{each}.{MANY}" for each in arguments[-1]]
    if name in ("ReturnType", "InstanceType"):
        return [f"{each}.()" for each in arguments[0]]
    if key := _HOLDERS.get(name.removeprefix("React.")):
        return [f"{name}.{Compound.LIBRARY_CALL.of(Compound.OBJECT.of(key, arguments[0]))}"]
    return [f"{name}.{Compound.WITH.of(*arguments)}"]
