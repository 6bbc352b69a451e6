"""Scores are relative, so the best of a bad lot looks good. These are the absolute checks."""

from context_aware.search.ranking.evidence import Evidence

# Shares of the title that one passage holds. Of real issues, 2% have less than the first and
# 10% less than the second.
_LEAST_COVERAGE, _GOOD_COVERAGE = 0.3, 0.45
_GOOD_COSINE = 0.4
_STRONG_POINTER = 0.5


def is_weak(evidence: Evidence) -> bool:
    """Nothing matches well, so a pack would be padding."""
    return not _is_pointed_at(evidence) and _coverage(evidence) < _LEAST_COVERAGE


def is_doubtful(evidence: Evidence) -> bool:
    return not _is_pointed_at(evidence) and _coverage(evidence) < _GOOD_COVERAGE


def _coverage(evidence: Evidence) -> float:
    weights = evidence.term_weights["title"]
    held = (sum(weights.get(term, 0) for term in p.counts) for p in evidence.passages.values())
    return max(held, default=0) / (sum(weights.values()) or 1)


def _is_pointed_at(evidence: Evidence) -> bool:
    mentions = evidence.mentions
    pointers = (mentions.names, mentions.qualified, mentions.paths, mentions.frames)
    is_named = any(strength > _STRONG_POINTER for each in pointers for strength in each.values())
    return is_named or max(evidence.cosines.values(), default=0) >= _GOOD_COSINE
