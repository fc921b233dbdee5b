"""Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago and Chelikowsky 2006).

It works on a block of vectors, so it finds every copy of a repeated eigenvalue, and nearly all
its time goes to sparse products, on any device.
"""

import math
import warnings

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from benchkit import nn

_MOST_ROUNDS = 100
_MOST_DEGREE = 120
_MOST_GROWTH = 12  # a filter may raise one vector by e to this, or float32 loses the others
_LANCZOS_STEPS = 24
_STRIP = 64  # columns filtered at once, to stay in the cache


def iterate(
    matrix: sp.csr_array,
    v: np.ndarray,
    count: int,
    tolerance: float,
    rng: np.random.Generator,
    device: str,
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenpairs of M = matrix + vvᵀ, to residuals of tolerance · ‖M‖."""
    n = len(v)
    low, high = _spectrum_bounds(matrix, v, rng)
    matrix, v, low = sp.csr_array(matrix / high, dtype=np.float32), v / math.sqrt(high), low / high
    operator, rank_one = nn.SparseMatrix(matrix, device), torch.tensor(v[:, None])
    rank_one = rank_one.float().to(device)[:, : int(v.any())]
    block = torch.tensor(rng.standard_normal((n, count + max(16, count // 4)), np.float32))
    block = block.to(device)
    found, found_values = block[:, :0], np.empty(0)

    for attempt in range(_MOST_ROUNDS):
        basis = _orthonormal(block, found)
        image = (operator @ basis).addmm_(rank_one, rank_one.T @ basis)
        ascending, rotation = torch.linalg.eigh((basis.T @ image).double())
        estimates, rotation = ascending.flip(0).float(), rotation.flip(1).float()
        block = basis @ rotation
        residual = _without(found, (image @ rotation).addcmul_(block, estimates, value=-1))
        wanted = count - len(found_values)
        values = estimates.double().numpy(force=True)
        errors = residual.square_().sum(0).sqrt()[:wanted].numpy(force=True)

        done = int(np.cumprod(errors <= tolerance).sum())
        if done < wanted and attempt == _MOST_ROUNDS - 1:
            warnings.warn(f"eigenvectors reached a residual of {errors.max():.1e}", stacklevel=2)
            done = wanted
        found = torch.cat([found, block[:, :done]], dim=1)
        found_values = np.append(found_values, values[:done])
        if done == wanted:
            break
        # Until an eigenvalue has settled, the first estimate may be far too low.
        top = values[done] if len(found_values) else 1.0
        shrink = errors.max() / tolerance
        cut, degree = _plan(low, values[-1], values[wanted - 1], top, shrink, attempt)
        middle, half = (cut + low) / 2, (cut - low) / 2
        # Found vectors that the filter would blow up again are moved to the middle.
        moved = np.flatnonzero(degree * _growth(found_values, middle, half) > _MOST_GROWTH / 2)
        left = torch.cat([rank_one, found[:, moved]], dim=1)
        weights = left.new_tensor([1] * rank_one.shape[1] + list(middle - found_values[moved]))
        weights *= 2 / half
        shifted = nn.SparseMatrix((matrix - middle * sp.eye_array(n)) * (2 / half), device)
        strips = block[:, done:].split(_STRIP, dim=1)
        block = torch.cat([_filter(shifted, left, weights, x, degree) for x in strips], dim=1)
    return found_values * high, found.numpy(force=True)


def _spectrum_bounds(
    matrix: sp.csr_array, v: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    """From a few Lanczos steps: safely below the least eigenvalue, and near the largest."""
    x, previous = rng.standard_normal(len(v)), np.zeros(len(v))
    x /= np.linalg.norm(x)
    diagonal, beside = [], [0.0]
    for _ in range(_LANCZOS_STEPS):
        y = matrix @ x + v * (v @ x) - beside[-1] * previous
        diagonal.append(x @ y)
        y -= diagonal[-1] * x
        beside.append(float(np.linalg.norm(y)))
        if beside[-1] <= 1e-8 * max(beside):
            break
        previous, x = x, y / beside[-1]
    values = np.linalg.eigvalsh(np.diag(diagonal) + np.diag(beside[1:-1], -1))
    return values[0] - 0.03 * (values[-1] - values[0]), values[-1]


def _plan(
    low: float, last: float, least_wanted: float, top: float, shrink: float, attempt: int
) -> tuple[float, int]:
    """The end of the interval to damp, and a degree that shrinks the errors by `shrink`."""
    degree = min(12 * 2**attempt, _MOST_DEGREE)
    # Strictly below what is wanted, even if the whole block sits on one repeated eigenvalue.
    cut = max(min(last, least_wanted - (least_wanted - low) / degree**2), low + 1e-3)
    slowest, fastest = _growth(np.array([least_wanted, top]), (cut + low) / 2, (cut - low) / 2)
    limits = degree, _MOST_GROWTH / fastest, 1 + 1.2 * math.acosh(2 * shrink) / slowest
    return cut, max(2, int(min(limits)))


def _growth(values: np.ndarray, middle: float, half: float) -> np.ndarray:
    """The logarithm of what each degree of the filter multiplies an eigenvector by."""
    return np.arccosh(np.maximum((values - middle) / half, 1 + 1e-12))


def _filter(
    shifted: "nn.SparseMatrix", left: Tensor, weights: Tensor, x: Tensor, degree: int
) -> Tensor:
    """T(S) x for the Chebyshev polynomial T, where 2S = shifted + left · diag(weights) · leftᵀ."""
    right = (left * weights).T.contiguous()

    def twice(y: Tensor) -> Tensor:
        return (shifted @ y).addmm_(left, right @ y) if len(weights) else shifted @ y

    previous = x.contiguous()
    current = twice(previous).div_(2)
    for _ in range(degree - 1):
        previous, current = current, twice(current).sub_(previous)
    return current


def _without(found: Tensor, x: Tensor) -> Tensor:
    return x.addmm_(found, found.T @ x, alpha=-1)


def _orthonormal(block: Tensor, found: Tensor) -> Tensor:
    """An orthonormal basis of the block, less what is found. Once is not enough in float32."""
    for precision in (torch.float64, torch.float32):
        block = _without(found, block)
        chunks = (rows.to(precision) for rows in block.split(4096))
        gram = torch.stack([rows.T @ rows for rows in chunks]).sum(0)
        scale = gram.diagonal().double().rsqrt()
        spread, rotation = torch.linalg.eigh(gram * scale * scale[:, None])
        block = block @ (scale[:, None] * rotation * spread.clamp(min=1e-14).rsqrt()).float()
    return block
