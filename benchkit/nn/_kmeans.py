"""Differentiable k-means on the unit sphere (Wilder et al. 2019, ClusterNet)."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ._ops import softmax

_LEAST_MASS = 1e-20  # keeps a cluster that no point reaches, and its gradient, finite


def soft_kmeans(points: Tensor, start: Tensor, beta: float, steps: int) -> tuple[Tensor, Tensor]:
    """Return memberships r and centres μ of the points' unit rows U.

    From μ = `start`, repeats r = softmax(β U unit(μ)ᵀ) and μ = rᵀU / Σr: `steps` times without
    gradient, and once more with it.
    """
    unit = normalize(points)

    def step(centres: Tensor) -> tuple[Tensor, Tensor]:
        memberships = softmax(unit @ normalize(centres).T, beta)
        mass = memberships.sum(0).clamp(min=_LEAST_MASS)
        return memberships, (unit.T @ memberships / mass).T

    centres = start
    with torch.no_grad():
        for _ in range(steps):
            _, centres = step(centres)
    return step(centres)
