from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from context_aware.languages.core.language import Extraction, Language, first_line, text_of, words
from context_aware.model.facts import LITERAL, UNKNOWN, WILDCARD, Import, Written, unspellable

if TYPE_CHECKING:
    from tree_sitter import Node

_OWN = "__MODULE__"
_DOT = "·"  # stands for the dots of a module's name, which would divide an id while it is built
_ANNOTATIONS = words("doc spec impl deprecated tag")
_KERNEL = words(
    """
    alias assert assert_raise case cond describe for hd if import inspect is_atom is_binary
    is_function is_integer is_list is_map is_nil length property quote raise receive refute require
    setup test tl to_string try unless unquote use with
    Application Atom Enum File IO Integer Kernel Keyword List Map MapSet Process Stream String
    """
)


def _arguments(call: Node) -> list[Node]:
    listed = next((each for each in call.children if each.type == "arguments"), None)
    return [each for each in listed.named_children if not each.is_extra] if listed else []


def _verb(node: Node | None) -> str:
    """Of a call with no receiver, or of a module's attribute."""
    if node is not None and node.type == "unary_operator":
        node = node.child_by_field_name("operand")
    target = node.child_by_field_name("target") if node and node.type == "call" else None
    return text_of(target) if target and target.type == "identifier" else ""


def _is_declared(node: Node) -> bool:
    """True for the head of a definition, and for an attribute that is set."""
    parent = node.parent
    if parent and parent.type == "binary_operator" and parent.children[1].type == "when":
        node, parent = (parent, parent.parent) if parent.child(0) == node else (node, None)
    if parent is None or parent.type != "arguments":
        is_attribute = parent and parent.type == "unary_operator" and parent.children[0].type == "@"
        return bool(is_attribute)
    verb = _verb(parent.parent)
    if verb == "spec" or (verb.startswith("def") and verb != "defimpl"):
        return parent.named_child(0) == node
    return False


def _argument_count(node: Node) -> str:
    """With what is piped in, or as `&name/2` says."""
    count = len(_arguments(node)) + (node.child_count > 0 and node.children[-1].type == "do_block")
    parent = node.parent
    if parent is not None and parent.type == "binary_operator":
        operator, right = text_of(parent.child_by_field_name("operator")), parent.children[-1]
        if operator == "/" and right.type == "integer" and node.end_byte == right.start_byte - 1:
            return text_of(right)
        count += operator == "|>" and right == node
    return str(count)


def _head(definition: Node) -> Node | None:
    head = next(iter(_arguments(definition)), None) if _verb(definition).startswith("def") else None
    return head.child(0) if head and head.type == "binary_operator" else head


class Elixir(Language):
    """A module is a class under its whole name, whether or not the modules above it exist."""

    name = "elixir"
    constructor_format = ""
    comment_mark = "#"
    function_values = words("anonymous_function")
    body_signs = ("->",)
    builtins = _KERNEL
    self_names = super_names = ()
    class_names = (_OWN,)
    has_global_names = True
    has_open_classes = True
    members_in_scope = True
    exports_its_imports = False

    def read(self, path: str, text: str) -> Extraction:
        """Makes one step of the `A.B` in `A.B.C`, unless it starts with an alias."""
        from context_aware.languages.core.extractor import extract_code

        outline, usage, problem = extract_code(self, path, text)
        near = {each.alias for each in outline.imports}
        near.update(s.short_name.partition(_DOT)[0] for s in outline.symbols if s.parent >= 0)
        near -= {
            each.alias
            for each in outline.imports
            if each.values[0].expression.partition(".")[0] == each.alias
        }
        prefixes = set()

        def joined(expression: str) -> str:
            steps = expression.split(".")
            *prefix, _ = list(takewhile(lambda step: step[:1].isupper(), steps)) or [""]
            if not prefix or prefix[0] in near:
                return expression
            prefixes.add(name := ".".join(prefix))
            return ".".join([unspellable(name), *steps[len(prefix) :]])

        for symbol in outline.symbols:
            symbol.name = symbol.name.replace(_DOT, ".")
        usage.uses = [replace(each, expression=joined(each.expression)) for each in usage.uses]
        outline.imports = [
            replace(each, values=(Written(joined(each.values[0].expression), 0),))
            if each.values[0].expression.partition(".")[0] not in {*near, _OWN}
            else each
            for each in outline.imports
        ]
        outline.imports += (Import(unspellable(name), name) for name in sorted(prefixes))
        return Extraction(outline, usage, problem)

    def expression(self, node: Node | None) -> str:
        if node is None or _is_declared(node):
            return LITERAL
        if node.type == "alias":
            holder = node.parent and node.parent.parent
            is_listed = holder and holder.type == "dot"  # `A.{B, C}`
            is_imported = _verb(holder) in ("alias", "import", "require") or is_listed
            is_last = node.prev_sibling is not None and node.prev_sibling.type == "."
            return LITERAL if is_imported or is_last else _dotted(node)
        if node.type == "unary_operator":
            name = text_of(node)
            return name[1:] if name[0] == "@" and name[1:].isidentifier() else LITERAL
        target = node.child(0) if node.type == "call" else node
        if target is None or node.type not in ("call", "identifier"):
            return LITERAL
        call = f"({_argument_count(node)})"
        if target.type == "identifier":
            name = text_of(target)
            return LITERAL if name in _KERNEL or name.startswith("def") else f"{name}.{call}"
        holder, name = target.child(0), text_of(target.child_by_field_name("right"))
        if holder is None or not re.fullmatch(r"\w+[?!]?", name) or holder.type == "atom":
            return LITERAL
        is_module = holder.type in ("alias", "dot") or text_of(holder) == _OWN
        if not is_module and node.child_count == 1:
            return LITERAL  # the field of a map
        return f"{_dotted(holder) if is_module else UNKNOWN}.{name}.{call}"

    def name_of(self, name: Node) -> str:
        if name.type == "string":
            return "test " + re.sub(r"\W+", " ", text_of(name)).strip()
        call = name.parent and name.parent.parent
        written = text_of(name)
        if call and _verb(call) == "defimpl":
            found = re.search(r"for: *([\w.]+)", text_of(name.parent))
            written += f".{found[1]}" if found else ""
        return "".join(written.split()).replace(".", _DOT)

    def imports(self, statement: Node) -> Iterator[Import]:
        first, *options = _arguments(statement) or [statement]
        listed = first.children[-1] if first.type == "dot" else first
        names = [_dotted(first)]
        if listed.type == "tuple":
            names = [f"{_dotted(first.children[0])}.{_dotted(e)}" for e in listed.named_children]
        renamed = re.search(r"\bas: *(\w+)", " ".join(map(text_of, options)))
        for name in names:
            if UNKNOWN not in name:
                alias = {"alias": name.rpartition(".")[2], "require": ""}.get(_verb(statement))
                alias = renamed[1] if renamed else WILDCARD if alias is None else alias
                written = Written(name, statement.start_byte)
                yield Import(alias, "", name.rpartition(".")[2], values=(written,))

    def parameter_types(self, definition: Node) -> list[str]:
        head = _head(definition)
        return ["_"] * len(_arguments(head)) if head else []

    def arity(self, definition: Node) -> tuple[int, int] | None:
        if (head := _head(definition)) is None:
            return None
        listed = _arguments(head)
        operators = [text_of(each.child_by_field_name("operator")) for each in listed]
        return len(listed) - operators.count("\\\\"), len(listed)

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        """A function's attributes stand above it, and a module's inside it."""
        top, found = None, []
        above = first.prev_named_sibling if definition.type == "call" else None
        while above and above.type == "unary_operator" and _verb(above) in _ANNOTATIONS:
            found += [above] * (_verb(above) == "doc")
            top, above = above, above.prev_named_sibling
        if _verb(definition) in ("defmodule", "defprotocol"):
            inside = definition.children[-1].named_children[:4]
            found = [each for each in inside if _verb(each) == "moduledoc"]
        texts = (text_of(each).partition('"')[2] for each in reversed(found))
        return next(filter(None, map(first_line, texts)), "").strip('"'), top


def _dotted(node: Node) -> str:
    written = "".join(text_of(node)[:300].split())
    return written if re.fullmatch(rf"({_OWN}|[A-Z]\w*)(\.[A-Z]\w*)*", written) else UNKNOWN
