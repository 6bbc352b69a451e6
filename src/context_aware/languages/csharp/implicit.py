"""The types that C# leaves unwritten: of a lambda's parameter, and of `out var`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, words
from context_aware.languages.csharp.expressions import plain_expression
from context_aware.model.facts import EACH, ELEMENT

if TYPE_CHECKING:
    from tree_sitter import Node

_PASS_EACH_ELEMENT = words(
    """
    All Any Average Count DistinctBy Exists Find FindAll FindIndex First FirstOrDefault ForEach
    GroupBy Last LastOrDefault Max MaxBy Min MinBy OrderBy OrderByDescending RemoveAll Select
    SelectMany Single SingleOrDefault SkipWhile Sum TakeWhile ThenBy ThenByDescending ToDictionary
    ToLookup Where
    """
)
_GIVE_AN_ELEMENT = words("TryGetValue TryRemove Remove TryDequeue TryPeek TryPop")


def in_argument(argument: Node) -> Iterator[Implied]:
    call = argument.parent.parent if argument.parent else None
    if call is None or call.type != "invocation_expression":
        return
    receiver, _, verb = plain_expression(call.child(0)).rpartition(".")
    value = argument.children[-1]
    if value.type == "lambda_expression":
        name = value.child_by_field_name("parameters")
        if name and receiver and verb in _PASS_EACH_ELEMENT:
            yield Implied(name, [f"{receiver}.{EACH}"])
    elif (name := value.child_by_field_name("name")) and receiver and verb in _GIVE_AN_ELEMENT:
        yield Implied(name, [f"{receiver}.{ELEMENT}"])
