"""Deep MinCut: Duong et al., "Deep MinCut: Learning Node Embeddings from Detecting Communities"."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

if TYPE_CHECKING:
    from torch import Tensor

_EMPTY = 1e-12  # a community with a smaller share of all weight counts as empty


@dataclass(frozen=True)
class DeepMinCut(benchkit.Method):
    """Deep MinCut: each dimension is a community, learned by minimising the cut between them."""

    name = "dmc"
    accepts_signed = True
    accepts_directed = True

    dim: PositiveInt = 128
    objective: Literal["normcut", "mincut"] = "normcut"
    encoder: Literal["gcn", "lookup"] = "gcn"
    straight_through: bool = True
    temperature: PositiveFloat = 1.0
    epochs: NonNegativeInt = 3000
    lr: PositiveFloat = 0.001
    patience: PositiveInt | None = None

    @property
    def needs_features(self) -> bool:  # type: ignore[override]
        return self.encoder == "gcn"

    def loss(self, logits: "Tensor", cuts: "nn.Cuts") -> "Tensor":
        d, q = cuts.of_sample(logits, self.temperature, hard=self.straight_through)
        if self.objective == "mincut":
            return -d.sum()
        occupied = q > _EMPTY * q.sum()
        # Σ (q - d) / q, where an empty community is fully cut and passes no gradient.
        return (1 - occupied * d / q.where(occupied, 1)).sum()

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Embedding:
        # Features stay as they are: on rows that sum to 1, the logits drown in the noise.
        encoder = (
            nn.GCN(graph.adjacency, graph.features, self.dim, context.device)
            if self.encoder == "gcn"
            else nn.Lookup(graph.num_nodes, self.dim, context.device)
        )
        cuts = nn.Cuts(graph.adjacency, context.device)

        def output() -> benchkit.Embedding:
            logits = encoder().numpy(force=True)
            return benchkit.Embedding(logits, communities=[logits.argmax(axis=1)])

        return nn.train(
            encoder,
            lambda: self.loss(encoder(), cuts),
            output,
            context,
            epochs=self.epochs,
            lr=self.lr,
            patience=self.patience,
        )


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [DeepMinCut]
