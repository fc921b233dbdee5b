"""NMF: Lee and Seung, "Algorithms for Non-negative Matrix Factorization", NeurIPS 2000."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import PositiveInt

import benchkit


@dataclass(frozen=True)
class NMF(benchkit.Method):
    """The rows of W, where the adjacency is about WHᵀ and neither has a negative entry.

    It makes multiplicative updates from an SVD start. A node's own community is its row's argmax.
    """

    name = "nmf"
    revision = 1
    search: ClassVar = {"iterations": {"log": [20, 600]}}

    dim: PositiveInt = 128
    iterations: PositiveInt = 200
    """The number of updates."""

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Embedding:
        from ._nmf import factorise

        w, h = factorise(graph.adjacency, self.dim, self.iterations, context)
        # A factor can move between a column of W and that of H: share it evenly.
        vectors = (w * (h.norm(dim=0) / w.norm(dim=0)).sqrt()).numpy(force=True)
        return benchkit.Embedding(vectors, [vectors.argmax(axis=1)])


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [NMF]
