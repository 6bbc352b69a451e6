"""Tells from its path whether a file holds an application's texts, and in which language."""

import re
from functools import lru_cache
from typing import NamedTuple

_FOLDERS = "_?locales?|langs?|i18n|l10n|intl|translations?|locali[sz]ations?"
_NAMES = r"\w*(?:messages?|strings|labels|texts?|bundle|translations?|errors|i18n)"
_LOCALE = (
    r"(?:(?!js|ts|db|ui|ci|go|py|rb|md|qa|ux|ai|my$|io$|to$)[a-z]{2}"
    r"|fil|ckb|kab|ast|fur|gsw|haw|yue|[a-z]{3}(?=[-_]r?[A-Z]{2}\b))"
    r"(?:[-_](?:r?[A-Z]{2}|[a-z]{2}|[A-Z][a-z]{3}|\d{3}))*(?:@\w+)?"
)
_ORIGINALS = ("", "en", "en-us", "base", "source")
_RARE_LOCALE = r"(?!app|api|all|nav|web|lib|faq|log|map)[a-z]{2,3}(?:[-_][A-Z]\w+(?:-\w+)*)?"
_NAMED = rf"(?i:(?:^|/)(?:{_NAMES}|active))[._]({_LOCALE})\.\w+$"


def _in_a_folder(folders: str) -> tuple[str, ...]:
    start = rf"(?i:(?:^|/)(?:{folders})/)(?:[^/]+/)*?"
    return (
        rf"{start}(?:[^/]+\.)?({_LOCALE})\.\w+$",
        rf"{start}({_LOCALE})/",
        rf"{start}({_RARE_LOCALE})\.\w+$",
        _NAMED,
    )


_DATA = _in_a_folder(f"{_FOLDERS}|languages?|messages")
_CODE = _in_a_folder(_FOLDERS)
# By suffix. The group is the locale; the rest of the path is the same for a whole catalogue.
_PATTERNS = {
    **dict.fromkeys(("json", "yaml", "yml", "toml", "php"), _DATA),
    **dict.fromkeys(("js", "ts", "mjs"), _CODE),
    "xml": (rf"(?:^|/)values(-{_LOCALE}|-b\+[\w+]+|)/\w*(?:strings|plurals)\w*\.xml$",),
    "properties": (
        rf"(?i:(?:^|/)(?:(?:{_FOLDERS}|messages)/(?:[^/]+/)*[\w-]*?|{_NAMES}))"
        rf"(_{_LOCALE}|)\.properties$",
    ),
    "strings": (r"([^/]+)\.lproj/", "()"),
    "xcstrings": ("()",),
    "resx": (rf"(\.{_LOCALE}|)\.resx$",),
    "arb": (rf"(?:^|[/_])({_LOCALE})\.arb$",),
    "po": (r"([^/]+)/LC_MESSAGES/", r"(?:^|[/.-])([\w@]+(?:-[A-Z]\w+)?)\.po$"),
    "pot": ("()",),
}
# Spares most paths the patterns, which are slow to compile.
_HINT = r"local|lang|i18n|l10n|intl|translat|messag|string|label|text|bundle|error|active|plural"
_ALWAYS = ("resx", "arb", "po", "pot")


class Catalogue(NamedTuple):
    name: str  # shared by all its translations
    locale: str

    @property
    def is_original(self) -> bool:
        """The texts in English or in the default language. Only these get ids."""
        return self.locale.lower().replace("_", "-") in _ORIGINALS


@lru_cache(maxsize=4096)
def catalogue_of(path: str) -> Catalogue | None:
    suffix = path.rpartition(".")[2]
    if suffix in _PATTERNS and (suffix in _ALWAYS or re.search(_HINT, path.lower())):
        for pattern in _PATTERNS[suffix]:
            if match := re.search(pattern, path):
                name = path[: match.start(1)] + path[match.end(1) :]
                return Catalogue(name, match[1].lstrip("-_."))
    return None


def is_catalogue(path: str, text: str) -> bool:
    """Code at a catalogue's path is one only if it is a single literal."""
    if not path.endswith((".php", ".js", ".ts", ".mjs")):
        return True
    has_literal = re.search(r"(?m)^(?:<\?php\s+)?(?:return|export|module|const)\b.*[\[{(]", text)
    has_code = re.search(r"(?m)^\s*(?:export |final )?(?:class|function) \w+\s*[({\n]|\) *=>", text)
    return bool(has_literal and not has_code)
