"""Frameworks' conventions, as rules that add ordinary facts to a file. See docs/frameworks.md."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from context_aware.languages.frameworks.rules import Fact, Rule
    from context_aware.languages.frameworks.syntax import File

# By family of languages: each module of rules, and words of which a file must have one for the
# module to be tried. They keep most files from being searched at all; with none, each file is.
_FRAMEWORKS: dict[str, dict[str, tuple[bytes, ...]]] = {
    "python": {
        "flask": (b".route(", b"Blueprint(", b"_blueprint(", b"flask", b"fastapi", b"router"),
    },
}


def framework_facts(file: File) -> Iterator[Fact]:
    for name, words in _FRAMEWORKS.get(file.language.family, {}).items():
        if not words or any(word in file.source for word in words):
            rules: list[Rule] = import_module(f"{__name__}.{name}").RULES
            for rule in rules:
                yield from rule(file)
