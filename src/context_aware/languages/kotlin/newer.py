"""Rewrites the syntax of Kotlin 2.1 and later as the nearest that the grammar reads."""

import re

_LINE_START = rb"(?m)((?:^|[{;])[ \t]*+"
_BRACKETS = rb"\((?:[^()]|\([^()]*\))*+\)"
# What follows the `if` of a guard, and not that of a statement: a condition, and then an arrow.
_GUARD = (
    rb"(?=(?:(?:&&|\|\|)\s*+|\s++(?=&&|\|\||->)|[=!<>]=|%b|\{[^{}\n]*+\}|(?!->)[^\n(){}=;]){1,400}+->)"
    % _BRACKETS
)


def _blank(found: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b"", found[0])


def _plain_names(found: re.Match[bytes]) -> bytes:
    return b"val (%b)" % re.sub(rb"\bva[lr] |[ \t]*=[ \t]*\w+", b"", found[1])


_REWRITES = (
    # The guard of a `when` branch becomes one more condition.
    (
        _LINE_START + rb"(?:!?i[sn] (?:(?!->)[^\n={}])+?"
        rb"|(?!(?:else|return|throw|do)\b)[\w.\"'-]++(?:%b)?))(\s+)if\b%b" % (_BRACKETS, _GUARD),
        rb"\1,\2",
    ),
    (_LINE_START + rb")else if\b" + _GUARD, rb"\1"),
    (rb'(?<![\w"$])\$\$++(?=")', b""),  # the dollars that a string's templates need
    (rb"(?<![\w.])context%b(?=\s*(?:[(@]|(?:[a-z]+\s+)*(?:fun|val|var)\b))" % _BRACKETS, _blank),
    (rb"(?m)(\bval [^\n=]+\n[ \t]+)field\b(?::[^\n=]+)? *=", rb"\1get() ="),  # a backing field
    (rb"\b(val |var |for ?\()\[([\w, :]+)\]", rb"\1(\2)"),  # the forms of destructuring
    (rb"(?m)(?:\bva[lr] |(?<![^\n;{])[ \t]*+)\((va[lr] [^()\n]*)\)(?= *=)", _plain_names),
    # Brackets around an annotated function type are taken for the annotation's arguments.
    (rb"(@\w+ )\(((?:\w+\.)?\([^()]*+\) -> \w++)\)(?!\?)", rb"\1\2"),
    (rb'(?<!")"{1,2}(?="""(?!"))', b""),  # quotes at the end of a raw string
    (rb"@all:", b"@"),
    (rb"\bsuspend (?=\{)", b"run "),
)


def in_older_syntax(source: bytes) -> bytes:
    """With every line where it was."""
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    return source
