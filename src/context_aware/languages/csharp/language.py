from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.c.directives import without_conditionals
from context_aware.languages.core.language import Language, root_link, step_link, text_of, words
from context_aware.model.facts import (
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    LITERAL,
    MANY,
    UNKNOWN,
    WILDCARD,
    Import,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_MANY_ARGUMENTS = 255
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*#[ \t]*if\b")
# Their last type argument is what they hold.
_CONTAINERS = words(
    """
    ConcurrentDictionary ConcurrentQueue Dictionary HashSet IAsyncEnumerable ICollection IDictionary
    IEnumerable IList IReadOnlyCollection IReadOnlyDictionary IReadOnlyList ISet ImmutableArray
    ImmutableList List Queue ReadOnlySpan Span Stack
    """
)
_AWAITED = words("Task ValueTask")
_SYSTEM = """
    Action ArgumentException ArgumentNullException Array Console DateTime Exception Func Guid
    IDisposable InvalidOperationException Math NotSupportedException Task TimeSpan Type nameof value
"""


def _argument_count(call: Node) -> int:
    listed = next((each for each in call.children if each.type == "argument_list"), None)
    return sum(each.type == "argument" for each in listed.children) if listed else 0


def _plain_name(name: Node | None) -> str:
    is_generic = name is not None and name.type == "generic_name"
    return text_of(name.child(0) if name and is_generic else name) or UNKNOWN


def _member(node: Node) -> tuple[str, Node | None]:
    return _plain_name(node.child_by_field_name("name")), node.child(0)


def _conditional_member(node: Node) -> tuple[str, Node | None]:
    """The `.b` of `a?.b`, whose receiver is further up the tree."""
    name, above = _plain_name(node.child_by_field_name("name")), node.parent
    while above is not None and above.start_byte == node.start_byte:
        above = above.parent
    receiver = above.child_by_field_name("condition") if above else None
    return (name, receiver) if receiver else (f"{UNKNOWN}.{name}", None)


def _attribute(node: Node) -> tuple[str, Node | None]:
    """`[Audit]` names the class `AuditAttribute`."""
    name = node.children[0]
    is_qualified = name.type == "qualified_name"
    last, qualifier = _member(name) if is_qualified else (_plain_name(name), None)
    return last.removesuffix("Attribute") + "Attribute", qualifier


_LINKS: dict[str, Link] = {
    "member_access_expression": _member,
    "qualified_name": _member,
    "member_binding_expression": _conditional_member,
    "attribute": _attribute,
    "invocation_expression": lambda node: (f"({_argument_count(node)})", node.child(0)),
    "object_creation_expression": lambda node: (
        f"{CONSTRUCT}{_argument_count(node)}}}",
        node.child_by_field_name("type"),
    ),
    "constructor_initializer": lambda node: (
        f"{CONSTRUCT}{_argument_count(node)}}}",
        node.child(1),
    ),
    "conditional_access_expression": lambda node: ("", node.children[-1]),
    "alias_qualified_name": step_link("", "name"),
    "element_access_expression": step_link(ELEMENT, "expression"),
    "cast_expression": step_link(INSTANCE, "type"),
    "as_expression": step_link(INSTANCE, "right"),
    **dict.fromkeys(
        words(
            "generic_name nullable_type ref_type parenthesized_expression await_expression"
            " postfix_unary_expression primary_constructor_base_type"
        ),
        step_link(""),
    ),
    **dict.fromkeys(
        words("predefined_type string_literal interpolated_string_expression typeof_expression"),
        root_link(LITERAL),
    ),
}


class CSharp(Language):
    name = "csharp"
    doc_format = "/// {}"
    dotted_types = words("identifier this base qualified_name")
    links = _LINKS
    function_values = words("lambda_expression anonymous_method_expression switch_expression")
    doc_marks = ("///", "/**")
    builtins = words(_SYSTEM)
    super_names = ("base",)
    has_packages = True
    has_global_names = True  # for the outer namespaces, and each `global using` of another file
    has_rooted_paths = True
    members_in_scope = True
    has_overloads = True
    element_methods = words("First FirstOrDefault Last Single SingleOrDefault Peek Pop Dequeue")
    collection_methods = words("Where OrderBy Distinct Skip Take Reverse ToArray ToList")
    identity_methods = words("ConfigureAwait")
    universal_methods = words("ToString Equals GetHashCode GetType")
    library_methods = (
        universal_methods
        | element_methods
        | collection_methods
        | words("Add Any Append Clear Contains Count Dispose Remove Select TryGetValue")
    )

    def grammar(self, path: str) -> tuple[str, str]:
        return "tree_sitter_c_sharp", "language"

    def prepare(self, source: bytes) -> bytes:
        """The grammar reads `#if` only around whole declarations and statements."""
        return without_conditionals(source).source if _CONDITIONAL.search(source) else source

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type == "nullable_type":
            declared_type = declared_type.children[0]
        if declared_type.type == "array_type":
            return [f"{each}.{MANY}" for each in super().instances(declared_type.children[0])]
        if declared_type.type == "generic_name":
            name, held = _plain_name(declared_type), declared_type.children[-1].named_children
            if held and name in _CONTAINERS:
                return [f"{self.expression(held[-1])}.{INSTANCE}.{MANY}"]
            if held and name in _AWAITED:
                return super().instances(held[-1])
        return super().instances(declared_type)

    def name_of(self, name: Node) -> str:
        following = name.next_sibling if name.type in ("~", "operator") else None
        if following is None:
            return text_of(name)
        space = " " * (name.type == "operator" and following.is_named)
        return text_of(name) + space + _plain_name(following)

    def imports(self, statement: Node) -> Iterator[Import]:
        parts = [each for each in statement.named_children if not each.is_extra]
        top, _, member = self.expression(parts[-1] if parts else None).partition(".")
        if top not in (UNKNOWN, LITERAL):
            yield Import(text_of(statement.child_by_field_name("name")) or WILDCARD, top, member)

    def bases(self, definition: Node) -> list[str]:
        bases = [
            self.expression(base)
            for clause in definition.named_children
            if clause.type == "base_list"
            for base in clause.named_children
            if base.type != "argument_list" and not base.is_extra
        ]
        if any(each.text == b"partial" for each in definition.children if each.type == "modifier"):
            # Its full name means all its parts, whose members it has as if it inherited them.
            bases.append(_full_name(definition))
        return bases

    def parameter_types(self, definition: Node) -> list[str]:
        return [
            text_of(each.child_by_field_name("type") if each.type == "parameter" else each)
            for each in _parameters(definition)
        ]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        listed = _parameters(definition)
        required = [
            each
            for each in listed
            if each.type == "parameter" and all(part.type != "=" for part in each.children)
        ]
        is_open = any(each.type != "parameter" for each in listed)
        is_extension = bool(listed) and any(part.text == b"this" for part in listed[0].children)
        return len(required) - is_extension, _MANY_ARGUMENTS if is_open else len(listed)

    def decorators(self, definition: Node) -> list[Node]:
        return [each for each in definition.children if each.type == "attribute_list"]

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        """The first line of text in the XML."""
        _, top = super().doc(definition, first)
        comment = top
        while comment is not None and "comment" in comment.type:
            for line in text_of(comment).split("\n"):
                named = re.sub(r'<\w+ (?:cref|name|langword)="([^"]*)"\s*/>', r"\1", line[:1000])
                if text := re.sub(r"<[^<>]*>", "", named).strip("/* \t\r"):
                    return text, top
            comment = comment.next_sibling
        return "", top


def _full_name(definition: Node) -> str:
    names = []
    node: Node | None = definition
    while node is not None:
        if name := node.child_by_field_name("name"):
            names.append(text_of(name))
        node = node.parent
    return ".".join(reversed(names))


def _parameters(definition: Node) -> list[Node]:
    """One that is marked `params` has no node of its own, so its type stands for it."""
    listed = definition.child_by_field_name("parameters")
    if listed is None:
        return []
    own = [each for each in listed.named_children if each.type == "parameter"]
    return own + listed.children_by_field_name("type")
