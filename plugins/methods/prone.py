"""ProNE: Zhang et al., "ProNE: Fast and Scalable Network Representation Learning", IJCAI 2019."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
import scipy.sparse as sp
from pydantic import Field, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import scale_rows


@dataclass(frozen=True)
class ProNE(benchkit.Method):
    """A sparse factorisation, then a band-pass filter on the graph's spectrum.

    The factorisation is an SVD of the shifted log transition matrix.
    """

    name = "prone"
    revision = 1
    search: ClassVar = {"mu": {"uniform": [0, 0.5]}, "theta": {"uniform": [0.25, 1]}}

    dim: PositiveInt = 128
    order: Annotated[int, Field(ge=2)] = 10
    """The terms in the filter's Chebyshev expansion."""
    mu: float = 0.2
    """μ: the centre of the filter's band."""
    theta: PositiveFloat = 0.5
    """θ: the filter's sharpness."""

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> np.ndarray:
        import torch
        from scipy.special import iv

        n, shifted = graph.num_nodes, sp.csr_array(scale_rows(graph.adjacency, "l1"))
        noise = shifted.sum(axis=0) ** 0.75
        shifted.data = np.log(shifted.data / noise[shifted.indices] * noise.sum())
        start = torch.tensor(self._leading(shifted, context.seed), device=context.device)

        looped = graph.adjacency + sp.eye_array(n)
        m = nn.SparseMatrix(
            (1 - self.mu) * sp.eye_array(n) - scale_rows(looped, "l1"), context.device
        )
        # The Chebyshev series of exp(-θx) at x = M²/2 - I, where M = L - μI.
        previous, term = start, m @ (m @ start) / 2 - start
        filtered = iv(0, self.theta) * previous - 2 * iv(1, self.theta) * term
        for i in range(2, self.order):
            previous, term = term, m @ (m @ term) - 2 * term - previous
            filtered += 2 * (-1) ** i * iv(i, self.theta) * term
        spread = looped @ (start - filtered).numpy(force=True)
        if self.dim > n:
            message = f"{n} nodes give only {n} of {self.dim} dimensions; the rest are zero"
            warnings.warn(message, stacklevel=2)
        return np.pad(self._leading(spread, context.seed), [(0, 0), (0, max(self.dim - n, 0))])

    def _leading(self, matrix: Any, seed: int) -> np.ndarray:
        """Unit rows of U√Σ, computed so that a zero row stays zero."""
        from sklearn.utils.extmath import randomized_svd

        _, values, right = randomized_svd(matrix, self.dim, n_iter=5, random_state=seed)
        roots = np.sqrt(np.where(values > 1e-6 * values[0], values, np.inf))
        return scale_rows(matrix @ right.T / roots).astype(np.float32)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [ProNE]
