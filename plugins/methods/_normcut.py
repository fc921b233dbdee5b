"""The normalised cut of soft or one-hot memberships."""

import math

from torch import Tensor

from benchkit import nn


def normcut(memberships: Tensor, cuts: "nn.Cuts") -> Tensor:
    """Σ (q - d) / q, where an empty community is fully cut and passes no gradient."""
    d, q = cuts.of(memberships)
    return len(q) - (d / q.masked_fill(q <= 1e-12 * q.detach().sum(), math.inf)).sum()
