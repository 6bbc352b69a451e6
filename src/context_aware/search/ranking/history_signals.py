"""What the recent commits say about files. Where there is no history, all of it is empty."""

import heapq
import math
import posixpath
from collections import defaultdict
from collections.abc import Mapping

from context_aware.graph.cochange import similarities
from context_aware.model.facts import Role
from context_aware.repo.git.history import MOST_COMMITS
from context_aware.search.ranking.evidence import Evidence, Signals

_SIMILAR_COMMITS = 25  # of each repository, so that a busy one does not crowd out a quiet one
_COMMONEST_TERM = 600  # commits, in each full history
_MOST_HISTORIES = 10  # caps that limit in a root of many clones, to bound the time
_PARTNERS = 3


def similar_commits(evidence: Evidence) -> dict[str, float]:
    """The files changed by the commits whose messages are most like the task's title."""
    history, roles = evidence.snapshot.history, evidence.snapshot.roles
    scores: dict[int, float] = defaultdict(float)
    histories = min(max(history.count / MOST_COMMITS, 1), _MOST_HISTORIES)
    for term, weight in evidence.task.views["title"].items() if history.state else ():
        if history.frequency(term) < _COMMONEST_TERM * histories:
            for commit, score in history.scores(term).items():
                scores[commit] += weight * score
    similar: list[int] = []
    for commits in history.by_clone(scores):
        # All that tie are taken, since the order of the rows depends on how they were added.
        least = min(heapq.nlargest(_SIMILAR_COMMITS, (scores[c] for c in commits)), default=0)
        similar += (each for each in commits if scores[each] >= least)
    found: dict[str, list[float]] = defaultdict(list)
    for commit, paths in history.paths_of(similar).items():
        sources = sum(roles.get(path, Role.SOURCE) is Role.SOURCE for path in paths)
        for path in filter(None, (_path_today(evidence, each) for each in paths)):
            found[path].append(scores[commit] ** 2 / math.sqrt(sources or 1))
    return {path: math.fsum(parts) for path, parts in found.items()}


def of_leading_files(evidence: Evidence, probabilities: Mapping[str, float]) -> Signals[str]:
    """`probabilities` are those of the leading files, best first."""
    similar = similarities(evidence.snapshot, list(probabilities), _PARTNERS)
    together = {
        path: sum(3 * math.sqrt(probabilities[other]) * cosine for other, cosine in cosines.items())
        for path, cosines in similar.items()
    }
    return {"changes with a leading file": together}


def _path_today(evidence: Evidence, path: str) -> str | None:
    """A file that has moved is known by its name, or by that and its folder's."""
    if path in evidence.snapshot.roles:
        return path
    tree = evidence.graph.tree
    found = tree.files_named_in(tree.clone_of(path), posixpath.basename(path))
    if len(found) > 1:
        found = [each for each in found if each.split("/")[-2:] == path.split("/")[-2:]]
    return found[0] if len(found) == 1 else None
