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
    r"\bimpl\b[^{;]{0,200}?\b(\w++)(?:<[^{;]{0,100}?>)? for &?(?:mut )?([\w\[:]++)"
)
_DEFINED = re.compile(r"\b(?:struct|enum) (\w++)")


def extended_type(language: Language, method: Node) -> str:
    block = method.parent.parent if method.parent else None
    if block is None or block.parent is None:
        return ""
    if block.type == "impl_item":
        written = block.child_by_field_name("type")
        is_slice = text_of(written).lstrip("&").startswith("[")
        return "".join(language.instances(written)) if written and is_slice else ""
    if block.type == "trait_item" and method.type == "function_item":
        # Those that implement the trait get this method without repeating it.
        name = text_of(block.child_by_field_name("name"))
        return f"{ANY_TYPE}.{INSTANCE}" if name in _extension_traits(block.parent) else ""
    return ""


@lru_cache(1)
def _extension_traits(module: Node) -> set[str]:
    """Those that a module implements for a type that it does not define."""
    text = text_of(module)
    defined = set(_DEFINED.findall(text))
    return {trait for trait, target in _IMPLEMENTED.findall(text) if target not in defined}
