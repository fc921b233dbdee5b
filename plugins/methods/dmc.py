"""Deep MinCut: Duong et al., "Deep MinCut: Learning Node Embeddings from Detecting Communities"."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from ._ego import ego_nodes
from ._normcut import normcut
from ._settings import LENGTHENED

if TYPE_CHECKING:
    from torch import Tensor

_CHUNK = 2**15  # nodes embedded at once
_MOST_DRAWN = 10**8


@dataclass(frozen=True)
class DeepMinCut(nn.Trained):
    """Deep MinCut: each dimension is a community, learned by minimising the cut between them.

    The embedding is H = encoder(A, X). Training assigns nodes to communities by P =
    Gumbel-softmax(H). Of community k's volume qₖ, the column sum of Pᵀ|A|P, the part dₖ = (PᵀAP)ₖₖ
    is uncut. A node's own community is the argmax of its row of H.

    - The paper's Algorithm 1 has HᵀAH, which we read as a misprint of PᵀAP.
    - An empty community counts as fully cut, and passes no gradient.
    - Set `feature_length: 4.5`, which is about Cora's, if the rows of features are short, as
      PubMed's or rows that sum to 1 are. Otherwise the Gumbel noise drowns the logits, and nothing
      is learned. Even on Cora the loss starts to fall only after some 500 epochs.
    - A minibatch samples neighbours uniformly, with replacement. Its loss is that of the subgraph
      induced by all the sampled nodes, up to 26,000, whose rows of H come from their whole
      neighbourhoods. With `lookup`, each Adam step still touches every node.
    """

    name = "dmc"
    revision = 1
    accepts_signed = True
    accepts_directed = True
    search = LENGTHENED

    dim: PositiveInt = 128
    objective: Literal["normcut", "mincut"] = "normcut"
    """`normcut` minimises Σ (q − d) / q, and `mincut` −Σ d."""
    encoder: Literal["gcn", "lookup"] = "gcn"
    """`gcn` is ÂXΘ + b, with no activation. `lookup` is a free vector for each node."""
    straight_through: bool = True
    """Make the rows of P one-hot, with the gradient of the soft ones."""
    temperature: PositiveFloat = 1.0
    """Of the Gumbel-softmax."""
    batch: PositiveInt | None = None
    """Train on so many ego-networks a step (the paper takes 100). `epochs` then counts steps."""
    fanouts: tuple[PositiveInt, ...] = (10, 25)
    """With `batch`: the neighbours sampled at each hop."""
    epochs: NonNegativeInt = 3000
    lr: PositiveFloat = 0.001
    patience: PositiveInt | None = None
    feature_length: PositiveFloat | None = None
    """Multiply all features by one factor, so that their rows have this mean length."""

    def __post_init__(self) -> None:
        if (drawn := (self.batch or 0) * math.prod(self.fanouts)) > _MOST_DRAWN:
            raise ValueError(
                f"a minibatch would draw {drawn:,} nodes; the limit is {_MOST_DRAWN:,}"
            )

    @property
    def needs_features(self) -> bool:  # type: ignore[override]
        return self.encoder == "gcn"

    def loss(self, logits: "Tensor", cuts: "nn.Cuts") -> "Tensor":
        d, q = cuts.of_sample(logits, self.temperature, hard=self.straight_through)
        return -d.sum() if self.objective == "mincut" else normcut(d, q)

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        from ._cut_encoder import cut_encoder

        encoder = cut_encoder(graph, self.dim, context.device, self.feature_length, self.encoder)
        whole = None if self.batch else nn.Cuts(graph.adjacency, context.device)
        rng = np.random.default_rng(context.seed)

        def loss() -> "Tensor":
            if whole:
                return self.loss(encoder(), whole)
            nodes = ego_nodes(graph.adjacency, self.batch or 0, self.fanouts, rng)
            induced = graph.adjacency[nodes][:, nodes]
            return self.loss(encoder(nodes), nn.Cuts(induced, context.device))

        def output() -> benchkit.Embedding:
            chunks = np.split(np.arange(graph.num_nodes), range(_CHUNK, graph.num_nodes, _CHUNK))
            logits = np.vstack([encoder(nodes).numpy(force=True) for nodes in chunks])
            return benchkit.Embedding(logits, communities=[logits.argmax(axis=1)])

        return nn.Network(encoder, nn.Replayable(loss) if whole else loss, output)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [DeepMinCut]
