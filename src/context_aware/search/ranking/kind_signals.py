"""The signals of a file's kind, from which the fit learns when a test or a template is meant."""

import math
from collections import defaultdict

from context_aware.search.ranking.evidence import Evidence, Signals
from context_aware.search.ranking.kinds import Kind


def of_files(evidence: Evidence, others: Signals[str]) -> Signals[str]:
    """For each file that has one of the other signals."""
    by_kind: dict[Kind, list[str]] = defaultdict(list)
    for path in set[str]().union(*others.values()):
        by_kind[evidence.kind(path)].append(path)
    by_kind.pop(Kind.SOURCE, None)
    similar, brevity = others["changed by similar commits"], evidence.task.brevity
    total = math.fsum(similar.values()) or 1
    signals: Signals[str] = defaultdict(dict)
    for kind, paths in by_kind.items():
        share = math.fsum(similar.get(path, 0) for path in paths) / total
        named = evidence.asked_paths.intersection(paths)
        asked, unnamed = evidence.asked_kinds.get(kind, 0), set(paths) - named
        for name, holders, value in (
            ("not source", paths, 1),
            (f"is {kind}", paths, 1),
            ("similar commits changed its kind", paths, brevity * share),
            ("is named, and not source", named, 1),
            ("its kind is asked for", unnamed, asked),
            (f"{kind} is asked for", unnamed, brevity * asked),
        ):
            signals[name].update(dict.fromkeys(holders, value) if value else {})
    return dict(signals)
