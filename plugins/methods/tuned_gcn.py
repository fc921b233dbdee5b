"""A GCN as tuned by Luo et al., "Classic GNNs are Strong Baselines", NeurIPS 2024."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm
from ._supervised import Classifier, Criterion, Scorer, judged_by_accuracy


@dataclass(frozen=True)
class TunedGCN(Classifier):
    """Supervised: convolutions with residual maps and batch normalisation, then a linear layer.

    Each convolution is followed by ReLU and dropout. The defaults are ours, since the authors'
    differ from graph to graph. With more than two classes it keeps the epoch of fewest validation
    errors, and not of lowest loss.
    """

    name = "tuned-gcn"
    revision = 1
    search: ClassVar = {
        "lr": {"log": [0.001, 0.03]},
        "depth": [2, 4],
        "residual": [False, True],
        "dropout": [0.2, 0.5, 0.7],
    }

    hidden: PositiveInt = 64
    feature_norm: Norm = "none"
    epochs: PositiveInt = 500
    patience: PositiveInt | None = 100
    depth: PositiveInt = 3
    residual: bool = True
    """Add a linear map of each layer's input to its output, and normalise the sum."""

    def scorer(self, graph: benchkit.Graph, x: Any, classes: int, device: str) -> Scorer:
        from torch import Tensor
        from torch.nn import ModuleDict, ModuleList

        from ._blocks import ResidualConv

        adjacency = nn.to_device(graph.adjacency, device)
        layer = ResidualConv if self.residual else nn.GCNConv
        widths = [x.shape[1]] + [self.hidden] * (self.depth - 1)
        convs = ModuleList(layer(width, self.hidden) for width in widths)
        head = nn.Linear(self.hidden, classes)

        def scores() -> Tensor:
            h = x
            for conv in convs:
                h = nn.dropout(conv(h, adjacency).relu(), self.dropout, convs.training)
            return head(h)

        return ModuleDict({"convs": convs, "head": head}), scores

    def validation_loss(self, labels: benchkit.Labels, loss: Criterion) -> Criterion:
        """The share of errors, as the authors do: the loss rises while accuracy still improves."""
        if not judged_by_accuracy(labels):
            return loss
        return lambda scores, truth: (scores.argmax(1) != truth.argmax(1)).float().mean()


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [TunedGCN]
