"""Files that usually change with the changed ones, and files that are named or placed like them."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from context_aware.commands.impact.related.clues import Clues
from context_aware.graph.cochange import changed_with
from context_aware.model.facts import stem_of
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import code
from context_aware.text.terms import name_pieces

_LATEST = 40  # commits of each file
_HALF_LIFE = 8  # in the changed files' commits
_BUSY_DAYS = 60


def add_history(clues: Clues, snapshot: Snapshot, paths: Sequence[str]) -> None:
    for path in paths:
        for each in changed_with(snapshot, path):
            count = f"{each.together} of the last {each.commits} commits"
            clues.add("changes with", each.path, each.share, 0, f"in {count} to {code(path)}")
    # A commit counts more if it is recent, small, and has several of the changed files.
    times, shared = dict[int, int](), Counter[int]()
    for path in paths:
        own = snapshot.history.commits_of(path)
        oldest = min(sorted(own.values())[-_LATEST:], default=0)
        times |= {commit: time for commit, time in own.items() if time >= oldest}
        shared.update(own.keys())
    ages = {time: age for age, time in enumerate(sorted(set(times.values()), reverse=True))}
    alike, recent = defaultdict[str, float](float), defaultdict[str, float](float)
    for commit, others in snapshot.history.paths_of(times).items():
        for other in others:
            alike[other] += shared[commit] ** 2 / len(others)
            recent[other] += (
                shared[commit] / len(others) ** 0.5 / 2 ** (ages[times[commit]] / _HALF_LIFE)
            )
    for signal, values in (("in alike commits", alike), ("in recent commits", recent)):
        values = defaultdict(
            float, {p: v for p, v in values.items() if p in snapshot.roles and p not in paths}
        )
        best = max(values.values(), default=0)
        for path, value in values.items():
            clues.add(signal, path, round(math.sqrt(value / (best + 0.2)), 6))


def add_names(clues: Clues, snapshot: Snapshot, paths: Sequence[str]) -> None:
    count = len(snapshot.roles)
    for path in paths:
        pieces = set(name_pieces(stem_of(path)))
        having = {piece: snapshot.scores("path", piece) for piece in sorted(pieces)}
        rarity = {piece: math.log(count / len(found)) for piece, found in having.items() if found}
        for other in {each for found in having.values() for each in found}:
            own = set(name_pieces(stem_of(other)))
            if shared := sum(weight for piece, weight in rarity.items() if piece in own):
                likeness = shared / math.log(count + 1) * len(own & pieces) / len(own | pieces)
                clues.add("named alike", other, likeness**0.5, 0, f"named like {code(path)}")


def add_priors(
    clues: Clues, snapshot: Snapshot, paths: Sequence[str], among: Collection[str]
) -> None:
    """What a candidate is like by itself. None of this is a reason to name it."""
    folders = {posixpath.dirname(path) for path in paths}
    suffixes = {posixpath.splitext(path)[1] for path in paths}
    commits = {path: snapshot.history.commits_of(path).values() for path in (*among, *paths)}
    now = max((time for times in commits.values() for time in times), default=0)
    for path in among:
        days = [(now - time) / 86_400 for time in sorted(commits[path])]
        clues.add("commits", path, math.log1p(len(days)) / 5)
        clues.add("busy lately", path, math.log1p(sum(0.5 ** (d / _BUSY_DAYS) for d in days)) / 3)
        clues.add("just changed", path, 1 / (1 + min(days, default=math.inf)) ** 0.5)
        clues.add("same folder", path, posixpath.dirname(path) in folders)
        clues.add("same suffix", path, posixpath.splitext(path)[1] in suffixes)
        depth = max(len(posixpath.commonpath([path, each]).split("/")) for each in paths)
        clues.add("near", path, (depth - 1) / max(path.count("/"), 1))
        clues.add("size", path, math.log1p(snapshot.entry(path).lines) / 7)
        clues.add(f"role {snapshot.roles[path]}", path, 1)
