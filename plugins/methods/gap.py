"""GAP: Nazi et al., "GAP: Generalizable Approximate Graph Partitioning Framework", 2019."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from ._normcut import normcut
from ._settings import LENGTHENED

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class GAP(nn.Trained):
    """Minimises the expected normalised cut of soft partitions, and keeps them equally large.

    It has Deep MinCut's encoder and settings, as in the Deep MinCut paper, with a plain softmax.
    Sizes are measured in units of n / dim, since the penalty would otherwise grow as n². A node's
    own community is the argmax of its row.
    """

    name = "gap"
    revision = 1
    needs_features = True
    search = LENGTHENED

    dim: PositiveInt = 128
    balance: NonNegativeFloat = 1.0
    """The weight of the penalty on unequal sizes."""
    epochs: NonNegativeInt = 3000
    lr: PositiveFloat = 0.001
    feature_length: PositiveFloat | None = None
    """As for `dmc`."""

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        from ._cut_encoder import cut_encoder

        encoder = cut_encoder(graph, self.dim, context.device, self.feature_length)
        cuts = nn.Cuts(graph.adjacency, context.device)

        def loss() -> "Tensor":
            y = encoder().softmax(1)
            # The paper's Σ (size - n/g)² grows as n², so sizes are measured in units of n/g.
            sizes = y.sum(0) * (self.dim / graph.num_nodes)
            return normcut(*cuts.of(y)) + self.balance * (sizes - 1).square().sum()

        def output() -> benchkit.Embedding:
            logits = encoder().numpy(force=True)
            return benchkit.Embedding(logits, [logits.argmax(axis=1)])

        return nn.Network(encoder, nn.Replayable(loss), output)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [GAP]
