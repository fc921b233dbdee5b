"""The cuts of a Gumbel-softmax sample, and their gradient for the logits."""

from collections.abc import Callable
from typing import Any

import torch
import triton.language as tl
from torch import Tensor

from .launching import Tiling, kernel, store_share, tile, totals


class Sample(torch.autograd.Function):
    """d and q. `spread` multiplies by the symmetric part of the adjacency."""

    @staticmethod
    def forward(
        ctx: Any,
        logits: Tensor,
        spread: Callable[[Tensor], Tensor],
        degrees: Tensor,
        temperature: float,
        hard: bool,
    ) -> tuple[Tensor, Tensor]:
        logits, tiling, ctx.scale = logits.contiguous(), Tiling.of(logits), 1 / temperature
        count, shape = len(logits), tiling.constants
        p = torch.empty_like(logits).exponential_()  # the noise, which the sample replaces
        one_hot = torch.empty_like(p) if hard else None
        _sample(tiling.grid, logits, p, one_hot, ctx.scale, count, **shape)
        memberships = p if one_hot is None else one_hot
        near, shares = spread(memberships), p.new_empty(2, tiling.programs, p.shape[1])
        _measure(tiling.grid, memberships, near, degrees, *shares, count, **shape)
        ctx.save_for_backward(p, near, degrees)
        d, q = totals(shares)
        return d.detach(), q.detach()  # as views, they could not be changed in place

    @staticmethod
    def backward(ctx: Any, grad_d: Tensor, grad_q: Tensor) -> tuple[Tensor | None, ...]:
        p, near, degrees = ctx.saved_tensors
        tiling, out = Tiling.of(p), torch.empty_like(p)
        given = p, near, degrees, grad_d.contiguous(), grad_q.contiguous()
        _backward(tiling.grid, *given, out, ctx.scale, len(p), **tiling.constants)
        return out, None, None, None, None


@kernel
def _sample(
    logits: tl.tensor,
    p: tl.tensor,
    one_hot: tl.tensor,
    scale: float,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    j = tl.arange(0, COLUMNS)[None, :]
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        noise = -tl.log(tl.maximum(tl.load(p + places, inside, 1), 1.1754944e-38))
        z = (tl.load(logits + places, inside, 0) + noise) * scale
        z = tl.where(j < WIDTH, z, -float("inf"))
        top, community = tl.max(z, 1, return_indices=True)
        weights = tl.exp(z - top[:, None])
        sample = weights / tl.sum(weights, 1)[:, None]
        tl.store(p + places, sample, inside)
        if one_hot is not None:  # logits that are not numbers must show in the loss
            tl.store(one_hot + places, (j == community[:, None]) + 0 * sample, inside)


@kernel
def _measure(
    memberships: tl.tensor,
    near: tl.tensor,
    degrees: tl.tensor,
    shares_of_d: tl.tensor,
    shares_of_q: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    d, q = tl.zeros([ROWS, COLUMNS], tl.float32), tl.zeros([ROWS, COLUMNS], tl.float32)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        i, own = first + tl.arange(0, ROWS), tl.load(memberships + places, inside, 0)
        d += own * tl.load(near + places, inside, 0)
        q += own * tl.load(degrees + i, i < count, 0)[:, None]
    store_share(shares_of_d, tl.sum(d, 0), WIDTH, COLUMNS)
    store_share(shares_of_q, tl.sum(q, 0), WIDTH, COLUMNS)


@kernel
def _backward(
    p: tl.tensor,
    near: tl.tensor,
    degrees: tl.tensor,
    grad_d: tl.tensor,
    grad_q: tl.tensor,
    out: tl.tensor,
    scale: float,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    j = tl.arange(0, COLUMNS)[None, :]
    for_d, for_q = tl.load(grad_d + j, j < WIDTH, 0), tl.load(grad_q + j, j < WIDTH, 0)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        i, sample = first + tl.arange(0, ROWS), tl.load(p + places, inside, 0)
        grad = 2 * for_d * tl.load(near + places, inside, 0)
        grad += for_q * tl.load(degrees + i, i < count, 0)[:, None]
        mean = tl.sum(sample * grad, 1)[:, None]
        tl.store(out + places, sample * (grad - mean) * scale, inside)
