"""Spectral embedding: the closed-form optimum of the relaxed cut losses.

Normcut: Shi and Malik 2000. Regularisation: Zhang and Rohe, NeurIPS 2018.
"""

import warnings
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
import scipy.sparse as sp
from pydantic import Field, NonNegativeFloat, PositiveInt

import benchkit


@dataclass(frozen=True)
class Spectral(benchkit.Method):
    """Leading eigenvectors of the regularised, normalised adjacency (normcut) or of A (mincut).

    The vectors are orthonormal, and include the first. A graph with fewer nodes than `dim` gets
    zero columns and a warning.

    Regularisation is the default because the first plain eigenvectors only name the connected
    components, of which CiteSeer has more than 128. Without it, components are solved apart, and
    ties go to the larger one.
    """

    name = "spectral"
    revision = 1
    search: ClassVar = {"tau": {"log": [0.01, 10]}}

    dim: PositiveInt = 128
    objective: Literal["normcut", "mincut"] = "normcut"
    """`normcut` takes the top eigenvectors of D^-½ A D^-½, and `mincut` those of A."""
    tau: NonNegativeFloat | None = None
    """Normcut adds τ/n mean edge weights to every entry of A. None: the mean degree. 0: off."""
    tolerance: Annotated[float, Field(ge=1e-6, le=0.1)] = 1e-5
    """The largest residual of an eigenvector, as a share of the largest eigenvalue."""

    def __post_init__(self) -> None:
        if self.objective == "mincut" and self.tau:
            raise ValueError("tau applies to the normcut objective only")

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> np.ndarray:
        from ._eigen import top_eigenpairs

        n = graph.num_nodes
        matrix, rank_one = graph.adjacency, np.zeros(n)
        if self.objective == "normcut":
            # The Laplacian I - D^-½ A D^-½ is smallest where its second term is largest.
            degrees = matrix.sum(axis=1)
            tau = degrees.mean() if self.tau is None else self.tau
            scale = np.where(degrees + tau > 0, degrees + tau, 1) ** -0.5
            matrix = sp.diags_array(scale) @ matrix @ sp.diags_array(scale)
            rank_one = scale * np.sqrt(tau / n)
        rng = np.random.default_rng(context.seed)
        count = min(self.dim, n)
        _, vectors = top_eigenpairs(matrix, rank_one, count, self.tolerance, rng, context.device)
        if self.dim > n:
            warnings.warn(
                f"{n} nodes give only {n} of {self.dim} dimensions; the rest are zero", stacklevel=2
            )
        return np.pad(vectors, [(0, 0), (0, self.dim - vectors.shape[1])]).astype(np.float32)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [Spectral]
