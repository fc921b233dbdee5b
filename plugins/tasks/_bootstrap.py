"""A test score on resamples of what was tested. All methods get the same ones, so they pair."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

import benchkit

_RESAMPLES = 300

Measure = Callable[[np.ndarray], float]
"""A metric, from how often each test item counts."""


def with_resamples(
    score: benchkit.Score,
    items: int,
    measure: Measure,
    chance: Measure,
    *,
    rarest: int | None = None,
) -> benchkit.Score:
    """Adds the table `bootstrap`. Its first row is of the items as they are.

    `rarest` is the size of the smallest class, for a metric that rests on that class alone.
    """
    rng, counts, rows = np.random.default_rng(0), np.ones(items), []
    for _ in range(1 + _RESAMPLES):
        rows.append((measure(counts), chance(counts)))
        counts = np.bincount(rng.integers(items, size=items), minlength=items).astype(float)
    values, by_chance = zip(*rows, strict=True)
    table = {"value": values, "chance": by_chance, "items": [rarest or items] * len(rows)}
    return replace(score, artefacts={"bootstrap": table})


def mean_of(values: np.ndarray, sizes: np.ndarray | None = None) -> Measure:
    """With `sizes`, each value is a sum over so many things, and the mean is over those."""
    return lambda counts: counts @ values / (counts.sum() if sizes is None else counts @ sizes)


def area_of(metric: str, positive: np.ndarray, scores: np.ndarray) -> Measure:
    """`auc` or `ap`, as scikit-learn has them, but sorted once for all resamples."""
    _, level = np.unique(-scores, return_inverse=True)

    def area(counts: np.ndarray) -> float:
        found, every = np.bincount(level, counts * positive), np.bincount(level, counts)
        wanted, others = found.sum(), every.sum() - found.sum()
        if metric == "ap":
            return found @ (found.cumsum() / every.cumsum().clip(min=1)) / max(wanted, 1)
        pairs = wanted * others
        return (every - found) @ (found.cumsum() - found / 2) / pairs if pairs else 0.5

    return area
