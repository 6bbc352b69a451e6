"""What Kotlin leaves unwritten: a lambda's `it` and `this`, and the type of a delegate."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, Language, text_of, words
from context_aware.model.facts import EACH, INSTANCE, MANY, UNKNOWN

if TYPE_CHECKING:
    from tree_sitter import Node

_HAS_IT = re.compile(rb"\bit\b").search
_PASS_THE_RECEIVER = words("let also takeIf takeUnless use")
_BECOME_THE_RECEIVER = words("apply run")
_PASS_EACH_ELEMENT = words(
    """
    all any associate associateBy count filter filterNot find first firstOrNull flatMap forEach
    groupBy indexOfFirst last lastOrNull map mapNotNull maxByOrNull maxOf minByOrNull minOf none
    onEach partition sortedBy sortedByDescending sumOf collect collectLatest update
    """
)
_DEEPEST = 4
_CLASS_ARGUMENT = re.compile(rb"[^{]*?[(,]\s*(\w+)::class\b").match
_HOLDERS = words(
    """
    MutableLiveData MutableSharedFlow MutableStateFlow compositionLocalOf derivedStateOf emptyList
    lazy listOf mutableListOf mutableSetOf mutableStateListOf mutableStateOf setOf
    staticCompositionLocalOf
    """
)
_GIVE_THEIR_ARGUMENT = words("remember rememberSaveable")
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


def values_of(language: Language, value: Node, depth: int = 0) -> list[str]:
    """Also for the library functions whose result has a type that they are given."""
    if value.type == "property_delegate":
        holders = values_of(language, value.children[-1], depth + 1)
        is_typed = text_of(value.children[-1].child(0)) in _GIVE_THEIR_TYPE_ARGUMENT
        return holders if is_typed else [f"{each}.{EACH}" for each in holders]
    if value.type != "call_expression" or depth > _DEEPEST:
        return [language.expression(value)]
    callee = value.children[0]
    if callee.type == "call_expression":  # `remember(key) { }`
        callee = callee.children[0]
    verb = text_of(callee) if callee.type == "identifier" else ""
    if verb in _GIVE_THEIR_ARGUMENT or verb in _GIVE_THEIR_TYPE_ARGUMENT or verb in _HOLDERS:
        given = _given(language, callee, value.children[-1], depth)
        return [f"{each}.{MANY}" for each in given] if verb in _HOLDERS else given
    written = language.expression(value)
    named = _CLASS_ARGUMENT(value.text or b"") if callee.type != "identifier" else None
    # As in `client.create(Api::class.java)`; only a guess.
    return [written, f"{named[1].decode()}.{INSTANCE}", UNKNOWN] if named else [written]


def _given(language: Language, callee: Node, last: Node, depth: int) -> list[str]:
    """A call's type argument, or else its lambda's result or its one argument."""
    listed = callee.next_sibling
    if listed is not None and listed.type == "type_arguments":
        return language.instances(listed.named_children[-1].children[-1]) or [UNKNOWN]
    if text_of(callee) in _GIVE_THEIR_TYPE_ARGUMENT:
        return [UNKNOWN]
    if last.type == "annotated_lambda":
        given = [each for each in last.children[-1].named_children if not each.is_extra][-1:]
    else:
        given = [each.children[-1] for each in last.named_children if each.child_count]
    is_plain = len(given) == 1 and given[0].text != b"null"
    return values_of(language, given[0], depth + 1) if is_plain else [UNKNOWN]
