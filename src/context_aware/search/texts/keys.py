"""Finds the translation keys whose text a screen shows."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from context_aware.languages.formats.catalogues import Catalogue, catalogue_of
from context_aware.languages.formats.wording import BLANK, is_filled_in, words_of
from context_aware.model.facts import Message, Role
from context_aware.repo.files.reading import UnreadableError, read_bytes
from context_aware.search.texts.translations import catalogue_at, originals
from context_aware.search.texts.uses import Finder
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import terms

_LEAST_WORDS = 3  # of a part of a message, and of a message that a title has without quotes
_MOST_CATALOGUES, _MOST_TRANSLATIONS = 300, 3


class Key(NamedTuple):
    path: str
    catalogue: Catalogue
    name: str
    line: int


def keys_for(finder: Finder, text: str, *, in_any_language: bool) -> list[Key]:
    """Those whose text is this one; or else is so with its placeholders filled in, or has it."""
    snapshot, shown = finder.snapshot, words_of(text)
    if not shown:
        return []
    found = _matching(_messages(snapshot, text), shown)
    if not found and in_any_language:
        found = _matching(_translated(finder, text), shown)
    # Of `Save` and `SAVE`, the one that was asked for is first.
    return sorted(found, key=lambda key: not _has_case(finder, key, text))


def keys_within(snapshot: Snapshot, sentence: str) -> list[Key]:
    """Those of the longest text that stands in a sentence."""
    said = f" {words_of(sentence)} "
    found = [
        (len(each.text), _key(path, catalogue, each))
        for path, catalogue, messages in _messages(snapshot, sentence)
        for each in messages
        if each.text in said
        and each.text.count(" ") + 1 >= _LEAST_WORDS
        and f" {each.text} " in said
    ]
    longest = max((length for length, _ in found), default=0)
    return list(dict.fromkeys(key for length, key in found if length == longest))


def keys_between(snapshot: Snapshot, path: str, first: int, last: int) -> list[Key]:
    """On these lines of a file, if it is a catalogue."""
    if not (catalogue := catalogue_at(snapshot, path)):
        return []
    own = (each for each in snapshot.outline(path).messages if first <= each.line <= last)
    return list({each.key: _key(path, catalogue, each) for each in own}.values())


_Messages = Iterable[tuple[str, Catalogue, list[Message]]]


def _key(path: str, catalogue: Catalogue, message: Message) -> Key:
    return Key(path, catalogue, message.key, message.line)


def _has_case(finder: Finder, key: Key, text: str) -> bool:
    if not finder.snapshot.entry(key.path).has_text:
        return False
    return text in finder.lines(key.path)[key.line - 1]


def _messages(snapshot: Snapshot, text: str) -> _Messages:
    catalogues = originals(snapshot)
    paths = list(catalogues)
    if len(paths) > _MOST_CATALOGUES:
        rarest = sorted(
            filter(snapshot.frequency, set(terms(text))), key=lambda t: (snapshot.frequency(t), t)
        )
        having = (path for term in rarest[:3] for path in snapshot.files_with([term]))
        paths = [path for path in dict.fromkeys(having) if path in catalogues][:_MOST_CATALOGUES]
    return [(path, catalogues[path], snapshot.outline(path).messages) for path in paths]


def _matching(catalogues: _Messages, shown: str) -> list[Key]:
    is_long = shown.count(" ") + 1 >= _LEAST_WORDS or (len(shown) > 5 and not shown.isascii())
    by_fit: dict[tuple[int, int], list[Key]] = {}
    for path, catalogue, messages in catalogues:
        for each in messages:
            if each.text == shown:
                fit = (3, 0)
            elif BLANK in each.text and is_filled_in(each.text, shown):
                fit = (2, len(each.text.replace(BLANK, "").replace(" ", "")))
            elif is_long and shown in each.text:
                fit = (1, 0)
            else:
                continue
            by_fit.setdefault(fit, []).append(_key(path, catalogue, each))
    return list(dict.fromkeys(by_fit[max(by_fit)])) if by_fit else []


def _translated(finder: Finder, text: str) -> Iterator[tuple[str, Catalogue, list[Message]]]:
    """The translations that may have a text. Their messages are not stored, so these are read."""
    snapshot = finder.snapshot
    words = [word for word in terms(text) if not word.isdigit()]
    having = snapshot.files_with(words) if words else []
    known = list(filter(snapshot.frequency, words))
    if not having and 0 < len(words) - len(known) <= len(known):  # the rest may fill placeholders
        having = snapshot.files_with(known)
    candidates = [
        (path, catalogue)
        for path in having
        if (catalogue := catalogue_at(snapshot, path))
        and (not catalogue.is_original or path.endswith(".xcstrings"))
    ]
    sources = [(p, each, finder.text(p)) for p, each in candidates[:_MOST_TRANSLATIONS]]
    is_foreign = not having and len(known) < len(words)
    for path, catalogue, source in _gettext_with(finder, text) if is_foreign else sources:
        from context_aware.languages.formats.messages import translated_messages

        yield path, catalogue, translated_messages(path, catalogue, source)


def _gettext_with(finder: Finder, text: str) -> Iterator[tuple[str, Catalogue, str]]:
    """Translations in gettext are not indexed. They are scanned for words that no file has."""
    words = [word.encode() for word in re.findall(r"[^\W\d]+", text)]
    roles, found = finder.snapshot.roles, 0
    for path in sorted(p for p, role in roles.items() if role is Role.LISTED and p.endswith(".po")):
        try:
            data = read_bytes(finder.root, path, is_just_listed=True)
        except UnreadableError:
            continue
        if words and all(word in data for word in words) and (catalogue := catalogue_of(path)):
            yield path, catalogue, data.decode(errors="replace").replace("\r\n", "\n")
            if (found := found + 1) == _MOST_TRANSLATIONS:
                return
