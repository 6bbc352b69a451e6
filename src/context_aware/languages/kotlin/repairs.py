"""Rewrites the valid Kotlin that the grammar rejects or misreads. Lines stay where they are."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_ANNOTATION = rb"@[\w.:]+(?:\([^()\n]*(?:\([^()\n]*\)[^()\n]*)*\))?"
_DECLARATION = rb"(?=(?:[a-z]+ ){0,5}(?:class|interface|object|fun|val|var|typealias) )"
_FILLER = b"null"

_ONE_LINE_BODY = re.compile(rb"(?<!::)\b(?:class|interface|object)\b[^\n{\"]{0,300}\{.*")
_LAST_MEMBER_END = re.compile(rb"(?<=[^\s{;,]) }")
_CONSTRUCTOR_ON_ITS_OWN_LINE = re.compile(
    rb"(\bclass \w+(?:<[^\n{]*>)?)((?:[ \t]*(?://.*)?\n)+[ \t]*)"
    rb"((?:(?:public|protected|internal|private|actual|%s)\s+)*constructor\()" % _ANNOTATION
)
_TOP_LEVEL_ANNOTATIONS = re.compile(
    rb"(?m)^(?:(?:%s )+|(?:%s(?: *//.*)?|\))\n)%s" % (_ANNOTATION, _ANNOTATION, _DECLARATION)
)
_ACCESSOR_ANNOTATION = re.compile(rb"%s(?=\s+[gs]et\()" % _ANNOTATION)
_CALL_OF_GET = re.compile(rb"(?m)^( +)(?=get\(\w)")  # after a local, it is taken for a getter
_KEYWORD_AS_NAME = re.compile(
    rb"\b(?:by|final|open|inner|sealed|abstract|override|operator|external|suspend)"
    rb"(?=[.),]| [=!]?= )"
)


def prepared(source: bytes) -> bytes:
    source = _CONSTRUCTOR_ON_ITS_OWN_LINE.sub(rb"\1 \3\2", source)
    source = _ACCESSOR_ANNOTATION.sub(b"", source)
    # Outside a class, `@A data class B` may be read as an annotated infix call. The annotations
    # get an expression of their own instead.
    source = _TOP_LEVEL_ANNOTATIONS.sub(rb"\g<0> %s;" % _FILLER, source)
    # A member has to end in a newline or a semicolon.
    return _ONE_LINE_BODY.sub(lambda body: _LAST_MEMBER_END.sub(b";}", body[0]), source)


def detached_annotations(definition: Node) -> list[Node]:
    """Those that `prepared` parted from their declaration."""
    found, node = [], definition.prev_named_sibling
    while node is not None and node.type == "annotated_expression":
        found.append(node.children[0])
        node = node.children[-1]
    return found if found and node is not None and node.text == _FILLER else []


def without_keywords_as_names(source: bytes) -> bytes:
    """It changes names, so it is kept for a file that has errors."""
    return _CALL_OF_GET.sub(rb"\1this.", _KEYWORD_AS_NAME.sub(rb"_\g<0>", source))
