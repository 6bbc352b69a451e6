"""Decides whether a value is a secret, from its name, its looks and the kind of file.

Agents edit from what we serve, so code needs more evidence than settings, and tests the most.
"""

import posixpath
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from context_aware.model.facts import Role
from context_aware.repo.files.roles import role_of

_SHELL = r"\.(?:(?:ba|z)?sh|bat|cmd|mk)$|^(?:dockerfile|makefile)|\.dockerfile$"
_BARE_SETTINGS = re.compile(
    r"\.(?:ya?ml|properties|ini|cfg|co?nf|xcconfig|service)\b|(?:^|\.)env|^[^.]*$|^\.[^.]*$"
)
_QUOTED_SETTINGS = re.compile(r"\.(?:json[c5]?|toml|tf|tfvars|hcl|xml|config|plist|gradle)\b")
_SETTINGS_NAME = re.compile(r"application|settings|conf|compose|env|\.(?:properties|ini|tfvars)$")
_PROSE = (".log", ".http")
_TRANSLATIONS = re.compile(
    r"(?:^|/)(?:locales?|i18n|l10n|lang(?:uage)?s?|translations?|localization)/"
    r"|(?:^|/)(?:messages|strings)[\w.-]*$"
    r"|(?:^|[/._])(?:en|de|fr|es|it|pt|nl|pl|ru|ja|ko|zh)(?:[_-][a-z]{2})?\.\w+$"
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_STAGE = r"(?:base|value|prod|production|live|dev|staging|test)?$"
_PASSWORD = re.compile(
    r"(?:pass(?:word|wd|phrase)|(?:db|sql|smtp|mail|admin|user|root|redis|store|key|auth|require)"
    r"(?:pass|pwd)|masterauth)" + _STAGE
)
_KEY = re.compile(
    r"(?:secret|(?:api|secret|private|access|auth|encryption|signing|master|account|licen[sc]e)key"
    r"|(?:api|auth|access|refresh|bot|bearer|secret|private)token)" + _STAGE
)
_MAYBE = re.compile(r"(?:pass|pwd|token|auth|authorization|credentials?|salt|.key)" + _STAGE)
# The name of a secret, or a key that is none.
_OTHER_THING = re.compile(
    r"existing|(?:pull|tls)secret|(?:pub|public|publishable|site|cache|primary|foreign|sort|gpg"
    r"|partition|idempotency|storage|project|translation|i18n)key|(?:page|next|continuation)token"
)

_REFERENCE = re.compile(
    r"\$[{(]|\{\{|\{%|[#%]\{|<%|%\(|\{[\w.\[\]]*\}|\.\.\.|…|\*\*\*|(?i:xxxx)|://|\xab"
    r"|^(?:\$[A-Za-z_:]+\d?|\$[A-Z_\d]+(?:\W.*)?|%\w+%?|@.*@|<.*>|\[(?:.*\])?|\{(?:.*\})?|__\w+__|[*&][\w-]+)$"
    r"|^(?:![a-zA-Z]+(?: |$)|ENC[(\[]|[.~]{0,2}/[\w.-]+(?:/|$)|[\^~>=<]*\d+\.\d|[a-z_]+\|)"
    r"|^(?:arn|vault|env|file|classpath|secret):|^(?:var|local|data|module|process|os|env)\."
    r"|\.(?:pem|key|json|txt|ya?ml|html|p12|jks)$|^[A-Za-z_][\w.]*(?:\(.*\)[,;]?|\($)$"
)
_STAND_IN = re.compile(
    r"true|false|yes|no|on|off|null|none|nil|undefined|str(?:ing)?|required|optional|read|write"
    r"|inherit|test(?:ing)?|example|root|admin|postgres|mysql|guest|pass|pwd|todo|user|foo|bar"
    r"|(?:my|the|some|a|new|old)?[_-]?(?:password|passwd|secret|token|(?:api|secret)?[_-]?key)"
    r"|(?:your|insert|enter|replace|change)[\W_].*|(?:change|replace)(?:me|it|this).*|.*(?:[\W_]|goes|key)here"
    r"|placeholder|redacted|[\W_]*|.{0,3}",
    re.IGNORECASE,
)
_CONSTANT = re.compile(r"[A-Z]+(?:_[A-Z\d]+)+")
_SENTENCE = re.compile(r"^[^a-z]|[.?!:]$|pass|secret|token|key|[^\w ]")
_WORDS_ONLY = re.compile(r"[^\d!@#$%^&*+=]*")
_TOKEN_LIKE = re.compile(r"[!-~]+")
_LEAST_MIXED, _LEAST_RANDOM, _LEAST_IN_TESTS = 6, 16, 24  # characters
_LONGEST_JUDGED = 200
_LEAST_CHANGES = 0.25  # of a random text's neighbours, between digits, capitals and small letters


class Place(NamedTuple):
    is_settings: bool = False
    has_bare_values: bool = False  # that is, without quotes
    is_test: bool = False
    is_shell: bool = False  # a space ends a bare value


@lru_cache(16)
def place_of(path: str) -> Place:
    name = posixpath.basename(path).lower()
    is_test = role_of(path, "") in (Role.TEST, Role.TEST_SUPPORT)
    if not path or role_of(name, "") is Role.DOCS or name.endswith(_PROSE):
        return Place(has_bare_values=True, is_test=is_test)
    if re.search(_SHELL, name):
        return Place(is_settings=True, has_bare_values=True, is_shell=True)
    if role_of(name, "") is not Role.DATA or _TRANSLATIONS.search(path.lower()):
        return Place(is_test=is_test)
    is_quoted = bool(_QUOTED_SETTINGS.search(name))
    is_bare = not is_quoted and bool(_BARE_SETTINGS.search(name))
    is_fixture = is_test and not _SETTINGS_NAME.search(name)
    return Place((is_quoted or is_bare) and not is_fixture, is_bare, is_fixture)


def is_stand_in(value: str) -> bool:
    """True of a reference to a secret, and of what samples put in its place."""
    value = value[:_LONGEST_JUDGED]
    return bool(_STAND_IN.fullmatch(value) or _REFERENCE.search(value))


@lru_cache(4096)
def may_name_a_secret(name: str) -> bool:
    joined = "".join(_WORD.findall(name)).lower()
    is_named = any(pattern.search(joined) for pattern in (_PASSWORD, _KEY, _MAYBE))
    return is_named and not _OTHER_THING.search(joined)


def is_secret(name: str, value: str, place: Place, *, is_certain: bool = False) -> bool:
    """For a name that may be a secret's. `is_certain` where only a password can stand."""
    value = value[:_LONGEST_JUDGED]
    words = [each.lower() for each in _WORD.findall(name)]
    joined = "".join(words)
    is_password = bool(_PASSWORD.search(joined))
    is_key = bool(_KEY.search(joined))
    if is_stand_in(value) or (_CONSTANT.fullmatch(value) and _is_like(value, words)):
        return False
    if place.is_test:
        return is_key and len(value) >= _LEAST_IN_TESTS and _is_random(value)
    is_constant = name.isupper() and not _is_like(value, words)  # as in Django's settings.py
    if not (is_password or is_key):
        is_token = (place.is_settings or is_constant) and words[-1] != "key"
        return _is_random(value) or (is_token and _is_mixed(value))
    if " " in value:
        is_phrase = is_password and not _SENTENCE.search(value)
        return place.is_settings and (is_phrase or _is_mixed(value.partition(" ")[0]))
    if place.is_settings or is_certain:
        return True
    return _is_random(value) or _is_mixed(value) or (is_constant and len(value) >= _LEAST_MIXED)


def _is_like(value: str, words: list[str]) -> bool:
    """As in `RESET_PASSWORD = "auth/reset"`."""
    return any(len(word) > 2 and word in value.lower() for word in words)


def _is_mixed(value: str) -> bool:
    is_whole = len(value) >= _LEAST_MIXED and _TOKEN_LIKE.fullmatch(value)
    return bool(is_whole) and not _WORDS_ONLY.fullmatch(value)


def _is_random(value: str) -> bool:
    if len(value) < _LEAST_RANDOM or not _is_mixed(value):
        return False
    kinds = [(each.isdigit(), each.isupper()) for each in value if each.isalnum()]
    # A capital before a small letter starts a word.
    changes = sum(a != b and (a, b) != ((False, True), (False, False)) for a, b in pairwise(kinds))
    return changes >= _LEAST_CHANGES * len(kinds) > 0
