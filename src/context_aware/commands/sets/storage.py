"""Keeps each set in a file, so that neither a second writer nor a kill loses anything."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from context_aware.commands.sets import ConflictError
from context_aware.commands.sets.format import FormatError, Saved, parsed, written
from context_aware.errors import ContextAwareError, IdError, UsageError
from context_aware.model.notices import Call
from context_aware.model.results import SetSummary
from context_aware.repo.files.reading import MAX_FILE_BYTES, UnreadableError, read_bytes
from context_aware.repo.files.writing import once_closed, replace_file
from context_aware.text.quoting import brief

# Not in the index's folder, which people delete to start afresh.
FOLDER = ".agent-context"

_SUFFIX = ".json"
_LONGEST_NAME = 60  # characters; at four bytes each, still a file name everywhere
_DEVICES = r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(\.|$)"
_SECONDS_TO_WAIT = 60
_TASK_LENGTH = 100


def checked_name(given: str) -> str:
    """One spelling for all those that some file system takes for the same."""
    name = unicodedata.normalize("NFC", given.casefold())
    is_plain = all(each in "._-" or unicodedata.category(each)[0] in "LNM" for each in name)
    if not (is_plain and name[:1].isalnum() and len(name) <= _LONGEST_NAME) or name.endswith("."):
        raise UsageError(
            f"{brief(given, 80)} cannot name a set; use up to {_LONGEST_NAME} letters and digits,"
            " with `.`, `_` or `-` between them"
        )
    if re.match(_DEVICES, name):
        raise UsageError(f"{brief(given)} is a device's name on Windows; name the set otherwise")
    return name


def _files(root: str) -> dict[str, str]:
    """By the set's name. A file that was copied in may have capitals."""
    folder, found = os.path.join(root, FOLDER), {}
    if os.path.islink(folder):  # it can come with a clone, and would have us write elsewhere
        raise ContextAwareError(f"{FOLDER} is a symbolic link; replace it with a folder")
    try:
        names = sorted(os.listdir(folder))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ContextAwareError(f"cannot read {FOLDER} in {root}: {error.strerror}") from error
    for each in names:
        with suppress(UsageError):
            if each.endswith(_SUFFIX):
                found[checked_name(each.removesuffix(_SUFFIX))] = each
    return found


def summaries(root: str) -> tuple[SetSummary, ...]:
    found = []
    for name in sorted(_files(root)):
        try:
            saved = SetFile(root, name).read()
        except ContextAwareError as error:
            found.append(SetSummary(name=name, problem=str(error)))
            continue
        task = saved.request.task.strip().partition("\n")[0][:_TASK_LENGTH]
        found.append(
            SetSummary(name=name, task=task, items=len(saved.items), revision=saved.revision)
        )
    return tuple(found)


class SetFile:
    def __init__(self, root: str, name: str) -> None:
        self.name = checked_name(name)
        self._root = root
        self._folder = os.path.join(root, FOLDER)

    @property
    def _path(self) -> str:
        return f"{FOLDER}/{_files(self._root).get(self.name, self.name + _SUFFIX)}"

    def exists(self) -> bool:
        return self.name in _files(self._root)

    def read(self) -> Saved:
        """Needs no lock, since a write replaces the whole file."""
        self._check_exists()
        try:
            return parsed(read_bytes(self._root, self._path))
        except FormatError as error:
            raise ContextAwareError(f"the set {self._path} {error}") from error
        except UnreadableError as error:
            raise ContextAwareError(f"cannot use the set {self._path}: {error}") from error

    def exported(self, revision: str | None) -> str:
        saved = self.read()
        if revision is not None:
            self._check_revision(saved.revision, revision)
        return written(saved).decode()

    @contextmanager
    def editing(self, revision: str | None, *, may_be_new: bool = False) -> Iterator[Saved]:
        """The set as it is, held against other writers."""
        if not may_be_new and revision is None:
            self._check_exists()
        with self._locked():
            if revision is not None:
                self._check_revision(self.read().revision if self.exists() else "", revision)
            yield Saved(items=()) if may_be_new and not self.exists() else self.read()

    def write(self, saved: Saved) -> None:
        """Only while `editing`."""
        if len(data := written(saved)) > MAX_FILE_BYTES:
            raise ContextAwareError(f"the set {self.name} would be too large to read; save less")
        with self._reporting():
            target = os.path.join(self._root, self._path)
            replace_file(target, data, os.path.join(self._folder, ".draft"))

    def delete(self, revision: str | None) -> None:
        if revision is None:
            self._check_exists()
        with self._locked() if revision is None else self.editing(revision), self._reporting():
            self._check_exists()
            once_closed(lambda: os.remove(os.path.join(self._root, self._path)))

    def _check_revision(self, actual: str, expected: str) -> None:
        if actual != expected:
            raise ConflictError(f"the set {self.name} has changed meanwhile; load it again")

    def _check_exists(self) -> None:
        if self.name not in (names := sorted(_files(self._root))):
            way_out = Call("context list"), " shows the sets"
            raise IdError((f"no set is named {brief(self.name)}; ", *way_out), names)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        _files(self._root)  # refuses a link
        lock = FileLock(os.path.join(self._folder, ".lock"), timeout=_SECONDS_TO_WAIT)
        with self._reporting():
            os.makedirs(self._folder, exist_ok=True)
            with (
                suppress(FileExistsError),
                open(os.path.join(self._folder, ".gitignore"), "xb") as file,
            ):
                file.write(b"*\n")  # which also keeps the sets out of the index and of diffs
            if os.path.islink(lock.lock_file):
                raise ContextAwareError(f"{FOLDER}/.lock is a symbolic link; delete it")
            try:
                lock.acquire()
            except Timeout as error:
                raise ContextAwareError(
                    "another program keeps writing the sets; try again"
                ) from error
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ContextAwareError(
                f"cannot write in {self._folder}: {error.strerror};"
                " check the disk's free space and permissions"
            ) from error
