"""Pairs of nodes: their scores, and sums along them. No vector is kept for each pair.

Vectors are (nodes, dim), with a number for each pair; or (nodes, heads, dim), with one a head.
Each of the two operations gives the other's gradient.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from . import _ops
from ._cpu import pairs as kernels
from ._cpu.compiling import thread_count
from ._ops import array


def random_pairs(num_nodes: int, count: int, device: str | torch.device) -> Tensor:
    """Uniform pairs, as (2, count), for negatives: in a sparse graph nearly none is an edge."""
    return torch.randint(num_nodes, (2, count), device=device)


def pair_scores(x: Tensor, y: Tensor, pairs: Tensor) -> Tensor:
    """xᵢ · yⱼ for each column (i, j) of `pairs`: `(x[pairs[0]] * y[pairs[1]]).sum(-1)`."""
    if x.shape[1:] != y.shape[1:]:
        raise ValueError(f"cannot pair rows of {tuple(x.shape)} and {tuple(y.shape)}")
    first, second = _ends(pairs, x, y)
    scores = _Scores.apply(_in_heads(x), None if y is x else _in_heads(y), first, second)
    return scores.squeeze(1) if x.ndim == 2 else scores


def aggregate(x: Tensor, edges: Tensor, weights: Tensor) -> Tensor:
    """For each node j, the sum of weight · xᵢ over the columns (i, j) of `edges`.

    The weights may be learned. For constant ones, a `SparseMatrix` is faster.
    """
    sources, targets = _ends(edges, x, x)
    if weights.shape != (len(sources), *x.shape[1:-1]):
        raise ValueError(
            f"weights of {tuple(weights.shape)} for {len(sources)} edges and x of {tuple(x.shape)}"
        )
    in_heads = weights[:, None] if x.ndim == 2 else weights
    return _Sums.apply(_in_heads(x), in_heads.to(x.dtype), sources, targets).view(x.shape)


def _in_heads(x: Tensor) -> Tensor:
    if x.ndim not in (2, 3):
        raise ValueError(f"expected (nodes, dim) or (nodes, heads, dim), not {tuple(x.shape)}")
    return x[:, None] if x.ndim == 2 else x


def _ends(pairs: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    if pairs.ndim != 2 or len(pairs) != 2:
        raise ValueError(f"pairs must be of shape (2, count), not {tuple(pairs.shape)}")
    if not _ops.has_kernels(x):
        return pairs[0], pairs[1]
    first, second = _ops.indices(pairs[0], len(x)), _ops.indices(pairs[1], len(y))
    return torch.from_numpy(first), torch.from_numpy(second)


class _Scores(torch.autograd.Function):
    """Without y, both ends are rows of x, and their gradients share a matrix."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor | None, i: Tensor, j: Tensor) -> Tensor:
        ctx.save_for_backward(x, y, i, j)
        return _scores(x, x if y is None else y, i, j)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (x, y, i, j), (for_x, for_y, *_) = ctx.saved_tensors, ctx.needs_input_grad
        if y is None:
            return _add(_add(x.new_zeros(x.shape), x, grad, j, i), x, grad, i, j), None, None, None
        grad_x = _add(x.new_zeros(x.shape), y, grad, j, i) if for_x else None
        return grad_x, _add(y.new_zeros(y.shape), x, grad, i, j) if for_y else None, None, None


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weights: Tensor, i: Tensor, j: Tensor) -> Tensor:
        ctx.save_for_backward(x, weights, i, j)
        return _add(x.new_zeros(x.shape), x, weights, i, j)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (x, weights, i, j), (for_x, for_weights, *_) = ctx.saved_tensors, ctx.needs_input_grad
        grad = grad.contiguous()
        grad_x = _add(x.new_zeros(x.shape), grad, weights, j, i) if for_x else None
        return grad_x, _scores(x, grad, i, j) if for_weights else None, None, None


def _scores(x: Tensor, y: Tensor, i: Tensor, j: Tensor) -> Tensor:
    out = x.new_empty(len(i), x.shape[1])
    if _ops.has_kernels(x) and _ops.has_kernels(y):
        rows = (array(z).reshape(-1, z.shape[2]) for z in (x, y))
        kernels.scores(*rows, *map(array, (i, j, out)), thread_count())
        return out
    for some in _chunks(x, len(i)):
        out[some] = (x.index_select(0, i[some]) * y.index_select(0, j[some])).sum(2)
    return out


def _add(out: Tensor, x: Tensor, weights: Tensor, sources: Tensor, targets: Tensor) -> Tensor:
    if _ops.has_kernels(x) and _ops.has_kernels(weights):
        rows = (array(z).reshape(-1, z.shape[2]) for z in (x, out))
        kernels.add(*rows, *map(array, (weights, sources, targets)), thread_count())
        return out
    for some in _chunks(x, len(sources)):
        messages = x.index_select(0, sources[some]).mul_(weights[some, :, None])
        out.flatten(1).index_add_(0, targets[some], messages.flatten(1))
    return out


def _chunks(x: Tensor, count: int) -> Iterator[slice]:
    """So few pairs that their vectors stay in a CPU's cache, or take little of a GPU's memory."""
    size = max(1, (2**17 if x.is_cpu else 2**25) // (x.shape[1] * x.shape[2]))
    return (slice(start, start + size) for start in range(0, count, size))
