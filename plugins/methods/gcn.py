"""GCN: Kipf and Welling, "Semi-Supervised Classification with Graph Convolutional Networks"."""

from typing import Any

import benchkit
from benchkit import nn

from ._supervised import TwoLayers


class GCN(TwoLayers):
    """Supervised: two graph convolutions.

    The defaults are its authors', for citation graphs with as many labels in each class. With a
    tenth of Cora's labels it may stop before it has learned, and warns: give `patience: 50`.
    """

    name = "gcn"
    revision = 1

    def layers(self, graph: benchkit.Graph, inputs: int, classes: int, device: str) -> Any:
        from torch import relu

        first, second = nn.GCNConv(inputs, self.hidden), nn.GCNConv(self.hidden, classes)
        return first, relu, second, [nn.to_device(graph.adjacency, device)]


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [GCN]
