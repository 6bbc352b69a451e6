"""The messages of a translation catalogue: each key with its text."""

import html
import json
import re
from collections.abc import Iterator

from context_aware.languages.formats import keys
from context_aware.languages.formats.catalogues import Catalogue
from context_aware.languages.formats.parts import Lines, Part, symbols_of, within
from context_aware.languages.formats.wording import wordings
from context_aware.model.facts import Message, Outline

_MOST_KEYS, _LONGEST_TEXT = 20_000, 2000
_QUOTED = r'"(?:[^"\\]++|\\[\s\S])*+"'
_ESCAPE = re.compile(r"\\(?:[uU]([0-9a-fA-F]{4})|([\s\S]))")

_Found = tuple[list[Part], list[tuple[str, str, int]]]  # each key and text, with its offset


def catalogue_outline(path: str, catalogue: Catalogue, text: str) -> Outline:
    if not catalogue.is_original:
        return Outline(doc=f"a translation ({catalogue.locale}), whose keys have no ids")
    parts, found = _read(path, catalogue, text)
    lines = Lines(text)
    parts, remark = within(parts, _MOST_KEYS)
    return Outline(
        symbols_of(parts, lines, ("\0",), has_docs=False),
        doc=remark,
        messages=_messages(found[:_MOST_KEYS], lines),
    )


def translated_messages(path: str, catalogue: Catalogue, text: str) -> list[Message]:
    """Those that the index does not hold."""
    if path.endswith(".xcstrings"):
        return _messages(_string_catalog(text, all_languages=True)[1], Lines(text))
    return _messages(_read(path, catalogue, text)[1], Lines(text))


def _messages(found: list[tuple[str, str, int]], lines: Lines) -> list[Message]:
    return [
        Message(key, wording, lines.at(offset))
        for key, text, offset in found
        for wording in wordings(text[:_LONGEST_TEXT])
    ]


def _read(path: str, catalogue: Catalogue, text: str) -> _Found:
    suffix = path.rpartition(".")[2]
    if suffix == "xcstrings":
        return _string_catalog(text)
    if suffix in ("po", "pot"):
        return _gettext(text)
    readers = {"yaml": keys.yaml, "yml": keys.yaml, "toml": keys.toml, "strings": _strings}
    readers |= {"properties": keys.properties, "xml": keys.xml, "resx": keys.xml}
    parts = readers.get(suffix, keys.literals)(text)
    is_xml = suffix in ("xml", "resx")
    found, names = [], list[str]()
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        names[part.depth :] = [part.name]
        is_leaf = not following or following.depth <= part.depth
        if is_xml and not part.depth:
            values = re.findall(
                r"(?s)<(?:item|value)\b[^<>]*>(.*?)(?:</(?:item|value)>|\Z)", part.value
            )
            texts = [re.sub(r"<!\[CDATA\[|\]\]>", "", each) for each in values or [part.value]]
        elif is_xml or not is_leaf or names[0].startswith("@"):
            continue
        elif part.value.strip():
            texts = [re.sub(r"^[|>][-+]?\n", "", part.value)]
        else:  # perhaps a list of plural forms
            texts = re.findall(_QUOTED, text[part.start : part.end])[1:]
        key = ".".join(names).removeprefix(f"{catalogue.locale}.")
        found += [(key, _plain(each), part.start) for each in texts]
    return [part for part in parts if not (is_xml and part.depth)], found


def unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        if match[1]:
            return chr(int(match[1], 16)).encode(errors="ignore").decode()
        return " " if match[2] in "nrt" else match[2]

    return _ESCAPE.sub(character, text)


def _plain(written: str) -> str:
    return html.unescape(unescaped(keys.unquoted(written.strip())))


def _strings(text: str) -> list[Part]:
    """Apple's `"key" = "text";`."""
    quoted = r'"(?:[^"\\\n]++|\\.)*+"'
    pairs = re.finditer(rf"(?m)^[ \t]*+({quoted}|\w++)\s*+=\s*+({_QUOTED})", text)
    return [Part(_plain(each[1]), each.start(1), each.end(), value=each[2]) for each in pairs]


def _gettext(text: str) -> _Found:
    parts, found = [], []
    pieces = r'(?:\s*+"(?:[^"\\\n]++|\\.)*+")++'
    for entry in re.finditer(rf"(?m)^msgid{pieces}(?:\nmsg(?:str|id_plural)\S*{pieces})*+", text):
        key, *others = (
            _plain(f'"{"".join(each[1:-1] for each in re.findall(_QUOTED, written))}"')
            for written in re.findall(pieces, entry[0])
        )
        if key:
            parts.append(Part(re.sub(r"\W+", " ", key), *entry.span(), signature=key))
            found += [(key, each, entry.start()) for each in dict.fromkeys([key, *others])]
    return parts, found


def _string_catalog(text: str, *, all_languages: bool = False) -> _Found:
    """Xcode's one file for all languages. It has megabytes, so only its keys are scanned for."""
    try:
        catalog = json.loads(text)
        strings, language = dict(catalog["strings"]), str(catalog.get("sourceLanguage", "en"))
    except (ValueError, LookupError, TypeError, RecursionError):
        return [], []
    parts, found = [], []
    indent = re.search(r'"strings" ?: \{\n([ \t]+)', text)
    entries = (
        rf"\n{indent[1]}({_QUOTED}) ?: \{{(?:\n(?:{indent[1]}[ \t].*)?)*+\}}?" if indent else "(?!)"
    )
    for entry in re.finditer(entries, text):
        key = _plain(entry[1])
        own = strings.get(key)
        languages = own.get("localizations") if isinstance(own, dict) else None
        languages = languages if isinstance(languages, dict) else {}
        parts.append(Part(key, entry.start(1), entry.end() + 1))
        for each in languages if all_languages else [language]:
            start = text.find(f'"{each}"', entry.end(1), entry.end())
            at = text.find('"value"', start, entry.end()) if start >= 0 else -1
            values = list(_values(languages.get(each))) or [key]
            found += [(key, value, max(at, entry.start(1))) for value in values]
    return parts, found


def _values(node: object) -> Iterator[str]:
    pending = [node]
    while pending:
        if isinstance(each := pending.pop(), dict):
            yield from [each["value"]] if isinstance(each.get("value"), str) else ()
            pending += reversed(each.values())
