"""Adds and removes notes in a file's bytes, and leaves every other byte as it is."""

import codecs
import re
from collections.abc import Collection

from context_aware.notes.bullets import Bullet, conflict_markers, format_bullet, parse_bullets
from context_aware.repo.files.reading import GUESSED_ENCODINGS, UnreadableError, decode

_BOMS = {codecs.BOM_UTF8: "", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_BYTE_FOR_BYTE = "latin-1"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n?|\n")


class NotesFile:
    def __init__(self, data: bytes) -> None:
        try:
            text, self._encoding = decode(data)
        except UnicodeError as error:
            raise UnreadableError("it is not text; save it as UTF-8") from error
        if "\0" in text:
            raise UnreadableError("it holds NUL bytes; save it as UTF-8")
        self._data = data
        self._bom = next(filter(data.startswith, _BOMS), b"")
        # Only to find line ends: text that was decoded by a guess is never written back.
        self._raw_encoding = _BOMS.get(self._bom) or _BYTE_FOR_BYTE
        self._raw = data[len(self._bom) :].decode(self._raw_encoding)
        self._lines = text.split("\n")
        self._parsed = list(parse_bullets(self._lines))
        self._line_end = first[0] if (first := _LINE_END.search(self._raw)) else "\n"

    @property
    def bullets(self) -> dict[str, Bullet]:
        """By id, in the file's order. Of two copies, the later one counts."""
        return {bullet.id: bullet for bullet, _ in self._parsed}

    @property
    def conflict_line(self) -> int | None:
        """The number of the first line that a merge has left."""
        return next((position + 1 for position in conflict_markers(self._lines)), None)

    def without(self, ids: Collection[str]) -> bytes:
        dropped = {n for bullet, lines in self._parsed if bullet.id in ids for n in lines}
        left = parse_bullets([line for n, line in enumerate(self._lines) if n not in dropped])
        is_intact = [b for b, _ in left] == [b for b, _ in self._parsed if b.id not in ids]
        # An indented note, or prose, would join the one above, unless a rule keeps them apart.
        separated = () if is_intact else {lines[0] for _, lines in self._parsed} & dropped
        kept = (
            "***" + self._line_end if n in separated else line
            for n, line in enumerate(_LINE.findall(self._raw))
            if n in separated or n not in dropped
        )
        return self._bom + "".join(kept).encode(self._raw_encoding)

    def with_added(self, bullet: Bullet) -> bytes:
        line_end = self._line_end
        text = "".join(line + line_end for line in format_bullet(bullet))
        if self._raw[-1:] not in ("", "\r", "\n"):
            text = line_end + text
        if self._encoding in GUESSED_ENCODINGS:
            # The guess may be wrong, but all such encodings agree on ASCII.
            return self._data + text.encode("ascii", "xmlcharrefreplace")
        return self._data + text.encode(_BOMS.get(self._bom) or "utf-8")
