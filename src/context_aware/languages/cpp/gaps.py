"""Valid C++ that the grammar does not read, and what stands in for it."""

import re
from collections.abc import Iterator

from context_aware.languages.c.edits import Edit
from context_aware.languages.c.heads import Scanner

_FILLER = b"$_"  # a name that no program has, and that signatures leave out
_DECLTYPE = re.compile(rb"decltype\s*+(\()")
_HARD_EXPRESSION = re.compile(rb",|->\*|\boperator\b|\(\)\.|typename")
# Each pattern's group gives way to the text beside it.
_GAPS = (
    (re.compile(rb"=\s*+()\{\s*+\}\s*+[,)]"), _FILLER),  # a default argument in braces
    (re.compile(rb"\*()\s++=\s*+(?:nullptr|0|NULL)\s*+[,>)]"), b" " + _FILLER),  # and one unnamed
    (re.compile(rb"enum\s*+(:[\w: ]++)\s*+\{"), b""),
    (re.compile(rb"(unsigned)(?<!\wunsigned)(?<!operator unsigned)\((?!\*)"), b"int"),
    (re.compile(rb"\n((?:export )?(?:import|module)\b[\w.:<> ]*+;|export\b)"), b""),
    (re.compile(rb"using (typename)"), b""),
    (re.compile(rb"[( ](\w++::)\*"), b""),  # a pointer to a member
    (re.compile(rb"(template) for ?\("), b""),  # this and the next two are C++26's reflection
    (re.compile(rb"(\[:(?!:)[^\n\[\]]*:\])"), _FILLER),
    (re.compile(rb"(\^\^)"), b""),
)


def grammar_gaps(scanner: Scanner) -> Iterator[Edit]:
    for pattern, new in _GAPS:
        for match in pattern.finditer(scanner.code):
            yield *match.span(1), new
    end = 0
    for match in _DECLTYPE.finditer(scanner.code):
        if (start := match.end()) >= end:
            end = (scanner.closer(match.start(1)) or start + 1) - 1
            if _HARD_EXPRESSION.search(scanner.code, start, end):
                yield start, end, _FILLER


def without_fillers(signature: str) -> str:
    filler = _FILLER.decode()
    return signature.replace(f"({filler}", "(...").replace(filler, "")
