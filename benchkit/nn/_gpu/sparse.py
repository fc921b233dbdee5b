"""A sparse matrix times a dense one. A warp adds up one piece of a row."""

from typing import TYPE_CHECKING

import triton
import triton.language as tl
from torch import Tensor

from .launching import kernel

if TYPE_CHECKING:
    from .._pattern import Pattern

_STRIP = 128  # columns of the dense matrix for one warp


def product(
    pattern: "Pattern",
    values: Tensor,
    dense: Tensor,
    bias: Tensor | None = None,
    gather: Tensor | None = None,
    add_to: tuple[Tensor, Tensor] | None = None,
) -> Tensor:
    """matrix @ dense[gather] + bias. With `add_to = out, order`, that is added to out[order]."""
    dense, width = dense.contiguous(), dense.shape[1]
    out, scatter = add_to or (dense.new_empty(pattern.shape[0], width), None)
    bias = None if bias is None else bias.contiguous()
    strip = min(_STRIP, triton.next_power_of_2(width))
    shape = {"WIDTH": width, "STRIP": strip, "ENTRIES": 16 if strip == _STRIP else 32}
    entries: tuple[Tensor | None, ...] = pattern.device_columns, values.contiguous(), gather
    for pieces, unfinished in pattern.pieces:
        partial = dense.new_empty(unfinished, width) if unfinished else out
        grid = len(pieces), triton.cdiv(width, strip)
        _product(grid, pieces, *entries, dense, bias, scatter, out, partial, **shape, num_warps=1)
        dense, entries = partial, (None, None, None)
    return out


@kernel
def _product(
    pieces: tl.tensor,
    columns: tl.tensor,
    values: tl.tensor,
    gather: tl.tensor,
    dense: tl.tensor,
    bias: tl.tensor,
    scatter: tl.tensor,
    out: tl.tensor,
    partial: tl.tensor,
    WIDTH: tl.constexpr,
    STRIP: tl.constexpr,
    ENTRIES: tl.constexpr,
) -> None:
    piece = pieces + 3 * tl.program_id(0).to(tl.int64)
    start, end, target = tl.load(piece), tl.load(piece + 1), tl.load(piece + 2).to(tl.int64)
    j = tl.program_id(1) * STRIP + tl.arange(0, STRIP)
    sums = tl.zeros([STRIP], tl.float32)
    for first in range(start, end, ENTRIES):
        entry = first + tl.arange(0, ENTRIES)
        row = entry
        if columns is not None:
            row = tl.load(columns + entry, entry < end, 0)
        if gather is not None:
            row = tl.load(gather + row, entry < end, 0)
        places = row[:, None].to(tl.int64) * WIDTH + j[None, :]
        x = tl.load(dense + places, (entry < end)[:, None] & (j < WIDTH)[None, :], 0)
        if values is not None:
            x *= tl.load(values + entry, entry < end, 0)[:, None]
        sums += tl.sum(x, 0)
    if target < 0:
        tl.store(partial + (-1 - target) * WIDTH + j, sums, j < WIDTH)
    else:
        if bias is not None:
            sums += tl.load(bias + j, j < WIDTH, 0)
        if scatter is not None:
            target = tl.load(scatter + target).to(tl.int64)
            sums += tl.load(out + target * WIDTH + j, j < WIDTH, 0)
        tl.store(out + target * WIDTH + j, sums, j < WIDTH)
