"""Products of a tall matrix with a small one.

torch's BLAS uses AVX-512 on Intel's processors only. On AMD's that have it, a kernel is over twice
as fast.
"""

from typing import Any

import torch
from llvmlite.binding import get_host_cpu_name
from torch import Tensor

from . import _ops
from ._cpu import dense
from ._cpu.compiling import thread_count
from ._cpu.simd import LANES
from ._ops import array

BEATS_BLAS = LANES == 16 and get_host_cpu_name().startswith("znver")
_NARROWEST, _LARGEST = 16, 2**18  # of the small matrix: a register's width; its entries
_FEWEST_ROWS = 256
_ROWS_SUMMED = 2**15


def suits(tall: Tensor, small: Tensor) -> bool:
    if not (BEATS_BLAS and tall.ndim == 2 and _ops.has_kernels(tall) and _ops.has_kernels(small)):
        return False
    fits = min(small.shape) >= _NARROWEST and small.numel() <= _LARGEST
    return fits and len(tall) >= _FEWEST_ROWS and tall.shape[1] == len(small)


def product(tall: Tensor, small: Tensor, bias: Tensor | None = None) -> Tensor:
    """tall @ small + bias."""
    if suits(tall, small) and (bias is None or bias.shape == small.shape[1:]):
        return _Product.apply(tall, small, bias)
    return tall @ small if bias is None else torch.addmm(bias, tall, small)


def matmul(tall: Tensor, small: Tensor) -> Tensor:
    """`tall @ small`, for a matrix with a row for each node and one of weights."""
    return product(tall, small)


def gram(x: Tensor) -> Tensor:
    """`x.T @ x` in double precision, without a gradient. Blocks of rows are summed in single."""
    x = x.detach()
    total = x.new_zeros(x.shape[1], x.shape[1], dtype=torch.float64)
    for rows in x.split(_ROWS_SUMMED):
        if suits(rows, square := x.new_empty(total.shape)):
            sums = square.new_zeros(thread_count(), *total.shape)
            dense.cross_product(array(rows), array(rows), sums.numpy())
            total += sums.sum(0)
        else:
            total += rows.T @ rows
    return total


def add_product(out: Tensor, tall: Tensor, small: Tensor, transposed: bool = False) -> None:
    """out += tall @ small, or tallᵀ @ small, without a gradient. `out` is contiguous."""
    if not suits(tall.T if transposed else tall, small):
        out.addmm_(tall.T if transposed else tall, small)
    elif transposed:
        dense.cross_product(array(tall), array(small), out.numpy()[None])
    else:
        dense.tall_product(array(tall), array(small), out.numpy(), True, thread_count())


def times(tall: Tensor, small: Tensor, bias: Tensor | None = None) -> Tensor:
    """`product` without a gradient, which spares autograd's overhead."""
    if not suits(tall, small):
        return tall @ small if bias is None else torch.addmm(bias, tall, small)
    shape = len(tall), small.shape[1]
    out = tall.new_empty(shape) if bias is None else bias.detach().expand(shape).contiguous()
    dense.tall_product(array(tall), array(small), out.numpy(), bias is not None, thread_count())
    return out


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, tall: Tensor, small: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(tall, small)
        return times(tall, small, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (tall, small), (for_tall, for_small, for_bias) = ctx.saved_tensors, ctx.needs_input_grad
        if torch.is_grad_enabled():  # for a second derivative
            return grad @ small.T, tall.T @ grad, grad.sum(0) if for_bias else None
        grad, grad_small = grad.contiguous(), None
        if for_small:
            sums = small.new_zeros(thread_count(), *small.shape)
            dense.cross_product(array(tall), array(grad), sums.numpy())
            grad_small = sums.sum(0)
        grad_tall = times(grad, small.T) if for_tall else None
        return grad_tall, grad_small, grad.sum(0) if for_bias else None
