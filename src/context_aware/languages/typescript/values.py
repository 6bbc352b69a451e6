"""What a value holds, where that takes a look inside a literal or at a call's arguments."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, words
from context_aware.languages.typescript import types
from context_aware.languages.typescript.syntax import (
    FUNCTIONS,
    TRANSPARENT,
    arguments_of,
    callee_name,
    entries,
    parts,
    returned,
)
from context_aware.model.facts import ELEMENT, LITERAL, MANY, SPREAD, UNKNOWN, Compound

if TYPE_CHECKING:
    from tree_sitter import Node

# These give back their first argument, or something that stands in for it.
WRAPPERS = words("""
    memo forwardRef observer useCallback debounce throttle memoize once freeze seal markRaw
    reactive shallowReactive readonly storeToRefs toRefs persist devtools immer
    subscribeWithSelector useShallow
""")
_MAX_DEPTH = 6
_MOST_ELEMENTS = 6
# The groups in the options of a component or a store, whose entries `this` has too.
_OPTION_GROUPS = words("methods computed actions getters extends")
_OPTION_FUNCTIONS = words("data setup state")
_is_store_hook = re.compile(r"use\w*Store").fullmatch


class Values:
    """Reads at one depth, which bounds the size of an expression."""

    def __init__(self, language: Language, depth: int = 0) -> None:
        self._language = language
        self._depth = depth

    def of(self, value: Node) -> list[str]:
        """With all its alternatives."""
        inner = Values(self._language, self._depth + 1)
        return [each for node in self._language.alternatives(value) for each in inner.read(node)]

    def read(self, node: Node) -> list[str]:
        kind = node.type
        if kind == "statement_block":
            return []
        if self._depth < _MAX_DEPTH:
            if kind == "call_expression":
                return self._call(node)
            if kind == "new_expression":
                return self._constructed(node)
            if kind == "object":
                return [self.object(node, has_options=_holds_options(node))]
            if kind == "array":
                return self._array(node)
            if kind in FUNCTIONS or kind == "class":
                return [self._function(node)]
            if kind in TRANSPARENT and (inner := parts(node)):
                return self.of(inner[0])
            if kind == "as_expression":
                if node.children[-1].type == "const":
                    return self.of(node.children[0])
                return self._language.instances(node.children[-1])
        return [types.THIS if kind == "this" else self._language.expression(node)]

    def object(self, node: Node, has_options: bool = False) -> str:
        listed: list[str | list[str]] = []
        for key, value in entries(node):
            held = [each for each in self.of(value) if each not in (LITERAL, UNKNOWN)]
            if held:
                listed += (SPREAD if key == "..." else key, held)
            if has_options and key in _OPTION_GROUPS:
                listed += (SPREAD, held)
            elif has_options and key in _OPTION_FUNCTIONS:
                listed += (SPREAD, [f"{each}.()" for each in held])
            elif has_options and key == "mixins":
                listed += (SPREAD, [e for mixin in parts(value) for e in self.of(mixin)])
        return Compound.OBJECT.of(*listed)

    def results(self, function: Node) -> list[str]:
        if function.type not in FUNCTIONS:
            return [f"{each}.()" for each in self.of(function)]
        if (declared := function.child_by_field_name("return_type")) is not None:
            return self._language.instances(declared)
        return [Compound.AT.of(str(each.start_byte), self.of(each)) for each in returned(function)]

    def _function(self, node: Node) -> str:
        offset = str(node.children_by_field_name("body")[0].start_byte)
        parent = node.parent
        is_symbol = node.type == "method_definition" or (parent and parent.type == "pair")
        has_results = not is_symbol and node.type != "class"
        return Compound.FUNCTION.of(offset, self.results(node) if has_results else [])

    def _array(self, node: Node) -> list[str]:
        if not 0 < node.named_child_count <= _MOST_ELEMENTS:
            return [LITERAL]
        items = parts(node)
        if any(each.type == "spread_element" for each in items):
            return [f"{UNKNOWN}.{MANY}"]
        held = [self.of(each) for each in items]
        return [LITERAL if all(each == [LITERAL] for each in held) else Compound.TUPLE.of(*held)]

    def _type_arguments(self, call: Node) -> list[list[str]]:
        callee = call.children[0]
        holder = callee if callee.type == "call_expression" else call  # create<T>()(...)
        listed = parts(holder.child_by_field_name("type_arguments"))
        return [self._language.instances(each) for each in listed]

    def _constructed(self, node: Node) -> list[str]:
        plain = self._language.expression(node)
        if arguments := self._type_arguments(node):
            return types.generic(plain.removesuffix(".{}"), arguments)
        return [plain]

    def _call(self, node: Node) -> list[str]:
        plain, name = self._language.expression(node), callee_name(node)
        if name == "bind" and plain.endswith(".bind.()"):
            return [plain.removesuffix(".bind.()")]
        arguments = arguments_of(node)
        if arguments and arguments[0].type == "arrow_function" and _is_store_hook(name):
            return self.results(arguments[0])  # a selector
        rule = _RULES.get(name) or (Values._first if name in WRAPPERS else None)
        if rule is None or not plain.endswith(".()"):
            return [plain]
        held = rule(self, node, arguments)
        step = Compound.LIBRARY_CALL.of(held)
        return [f"{plain.removesuffix('.()')}.{step}" if held else plain]

    # The rules for library functions. Each gives nothing if a call is not of its form.

    def _first(self, call: Node, arguments: list[Node]) -> list[str]:
        return self.of(arguments[0]) if arguments else []

    def _typed(self, call: Node, arguments: list[Node]) -> list[str]:
        declared = self._type_arguments(call)
        return declared[0] if declared else self._first(call, arguments)

    def _computed(self, call: Node, arguments: list[Node]) -> list[str]:
        declared = self._type_arguments(call)
        return declared[0] if declared else [e for a in arguments[:1] for e in self.results(a)]

    def _state(self, call: Node, arguments: list[Node]) -> list[str]:
        is_lazy = arguments and arguments[0].type in FUNCTIONS
        held = (self._computed if is_lazy else self._typed)(call, arguments)
        return [Compound.TUPLE.of(held, LITERAL)]

    def _merged(self, call: Node, arguments: list[Node]) -> list[str]:
        held = [each for argument in arguments for each in self.of(argument)]
        return [Compound.OBJECT.of(SPREAD, held, "()", [f"{each}.()" for each in held[:1]])]

    def _pinia_store(self, call: Node, arguments: list[Node]) -> list[str]:
        for each in arguments[:2]:
            if each.type == "object":
                return [Compound.FUNCTION.of("", self.object(each, has_options=True))]
            if each.type in FUNCTIONS:
                return [Compound.FUNCTION.of("", self.results(each))]
        return []

    def _zustand_store(self, call: Node, arguments: list[Node]) -> list[str]:
        maker = arguments[0] if arguments else call
        while maker.type == "call_expression" and callee_name(maker) in WRAPPERS:
            maker = next(iter(arguments_of(maker)), maker.children[0])
        if maker.type not in FUNCTIONS:
            return []
        state = [*self.results(maker), *next(iter(self._type_arguments(call)), ())]
        return [Compound.OBJECT.of("()", state, "getState", Compound.FUNCTION.of("", state))]

    def _redux_slice(self, call: Node, arguments: list[Node]) -> list[str]:
        reducers = dict(entries(arguments[0])).get("reducers") if arguments else None
        return [Compound.OBJECT.of("actions", self.of(reducers))] if reducers else []


def _holds_options(node: Node) -> bool:
    """True for an object that may describe a component."""
    parent = node.parent
    if parent is not None and parent.type == "export_statement":
        return True
    if parent and parent.type == "arguments" and (call := parent.parent):
        return callee_name(call) in _COMPONENT_MAKERS
    return any(
        each.text == b"methods" for pair in node.named_children for each in pair.children[:1]
    )


_Rule = Callable[[Values, "Node", "list[Node]"], list[str]]


def _under(key: str, rule: _Rule) -> _Rule:
    return lambda *given: [Compound.OBJECT.of(key, rule(*given))]


def _then(steps: str, rule: _Rule) -> _Rule:
    return lambda *given: [f"{each}.{steps}" for each in rule(*given)]


_COMPONENT_MAKERS = words("defineComponent defineNuxtComponent defineStore extend component Vue")
_RULES: dict[str, _Rule] = {
    "defineComponent": Values._first,
    "assign": Values._merged,
    "useMemo": Values._computed,
    "useState": Values._state,
    "useRef": _under("current", Values._typed),
    "ref": _under("value", Values._typed),
    "shallowRef": _under("value", Values._typed),
    "computed": _under("value", Values._computed),
    # A context counts as a collection of its value.
    "createContext": _then(MANY, Values._typed),
    "useContext": _then(ELEMENT, Values._first),
    "defineStore": Values._pinia_store,
    "create": Values._zustand_store,
    "createStore": Values._zustand_store,
    "createSlice": Values._redux_slice,
}
