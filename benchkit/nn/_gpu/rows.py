"""Sums of rows, and PReLU's gradient."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from .launching import Tiling, kernel, store_share, tile, totals


@triton.jit
def activated(x: tl.tensor, slope: tl.tensor) -> Any:
    """PReLU, if there is a slope."""
    if slope is not None:
        x = tl.where(x > 0, x, x * tl.load(slope))
    return x


def column_sums(x: Tensor, more: Tensor | None = None, slope: Tensor | None = None) -> Tensor:
    """Of PReLU(x), and of `more` with it."""
    tiling = Tiling.of(x)
    shares = x.new_empty(tiling.programs, x.shape[1])
    _column_sums(tiling.grid, x, more, slope, shares, len(x), **tiling.constants)
    return totals(shares)


@kernel
def _column_sums(
    x: tl.tensor,
    more: tl.tensor,
    slope: tl.tensor,
    shares: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    sums = tl.zeros([ROWS, COLUMNS], tl.float32)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        sums += activated(tl.load(x + places, inside, 0), slope)
        if more is not None:
            sums += tl.load(more + places, inside, 0)
    store_share(shares, tl.sum(sums, 0), WIDTH, COLUMNS)


class PReLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, slope: Tensor) -> Tensor:
        ctx.save_for_backward(x, slope)
        return torch.prelu(x, slope)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, slope = ctx.saved_tensors
        tiling = Tiling.of(x)
        out, shares = x.new_empty(x.shape), x.new_empty(tiling.programs, 1)
        given = x.contiguous(), slope, grad.contiguous()
        _prelu_backward(tiling.grid, *given, out, shares, len(x), **tiling.constants)
        return out, totals(shares)


@kernel
def _prelu_backward(
    x: tl.tensor,
    slope: tl.tensor,
    grad: tl.tensor,
    out: tl.tensor,
    shares: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    for_slope = tl.zeros([ROWS, COLUMNS], tl.float32)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        z, g = tl.load(x + places, inside, 0), tl.load(grad + places, inside, 0)
        tl.store(out + places, tl.where(z > 0, g, g * tl.load(slope)), inside)
        for_slope += tl.where(z > 0, 0, g * z)
    tl.store(shares + tl.program_id(0), tl.sum(for_slope))
