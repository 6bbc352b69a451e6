"""The names that a file's classes give as their bases, so that a search for subtypes is quick."""

from collections import defaultdict

from context_aware.model.facts import Outline


class BaseNames:
    """Far smaller than the outline, so one can be kept for each file that a search visits."""

    def __init__(self, outline: Outline) -> None:
        self.has_conformances = bool(outline.conformances)
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, symbol in enumerate(outline.symbols):
            for word in {word for base in symbol.bases for word in base.split(".")}:
                self._positions[word].append(position)
        self._imports = [(e.member, e.alias) for e in outline.imports if e.alias in self._positions]

    def may_extend(self, name: str) -> list[int]:
        """The positions of the classes that have a base of this name, or of an alias of it."""
        aliases = (alias for member, alias in self._imports if member.endswith((name, "default")))
        return sorted({at for word in (name, *aliases) for at in self._positions.get(word, ())})
