"""Rewrites the syntax of Kotlin 2.1 and later as the nearest that the grammar reads."""

import re

_LINE_START = rb"(?m)((?:^|[{;])[ \t]*+"
_BRACKETS = rb"\((?:[^()]|\([^()]*\))*+\)"


def _blank(found: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b"", found[0])


def _plain_names(found: re.Match[bytes]) -> bytes:
    return b"val (%b)" % re.sub(rb"\bva[lr] |[ \t]*=[ \t]*\w+", b"", found[1])


_REWRITES = (
    # The guard of a `when` branch becomes one more condition.
    (
        _LINE_START + rb"(?:!?i[sn] (?:(?!->)[^\n={}])+?"
        rb"|(?!(?:else|return|throw|do)\b)[\w.\"'-]++(?:%b)?))(\s+)if\b" % _BRACKETS,
        rb"\1,\2",
    ),
    (_LINE_START + rb")else if\b(?=[^\n{}]*->)", rb"\1"),
    (rb'(?<![\w"$])\$\$++(?=")', b""),  # the dollars that a string's templates need
    (rb"(?<![\w.])context%b(?=\s*(?:[(@]|(?:[a-z]+\s+)*(?:fun|val|var)\b))" % _BRACKETS, _blank),
    (rb"(?m)(\bval [^\n=]+\n[ \t]+)field\b(?::[^\n=]+)? *=", rb"\1get() ="),  # a backing field
    (rb"\b(val |var |for ?\()\[([\w, :]+)\]", rb"\1(\2)"),  # the forms of destructuring
    (rb"(?m)(?:\bva[lr] |(?<![^\n;{])[ \t]*+)\((va[lr] [^()\n]*)\)(?= *=)", _plain_names),
    (rb"@all:", b"@"),
    (rb"\bsuspend (?=\{)", b"run "),
)


def in_older_syntax(source: bytes) -> bytes:
    """With every line where it was."""
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    return source
