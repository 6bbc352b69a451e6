"""How far to trust a ranking.

Scores are relative, so the best of some poor candidates looks good. The checks here are absolute.
"""

from context_aware.model.results import Confidence
from context_aware.search.ranking.evidence import Evidence

# Shares of the title that one passage holds. Of real issues, 2% have less than the first and
# 10% less than the second.
_LEAST_COVERAGE, _GOOD_COVERAGE = 0.3, 0.45
_GOOD_COSINE = 0.4
_STRONG_POINTER = 0.5
# The softmax shares out one change, but a fix makes more than one. See benchmarks/calibration.py.
_ODDS_FACTOR = 1.8
_HIGH, _MEDIUM = 0.65, 0.3  # probabilities


def calibrated(share: float) -> float:
    """The probability that a file or a symbol changes, from its share of the softmax."""
    return _ODDS_FACTOR * share / (_ODDS_FACTOR * share + 1 - share)


def confidence_of(evidence: Evidence, probability: float) -> Confidence:
    """`probability` is the first candidate's."""
    if probability < _MEDIUM or is_doubtful(evidence):
        return "low"
    return "high" if probability >= _HIGH else "medium"


def is_weak(evidence: Evidence) -> bool:
    """Nothing matches well, so a pack would be padding."""
    return not _is_pointed_at(evidence) and _coverage(evidence) < _LEAST_COVERAGE


def is_doubtful(evidence: Evidence) -> bool:
    return not _is_pointed_at(evidence) and _coverage(evidence) < _GOOD_COVERAGE


def _coverage(evidence: Evidence) -> float:
    return max(evidence.title_coverage.values(), default=0)


def _is_pointed_at(evidence: Evidence) -> bool:
    mentions = evidence.mentions
    pointers = (mentions.names, mentions.qualified, mentions.paths, mentions.frames)
    is_named = any(strength > _STRONG_POINTER for each in pointers for strength in each.values())
    is_named = is_named or bool(evidence.asked_parts or evidence.handlers)
    return is_named or max(evidence.cosines.values(), default=0) >= _GOOD_COSINE
