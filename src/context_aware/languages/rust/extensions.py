"""Tells which type a trait's method extends, where the block around it does not name one."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, text_of
from context_aware.model.facts import INSTANCE

if TYPE_CHECKING:
    from tree_sitter import Node

ANY_TYPE = "AnyType"  # stands for those that may have a trait, which we cannot list

_IMPLEMENTED = re.compile(
    r"\bimpl\b([^{;]{0,200}?)\b(\w++)(?:<[^{;]{0,100}?>)? for &?(?:'\w++ )?(?:mut )?([\w\[:]++)"
)
_DEFINED = re.compile(r"\b(?:struct|enum) (\w++)")


def extended_type(language: Language, method: Node) -> str:
    block = method.parent.parent if method.parent else None
    if block is None or block.parent is None:
        return ""
    if block.type == "impl_item":
        return _target(language, block)
    if block.type == "trait_item" and method.type == "function_item":
        # Those that implement the trait get this method without repeating it.
        name = text_of(block.child_by_field_name("name"))
        return f"{ANY_TYPE}.{INSTANCE}" if name in _extension_traits(block.parent) else ""
    return ""


def _target(language: Language, block: Node) -> str:
    """Of an `impl` for a slice, or for a type parameter, whose first bound stands for it."""
    written = block.child_by_field_name("type")
    while written is not None and written.type == "reference_type":
        written = written.child_by_field_name("type")
    if written is None or written.type == "array_type":
        return "".join(language.instances(written)) if written else ""
    name = language.expression(written)  # also the `T` of `Box<T>`
    listed = block.child_by_field_name("type_parameters")
    for each in listed.named_children if listed else ():
        if text_of(each.child_by_field_name("name")) == name:
            bounds = each.child_by_field_name("bounds")
            named = [
                b for b in (bounds.named_children if bounds else ()) if text_of(b)[:1].isalpha()
            ]
            return f"{language.expression(named[0]) if named else ANY_TYPE}.{INSTANCE}"
    return ""


@lru_cache(1)
def _extension_traits(module: Node) -> set[str]:
    """Those that a module implements for a type that it does not define."""
    text = text_of(module)
    defined = set(_DEFINED.findall(text))
    return {
        trait
        for parameters, trait, target in _IMPLEMENTED.findall(text)
        if target not in defined and f": {trait}" not in parameters  # which only passes calls on
    }
