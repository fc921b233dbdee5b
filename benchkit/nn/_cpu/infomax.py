"""Discriminator scores and their gradients, without the matrices in between.

Vectors come as matrices of one row; sums over rows have a row for each thread.
"""

from typing import Any

from numba import prange
from numpy import float32, ndarray

from .compiling import inlined, share, threaded
from .elementary import sigmoid
from .simd import filled, load, store, total, where_positive, zeros

_LANES = 16


@inlined
def _prelu(z: Any, slope: float32) -> Any:
    return where_positive(z, z, z * slope)


@threaded
def weighted_sum(z: ndarray, slope: float32, weights: ndarray, sums: ndarray) -> None:
    """Adds weightsᵀ · PReLU(z) to `sums`."""
    for part in prange(len(sums)):
        zero = zeros(_LANES)
        for i in share(len(z), part, len(sums)):
            weight = weights[i]
            for j in range(0, z.shape[1], _LANES):
                term = _prelu(load(z, i, j, zero), slope) * weight
                store(sums, part, j, load(sums, part, j, zero) + term)


@threaded
def scores(z: ndarray, slope: float32, direction: ndarray, out: ndarray) -> None:
    """out = PReLU(z) · direction."""
    for i in prange(len(z)):
        zero = sums = zeros(_LANES)
        for j in range(0, z.shape[1], _LANES):
            sums = sums + _prelu(load(z, i, j, zero), slope) * load(direction, 0, j, zero)
        out[i] = total(sums)


@threaded
def scores_backward(
    z: ndarray,
    slope: float32,
    grad_scores: ndarray,
    direction: ndarray,
    grad_each: ndarray,
    out: ndarray,
    shares: ndarray,
) -> None:
    """The gradient for z, where PReLU(z)'s is grad_scores ⊗ direction + grad_each.

    Each row's part of the slope's gradient goes to `shares`.
    """
    for i in prange(len(z)):
        zero = sums = zeros(_LANES)
        grad_score = grad_scores[i]
        for j in range(0, z.shape[1], _LANES):
            value = load(z, i, j, zero)
            g = load(direction, 0, j, zero) * grad_score + load(grad_each, 0, j, zero)
            store(out, i, j, where_positive(value, g, g * slope))
            sums = sums + g * where_positive(value, zero, value)
        shares[i] = total(sums)


@threaded
def local_scores(real: ndarray, fake: ndarray, c: ndarray, z: ndarray, out: ndarray) -> None:
    """z = σ(c); out[0] and out[1] get each real and each fake row times its row of z."""
    for i in prange(len(c)):
        zero = on_real = on_fake = zeros(_LANES)
        for j in range(0, c.shape[1], _LANES):
            summary = store(z, i, j, sigmoid(load(c, i, j, zero)))
            on_real = on_real + summary * load(real, i, j, zero)
            on_fake = on_fake + summary * load(fake, i, j, zero)
        out[0, i], out[1, i] = total(on_real), total(on_fake)


@threaded
def local_scores_backward(
    real: ndarray, fake: ndarray, z: ndarray, grad: ndarray, out: tuple[ndarray, ndarray, ndarray]
) -> None:
    grad_real, grad_fake, grad_c = out
    for i in prange(len(z)):
        zero, on_real, on_fake = zeros(_LANES), grad[0, i], grad[1, i]
        for j in range(0, z.shape[1], _LANES):
            summary = load(z, i, j, zero)
            store(grad_real, i, j, summary * on_real)
            store(grad_fake, i, j, summary * on_fake)
            grad_z = load(real, i, j, zero) * on_real + load(fake, i, j, zero) * on_fake
            store(grad_c, i, j, grad_z * summary * (filled(zero, 1) - summary))
