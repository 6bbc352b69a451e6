"""Opens the macro calls whose arguments are ordinary code, which the grammar leaves as tokens.

`assert!(a.b())` is read as `assert (a.b())`, and `when_enabled! { fn f() {} }` as `fn f() {}`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_BANG = re.compile(rb"(?<=\w)!\s*[(\[{]")
_ROUNDS = 3  # each opens one level of nesting
_ITEM_LISTS = ("source_file", "declaration_list")
# There a call is no valid code, or would show in a skeleton without its `!`.
_LEFT_CLOSED_IN = ("declaration_list", "const_item", "static_item", "match_pattern")


def opened(source: bytes, root: Node, parse: Callable[[bytes], Node]) -> tuple[bytes, Node]:
    seen: set[int] = set()
    for _ in range(_ROUNDS):
        edited = bytearray(source)
        for offset in {match.start() for match in _BANG.finditer(source)} - seen:
            bang = root.descendant_for_byte_range(offset, offset + 1)
            if bang and (call := bang.parent) and call.type == "macro_invocation":
                seen.add(offset)
                code = _as_code(source, call, offset)
                if code and not parse(code + b";").has_error:
                    edited[call.start_byte : call.end_byte] = code
        if edited == source or (new_root := parse(bytes(edited))).has_error > root.has_error:
            break
        source, root = bytes(edited), new_root
    return source, root


def _as_code(source: bytes, call: Node, bang: int) -> bytes:
    """Of the same length, with every line where it was; empty if it is to stay closed."""
    start, end = call.children[-1].byte_range
    inside, place = source[start + 1 : end - 1], call.parent
    if place is not None and place.type == "expression_statement":
        place = place.parent
    if place is None:
        return b""
    if source[start : start + 1] == b"{" and place.type in _ITEM_LISTS:
        return re.sub(rb"[^\n]", b" ", source[call.start_byte : start + 1]) + inside + b" "
    if place.type in _LEFT_CLOSED_IN or place.child_by_field_name("type") == call:
        return b""
    return source[call.start_byte : bang] + b" " + source[bang + 1 : start] + b"(" + inside + b")"
