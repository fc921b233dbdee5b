"""Differentiable k-means on the unit sphere (Wilder et al. 2019, ClusterNet)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from . import _ops
from ._cpu import kmeans
from ._cpu.compiling import thread_count
from ._cpu.elementary import LOG2_E
from ._ops import array, scratch


def soft_kmeans(points: Tensor, start: Tensor, beta: float, steps: int) -> tuple[Tensor, Tensor]:
    """Return memberships r and centres μ of the points' unit rows U.

    From μ = `start`, repeats r = softmax(β U unit(μ)ᵀ) and μ = rᵀU / Σr: `steps` times without
    gradient, and once more with it.
    """
    unit = normalize(points)

    def step(centres: Tensor) -> tuple[Tensor, Tensor]:
        memberships = (unit @ (beta * normalize(centres)).T).softmax(1)
        mass = memberships.sum(0).clamp(min=kmeans.LEAST_MASS)
        return memberships, memberships.T @ unit / mass[:, None]

    centres = start.detach()
    with torch.no_grad():
        for _ in range(steps):
            _, centres = step(centres)
    return step(centres)


def own_centres(points: Tensor, start: Tensor, beta: float, steps: int) -> Tensor:
    """rμ of `soft_kmeans`: for each point, the centres weighted by its memberships."""
    if _ops.has_kernels(points):
        return _OwnCentres.apply(points, start, beta, steps)
    if _ops.has_gpu_kernels(points, start) and points.shape[1:] == start.shape[1:]:
        from ._gpu import kmeans as on_gpu

        if on_gpu.takes(start):
            return on_gpu.OwnCentres.apply(points, start, float(beta), steps)
    return torch.matmul(*soft_kmeans(points, start, beta, steps))


class _OwnCentres(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, points: Tensor, start: Tensor, beta: float, steps: int) -> Tensor:
        (n, dim), clusters = points.shape, len(start)
        blocks = -(-n // kmeans.BLOCK)
        parts = min(thread_count(), blocks)
        unit, columns = scratch(n, dim), scratch(blocks, dim, kmeans.BLOCK)
        shrink = scratch(blocks, kmeans.BLOCK)
        kmeans.prepare(array(points), unit, columns, shrink)

        memberships = scratch(blocks, clusters, kmeans.BLOCK)
        masks = np.empty((blocks, clusters), np.uint64)
        sums, masses = _zeros(parts, clusters, dim), _zeros(parts, clusters)
        directions = array(normalize(start) * (beta * float(LOG2_E)))
        for _ in range(steps):
            kmeans.step(unit, columns, directions, memberships[:parts], masks, sums, masses)
            kmeans.recentre(sums, masses, beta * float(LOG2_E), directions)
        kmeans.step(unit, columns, directions, memberships, masks, sums, masses)

        mass = masses.sum(axis=0)
        centres = sums.sum(axis=0) / np.maximum(mass, kmeans.LEAST_MASS)[:, None]
        out = scratch(n, dim)
        kmeans.mix(memberships, masks, centres, out)
        ctx.state = (unit, shrink), memberships, masks, centres, directions / LOG2_E, mass
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        points, memberships, masks, centres, directions, mass = ctx.state
        (clusters, dim), parts = centres.shape, thread_count()
        grad_centres = _zeros(parts, clusters, dim)
        kmeans.weighted_sums(memberships, masks, array(grad), grad_centres)
        grad_sums = grad_centres.sum(axis=0) / np.maximum(mass, kmeans.LEAST_MASS)[:, None]
        grad_mass = -(grad_sums * centres).sum(axis=1) * (mass >= kmeans.LEAST_MASS)
        grads = array(grad), grad_sums, grad_mass
        buffers = scratch(parts, clusters, kmeans.BLOCK), _zeros(parts, dim, kmeans.BLOCK)
        out = scratch(*grad.shape)
        kmeans.backward(points, memberships, masks, centres, directions, grads, buffers, out)
        return torch.from_numpy(out), None, None, None


def _zeros(*shape: int) -> np.ndarray:
    return torch.zeros(shape, dtype=torch.float32).numpy()
