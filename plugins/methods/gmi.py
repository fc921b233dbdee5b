"""GMI: Peng et al., "Graph Representation Learning via Graphical Mutual Information...", 2020."""

from dataclasses import dataclass

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import SCALED


@dataclass(frozen=True)
class GMI(nn.Trained):
    """A node's vector must tell its own features (α), its neighbours' (β) and its edges (γ).

    For the edges, it draws random pairs as `gae` does, where the authors' code scores all pairs.
    """

    name = "gmi"
    revision = 1
    needs_features = True
    search = SCALED

    dim: PositiveInt = 512
    depth: PositiveInt = 2
    alpha: NonNegativeFloat = 0.8
    """α: the weight of the mutual information with a node's own features."""
    beta: NonNegativeFloat = 1.0
    """β: likewise, with its neighbours' mean."""
    gamma: NonNegativeFloat = 1.0
    """γ: the weight of reconstructing the edges."""
    negatives: PositiveInt = 5
    """Negative samples for each node."""
    feature_norm: Norm = "l1"
    epochs: NonNegativeInt = 550
    lr: PositiveFloat = 0.001
    patience: PositiveInt | None = 20

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch
        from torch import Tensor

        from ._layers import Bilinear, Convolution, looped_edges_on

        device, n = context.device, graph.num_nodes
        features = scale_rows(graph.features, self.feature_norm)
        x, widths = (
            nn.to_device(features, device),
            [features.shape[1]] + [self.dim] * (self.depth - 1),
        )
        spread = nn.normalized_adjacency(graph.adjacency)
        layers = [Convolution(spread, width, self.dim, device) for width in widths]
        own, near = Bilinear(widths[0], self.dim, device), Bilinear(self.dim, self.dim, device)
        activation = nn.PReLU(device=device)
        mean = nn.SparseMatrix(scale_rows(graph.adjacency, "l1"), device)
        edges, nodes = looped_edges_on(graph.adjacency, device), torch.arange(n, device=device)

        def encode() -> tuple[Tensor, Tensor]:
            h = layers[0](projected := x @ layers[0].weight)
            for layer in layers[1:]:
                h = layer(h @ layer.weight)
            return h, projected

        def information(given: Tensor, told: Tensor, bias: Tensor) -> Tensor:
            others = torch.randint(n, (self.negatives * n,), device=device)
            pairs = torch.stack([nodes.repeat(1 + self.negatives), torch.cat([nodes, others])])
            scores = (nn.pair_scores(given, told, pairs) + bias).sigmoid()  # as its authors do
            return 2 * nn.contrast(scores[:n], scores[n:])

        def loss() -> Tensor:
            h, projected = encode()
            of_own = information(h, x @ own.weight, own.bias)
            neighbours = activation(mean @ projected) @ near.weight
            of_near = information(neighbours, h, near.bias)
            pairs = torch.cat([edges, nn.random_pairs(n, edges.shape[1], device)], dim=1)
            of_edges = nn.contrast(*nn.pair_scores(h, h, pairs).chunk(2))
            return self.alpha * of_own + self.beta * of_near + self.gamma * of_edges

        return nn.Network(
            torch.nn.ModuleList([*layers, own, near, activation]),
            nn.Replayable(loss),
            lambda: benchkit.Embedding(encode()[0].numpy(force=True)),
        )


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [GMI]
