"""Reads the surroundings of a word from a file's text, with no parser.

The index knows what a name refers to. This tells the rest: whether the word is in a comment, is
assigned to or is part of a type, and where its statement ends. Positions count characters.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import Literal

from context_aware.languages import language_named

Place = Literal["code", "string", "comment"]

_SAME_SYNTAX = {"notebook": "python", "astro": "svelte", "html": "vue"}
_WITH_TEMPLATES = ("vue", "svelte")
_RENDERED = ("blade", "erb", "gotemplate", "jinja", "razor", "thymeleaf")
_SCRIPTS = ("typescript", "javascript", *_WITH_TEMPLATES)
_IN_COMMENT, _IN_STRING = "\x01", "\x02"
_QUOTES = "\"'`"
_FARTHEST = 20_000  # characters that a search for a bracket covers
_NEAR = 300

_SLASHES = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_HASH = r"\#(?![\[{])[^\n]*"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"
_COMMENTS = {
    "python": r"\#[^\n]*",
    "ruby": rf"{_HASH}|=begin\b(?s:.*?)(?:\n=end|\Z)",
    "php": f"{_SLASHES}|{_HASH}",
    "vue": f"{_SLASHES}|{_MARKUP}",
    "svelte": f"{_SLASHES}|{_MARKUP}",
    "elixir": _HASH,
    "lua": r"--\[=*\[(?s:.*?)(?:\]=*\]|\Z)|--[^\n]*",
    "blade": r"\{\{--(?s:.*?)(?:--\}\}|\Z)",
    "erb": r"<%\#(?s:.*?)(?:%>|\Z)",
    "gotemplate": r"\{\{-? ?/\*(?s:.*?)(?:\*/|\Z)",
    "jinja": r"\{\#(?s:.*?)(?:\#\}|\Z)",
    "razor": r"@\*(?s:.*?)(?:\*@|\Z)",
    "thymeleaf": _MARKUP,
}
_DOUBLE = r'"""[^"]*+(?:"(?!"")[^"]*+)*+"""|"[^"\\\n]*+(?:\\(?s:.)[^"\\\n]*+)*+"'
_SINGLE = r"'[^'\\\n]*+(?:\\.[^'\\\n]*+)*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_SCRIPT_STRINGS = rf"{_DOUBLE}|{_SINGLE}|`[^`\\]*+(?:\\(?s:.)[^`\\]*+)*+`"
_STRINGS = {
    "python": rf"'''(?s:.*?)'''|{_DOUBLE}|{_SINGLE}",
    "ruby": f"{_DOUBLE}|{_SINGLE}",
    "php": f"{_DOUBLE}|{_SINGLE}",
    "go": f"{_DOUBLE}|{_CHARACTER}|`[^`]*`",
    **dict.fromkeys(_SCRIPTS, _SCRIPT_STRINGS),
    **dict.fromkeys(("dart", "elixir", "lua"), f"{_DOUBLE}|{_SINGLE}"),
    **dict.fromkeys(_RENDERED, "(?!)"),  # their quotes are the markup's
}
# In the other languages, a class's bare name is a type wherever it stands.
_CLASSES_ARE_VALUES = ("python", "ruby", *_SCRIPTS)

_WORD_CHARACTER = re.compile(r"\w")
_AS_CODE = re.compile(r"[.`#:>]\w|\W?\w+[(`]")
_MAY_START_PROSE = re.compile("[\"'`/#]")
_BRACKET = re.compile(r"[()\[\]{}]")
_BRACKET_OR_END = re.compile(r"[()\[\]{}\n;]")
_INTERPOLATED = re.compile(r"""(?:\{|\\\()[^{}"'\n]*$""")
_IN_A_TAG = re.compile(r"(?:\{[{%!]|<%|[$*]\{)(?:(?!\}|%>).)*$|@[\w.()]*$|@\w+ ?\([^<]*$")
_DIRECTIVE = re.compile(r"(?:[:@#]|\bv-)[\w.-]+=$")
_ASSIGNED = re.compile(r"[ \t]*(?:(?:[-+*/%&|^.]|\*\*|//|<<|>>>?|&&|\|\||\?\?)?=(?![=>~])|\+\+|--)")
_ANNOTATED_AND_ASSIGNED = re.compile(r"[ \t]*:[^=\n]+=(?!=)")
_OTHER_TARGETS = re.compile(r"(?:[ \t]*,[ \t]*[\w.$>*\[\]-]+)+[ \t]*=(?![=>])")
_CHANGED_BY_PREFIX = re.compile(r"(?:\+\+|--|\bdel |\bdelete |\bunset\()(?:[\w$]+(?:\.|->))*\$?$")
_STARTS_A_LITERAL = re.compile(r"(?:[=(,:\[?]\s*|\b(?:return|import|export|type)\s*|[\w\]])$")
_GOES_ON = re.compile(r"(?:[\\=.+|&?]|=>|->)[ \t\x01]*$")
_ENDS_ALL_THE_SAME = re.compile(r"(?:\.\.\.|\+\+|[\w)]\?|\|\w[\w, ]*\|)\s*$")
_CONTINUES = re.compile(r"[ \t]*(?:\??\.(?!\.)|\??->|&\.|&&|\|\||[?:] )")
_IN_A_TYPE = r"""[\w\s.,|&\[\]<>"']*$"""
_ONLY_TYPES = re.compile(r"""(?!\s*(?:return|if|assert|for)\b)[\w\s.,|\[\]"']*""")
_PYTHON_ANNOTATION = re.compile(
    rf"(?:->|^\s*[\w.]+\s*:|[(,]\s*\**\w+\s*:|^\s*class \w+\(){_IN_A_TYPE}"
)
_ANNOTATIONS = {
    "ruby": r"^\s*class [\w:]+\s*<\s*[\w:]*$",
    "javascript": r"\bextends\s+[\w.]*$",
}
_TYPESCRIPT_ANNOTATION = rf"(?:[\w)?]:|\w<|\b(?:as|extends|implements|satisfies|is) ){_IN_A_TYPE}"


@cache
def _prose(language: str) -> re.Pattern[str]:
    strings = _STRINGS.get(language, f"{_DOUBLE}|{_CHARACTER}")
    return re.compile(f"{_COMMENTS.get(language, _SLASHES)}|{strings}")


def _marks(match: re.Match[str]) -> str:
    return (_IN_STRING if match[0][0] in _QUOTES else _IN_COMMENT) * len(match[0])


def _unclosed(backwards: str, start: int) -> int | None:
    """How far from `start` a text that is read backwards has a bracket that is still open."""
    depth = 0
    for match in _BRACKET.finditer(backwards, start, start + _FARTHEST):
        depth += 1 if match[0] in ")]}" else -1
        if depth < 0:
            return match.end() - start
    return None


def declares_only_a_type(signature: str) -> bool:
    """True for an interface or an alias, which is no value."""
    return bool(re.match(r"(?:\w+ )*(?:interface|type) ", signature))


_REWRITTEN = ("kotlin", "swift")  # some of their lines change in length before they are parsed


class SourceText:
    """`language` is empty for a file that is not parsed."""

    def __init__(self, language: str, text: str) -> None:
        self.language = _SAME_SYNTAX.get(language, language)
        self.text = text
        self._prose_spans: list[tuple[int, int]] = []
        self._is_rewritten = language in _REWRITTEN

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map((1).__add__, map(len, self.lines)))]

    @cached_property
    def _byte_starts(self) -> list[int]:
        return [0, *accumulate(map((1).__add__, map(len, self.text.encode().split(b"\n"))))]

    @cached_property
    def code(self) -> str:
        """The text with each character of its comments and strings replaced by a mark."""
        return self._masked(self.text)

    def _masked(self, text: str) -> str:
        return _prose(self.language).sub(_marks, text) if self.language else text

    def _prose_around(self, position: int) -> int | None:
        """The start of the comment or string at a position. The text is read only that far."""
        spans = self._prose_spans
        while (not spans or spans[-1][1] <= position) and (match := next(self._unread, None)):
            spans.append(match.span())
        at = bisect_right(spans, (position, len(self.text))) - 1
        return spans[at][0] if at >= 0 and position < spans[at][1] else None

    @cached_property
    def _unread(self) -> Iterator[re.Match[str]]:
        return _prose(self.language).finditer(self.text) if self.language else iter(())

    def line_at(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def start_of(self, line: int) -> int:
        return self._starts[min(max(line, 1), len(self._starts)) - 1]

    @cached_property
    def _parsed_starts(self) -> list[int]:
        """The offsets of the lines in the text that was parsed."""
        parsed = language_named(self.language).prepare(self.text.encode())
        return [0, *accumulate(len(line) + 1 for line in parsed.split(b"\n"))]

    def position_of(self, offset: int) -> int:
        """Of a byte offset, as the index has them."""
        if self._is_rewritten:
            starts = self._parsed_starts
            row = min(bisect_right(starts, offset), len(self.lines)) - 1
            offset = min(
                self._byte_starts[row] + offset - starts[row], self._byte_starts[row + 1] - 1
            )
        if self.text.isascii():
            return min(offset, len(self.text))
        row = min(bisect_right(self._byte_starts, offset), len(self.lines)) - 1
        head = self.lines[row].encode()[: offset - self._byte_starts[row]]
        return self._starts[row] + len(head.decode(errors="ignore"))

    def place_of(self, position: int) -> Place:
        if (start := self._prose_around(position)) is None:
            return "code"
        if self.text[start] not in _QUOTES:
            return "comment"
        if self.language == "python" and self.text.startswith(('"""', "'''"), start):
            if self._before(start).strip() in ("", "r"):
                return "comment"
        elif self.language in _WITH_TEMPLATES and _DIRECTIVE.search(self._before(start)):
            return "code"
        inside = self.text[max(start, position - _NEAR) : position]
        return "code" if _INTERPOLATED.search(inside) else "string"

    def has_word_at(self, start: int, word: str) -> bool:
        if not self.text.startswith(word, start):
            return False
        end = start + len(word)
        beside = self.text[max(start - 1, 0) : start] + self.text[end : end + 1]
        return not _WORD_CHARACTER.search(beside)

    def _words(self, word: str, start: int, end: int) -> Iterator[int]:
        """Without a pattern, since a reply may look for hundreds of names once each."""
        while (start := self.text.find(word, start, end)) >= 0:
            if self.has_word_at(start, word):
                yield start
            start += 1

    def in_chain(self, start: int, word: str, skipped: int = 0) -> int | None:
        """Where the chain at `start` has a word, outside the arguments of its calls if it can."""
        if self.language in (*_WITH_TEMPLATES, *_RENDERED):
            # Markup has no statements, so a chain would never seem to end.
            here = list(self._words(word, start, self.start_of(self.line_at(start) + 1)))
            if here or self.language in _RENDERED:
                return next(iter(here[skipped:]), None)
        inner, depth, read = None, 0, start
        for found in self._words(word, start, start + _FARTHEST):
            between = self.text[read:found]
            if _MAY_START_PROSE.search(between):
                code = self._masked(between + self._after(found))
                if code[len(between)] in (_IN_STRING, _IN_COMMENT):
                    continue
                between = code[: len(between)]
            depth += sum(map(between.count, "([{")) - sum(map(between.count, ")]}"))
            read = found
            if depth > 0:
                inner = read if inner is None else inner
            elif skipped:
                skipped -= 1
            elif self._is_one_chain(start, read):
                return read
            else:
                break
        return inner if inner is not None and self._is_one_chain(start, inner) else None

    def _is_one_chain(self, start: int, end: int) -> bool:
        if self.text.find("\n", start, end) < 0:
            return True
        between = self._masked(self.text[start:end])
        return self.is_member(end) and (";" not in between or "{" in between)

    def is_member(self, start: int) -> bool:
        """True after a dot or the like."""
        head = self.text[max(start - _NEAR, 0) : start].removesuffix("$")
        if head.endswith(("::", "->", "@")):
            return True
        return head.rstrip().endswith(".") and not head.rstrip().endswith("...")

    def looks_like_code(self, start: int) -> bool:
        """True for a word in prose that is quoted, qualified or called."""
        return bool(_AS_CODE.match(self.text, max(start - 1, 0)))

    def is_variable_by_sign(self, start: int) -> bool:
        """True where the spelling alone says that it is a local variable."""
        before = self._before(start)
        if self.language != "php" or not before.endswith("$") or before.endswith("::$"):
            return False
        return not re.search(r"\b(?:public|protected|private|var|readonly)\b[^(),=]*$", before)

    def is_label(self, start: int, end: int) -> bool:
        """True for a key or a keyword argument, which may name a member of anything."""
        after = self._after(end).lstrip()
        if self.language == "ruby" and self._before(start).endswith(":"):
            return True
        if after.startswith(":") and not after.startswith((":=", "::")):
            return self.language == "ruby" or self._is_listed(start)
        if not after.startswith("=") or after.startswith(("==", "=>")):
            return False
        is_attribute = self.text.startswith(('="', "={"), end)
        return is_attribute or self._is_listed(start)

    def is_shorthand(self, start: int, end: int) -> bool:
        """True in `{ a, name }`, where one word is both a variable and a member."""
        if self.language not in _SCRIPTS or not self._is_listed(start):
            return False
        after = self._masked(self.text[end : end + _NEAR]).lstrip(" \t\n" + _IN_COMMENT)
        is_alone = after.startswith((",", "}", "=")) and not after.startswith(("==", "=>"))
        is_jsx = self.text.endswith(("={", ">{", "${"), 0, start) and self.text.startswith("}", end)
        opener = self._opener(start) if is_alone and not is_jsx else None
        return opener is not None and self.text[opener] == "{"

    def is_assigned(self, start: int, end: int) -> bool:
        before, after = self._before(start), self._after(end)
        if _ASSIGNED.match(after):
            return True
        if _CHANGED_BY_PREFIX.search(before) and not after.startswith((".", "[", "->")):
            return True
        if not re.fullmatch(r"[\w\s.,$>*-]*", before):
            return False
        is_annotated = self.language == "python" and re.fullmatch(r"\s*[\w.]*", before)
        return bool(
            _OTHER_TARGETS.match(after) or (is_annotated and _ANNOTATED_AND_ASSIGNED.match(after))
        )

    def is_in_type(self, start: int, end: int, is_class: bool) -> bool:
        """True in an annotation, a declared type or a list of supertypes."""
        after = self._after(end)
        if is_class and after.startswith((".", "::", "->")):
            return False
        if self.language not in _CLASSES_ARE_VALUES:
            return is_class
        if self.language == "python":
            return self._is_annotation(start)
        annotation = _ANNOTATIONS.get(self.language, _TYPESCRIPT_ANNOTATION)
        return is_class and bool(re.search(annotation, self._before(start)))

    def _is_annotation(self, start: int) -> bool:
        """An annotation may go on over lines, inside its square brackets."""
        while not _PYTHON_ANNOTATION.search(before := self._before(start)):
            opener = self._near_opener(start) if _ONLY_TYPES.fullmatch(before) else None
            if opener is None or self.text[opener] != "[":
                return False
            start = opener
        if re.match(r"\s*(?:else|try|finally|except|lambda)\s*:", before):
            return False
        opener = None if "->" in before or "def " in before else self._near_opener(start)
        return opener is None or self.text[opener] != "{"  # which would make it a key's value

    def _near_opener(self, position: int) -> int | None:
        """Like `_opener`, but quick: it looks only a little way back, and also into strings."""
        distance = _unclosed(self.text[max(position - _NEAR, 0) : position][::-1], 0)
        return None if distance is None else position - distance

    def statement_at(self, position: int) -> tuple[int, int]:
        """The start and the end of all its lines, less the block that it may open."""
        if not self.language or self.place_of(position) == "comment":
            line = self.line_at(position)
            return self.start_of(line), self.start_of(line + 1) - 1
        code, start = self.code, position
        while True:
            if (opener := self._opener(start)) is not None and not self._opens_block(opener):
                start = opener
                continue
            start = code.rfind("\n", 0, start) + 1
            is_first = opener is not None and opener >= start
            if is_first or not start or position - start > _FARTHEST or not self._joins(start - 1):
                break
            start -= 1
        depth = 0
        for match in _BRACKET_OR_END.finditer(code, start, position + _FARTHEST):
            at, sign = match.start(), match[0]
            if sign in "([" or (sign == "{" and (depth > 0 or not self._opens_block(at))):
                depth += 1
            elif sign in ")]}":
                depth = max(depth - 1, 0)
            elif sign == "\n" and at >= position and not depth and not self._joins(at):
                return start, at
        return start, position + _FARTHEST

    def _joins(self, newline: int) -> bool:
        """True if the statement goes on after this line's end."""
        line = self.code[max(self.code.rfind("\n", 0, newline) + 1, newline - _NEAR) : newline]
        if self.language == "ruby" and line.rstrip(" " + _IN_COMMENT).endswith(","):
            return True
        is_open = _GOES_ON.search(line) and not _ENDS_ALL_THE_SAME.search(line)
        return bool(is_open or _CONTINUES.match(self.code, newline + 1))

    def _opens_block(self, opener: int) -> bool:
        if self.code[opener] != "{" or self.language == "python":
            return False
        return not _STARTS_A_LITERAL.search(self.code[max(opener - 40, 0) : opener])

    def _opener(self, position: int) -> int | None:
        """The innermost bracket that is open at a position."""
        distance = _unclosed(self._reversed, len(self.code) - position)
        return None if distance is None else position - distance

    @cached_property
    def _reversed(self) -> str:
        return self.code[::-1]

    def _is_listed(self, start: int) -> bool:
        # Only a comment or a line's start can stand between the word and the mark.
        before = self._before(start).rstrip()
        if not before or before.endswith("*/"):
            before = self.code[max(start - _FARTHEST, 0) : start].rstrip(" \t\n" + _IN_COMMENT)
        return before.endswith(("(", "{", ","))

    def _before(self, position: int) -> str:
        return self.text[max(position - _NEAR, 0) : position].rpartition("\n")[2]

    def _after(self, position: int) -> str:
        return self.text[position : position + _NEAR].partition("\n")[0]
