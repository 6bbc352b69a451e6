"""Which files change together, in the recent commits. Without a history, none do."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from context_aware.store.snapshot import Snapshot

_RECENT_COMMITS = 40


class CoChange(NamedTuple):
    path: str
    together: int  # commits that change both files
    commits: int  # the commits that were compared, all of which change the file asked about

    @property
    def share(self) -> float:
        """Smoothed, so that 2 of 2 weighs less than 9 of 10."""
        return self.together / (self.commits + 1)


def changed_with(snapshot: Snapshot, path: str) -> Iterator[CoChange]:
    """The other files, of those that still exist, in a file's latest commits."""
    times = snapshot.history.commits_of(path)
    # Row ids depend on the order of indexing, so commits of one time stay together.
    oldest = min(sorted(times.values())[-_RECENT_COMMITS:], default=0)
    commits = snapshot.history.paths_of(each for each in times if times[each] >= oldest)
    for other, count in Counter(p for paths in commits.values() for p in paths).items():
        if other != path and other in snapshot.roles:
            yield CoChange(other, count, len(commits))


def similarities(snapshot: Snapshot, paths: list[str], count: int) -> dict[str, dict[str, float]]:
    """The smoothed cosine of each file's commits with those of the first `count` files."""
    commits = {path: snapshot.history.commits_of(path).keys() for path in paths}

    def cosine(path: str, other: str) -> float:
        own, theirs = commits[path], commits[other]
        return len(own & theirs) / math.sqrt((len(own) + 2) * (len(theirs) + 2))

    return {path: {o: cosine(path, o) for o in paths[:count] if o != path} for path in paths}
