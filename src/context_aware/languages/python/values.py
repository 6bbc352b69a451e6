"""What a value holds, where that takes a look inside a literal or at a call's arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, Language, text_of, words
from context_aware.languages.python import types
from context_aware.languages.python.fixtures import is_fixture
from context_aware.model.facts import EACH, INSTANCE, LITERAL, MANY, UNKNOWN, Compound

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_DEPTH = 3
_MOST_ELEMENTS = 6
_COMPREHENSIONS = words("list_comprehension set_comprehension generator_expression")
_PATTERNS = words("pattern_list tuple_pattern list_pattern")
# Library functions, and the steps that lead from their first argument to their result.
_OF_FIRST_ARGUMENT = {
    **dict.fromkeys(words("list set frozenset tuple sorted reversed iter"), f".{EACH}.{MANY}"),
    **dict.fromkeys(words("copy.copy copy.deepcopy deepcopy dataclasses.replace"), ""),
    **dict.fromkeys(words("partial functools.partial staticmethod classmethod"), ""),
    **dict.fromkeys(words("property cached_property"), ".()"),
    "next": f".{EACH}",
    "type": ".__class__",
}
_SPECIAL = words("TypeVar NewType cast enumerate zip")


def of_all(language: Language, value: Node, depth: int = 0) -> list[str]:
    return [each for node in language.alternatives(value) for each in read(language, node, depth)]


def read(language: Language, node: Node, depth: int = 0) -> list[str]:
    kind = node.type
    if kind == "identifier":
        name = text_of(node)
        return [f"{name}.{types.AS_SELF}" if name == "self" else name]
    if depth >= _MAX_DEPTH:
        return [language.expression(node)]
    if kind == "call":
        return _call(language, node, depth + 1)
    if kind == "yield":
        return _yielded(language, node, depth + 1)
    if kind in _COMPREHENSIONS:
        body = node.children_by_field_name("body")[0]
        return [f"{Compound.AT.of(str(body.start_byte), of_all(language, body, depth + 1))}.{MANY}"]
    if kind in ("list", "set", "tuple", "expression_list") and node.named_child_count:
        return _sequence(language, node, depth + 1)
    if kind == "subscript" and node.children[2].type == "slice":
        return [language.expression(node.child(0))]
    return [language.expression(node)]


def unpacked(target: Node, held: list[str], depth: int = 0) -> Iterator[Implied]:
    """The names in `a, (b, c) = ...`."""
    if target.type == "identifier":
        yield Implied(target, held)
    elif target.type in _PATTERNS and depth < _MAX_DEPTH:
        for position, part in enumerate(_parts(target)):
            if part.type == "list_splat_pattern":
                break
            step = Compound.ITEM.of(str(position))
            yield from unpacked(part, [f"{each}.{step}" for each in held], depth + 1)


def _parts(node: Node) -> list[Node]:
    return [each for each in node.named_children if not each.is_extra]


def _sequence(language: Language, node: Node, depth: int) -> list[str]:
    if node.named_child_count > _MOST_ELEMENTS:
        return [f"{UNKNOWN}.{MANY}"]
    parts = _parts(node)
    if any(each.type == "list_splat" for each in parts):
        return [f"{UNKNOWN}.{MANY}"]
    items = [of_all(language, each, depth) for each in parts]
    if all(each == [LITERAL] for each in items):
        return [LITERAL]
    if node.type in ("tuple", "expression_list"):
        return [Compound.TUPLE.of(*items)]
    return list(dict.fromkeys(f"{each}.{MANY}" for item in items for each in item))


def _yielded(language: Language, node: Node, depth: int) -> list[str]:
    if node.child_count < 2:
        return []
    held = of_all(language, node.children[-1], depth)
    if node.children[1].type == "from":
        return held
    function: Node | None = node
    while function is not None and function.type != "function_definition":
        function = function.parent
    return held if function and is_fixture(function) else [f"{each}.{MANY}" for each in held]


def _call(language: Language, node: Node, depth: int) -> list[str]:
    plain = language.expression(node)
    if plain == "cls.()":
        return [f"cls.{types.AS_SELF}.{INSTANCE}"]
    callee = plain.removesuffix(".()")
    if callee.endswith(".[]") and re.match(r"_?[A-Z]+[a-z]", callee.split(".")[-2]):  # Box[Item]()
        return types.instances(text_of(node.child(0))) or [plain]
    name = re.sub(r"^(t|typing|typing_extensions)\.", "", callee)
    if name not in _OF_FIRST_ARGUMENT and name not in _SPECIAL:
        return [plain]
    listed = node.children[-1]
    arguments = [listed] if listed.type == "generator_expression" else _parts(listed)
    if not arguments or (name == "type" and len(arguments) > 1):
        return [plain]
    results = _library_call(language, name, arguments, depth)
    return [f"{callee}.{Compound.LIBRARY_CALL.of(results)}"]


def _library_call(language: Language, name: str, arguments: list[Node], depth: int) -> list[str]:
    if name == "TypeVar":
        return _type_variable(arguments)
    if name == "NewType":
        return [language.expression(arguments[-1])]
    if name == "cast":
        return types.instances(text_of(arguments[0]))
    if name in _OF_FIRST_ARGUMENT:
        return [each + _OF_FIRST_ARGUMENT[name] for each in of_all(language, arguments[0], depth)]
    items = [[f"{e}.{EACH}" for e in of_all(language, each, depth)] for each in arguments]
    row = Compound.TUPLE.of(LITERAL, items[0]) if name == "enumerate" else Compound.TUPLE.of(*items)
    return [f"{row}.{MANY}"]


def _type_variable(arguments: list[Node]) -> list[str]:
    name = text_of(arguments[0]).strip("'\"")
    limits = [
        text_of(each.child_by_field_name("value") or each)
        for each in arguments[1:]
        if each.type != "keyword_argument" or text_of(each.child(0)) == "bound"
    ]
    bounds = [each for limit in limits for each in types.instances(f"type[{limit}]")]
    step = Compound.VARIABLE.of(name if name.isidentifier() else "_")
    return [f"{each}.{step}" for each in bounds or [UNKNOWN]]
