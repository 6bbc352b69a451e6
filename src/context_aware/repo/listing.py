"""Lists the working tree: git decides where there is git, and ignore files elsewhere."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from context_aware.repo.git import has_git_entry, is_linked_worktree, run_git
from context_aware.repo.reading import decode
from context_aware.repo.root import STATE_FOLDER, ancestors

WHOLE_ROOT = "."
UNTRUSTED = 0  # a stamp that never proves a file unchanged
NEVER_READ = 1  # the stamp of a file whose name decides all; it only has to exist

_CLOCK_TICK_NS = 2_000_000_000  # the coarsest file clock in use, FAT's
_VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj", STATE_FOLDER})
_INSTALLED = frozenset(
    {"node_modules", ".venv", ".tox", ".nox", "__pycache__", ".mypy_cache", ".pytest_cache"}
)
_LEFT_OUT = _VERSION_CONTROL | _INSTALLED
_ENVIRONMENT_MARK = "pyvenv.cfg"


class _Rule(NamedTuple):
    """A line of an ignore file."""

    start: int  # where, in a path, the part below the ignore file's folder starts
    regex: re.Pattern[str]
    is_for_folders: bool
    ignores: bool


_IgnoreRules = tuple[_Rule, ...]  # the first that matches decides


class Listing(NamedTuple):
    """Stamps by path. A stamp changes when its file or folder does."""

    files: dict[str, int]  # a folder that cannot be read is here too, so that it gets reported
    witnesses: dict[str, int]  # the folders and ignore files that the list follows from
    repositories: tuple[str, ...] = ()  # the clones and submodules below the root, sorted


def list_files(root: str, parts: Sequence[str], earlier: Listing | None = None) -> Listing:
    """An `earlier` listing of the same parts spares the walk if no witness has changed."""
    lister = _Lister(root, parts)
    known = earlier.files if earlier else {}
    if any(map(has_git_entry, ancestors(root))) and lister.add_repository("", known):
        return Listing(lister.stamps, {}, tuple(sorted(lister.repositories)))
    if earlier and earlier.witnesses and _folders_show_changes(root):
        witnesses = earlier.witnesses
        if UNTRUSTED not in witnesses.values() and lister.stamps_of(witnesses) == witnesses:
            read = [path for path, stamp in known.items() if stamp != NEVER_READ]
            return Listing(known | lister.stamps_of(read), witnesses)
    lister.add_plain_folder()
    witnesses = {} if lister.has_repositories else lister.witnesses
    return Listing(lister.stamps, witnesses, tuple(sorted(lister.repositories)))


def _folders_show_changes(root: str) -> bool:
    """Some file systems leave a folder's time as it is when a file is added. Ours tells."""
    folder = os.path.join(root, STATE_FOLDER)
    try:
        return os.stat(folder).st_mtime > os.stat(os.path.join(folder, ".gitignore")).st_mtime
    except OSError:
        return False


def _in_background(work: Callable[[], bytes | None]) -> Callable[[], bytes | None]:
    import threading  # `concurrent.futures` is slow to import

    results: list[bytes | None] = []
    thread = threading.Thread(target=lambda: results.append(work()), daemon=True)
    thread.start()

    def wait() -> bytes | None:
        thread.join()
        return results[0]

    return wait


def is_within(path: str, part: str) -> bool:
    return part in (WHOLE_ROOT, path) or path.startswith(part + "/")


class _Lister:
    """Folders are named by their prefix: "" or "a/b/"."""

    def __init__(self, root: str, parts: Sequence[str]) -> None:
        self.stamps: dict[str, int] = {}
        self.witnesses: dict[str, int] = {}
        self.has_repositories = False
        self.repositories: list[str] = []
        self._base = os.path.join(root, "")
        self._parts = () if WHOLE_ROOT in parts else tuple(part + "/" for part in parts)
        now = time.time_ns()
        self._recent_from, self._recent_to = now - _CLOCK_TICK_NS, now + 60 * _CLOCK_TICK_NS

    def add_repository(self, prefix: str, known: Mapping[str, int]) -> bool:
        """False if git has nothing to say, as in a folder that the repository ignores."""
        excludes = [f"--exclude={name}/" for name in sorted(_INSTALLED)]
        listing = ("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
        wait_for_git = _in_background(lambda: run_git(self._base + prefix, *listing, *excludes))
        current = self.stamps_of(path for path, stamp in known.items() if stamp != NEVER_READ)
        output = wait_for_git()
        if not output:
            return output is not None and has_git_entry(self._base + prefix)
        tagged = os.fsdecode(output).split("\0")[:-1]
        environments = tuple(
            line.removesuffix(_ENVIRONMENT_MARK)
            for line in tagged
            if line.endswith("/" + _ENVIRONMENT_MARK) and line.startswith("?")
        )
        for line in tagged:
            path = prefix + line[2:].rstrip("/")
            is_as_known = known.get(path) == current.get(path, -1) != UNTRUSTED
            if is_as_known and not line.startswith(environments):
                self.stamps[path] = known[path]
                continue
            is_ours = STATE_FOLDER in line and STATE_FOLDER in path.split("/")
            if is_ours or line.startswith(environments) or self._is_apart(path):
                continue
            try:
                status = os.lstat(self._base + path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                self.stamps[path] = UNTRUSTED
                continue
            if not stat.S_ISDIR(status.st_mode):
                is_never_read = known.get(path) == NEVER_READ
                self.stamps[path] = NEVER_READ if is_never_read else self._stamp(status)
            elif has_git_entry(self._base + path):
                self._add_nested_repository(path + "/")
        return True

    def add_plain_folder(self, top: str = "") -> None:
        pending: list[tuple[str, _IgnoreRules]] = [(top, ())]
        while pending:
            prefix, rules = pending.pop()
            self.witnesses[prefix] = self.stamp_of(prefix)
            try:
                entries = {entry.name: entry for entry in os.scandir(self._base + prefix)}
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                self.stamps[prefix.rstrip("/") or WHOLE_ROOT] = UNTRUSTED
                continue
            if prefix != top and ".git" in entries:
                self._add_nested_repository(prefix)
                continue
            if prefix != top and _ENVIRONMENT_MARK in entries:
                continue
            if ".gitignore" in entries:
                self.witnesses[prefix + ".gitignore"] = self.stamp_of(prefix + ".gitignore")
                rules = (*_read_rules(prefix, entries[".gitignore"]), *rules)
            for name, entry in entries.items():
                path = prefix + name
                if name in _LEFT_OUT or (self._parts and self._is_apart(path)):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if not (rules and _is_ignored(path, rules, is_folder=True)):
                        pending.append((path + "/", rules))
                elif not (rules and _is_ignored(path, rules)):
                    self.stamps[path] = self.stamp_of(path)

    def stamp_of(self, path: str) -> int:
        try:
            return self._stamp(os.lstat(self._base + path))
        except OSError:
            return UNTRUSTED

    def stamps_of(self, paths: Iterable[str]) -> dict[str, int]:
        """Most of a warm call's time is spent here."""
        stamps, base, lstat, stamp = {}, self._base, os.lstat, self._stamp
        for path in paths:
            try:
                stamps[path] = stamp(lstat(base + path))
            except OSError:
                stamps[path] = UNTRUSTED
        return stamps

    def _add_nested_repository(self, prefix: str) -> None:
        self.has_repositories = True
        # A worktree is a second copy of the same code, and a root of its own.
        if is_linked_worktree(self._base + prefix):
            return
        if self.add_repository(prefix, {}):
            self.repositories.append(prefix.rstrip("/"))
        else:
            self.add_plain_folder(prefix)

    def _is_apart(self, path: str) -> bool:
        """True if the path is neither in one of the parts nor on the way to one."""
        folder = path + "/"
        return bool(self._parts) and not (
            folder.startswith(self._parts) or any(part.startswith(folder) for part in self._parts)
        )

    def _stamp(self, status: os.stat_result) -> int:
        modified, changed = status.st_mtime_ns, status.st_ctime_ns
        # A second edit within the same tick of the file clock would leave the times as they are.
        start = self._recent_from
        if start <= modified < self._recent_to or start <= changed < self._recent_to:
            return UNTRUSTED
        # Renaming a folder can put another file of the same size and times at a path.
        return hash((status.st_size, modified, changed, status.st_mode, status.st_ino))


def _read_rules(prefix: str, entry: os.DirEntry[str]) -> _IgnoreRules:
    from pathspec import GitIgnoreSpec

    if not entry.is_file(follow_symlinks=False) or not os.access(entry.path, os.R_OK):
        return ()
    with open(entry.path, "rb") as file:
        text, _ = decode(file.read())
    rules = []
    for line in reversed(text.split("\n")):
        is_for_folders = line.rstrip().endswith("/")
        try:
            spec = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if is_for_folders else line])
        except (ValueError, re.error):
            continue  # git, too, passes over a pattern that it cannot read
        for pattern in spec.patterns:
            if pattern.regex and pattern.include is not None:
                rules.append(_Rule(len(prefix), pattern.regex, is_for_folders, pattern.include))
    return tuple(rules)


def _is_ignored(path: str, rules: _IgnoreRules, is_folder: bool = False) -> bool:
    for start, regex, is_for_folders, ignores in rules:
        match = (is_folder or not is_for_folders) and regex.search(path[start:])
        # pathspec marks a match of a folder above with a group. That folder was judged already.
        if match and not match.lastgroup:
            return ignores
    return False
