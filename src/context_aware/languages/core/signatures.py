"""A definition's header on one line, with no body and no comments."""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from context_aware.languages.core.language import Language, text_of

_LONGEST_SIGNATURE = 1000
_LONGEST_VALUE = 60
_LONGEST_DECORATOR = _LONGEST_STATEMENT = 120
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BREAK_AT_BRACKET = re.compile(r"\n(?<=[(\[<]\n)|,\n(?=[)\]>])|\n(?=[)\]>])")
_OPENING = re.compile(r"[\w.:&! <>]{0,60}([(\[{])")


def signature(
    language: Language,
    source: bytes,
    node: Node,
    captures: Mapping[str, list[Node]],
    decorators: list[Node],
) -> str:
    end, tail = node.end_byte, ""
    if "body" in captures:
        end = captures["body"][0].start_byte
    if "value" in captures and (value := captures["value"][0]).start_byte < end:
        end, tail = value.start_byte, _short_value(language, value)
    header = language.context(node) + _header(language, source, node, end, decorators)
    return shortened(_one_line(header + tail).rstrip(";,"), _LONGEST_SIGNATURE)


def decorator_text(node: Node) -> str:
    text = "".join([text_of(child) for child in node.children if not child.is_extra])
    if len(text) <= _LONGEST_DECORATOR and "\n" not in text:
        return text
    line = _one_line(re.sub(r"(?m)(?:^|(?<=,) )[ \t]*+(?:#|//) .*", "", text[:2000]))
    if len(line) <= _LONGEST_DECORATOR and len(text) <= 2000:
        return line
    name, bracket, arguments = line.partition("(")
    arguments = arguments[: max(_LONGEST_DECORATOR // 2 - len(name), 0)]
    return name + f"({arguments}...)" * bool(bracket) + "]" * (name.count("[") == 1)


def statement_text(language: Language, source: bytes, node: Node) -> str:
    """With only the opening of a block that runs over several lines."""
    end, tail = node.end_byte, ""
    block = node.child_by_field_name("block")
    if block and block.start_point[0] < block.end_point[0]:
        end, tail = source.find(b"\n", block.start_byte), " ..."
    header = _one_line(_header(language, source, node, end, [])).rstrip(";")
    return shortened(header + tail, _LONGEST_STATEMENT)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _header(language: Language, source: bytes, node: Node, end: int, without: list[Node]) -> str:
    start = node.start_byte
    end = min(end, start + 20 * _LONGEST_SIGNATURE)
    header = source[start:end]
    if language.comment_mark.encode() in header or b"/*" in header:
        without = [*without, *_comments(node, end)]
    if not without:
        return header.decode(errors="ignore")
    pieces = []
    for cut_start, cut_end in sorted(each.byte_range for each in without):
        if cut_start >= start:
            pieces.append(source[start:cut_start])
            start = cut_end
    pieces.append(source[start:end])
    return b"".join(pieces).decode(errors="ignore")


def _comments(node: Node, end: int) -> Iterator[Node]:
    pending = [node]
    while pending:
        for child in pending.pop().children:
            if child.start_byte >= end:
                break
            if child.type.endswith("comment"):
                yield child
            else:
                pending.append(child)


def _one_line(text: str) -> str:
    if "\n" not in (text := text.strip()):
        return text
    joined = "\n".join(filter(None, [line.strip().rstrip("\\ ") for line in text.split("\n")]))
    return _BREAK_AT_BRACKET.sub("", joined).replace("\n", " ")


def _short_value(language: Language, value: Node) -> str:
    if value.type in language.function_values:
        return "..."
    text = text_of(value)
    if len(text) <= _LONGEST_VALUE and "\n" not in text:
        has_body = any(map(text.__contains__, (";", *language.body_signs)))
        if not has_body and "){" not in text.replace(" ", ""):
            return text
    opening = _OPENING.match(text)
    return f"{opening[0]}...{_CLOSERS[opening[1]]}" if opening else "..."
