"""Finds a revision among the repositories of a root, and where the work in each one starts."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from context_aware.errors import ContextAwareError, IdError
from context_aware.model.facts import Head
from context_aware.repo.git.clones import (
    OWN,
    clone_of,
    folder_of,
    in_each,
    named,
    prefix_of,
    qualified,
    unqualified,
)
from context_aware.repo.git.revisions import (
    SHORT_HASH,
    Base,
    check_repository,
    commit_named,
    find_base,
    find_commit,
    recorded_commit,
    submodules,
    uncommitted_base,
)
from context_aware.text.quoting import brief, first_few

_MOST_CANDIDATES = 10


class FoundCommit(NamedTuple):
    clone: str
    hash: str
    notice: str = ""


class Bases(NamedTuple):
    by_clone: dict[str, Base]
    notices: list[str]
    failures: Mapping[str, str] = {}  # why a repository has no base


def locate_commit(root: str, heads: Mapping[str, Head], typed: str) -> FoundCommit:
    """The root's own repository wins. If only several others have it, the user must choose."""
    clone, revision = unqualified(typed, heads)
    if clone is not None or not any(heads):
        folder = folder_of(root, clone or OWN)
        check_repository(folder)
        return FoundCommit(clone or OWN, commit_named(folder, revision))
    found = _commits_named(root, heads, revision)
    candidates = [qualified(each, revision) for each in found if each != OWN]
    listed = first_few(candidates, _MOST_CANDIDATES, brief)
    if OWN in found and candidates:
        notice = f"This is the root's own {brief(revision)}; `--commit` also takes {listed}."
        return FoundCommit(OWN, found[OWN], notice)
    if len(found) > 1:
        raise IdError(
            f"{len(found)} repositories have {brief(revision)}; name one: {listed}", candidates
        )
    return FoundCommit(*found.popitem())


def _commits_named(root: str, heads: Mapping[str, Head], revision: str) -> dict[str, str]:
    answers = in_each(heads, lambda clone: find_commit(folder_of(root, clone), revision))
    if found := {clone: hash_ for clone, hash_ in answers if hash_}:
        return found
    raise ContextAwareError(
        f"{brief(revision)} names no one commit in {named(list(heads))};"
        " give REV or FOLDER:REV, as `git -C FOLDER log` shows it"
    )


def find_bases(root: str, heads: Mapping[str, Head], typed: str) -> Bases:
    """`FOLDER:REV` leaves out all but that repository and its submodules."""
    if not any(heads):
        check_repository(root)
        base = find_base(root, unqualified(typed, heads)[1])
        return Bases({OWN: base}, [base.notice])
    only, revision = unqualified(typed, heads)
    parents = _parents(root, heads)
    with_revision = (
        set(_commits_named(root, heads, revision)) if revision and only is None else {only}
    )

    bases: dict[str, Base] = {}
    failures: dict[str, str] = {}

    def own_base(clone: str) -> Base:
        if clone in with_revision or not revision:
            return find_base(folder_of(root, clone), revision)
        notice = f"{brief(revision)} names no commit, so the diff has only uncommitted work."
        return uncommitted_base(folder_of(root, clone), notice)

    def recorded_base(clone: str) -> Base:
        return _as_recorded(root, clone, heads[clone], parents[clone], bases[parents[clone]])

    def add_base(clone: str, find: Callable[[str], Base] = own_base) -> None:
        """One damaged repository does not keep the others' work from being shown."""
        try:
            bases[clone] = find(clone)
        except ContextAwareError as error:
            if clone == only:
                raise
            failures[clone] = str(error)

    tops = [each for each in heads if each not in parents] if only is None else [only]
    list(in_each(tops, add_base))
    for clone, parent in parents.items():  # outermost first
        if parent not in bases or clone in bases:
            continue
        if clone in with_revision and parent not in with_revision:
            add_base(clone)
        else:
            add_base(clone, recorded_base)
            if parent in with_revision:
                with_revision.add(clone)
    by_notice = defaultdict(list)
    for clone, base in sorted(bases.items()):
        by_notice[base.notice].append(clone)
    notices = [f"In {named(clones)}: {text}" for text, clones in by_notice.items() if text]
    return Bases(dict(sorted(bases.items())), notices, dict(sorted(failures.items())))


def _parents(root: str, heads: Mapping[str, Head]) -> dict[str, str]:
    """Of each submodule, the repository that records its commit."""
    inside = defaultdict(list)
    for clone in filter(None, heads):
        if (parent := clone_of(clone, heads)) in heads:
            inside[parent].append(clone.removeprefix(prefix_of(parent)))
    recorded = in_each(inside, lambda each: submodules(folder_of(root, each), inside[each]))
    return dict(
        sorted((prefix_of(each) + path, each) for each, paths in recorded for path in paths)
    )


def _as_recorded(root: str, clone: str, head: Head, parent: str, above: Base) -> Base:
    """A submodule is pinned, so its own default branch says nothing about the work."""
    folder, path = folder_of(root, clone), clone.removeprefix(prefix_of(parent))
    recorded = recorded_commit(folder_of(root, parent), above.hash, path)
    if recorded and (recorded == head.commit or find_commit(folder, recorded)):
        return Base(recorded, f"{recorded[:SHORT_HASH]}, the commit recorded for this submodule")
    cause = "The recorded commit is not fetched" if recorded else "The submodule is new"
    return uncommitted_base(folder, f"{cause}, so the diff has only uncommitted work.")
