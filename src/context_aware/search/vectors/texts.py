"""Chooses what is embedded, and the text that stands for each symbol."""

import posixpath
import re
from collections import defaultdict
from functools import cache

from context_aware.indexing.fingerprint import code_checksum
from context_aware.model.facts import FileEntry, Role, Symbol
from context_aware.store.snapshot import Snapshot

_ROLES_IN_ORDER = (Role.SOURCE, Role.EXAMPLE, Role.TEST_SUPPORT, Role.TEST)
_MODULE_LIKE_LINES = 300  # the functions inside a longer one count on their own
_PATH_PARTS = 3
_MOST_LINES, _LONGEST_LINE = 80, 300
_MOST_BODY_WORDS, _LONGEST_TEXT = 50, 600
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


def embedded_files(snapshot: Snapshot) -> list[FileEntry]:
    """Source first, so that a run that is cut short has done the most useful part."""
    entries = [e for e in snapshot.entries() if e.language and e.role in _ROLES_IN_ORDER]
    return sorted(entries, key=lambda entry: _ROLES_IN_ORDER.index(entry.role))


def embedded_positions(symbols: list[Symbol]) -> list[int]:
    def stands_alone(symbol: Symbol) -> bool:
        parent = symbols[symbol.parent]
        return not symbol.is_local or parent.end_line - parent.start_line > _MODULE_LIKE_LINES

    return [n for n, each in enumerate(symbols) if each.kind != "variable" and stands_alone(each)]


def symbol_texts(path: str, symbols: list[Symbol], lines: list[str]) -> dict[int, str]:
    """By position. A text has no line numbers, so it survives edits elsewhere in the file."""
    positions = embedded_positions(symbols)
    members = defaultdict(list)
    for position in positions:
        members[symbols[position].parent].append(symbols[position])
    place = _words(" ".join(posixpath.splitext(path)[0].split("/")[-_PATH_PARTS:]))
    return {n: _text(symbols[n], members[n], place, lines) for n in positions}


def _text(symbol: Symbol, members: list[Symbol], place: list[str], lines: list[str]) -> str:
    """Plain words, each once: punctuation and repeats take the model's time and say little."""
    end = members[0].start_line - 1 if members else symbol.end_line
    own = lines[symbol.start_line - 1 : min(end, symbol.start_line + _MOST_LINES)]
    body = [line[:_LONGEST_LINE] for line in own] + [each.short_name for each in members]
    name = _words(symbol.name)
    said = {*name, *_words(symbol.doc)}
    rest = [word for word in dict.fromkeys(_words(" ".join(body))) if word not in said]
    parts = (name, [symbol.doc.rstrip(".")], place, rest[:_MOST_BODY_WORDS])
    return ". ".join(filter(None, map(" ".join, parts)))[:_LONGEST_TEXT] or symbol.name


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


@cache
def code_version() -> bytes:
    """Changes with the code that decides a file's symbols and their texts."""
    return code_checksum("search/vectors/texts.py", "languages").to_bytes(4)
