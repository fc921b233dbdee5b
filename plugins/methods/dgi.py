"""DGI: Veličković et al., "Deep Graph Infomax", ICLR 2019."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import SCALED


@dataclass(frozen=True)
class DeepGraphInfomax(nn.Batched):
    """Deep Graph Infomax: tell real nodes from shuffled ones by a summary of the graph.

    H = PReLU(ÂXΘ + b) with one shared slope, and H̃ likewise from shuffled rows of X. The loss is
    the mean cross-entropy of hᵀWs, real rows against shuffled ones, where s = σ(mean H). The
    embedding is H with rows of unit length.

    W starts as in the authors' code, from Glorot's range for a bilinear layer, which is √(dim / 2)
    times narrower than for a matrix. From the wider range, GIC at 16 dimensions collapses on some
    seeds. The authors' discriminator has a bias, which the paper's formula and ours lack.
    """

    name = "dgi"
    revision = 1
    search = SCALED

    dim: PositiveInt = 512
    feature_norm: Norm = "l1"
    epochs: NonNegativeInt = 2000
    lr: PositiveFloat = 0.001
    patience: PositiveInt | None = 20
    convolutions: Annotated[int, Field(ge=1, le=2)] = 1
    """1, or 2 for the model that GIC's authors classify with: see `gic`."""

    @property
    def hops(self) -> int:  # type: ignore[override]
        return self.convolutions

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        from ._deep_infomax import infomax

        features = scale_rows(graph.features, self.feature_norm)
        model = infomax(self.convolutions)(graph.adjacency, features, self.dim, context.device)
        return nn.Network(
            model,
            nn.Replayable(model.loss),
            lambda: benchkit.Embedding(scale_rows(model().numpy(force=True))),
        )


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [DeepGraphInfomax]
