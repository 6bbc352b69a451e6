"""What Kotlin leaves unwritten: a lambda's `it` and `this`, and the type of a delegate."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, Language, text_of, words
from context_aware.model.facts import EACH, UNKNOWN

if TYPE_CHECKING:
    from tree_sitter import Node

_HAS_IT = re.compile(rb"\bit\b").search
_PASS_THE_RECEIVER = words("let also takeIf takeUnless use")
_BECOME_THE_RECEIVER = words("apply run")
_PASS_EACH_ELEMENT = words(
    """
    all any associate associateBy count filter filterNot find first firstOrNull flatMap forEach
    groupBy indexOfFirst last lastOrNull map mapNotNull maxByOrNull maxOf minByOrNull minOf none
    onEach partition sortedBy sortedByDescending sumOf
    """
)
_GIVE_THEIR_RESULT = words("lazy remember rememberSaveable")
_GIVE_THEIR_TYPE_ARGUMENT = words(
    "activityViewModels hiltViewModel inject koinInject koinViewModel mock"
    " mockk viewModel viewModels"
)


def in_lambda(language: Language, literal: Node) -> Iterator[Implied]:
    """Whether a lambda has an `it` is not known, so it hides that of the lambdas around it."""
    holder = literal.parent
    call = holder.parent if holder is not None and holder.type == "annotated_lambda" else None
    callee = call.children[0] if call else None
    verb, receiver = "", None
    if callee is not None and callee.type == "navigation_expression":
        verb, receiver = text_of(callee.children[-1]), callee.child(0)
    elif callee is not None and callee.child_count and text_of(callee.child(0)) == "with":
        given = callee.children[-1].named_children
        verb, receiver = "run", given[0].children[-1] if given and given[0].child_count else None
    if verb in _BECOME_THE_RECEIVER:
        yield Implied(literal, [language.expression(receiver)], name="this")
        return
    value = UNKNOWN
    if verb in _PASS_THE_RECEIVER or verb in _PASS_EACH_ELEMENT:
        value = language.expression(receiver) + ("" if verb in _PASS_THE_RECEIVER else f".{EACH}")
    first = literal.named_child(0) if literal.named_child_count else None
    if first is None or first.type != "lambda_parameters":
        if _HAS_IT(literal.text or b""):
            yield Implied(literal, [value], name="it")
    elif first.named_child_count == 1 and first.children[0].type == "variable_declaration":
        yield Implied(first, [value])


def given_by(call: Node) -> Node | None:
    """The `A()` of `lazy { A() }`, and the type in `viewModels<A>()`."""
    callee = call.children[0]
    if callee.type == "call_expression":  # `remember(key) { }`
        callee = callee.children[0]
    verb, last = text_of(callee) if callee.type == "identifier" else "", call.children[-1]
    if verb in _GIVE_THEIR_RESULT and last.type == "annotated_lambda":
        statements = [each for each in last.children[-1].named_children if not each.is_extra]
        return statements[-1] if statements else None
    listed = callee.next_sibling
    if verb in _GIVE_THEIR_TYPE_ARGUMENT and listed and listed.type == "type_arguments":
        return listed.named_child(0)
    return None
