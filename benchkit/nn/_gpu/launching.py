"""How a kernel is launched, and how the rows of a matrix are shared among its programs."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from .._compiling import compiling

_TILE = 2048  # entries that a program holds at once
_MOST_PROGRAMS = 1024


def kernel(function: Any) -> Callable[..., None]:
    """Called with its grid, then its arguments, and its constants by name."""
    parameters = inspect.signature(function).parameters
    counts = [name for name, parameter in parameters.items() if parameter.annotation is int]
    jitted, compiled = triton.jit(function, do_not_specialize=counts), set[Any]()

    def launch(grid: tuple[int, ...], *arguments: Any, **constants: Any) -> None:
        device = arguments[0].device
        variant = device, *map(_kind_of, arguments), *constants.items()
        with nullcontext() if variant in compiled else compiling():
            with torch.cuda.device(device.index if device.type == "cuda" else -1):
                jitted[grid](*arguments, **constants)
            compiled.add(variant)

    return launch


def _kind_of(argument: Any) -> Any:
    """What Triton compiles a kernel again for."""
    if isinstance(argument, Tensor):
        return argument.dtype, argument.data_ptr() % 16 == 0
    return type(argument)


@dataclass(frozen=True)
class Tiling:
    """Tiles of whole rows. Program p takes tile p, and every `programs`-th one after it."""

    programs: int
    constants: dict[str, int]

    @classmethod
    def of(cls, x: Tensor) -> "Tiling":
        columns = triton.next_power_of_2(x.shape[1])
        rows = min(64, max(1, _TILE // columns))
        constants = {"WIDTH": x.shape[1], "ROWS": rows, "COLUMNS": columns}
        return cls(min(triton.cdiv(len(x), rows), _MOST_PROGRAMS), constants)

    @property
    def grid(self) -> tuple[int]:
        return (self.programs,)


@triton.jit
def tile(
    first: tl.tensor,
    count: tl.tensor,
    WIDTH: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> Any:
    """The places of the rows from `first` on, and which of them lie within the matrix."""
    i, j = first + tl.arange(0, ROWS), tl.arange(0, COLUMNS)
    return i[:, None].to(tl.int64) * WIDTH + j[None, :], (i < count)[:, None] & (j < WIDTH)[None, :]


@triton.jit
def store_share(
    shares: tl.tensor, row: tl.tensor, WIDTH: tl.constexpr, COLUMNS: tl.constexpr
) -> None:
    """As this program's row of `shares`, which `totals` then adds up."""
    j = tl.arange(0, COLUMNS)
    tl.store(shares + tl.program_id(0) * WIDTH + j, row, j < WIDTH)


def totals(shares: Tensor) -> Tensor:
    """Over the next to last axis. It takes half as long as torch's sum."""
    *layers, count, width = shares.shape
    out = shares.new_empty(*layers, width)
    _totals((triton.cdiv(width, 8), out.numel() // width), shares, out, count, width)
    return out


@kernel
def _totals(shares: tl.tensor, out: tl.tensor, count: int, width: int) -> None:
    j, layer = tl.program_id(0) * 8 + tl.arange(0, 8), tl.program_id(1)
    sums = tl.zeros([256, 8], tl.float32)
    for first in range(0, count, 256):
        i = first + tl.arange(0, 256)
        places = (layer * count + i[:, None]) * width + j[None, :]
        sums += tl.load(shares + places, (i < count)[:, None] & (j < width)[None, :], 0)
    tl.store(out + layer * width + j, tl.sum(sums, 0), j < width)
