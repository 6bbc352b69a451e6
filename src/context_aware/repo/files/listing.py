"""Lists the working tree: git decides where there is git, and ignore files elsewhere."""

import os
import stat
import sys
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from context_aware.model.gaps import Gap, gap_path
from context_aware.repo.files.ignoring import IGNORE_FILE, IgnoreFile, outer_ignore_files
from context_aware.repo.files.reading import leads_elsewhere
from context_aware.repo.files.root import STATE_FOLDER, ancestors
from context_aware.repo.files.stamps import NEVER_READ, UNTRUSTED, Stamper, outdated
from context_aware.repo.git.ls_files import ENVIRONMENT_MARK, INSTALLED, GitFiles, ask_git
from context_aware.repo.git.process import (
    has_git_entry,
    is_bare,
    is_broken_submodule,
    is_empty,
    is_linked_worktree,
)

WHOLE_ROOT = "."

_VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj", STATE_FOLDER})
LEFT_OUT = _VERSION_CONTROL | INSTALLED
_GITS_AT_ONCE = 8


class FileList(NamedTuple):
    """Stamps by path. A stamp changes when its file or folder does."""

    files: dict[str, int]  # gaps and folders that cannot be read are here too, to be reported
    folder_stamps: dict[str, int]  # of folders and ignore files, which decide the list
    repositories: tuple[str, ...] = ()  # the clones and submodules below the root, sorted


def list_files(root: str, parts: Sequence[str], earlier: FileList | None = None) -> FileList:
    """An `earlier` listing of the same parts spares work wherever its stamps still hold."""
    lister = _Lister(root, parts, earlier or FileList({}, {}))
    is_in_git = any(map(has_git_entry, ancestors(root)))
    if not (is_in_git and lister.add_repository("", ask_git(root))):
        lister.add_outer_rules("")
        if earlier and _folders_show_changes(root) and lister.has_the_same_paths():
            edited = {path: lister.stamper.of_path(path) for path in lister.outdated}
            return FileList(
                earlier.files | edited if edited else earlier.files, earlier.folder_stamps
            )
        lister.add_plain_folder("")
    repositories = lister.add_nested_repositories()
    lister.drop_files_behind_new_links()
    return FileList(lister.stamps, {} if lister.has_met_git else lister.folder_stamps, repositories)


def _folders_show_changes(root: str) -> bool:
    """Some file systems keep a folder's time when a file is added. The index's folder shows it."""
    folder = os.path.join(root, STATE_FOLDER)
    try:
        return os.stat(folder).st_mtime > os.stat(os.path.join(folder, ".gitignore")).st_mtime
    except OSError:
        return False


def is_within(path: str, part: str) -> bool:
    return part in (WHOLE_ROOT, path) or path.startswith(part + "/")


def paths_under(ordered: list[str], folder: str) -> list[str]:
    """The paths must be sorted. "0" is the character after "/"."""
    return ordered[bisect_left(ordered, folder + "/") : bisect_left(ordered, folder + "0")]


def _is_junction(folder: os.DirEntry[str]) -> bool:
    """A link of Windows that passes for a folder, and can lead in a circle."""
    if sys.platform == "win32":
        return folder.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


class _Lister:
    """Folders are named by their prefix: "" or "a/b/"."""

    def __init__(self, root: str, parts: Sequence[str], earlier: FileList) -> None:
        self.stamps: dict[str, int] = {}
        self.folder_stamps: dict[str, int] = {}
        self.has_met_git = False  # below the root; then the list may change while no folder does
        self._base = os.path.join(root, "")
        self.stamper = Stamper(self._base)
        self._parts = () if WHOLE_ROOT in parts else tuple(part + "/" for part in parts)
        self._earlier = earlier
        self._outer_rules: IgnoreFile | None = None
        self._has_same_outer_rules = False
        self._nested: deque[str] = deque()
        self._new_links: list[str] = []
        self._leads_elsewhere = cache(leads_elsewhere)

    @cached_property
    def outdated(self) -> list[str]:
        return outdated(self._base, self._earlier.files)

    @cached_property
    def _unchanged(self) -> dict[str, int]:
        """The known files that are still there as they were."""
        files = self._earlier.files
        unchanged = {path: stamp for path, stamp in files.items() if stamp != NEVER_READ}
        for path in self.outdated:
            del unchanged[path]
        return unchanged

    @cached_property
    def _unchanged_or_never_read(self) -> dict[str, int]:
        found = self._unchanged.copy()
        for path, stamp in self._earlier.files.items():
            if stamp == NEVER_READ:
                try:
                    if not stat.S_ISDIR(os.lstat(self._base + path).st_mode):
                        found[path] = stamp
                except OSError:
                    pass
        return found

    def has_the_same_paths(self) -> bool:
        folder_stamps = self._earlier.folder_stamps
        unreadable = gap_path("", Gap.UNREADABLE)
        if (unreadable in self.stamps) != (unreadable in self._earlier.files):
            return False
        return self._has_same_outer_rules and not outdated(self._base, folder_stamps)

    def add_repository(self, prefix: str, wait_for_git: Callable[[], GitFiles | None]) -> bool:
        """False if the folder has to be walked instead."""
        unchanged = self._unchanged_or_never_read  # while git runs
        if (files := wait_for_git()) is None:
            self._add_gap(prefix, Gap.UNREADABLE)
            return False
        for path in [prefix + each for each in files.paths] if prefix else files.paths:
            if stamp := unchanged.get(path):
                self.stamps[path] = stamp
            elif STATE_FOLDER not in path.split("/") and not self._is_unwanted(path.rstrip("/")):
                self._add_named_by_git(path.rstrip("/"))
        for folder in files.bare_repositories:
            self._add_gap(prefix + folder, Gap.BARE)
        skipped = (prefix + each for each in files.skipped)
        if any(not (path in self.stamps or self._is_unwanted(path)) for path in skipped):
            self._add_gap(prefix, Gap.SPARSE)
        return files.is_covered

    def _add_gap(self, prefix: str, gap: Gap) -> None:
        self.stamps[gap_path(prefix, gap)] = NEVER_READ

    def _add_named_by_git(self, path: str) -> None:
        """Git goes on naming the files of a folder that has become a link."""
        if self._leads_elsewhere(self._base + path.rpartition("/")[0]):
            return
        try:
            status = os.lstat(self._base + path)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            self.stamps[path] = UNTRUSTED
            return
        if stat.S_ISLNK(status.st_mode) and path not in self._earlier.files:
            self._new_links.append(path + "/")
        if not stat.S_ISDIR(status.st_mode):
            self.stamps[path] = self.stamper.of_status(status)
        elif is_empty(self._base + path):
            self._add_gap(path + "/", Gap.SUBMODULE)
        elif has_git_entry(self._base + path) or is_broken_submodule(self._base + path):
            self._nested.append(path + "/")

    def add_outer_rules(self, prefix: str) -> None:
        """For the next walk. Git refuses a checkout that another user owns, as in a container."""
        self._outer_rules, stamps = None, []
        is_refused = gap_path(prefix, Gap.UNREADABLE) in self.stamps
        for file, above in outer_ignore_files(self._base + prefix) if is_refused else ():
            self._outer_rules = IgnoreFile(prefix, file, self._outer_rules, above)
            stamps.append(Stamper("").of_path(file))
        # They lie outside the tree, so their stamps are kept in a name that is never looked at.
        name, known = f"{prefix}.git/.{stamps}", self._earlier.folder_stamps
        self.folder_stamps[name] = NEVER_READ
        self._has_same_outer_rules = name in known and UNTRUSTED not in stamps

    def add_plain_folder(self, top: str) -> None:
        known, known_folders = self._earlier.files, self._earlier.folder_stamps
        # Each with its nearest ignore file, and whether that and the outer ones are unchanged.
        pending: list[tuple[str, IgnoreFile | None, bool]] = [
            (top, self._outer_rules, self._has_same_outer_rules)
        ]
        while pending:
            prefix, rules, has_same_rules = pending.pop()
            self.folder_stamps[prefix] = self.stamper.of_path(prefix)
            try:
                entries = {entry.name: entry for entry in os.scandir(self._base + prefix)}
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                self.stamps[prefix.rstrip("/") or WHOLE_ROOT] = UNTRUSTED
                self.folder_stamps[prefix] = UNTRUSTED  # so that the next call tries again
                continue
            if prefix != top and ".git" in entries:
                self._nested.append(prefix)
                continue
            if prefix != top and ENVIRONMENT_MARK in entries:
                continue
            if "HEAD" in entries and is_bare(self._base + prefix):
                self._add_gap(prefix, Gap.BARE)
                continue
            if IGNORE_FILE in entries:
                self.folder_stamps[prefix + IGNORE_FILE] = self.stamper.of_path(
                    prefix + IGNORE_FILE
                )
                rules = IgnoreFile(prefix, entries[IGNORE_FILE].path, rules)
            stamp = self.folder_stamps.get(prefix + IGNORE_FILE)
            has_same_rules &= stamp == known_folders.get(prefix + IGNORE_FILE) != UNTRUSTED
            for name, entry in entries.items():
                path = prefix + name
                if name in LEFT_OUT or (self._parts and self._is_unwanted(path)):
                    continue
                is_folder = entry.is_dir(follow_symlinks=False) and not _is_junction(entry)
                was_listed = path + "/" in known_folders if is_folder else path in known
                if rules and not (has_same_rules and was_listed) and rules.ignores(path, is_folder):
                    continue
                if is_folder:
                    pending.append((path + "/", rules, has_same_rules))
                elif known.get(path) == NEVER_READ:
                    self.stamps[path] = NEVER_READ
                else:
                    self.stamps[path] = self._unchanged.get(path) or self.stamper.of_path(path)

    def add_nested_repositories(self) -> tuple[str, ...]:
        """Lists the repositories met so far and any inside them. Returns those git can read."""
        found = []
        asked: deque[tuple[str, Callable[[], GitFiles | None]]] = deque()
        while self._nested or asked:
            self.has_met_git = True
            if self._nested and len(asked) < _GITS_AT_ONCE:
                prefix = self._nested.popleft()
                if is_linked_worktree(self._base + prefix):  # a second copy of the same code
                    self._add_gap(prefix, Gap.WORKTREE)
                else:
                    asked.append((prefix, ask_git(self._base + prefix)))
                continue
            prefix, wait_for_git = asked.popleft()
            if self.add_repository(prefix, wait_for_git):
                found.append(prefix.rstrip("/"))
            else:
                self.add_outer_rules(prefix)
                self.add_plain_folder(prefix)
        return tuple(sorted(set(found)))

    def drop_files_behind_new_links(self) -> None:
        """A folder that has moved and left a link in its place keeps its files' stamps."""
        if self._earlier.files and (links := tuple(self._new_links)):
            for path in [path for path in self.stamps if path.startswith(links)]:
                del self.stamps[path]

    def _is_unwanted(self, path: str) -> bool:
        """True if the path is neither in one of the parts nor on the way to one."""
        folder = path + "/"
        return bool(self._parts) and not (
            folder.startswith(self._parts) or any(part.startswith(folder) for part in self._parts)
        )
