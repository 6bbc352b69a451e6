"""Formats that are made of statements and of blocks in braces."""

import re
from collections.abc import Callable

from context_aware.languages.formats.parts import MOST_DEPTH, Part, masked
from context_aware.model.facts import SymbolKind

# Takes a statement up to its block, whether it has one, and the nearest part around it.
Namer = Callable[[str, bool, Part | None], tuple[SymbolKind, str] | None]

_LONGEST_HEAD = 1000
_DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\.)*+"?', r"'(?:[^'\\\n]|\\.)*+'?"
_BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
_C_LIKE = rf"//.*|{_BLOCK_COMMENT}|(?P<string>{_DOUBLE}|{_SINGLE})"
_NOT_SPACE = re.compile(r"\S")


def _read(text: str, hidden: str, namer: Namer, ending: str = ";") -> list[Part]:
    """`ending` ends a statement outside brackets. A block that is left open ends with the file."""
    code, parts = masked(text, re.compile(hidden)), list[Part]()
    blocks: list[tuple[Part | None, Part | None]] = []  # each one's own part, and the nearest
    start = brackets = 0

    def add(end: int, is_block: bool) -> Part | None:
        if not (first := _NOT_SPACE.search(code, start, end)):
            return None
        end = first.start() + len(code[first.start() : end].rstrip())
        head = text[first.start() : min(end, first.start() + _LONGEST_HEAD)]
        head = re.sub(hidden, lambda m: m[0] if m.lastgroup else " ", head)
        parent = blocks[-1][1] if blocks else None
        if len(blocks) >= MOST_DEPTH or not (named := namer(head, is_block, parent)):
            return None
        kind, name = named
        signature = re.sub(r"(?s)\s*=(?!\s*-?\d+\s*(?:\[|$)).*", "", head)
        signature = signature if kind == "variable" and "(" not in signature else head
        depth = parent.depth + 1 if parent else 0
        parts.append(Part(name, first.start(), end, depth, kind, signature))
        return parts[-1]

    for match in re.finditer(rf"[{{}}()\[\]]|{ending}|\Z", code):
        mark, at = match[0], match.start()
        if mark == "}" and code[at - 1 : at] == "\n":
            brackets = 0  # so that a bracket that is never closed costs one block
        if mark in ("(", "[", ")", "]"):
            brackets = max(brackets + (1 if mark in "([" else -1), 0)
        elif not brackets:
            part = add(at, mark == "{")
            if mark == "{":
                blocks.append((part, part or (blocks[-1][1] if blocks else None)))
            elif mark == "}" and blocks and (closed := blocks.pop()[0]):
                closed.end = at + 1
            start = match.end()
    for unclosed, _ in blocks:
        if unclosed:
            unclosed.end = len(text.rstrip())
    return parts


def protobuf(text: str) -> list[Part]:
    def namer(head: str, is_block: bool, parent: Part | None) -> tuple[SymbolKind, str] | None:
        if match := re.match(r"(?:message|enum|service|extend)\s+(?:[\w.]*\.)?(\w+)$", head):
            return "class", match[1]
        if match := re.match(r"rpc\s+(\w+)", head):
            return "function", match[1]
        if parent and parent.kind == "class" and not re.match(r"option\b", head):
            match = re.search(r"\b(\w+)\s*=\s*-?\d", head)
        return ("variable", match[1]) if match else None

    return _read(text, _C_LIKE, namer)


def graphql(text: str) -> list[Part]:
    def namer(head: str, is_block: bool, parent: Part | None) -> tuple[SymbolKind, str] | None:
        if parent:
            match = re.match(r"\w+", head) if parent.kind == "class" else None
            is_root = parent.name in ("Query", "Mutation", "Subscription")
            return match and ("function" if is_root else "variable", match[0])
        if match := re.match(
            r"(?:extend\s+)?(?:type|interface|input|enum|union|scalar)\s+(\w+)", head
        ):
            return "class", match[1]
        match = re.match(r"(?:query|mutation|subscription|fragment|directive)\s+@?(\w+)", head)
        return match and ("function", match[1])

    hidden = rf'#.*|"""(?s:.*?)(?:"""|\Z)|(?m:^)[ \t]*+(?!"""){_DOUBLE}|(?P<string>{_DOUBLE})'
    return _read(text, hidden, namer, r"\n(?![ \t]*+(?:[{|&=@]|implements\b))")


def prisma(text: str) -> list[Part]:
    def namer(head: str, is_block: bool, parent: Part | None) -> tuple[SymbolKind, str] | None:
        if parent:
            return (match := re.match(r"@@\w+|\w+", head)) and ("variable", match[0])
        match = re.match(r"(model|enum|type|view)\s+(\w+)|(?:datasource|generator)\s+(\w+)", head)
        return match and (("class", match[2]) if match[1] else ("variable", match[3]))

    return _read(text, _C_LIKE, namer, r"\n")


def terraform(text: str) -> list[Part]:
    """Blocks are named as expressions refer to them: `aws_s3_bucket.logs`, `var.region`."""
    prefixes = {"resource": [], "variable": ["var"], "locals": ["local"]}

    def namer(head: str, is_block: bool, parent: Part | None) -> tuple[SymbolKind, str] | None:
        if match := re.match(r"([\w-]+)\s*=(?!=)", head):
            return ("variable", match[1]) if not parent or not parent.depth else None
        if not is_block or not re.fullmatch(r'[\w\s"./-]+', head):
            return None
        first, *labels = re.findall(r"[\w./-]+", head) or [""]
        name = ".".join([*prefixes.get(first, [first]), *labels])
        return "variable" if parent or not labels else "class", name

    heredoc = r"<<-?(?P<tag>\w+)\n(?s:.*?)(?:\n[ \t]*(?P=tag)\b|\Z)"
    string = r'"(?:\$\{(?:[^{}"\n]|"[^"\n]*+")*+\}|[^"\\\n]|\\.)*+"?'
    hidden = rf"#.*|//.*|{_BLOCK_COMMENT}|(?P<string>{heredoc}|{string})"
    parts = _read(text, hidden, namer, r"\n")
    for part in parts:
        part.signature = part.signature.partition("=")[0]
    return parts


def stylesheet(text: str) -> list[Part]:
    """CSS, SCSS and Less. A rule is named after its first selector."""

    def namer(head: str, is_block: bool, parent: Part | None) -> tuple[SymbolKind, str] | None:
        if match := re.match(r"@(?:mixin|function|(?:-\w+-)?keyframes)\s+([\w-]+)", head):
            return "function", match[1]
        if parent and parent.kind == "function":
            return None
        if match := re.match(r"(?:\$|--|@)([\w-]+)\s*:", head):
            return "variable", match[1]
        if not is_block or re.match(r"@(?:if|else|each|for|while|include)\b", head):
            return None
        selector = head.partition(",")[0]
        if parent and re.match(r"&[\w-]", selector):
            selector = parent.name + selector[1:]
        return "class", "_".join(re.findall(r"[\w-]+", selector))

    kept = rf"url\([^()\n\"']*+\)|[#@]\{{[^{{}}\n]*+\}}|{_DOUBLE}|{_SINGLE}"
    hidden = rf"(?<!:)//.*|{_BLOCK_COMMENT}|(?P<string>{kept})"
    parts = _read(text, hidden, namer)
    for part in parts:
        if part.kind == "variable":
            part.signature = part.signature.partition(":")[0]
    return parts
