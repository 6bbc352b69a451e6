"""`--diff`: the work so far, committed or not."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from context_aware.commands.discover.seeds.changes import Change, Source, leads, offer_change
from context_aware.commands.discover.seeds.neighbours import (
    offer_broken_uses,
    offer_callers,
    offer_companions,
)
from context_aware.commands.discover.seeds.records import is_unread, listing, record
from context_aware.commands.discover.seeds.touched import touched, without_secrets
from context_aware.commands.discover.selection import Selection
from context_aware.commands.impact.broken import find_broken
from context_aware.commands.impact.edits import Edits
from context_aware.commands.impact.reach import reach_of
from context_aware.commands.impact.related.ranking import find_related
from context_aware.commands.impact.tests.runners import command_lines, runner_name
from context_aware.commands.impact.tests.selection import select_tests
from context_aware.model.ids import Ref
from context_aware.model.notices import Option
from context_aware.reply.codebase import Codebase
from context_aware.repo.git.assume_unchanged import hidden_edits
from context_aware.repo.git.bases import find_bases
from context_aware.repo.git.clones import OWN, folder_of, in_each, named
from context_aware.repo.git.diffs import Diff, working_diff
from context_aware.repo.git.patches import Patch
from context_aware.repo.git.revisions import SHORT_HASH, Base, subjects_since
from context_aware.text.quoting import code

_MOST_SUBJECTS = 8
_MOST_CLONES = 12
_MOST_COMPANIONS, _MOST_TESTS = 4, 6


def work_so_far(codebase: Codebase, revision: str) -> tuple[Change, Diff, list[str]]:
    """With the notices of what it could not compare as asked."""
    bases, notices, failures = find_bases(codebase.root, codebase.snapshot.history.heads, revision)
    hashes = {clone: base.hash for clone, base in bases.items()}
    diff = working_diff(codebase.root, hashes, codebase.snapshot.stamps)
    diff = diff._replace(failures={**failures, **diff.failures})
    for cause in dict.fromkeys(diff.failures.values()):
        failed = [clone for clone, each in diff.failures.items() if each == cause]
        notices.append(f"The changes in {named(failed)} are left out: {cause}.")
    diff = without_secrets(codebase, diff)
    patches = diff.patches
    summary = record("diff", ".", [*_heading(codebase.root, bases, patches), *listing(patches)])
    commands = {clone: ("diff", hash_[:SHORT_HASH]) for clone, hash_ in hashes.items()}
    change = Change(summary, patches, diff.withheld, "diff:", commands)
    return change, diff, notices


def _heading(root: str, bases: Mapping[str, Base], patches: Sequence[Patch]) -> list[str]:
    if list(bases) == [OWN]:
        first = f"The work since {bases[OWN].label}. Files changed: {len(patches)}."
        return [first, *_commits(root, bases[OWN], _MOST_SUBJECTS)]
    counts = Counter(each.clone for each in patches)
    lines = [
        f"Repositories with changes: {len(counts)} of {len(bases)}. Files changed: {len(patches)}."
    ]
    for clone, count in counts.most_common(_MOST_CLONES):
        lines.append(f"{clone or '.'}/: {count} since {bases[clone].label}")
        most = max(_MOST_SUBJECTS // len(counts), 1)
        lines += ("\t" + each for each in _commits(folder_of(root, clone), bases[clone], most))
    more = len(counts) - _MOST_CLONES
    return lines + [f"and {more} more repositories"] * (more > 0)


def _commits(folder: str, base: Base, most: int) -> list[str]:
    subjects = subjects_since(folder, base.hash, most + 1)
    lines = [f"commit {each}" for each in subjects[:most]]
    return lines + ["and earlier commits"] * (len(subjects) > most)


def overlooked(edits: Edits, change: Change) -> tuple[set[str], list[str]]:
    """The edited files that git does not report, and a notice of them."""
    root, has_text = edits.codebase.root, edits.has_text
    found = in_each(change.git_commands, lambda each: hidden_edits(root, each, has_text))
    if not (hidden := {path for _, paths in found for path in paths}):
        return hidden, []
    why = "git is told to overlook them (assume-unchanged or skip-worktree)"
    return hidden, [f"Edits in {named(sorted(hidden))} are left out, since {why}."]


def from_work(codebase: Codebase, revision: str) -> Callable[[Selection], None]:
    snapshot = codebase.snapshot
    change, diff, notices = work_so_far(codebase, revision)
    edits = Edits(codebase, diff)
    hidden, about_hidden = overlooked(edits, change)
    notices += about_hidden
    sources, patches = [], []
    for patch in change.patches:
        is_indexed = not is_unread(patch) and edits.has_text(patch.path)
        if is_indexed and patch.status == "added" and patch.body:
            # Its patch would only repeat it.
            sources.append(Source(Ref(patch.path), (), "new file"))
            continue
        patches.append(patch)
        if patch.path in hidden:
            continue  # its lines are not those on disk
        if is_indexed and patch.lines and (symbols := snapshot.outline(patch.path).symbols):
            for position, lines in touched(patch, symbols, codebase.lines(patch.path)).items():
                sources.append(Source(Ref(patch.path, position), lines, "changed in the diff"))

    broken_uses = find_broken(edits)
    related = find_related(edits, broken_uses.found, _MOST_COMPANIONS)
    tests = select_tests(edits, reach_of(edits), _MOST_TESTS).tests if edits.edited else []
    commands = command_lines([runner_name(codebase.graph, each.case) for each in tests])
    to_run = f"Tests to run first: {'; '.join(map(code, commands))}" if commands else ""

    def offer(selection: Selection) -> None:
        selection.fitter.notice(*notices)
        if not (change.patches or change.withheld or diff.failures or hidden):
            selection.fitter.notice(
                ("Nothing has changed; ", Option("base", "REV"), " compares with another commit.")
            )
        selection.fitter.notice(*broken_uses.notices)
        offer_change(selection, change._replace(patches=patches), sources)
        # What the change has broken comes back for more room before any support is added.
        selection.after_tests.insert(0, lambda: offer_broken_uses(selection, broken_uses))
        selection.after_keys += [
            lambda: offer_broken_uses(selection, broken_uses),
            lambda: selection.fitter.notice(to_run, if_room=True),
            lambda: offer_callers(selection, leads(codebase, sources)),
            lambda: offer_companions(selection, related),
        ]

    return offer
