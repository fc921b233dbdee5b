"""What the methods that compare two damaged views of a graph share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import PositiveInt

from benchkit import nn

from .._rows import Norm
from ._settings import Chance


@dataclass(frozen=True)
class TwoViews(nn.Batched):
    """The encoder is a GCN of two layers, and the embedding is of the graph as it is."""

    dim: PositiveInt = 128
    hidden: PositiveInt | None = None
    """The first layer's width. None: twice `dim`."""
    edge_drop: tuple[Chance, Chance] = (0.2, 0.4)
    """The chance of dropping an edge, in each of the two views."""
    feature_drop: tuple[Chance, Chance] = (0.3, 0.4)
    """Likewise, for a column of features."""
    feature_norm: Norm = "l1"

    def views(self, x: Any, adjacency: "nn.SparseMatrix") -> Iterator[tuple[Any, Any]]:
        """The features and the adjacency of each."""
        for features, edges in zip(self.feature_drop, self.edge_drop, strict=True):
            yield nn.drop_features(x, features), nn.drop_edges(adjacency, edges)
