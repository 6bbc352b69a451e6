"""Opens the macro calls whose arguments are ordinary code, which the grammar leaves as tokens.

`assert!(a.b())` is read as `assert (a.b())`, and `when_enabled! { fn f() {} }` as `fn f() {}`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_BANG = re.compile(rb"(?<=\w)!\s*[(\[{]")
_ROUNDS = 3  # each opens one level of nesting
_ITEM_LISTS = ("source_file", "declaration_list")
# There a call is no valid code, or would show in a skeleton without its `!`.
_LEFT_CLOSED_IN = ("declaration_list", "const_item", "static_item", "match_pattern")

_FORMATTERS = re.compile(
    r"\b(e?print(ln)?|format(_args)?|write(ln)?|panic|unreachable|todo|unimplemented|\w*assert\w*"
    r"|trace|debug|info|warn|error|log|anyhow|bail|ensure)$"
)
_PLACEHOLDER = re.compile(r"\{\{|\\u\{|\{([^{}]*)\}")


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
    if source.endswith(b"cfg_if", 0, bang):
        return _branches(source, call)
    if source[start : start + 1] == b"{" and place.type in _ITEM_LISTS:
        return _blank(source[call.start_byte : start + 1]) + inside + b" "
    if place.type in _LEFT_CLOSED_IN or place.child_by_field_name("type") == call:
        return b""
    return source[call.start_byte : bang] + b" " + source[bang + 1 : start] + b"(" + inside + b")"


def _branches(source: bytes, call: Node) -> bytes:
    """What all the branches of `cfg_if! { if #[cfg(a)] {...} else {...} }` hold."""
    code, copied = b"", call.start_byte
    for part in call.children[-1].named_children:
        if part.type == "token_tree" and source[part.start_byte] == ord("{"):
            code += _blank(source[copied : part.start_byte + 1])
            copied = part.end_byte - 1
            code += source[part.start_byte + 1 : copied]
    return code + _blank(source[copied : call.end_byte])


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)


def captured_names(string: Node) -> list[str]:
    """The `MAX` and the `WIDTH` of `"{MAX:WIDTH$}"`, in a macro that formats."""
    listed = string.parent
    if listed is None or listed.parent is None:
        return []
    named_by = listed.prev_named_sibling
    if not _FORMATTERS.search(text_of(named_by)[-40:]):
        return []
    given = re.findall(r",\s*(\w+)\s*=(?!=)", text_of(listed))
    return [
        name
        for inside in _PLACEHOLDER.findall(text_of(string))
        for name in re.findall(r"^[^\W\d]\w*(?=:|$)|[^\W\d]\w*(?=\$)", inside)
        if name not in given
    ]
