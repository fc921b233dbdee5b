"""Encoders bound to one graph: calling one gives a row per node, or per node asked for."""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from ._ops import permutation, sent
from ._sparse import SparseMatrix, normalized_adjacency, to_device

_SPARSE_BELOW = 0.25  # share of non-zero features under which the sparse product wins


def glorot(rows: int, columns: int, device: str) -> torch.nn.Parameter:
    # Drawn on the CPU, so that a seed starts from the same weights on every device.
    return torch.nn.Parameter(torch.nn.init.xavier_uniform_(torch.empty(rows, columns)).to(device))


class Lookup(torch.nn.Module):
    """A free vector per node."""

    def __init__(self, num_nodes: int, dim: int, device: str) -> None:
        super().__init__()
        self.weight = glorot(num_nodes, dim, device)

    def forward(self, nodes: np.ndarray | None = None) -> Tensor:
        return self.weight if nodes is None else _rows(self.weight, nodes)


class GCN(torch.nn.Module):
    """One graph convolution without activation: Â X Θ + b (Kipf and Welling 2017)."""

    def __init__(self, adjacency: sp.csr_array, features: Any, dim: int, device: str) -> None:
        super().__init__()
        self.weight = glorot(features.shape[1], dim, device)
        self.bias = torch.nn.Parameter(torch.zeros(dim, device=device))
        self._on_host = normalized_adjacency(adjacency).astype(np.float32), _laid_out(features)
        self._propagate = SparseMatrix(self._on_host[0], device)
        self._features = to_device(self._on_host[1], device)
        # ÂX is constant; it is kept only for dense X, since it would fill a sparse one in.
        self._propagated = None
        if isinstance(self._features, Tensor):
            self._propagated = self._propagate @ self._features

    def forward(self, nodes: np.ndarray | None = None) -> Tensor:
        if self._propagated is not None:
            propagated = self._propagated if nodes is None else _rows(self._propagated, nodes)
            return self.bias.addmm(propagated, self.weight)
        if nodes is None:
            return self._propagate.affine(self._features @ self.weight, self.bias)
        some = self._on_host[0][nodes] @ self._on_host[1]
        return SparseMatrix(some, str(self.weight.device)).affine(self.weight, self.bias)

    def with_shuffled(self) -> tuple[Tensor, Tensor]:
        """The outputs for X, and for X with its rows freshly shuffled."""
        projected = self._features @ self.weight
        order = permutation(len(projected), projected.device)
        return self._propagate._with_shuffled(projected, self.bias, order, trusted=True)


def _rows(matrix: Tensor, nodes: np.ndarray) -> Tensor:
    return matrix.index_select(0, sent(np.array(nodes), matrix.device))


def _laid_out(features: Any) -> Any:
    if (features != 0).sum() < _SPARSE_BELOW * features.shape[0] * features.shape[1]:
        return sp.csr_array(features, dtype=np.float32)
    return features.toarray() if sp.issparse(features) else features
