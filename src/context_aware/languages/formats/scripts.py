"""Shell scripts, Makefiles and Dockerfiles."""

import re
from functools import cache
from typing import TYPE_CHECKING

from context_aware.languages.formats.parts import Part

if TYPE_CHECKING:
    from tree_sitter import Parser

_CONTINUED = r"(?:\\\n|.)*+"
_MAKE = re.compile(
    rf"""(?mx) ^(?:(?:export|override)[ ]+)? (?:
      define[ ]+(?P<macro>[^\s=]+) (?s:.*?) (?:^endef|\Z)
    | (?P<variable>[\w.-]++) [ \t]*+ (?::{{1,3}}|[?+!])?= {_CONTINUED}
    | (?P<rule> (?P<target>[^\s:=\#]++) [^:=\#\n]*+ ::?(?!=) (?:\\\n|[^\n;\#])*+ ) .*
      (?: (?:\n(?:\#.*|if(?:n?eq|n?def)\b.*|else\b.*|endif\b.*)?(?=\n)){{0,20}}+
          \n\t{_CONTINUED} )*+
    | (?:\\\n|.)++ )"""
)
_DOCKER = re.compile(
    r"""(?mx) ^[ \t]*+ (?P<word>[A-Za-z]++) [ \t]+ (?P<rest>
      [^\n<]*+ <<-?["']?(?P<tag>\w+) (?s:.*?) (?:^[ \t]*(?P=tag)$|\Z)
    | (?:\\[ \t]*\n(?:[ \t]*+(?:\#.*)?\n)*+|.)*+ )"""
)


@cache
def _shell_parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def shell(text: str) -> list[Part]:
    """Functions, and the first assignment to each variable outside them."""
    # One byte for each character, so that the tree's offsets are the text's.
    source = re.sub(r"[^\0-\x7f]", "_", text).encode()
    parts, variables = [], set()
    pending = [(_shell_parser().parse(source).root_node, 0)]
    while pending:
        node, depth = pending.pop()
        is_function = node.type == "function_definition"
        if (is_function or node.type == "variable_assignment") and (
            named := node.child_by_field_name("name")
        ):
            name = text[named.start_byte : named.end_byte]
            if is_function:
                parts.append(Part(name, *node.byte_range, depth, "function", f"{name}()"))
            elif not depth and name.isupper() and name not in variables:
                variables.add(name)
                parts.append(Part(name, *node.byte_range))
        if node.type not in ("command", "variable_assignment"):
            pending += [(each, depth + is_function) for each in reversed(node.named_children)]
    return parts


def makefile(text: str) -> list[Part]:
    parts = []
    for match in _MAKE.finditer(text):
        if name := match["macro"]:
            parts.append(Part(name, *match.span(), 0, "function", f"define {name}"))
        elif name := match["variable"]:
            parts.append(Part(name, *match.span()))
        elif (name := match["target"]) and not re.match(
            r"\.[A-Z_]+$|ifn?(?:eq|def)\b|-?include$|\$\((?:error|warning|info|eval|call)$", name
        ):
            rule = match["rule"].replace("\\\n", " ").partition("=")[0]
            parts.append(Part(name, *match.span(), 0, "function", rule))
    return parts


def dockerfile(text: str) -> list[Part]:
    """Stages, with their arguments and variables. Docker numbers a stage that has no name."""
    parts: list[Part] = []
    stages: list[Part] = []
    for match in _DOCKER.finditer(text):
        word, span = match["word"].upper(), (match.start("word"), match.end())
        if word == "FROM":
            named = re.search(r"(?i)\sAS\s+(\S+)", match["rest"])
            name = named[1] if named else f"stage{len(stages)}"
            stages.append(Part(name, *span, 0, "class", match[0]))
            parts.append(stages[-1])
        elif word in ("ARG", "ENV") and (named := re.match(r"[\s\\]*(\w+)", match["rest"])):
            parts.append(Part(named[1], *span, len(stages[:1]), signature=f"{word} {named[1]}"))
        elif word in ("CMD", "ENTRYPOINT", "EXPOSE") and stages:
            parts.append(Part(word, *span, 1))
        if stages:
            stages[-1].end = match.end()
    return parts
