"""The keys of settings and data. The readers take what they can from a broken or templated file."""

import re
from html import unescape

from context_aware.languages.formats.parts import MOST_DEPTH, Part, line_end, masked

_NAMING_KEYS = ("name", "id")  # a list's item is named after one of these, or else numbered
_DOUBLE, _SINGLE = r'"(?:[^"\\\n]++|\\.)*+"', r"'(?:[^'\\\n]++|\\.)*+'"
_COMMENT = r"//.*|\#.*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING = rf"{_DOUBLE}?|{_SINGLE}?|`[^`]*+`?"
_LITERAL = re.compile(
    rf"""(?x) {_COMMENT}
    | (?P<key>{_STRING}|[\w$]++) (?: (?P<sign>\s*+(?::(?!:)|=>)) (?:\s*+(?P<value>{_STRING}))? )?
    | (?P<mark>[{{}}\[\](),])"""
)
_YAML_LINE = re.compile(
    rf"""(?mx) ^(?P<indent>[ ]*+) (?P<dashes>(?:-(?:[ ]++|$))*+)
    (?: (?P<key>{_DOUBLE}|'[^'\n]*+'|[^\s\#'"{{\[|>](?:[^:\#\n]++|:(?=\S)|(?<=\S)\#)*+)
        [ ]*+:(?:[ \t]++|$) )? (?P<rest>.*)"""
)
_TOML_HIDDEN = re.compile(
    rf"""\#.*|(?P<string>\"\"\"(?s:.*?)(?:\"{{3,5}}|\Z)|'''(?s:.*?)(?:'{{3,5}}|\Z)"""
    rf"""|{_DOUBLE}?|'[^'\n]*+'?)"""
)
_PROPERTY = re.compile(
    r"(?m)^[ \t]*+(?![#!])(?P<key>(?:[^\s=:\\]|\\.)++)[ \t]*+[=:]?[ \t]*+"
    r"(?P<value>(?:\\[\s\S]|.)*+)"
)
_TAG = re.compile(
    r"""(?x) <!--(?s:.*?)(?:-->|\Z) | <!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)
    | <(?P<closes>/)? (?P<tag>[^\W\d][\w:.-]*+) (?P<rest>(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+) >"""
)
_NAMING_ATTRIBUTE = re.compile(
    r"""\s(?:\w+:)?(?i:id|name|key|include)\s*=\s*["'](?:@\+?id/|\.)?([^"']+)["']"""
)
_NAMING_TAGS = ("artifactId", "id", "name")


def unquoted(written: str) -> str:
    is_quoted = len(written) > 1 and written[0] == written[-1] and written[0] in "\"'`"
    return written[1:-1] if is_quoted else written


def literals(text: str) -> list[Part]:
    """JSON, with or without comments, and the object and array literals of JavaScript and PHP."""
    parts: list[Part] = []
    around: list[Part | None] = []  # for each open bracket, the part that it belongs to
    counts = [0]  # the items so far, in each
    current: Part | None = None
    depth = 0

    def end_value(at: int) -> None:
        if current and not current.value:
            current.end += len(text[current.end : at].rstrip())

    for match in _LITERAL.finditer(text):
        mark = match["mark"]
        if match["sign"] and around and not current and depth < MOST_DEPTH:
            value = match["value"] or ""
            current = Part(unquoted(match["key"]), *match.span(), depth, value=value)
            parts.append(current)
            _name_item(around[-1], current)
        elif mark in ("{", "[", "("):
            if not current and around and around[-1] and mark != "(" and depth < MOST_DEPTH:
                current = Part(str(counts[-1]), *match.span(), depth, signature="-")
                parts.append(current)
                counts[-1] += 1
            around.append(current)
            counts.append(0)
            depth += current is not None
            current = None
        elif mark == ",":
            end_value(match.start())
            current = None
        elif mark and around:
            end_value(match.start())
            counts.pop()
            if current := around.pop():
                current.end = match.end()
                depth -= 1
        elif not mark and not match["key"] and current and not current.value:
            end_value(match.start())
            current.value = " "  # a comment ends the value
    for unclosed in filter(None, around):
        unclosed.end = len(text.rstrip())
    return parts


def json(text: str) -> list[Part]:
    """A list at the top is records, which have no keys worth an id."""
    return [] if text.lstrip().startswith("[") else literals(text)


def yaml(text: str) -> list[Part]:
    parts: list[Part] = []
    around: list[tuple[int, Part]] = []  # with twice their column; an item has one more
    counts: dict[int, int] = {}
    scalar: Part | None = None  # whose value may go on, in lines that are indented further
    end = 0

    def close(level: int) -> None:
        while around and around[-1][0] >= level:
            around.pop()[1].end = end

    def add(level: int, part: Part) -> Part:
        close(level)
        part.depth = len(around)
        if part.depth < MOST_DEPTH:
            parts.append(part)
        around.append((level, part))
        return part

    values: list[tuple[Part, int]] = []
    for line in _YAML_LINE.finditer(text):
        indent, dashes, key, rest = line.groups()
        if not (dashes or key or rest.strip()):
            continue
        if scalar and around and 2 * len(indent) > around[-1][0]:
            end = end if not (dashes or key) and rest.startswith("#") else line.end()
            continue
        if not (dashes or key):
            if rest.startswith(("---", "...")) and not indent:
                close(0)
                scalar = None
            elif not rest.startswith(("#", "{{", "{%")):
                end = line.end()
                if around and not scalar and 2 * len(indent) > around[-1][0]:
                    values.append((scalar := around[-1][1], line.start("rest")))
            continue
        if dashes:
            close(level := 2 * len(indent) + 1)
            owner = around[-1][1].start if around else -1
            counts[owner] = counts.get(owner, -1) + 1
            item = Part(str(counts[owner]), line.start("dashes"), 0, signature="-")
            scalar = add(level, item)
            if not key and rest.strip():
                parts[-1:] = [] if parts[-1] is item else parts[-1:]  # a plain value has no id
        if key:
            part = Part(unquoted(key.rstrip()), line.start("key"), 0, value=rest)
            scalar = add(2 * len(indent + dashes), part)
            _name_item(around[-2][1] if around[1:] else None, part)
        if re.fullmatch(r"(?:[&!]\S*\s*)*+(?:#.*)?", rest):
            scalar = None
        elif scalar and key:
            values.append((scalar, line.start("rest")))
        end = line.end()
    close(0)
    for part in parts:
        part.value = ""
    for part, start in values:
        part.value = text[start : part.end]
    return _with_documents(text, parts)


def _with_documents(text: str, parts: list[Part]) -> list[Part]:
    """Several Kubernetes objects in one file are each a part, such as `Service.web`."""
    if sum(not part.depth and part.name == "kind" for part in parts) < 2:
        return parts
    documents: list[list[Part]] = []
    for before, part in zip([None, *parts], parts, strict=False):
        if not before or (not part.depth and "\n---" in text[before.end : part.start]):
            documents.append([])
        documents[-1].append(part)
    found = []
    for own in documents:
        names = [
            next((unquoted(p.value) for p in own if (p.depth, p.name) == wanted), "")
            for wanted in ((0, "kind"), (1, "name"))
        ]
        name = ".".join(each for each in names if re.fullmatch(r"[\w.-]+", each)) or "document"
        found += [Part(name, own[0].start, max(part.end for part in own)), *own]
        for part in own:
            part.depth += 1
    return found


def _name_item(item: Part | None, key: Part) -> None:
    if item and item.signature == "-" and key.name in _NAMING_KEYS and key.value.strip():
        item.name = unquoted(key.value.partition(" #")[0].strip())
        item.signature = f"- {item.name}"


def toml(text: str) -> list[Part]:
    """Also INI files, whose values go on in indented lines."""
    code, parts = masked(text, _TOML_HIDDEN), list[Part]()
    table: Part | None = None
    brackets = 0
    for line in re.finditer(r"(?m)^[ \t]*+(\S.*)", code):
        written, start = line[1].rstrip(), line.start(1)
        end = start + len(written)
        is_table = re.fullmatch(r"\[\[?[^\[\],=]+\]\]?", written)
        if is_table and (not brackets or start == line.start()):
            parts.append(table := Part(_dotted(text[start:end].strip("[]")), start, end))
            table.signature, brackets = text[start:end], 0
            continue
        if not brackets and (key := re.match(r'([\w."-][\w." -]*+)=\s*', written)):
            name, value = _dotted(text[start : start + key.end(1)]), text[start + key.end() : end]
            parts.append(Part(name, start, end, int(table is not None), value=value))
        brackets = max(brackets + sum(map(written.count, "[{")) - sum(map(written.count, "]}")), 0)
        for part in filter(None, [table, *parts[-1:]]):
            part.end = end
    return parts


def _dotted(key: str) -> str:
    return re.sub(r"""["']""", "", key).strip()


def properties(text: str) -> list[Part]:
    return [
        Part(match["key"].replace("\\", ""), match.start("key"), match.end(), value=match["value"])
        for match in _PROPERTY.finditer(text)
    ]


def xml(text: str) -> list[Part]:
    """The elements under the root, each named by an attribute or a child, or else by its tag."""
    parts: list[Part] = []
    around: list[tuple[str, Part, int]] = []  # with the tag, and where the content starts
    for match in _TAG.finditer(text):
        if not (tag := match["tag"]):
            continue
        if not match["closes"]:
            named = _NAMING_ATTRIBUTE.search(match["rest"])
            name = unescape(named[1]) if named else tag.rpartition(":")[2]
            part = Part(
                name, *match.span(), len(around) - 1, signature=f"<{tag}> {name}" * bool(named)
            )
            if 0 <= part.depth < MOST_DEPTH:
                parts.append(part)
            if not match["rest"].endswith("/"):
                around.append((tag, part, match.end()))
        elif any(tag == each[0] for each in around[-MOST_DEPTH:]):
            while (closed := around.pop())[0] != tag:
                closed[1].end = line_end(text, closed[1].end)
            _, part, content = closed
            part.end = match.end()
            if part.depth < MOST_DEPTH:
                part.value = text[content : match.start()]
            is_a_name = tag in _NAMING_TAGS and re.fullmatch(r"[\w.-]+", part.value)
            if is_a_name and around and not (owner := around[-1][1]).signature:
                owner.name, owner.signature = part.value, f"<{around[-1][0]}> {part.value}"
    for _, unclosed, _ in around:
        unclosed.end = len(text.rstrip())
    return parts
