"""Products of a constant sparse matrix with a dense tensor."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor


def normalized_adjacency(adjacency: sp.csr_array) -> sp.csr_array:
    """Â = D^-½ (A + I) D^-½, with out-degrees on the left and in-degrees on the right, of |A|."""
    looped = adjacency + sp.eye_array(adjacency.shape[0])
    left, right = (sp.diags_array(abs(looped).sum(axis=axis) ** -0.5) for axis in (1, 0))
    return sp.csr_array(left @ looped @ right)


class SparseMatrix:
    """A SciPy matrix on a device, for `matrix @ tensor` with a gradient for the tensor."""

    def __init__(self, matrix: sp.sparray, device: str) -> None:
        self._matrix = csr = sp.csr_array(matrix, dtype=np.float32)
        self._device = device
        self._columns = torch.tensor(csr.indices, device=device)
        self._offsets = torch.tensor(csr.indptr, device=device)
        self._values = torch.tensor(csr.data, device=device)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense)

    @cached_property
    def _transpose(self) -> "SparseMatrix":
        return SparseMatrix(self._matrix.T, self._device)

    def _times(self, dense: Tensor) -> Tensor:
        # A weighted sum of looked-up rows is a CSR product, and much faster than torch.sparse's.
        return torch.nn.functional.embedding_bag(
            self._columns,
            dense.detach().contiguous(),
            self._offsets,
            mode="sum",
            per_sample_weights=self._values,
            include_last_offset=True,
        )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix._times(dense)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix._transpose._times(grad)
