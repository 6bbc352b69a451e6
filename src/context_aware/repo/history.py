"""Reads the recent commits: what each says, and which files it changes."""

import os
import re
from collections.abc import Collection, Iterator

from context_aware.model.facts import Commit
from context_aware.repo.git import has_git_entry, run_git
from context_aware.repo.root import ancestors

MOST_COMMITS = 5000
_MOST_FILES = 30  # a larger commit is a sweep, and says nothing about any one file
_LONGEST_MESSAGE = 2000
_TRAILER = r"(?mi)^(?:[\w-]+-by|reviewers?|author|change-id|cc|git-svn-id): .*$"


def history_state(root: str, repositories: Collection[str] = ()) -> str:
    """Changes when the history does. Empty where there is none."""
    if not any(map(has_git_entry, ancestors(root))):
        return ""
    answer = run_git(root, "rev-parse", "--is-shallow-repository", "--verify", "--quiet", "HEAD")
    return " ".join((answer or b"").decode().split())


def is_shallow(state: str) -> bool:
    return state.startswith("true")


def recent_commits(root: str, state: str) -> list[str]:
    if not state:
        return []
    listed = run_git(root, "rev-list", "--no-merges", f"-{MOST_COMMITS}", state.split()[-1], "--")
    return (listed or b"").decode().split()


def read_commits(root: str, hashes: Collection[str]) -> Iterator[Commit]:
    """Paths are relative to the root, which may be a folder of the repository."""
    options = ("--stdin", "-r", "-z", "--always", "--no-renames", "--name-only", "--relative")
    shape = ("--encoding=UTF-8", "--format=%x00%H %ct %B")
    feed = "".join(f"{each}\n" for each in hashes).encode()
    output = run_git(root, "diff-tree", *options, *shape, feed=feed) if hashes else None
    for record in (b"\0" + (output or b"")).split(b"\0\0")[1:]:
        header, _, listed = record.partition(b"\0")
        hash_, time, message = header.decode(errors="replace").split(" ", 2)
        paths = os.fsdecode(listed).removeprefix("\n").split("\0")
        paths = [path for path in paths if path and path.isprintable()]
        message = re.sub(_TRAILER, "", message[:_LONGEST_MESSAGE])
        yield Commit(hash_, int(time or 0), message, paths if len(paths) <= _MOST_FILES else [])


def recent_messages(root: str, most: int) -> list[str]:
    """The newest first."""
    shape = ("--no-commit-header", "--encoding=UTF-8", "--format=%B%x00")
    listed = run_git(root, "rev-list", f"-{most}", "--no-merges", *shape, "HEAD", "--") or b""
    return [each.strip() for each in listed.decode(errors="replace").split("\0") if each.strip()]
