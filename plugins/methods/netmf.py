"""NetMF: Qiu et al., "Network Embedding as Matrix Factorization", WSDM 2018."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import scipy.sparse as sp
from pydantic import PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from ._surroundings import averaging, spreading

if TYPE_CHECKING:
    from torch import Tensor

_BLOCK = 64  # rows of M at a time
_Columns = Callable[[slice], "Tensor"]


@dataclass(frozen=True)
class NetMF(benchkit.Method):
    """Factorises DeepWalk's matrix: log max(M, 1), where M = vol / (bT) · (P + … + P^T) D⁻¹.

    Here P = D⁻¹A, vol is the sum of the degrees, and the embedding is U√Σ. M is dense, so it is
    computed 64 rows at a time, anew for each of the five products of a block Krylov SVD. Memory is
    linear in the nodes, and time quadratic.

    As in the authors' code, M is approximated from the largest eigenpairs of D^-½ A D^-½. Each
    connected component takes one, so on a graph with hundreds of components, such as CiteSeer, none
    is left for the structure within them. `rank: null` avoids that, and takes no longer on a sparse
    graph.
    """

    name = "netmf"
    revision = 1
    # The approximation is the better on dense graphs, and of no use on a graph in many pieces.
    search: ClassVar = {"window": [2, 10], "rank": [None, 256]}

    dim: PositiveInt = 128
    window: PositiveInt = 10
    """T: the window of the walks."""
    negatives: PositiveFloat = 1.0
    """b: the number of negative samples."""
    rank: PositiveInt | None = 256
    """Approximate M from so many eigenpairs. None: M is exact."""

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> np.ndarray:
        import torch

        from ._krylov import root_factor

        n, degrees = graph.num_nodes, graph.adjacency.sum(axis=1)
        shares = degrees.sum() / (self.negatives * self.window) / np.where(degrees, degrees, np.inf)
        columns = (self._from_eigenpairs if self.rank else self._exact)(
            graph.adjacency, shares, context
        )

        def times(x: torch.Tensor) -> torch.Tensor:
            out = torch.empty_like(x)
            for start in range(0, n, _BLOCK):
                rows = slice(start, start + _BLOCK)  # M is symmetric
                out[rows] = columns(rows).clamp_(min=1).log_().T @ x
            return out

        vectors = root_factor(times, n, self.dim, context.device).numpy(force=True)
        if self.dim > n:
            message = f"{n} nodes give only {n} of {self.dim} dimensions; the rest are zero"
            warnings.warn(message, stacklevel=2)
        return np.pad(vectors, [(0, 0), (0, self.dim - vectors.shape[1])])

    def _exact(self, a: sp.csr_array, shares: np.ndarray, context: benchkit.Context) -> _Columns:
        step, diagonal = (nn.to_device(m, context.device) for m in (averaging(a), shares))

        def columns(some: slice) -> "Tensor":
            m = diagonal.new_zeros(len(diagonal), len(diagonal[some]))
            for _ in range(self.window):  # P(I + P(I + …)), by Horner's rule
                m[some].diagonal().add_(diagonal[some])
                m = step @ m
            return m

        return columns

    def _from_eigenpairs(
        self, a: sp.csr_array, shares: np.ndarray, context: benchkit.Context
    ) -> _Columns:
        from ._eigen import top_eigenpairs

        n, rng = len(shares), np.random.default_rng(context.seed)
        count = min(self.rank or n, n)
        values, u = top_eigenpairs(spreading(a), np.zeros(n), count, 1e-4, rng, context.device)
        filtered = sum(values**power for power in range(1, self.window + 1))
        # As in the authors' code, the negative part of the spectrum is dropped.
        root = nn.to_device(u * np.sqrt(np.outer(shares, np.maximum(filtered, 0))), context.device)
        return lambda some: root @ root[some].T


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [NetMF]
