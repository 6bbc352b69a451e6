"""What the recent commits say about files. Where there is no history, all of it is empty."""

import heapq
import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import islice

from context_aware.graph.cochange import similarities
from context_aware.model.facts import Role
from context_aware.repo.git.history import MOST_COMMITS
from context_aware.search.ranking.evidence import Evidence, Signals

_SIMILAR_COMMITS = 25  # of each repository, so that a busy one does not crowd out a quiet one
_COMMONEST_TERM = 600  # commits, in each full history
_MOST_HISTORIES = 10  # caps that limit in a root of many clones, to bound the time
_PARTNERS = 3
_LATEST = 300  # commits
_MOST_WORDS, _COMMONEST_WORD = 10, 250


def of_all_files(evidence: Evidence) -> Signals[str]:
    similar = _similar_commits(evidence)
    totals = {path: math.fsum(parts) for path, parts in similar.items()}
    signals = {"changed by similar commits": evidence.scaled(totals)}
    if not (brevity := evidence.task.brevity):  # a report has better evidence of its own
        return signals
    best = evidence.scaled({path: max(parts) for path, parts in similar.items()})
    more = {
        "changed by the most similar commit": best,
        "goes with a word of the title": _by_single_words(evidence),
        **_changed_lately(evidence),
    }
    return signals | {name: {p: brevity * v for p, v in own.items()} for name, own in more.items()}


def _similar_commits(evidence: Evidence) -> dict[str, list[float]]:
    """For each file, the scores of those commits most like the task's title that changed it."""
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
    return found


def _by_single_words(evidence: Evidence) -> dict[str, float]:
    """Commits that say "option" change the settings, whatever else they say."""
    history, found = evidence.snapshot.history, dict[str, float]()
    for term in islice(evidence.task.views["title"], _MOST_WORDS) if history.state else ():
        if 1 < (count := history.frequency(term)) <= _COMMONEST_WORD:
            commits = history.paths_of(history.scores(term)).values()
            for old, times in Counter(path for paths in commits for path in paths).items():
                if times > 1 and (path := _path_today(evidence, old)):
                    found[path] = max(found.get(path, 0), math.sqrt((times - 1) / (count + 2)))
    return found


def _changed_lately(evidence: Evidence) -> Signals[str]:
    """Work goes on where it has just been. The second signal discounts files that always change."""
    last, often = defaultdict[str, float](float), defaultdict[str, float](float)
    for age, paths in enumerate(evidence.snapshot.history.latest(_LATEST)):
        for path in filter(evidence.snapshot.roles.__contains__, paths):
            last[path] += 3 / (age + 3) / math.sqrt(len(paths))
            often[path] += 1 / math.sqrt(len(paths))
    return {
        "changed just now": {path: math.sqrt(value) for path, value in last.items()},
        "changed lately": {path: math.log1p(value) / 2 for path, value in often.items()},
    }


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
