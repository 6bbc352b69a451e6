"""The grammar rejects a record pattern whose type is qualified: `case Event.Paid(var sum)`."""

import re

DOT = "$"  # stands for the dot in such a type

_PATTERN = re.compile(
    rb"\b(?:case|instanceof)\s++[\w.]++(?:<[^();]*>)?\s*+\((?:(?!->|\bwhen\b)[\w\s.,<>?\[\]()])*+"
)
_QUALIFIER = re.compile(rb"\.(?=(?:\w+\.)*[A-Z]\w*\s*\()")


def with_plain_record_patterns(source: bytes) -> bytes:
    return _PATTERN.sub(lambda found: _QUALIFIER.sub(DOT.encode(), found[0]), source)
