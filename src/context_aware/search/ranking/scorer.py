"""The linear model: weighted sums of signals, and their softmax. It knows no signal by name."""

import heapq
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from msgspec import json

from context_aware.search.ranking.evidence import K, Signals

Weights = Mapping[str, Mapping[str, float]]  # for "candidates", "files" and "symbols"

FOR_A_REPORT = ", for a report"  # ends the name of what a long task adds to a signal's weight

WEIGHTS_PATH = os.path.join(os.path.dirname(__file__), "weights.json")


@cache
def fitted_weights() -> Weights:
    with open(WEIGHTS_PATH, "rb") as file:
        return json.decode(file.read(), type=dict[str, dict[str, float]])


def for_task(weights: Weights, brevity: float) -> Weights:
    """A request of one line and a report of a page are told by different evidence."""
    return {
        model: {
            name: w + (1 - brevity) * own.get(name + FOR_A_REPORT, 0) for name, w in own.items()
        }
        for model, own in weights.items()
    }


def score(
    signals: Signals[K], weights: Mapping[str, float], among: Iterable[K] | None = None
) -> dict[K, float]:
    totals: dict[K, float] = defaultdict(float) if among is None else dict.fromkeys(among, 0)
    for name, values in signals.items():
        if weight := weights.get(name):
            for candidate in values if among is None else totals.keys() & values.keys():
                totals[candidate] += weight * values[candidate]
    return totals


def contributions(signals: Signals[K], weights: Mapping[str, float], key: K) -> dict[str, float]:
    """What each signal adds to one candidate's score, the most first."""
    parts = ((name, weights.get(name, 0) * values.get(key, 0)) for name, values in signals.items())
    return {name: part for name, part in sorted(parts, key=lambda each: -each[1]) if part}


def top(scores: Mapping[K, float], count: int) -> dict[K, float]:
    best = heapq.nsmallest(count, scores, key=lambda candidate: (-scores[candidate], candidate))
    return {candidate: scores[candidate] for candidate in best}


def softmax(scores: Mapping[K, float]) -> dict[K, float]:
    """Best first."""
    best = max(scores.values(), default=0)
    powers = {key: math.exp(value - best) for key, value in top(scores, len(scores)).items()}
    total = sum(powers.values())
    return {key: power / total for key, power in powers.items()}
