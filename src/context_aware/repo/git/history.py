"""Reads the recent commits: what each says, and which files it changes."""

import os
import re
from collections.abc import Collection, Iterator

from msgspec import json

from context_aware.model.facts import Commit
from context_aware.repo.files.reading import as_served
from context_aware.repo.files.root import ancestors
from context_aware.repo.git.clones import OWN, folder_of
from context_aware.repo.git.heads import head_from_files, head_from_git
from context_aware.repo.git.process import formatted_commits, has_git_entry, run_git

MOST_COMMITS = 5000
_MOST_FILES = 30  # a larger commit is a bulk change, and says nothing about any one file
_LONGEST_MESSAGE = 2000
_TRAILER = r"(?mi)^(?:[\w-]+-by|reviewers?|author|change-id|cc|git-svn-id): .*$"


def history_state(root: str, repositories: Collection[str]) -> str:
    """Names each repository, and changes when its history does. Empty where there is none."""
    heads = {OWN: head_from_git(root)} if _has_own_history(root, repositories) else {}
    for clone in repositories:
        if clone == clone.encode(errors="replace").decode():  # else it cannot be stored
            heads[clone] = head_from_files(folder_of(root, clone))
    return json.encode(heads).decode() if heads else ""


def _has_own_history(root: str, repositories: Collection[str]) -> bool:
    """A folder of clones has none if the repository above ignores that folder."""
    if not any(map(has_git_entry, ancestors(root))):
        return False
    return not repositories or has_git_entry(root) or not run_git(root, "check-ignore", ".")


def recent_commits(folder: str, head: str) -> list[str]:
    if not head:
        return []
    listed = run_git(folder, "rev-list", "--no-merges", f"-{MOST_COMMITS}", head, "--")
    return (listed or b"").decode().split()


def read_commits(folder: str, hashes: Collection[str], prefix: str = "") -> Iterator[Commit]:
    """Paths are relative to the folder, which may lie inside the repository, after `prefix`."""
    options = ("--stdin", "-r", "-z", "--always", "--no-renames", "--name-only", "--relative")
    shape = ("--encoding=UTF-8", "--format=%x00%H %ct %B")
    feed = "".join(f"{each}\n" for each in hashes).encode()
    output = run_git(folder, "diff-tree", *options, *shape, feed=feed) if hashes else None
    for record in (b"\0" + (output or b"")).split(b"\0\0")[1:]:
        header, _, listed = record.partition(b"\0")
        hash_, time, message = header.decode(errors="replace").split(" ", 2)
        paths = os.fsdecode(listed).removeprefix("\n").split("\0")
        paths = [prefix + path for path in paths if path and path.isprintable()]
        message = re.sub(_TRAILER, "", as_served("", message)[:_LONGEST_MESSAGE])
        yield Commit(hash_, int(time or 0), message, paths if len(paths) <= _MOST_FILES else [])


def recent_messages(root: str, most: int) -> list[str]:
    """The newest first."""
    messages = formatted_commits(root, "%B", f"-{most}", "--no-merges", "HEAD")
    return [as_served("", each.strip()) for each in messages if each.strip()]
