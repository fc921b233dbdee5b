"""Stacked cut losses: Duong et al., "Deep MinCut", on hierarchical community detection."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class HierarchicalMinCut(benchkit.Method):
    """Deep MinCut that also cuts the graph of its communities, and so on up, all at once."""

    name = "hierarchical-dmc"
    accepts_signed = True
    accepts_directed = True

    dim: PositiveInt = 128
    levels: tuple[PositiveInt, ...] = (16,)
    """The number of communities at each level above the first."""
    encoder: Literal["gcn", "lookup"] = "gcn"
    temperature: PositiveFloat = 1.0
    epochs: NonNegativeInt = 3000
    lr: PositiveFloat = 0.001

    @property
    def needs_features(self) -> bool:  # type: ignore[override]
        return self.encoder == "gcn"

    def sample(self, logits: "Tensor") -> "Tensor":
        """One-hot rows, with the gradient of the soft ones."""
        p = nn.gumbel_softmax(logits, self.temperature)
        return p.new_zeros(p.shape).scatter_(1, p.argmax(1, keepdim=True), 1) + (p - p.detach())

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Embedding:
        import torch

        from ._normcut import normcut

        device, cuts = context.device, nn.Cuts(graph.adjacency, context.device)
        first = (
            nn.GCN(graph.adjacency, graph.features, self.dim, device)
            if self.encoder == "gcn"
            else nn.Lookup(graph.num_nodes, self.dim, device)
        )
        above = [nn.Lookup(*sizes, device) for sizes in pairwise([self.dim, *self.levels])]
        encoders = torch.nn.ModuleList([first, *above])

        def loss() -> "Tensor":
            # Cutting the quotient graph PᵀAP by Q is cutting A by PQ.
            memberships = accumulate((self.sample(encoder()) for encoder in encoders), torch.matmul)
            return torch.stack([normcut(level, cuts) for level in memberships]).sum()

        def output() -> benchkit.Embedding:
            logits = [encoder().numpy(force=True) for encoder in encoders]
            parents = (level.argmax(axis=1) for level in logits)
            return benchkit.Embedding(logits[0], list(accumulate(parents, lambda c, up: up[c])))

        return nn.train(encoders, loss, output, context, epochs=self.epochs, lr=self.lr)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [HierarchicalMinCut]
