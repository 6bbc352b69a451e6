from __future__ import annotations

import re
from typing import TYPE_CHECKING

from context_aware.languages.c.language import LINKS, C
from context_aware.languages.core.language import text_of, words
from context_aware.model.facts import INSTANCE, LITERAL, UNKNOWN

if TYPE_CHECKING:
    from tree_sitter import Node

_SIGN = r"(?m)^[ \t]*(?:@(?:interface|implementation|protocol|import|class)\b|#import\b)"
_ENUM = rb"typedef\s++(?:NS|CF)_(?:\w*ENUM|OPTIONS)\s*+\([^(),]*+,\s*+(\w++)\s*+\)"
# Macros that the grammar reads only in some places, or nowhere.
_ANNOTATION = (
    rb"\b(?:(?:NS|CF|(?:[A-Z]++_)?API|UI|OBJC|AVAILABLE|DEPRECATED|UNAVAILABLE)_[A-Z_]++|_[Nn]ullable|_Nonnull"
    rb"|__(?:nullable|nonnull|unused|kindof|deprecated\w*+))\b(?:\((?:[^()]|\([^()]*+\))*+\))?"
    rb"|\b(?:FOUNDATION|UIKIT|APPKIT)_(?:EXPORT|EXTERN)\b|(?m:^[ \t]*+#pragma.*)"
)
_METHODS = ("method_declaration", "method_definition")


def _message(node: Node) -> tuple[str, Node | None]:
    """A method is named by the first part of its selector."""
    name, receiver = (
        text_of(node.child_by_field_name("method")),
        node.child_by_field_name("receiver"),
    )
    if name in ("alloc", "new"):
        return INSTANCE, receiver
    if name == "class":
        return "", receiver
    return f"{name or UNKNOWN}.({sum(each.type == ':' for each in node.children)})", receiver


def _selector(node: Node) -> tuple[str, Node | None]:
    written = text_of(node).partition("(")[2]
    name = re.match(r"\s*(\w+)", written)
    return f"{UNKNOWN}.{name[1]}.({written.count(':')})" if name else LITERAL, None


def _with_its_lines(new: bytes, old: re.Match[bytes]) -> bytes:
    return new + b"\n" * old[0].count(b"\n")


class ObjectiveC(C):
    """An `@interface` is the class. Its `@implementation` and its categories add members to it."""

    name = "objc"
    links = {**LINKS, "message_expression": _message, "selector_expression": _selector}  # noqa: RUF012
    self_names = ("self",)
    super_names = ("super",)
    builtins = C.builtins | words("BOOL NO NSLog Nil YES instancetype nil")
    has_detached_members = True
    has_extensions = True
    has_overloads = True
    members_in_scope = True
    identity_methods = words("autorelease copy init mutableCopy retain")
    library_methods = identity_methods | words(
        "addObject count description isEqual length objectForKey removeObject setObject setValue"
    )

    def claims(self, path: str, text: str) -> bool:
        """MATLAB has `.m` too."""
        is_sure = path.lower().endswith(".mm") or (path.endswith(".m") and "#include" in text)
        return is_sure or (("@" in text or "#import" in text) and bool(re.search(_SIGN, text)))

    def queries(self, path: str) -> tuple[str, ...]:
        return ("c/c", "objc/objc")

    def prepare(self, source: bytes) -> bytes:
        from context_aware.languages.c.directives import without_conditionals

        source = re.sub(rb"(?m)^([ \t]*#[ \t]*)import\b", rb"\1include", source)
        source = without_conditionals(source + b"\n").source
        source = re.sub(_ENUM, lambda old: _with_its_lines(b"enum " + old[1], old), source)
        return re.sub(_ANNOTATION, lambda old: _with_its_lines(b"", old), source)

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type != "method_type":
            return super().instances(declared_type)
        name = re.search(r"\b(?:instancetype|[A-Z]\w*)", text_of(declared_type))
        if name is None or "^" in text_of(declared_type):
            return []
        return ["self" if name[0] == "instancetype" else f"{name[0]}.{INSTANCE}"]

    def name_of(self, name: Node) -> str:
        if name.type != "struct_declarator":
            return super().name_of(name)
        found = re.search(r"\w+", re.sub(r"\b(const|__\w+)\b", "", text_of(name)))
        return found[0] if found else "_"

    def owner(self, node: Node) -> str | None:
        if node.type == "class_interface":
            return None if any(each.type == "(" for each in node.children[:6]) else ""
        is_class = node.parent is not None and node.parent.type.startswith("class_")
        return text_of(node) if is_class else super().owner(node)

    def header(self, definition: Node, name: Node | None, written: str) -> str:
        if definition.type in ("class_interface", "protocol_declaration") and name is not None:
            start = name.start_byte - definition.start_byte
            rest = (definition.text or b"")[start : start + 300].decode(errors="ignore")
            written += " " + re.split(r"[\n{]|//", rest)[0]
        return super().header(definition, name, written)

    def bases(self, definition: Node) -> list[str]:
        listed = ("parameterized_arguments", "protocol_reference_list")
        parts = definition.children_by_field_name("superclass")
        parts += [each for each in definition.children if each.type in listed]
        return [name for each in parts for name in re.findall(r"\w+", text_of(each))]

    def parameter_types(self, definition: Node) -> list[str]:
        """The later parts of a selector, which tell namesakes apart."""
        if definition.type not in _METHODS:
            return super().parameter_types(definition)
        listed = [each for each in definition.children if each.type == "method_parameter"]
        return [text_of(each.prev_named_sibling) for each in listed]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        count = sum(each.type == "method_parameter" for each in definition.children)
        return (count, count) if definition.type in _METHODS else None

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        holder = first.parent
        is_wrapped = holder is not None and holder.type == "implementation_definition"
        return super().doc(definition, holder if holder and is_wrapped else first)
