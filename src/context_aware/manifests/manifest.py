"""What a manifest declares, whatever its format, and what the readers share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, TypeVar

from msgspec import Struct, ValidationError, convert
from msgspec.structs import replace

T = TypeVar("T")

SYNTAX_ERRORS = (ValueError, SyntaxError, RecursionError, MemoryError)
BY_PATTERN = "a script, read by pattern"


class Manifest(Struct, frozen=True, kw_only=True):
    name: str = ""
    about: str = ""
    entry_points: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    optional: Sequence[str] = ()  # for development, tests or extras
    also_required: Sequence[str] = ()  # indirectly or by tools, so not worth showing
    modules: Sequence[str] = ()
    scripts: Sequence[str] = ()
    remark: str = ""

    @property
    def required(self) -> list[str]:
        return [*self.dependencies, *self.optional, *self.also_required]

    @property
    def lists(self) -> list[tuple[str, Sequence[str], bool]]:
        """Each with its label, and whether it is about the product rather than the work on it."""
        labelled = [
            ("entry points", self.entry_points, True),
            ("dependencies", self.dependencies, True),
            ("modules", self.modules, True),
            ("dev or optional", self.optional, False),
            ("scripts", self.scripts, False),
        ]
        return [each for each in labelled if each[1]]

    def tidied(self) -> Self:
        """Each value on one line, and once. It fails on a value that is not text."""
        dependencies = _distinct(self.dependencies)
        needed = set(dependencies)
        return replace(
            self,
            name=_one_line(self.name or ""),
            about=_one_line(self.about or ""),
            entry_points=_distinct(self.entry_points),
            dependencies=dependencies,
            optional=[name for name in _distinct(self.optional) if name not in needed],
            modules=_distinct(self.modules),
            scripts=_distinct(self.scripts),
        )


def read_toml(text: str, kind: type[T]) -> T:
    import tomllib

    return convert(tomllib.loads(text), kind)


def toml_or_empty(text: str, kind: type[T]) -> T:
    try:
        return read_toml(text, kind)
    except (ValidationError, *SYNTAX_ERRORS):
        return kind()


def relative_paths(text: str) -> list[str]:
    """Those outside comments. Every format writes them alike, in many different fields."""
    code = re.sub(r"(?m)(?:^|[ \t])(?:#|//).*", "", text)
    return re.findall(r"(?<![\w./])\.\.?/[\w./@-]+", code)


def strings_in(value: object, only_keys: Sequence[str] = ()) -> Iterator[str]:
    """Those in nested lists and tables. With `only_keys`, tables are read in that order."""
    pending = [value]
    while pending:
        each = pending.pop()
        if isinstance(each, str):
            yield each
        elif isinstance(each, list):
            pending += reversed(each)
        elif isinstance(each, dict):
            pending += (each.get(key) for key in reversed(only_keys or each))


def keys(data: dict[str, Any], *tables: str) -> list[str]:
    return [name for table in tables for name in listed(data.get(table) or [])]


def listed(value: object) -> list[str]:
    """A list's elements or a table's keys. A string would silently give its letters."""
    if not isinstance(value, list | tuple | dict):
        raise TypeError(value)
    return list(value)


def _one_line(text: str) -> str:
    # An escape in JSON or Python can give half of a character.
    return " ".join(text.split()).encode(errors="replace").decode()


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_one_line, names))))
