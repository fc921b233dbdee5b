"""Products of a constant sparse matrix with a dense tensor."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from . import _ops
from ._cpu import sparse
from ._cpu.compiling import thread_count
from ._ops import array, scratch, sent
from ._pattern import Pattern

_IN_ORDER = np.empty(0, np.int64)
# A dense matrix gains nothing by being packed if its rows are of one cache line, or it is small.
_NARROW, _SMALL = 16, 3 * 2**17

_Arrays = tuple[np.ndarray, ...]


def normalized_adjacency(adjacency: sp.csr_array) -> sp.csr_array:
    """Â = D^-½ (A + I) D^-½, with out-degrees on the left and in-degrees on the right, of |A|."""
    looped = sp.csr_array(adjacency + sp.eye_array(adjacency.shape[0], format="csr"))
    left, right = (abs(looped).sum(axis=axis) ** -0.5 for axis in (1, 0))
    looped.data *= left.repeat(np.diff(looped.indptr)) * right[looped.indices]
    return looped


def to_device(matrix: Any, device: str) -> Any:
    """A graph's features or adjacency as the layers take it, in float32.

    A SciPy matrix becomes a `SparseMatrix`, and an array a tensor.
    """
    if sp.issparse(matrix):
        return SparseMatrix(sp.csr_array(matrix).sorted_indices(), device)
    return sent(np.array(matrix, np.float32, order="C"), device)


class SparseMatrix:
    """A SciPy matrix on a device, for `matrix @ tensor` with a gradient for the tensor."""

    def __init__(self, matrix: sp.sparray, device: str) -> None:
        matrix = sp.csr_array(matrix, dtype=np.float32)
        self._pattern = Pattern(matrix, device)
        self._values = sent(np.require(matrix.data, requirements=["C", "W"]), device)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._pattern.shape

    @property
    def indices(self) -> Tensor:
        """Each entry's row above its column: for an adjacency, PyG's `edge_index`."""
        return self._pattern.ends

    @property
    def values(self) -> Tensor:
        """In the order of `indices`. To change them, use `with_values`."""
        return self._values

    def with_values(self, values: Tensor) -> "SparseMatrix":
        """The same entries with other values. Nothing is sorted or built again."""
        if values.shape != self._pattern.columns.shape:
            raise ValueError(f"{tuple(values.shape)} values for {len(self.values)} entries")
        if values.requires_grad:
            raise ValueError("a SparseMatrix is constant: for learned weights, use nn.aggregate")
        return assembled(self._pattern, values.float())

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.affine(dense, None)

    def affine(self, dense: Tensor, bias: Tensor | None) -> Tensor:
        """matrix @ dense + bias, in one pass."""
        return self._product(dense, bias, transposed=False)

    def with_shuffled(self, dense: Tensor, bias: Tensor, order: Tensor) -> tuple[Tensor, Tensor]:
        """`affine` of dense, and of dense[order], where `order` is a permutation."""
        return self._with_shuffled(dense, bias, order, trusted=False)

    def _with_shuffled(
        self, dense: Tensor, bias: Tensor, order: Tensor, trusted: bool
    ) -> tuple[Tensor, Tensor]:
        self._check(dense, bias, self.shape)
        if order.shape != dense.shape[:1]:
            raise ValueError(f"an order of {tuple(order.shape)} for {len(dense)} rows")
        if _ops.has_kernels(dense) and not self._packs(dense):
            return _PlainAndShuffled.apply(self, dense, bias, _ops.indices(order, len(dense)))
        if self._has_gpu_kernels(dense, bias):
            # The kernel checks no bounds. Indexing does, and without waiting for the GPU.
            inside = order if trusted else torch.arange(len(dense), device=dense.device)[order]
            return _PlainAndShuffledOnGpu.apply(self, dense, bias, inside)
        return self.affine(dense, bias), self.affine(dense.index_select(0, order), bias)

    def _product(self, dense: Tensor, bias: Tensor | None, transposed: bool) -> Tensor:
        self._check(dense, bias, self.shape[::-1] if transposed else self.shape)
        return _Product.apply(self, transposed, dense, bias)

    @staticmethod
    def _check(dense: Tensor, bias: Tensor | None, shape: tuple[int, ...]) -> None:
        if dense.ndim != 2 or len(dense) != shape[1]:
            raise ValueError(f"cannot multiply {shape} by {tuple(dense.shape)}")
        if bias is not None and bias.shape != dense.shape[1:]:
            raise ValueError(f"a bias of {tuple(bias.shape)} does not fit {tuple(dense.shape)}")

    @cached_property
    def _transpose(self) -> "SparseMatrix":
        pattern, places = self._pattern.transposed
        return assembled(pattern, self.values.index_select(0, places))

    @cached_property
    def _arrays(self) -> _Arrays:
        return self._pattern.offsets, self._pattern.columns, array(self.values)

    @cached_property
    def _panels(self) -> list[tuple[slice, _Arrays]]:
        values = array(self.values)
        return [(cut, (*csr, values.take(places))) for cut, *csr, places in self._pattern.panels]

    def _packs(self, dense: Tensor) -> bool:
        return dense.shape[1] > _NARROW and dense.numel() > _SMALL and bool(self._pattern.panels)

    def _has_gpu_kernels(self, dense: Tensor, bias: Tensor | None) -> bool:
        others = [self.values] if bias is None else [self.values, bias]
        return _ops.has_gpu_kernels(dense, *others)

    def _times(self, dense: Tensor, bias: Tensor | None = None) -> Tensor:
        if self._has_gpu_kernels(dense, bias):
            from ._gpu.sparse import product

            return product(self._pattern, self.values, dense, bias)
        if not _ops.has_kernels(dense):
            # A weighted sum of looked-up rows is a CSR product, and faster than torch.sparse's.
            sums = dense.detach().contiguous()
            for level, (indices, offsets) in enumerate(self._pattern.bags):
                sums = embedding_bag(
                    indices,
                    sums,
                    offsets,
                    mode="sum",
                    per_sample_weights=None if level else self.values.to(dense.dtype),
                    include_last_offset=True,
                )
            return sums if bias is None else sums.add_(bias)
        x, width = array(dense), dense.shape[1]
        out = scratch(self.shape[0], width)
        base = np.zeros((1, width), np.float32) if bias is None else array(bias)[None]
        if not self._packs(dense):
            return torch.from_numpy(_kernel(self._arrays, x, base, out))
        for cut, arrays in self._panels:
            base = _kernel(arrays, x[cut], base, out, pack=True)
        return torch.from_numpy(out)


Matrix = SparseMatrix | Tensor


def assembled(pattern: Pattern, values: Tensor) -> SparseMatrix:
    matrix = object.__new__(SparseMatrix)
    matrix._pattern, matrix._values = pattern, values
    return matrix


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, matrix: SparseMatrix, transposed: bool, dense: Tensor, bias: Tensor | None
    ) -> Tensor:
        ctx.matrix, ctx.transposed = matrix, transposed
        return (matrix._transpose if transposed else matrix)._times(dense, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        *_, for_dense, for_bias = ctx.needs_input_grad
        grad_dense = None
        if for_dense:
            grad_dense = (ctx.matrix if ctx.transposed else ctx.matrix._transpose)._times(grad)
        return None, None, grad_dense, _column_sums(grad) if for_bias else None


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


class _PlainAndShuffledOnGpu(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, matrix: SparseMatrix, dense: Tensor, bias: Tensor, order: Tensor
    ) -> tuple[Tensor, Tensor]:
        from ._gpu.sparse import product

        ctx.matrix, ctx.order = matrix, order
        given = matrix._pattern, matrix.values, dense, bias
        return product(*given), product(*given, gather=order)

    @staticmethod
    def backward(ctx: Any, plain: Tensor, shuffled: Tensor) -> tuple[None, Tensor, Tensor, None]:
        from ._gpu.rows import column_sums
        from ._gpu.sparse import product

        transpose, plain, shuffled = (
            ctx.matrix._transpose,
            plain.contiguous(),
            shuffled.contiguous(),
        )
        grad = product(transpose._pattern, transpose.values, plain)
        product(transpose._pattern, transpose.values, shuffled, add_to=(grad, ctx.order))
        return None, grad, column_sums(plain, shuffled), None


def _column_sums(x: Tensor) -> Tensor:
    if not _ops.has_gpu_kernels(x):
        return x.sum(0)
    from ._gpu.rows import column_sums

    return column_sums(x.contiguous())


def _kernel(
    csr: _Arrays,
    dense: np.ndarray,
    base: np.ndarray,
    out: np.ndarray,
    order: np.ndarray = _IN_ORDER,
    pack: bool = False,
) -> np.ndarray:
    slots = thread_count(), len(dense) * pack, min(sparse.PACKED_WIDTH, dense.shape[1])
    packed = scratch(*slots) if pack else np.empty(slots, np.float32)
    sparse.product(csr, dense, base, order, out, packed)
    return out
