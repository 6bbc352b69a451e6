"""Keeps the stored commits equal to the recent history, reading only those that are new."""

from context_aware.model.facts import Commit
from context_aware.repo.git.clones import folder_of, in_each, prefix_of
from context_aware.repo.git.history import read_commits, recent_commits
from context_aware.store.history import History, HistoryWriter, heads_in
from context_aware.text.terms import term_line


def update_history(root: str, state: str, stored: History, writer: HistoryWriter) -> None:
    before, now = stored.heads, heads_in(state)
    moved = sorted(each for each in {*before, *now} if before.get(each) != now.get(each))
    known = {each: stored.hashes(each) for each in moved}

    def compare(clone: str) -> tuple[set[str], list[Commit]]:
        """The commits to keep, and those to add."""
        if clone not in now:
            return set(), []
        folder = folder_of(root, clone)
        wanted = set(recent_commits(folder, now[clone].commit))
        # Where a shallow clone is cut off, a commit seems to change nothing.
        is_cut_alike = clone in before and before[clone].cut == now[clone].cut
        kept = known[clone] & wanted if is_cut_alike else set()
        return kept, list(read_commits(folder, sorted(wanted - kept), prefix_of(clone)))

    for clone, (kept, new) in in_each(moved, compare):
        for hash_ in known[clone] - kept:
            writer.remove(clone, hash_)
        for commit in new:
            writer.add(clone, commit, term_line(commit.message))
    writer.set_state(state)
