"""Calls, their arguments and their literals, read in the same way in every language."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from context_aware.languages.core.language import Language, text_of, words
from context_aware.model.facts import NO_PARENT, Outline, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

# Node types, of all grammars together.
_CALLS = words(
    "call call_expression new_expression method_invocation invocation_expression"
    " object_creation_expression function_call_expression member_call_expression"
    " nullsafe_member_call_expression scoped_call_expression constructor_invocation"
)
_ANNOTATIONS = words("annotation marker_annotation attribute")
_DECORATORS = words("decorator annotation")
_ARGUMENT_LISTS = words(
    "arguments argument_list annotation_argument_list attribute_argument_list value_arguments"
)
_MEMBERS = words(
    "attribute member_expression selector_expression member_access_expression"
    " navigation_expression scoped_identifier qualified_name user_type"
)
_ENTRIES = words(
    "argument attribute_argument value_argument keyword_argument pair element_value_pair"
    " array_element_initializer"
)
_COLLECTIONS = words(
    "list tuple set dictionary array object hash symbol_array string_array collection_literal"
    " array_creation_expression element_value_array_initializer"
)
_INTERPOLATIONS = words(
    "interpolation template_substitution variable_name member_access_expression"
)
_SUMS = words("binary_operator binary_expression binary additive_expression")
_TARGETS = ("left", "name")  # the fields of an assignment
_ASSIGNMENTS = words(
    "assignment assignment_expression assignment_statement variable_declarator"
    " short_var_declaration var_spec public_field_definition"
)
_QUOTED = re.compile(r"(?s)[A-Za-z@$]{0,3}(\"\"\"|'''|[\"'`])(.*)\1")
_MOST_LEVELS = 60


class File(NamedTuple):
    language: Language
    path: str
    source: bytes
    root: Node
    outline: Outline

    def call_named_at(self, start: int, end: int) -> Call | None:
        """The call whose name is exactly these bytes."""
        node = self.root.descendant_for_byte_range(start, end)
        if node is None or node.byte_range != (start, end):
            return None
        for _ in range(3):
            if (node := node.parent) is None:
                break
            if call := self.call(node):
                return call if call.name_node.byte_range == (start, end) else None
        return None

    def symbol_at(self, offset: int) -> Symbol | None:
        """The innermost one. A definition holds its decorators."""
        symbols = self.outline.symbols
        position = bisect_right(symbols, offset, key=lambda each: each.span[0]) - 1
        while position != NO_PARENT and symbols[position].span[1] <= offset:
            position = symbols[position].parent
        return symbols[position] if position != NO_PARENT else None

    def call(self, node: Node | None) -> Call | None:
        """None if the node is no call, decorator or annotation."""
        if node is None or not node.named_child_count:
            return None
        # To Python's grammar, an `attribute` is `a.b`.
        is_annotation = node.type in _ANNOTATIONS and self.language.family != "python"
        return Call(self, node) if is_annotation or node.type in _CALLS else None


class Call:
    """`receiver.name(arguments)`, a construction, a decorator or an annotation."""

    def __init__(self, file: File, node: Node) -> None:
        self.file = file
        self.node = node
        field = node.child_by_field_name
        self.receiver = field("object") or field("receiver") or field("scope")
        name = field("name") or field("method") or field("function") or node.named_children[0]
        if name.type == "await_expression":  # the grammar's reading of `await a.b<T>()`
            name = name.named_children[-1]
        if name.type in _MEMBERS and (parts := name.named_children):
            self.receiver, name = parts[0] if len(parts) > 1 else None, parts[-1]
        self.name_node = name.named_children[0] if name.type == "generic_name" else name
        self.name = text_of(self.name_node)

    @property
    def place(self) -> tuple[int, int]:
        """The offset and the line of its name."""
        return self.name_node.start_byte, self.name_node.start_point[0] + 1

    @property
    def is_decorator(self) -> bool:
        parent = self.node.parent
        return self.node.type in _ANNOTATIONS or (parent is not None and parent.type in _DECORATORS)

    @cached_property
    def _entries(self) -> list[tuple[str, Node]]:
        listed = next((n for n in self.node.named_children if n.type in _ARGUMENT_LISTS), None)
        return entries(listed) if listed else []

    @cached_property
    def arguments(self) -> list[Node]:
        """Those that have no keyword."""
        return [value for key, value in self._entries if not key]

    @cached_property
    def options(self) -> dict[str, Node]:
        """Its keyword arguments, and the entries of an object that it is given."""
        inner = [e for each in self.arguments if each.type in _COLLECTIONS for e in entries(each)]
        return {key: value for key, value in (*inner, *self._entries) if key}

    def argument(self, position: int | None, *keywords: str) -> Node | None:
        for keyword in keywords:
            if keyword in self.options:
                return self.options[keyword]
        is_given = position is not None and -len(self.arguments) <= position < len(self.arguments)
        return self.arguments[position or 0] if is_given else None

    def expression(self, node: Node | None) -> str:
        """As the resolver takes it; empty for no node."""
        return self.file.language.expression(node) if node is not None else ""

    def chain(self) -> Iterator[Call]:
        """The calls of `a().b().c()`, from this one back to the first."""
        call: Call | None = self
        while call is not None:
            yield call
            call = self.file.call(call.receiver)

    def chained(self) -> Iterator[Call]:
        """The calls that follow this one in its chain."""
        node = self.node
        while (parent := node.parent) is not None:
            call = self.file.call(parent.parent if parent.type in _MEMBERS else parent)
            if call is None or call.receiver != node:
                return
            yield call
            node = call.node

    def around(self) -> Iterator[Call]:
        """The calls whose arguments or block hold this one, from the inside out."""
        node = self.node.parent
        for _ in range(_MOST_LEVELS):
            if node is None:
                return
            if (call := self.file.call(node)) and call.name_node.end_byte <= self.node.start_byte:
                yield call
            node = node.parent

    def target(self) -> Node | None:
        """What the result of its chain is assigned to."""
        holder = [self, *self.chained()][-1].node.parent
        if holder is not None and holder.type == "expression_list":
            holder = holder.parent
        if holder is None or holder.type not in _ASSIGNMENTS:
            return None
        target = next(filter(None, map(holder.child_by_field_name, _TARGETS)), None)
        return target.named_child(0) if target and target.type == "expression_list" else target


def entries(node: Node) -> list[tuple[str, Node]]:
    """Of a list of arguments or a collection: each key, or an empty one, with its value."""
    found = []
    for each in node.named_children:
        if each.type in _ENTRIES and (parts := [n for n in each.named_children if not n.is_extra]):
            key = (literal(parts[0]) or text_of(parts[0])) if len(parts) > 1 else ""
            found.append((key, parts[-1]))
        elif not each.is_extra:
            found.append(("", each))
    return found


def items(node: Node | None) -> list[Node]:
    """The elements of a list, or else the value itself."""
    if node is None:
        return []
    return [value for _, value in entries(node)] if node.type in _COLLECTIONS else [node]


def is_literal(node: Node | None) -> bool:
    kind = node.type if node is not None else ""
    return kind not in _COLLECTIONS and ("string" in kind or kind.endswith("symbol"))


def literal(node: Node | None) -> str:
    """A string or a symbol, with `${expression}` for what it interpolates; else empty."""
    if node is None or not is_literal(node):
        return ""
    if node.type == "concatenated_string":
        return "".join(map(literal, node.named_children))
    source, pieces, copied = node.text or b"", [], 0
    for part in node.named_children:
        if part.type in _INTERPOLATIONS:
            pieces += [source[copied : part.start_byte - node.start_byte].decode(), _unknown(part)]
            copied = part.end_byte - node.start_byte
    text = "".join([*pieces, source[copied:].decode()])
    text = re.sub(r"\{(\$\{[\w.]*\})\}", r"\1", text)  # PHP's `{$a}`
    return found[2] if (found := _QUOTED.fullmatch(text)) else text.lstrip(":")


def literals(node: Node | None) -> list[str]:
    return [literal(each) for each in items(node) if is_literal(each)]


def text_value(node: Node | None) -> str:
    """Like `literal`, but also for a sum of strings, and `${expression}` for any other value."""
    parts: list[Node] = []
    while node is not None and node.type in _SUMS and text_of(node.child(1)) in ("+", "."):
        parts.append(node.children[-1])
        node = node.child(0)
    parts += [node] if node is not None else []
    return "".join(literal(n) if is_literal(n) else _unknown(n) for n in reversed(parts))


def _unknown(node: Node) -> str:
    written = text_of(node).strip("#${} ").replace("::", ".")
    return f"${{{written}}}" if re.fullmatch(r"[\w.]{1,80}", written) else "${}"
