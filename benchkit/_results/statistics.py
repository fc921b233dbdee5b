"""Tests on seeds. A seed is the unit: the splits of one embedding are not independent runs."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

LEVEL = 0.05


def paired_p(differences: Sequence[Sequence[float]], alternative: str) -> np.ndarray:
    """A t-test on each list of paired differences, of which there are at least two."""
    p = np.empty(len(differences))
    lengths = np.array(list(map(len, differences)))
    for length in np.unique(lengths):
        chosen = np.flatnonzero(lengths == length)
        x = np.array([differences[i] for i in chosen.tolist()])
        mean, error = x.mean(axis=1), stats.sem(x - x[:, :1], axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):  # every seed may differ alike
            t = np.nan_to_num(mean / error)
        two_sided = alternative == "two-sided"
        p[chosen] = stats.t.sf(abs(t) if two_sided else t, length - 1) * (1 + two_sided)
    return p


def holm(p: np.ndarray) -> np.ndarray:
    """Corrected for their number (Holm 1979), however the tests depend on each other."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)
