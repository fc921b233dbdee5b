"""DANMF: Ye et al., "Deep Autoencoder-like Nonnegative Matrix Factorization...", CIKM 2018."""

from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

import benchkit
from benchkit import nn

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class DANMF(benchkit.Method):
    """Minimises ‖A - ΨV‖² + ‖V - ΨᵀA‖² + λ tr(VLVᵀ) over non-negative V and Ψ = U₁…Uₚ.

    Each layer starts from an NMF. A node's own community is the argmax of its row.
    """

    name = "danmf"
    revision = 1
    search: ClassVar = {"smoothing": {"log": [0.01, 10]}}

    dim: PositiveInt = 32
    layers: tuple[PositiveInt, ...] = (256, 64)
    """The widths before `dim`."""
    smoothing: NonNegativeFloat = 1.0
    """λ: the weight of the Laplacian penalty."""
    pretraining: PositiveInt = 100
    """NMF's updates for each layer."""
    iterations: NonNegativeInt = 100
    """Updates of all layers together."""

    def step(self, a: Any, degrees: "Tensor", us: list["Tensor"], v: "Tensor") -> "Tensor":
        """One multiplicative update of each U in `us`, and then of V. `v` is Vᵀ, and A = Aᵀ."""
        from ._nmf import updated

        def product(first: int, last: int, x: "Tensor") -> "Tensor":
            return reduce(lambda right, u: u @ right, reversed(us[first:last]), x)

        identity, av, gram = v.new_ones(self.dim).diag(), a @ v, v.T @ v
        for i, u in enumerate(us):
            psi, after = product(0, len(us), identity), product(i + 1, len(us), identity)
            gain, cost = 2 * av, psi @ gram + a @ (a @ psi)
            for before in us[:i]:
                gain, cost = before.T @ gain, before.T @ cost
            us[i] = updated(u, gain @ after.T, cost @ after.T)
        psi = product(0, len(us), identity)
        gain = 2 * (a @ psi) + self.smoothing * av
        cost = v @ (psi.T @ psi) + v + self.smoothing * degrees * v
        return updated(v, gain, cost)

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Embedding:
        from ._nmf import factorise

        us: list[Tensor] = []
        rest = graph.adjacency
        for width in (*self.layers, self.dim):
            u, v = factorise(rest, width, self.pretraining, context)
            us, rest = [*us, u], v.T.numpy(force=True)
        degrees = nn.to_device(graph.adjacency.sum(axis=1)[:, None], context.device)
        a = nn.SparseMatrix(graph.adjacency, context.device)
        for _ in range(self.iterations):
            v = self.step(a, degrees, us, v)
        vectors = v.numpy(force=True)
        return benchkit.Embedding(vectors, [vectors.argmax(axis=1)])


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [DANMF]
