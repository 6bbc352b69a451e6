"""Reads a function's parameters and a call's arguments from the text, to tell if they fit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from context_aware.languages.lexical import SourceText

_FARTHEST = 5000  # characters in one list
_ANY_NUMBER = 10**6
# What may stand between a name and its list: type parameters, or `= async ` before an arrow.
_TO_PARAMETERS = re.compile(r"[?!]?\s*(?:<[^(){};]*>|\[[^(){};]*\]|=\s*(?:async|function|\s)*)?\(")
_TO_ARGUMENTS = re.compile(r"(?:<[^(){};\n]*>)?\(")
_MARKS = re.compile(r"->|=>|[()\[\]{},]|(?<=\w)<|>")
_DEFAULT = re.compile(r"(?<![=!<>])=(?![=>])")
_VARIADIC = re.compile(r"\.\.\.|^(?:vararg|params) ")
_RECEIVER = re.compile(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b(?!\.)")
_KEYWORD = {
    "python": r"(\w+)\s*=(?!=)",
    "kotlin": r"(\w+)\s*=(?!=)",
    **dict.fromkeys(("ruby", "php", "csharp", "swift", "dart"), r"(\w+):(?!:)"),
}
_NAME_COMES_LAST = ("php", "csharp", "java", "c", "cpp", "dart")
_BLOCK_MAY_FOLLOW = ("kotlin", "swift")


class Arguments(NamedTuple):
    positional: int
    keywords: tuple[str, ...]


class Parameter(NamedTuple):
    name: str
    is_required: bool
    is_positional: bool = True


class Parameters(NamedTuple):
    """Without the receiver."""

    listed: tuple[Parameter, ...]
    takes_more: bool = False
    takes_any_keyword: bool = False

    def misfit(self, call: Arguments) -> str:
        """What is wrong with a call; empty if it fits."""
        positional = [each for each in self.listed if each.is_positional]
        if call.positional > (_ANY_NUMBER if self.takes_more else len(positional)):
            return f"passes {call.positional} by position, but it takes {len(positional)}"
        names = {each.name for each in self.listed}
        if not self.takes_any_keyword and (unknown := [k for k in call.keywords if k not in names]):
            return f"passes `{unknown[0]}`, which it does not take"
        filled = positional[: call.positional]
        for each in self.listed:
            if each.name in call.keywords and each in filled:
                return f"passes `{each.name}` twice"
            if each.is_required and each not in filled and each.name not in call.keywords:
                return f"does not pass `{each.name}`"
        return ""


def parameters_of(source: SourceText, name: str, line: int) -> Parameters | None:
    """Of the function that is declared on a line. None if they cannot be read."""
    start, end = source.start_of(line), source.start_of(line + 1)
    for word in re.compile(rf"(?<!\w){re.escape(name)}(?!\w)").finditer(source.code, start, end):
        if opener := _TO_PARAMETERS.match(source.code, word.end()):
            texts = _split(source.code, opener.end())
            return None if texts is None else _parameters(source.language, texts)
    return (
        Parameters(()) if source.language == "ruby" and "," not in source.code[start:end] else None
    )


def _parameters(language: str, texts: list[str]) -> Parameters:
    if texts and (_RECEIVER.match(texts[0]) or texts == ["void"]):
        texts = texts[1:]
    listed, takes_more, takes_any_keyword, is_positional = [], False, False, True
    for text in texts:
        head = _DEFAULT.split(text, 1)[0].strip()
        if text.startswith("**"):
            takes_any_keyword = True
        elif text.startswith("*") and language in ("python", "ruby"):
            takes_more, is_positional = text != "*" or language == "ruby", False
        elif _VARIADIC.search(re.sub(r"\{.*\}", "", head, flags=re.DOTALL)):
            takes_more = True
        elif language == "ruby" and (keyword := re.match(r"(\w+):(.*)", text, re.DOTALL)):
            listed.append(Parameter(keyword[1], not keyword[2], is_positional=False))
        elif text != "/" and not (language == "ruby" and text.startswith("&")):
            is_optional = head != text or language == "javascript" or re.match(r"[\w ]+\?:", text)
            listed.append(Parameter(_name(language, head), not is_optional, is_positional))
    return Parameters(tuple(listed), takes_more, takes_any_keyword)


def _name(language: str, declaration: str) -> str:
    """As a caller would spell it."""
    is_first = language in ("go", "swift")
    before_type = declaration if language in _NAME_COMES_LAST else declaration.partition(":")[0]
    words: list[str] = re.findall(r"\w+", before_type) or ["_"]
    return words[0] if is_first else words[-1]


def arguments_at(source: SourceText, end_of_name: int) -> Arguments | None:
    """None if the name is not called there, or if the number of arguments cannot be told."""
    opener = _TO_ARGUMENTS.match(source.code, end_of_name)
    texts = _split(source.code, opener.end()) if opener else None
    if texts is None or any(t.startswith(("*", "...")) or t.endswith("...") for t in texts):
        return None
    if source.language in _BLOCK_MAY_FOLLOW:
        close = max((at for at, _ in _top_marks(source.code, end_of_name + 1)), default=0)
        if source.code[close + 1 : close + 3].strip().startswith("{"):
            return None
    if source.language == "ruby":
        texts = [each for each in texts if not each.startswith("&")]
    pattern = _KEYWORD.get(source.language, "(?!)")
    keywords = tuple(match[1] for each in texts if (match := re.match(pattern, each)))
    return Arguments(len(texts) - len(keywords), keywords)


def _split(code: str, start: int) -> list[str] | None:
    """The items of the list whose bracket ends at `start`."""
    items = []
    for position, mark in _top_marks(code, start):
        items.append(code[start:position].replace("\x01", "").strip())
        start = position + 1
        if mark == ")":
            return list(filter(None, items))
    return None


def _top_marks(code: str, start: int) -> Iterator[tuple[int, str]]:
    """The list's own commas, and its closing bracket."""
    opened: list[str] = []
    for match in _MARKS.finditer(code, start, start + _FARTHEST):
        mark = match[0]
        if mark in "([{<":
            opened.append(mark)
        elif mark == ">" and opened[-1:] == ["<"]:
            opened.pop()
        elif mark == "," and not opened:
            yield match.start(), mark
        elif mark in ")]}":
            if "<" in opened[-1:]:
                return  # it was a comparison, so the commas since then are in doubt
            if not opened:
                yield match.start(), mark
                return
            opened.pop()


def is_abstract(signature: str, decorators: tuple[str, ...]) -> bool:
    """True for a method or a type that is declared so, and for an interface."""
    words = re.compile(r"\b(?:abstract|interface|protocol|trait)\b|\bABC|\bProtocol\b")
    is_pure = signature.rstrip("; ").endswith("= 0")
    return is_pure or bool(words.search(signature)) or any("abstract" in e for e in decorators)
