"""FastRP: Chen et al., "Fast and Accurate Network Embeddings via Very Sparse Random Projection"."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

import benchkit

from .._rows import scale_rows
from ._surroundings import averaging

_ROUNDING = 1e-5  # of the largest entry: a smaller spread is noise, which scaling must not blow up


@dataclass(frozen=True)
class FastRP(benchkit.Method):
    """Random signs, averaged over ever wider neighbourhoods: Σᵢ wᵢ · unit rows of Pⁱ D^β R.

    Here P = D⁻¹A. A share 1 / √n of R's entries are random signs, and the rest are 0. The result's
    columns are standardised. The defaults are the authors' for BlogCatalog.
    """

    name = "fastrp"
    revision = 1
    # In few dimensions, higher powers than the paper's four do better.
    search: ClassVar = {
        "weights": [[1, 1, 1, 1], [0, 0, 1, 6.67], [0] * 7 + [1], [0] * 15 + [1]],
        "beta": {"uniform": [-1, 0]},
    }

    dim: PositiveInt = 512
    weights: Annotated[tuple[float, ...], Field(min_length=1)] = (0, 0, 1, 6.67)
    """w: the weight of the first power of P, the second, and so on."""
    beta: Annotated[float, Field(ge=-2, le=2)] = -0.64
    """β: the power of the degrees."""

    def signs(self, n: int, seed: int) -> np.ndarray:
        """R: a share 1 / √n of its entries is 1 or -1."""
        draws = np.random.default_rng(seed).random((n, self.dim), np.float32) * n**0.5
        return (draws < 1) * np.sign(draws - 0.5)

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> np.ndarray:
        step, degrees = averaging(graph.adjacency), graph.adjacency.sum(axis=1)
        power = self.signs(graph.num_nodes, context.seed)
        power *= np.where(degrees, degrees, 1)[:, None] ** self.beta
        z = np.zeros_like(power)
        for weight in self.weights:
            power = step @ power
            z += weight * scale_rows(power)
        spread = z.std(axis=0, dtype=np.float64)
        varies = spread > _ROUNDING * abs(z).max()
        z -= z.mean(axis=0, dtype=np.float64)
        z /= np.where(varies, spread, np.inf)
        return z


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [FastRP]
