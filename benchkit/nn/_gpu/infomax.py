"""The two losses of Deep Graph Infomax and Graph InfoClust. H and H̃ have one shape."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from .launching import Tiling, kernel, store_share, tile, totals
from .rows import activated, column_sums

_ROWS_OF_WEIGHT = 4  # for one program


@triton.jit
def _contrast(real: tl.tensor, fake: tl.tensor, count: tl.tensor) -> Any:
    """Each node's share of the loss, and that share's gradient for its two scores."""
    loss = _softplus(-real) + _softplus(fake)
    share = 0.5 / count
    return loss * share, -tl.sigmoid(-real) * share, tl.sigmoid(fake) * share


@triton.jit
def _softplus(x: tl.tensor) -> Any:
    small = tl.exp(-tl.abs(x))
    log1p = tl.where(small < 0.01, small * (1 - small * (0.5 - small / 3)), tl.log(1 + small))
    return tl.where(x > 0, x, 0) + log1p


class GlobalLoss(torch.autograd.Function):
    """By the scores hᵀWs, where h = PReLU(z) or, without a slope, z. It never stores H or H̃."""

    @staticmethod
    def forward(
        ctx: Any, real: Tensor, fake: Tensor, slope: Tensor | None, weight: Tensor
    ) -> Tensor:
        real, fake, weight = real.contiguous(), fake.contiguous(), weight.contiguous()
        (count, width), tiling = real.shape, Tiling.of(real)
        summary, direction = real.new_empty(width), real.new_empty(width)
        given = column_sums(real, slope=slope), weight
        _direction(_over_weight(weight), *given, summary, direction, count, **_sizes(tiling))
        losses, pulls = real.new_empty(tiling.programs, 1), real.new_empty(tiling.programs, width)
        given_too = real, fake, slope, direction
        _global(tiling.grid, *given_too, losses, pulls, count, **tiling.constants)
        ctx.save_for_backward(real, fake, slope, direction, weight, summary, pulls)
        return totals(losses).reshape(()).detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        real, fake, slope, direction, weight, summary, pulls = ctx.saved_tensors
        count, tiling = len(real), Tiling.of(real)
        for_weight, for_each = torch.empty_like(weight), torch.empty_like(summary)
        given = grad, totals(pulls), weight, summary, for_weight, for_each, count
        _direction_backward(_over_weight(weight), *given, **_sizes(tiling))
        outs = torch.empty_like(real), torch.empty_like(fake)
        shares = None if slope is None else real.new_empty(tiling.programs, 1)
        given_too = grad, real, fake, slope, direction, for_each
        _global_backward(tiling.grid, *given_too, *outs, shares, count, **tiling.constants)
        return *outs, None if shares is None else totals(shares), for_weight


def _over_weight(weight: Tensor) -> tuple[int]:
    return (triton.cdiv(len(weight), _ROWS_OF_WEIGHT),)


def _sizes(tiling: Tiling) -> dict[str, int]:
    return tiling.constants | {"ROWS": _ROWS_OF_WEIGHT}


@kernel
def _direction(
    sums: tl.tensor,
    weight: tl.tensor,
    summary: tl.tensor,
    direction: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """s = σ(mean H), and Ws."""
    first, j = tl.program_id(0) * ROWS, tl.arange(0, COLUMNS)
    i, s = first + tl.arange(0, ROWS), tl.sigmoid(tl.load(sums + j, j < WIDTH, 0) / count)
    places, inside = tile(first, WIDTH, WIDTH, ROWS, COLUMNS)
    tl.store(direction + i, tl.sum(tl.load(weight + places, inside, 0) * s[None, :], 1), i < WIDTH)
    tl.store(summary + j, s, (j < WIDTH) & (first == 0))


@kernel
def _direction_backward(
    grad: tl.tensor,
    pull: tl.tensor,
    weight: tl.tensor,
    summary: tl.tensor,
    for_weight: tl.tensor,
    for_each: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """From the gradient `pull` for Ws, that for W, and that for each row of H through its mean."""
    first, j = tl.program_id(0) * ROWS, tl.arange(0, COLUMNS)[None, :]
    i, scale = first + tl.arange(0, ROWS), tl.load(grad)
    places, inside = tile(first, WIDTH, WIDTH, ROWS, COLUMNS)
    outer = tl.load(pull + i, i < WIDTH, 0)[:, None] * tl.load(summary + j, j < WIDTH, 0)
    tl.store(for_weight + places, scale * outer, inside)
    columns = tl.load(weight + j * WIDTH + i[:, None], inside, 0)
    for_summary = tl.sum(columns * tl.load(pull + j, j < WIDTH, 0), 1)
    s = tl.load(summary + i, i < WIDTH, 0)
    tl.store(for_each + i, scale * for_summary * s * (1 - s) / count, i < WIDTH)


@kernel
def _global(
    real: tl.tensor,
    fake: tl.tensor,
    slope: tl.tensor,
    direction: tl.tensor,
    losses: tl.tensor,
    pulls: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Shares of the loss, and of its gradient for the direction."""
    j = tl.arange(0, COLUMNS)[None, :]
    along = tl.load(direction + j, j < WIDTH, 0)
    loss, pull = tl.zeros([ROWS], tl.float32), tl.zeros([ROWS, COLUMNS], tl.float32)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        h = activated(tl.load(real + places, inside, 0), slope)
        h_fake = activated(tl.load(fake + places, inside, 0), slope)
        own, g, g_fake = _contrast(tl.sum(h * along, 1), tl.sum(h_fake * along, 1), count)
        loss += tl.where(first + tl.arange(0, ROWS) < count, own, 0)
        pull += g[:, None] * h + g_fake[:, None] * h_fake
    tl.store(losses + tl.program_id(0), tl.sum(loss))
    store_share(pulls, tl.sum(pull, 0), WIDTH, COLUMNS)


@kernel
def _global_backward(
    grad: tl.tensor,
    real: tl.tensor,
    fake: tl.tensor,
    slope: tl.tensor,
    direction: tl.tensor,
    for_each: tl.tensor,
    for_real: tl.tensor,
    for_fake: tl.tensor,
    shares: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    j, scale = tl.arange(0, COLUMNS)[None, :], tl.load(grad)
    along, through_mean = tl.load(direction + j, j < WIDTH, 0), tl.load(for_each + j, j < WIDTH, 0)
    for_slope = tl.zeros([ROWS, COLUMNS], tl.float32)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        z, z_fake = tl.load(real + places, inside, 0), tl.load(fake + places, inside, 0)
        h, h_fake = activated(z, slope), activated(z_fake, slope)
        _, g, g_fake = _contrast(tl.sum(h * along, 1), tl.sum(h_fake * along, 1), count)
        out, out_fake = scale * g[:, None] * along + through_mean, scale * g_fake[:, None] * along
        if slope is not None:
            for_slope += tl.where(z > 0, 0, out * z) + tl.where(z_fake > 0, 0, out_fake * z_fake)
            out = tl.where(z > 0, out, out * tl.load(slope))
            out_fake = tl.where(z_fake > 0, out_fake, out_fake * tl.load(slope))
        tl.store(for_real + places, out, inside)
        tl.store(for_fake + places, out_fake, inside)
    if slope is not None:
        tl.store(shares + tl.program_id(0), tl.sum(for_slope))


class LocalLoss(torch.autograd.Function):
    """By the scores hᵢ · σ(cᵢ)."""

    @staticmethod
    def forward(ctx: Any, *matrices: Tensor) -> Tensor:
        real, *others = (x.contiguous() for x in matrices)
        ctx.save_for_backward(real, *others)
        tiling = Tiling.of(real)
        losses = real.new_empty(tiling.programs, 1)
        _local(tiling.grid, real, *others, losses, len(real), **tiling.constants)
        return totals(losses).reshape(()).detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
        matrices = ctx.saved_tensors
        tiling, outs = Tiling.of(matrices[0]), tuple(map(torch.empty_like, matrices))
        _local_backward(tiling.grid, grad, *matrices, *outs, len(outs[0]), **tiling.constants)
        return outs


@kernel
def _local(
    real: tl.tensor,
    fake: tl.tensor,
    centres: tl.tensor,
    losses: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    loss = tl.zeros([ROWS], tl.float32)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        h, h_fake = tl.load(real + places, inside, 0), tl.load(fake + places, inside, 0)
        s = tl.sigmoid(tl.load(centres + places, inside, 0))
        own = _contrast(tl.sum(h * s, 1), tl.sum(h_fake * s, 1), count)[0]
        loss += tl.where(first + tl.arange(0, ROWS) < count, own, 0)
    tl.store(losses + tl.program_id(0), tl.sum(loss))


@kernel
def _local_backward(
    grad: tl.tensor,
    real: tl.tensor,
    fake: tl.tensor,
    centres: tl.tensor,
    for_real: tl.tensor,
    for_fake: tl.tensor,
    for_centres: tl.tensor,
    count: int,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    scale = tl.load(grad)
    for first in range(tl.program_id(0) * ROWS, count, tl.num_programs(0) * ROWS):
        places, inside = tile(first, count, WIDTH, ROWS, COLUMNS)
        h, h_fake = tl.load(real + places, inside, 0), tl.load(fake + places, inside, 0)
        s = tl.sigmoid(tl.load(centres + places, inside, 0))
        _, g, g_fake = _contrast(tl.sum(h * s, 1), tl.sum(h_fake * s, 1), count)
        pull, pull_fake = scale * g[:, None], scale * g_fake[:, None]
        tl.store(for_real + places, pull * s, inside)
        tl.store(for_fake + places, pull_fake * s, inside)
        tl.store(for_centres + places, (pull * h + pull_fake * h_fake) * s * (1 - s), inside)
