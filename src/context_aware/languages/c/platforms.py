"""Finds the lines that are compiled only on some platforms."""

import re

from context_aware.languages.core.language import Tree

_CONDITIONAL = re.compile(r"\n[ \t]*+#[ \t]*+(if|elif|endif)(.*)")
_PLATFORM = re.compile(
    r"\b(?:_?WIN\d+|_MSC_VER|_AIX|__(?:ANDROID|APPLE|CYGWIN|EMSCRIPTEN|MINGW|linux|unix|sun|\w+BSD))"
)


def platform_blocks(tree: Tree, path: str) -> list[range]:
    """The lines of each `#if` block, with its other branches, whose condition names a platform."""
    text, blocks = "\n" + tree.text(path), []
    around: list[tuple[int, bool]] = []
    line = read = 0
    for found in _CONDITIONAL.finditer(text):
        line, read = line + text.count("\n", read, found.start() + 1), found.start() + 1
        start, is_platform = around.pop() if found[1] != "if" and around else (line, False)
        if found[1] != "endif":
            around.append((start, is_platform or bool(_PLATFORM.search(found[2]))))
        elif is_platform:
            blocks.append(range(start, line))
    return blocks
