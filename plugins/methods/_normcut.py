"""The normalised cut."""

import math

from torch import Tensor


def normcut(d: Tensor, q: Tensor) -> Tensor:
    """Σ (q - d) / q, where an empty community is fully cut and passes no gradient."""
    return len(q) - (d / q.masked_fill(q <= 1e-12 * q.detach().sum(), math.inf)).sum()
