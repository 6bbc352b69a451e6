"""Finds commits: by name, as the base of a branch, or as the last to touch some lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from context_aware.errors import ContextAwareError, UsageError
from context_aware.model.notices import Option
from context_aware.repo.files.reading import as_served
from context_aware.repo.files.root import ancestors
from context_aware.repo.git.clones import folder_of, prefix_of
from context_aware.repo.git.patches import unquoted
from context_aware.repo.git.process import formatted_commits, git_version, has_git_entry, run_git
from context_aware.text.quoting import brief

SHORT_HASH = 12
_OLDEST_GIT = (2, 25)
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_UNREADABLE = "git is missing, or cannot read the repository; `git status` there says why"
_UNFINISHED_MERGE = "A merge is unfinished, so the diff also has what it brings in."
_HASH = "[0-9a-f]{40,64}"


class Base(NamedTuple):
    hash: str  # of a commit, or of the empty tree
    label: str
    notice: str = ""


class CommitInfo(NamedTuple):
    hash: str
    parents: list[str]
    author: str
    date: str
    message: str
    is_cut_off: bool  # a shallow clone lacks its parents


class Touch(NamedTuple):
    """A commit, with the path and the lines that the code had in it."""

    hash: str
    path: str
    spans: list[tuple[int, int]]


def _text(root: str, *arguments: str) -> str:
    return (run_git(root, *arguments) or b"").decode(errors="replace").replace("\r\n", "\n").strip()


def check_repository(root: str) -> None:
    _check_version()
    if _text(root, "rev-parse", "--is-inside-work-tree") == "true":
        return
    if any(map(has_git_entry, ancestors(root))):
        raise ContextAwareError(_UNREADABLE)
    raise ContextAwareError(
        (f"git finds no repository at {root}; diffs and commits need one, so give ", Option("root"))
    )


def _check_version() -> None:
    """An older git would refuse some of our options, which looks like an empty answer."""
    match = re.search(r"(\d+)\.(\d+)", git_version())
    if match and (int(match[1]), int(match[2])) < _OLDEST_GIT:
        oldest = ".".join(map(str, _OLDEST_GIT))
        raise ContextAwareError(f"git {match[0]} is too old for diffs; install {oldest} or later")


def find_head(root: str) -> str | None:
    """None before the first commit. A damaged repository looks much the same, but raises."""
    if head := find_commit(root, "HEAD"):
        return head
    has_sound_refs = run_git(root, "for-each-ref", "--count=1") is not None
    is_on_a_branch = _text(root, "symbolic-ref", "--quiet", "HEAD")
    if has_sound_refs and is_on_a_branch and not _text(root, "rev-parse", "--verify", "-q", "HEAD"):
        return None
    raise ContextAwareError(_UNREADABLE)


def uncommitted_base(root: str, notice: str = "") -> Base:
    return Base(find_head(root) or empty_tree(root), "HEAD", notice)


def was_committed(root: str, clone: str, path: str) -> bool:
    """True if a commit up to `HEAD` has had a file at this path."""
    folder, path = folder_of(root, clone), path.removeprefix(prefix_of(clone))
    options = ("--no-show-signature", "--format=", "--name-only", "--no-renames", "--relative")
    listed = _text(folder, "--literal-pathspecs", "log", "-1", "-z", *options, "--", path)
    return path in listed.split("\0")


def find_commit(root: str, revision: str) -> str | None:
    if revision.startswith("-") or not revision.isprintable():
        raise UsageError(f"{brief(revision)} is not a revision; give a branch, a tag or a hash")
    if revision == "HEAD":  # the usual question, in one process
        return _text(root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}") or None
    # In two steps, since a suffix would become part of a search such as `:/fix`.
    found = _text(root, "rev-parse", "--verify", "--quiet", revision)
    if not re.fullmatch(_HASH, found):
        return None
    return _text(root, "rev-parse", "--verify", "--quiet", found + "^{commit}") or None


def submodules(root: str, folders: Sequence[str]) -> list[str]:
    """Those of these folders whose commit the repository records."""
    listed = _text(root, "--literal-pathspecs", "ls-files", "-z", "--stage", "--", *folders)
    found = {each.partition("\t")[2] for each in listed.split("\0") if each.startswith("160000")}
    return [each for each in folders if each in found]


def recorded_commit(root: str, base: str, submodule: str) -> str:
    """Empty if `base` has no such submodule."""
    listed = _text(root, "--literal-pathspecs", "ls-tree", base, "--", submodule)
    return listed.split()[2] if listed.startswith("160000") else ""


def commit_named(root: str, revision: str) -> str:
    if found := find_commit(root, revision):
        return found
    way_out = "`git fetch --unshallow` may get it" if _is_shallow(root) else "see `git log`"
    raise ContextAwareError(f"{brief(revision)} names no one commit here; {way_out}")


def _is_shallow(root: str) -> bool:
    return _text(root, "rev-parse", "--is-shallow-repository") == "true"


def empty_tree(root: str) -> str:
    return _text(root, "hash-object", "-t", "tree", "--stdin")


def find_base(root: str, revision: str) -> Base:
    """Where the work left `revision`, or else the default branch."""
    named = commit_named(root, revision) if revision else ""
    head = find_head(root)
    if head is None:
        return Base(named, revision) if named else Base(empty_tree(root), "an empty repository")
    others = [named] if named else _default_branches(root)
    if not others:
        notice = "No default branch was found, so the diff has only uncommitted work; give --base."
        return Base(head, "HEAD", notice)
    label = revision or _short(others[0])
    # Given several, git takes the nearest: either copy of the default branch may be behind.
    if fork := _text(root, "merge-base", head, *others):
        if len(others) > 1:
            label = _short(next((e for e in others if _contains(root, e, fork)), others[-1]))
        is_merging = _text(root, "rev-parse", "--verify", "--quiet", "MERGE_HEAD")
        notice = _UNFINISHED_MERGE if is_merging else ""
        return Base(fork, f"{fork[:SHORT_HASH]}, the merge base with {label}", notice)
    cause = f"HEAD and {brief(label)} share no commit"
    if _is_shallow(root):
        cause += " in this shallow clone (`git fetch --unshallow` mends that)"
    if named:
        return Base(named, label, f"{cause}, so the diff is against its tip.")
    return Base(head, "HEAD", f"{cause}, so the diff has only uncommitted work.")


def _short(ref: str) -> str:
    return ref.split("/", 2)[2]


def _contains(root: str, ref: str, commit: str) -> bool:
    return run_git(root, "merge-base", "--is-ancestor", commit, ref) is not None


def _default_branches(root: str) -> list[str]:
    """Its remote and local refs, less the current branch, whose work is what is not pushed."""
    listed = _text(
        root, "for-each-ref", "--format=%(refname) %(symref) %(HEAD)", "refs/heads", "refs/remotes"
    )
    rows = [[*line.split(" "), "", ""] for line in listed.split("\n")]
    refs = {row[0]: row[1] for row in rows}
    current = [row[0] for row in rows if row[2] == "*"]
    remotes = ("refs/remotes/origin/", "refs/remotes/upstream/")
    declared = [refs.get(remote + "HEAD", "").removeprefix(remote) for remote in remotes]
    for name in filter(None, (*declared, *_USUAL_DEFAULTS)):
        if found := [place + name for place in (*remotes, "refs/heads/") if place + name in refs]:
            return [ref for ref in found if ref not in current] or found
    return []


def subjects_since(root: str, base: str, most: int) -> list[str]:
    """The newest first."""
    return formatted_commits(root, "%h %s", f"-{most}", "--no-merges", f"{base}..HEAD")


def commit_info(root: str, hash_: str) -> CommitInfo:
    if not (found := formatted_commits(root, "%H%n%P%n%an%n%as%n%B", "-1", hash_)):
        raise ContextAwareError(_UNREADABLE)
    lines = [*found[0].split("\n", 4), ""]
    parents = lines[1].split()
    is_cut_off = (
        not parents
        and "\nparent " in (_text(root, "cat-file", "commit", hash_).partition("\n\n")[0])
    )
    return CommitInfo(hash_, parents, lines[2], lines[3], as_served("", lines[4]), is_cut_off)


def last_touch(root: str, path: str, spans: Sequence[tuple[int, int]]) -> Touch | None:
    """The last commit to change these lines of HEAD's file, or with none, any of it.

    Unlike blame, `log -L` also sees a commit that only removed lines.
    """
    if not spans:
        found = _text(root, "--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path)
        return Touch(found, path, []) if found else None
    inert = ("--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes")
    ranges = [f"-L{first},{last}:{path}" for first, last in spans]
    shown = _text(root, "log", "-1", "-M", "--format=%H", *inert, *ranges, "HEAD", "--")
    if not (match := re.match(_HASH, shown)):
        return None
    prefix = _text(root, "rev-parse", "--show-prefix")
    if header := re.search(r"(?m)^\+\+\+ (.+)$", shown):
        path = unquoted(header[1]).removeprefix("b/").removeprefix(prefix)
    hunks = re.findall(r"(?m)^@@ \S+ \+(\d+),(\d+) @@", shown)
    return Touch(match[0], path, [(int(at), int(at) + int(count) - 1) for at, count in hunks])
