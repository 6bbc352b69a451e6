"""Finds the lines that use a translation key, or that hold a text themselves."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from context_aware.languages.formats.catalogues import Catalogue
from context_aware.model.facts import Role, Symbol
from context_aware.repo.files.reading import read_indexed
from context_aware.search.texts.translations import catalogue_at
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import terms

_QUOTE = "[\"'`]"
# Endings that the code does not write: plural forms, and a message's own fields.
_FORMS = r"[._](?:zero|one|two|few|many|other|plural)$|\.(?:message|defaultMessage|value|\d+)$"
_INTERPOLATION = rf"(?:[$#]?\{{|\\\(|%[sdv]|\$\w|{_QUOTE}\s*[+.~])"
_TRANSLATES = r"(?i)(?<![a-z])(?:t[cr]?|_+|text|label)[ (]|locali[sz]|trans|i18n|messag|#\{"
_OPENS_A_SCOPE = r"(?i:translations?\w*\(|scope:|prefix[:=]|namespace:)\s*"
_BETWEEN_WORDS = r"(?:&#?\w+;|</?\w{1,8}>|\\n|\W){1,200}?"
_ACTIONS = frozenset({"index", "show", "new", "create", "edit", "update", "destroy"})
_MOST_WORDS, _MOST_PLAIN_USES = 40, 3
_SHOWING = (Role.SOURCE, Role.DATA)  # templates may be either


class Place(NamedTuple):
    path: str
    line: int
    is_built: bool = False  # the line has only the start of the key, and adds the rest as it runs


class Finder:
    def __init__(
        self,
        root: str,
        snapshot: Snapshot,
        most_files: int | None = None,
        has_path: Callable[[str], bool] = bool,
    ) -> None:
        """With `most_files`, tests are left out, and no search reads more files than that."""
        self.snapshot = snapshot
        self.root = root
        self.text = cache(lambda path: read_indexed(root, snapshot.entry(path)))
        self.lines = cache(lambda path: self.text(path).split("\n"))
        self.is_complete = True
        self._most_files = most_files
        self._has_path = has_path

    def uses(self, path: str, catalogue: Catalogue, key: str) -> list[Place]:
        """Of a key of the catalogue at `path`."""
        if path.endswith((".po", ".pot")) and " " in key:
            return self.holders(re.sub(r"%(?:\(\w+\))?\w|\{[^{}]*\}", "0", key))
        if path.endswith(".php") and posixpath.basename(path) != f"{catalogue.locale}.php":
            key = f"{path.rpartition(f'{catalogue.locale}/')[2].removesuffix('.php')}.{key}"
        for each in dict.fromkeys([key, re.sub(_FORMS, "", key)]):
            if found := [*self._spelt(path, each), *self._relative(each)] or self._scoped(each):
                return sorted(set(found), key=self._order)
        return self._built(key)

    def holders(self, text: str, *, any_case: bool = False) -> list[Place]:
        """Where a string or an element is this text, or has it if it is long.

        It may be wrapped over lines, and a number in it may come from a variable.
        """
        words = re.findall(r"[^\W_]+", text)
        fixed = [word for word in words[:_MOST_WORDS] if not word.isdigit()]
        if not fixed:
            return []
        spelt = words[words.index(fixed[0]) : _MOST_WORDS]
        while spelt[-1].isdigit():
            spelt.pop()
        pattern = _BETWEEN_WORDS.join(r"[^\n]{1,60}?" if w.isdigit() else w for w in spelt)
        is_long = len(fixed) > 3 or (len(words) > len(fixed) > 1)
        by_fit: dict[tuple[bool, bool], list[Place]] = {}
        for place, match in self._matches(" ".join(fixed), rf"(?i){pattern}(?![^\W_])"):
            before = match.string[max(match.start() - 200, 0) : match.start()]
            is_whole = bool(
                re.search(r"(?:[\"'`]|[>}]\s*)[¿¡(]?\Z", before)
                and re.match(
                    r"[.!?:…)%]*\s*[\"'`<{]", match.string[match.end() : match.end() + 200]
                )
            )
            is_comment = re.match(r"\s*(?:#|//|/?\*)", before.rpartition("\n")[2])
            is_a_name = " " in text and spelt[1:] and not re.search(r"[\s&]", match[0])
            has_case = all(word in match[0] for word in fixed)
            if (is_whole or is_long) and (has_case or any_case) and not (is_comment or is_a_name):
                by_fit.setdefault((has_case, is_whole), []).append(place)
        return list(dict.fromkeys(by_fit[max(by_fit)])) if by_fit else []

    def _spelt(self, path: str, key: str) -> list[Place]:
        stem, suffix = posixpath.splitext(posixpath.basename(path))
        if suffix == ".xml":
            name = re.escape(key).replace(r"\.", "[._]")
            return self._places(key.replace("_", " "), rf"(?:string|plurals|array)[./]{name}\b")
        # Swift makes the key `a %@` of the string `"a \(name)"`.
        pieces = re.split(r"%(?:\d\$)?(?:@|l{0,2}[duf])", key)
        name = r"(?:%[\w$@]+|\\\(.*\))".join(map(re.escape, pieces))
        spellings = [
            rf"{_QUOTE}(?:{re.escape(stem)}[.:])?{name}{_QUOTE}",
            rf"(?:#|[\"'])\{{{name}[}}(]",  # Thymeleaf, and Java's constraints
            rf"\bt[( ]:{name}\b",
        ]
        if suffix in (".resx", ".arb") or (suffix in (".js", ".ts") and "." in key):
            spellings.append(rf"\.{name}\b")
        found = list(self._matches(" ".join(pieces), "|".join(spellings)))
        if len(terms(key)) > 1 or suffix in (".resx", ".arb"):
            return [place for place, _ in found]
        # One plain word is also a string for many other ends.
        calls = [
            p
            for p, m in found
            if re.search(
                _TRANSLATES, m.string[max(m.start() - 40, 0) : m.end()].rpartition("\n")[2]
            )
        ]
        return calls or [place for place, _ in found if len(found) <= _MOST_PLAIN_USES]

    def _relative(self, key: str) -> Iterator[Place]:
        """Rails' `t(".title")` starts from the view's path, or from the controller's action."""
        for scope, rest in _splits(key):
            folder, _, action = scope.replace(".", "/").rpartition("/")
            starts = (
                f"views/{folder}/{action}.",
                f"views/{folder}/_{action}.",
                f"components/{scope.replace('.', '/')}.",
                f"controllers/{folder}_controller.rb",
                f"mailers/{folder}.rb",
            )
            pattern = rf"[\"']\.{re.escape(rest)}[\"']"
            for place, _ in self._matches(rest, pattern, partial(_is_under_app, starts)):
                if not _is_in_another(self.snapshot.outline(place.path).symbols, action, place):
                    yield place

    def _scoped(self, key: str) -> list[Place]:
        """`useTranslations("Home")` and then `t("title")`, or `t(:title, scope: "home")`."""
        for scope, rest in _splits(key):
            opens, name = _OPENS_A_SCOPE + _QUOTE + re.escape(scope) + _QUOTE, re.escape(rest)
            found = self._places(key, rf"{_QUOTE}{name}{_QUOTE}|[( ]:{name}\b")
            if found := [each for each in found if re.search(opens, self.text(each.path))]:
                return found
        return []

    def _built(self, key: str) -> list[Place]:
        """The longest start of the key that some code adds to."""
        for end in reversed([each.end() for each in re.finditer(r"(?<=\w\w)[._-]", key)][:8]):
            start = key[:end]
            if "." in start and (
                found := self._places(start, _QUOTE + re.escape(start) + _INTERPOLATION)
            ):
                return [each._replace(is_built=True) for each in found]
        return []

    def _places(self, words: str, pattern: str) -> list[Place]:
        return [place for place, _ in self._matches(words, pattern)]

    def _matches(
        self, words: str, pattern: str, has_path: Callable[[str], object] = bool
    ) -> Iterator[tuple[Place, re.Match[str]]]:
        """In the files that have all the words."""
        snapshot, wanted = self.snapshot, list(dict.fromkeys(terms(words)))
        paths = [
            path
            for path in (snapshot.files_with(wanted) if wanted else ())
            if (self._most_files is None or snapshot.roles[path] in _SHOWING)
            and has_path(path)
            and self._has_path(path)
            and not catalogue_at(snapshot, path)
        ]
        paths.sort(key=lambda path: self._order(Place(path, 0)))
        self.is_complete &= len(paths[: self._most_files]) == len(paths)
        for path in paths[: self._most_files]:
            text, line, at = self.text(path), 1, 0
            for match in re.finditer(pattern, text):
                line, at = line + text.count("\n", at, match.start()), match.start()
                yield Place(path, line), match

    def _order(self, place: Place) -> tuple[bool, Place]:
        return self.snapshot.roles[place.path] not in _SHOWING, place


def _splits(key: str) -> list[tuple[str, str]]:
    """At each of its last dots, from the end."""
    dots = [at for at, each in enumerate(key) if each == "."] if " " not in key else []
    return [(key[:at], key[at + 1 :]) for at in reversed(dots[-3:])]


def _is_under_app(starts: tuple[str, ...], path: str) -> bool:
    return f"/{path}".rpartition("/app/")[2].startswith(starts)


def _is_in_another(symbols: list[Symbol], action: str, place: Place) -> bool:
    """True in another action than the key's. A private method may serve any of them."""
    around = [each.short_name for each in symbols if each.start_line <= place.line <= each.end_line]
    return action not in around and not _ACTIONS.isdisjoint(around)
