"""A file of the user's, written back in the encoding and with the line ends that it had."""

import codecs
import difflib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from context_aware import ContextAwareError
from context_aware.repo.files.writing import replace_file

_MAX_BYTES = 2 * 2**20
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class UserFile:
    """Set `text`, or None to delete the file, and then `save`."""

    def __init__(self, root: Path, name: str) -> None:
        self.name = name
        self.path = Path(os.path.realpath(root / name))
        self._root = root
        with self.explained():
            if not self.path.is_relative_to(root):  # a link can come with a clone
                raise ValueError(f"it is a link to {self.path}, outside the project")
            self.existed = self.path.exists()
            if self.existed and not self.path.is_file():
                raise ValueError("it is not a regular file")
            if self.existed and self.path.stat().st_size > _MAX_BYTES:
                raise ValueError(f"it is larger than {_MAX_BYTES // 2**20} MiB")
            data = self.path.read_bytes() if self.existed else b""
            self._mark = next(filter(data.startswith, _MARKS), b"")
            self._encoding = _MARKS.get(self._mark, "utf-8")
            # Bytes of any other encoding pass through as they are.
            self.before = data[len(self._mark) :].decode(self._encoding, "surrogateescape")
            if "\0" in self.before:
                raise ValueError("it is not UTF-8 text")
        self.text: str | None = self.before if self.existed else None
        self.newline = "\r\n" if "\r\n" in self.before else "\n"

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError, RecursionError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ContextAwareError(
                f"cannot edit {self.name}: {cause}; fix that and try again"
            ) from error

    @property
    def is_changed(self) -> bool:
        return self.text != (self.before if self.existed else None)

    def check_writable(self) -> None:
        nearest = next(each for each in (self.path, *self.path.parents) if each.exists())
        with self.explained():
            if not os.access(nearest, os.W_OK):
                raise ValueError("it is read-only")

    def diff(self) -> str:
        """Without context lines, which may hold another server's keys."""
        old = self.name if self.existed else "/dev/null"
        new = "/dev/null" if self.text is None else self.name
        lines = self.before.splitlines(), (self.text or "").splitlines()
        return "\n".join(difflib.unified_diff(*lines, old, new, n=0, lineterm=""))

    def save(self) -> None:
        with self.explained():
            if self.text is None:
                self.path.unlink()
                with suppress(OSError):  # it holds more
                    for folder in self.path.relative_to(self._root).parents[:-1]:
                        (self._root / folder).rmdir()
                return
            self.path.parent.mkdir(parents=True, exist_ok=True)
            data = self._mark + self.text.encode(self._encoding, "surrogateescape")
            replace_file(str(self.path), data)
