"""What a manifest declares, whatever its format."""

from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace


class Manifest(Struct, frozen=True, kw_only=True):
    name: str = ""
    about: str = ""
    entry_points: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    optional: Sequence[str] = ()  # for development, tests or extras
    modules: Sequence[str] = ()
    scripts: Sequence[str] = ()
    remark: str = ""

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
