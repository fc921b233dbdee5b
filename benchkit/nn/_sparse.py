"""Products of a constant sparse matrix with a dense tensor."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from . import _ops
from ._cpu import sparse
from ._cpu.compiling import thread_count
from ._ops import array, scratch

_IN_ORDER = np.empty(0, np.int64)
_PANEL = 4096  # dense rows whose packed strip fits a second-level cache
_WORTH_PACKING = 8  # times that each row, dense or sparse, is used within a panel

_Arrays = tuple[np.ndarray, ...]


def normalized_adjacency(adjacency: sp.csr_array) -> sp.csr_array:
    """Â = D^-½ (A + I) D^-½, with out-degrees on the left and in-degrees on the right, of |A|."""
    looped = sp.csr_array(adjacency + sp.eye_array(adjacency.shape[0], format="csr"))
    left, right = (abs(looped).sum(axis=axis) ** -0.5 for axis in (1, 0))
    looped.data *= left.repeat(np.diff(looped.indptr)) * right[looped.indices]
    return looped


def csr_arrays(matrix: sp.csr_array) -> _Arrays:
    """Writable, since torch has no read-only tensors and numba would compile for both kinds."""
    width = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
    parts = (matrix.indptr, width), (matrix.indices, width), (matrix.data, np.float32)
    return tuple(np.require(part, dtype, ["C", "W"]) for part, dtype in parts)


class SparseMatrix:
    """A SciPy matrix on a device, for `matrix @ tensor` with a gradient for the tensor."""

    def __init__(self, matrix: sp.sparray, device: str) -> None:
        self._matrix, self._device = sp.csr_array(matrix, dtype=np.float32), device
        self._arrays = csr_arrays(self._matrix)
        self._tensors = [torch.from_numpy(part).to(device) for part in self._arrays]

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.affine(dense, None)

    def affine(self, dense: Tensor, bias: Tensor | None) -> Tensor:
        """matrix @ dense + bias, in one pass."""
        if dense.ndim != 2 or len(dense) != self._matrix.shape[1]:
            raise ValueError(f"cannot multiply {self._matrix.shape} by {tuple(dense.shape)}")
        if bias is not None and bias.shape != dense.shape[1:]:
            raise ValueError(f"a bias of {tuple(bias.shape)} does not fit {tuple(dense.shape)}")
        return _Product.apply(self, dense, bias)

    def _affine_twice(self, dense: Tensor, bias: Tensor, order: Tensor) -> tuple[Tensor, Tensor]:
        """`affine` of dense and of dense[order], where `order` is a permutation."""
        if _ops.has_kernels(dense) and not self._panels:
            return _PlainAndShuffled.apply(self, dense, bias, order.numpy())
        return self.affine(dense, bias), self.affine(dense.index_select(0, order), bias)

    @cached_property
    def _transpose(self) -> "SparseMatrix":
        return SparseMatrix(self._matrix.T, self._device)

    @cached_property
    def _panels(self) -> list[tuple[slice, _Arrays]]:
        """The matrix cut into ranges of columns, or nothing if it is too sparse to gain by it."""
        rows, columns = self._matrix.shape
        count = -(-columns // _PANEL)
        if self._matrix.nnz < _WORTH_PACKING * max(columns, rows * count):
            return []
        cuts = [slice(columns * i // count, columns * (i + 1) // count) for i in range(count)]
        return [(cut, csr_arrays(self._matrix[:, cut])) for cut in cuts]

    def _times(self, dense: Tensor, bias: Tensor | None = None) -> Tensor:
        if not _ops.has_kernels(dense):
            # A weighted sum of looked-up rows is a CSR product, and faster than torch.sparse's.
            offsets, columns, values = self._tensors
            sums = torch.nn.functional.embedding_bag(
                columns,
                dense.detach().contiguous(),
                offsets,
                mode="sum",
                per_sample_weights=values,
                include_last_offset=True,
            )
            return sums if bias is None else sums.add_(bias)
        x, width = array(dense), dense.shape[1]
        out = scratch(self._matrix.shape[0], width)
        base = np.zeros((1, width), np.float32) if bias is None else array(bias)[None]
        if width <= sparse.PACKED_WIDTH or not self._panels:
            return torch.from_numpy(_kernel(self._arrays, x, base, out))
        for cut, arrays in self._panels:
            base = _kernel(arrays, x[cut], base, out, pack=True)
        return torch.from_numpy(out)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, dense: Tensor, bias: Tensor | None) -> Tensor:
        ctx.matrix = matrix
        return matrix._times(dense, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        _, for_dense, for_bias = ctx.needs_input_grad
        grad_dense = ctx.matrix._transpose._times(grad) if for_dense else None
        return None, grad_dense, grad.sum(0) if for_bias else None


class _PlainAndShuffled(torch.autograd.Function):
    """Renumbers the matrix's columns instead of moving the dense rows."""

    @staticmethod
    def forward(
        ctx: Any, matrix: SparseMatrix, dense: Tensor, bias: Tensor, order: np.ndarray
    ) -> tuple[Tensor, Tensor]:
        ctx.matrix, ctx.order = matrix, order
        offsets, columns, values = matrix._arrays
        renumbered = offsets, order.astype(columns.dtype).take(columns), values
        plain = matrix._times(dense, bias)
        shuffled = _kernel(renumbered, array(dense), array(bias)[None], scratch(*plain.shape))
        return plain, torch.from_numpy(shuffled)

    @staticmethod
    def backward(ctx: Any, plain: Tensor, shuffled: Tensor) -> tuple[None, Tensor, Tensor, None]:
        transpose = ctx.matrix._transpose
        grad = transpose._times(plain)
        _kernel(transpose._arrays, array(shuffled), array(grad), array(grad), ctx.order)
        return None, grad, plain.sum(0) + shuffled.sum(0), None


def _kernel(
    csr: _Arrays,
    dense: np.ndarray,
    base: np.ndarray,
    out: np.ndarray,
    order: np.ndarray = _IN_ORDER,
    pack: bool = False,
) -> np.ndarray:
    slots = thread_count(), len(dense) * pack, sparse.PACKED_WIDTH
    packed = scratch(*slots) if pack else np.empty(slots, np.float32)
    sparse.product(csr, dense, base, order, out, packed)
    return out
