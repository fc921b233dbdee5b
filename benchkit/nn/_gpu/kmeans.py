"""Soft k-means on unit rows U, as `_kmeans.py` has it. Every program holds all the centres."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from .._cpu.kmeans import LEAST_MASS
from .launching import kernel, store_share, tile

_ROWS, _WARPS, _MOST_PROGRAMS = 32, 4, 512
_MOST_ENTRIES = 4096  # of the centres: with more, they outgrow a small GPU's shared memory
_LEAST_MASS = tl.constexpr(LEAST_MASS)
_LEAST_LENGTH = tl.constexpr(1e-12)  # as in torch's `normalize`


def takes(start: Tensor) -> bool:
    clusters, columns = map(_padded, start.shape)
    return clusters * columns <= _MOST_ENTRIES and max(clusters, columns) <= 128


def _padded(size: int) -> int:
    return max(16, triton.next_power_of_2(size))


class OwnCentres(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, points: Tensor, start: Tensor, beta: float, steps: int) -> Tensor:
        points, centres = points.contiguous(), start.contiguous()
        for _ in range(steps + 1):
            old, (centres, mass) = centres, _means(points, centres, beta)
        out = torch.empty_like(points)
        _mix(_tiles(points), points, old, centres, out, beta, len(points), **_sizes(old))
        ctx.save_for_backward(points, old, centres, mass)
        ctx.beta = beta
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        (points, old, centres, mass), grad = ctx.saved_tensors, grad.contiguous()
        for_sums, _ = _means(points, old, ctx.beta, grad)
        given, out = (points, grad, old, centres, mass, for_sums), torch.empty_like(points)
        _backward(_tiles(points), *given, out, ctx.beta, len(points), **_sizes(old))
        return out, None, None, None


def _means(
    points: Tensor, centres: Tensor, beta: float, values: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Each cluster's mean of the rows of `values`, or else of U; and its mass."""
    programs, sizes = min(*_tiles(points), _MOST_PROGRAMS), _sizes(centres)
    sums, masses = (
        points.new_empty(programs, *centres.shape),
        points.new_empty(programs, len(centres)),
    )
    _sums((programs,), points, values, centres, sums, masses, beta, len(points), **sizes)
    means, mass = torch.empty_like(centres), centres.new_empty(len(centres))
    shape = {name: sizes[name] for name in ("CLUSTERS", "WIDTH", "COLUMNS")}
    _divide((len(centres),), sums, masses, means, mass, programs, **shape)
    return means, mass


def _tiles(points: Tensor) -> tuple[int]:
    return (triton.cdiv(len(points), _ROWS),)


def _sizes(centres: Tensor) -> dict[str, int]:
    clusters, width = centres.shape
    padded = {"SLOTS": _padded(clusters), "COLUMNS": _padded(width)}
    return {
        "CLUSTERS": clusters,
        "WIDTH": width,
        "ROWS": _ROWS,
        "num_stages": 1,
        "num_warps": _WARPS,
    } | padded


@triton.jit
def _dot(a: tl.tensor, b: tl.tensor) -> Any:
    """Three passes of the tensor cores are as exact as float32. β would magnify one's error."""
    return tl.dot(a, b, input_precision="tf32x3")


@triton.jit
def _lengths(x: tl.tensor) -> Any:
    return tl.sqrt_rn(tl.sum(x * x, 1))[:, None]


@triton.jit
def _unit(x: tl.tensor) -> Any:
    return x / tl.maximum(_lengths(x), _LEAST_LENGTH)


@triton.jit
def _whole(
    x: tl.tensor,
    CLUSTERS: tl.constexpr,
    WIDTH: tl.constexpr,
    SLOTS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> Any:
    """A matrix with a row for each cluster."""
    places, inside = tile(0, CLUSTERS, WIDTH, SLOTS, COLUMNS)
    return tl.load(x + places, inside, 0)


@triton.jit
def _memberships(
    unit: tl.tensor, directions: tl.tensor, CLUSTERS: tl.constexpr, SLOTS: tl.constexpr
) -> Any:
    logits = _dot(unit, tl.trans(directions))
    logits = tl.where(tl.arange(0, SLOTS)[None, :] < CLUSTERS, logits, -float("inf"))
    weights = tl.exp(logits - tl.max(logits, 1)[:, None])
    return weights / tl.sum(weights, 1)[:, None]


@kernel
def _sums(
    points: tl.tensor,
    values: tl.tensor,
    centres: tl.tensor,
    sums: tl.tensor,
    masses: tl.tensor,
    beta: float,
    count: int,
    CLUSTERS: tl.constexpr,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    SLOTS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    directions = beta * _unit(_whole(centres, CLUSTERS, WIDTH, SLOTS, COLUMNS))
    total, mass = tl.zeros([SLOTS, COLUMNS], tl.float32), tl.zeros([SLOTS], tl.float32)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        rows = _unit(tl.load(points + places, inside, 0))
        r = _memberships(rows, directions, CLUSTERS, SLOTS)
        r = tl.where((first + tl.arange(0, ROWS) < count)[:, None], r, 0)
        if values is not None:
            rows = tl.load(values + places, inside, 0)
        total += _dot(tl.trans(r), rows)
        mass += tl.sum(r, 0)
    own_places, present = tile(0, CLUSTERS, WIDTH, SLOTS, COLUMNS)
    tl.store(sums + tl.program_id(0) * CLUSTERS * WIDTH + own_places, total, present)
    store_share(masses, mass, CLUSTERS, SLOTS)


@kernel
def _divide(
    sums: tl.tensor,
    masses: tl.tensor,
    means: tl.tensor,
    mass: tl.tensor,
    programs: int,
    CLUSTERS: tl.constexpr,
    WIDTH: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    k, j = tl.program_id(0), tl.arange(0, COLUMNS)
    total, weights = tl.zeros([COLUMNS], tl.float32), tl.zeros([128], tl.float32)
    for first in range(0, programs, 128):
        p = first + tl.arange(0, 128)
        places = (p[:, None] * CLUSTERS + k) * WIDTH + j[None, :]
        inside = (p < programs)[:, None] & (j < WIDTH)[None, :]
        total += tl.sum(tl.load(sums + places, inside, 0), 0)
        weights += tl.load(masses + p * CLUSTERS + k, p < programs, 0)
    weight = tl.sum(weights)
    tl.store(means + k * WIDTH + j, total / tl.maximum(weight, _LEAST_MASS), j < WIDTH)
    tl.store(mass + k, weight)


@kernel
def _mix(
    points: tl.tensor,
    old: tl.tensor,
    centres: tl.tensor,
    out: tl.tensor,
    beta: float,
    count: int,
    CLUSTERS: tl.constexpr,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    SLOTS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    directions = beta * _unit(_whole(old, CLUSTERS, WIDTH, SLOTS, COLUMNS))
    means = _whole(centres, CLUSTERS, WIDTH, SLOTS, COLUMNS)
    first = tl.program_id(0) * ROWS
    places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
    r = _memberships(_unit(tl.load(points + places, inside, 0)), directions, CLUSTERS, SLOTS)
    tl.store(out + places, _dot(r, means), inside)


@kernel
def _backward(
    points: tl.tensor,
    grad: tl.tensor,
    old: tl.tensor,
    centres: tl.tensor,
    mass: tl.tensor,
    for_sums: tl.tensor,
    out: tl.tensor,
    beta: float,
    count: int,
    CLUSTERS: tl.constexpr,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    SLOTS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """The output is rμ, with μ = S / m, S = rᵀU and m = Σr. `for_sums` is the gradient for S."""
    directions = beta * _unit(_whole(old, CLUSTERS, WIDTH, SLOTS, COLUMNS))
    means = _whole(centres, CLUSTERS, WIDTH, SLOTS, COLUMNS)
    pulls, k = _whole(for_sums, CLUSTERS, WIDTH, SLOTS, COLUMNS), tl.arange(0, SLOTS)
    is_reached = tl.load(mass + k, k < CLUSTERS, 0) >= _LEAST_MASS
    for_mass = tl.where(is_reached, -tl.sum(pulls * means, 1), 0)[None, :]
    first = tl.program_id(0) * ROWS
    places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
    x = tl.load(points + places, inside, 0)
    unit, length = _unit(x), _lengths(x)
    r = _memberships(unit, directions, CLUSTERS, SLOTS)
    for_r = _dot(tl.load(grad + places, inside, 0), tl.trans(means))
    for_r += _dot(unit, tl.trans(pulls)) + for_mass
    for_logits = r * (for_r - tl.sum(r * for_r, 1)[:, None])
    for_unit = _dot(r, pulls) + _dot(for_logits, directions)
    radial = tl.where(length > _LEAST_LENGTH, tl.sum(unit * for_unit, 1)[:, None], 0)
    tl.store(out + places, (for_unit - radial * unit) / tl.maximum(length, _LEAST_LENGTH), inside)
