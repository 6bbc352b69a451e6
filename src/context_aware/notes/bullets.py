"""The format of the notes file. It is users' data: docs/notes.md is the promise."""

import re
import sys
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

_START = re.compile(r"( {0,3})([-*+]|[0-9]{1,9}[.)])(?:[ \t\xa0]+|$)")
_RULE = re.compile(r" {0,3}([-*])(?:[ \t]*\1){2,}[ \t]*")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_FIELD = re.compile(r"[ \t]*[-*+][ \t]+(on|topic):[ \t]*(\S.*)", re.IGNORECASE)
_PASTED_FIELD = re.compile(r"[ \xa0]{2,}[-*+][ \xa0]+(?:on|topic):[ \xa0]*", re.IGNORECASE)
_OPENING = re.compile(r"<!-- note:[0-9a-f]{8} -->[ \t]*")
_CLOSING = re.compile(r"<!-- /note:[0-9a-f]{8} -->[ \t]*")
_CONFLICT = re.compile(r"([<>|=])\1{6,}(?: .*)?")
# What ends a paragraph in Markdown, beside a list item, a rule and a fence.
_OTHER_BLOCK = re.compile(r"#{1,6}(?:\s|$)|[>|]|<[!?]|</?[A-Za-z][\w-]*(?:\s[^<>]*)?>\s*$|___+\s*$")
_DIGEST = re.compile(r"\bcode:(\w+)")
_REFERENCE = re.compile(r"&#([0-9]{1,7});")
# What would be read as structure, or not survive an editor.
_UNSAFE = re.compile(
    r"&(?=#)|<(?=!--)|(?<=--)>|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff]|[^\S\n]$"
    r"|[-*+](?=[ \t]+(?:on|topic):)|\A[-*](?=[-* \t]*$)",
    re.IGNORECASE | re.MULTILINE,
)


class Tie(NamedTuple):
    id: str
    digest: str = ""  # of the code when the note was made; a person's tie has none


class Bullet(NamedTuple):
    text: str
    topic: str = ""
    ties: tuple[Tie, ...] = ()

    @property
    def id(self) -> str:
        """From the content, so that other writers cannot shift it as they would a position."""
        content = "\0".join([self.text, self.topic, *(tie.id for tie in self.ties)])
        return blake2b(content.encode(errors="replace"), digest_size=4).hexdigest()


def format_bullet(bullet: Bullet) -> list[str]:
    """A merge keeps one copy of the lines that two new notes share at their start or end.

    So those lines have the note's id. It stands in comments, which every version passes over.
    """
    first, *rest = _escaped(bullet.text).split("\n")
    rest += [f"- topic: {_escaped(bullet.topic)}"] if bullet.topic else []
    tag = f"note:{bullet.id}"
    for tie in bullet.ties:
        id_ = _escaped(tie.id).replace("`", "&#96;").replace("\n", "&#10;")
        rest.append(f"- on: `{id_}` <!-- code:{tie.digest} {tag} -->")
    lines = [f"- {first}", *(line and f"  {line}" for line in rest)]
    closing = [] if bullet.ties else [f"<!-- /{tag} -->"]
    return [f"<!-- {tag} -->", *lines, *closing] if rest else lines


def parse_bullets(lines: Sequence[str]) -> Iterator[tuple[Bullet, list[int]]]:
    """Each note, and the positions of its lines. Of a conflict, both sides are read."""
    markers = set(conflict_markers(lines))
    positions = [position for position in range(len(lines)) if position not in markers]
    for bullet, first, end in _parsed([_respaced(lines[position]) for position in positions]):
        yield bullet, positions[first:end]


def _respaced(line: str) -> str:
    """A field that was pasted from a web page has no-break spaces."""
    if "\xa0" not in line[:2] or not (head := _PASTED_FIELD.match(line)):
        return line
    return head[0].replace("\xa0", " ") + line[head.end() :]


def conflict_markers(lines: Sequence[str]) -> Iterator[int]:
    """Outside a conflict, a row of `=` underlines a heading."""
    is_inside = False
    for position, line in enumerate(lines):
        marker = _CONFLICT.fullmatch(line)
        if marker and (is_inside or (marker[1] in "<>" and " " in line)):
            is_inside = marker[1] != ">"
            yield position


def _parsed(lines: Sequence[str]) -> Iterator[tuple[Bullet, int, int]]:
    position, closers = 0, _closing_marks(lines)
    while position < len(lines):
        line = lines[position]
        if (start := _START.match(line)) and not _RULE.fullmatch(line):
            end = _end_of_bullet(lines, position, len(start[1]) + 2)
            indent = re.compile(rf"\A(?:\t| {{0,{start.end(2) + 1}}})")
            rest = [indent.sub("", each) for each in lines[position + 1 : end]]
            if (bullet := _bullet(line[start.end() :], rest)).text:
                is_opened = position > 0 and bool(_OPENING.fullmatch(lines[position - 1]))
                is_closed = end < len(lines) and bool(_CLOSING.fullmatch(lines[end]))
                yield bullet, position - is_opened, end + is_closed
            position = end
        else:
            position = _end_of_other(lines, position, closers.get(position))


def _end_of_bullet(lines: Sequence[str], first: int, indent: int) -> int:
    end = first + 1
    for position in range(end, len(lines)):
        if (line := lines[position]).strip():
            is_indented = line.startswith((" " * indent, "\t"))
            if not is_indented and not (position == end and _wraps(lines[position - 1], line)):
                break
            end = position + 1
    return end


def _wraps(above: str, line: str) -> bool:
    """Markdown lets a paragraph go on without indentation. A field has only one line."""
    if _START.match(line) or _is_block(line) or (_FIELD.fullmatch(above) and above[0] in " \t"):
        return False
    text = above[start.end() :] if (start := _START.match(above)) else above
    return bool(text.strip()) and not _is_block(text)


def _is_block(line: str) -> bool:
    line = line.lstrip()
    return bool(_RULE.fullmatch(line) or _FENCE.match(line) or _OTHER_BLOCK.match(line))


def _closing_marks(lines: Sequence[str]) -> dict[int, str]:
    """What closes each code block or comment, by its first line. Unclosed ones hide no notes."""
    marks, longest_later, is_comment_closed = {}, {"`": 0, "~": 0}, False
    for position in reversed(range(len(lines))):
        line = lines[position]
        is_comment_closed = is_comment_closed or _closes_comment(line)
        if (first := line[:1]) in longest_later:
            if (fence := _FENCE.match(line)) and len(fence[0]) <= longest_later[first]:
                marks[position] = fence[0]
            longest_later[first] = max(longest_later[first], len(line) - len(line.lstrip(first)))
        elif is_comment_closed and line.startswith("<!--"):
            marks[position] = "-->"
    return marks


def _end_of_other(lines: Sequence[str], first: int, mark: str | None) -> int:
    """Code blocks and comments hold no notes."""
    if mark is None:
        return first + 1
    if mark == "-->":
        return next(n for n in range(first, len(lines)) if _closes_comment(lines[n])) + 1
    return next(n for n in range(first + 1, len(lines)) if lines[n].startswith(mark)) + 1


def _closes_comment(line: str) -> bool:
    return "-->" in line and not any(each.fullmatch(line) for each in (_FIELD, _OPENING, _CLOSING))


def _bullet(first: str, rest: Sequence[str]) -> Bullet:
    text, topic, ties = [first], "", []
    for line in rest:
        field = _FIELD.fullmatch(line)
        if field and field[1].lower() == "on":
            id_, _, comment = field[2].partition("<!--")
            digest = _DIGEST.search(comment)
            ties.append(Tie(_unescaped(id_.strip().strip("`")), digest[1] if digest else ""))
        elif field and not topic:
            topic = _unescaped(field[2].strip())
        else:
            text.append(line.rstrip())
    text[0] = first.rstrip()
    return Bullet(_unescaped("\n".join(text).strip()), topic, tuple(ties))


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"&#{ord(match[0])};", text)


def _unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = int(match[1])
        return match[0] if code > sys.maxunicode or 0xD800 <= code <= 0xDFFF else chr(code)

    return _REFERENCE.sub(character, text)
