"""Finds the lines that have a task's identifiers, flags, file names or quoted text."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from context_aware.model.facts import Role, stem_of
from context_aware.search.ranking.task import Task, quoted_texts
from context_aware.search.texts.translations import is_translation
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import terms

_MOST_TEXTS = 40
_MOST_FILES, _MOST_FILES_IN_ALL = 40, 200  # that are read
_FEW_LINES = 10
_TOKEN = re.compile(
    r"""(?x) (?<![\w-]) (?:
      --[a-z][\w-]{2,60}                                      # a flag
    | [\w-]{2,60} \. (?:[a-z]{2,6}) (?![\w(]) (?!\.\w)        # perhaps a file's name
    | (?=\w{0,60}?(?:[^\W_]_[^\W_]|[a-z][A-Z])) \w{4,80}      # an identifier of several words
    )"""
)
_IDENTIFIER = re.compile(r"(?<!\w)(?=\w{0,60}?(?:[^\W_]_[^\W_]|[a-z][A-Z]))\w{4,80}")
_ASIDE = (Role.TEST, Role.TEST_SUPPORT, Role.DOCS, Role.EXAMPLE, Role.GENERATED, Role.VENDORED)


class Occurrences(NamedTuple):
    text: str
    lines: dict[str, list[int]]  # by path
    is_everywhere: bool  # False if those in tests, documents and the like were too many
    is_in_title: bool


def rare_occurrences(
    snapshot: Snapshot, read: Callable[[str], list[str]], task: Task
) -> Iterator[Occurrences]:
    """Of the texts that stand in few places. Those of the title come first, then the prose's."""
    texts = dict.fromkeys(text for part in (task.title, task.prose) for text in _texts(part))
    texts |= dict.fromkeys(quoted_texts(task.text[:20_000]))
    files_left = _MOST_FILES_IN_ALL
    for text in islice(texts, _MOST_TEXTS):
        if "." in text and len(snapshot.files_with_stem(stem_of(text))) > _FEW_LINES:
            continue  # such as `__init__.py`
        paths = snapshot.files_with(found) if (found := terms(text)) else []
        paths = [path for path in paths if not is_translation(snapshot, path)]
        main = [path for path in paths if snapshot.roles[path] not in _ASIDE]
        searched = paths if len(paths) <= _MOST_FILES else main
        if len(searched) > min(_MOST_FILES, files_left):
            continue
        files_left -= len(searched)
        lines = {path: own for path in searched if (own := _lines_with(read(path), text))}
        is_everywhere = searched is paths and _count(lines) <= _FEW_LINES
        if not is_everywhere:
            lines = {path: own for path, own in lines.items() if path in main}
        is_in_title = text in task.title
        # Outside the title, a name that only tests have is most often from the reporter's example.
        if 0 < _count(lines) <= _FEW_LINES and (is_in_title or not lines.keys().isdisjoint(main)):
            yield Occurrences(text, lines, is_everywhere, is_in_title)


def _texts(part: str) -> list[str]:
    part = part[:20_000]
    return [*quoted_texts(part), *_TOKEN.findall(part), *_IDENTIFIER.findall(part)]


def _lines_with(lines: list[str], text: str) -> list[int]:
    having = [(number, line) for number, line in enumerate(lines, 1) if text in line]
    whole = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)") if having else None
    return [number for number, line in having if whole and whole.search(line)]


def _count(lines: dict[str, list[int]]) -> int:
    return sum(map(len, lines.values()))
