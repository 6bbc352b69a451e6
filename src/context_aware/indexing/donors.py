"""Finds the indexes of a repository's other worktrees, from which a new one can start."""

import os
from contextlib import suppress

from context_aware.indexing.fingerprint import fingerprint
from context_aware.repo.files.root import ancestors, index_paths
from context_aware.repo.git.process import has_git_entry, run_git
from context_aware.store.opening import IndexFile


def donors_for(root: str) -> list[IndexFile]:
    """The large indexes first. Among them, one at the same commit, and then the newest."""
    heads = _counterparts(root)
    found = []
    for other in heads.keys() - {root}:
        for path in index_paths(other):
            with suppress(OSError):
                found.append((os.stat(path), other, path))
    most = max((status.st_size for status, _, _ in found), default=0)
    found.sort(
        key=lambda each: (
            each[0].st_size >= most / 2,
            heads[each[1]] == heads.get(root),
            each[0].st_mtime,
        ),
        reverse=True,
    )
    return [IndexFile(path, fingerprint(other)) for _, other, path in found]


def _counterparts(root: str) -> dict[str, str]:
    """The root's place in each worktree, with the commit that is checked out there."""
    if (top := next(filter(has_git_entry, ancestors(root)), None)) is None:
        return {}
    listed = os.fsdecode(run_git(root, "worktree", "list", "--porcelain") or b"")
    heads = {}
    for record in filter(None, listed.split("\n\n")):
        fields = dict(line.partition(" ")[::2] for line in record.split("\n"))
        place = os.path.join(fields.get("worktree", top), os.path.relpath(root, top))
        heads[os.path.realpath(place)] = fields.get("HEAD", "")
    return heads
