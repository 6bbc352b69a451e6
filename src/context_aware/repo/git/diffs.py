"""Asks git what changed, without starting any program that the repository names.

Git's plumbing commands are used, since they ignore the settings that restyle a diff.
"""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from context_aware.errors import ContextAwareError
from context_aware.model.facts import Role
from context_aware.repo.files.notebooks import is_notebook, without_cell_number
from context_aware.repo.files.reading import (
    MAX_FILE_BYTES,
    UnreadableError,
    as_served,
    decode,
    guess_remark,
    read_bytes,
    split_lines,
    unmasked,
    with_plain_lines,
)
from context_aware.repo.files.roles import refusal_by_name, refusal_by_text, role_of
from context_aware.repo.files.root import NOTES_FILE
from context_aware.repo.git.assume_unchanged import is_blob
from context_aware.repo.git.clones import folder_of, in_each, prefix_of
from context_aware.repo.git.patches import MOST_BYTES, NOT_READ, Patch, decoded, read_patches
from context_aware.repo.git.process import run_git, stream_git

_MOST_FILES = 300  # of a larger change, the other files are only named
_MOST_RENAME_PAIRS = 2500
_LEAST_SIMILARITY = 0.5  # as in git
_OPTIONS = (
    *("--patch", "--find-renames", "--full-index", "--relative", "--no-ext-diff", "--no-textconv"),
    "--ignore-submodules=dirty",  # looking inside would run git with the submodule's settings
)


class Diff(NamedTuple):
    patches: list[Patch]  # source first
    withheld: int  # the files that may hold secrets, which are not even named
    blobs: Mapping[str, bytes]
    failures: Mapping[str, str] = {}  # why a repository's changes are missing


def commit_diff(root: str, clone: str, parent: str, commit: str) -> Diff:
    command = ("diff-tree", "-r", *_OPTIONS, parent, commit, "--")
    patches = _by_importance(_patches(root, clone, *command))
    read = _to_read(patches)
    hashes = [blob for each in read for blob in (each.old_blob, each.new_blob)]
    blobs = read_blobs(folder_of(root, clone), hashes)
    return _screened(patches, blobs, {each.path: blobs.get(each.new_blob, b"") for each in read})


def working_diff(root: str, bases: Mapping[str, str], listed: Collection[str]) -> Diff:
    """From each repository's base to the files on disk. Untracked files count if `listed`."""
    failures = {}

    def changes(clone: str) -> tuple[list[Patch], list[Patch]]:
        try:
            settings = _filters_off(folder_of(root, clone))
            tracked = _patches(root, clone, *settings, "diff-index", *_OPTIONS, bases[clone], "--")
            return _merge_uncached(root, tracked, _untracked(root, clone, listed))
        except ContextAwareError as error:
            if len(bases) == 1:
                raise
            failures[clone] = str(error)
            return [], []

    found = [each for _, each in in_each(bases, changes)]
    untracked = [patch for _, new in found for patch in new]
    patches = _by_importance([*(patch for tracked, _ in found for patch in tracked), *untracked])
    sizes = {
        each: _size_on_disk(root, each.path)
        for each in set(untracked).intersection(patches[:_MOST_FILES])
    }
    read, blobs = _to_read(patches, sizes), dict[str, bytes]()
    for clone in {each.clone for each in read}:
        hashes = [each.old_blob for each in read if each.clone == clone]
        blobs |= read_blobs(folder_of(root, clone), hashes)
    contents = {}
    for patch in read:
        try:
            is_read = patch.status != "deleted" and not patch.problem and not _refusals(patch)
            contents[patch.path] = read_bytes(root, patch.path) if is_read else b""
        except UnreadableError as error:
            patch.problem = str(error)
    diff = _screened(patches, blobs, contents)
    kept = set(diff.patches)
    fresh = [each for each in untracked if each in kept and not each.problem]
    deleted = [each for each in diff.patches if each.status == "deleted" and not each.problem]
    for patch in fresh:
        origins = [each for each in deleted if each.clone == patch.clone and not patch.old_blob]
        if old := _origin(contents[patch.path], origins, blobs, len(fresh)):
            deleted.remove(old)
            diff.patches.remove(old)
            patch.old_path, patch.old_blob, patch.status = old.path, old.old_blob, "renamed"
        patch.body = _hunks(patch, blobs.get(patch.old_blob, b""), contents[patch.path])
    return diff._replace(failures=dict(sorted(failures.items())))


def _merge_uncached(
    root: str, tracked: list[Patch], untracked: list[Patch]
) -> tuple[list[Patch], list[Patch]]:
    """After `git rm --cached`, git calls a file both deleted and untracked."""
    deleted = {each.path: each for each in tracked if each.status == "deleted"}
    joined, new = set(), []
    for patch in untracked:
        if old := deleted.get(patch.path):
            joined.add(old)
            patch.status, patch.old_blob = "modified", old.old_blob
        if not (old and is_blob(root, patch.path, old.old_blob)):
            new.append(patch)
    return [each for each in tracked if each not in joined], new


def _untracked(root: str, clone: str, listed: Collection[str]) -> list[Patch]:
    others = run_git(folder_of(root, clone), "ls-files", "-z", "--others", "--exclude-standard")
    paths = [
        each for each in os.fsdecode(others or b"").split("\0") if prefix_of(clone) + each in listed
    ]
    return [_in_clone(Patch(each, each, "added"), clone) for each in paths]


def _in_clone(patch: Patch, clone: str) -> Patch:
    prefix, patch.clone = prefix_of(clone), clone
    patch.path, patch.old_path = prefix + patch.path, prefix + patch.old_path
    return patch


def staged_diff(root: str, clone: str, base: str) -> Diff:
    folder = folder_of(root, clone)
    if run_git(folder, "ls-files", "--unmerged"):
        raise ContextAwareError("some files have conflicts; resolve them and `git add` them first")
    # `git add --intent-to-add` stages nothing.
    command = ("diff-index", "--cached", "--ita-invisible-in-index", *_OPTIONS, base, "--")
    patches = _by_importance(_patches(root, clone, *command))
    read = _to_read(patches)
    blobs = read_blobs(folder, [b for each in read for b in (each.old_blob, each.new_blob)])
    for patch in read:
        if patch.new_blob and patch.new_blob not in blobs:  # so it cannot be screened
            patch.problem = patch.problem or "very large"
    contents = {each.path: blobs.get(each.new_blob, b"") for each in read}
    return _screened(patches, blobs, contents)


def _patches(root: str, clone: str, *arguments: str) -> list[Patch]:
    limit = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}")
    refusal = (
        "git cannot make this diff; `git diff` says why, or in a partial clone fetches what is"
        " missing"
    )
    patches: dict[str, Patch] = {}
    held: list[Patch] = []
    size = 0
    for patch in read_patches(
        stream_git(folder_of(root, clone), *limit, *arguments, refusal=refusal)
    ):
        if _in_clone(patch, clone).path in patches:  # git deletes and adds what becomes a link
            patch.status, patch.problem = "modified", "its type changed"
        patches[patch.path] = patch
        held.append(patch)
        if (size := size + len(patch.body)) > MOST_BYTES:
            held, size = _to_read(_by_importance(held)), 0
    return list(patches.values())


def _to_read(patches: list[Patch], sizes: Mapping[Patch, int] = {}) -> list[Patch]:
    """The first ones, less the largest while there is too much. The others lose their hunks.

    `sizes` are of those that have no hunks yet.
    """
    first, room = patches[:_MOST_FILES], MOST_BYTES
    for size, at in sorted((sizes.get(e, len(e.body)), at) for at, e in enumerate(first)):
        if (room := room - size) < 0:
            first[at].body, first[at].problem = b"", first[at].problem or NOT_READ
    for each in patches[_MOST_FILES:]:
        each.body, each.problem = b"", NOT_READ
    return [each for each in first if each.problem != NOT_READ]


def _size_on_disk(root: str, path: str) -> int:
    """0 for a file that will not be read anyway."""
    try:
        size = os.lstat(os.path.join(root, path)).st_size
    except OSError:
        return 0
    return size if size <= MAX_FILE_BYTES else 0


def _filters_off(root: str) -> list[str]:
    """Git passes a file on disk through its clean filter before comparing it."""
    keys = run_git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b""
    drivers = {key.rpartition(".")[0] for key in os.fsdecode(keys).split("\0") if key}
    if any("=" in driver for driver in drivers):
        raise ContextAwareError(
            "a git filter has `=` in its name and cannot be turned off; rename it"
        )
    settings = ("clean=", "smudge=", "process=", "required=false")
    return [
        part for name in sorted(drivers) for each in settings for part in ("-c", f"{name}.{each}")
    ]


def read_blobs(root: str, hashes: Iterable[str]) -> dict[str, bytes]:
    """Leaves out blobs that are missing or too large to index."""
    feed = "".join(f"{each}\n" for each in set(hashes) if each).encode()
    sizes = run_git(root, "cat-file", "--batch-check", feed=feed) if feed else None
    rows = [line.split() for line in (sizes or b"").splitlines()]
    rows = [row for row in rows if row[1] == b"blob" and int(row[2]) <= MAX_FILE_BYTES]
    feed = b"".join(row[0] + b"\n" for row in rows)
    output = run_git(root, "cat-file", "--batch", feed=feed) if feed else None
    if not output:
        return {}
    blobs, at = {}, 0
    for hash_, _, size in rows:
        start = output.index(b"\n", at) + 1
        blobs[hash_.decode()] = output[start : start + int(size)]
        at = start + int(size) + 1
    return blobs


def _by_importance(patches: list[Patch]) -> list[Patch]:
    def rank(patch: Patch) -> tuple[bool, int, str]:
        role = role_of(patch.path, "")
        order = (Role.SOURCE, Role.TEST, role).index(role)
        return patch.status == "deleted", order, patch.path

    return sorted(patches, key=rank)


def _refusals(patch: Patch, *contents: bytes) -> list[tuple[Role, str]]:
    found = [refusal_by_name(patch.path), refusal_by_name(patch.old_path)]
    for path, data in zip((patch.old_path, patch.path), contents, strict=False):
        found.append(refusal_by_text(path, data.decode(errors="replace")))
    return [each for each in found if each]


def _screened(
    patches: Sequence[Patch], blobs: Mapping[str, bytes], contents: Mapping[str, bytes]
) -> Diff:
    """Withholds files that may hold secrets, and marks those that cannot be shown.

    Both versions are judged and masked whole: a hunk may show a key without the line that names it.
    """
    # Notes have their own place in a pack.
    patches = [each for each in patches if not each.own_path.startswith(NOTES_FILE)]
    kept = []
    for patch in patches:
        refusals = _refusals(patch, blobs.get(patch.old_blob, b""), contents.get(patch.path, b""))
        if any(role is Role.WITHHELD for role, _ in refusals):
            continue
        if refusals:
            is_told = patch.problem not in ("", NOT_READ)
            patch.problem = patch.problem if is_told else refusals[0][1]
        elif patch.old_blob and patch.old_blob not in blobs:
            patch.problem = patch.problem or "very large"
        elif not patch.problem:
            new = contents.get(patch.path, b"")
            if not (shown := patch.body or new).isascii():  # `decode` is slow to import
                patch.guess = guess_remark(decode(shown)[1])
            if patch.body:
                _rewrite(patch, blobs.get(patch.old_blob, b""), new)
        kept.append(patch)
    return Diff(kept, len(patches) - len(kept), blobs)


def _rewrite(patch: Patch, old: bytes, new: bytes) -> None:
    """Git's hunks may show secrets, and of a notebook they show the JSON, outputs and all."""
    if is_notebook(patch.path):
        patch.body = _hunks(patch, old, new)
        patch.problem = "" if patch.body else "outputs or metadata only"
    elif _has_secrets(patch.old_path, old) or _has_secrets(patch.path, new):
        patch.body = _hunks(patch, old, new)
        patch.problem = "" if patch.body else "line ends only"


def _has_secrets(path: str, data: bytes) -> bool:
    text = with_plain_lines(data.decode(errors="replace"))
    return as_served(path, text) != text


def _origin(
    content: bytes, deleted: Sequence[Patch], blobs: Mapping[str, bytes], new_files: int
) -> Patch | None:
    """The deleted file that an untracked one was moved from, which git cannot tell."""

    def similarity(patch: Patch) -> float:
        old = blobs.get(patch.old_blob, b"")
        if not old or old == content or len(deleted) * new_files > _MOST_RENAME_PAIRS:
            return bool(old) and old == content
        ours, theirs = set(content.splitlines()), set(old.splitlines())
        return len(ours & theirs) / max(len(ours), len(theirs))

    best = max(deleted, key=similarity, default=None)
    return best if best and similarity(best) >= _LEAST_SIMILARITY else None


def _hunks(patch: Patch, old: bytes, new: bytes) -> bytes:
    from context_aware.repo.git.hunks import hunks  # most changes need only git's

    before, after = _compared(patch.old_path, old), _compared(patch.path, new)
    if is_notebook(patch.path):
        before, after = (list(map(without_cell_number, lines)) for lines in (before, after))
    return "\n".join(line.partition("\0")[0] for line in hunks(before, after)).encode()


def _compared(path: str, data: bytes) -> list[str]:
    """A masked line has its real text after a NUL, so that a new secret counts as a change."""
    text = decoded(data)
    pairs = zip(split_lines(as_served(path, text)), split_lines(unmasked(path, text)), strict=True)
    return [shown if shown == real else f"{shown}\0{real}" for shown, real in pairs]
