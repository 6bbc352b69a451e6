"""The methods that a symbol or a string names: `send(:save)`, `before_action :log_in`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from context_aware.languages.core.language import words
from context_aware.languages.ruby import rails
from context_aware.languages.ruby.calls import (
    arguments,
    call_taking,
    called,
    literal,
    method_name,
    option,
)
from context_aware.model.facts import LITERAL, UNKNOWN

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_NAME = 200
_is_method_name = re.compile(r"[^\W\d]\w*[?!=]?").fullmatch
_is_callback = re.compile(
    r"(\w+_)?(before|after|around)_\w+|validates?(_\w+_of)?|(private|public)(_class_method)?"
    r"|protected|module_function|helper_method|undef_method|remove_method|layout"
).fullmatch
# Their first argument is a method of their receiver.
_SENDERS = words(
    "send __send__ public_send try try! method public_method instance_method respond_to?"
    " method_defined? enum_for to_enum expects stubs stub"
)
_MATCHERS = words("receive have_received respond_to")
_CALLBACK_OPTIONS = words("if unless with guard before after before_add after_add")
_FORWARDERS = words("def_delegator def_delegators")


def link(node: Node) -> tuple[str, Node | None]:
    """For a symbol or a string."""
    argument, key = _as_argument(node)
    if argument.type == "block_argument":
        return _on(UNKNOWN, literal(node))
    if (call := call_taking(argument)) is None or node.end_byte - node.start_byte > _LONGEST_NAME:
        return LITERAL, None
    verb, name = called(call), literal(node)
    if verb in rails.ROUTE_VERBS and (action := rails.action(call, node, key)):
        return action, None
    is_first = not key and arguments(call)[0] == node
    if verb in _SENDERS and is_first and _is_method_name(name):
        receiver = call.child_by_field_name("receiver")
        return (f"{method_name(name)}.()", receiver) if receiver else _on("self", name)
    if node.type == "string" or call.child_by_field_name("receiver"):
        return LITERAL, None
    return _on(_holder(call, verb, key, is_first), name)


def _holder(call: Node, verb: str, key: str, is_first: bool) -> str:
    """What has the method that a symbol names in a call with no receiver; empty if it is data."""
    if key:
        is_action = key in ("only", "except") and verb.endswith("_action")
        is_target = (verb, key) == ("delegate", "to") or key == "through"
        is_hook = key in _CALLBACK_OPTIONS and not _is_in_method(call)
        return "self" if is_action or is_target or is_hook else ""
    if verb == "delegate":
        target = option(call, "to")
        return f"self.{target}" if _is_method_name(target.removeprefix("@")) else UNKNOWN
    if verb in _FORWARDERS:
        return "" if is_first else UNKNOWN
    if verb in _MATCHERS:
        return UNKNOWN
    return "self" if _is_callback(verb) or (verb == "alias_method" and not is_first) else ""


def _on(holder: str, name: str) -> tuple[str, None]:
    is_use = holder and _is_method_name(name)
    return f"{holder}.{method_name(name)}.()" if is_use else LITERAL, None


def _as_argument(node: Node) -> tuple[Node, str]:
    """The argument that holds a node, and its keyword if it has one."""
    parent = node.parent
    if parent is not None and parent.type in ("array", "symbol_array"):
        node, parent = parent, parent.parent
    if parent is None or parent.type not in ("pair", "block_argument"):
        return node, ""
    return parent, literal(parent.child_by_field_name("key"))


def _is_in_method(node: Node | None) -> bool:
    while node is not None and node.type not in ("method", "singleton_method"):
        node = node.parent
    return node is not None
