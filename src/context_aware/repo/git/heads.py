"""Tells where a repository's history ends: its HEAD, and where a shallow clone was cut off."""

import os
import re
import zlib

from context_aware.model.facts import Head
from context_aware.repo.git.process import run_git

_HASH = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
_BRANCH = "ref: refs/heads/"


def head_from_git(folder: str) -> Head:
    answer = run_git(folder, "rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD")
    shallow, _, commit = os.fsdecode(answer or b"").rstrip().rpartition("\n")
    return Head(commit, _checksum(os.path.join(folder, shallow.rstrip("\r"))) if commit else 0)


def head_from_files(folder: str) -> Head:
    """From git's files, since a process for each clone would cost every call too much.

    Git is asked about any layout but the usual one: a reftable, a worktree, an alias of a branch.
    """
    store = own_store(folder)
    commit = _text(os.path.join(store, "HEAD"))
    if commit.startswith(_BRANCH):
        branch = commit.removeprefix("ref: ")
        commit = _text(os.path.join(store, *branch.split("/"))) or _packed(store, branch)
    if not _HASH.fullmatch(commit) or os.path.exists(os.path.join(store, "commondir")):
        return head_from_git(folder)
    return Head(commit, _checksum(os.path.join(store, "shallow")))


def common_store(folder: str) -> str:
    """The git folder that a checkout shares with its worktrees."""
    store = own_store(folder)
    return os.path.join(store, _text(os.path.join(store, "commondir")))


def own_store(folder: str) -> str:
    store = os.path.join(folder, ".git")
    if (link := _text(store)).startswith("gitdir: "):  # a submodule or a worktree
        return os.path.join(folder, link.removeprefix("gitdir: "))
    return store


def _packed(store: str, branch: str) -> str:
    """The lines are sorted, so branches come before the many tags."""
    path, ending = os.path.join(store, "packed-refs"), os.fsencode(f" {branch}\n")
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            line = next((each for each in file if each.endswith(ending)), b"")
    except OSError:
        return ""
    return os.fsdecode(line.removesuffix(ending))


def _checksum(path: str) -> int:
    return zlib.crc32(os.fsencode(_text(path)))


def _text(path: str) -> str:
    if not os.path.isfile(path):  # opening a pipe would hang
        return ""
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read()).strip()
    except OSError:
        return ""
