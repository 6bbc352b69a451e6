"""The change to describe: what is staged, or else the working tree; and its symbols."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from context_aware.commands.discover.seeds.touched import Versions, touched, without_secrets
from context_aware.errors import ContextAwareError
from context_aware.model.facts import NO_PARENT, Symbol
from context_aware.model.notices import Call
from context_aware.reply.codebase import Codebase
from context_aware.repo.files.reading import UnreadableError, read_bytes, split_lines
from context_aware.repo.git.clones import OWN, folder_of, in_each, named, prefix_of
from context_aware.repo.git.diffs import Diff, staged_diff, working_diff
from context_aware.repo.git.patches import Patch, text_of
from context_aware.repo.git.revisions import check_repository, uncommitted_base

_MOST_PARSED_FILES = 40


class FileChange(NamedTuple):
    patch: Patch
    symbols: dict[str, list[str]]  # their names, under "add", "update" and "remove"


class PendingChange(NamedTuple):
    files: list[FileChange]  # source first
    withheld: int  # the files that may hold secrets
    is_staged: bool
    clone: str  # the repository to commit in. The patches' paths are relative to it.
    others: list[str]  # the repositories that have such changes too


def current_change(codebase: Codebase) -> PendingChange:
    root = codebase.root
    if not any(codebase.snapshot.history.heads):
        check_repository(root)
    staged = _changed(codebase, is_staged=True)
    diffs, is_staged = staged or _changed(codebase, is_staged=False), bool(staged)
    if not diffs:
        raise ContextAwareError("nothing has changed since the last commit; edit or stage a file")
    clone, *others = diffs
    if others and clone != OWN:
        kind, other_way = ("staged ", "") if is_staged else ("", "stage the files of one, or ")
        text = f"{named(list(diffs))} each have {kind}changes, and a commit goes to one repository;"
        raise ContextAwareError(
            (f"{text} {other_way}name it: ", Call("commit-message", root=folder_of(root, clone)))
        )
    if isinstance(diff := diffs[clone], ContextAwareError):
        raise ContextAwareError(f"in {named([clone])}, {diff}") if clone else diff

    diff = without_secrets(codebase, diff)
    versions, files = Versions(codebase), []
    for position, patch in enumerate(diff.patches):
        symbols = {}
        if patch.lines and position < _MOST_PARSED_FILES:
            new = diff.blobs.get(patch.new_blob, b"")
            if not is_staged and patch.status != "deleted":
                with suppress(UnreadableError):
                    new = read_bytes(root, patch.path)
            symbols = _symbols(versions, patch, diff.blobs.get(patch.old_blob, b""), new)
        patch.path, patch.old_path = patch.own_path, patch.old_path.removeprefix(prefix_of(clone))
        patch.clone = OWN
        files.append(FileChange(patch, symbols))
    return PendingChange(files, diff.withheld, is_staged, clone, others)


def _changed(codebase: Codebase, is_staged: bool) -> dict[str, Diff | ContextAwareError]:
    """The repositories that have changes, or that cannot tell; the root's own first."""
    root, heads, listed = codebase.root, codebase.snapshot.history.heads, codebase.snapshot.stamps

    def compare(clone: str) -> Diff | ContextAwareError:
        try:
            base = heads[clone].commit or uncommitted_base(folder_of(root, clone)).hash
            if is_staged:
                return staged_diff(root, clone, base)
            return working_diff(root, {clone: base}, listed)
        except ContextAwareError as error:
            return error

    return {
        clone: diff
        for clone, diff in in_each(heads, compare)
        if isinstance(diff, ContextAwareError) or diff.patches or diff.withheld
    }


def _symbols(versions: Versions, patch: Patch, old: bytes, new: bytes) -> dict[str, list[str]]:
    skipped = versions.skipped
    before, after = versions.symbols(patch.old_path, old), versions.symbols(patch.path, new)
    if versions.skipped > skipped:  # one side alone would look all new, or all gone
        return {}
    changed = (
        after[at].name for at in touched(patch, after, split_lines(text_of(new, patch.path)))
    )
    known = {symbol.name for symbol in before}
    found = {
        "add": _only_in(after, before),
        "update": [name for name in dict.fromkeys(changed) if name in known],
        "remove": _only_in(before, after),
    }
    return {verb: names for verb, names in found.items() if names}


def _only_in(symbols: Sequence[Symbol], others: Sequence[Symbol]) -> list[str]:
    """A class stands for its members."""
    known = {each.name for each in others}
    names = (
        each.name
        for each in symbols
        if each.name not in known and not each.is_local and not each.is_namespace
        if each.parent == NO_PARENT
        or symbols[each.parent].name in known
        or symbols[each.parent].is_namespace
    )
    return list(dict.fromkeys(names))
