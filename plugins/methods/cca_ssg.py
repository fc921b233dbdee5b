"""CCA-SSG: Zhang et al., "From Canonical Correlation Analysis to Self-supervised GNNs", 2021."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import SCALED, Chance

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class CCASSG(nn.Trained):
    """Two augmented views of the graph must agree, in dimensions that are uncorrelated."""

    name = "cca-ssg"
    revision = 1
    needs_features = True
    search = SCALED

    dim: PositiveInt = 512
    depth: PositiveInt = 2
    decorrelation: NonNegativeFloat = 0.001
    """λ: the weight of the decorrelation loss."""
    feature_drop: Chance = 0.1
    """The chance of dropping a column of features."""
    edge_drop: Chance = 0.4
    """The chance of dropping an edge."""
    feature_norm: Norm = "l1"
    epochs: NonNegativeInt = 50
    lr: PositiveFloat = 0.001

    def loss(self, *views: "Tensor") -> "Tensor":
        from ._moments import Moments

        *grams, across = Moments.apply(*views)
        scales = [(gram.diagonal() + 1e-20).rsqrt() for gram in grams]  # to columns of length 1
        identity = across.new_ones(self.dim).diag()
        redundancy = sum(
            (gram * scale * scale[:, None] - identity).square().sum()
            for gram, scale in zip(grams, scales, strict=True)
        )
        return self.decorrelation * redundancy - (across * scales[0] * scales[1]).sum()

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        x = nn.to_device(scale_rows(graph.features, self.feature_norm), context.device)
        adjacency = nn.SparseMatrix(graph.adjacency, context.device)
        widths = [x.shape[1]] + [self.dim] * (self.depth - 1)
        model = nn.Stack(*(nn.GCNConv(width, self.dim) for width in widths)).to(context.device)

        def view() -> "Tensor":
            edges = nn.drop_edges(adjacency, self.edge_drop)
            return model(nn.drop_features(x, self.feature_drop), edges)

        return nn.Network(
            model,
            nn.Replayable(lambda: self.loss(view(), view())),
            lambda: benchkit.Embedding(model(x, adjacency).numpy(force=True)),
        )


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [CCASSG]
