"""Fits a linear ranker: minimises the softmax loss of each task's labelled candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from tasks import Task

RIDGE = 0.002
MOST_LABELS = 6


@dataclass
class Sample:
    task: Task
    candidates: list[str]
    signals: dict[str, np.ndarray]
    labels: tuple[str, ...]
    importance: float = 1

    def column(self, name: str) -> np.ndarray:
        return self.signals[name] if name in self.signals else np.zeros(len(self.candidates), "f")


def one_for_each_label(sample: Sample) -> Iterator[Sample]:
    """So that a task's labels compete with the wrong candidates, and not with each other."""
    present = [label for label in sample.labels if label in sample.candidates]
    for label in present[:MOST_LABELS]:
        is_kept = np.array([c == label or c not in sample.labels for c in sample.candidates])
        yield replace(
            sample,
            candidates=list(compress(sample.candidates, is_kept)),
            signals={name: values[is_kept] for name, values in sample.signals.items()},
            labels=(label,),
            importance=sample.importance / len(present) ** 0.5,
        )


class Problem:
    """The samples side by side, so that a fit takes a fraction of a second."""

    def __init__(self, samples: list[Sample], names: list[str]) -> None:
        self.samples, self.names = samples, names
        self.sizes = np.array([len(each.candidates) for each in samples])
        self.starts = np.cumsum(self.sizes) - self.sizes
        columns = [np.concatenate([each.column(name) for each in samples]) for name in names]
        self.signals = np.stack(columns, axis=1).astype(float)
        is_label = np.array([c in each.labels for each in samples for c in each.candidates], float)
        label_counts = np.add.reduceat(is_label, self.starts)
        self.wanted = is_label / self.spread(np.maximum(label_counts, 1))
        self.importance = np.array([each.importance for each in samples]) * (label_counts > 0)

    def spread(self, per_sample: np.ndarray) -> np.ndarray:
        return np.repeat(per_sample, self.sizes)

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        scores = scores - self.spread(np.maximum.reduceat(scores, self.starts))
        return scores - self.spread(np.log(np.add.reduceat(np.exp(scores), self.starts)))

    def loss(self, scores: np.ndarray) -> float:
        weighted = self.wanted * self.spread(self.importance / self.importance.sum())
        return -weighted @ self.log_probabilities(scores)

    def fit(self, start: np.ndarray, is_free: np.ndarray, is_used: np.ndarray) -> np.ndarray:
        """By Newton's method, on the used samples. Weights that are not free keep their start."""
        shares = self.importance * is_used / (self.importance @ is_used)
        weights, free = start.copy(), self.signals[:, is_free]
        for _ in range(30):
            probabilities = np.exp(self.log_probabilities(self.signals @ weights))
            slope = free.T @ ((probabilities - self.wanted) * self.spread(shares))
            weighted = free * probabilities[:, None]
            means = np.add.reduceat(weighted, self.starts)
            curve = (weighted.T * self.spread(shares)) @ free - (means.T * shares) @ means
            curve += 2 * RIDGE * np.eye(len(slope))
            step = np.linalg.solve(curve, slope + 2 * RIDGE * weights[is_free])
            weights[is_free] -= step / max(1, np.abs(step).max(initial=0) / 2)
            if np.abs(step).max(initial=0) < 0.01:
                break
        return weights

    def rankings(self, scores: np.ndarray) -> list[list[str]]:
        return [
            list(dict.fromkeys(each.candidates[at] for at in np.argsort(-own, kind="stable")))
            for each, own in zip(self.samples, np.split(scores, self.starts[1:]), strict=True)
        ]
