from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Language,
    Module,
    Tree,
    member_link,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.languages.ruby import named, rails
from context_aware.languages.ruby.calls import arguments, call_taking, called, method_name, option
from context_aware.model.facts import CONSTRUCT, ELEMENT, LITERAL, UNKNOWN, Import

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_OWN_CLASS = "class"  # stands for `self.class`; as a keyword, it is no one's name
_NEW = CONSTRUCT + "}"
_OWN_NEW = f"{_OWN_CLASS}.{_NEW}"
_is_attribute_macro = re.compile("[cm]?attr(_reader|_writer|_accessor)?").fullmatch
_LOAD_PATH = ("", "lib", "src", "test", "spec")


def _bare_name(node: Node) -> tuple[str, Node | None]:
    name = text_of(node)
    return (_OWN_NEW if name == "new" else name or UNKNOWN), None


def _call(node: Node) -> tuple[str, Node | None]:
    name, receiver = called(node), node.child_by_field_name("receiver")
    is_on_self = receiver is None or receiver.type == "self"
    if name == "new":
        return (_OWN_NEW, None) if is_on_self else (_NEW, receiver)
    if name == "class":
        return (_OWN_CLASS, None) if is_on_self else ("", receiver)
    if name == "super" and receiver is None:
        return _super(node)
    has_arguments = node.child_by_field_name("arguments") or node.child_by_field_name("block")
    return (name or "call") + (".()" if has_arguments else ""), receiver


def _super(node: Node) -> tuple[str, Node | None]:
    """It calls the method of the same name as the one that it is in."""
    method = node.parent
    while method is not None and method.type not in ("method", "singleton_method"):
        method = method.parent
    name = text_of(method.child_by_field_name("name")) if method else ""
    return (f"super.{method_name(name)}.()" if name else UNKNOWN), None


def _symbol(node: Node) -> tuple[str, Node | None]:
    is_attribute = _is_attribute_macro(called(call_taking(node)))
    return (f"self.@{text_of(node)[1:]}", None) if is_attribute else named.link(node)


_LINKS: dict[str, Link] = {
    **dict.fromkeys(
        ("array", "hash", "integer", "float", "regex", "true", "false", "string_array"),
        root_link(LITERAL),
    ),
    **dict.fromkeys(("assignment", "operator_assignment"), step_link("", "right")),
    "identifier": _bare_name,
    "instance_variable": lambda node: (f"self.{text_of(node)}", None),
    "scope_resolution": member_link("name", "scope"),
    "call": _call,
    "super": _super,
    "simple_symbol": _symbol,
    **dict.fromkeys(("string", "bare_symbol"), named.link),
    "pair": lambda node: (text_of(node.child(0)), None),  # `f(name:)` stands for `f(name: name)`
    "element_reference": step_link(ELEMENT, "object"),
    "parenthesized_statements": step_link(""),
}
_CORE = words(
    """
    ArgumentError Array Class Comparable Dir ENV Enumerable Exception File Float Hash IO Integer
    Kernel Module NotImplementedError Object Proc Range Regexp RuntimeError StandardError String
    Struct Symbol Thread Time TypeError alias_method attr_accessor attr_reader attr_writer autoload
    block_given? define_method extend include lambda loop module_function prepend private proc
    protected public puts raise require require_relative warn
    after allow be before context describe described_class eq expect it let receive subject
    """
)


class Ruby(Language):
    name = "ruby"
    constructor_format = "initialize"
    dotted_types = frozenset({"constant", "self"})
    links = _LINKS
    comment_mark = "#"
    doc_marks = ("#",)
    function_values = frozenset({"lambda", "begin", "case", "if"})
    body_signs = ("{", " do")
    builtins = _CORE
    self_names = ("self",)
    class_names = (_OWN_CLASS,)
    identity_methods = words("dup clone freeze tap any_instance") | rails.QUERY_METHODS
    universal_methods = words(
        "dup clone freeze tap to_s inspect hash nil? is_a? kind_of? respond_to? send public_send"
        " eql? then"
    )
    library_methods = universal_methods | words(
        """
        all? any? call close count delete each each_with_index empty? fetch find first gsub
        include? join key? keys last length map match merge merge! name new push read reject
        select size split sub to_a to_h to_i to_sym values write
        """
    )
    has_global_names = True
    has_open_classes = True
    has_bare_calls = True
    members_in_scope = True
    sets_attributes = True

    def alternatives(self, value: Node) -> list[Node]:
        options = [value]
        if value.type == "conditional" or text_of(value.child_by_field_name("operator")) == "||":
            options = value.named_children[-2:]
        return [each for each in options if each.type != "nil"]

    def name_of(self, name: Node) -> str:
        if name.type == "argument_list":
            # With the verb, `describe Cart` does not hide the class that it describes.
            subject = text_of(name.named_child(0)).strip("'\"")
            return f"{called(name.parent)} {subject}".replace("(", " ").replace("#", " ")
        call = call_taking(name)
        if call is not None and called(call) == "delegate" and (prefix := option(call, "prefix")):
            return f"{option(call, 'to') if prefix == 'true' else prefix}_{text_of(name)[1:]}"
        return method_name(text_of(name))

    def instances(self, declared_type: Node) -> list[str]:
        is_macro = declared_type.type == "argument_list"
        if is_macro and (call := declared_type.parent):
            return rails.associated(call)
        return super().instances(declared_type)

    def imports(self, statement: Node) -> Iterator[Import]:
        for argument in arguments(statement)[-1:]:
            if argument.type == "string" and argument.named_child_count == 1:
                start = "./" if called(statement) == "require_relative" else ""
                yield Import("", start + text_of(argument.named_child(0)))

    def bases(self, definition: Node) -> list[str]:
        """In the order in which they are asked for a method: the last mixin first."""
        body = definition.child_by_field_name("body")
        listed = [
            mixin
            for statement in reversed(body.named_children if body else [])
            if statement.type == "call" and called(statement) in ("include", "extend", "prepend")
            for mixin in arguments(statement)
        ]
        if superclass := definition.child_by_field_name("superclass"):
            listed.append(superclass.children[-1])
        made = definition.child_by_field_name("right")
        if made is not None and text_of(made.child_by_field_name("receiver")) == "Class":
            listed += arguments(made)
        return [self.expression(each) for each in listed if each.type != "self"]

    def parameter_types(self, definition: Node) -> list[str]:
        listed = definition.child_by_field_name("parameters")
        return [
            text_of(each.child_by_field_name("name") or each)
            for each in (listed.named_children if listed else ())
            if not each.is_extra
        ]

    def context(self, definition: Node) -> str:
        call = call_taking(definition)  # `attr_reader :a`, or `private def b`
        holder = (call or definition).parent
        is_singleton = holder and holder.parent and holder.parent.type == "singleton_class"
        return ("class << self; " if is_singleton else "") + (f"{called(call)} " if call else "")

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        first = call_taking(first) or first
        # The comment above a body's first statement is outside that body.
        if first.prev_sibling is None and (body := first.parent) is not None:
            first = body
        return super().doc(definition, first)

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        file = name.removesuffix(".rb") + ".rb"
        if name.startswith("."):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), file))
            return Module(path) if tree.has_file(path) else None
        found = [
            path
            for path in tree.files_named(posixpath.basename(file))
            if f"/{path}".endswith(f"/{file}")
            and posixpath.basename(path.removesuffix(file).rstrip("/")) in _LOAD_PATH
            and path != importer
        ]
        nearest = max(found, key=lambda p: len(posixpath.commonpath([p, importer])), default=None)
        return Module(nearest) if nearest else None
