"""Ways to read an embedding, among which validation may choose, so that no method has to."""

from typing import Literal

import numpy as np

from .._kept import Kept, once
from .._rows import row_blocks

Reading = Literal["given", "centred", "half-whitened", "whitened", "roots"]

_ROUNDING = 1e-10  # of the largest variance: a smaller one is noise, which must not be blown up


def read(vectors: np.ndarray, how: Reading, kept: Kept | None = None) -> np.ndarray:
    if how == "given":
        return vectors
    if how == "roots":
        return np.copysign(np.sqrt(abs(vectors)), vectors)
    mean = once(kept, "centre", lambda: vectors.mean(axis=0, dtype=np.float64))
    centred = vectors - mean.astype(vectors.dtype)
    if how == "centred":
        return centred
    axes = once(kept, "axes", lambda: _axes(centred, 1 if how == "whitened" else 0.5))
    return centred @ axes.astype(centred.dtype)


def _axes(centred: np.ndarray, power: float) -> np.ndarray:
    """The principal ones, each divided by this power of its spread's share of the largest."""
    if not (largest := max(centred.max(), -centred.min())):
        return np.eye(centred.shape[1])
    blocks = (centred[rows].astype(np.float64) / largest for rows in row_blocks(*centred.shape))
    variances, axes = np.linalg.eigh(sum(block.T @ block for block in blocks))
    real = variances > _ROUNDING * variances[-1]
    return axes[:, real] * (variances[real] / variances[-1]) ** (-power / 2)
