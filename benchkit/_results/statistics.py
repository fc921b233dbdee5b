"""Tests over seeds, and over graphs. The splits of one embedding are not independent runs."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
import scipy  # which loads its slow `stats` only when that is used

LEVEL = 0.05


def interval(values: Sequence[float], level: float = LEVEL) -> tuple[float, float] | None:
    """Student's, for the mean. One value gives none."""
    if (count := len(values)) < 2:
        return None
    mean = math.fsum(values) / count
    error = math.hypot(*(value - mean for value in values)) / math.sqrt(count * (count - 1))
    reach = _quantile(count - 1, level) * error
    return mean - reach, mean + reach


def reach_of(parts: Sequence[tuple[float, int]]) -> float:
    """Half of the interval of a mean with these variances, each with its degrees of freedom.

    Their sum has the degrees of freedom of Welch and Satterthwaite.
    """
    if not (variance := math.fsum(part for part, _ in parts)):
        return 0
    freedom = 1 / math.fsum((part / variance) ** 2 / own for part, own in parts)
    return float(-scipy.special.stdtrit(freedom, LEVEL / 2)) * math.sqrt(variance)


def noise_between(values: Sequence[float], count: int, level: float) -> float:
    """How far apart chance may put two means of `count` further seeds, given these seeds."""
    if not (ends := interval(values, level)):
        return math.inf
    return (ends[1] - ends[0]) / 2 * math.sqrt(2 * len(values) / count)


@cache
def _quantile(freedom: int, level: float) -> float:
    return float(-scipy.special.stdtrit(freedom, level / 2))


def mean_ranks(scores: Sequence[Sequence[float]]) -> list[float]:
    """Of each row, over the columns. The highest score has rank 1, and ties share theirs."""
    return scipy.stats.rankdata(-np.array(scores), axis=0).mean(axis=1).tolist()


@cache
def critical_difference(methods: int, datasets: int) -> float:
    """How far apart mean ranks must be for Nemenyi's test (Demšar 2006)."""
    spread = scipy.stats.studentized_range.isf(LEVEL, methods, math.inf)
    return float(spread * math.sqrt(methods * (methods + 1) / (12 * datasets)))


def wilcoxon_holm(scores: Sequence[Sequence[float]]) -> dict[tuple[int, int], float]:
    """For each pair of rows: the two-sided signed-rank test over the columns, Holm-corrected."""
    pairs, table = list(combinations(range(len(scores)), 2)), np.array(scores)
    # Rounded, so that equal differences stay tied whatever the subtraction makes of them.
    differences = (np.round(table[first] - table[second], 12) for first, second in pairs)
    p = [scipy.stats.wilcoxon(each).pvalue if each.any() else 1.0 for each in differences]
    return dict(zip(pairs, holm(np.array(p)).tolist(), strict=True))


def fewest_graphs(rows: int) -> int:
    """With fewer, `wilcoxon_holm` tells no two rows apart, even if one always wins."""
    return math.floor(math.log2(rows * (rows - 1) / LEVEL)) + 1


def paired_p(differences: Sequence[Sequence[float]]) -> np.ndarray:
    """A one-sided t-test that each list of two or more paired differences lies above zero."""
    p = np.empty(len(differences))
    lengths = np.array(list(map(len, differences)))
    for length in np.unique(lengths):
        chosen = np.flatnonzero(lengths == length)
        x = np.array([differences[i] for i in chosen.tolist()])
        mean, error = x.mean(axis=1), (x - x[:, :1]).std(axis=1, ddof=1) / math.sqrt(length)
        with np.errstate(divide="ignore", invalid="ignore"):  # every seed may differ alike
            t = np.nan_to_num(mean / error)
        p[chosen] = scipy.special.stdtr(length - 1, -t)
    return p


def holm(p: np.ndarray) -> np.ndarray:
    """Corrected for their number (Holm 1979), however the tests depend on each other."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)
