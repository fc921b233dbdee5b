"""MVGRL: Hassani and Khasahmadi, "Contrastive Multi-View Representation Learning on Graphs"."""

import math
from dataclasses import dataclass
from typing import Annotated

import scipy.sparse as sp
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import SCALED


@dataclass(frozen=True)
class MVGRL(nn.Trained):
    """DGI across two views: nodes of the graph against a summary of its diffusion, and back.

    It trains on the whole graph, where the authors' code takes samples of 2,000 nodes.
    """

    name = "mvgrl"
    revision = 1
    needs_features = True
    search = SCALED

    dim: PositiveInt = 512
    teleport: Annotated[float, Field(ge=0.01, le=1)] = 0.2
    """The restart probability of the PageRank diffusion."""
    threshold: Annotated[float, Field(ge=1e-4, lt=1)] = 0.001
    """Smaller entries of the diffusion are dropped. The authors' is dense."""
    feature_norm: Norm = "none"
    epochs: NonNegativeInt = 3000
    lr: PositiveFloat = 0.001
    patience: PositiveInt | None = 20

    def diffusion(self, adjacency: sp.csr_array) -> sp.csr_array:
        """Personalised PageRank, α (I - (1 - α) Â)⁻¹, by its series."""
        from ._diffusion import diffusion

        step = (1 - self.teleport) * nn.normalized_adjacency(adjacency)
        terms = math.ceil(-math.log(self.threshold) / self.teleport)
        return diffusion(step, float(self.teleport), self.threshold, terms)

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch

        from ._layers import Bilinear, Convolution

        device, n = context.device, graph.num_nodes
        features = scale_rows(graph.features, self.feature_norm)
        x = nn.to_device(features, device)
        spreads = nn.normalized_adjacency(graph.adjacency), self.diffusion(graph.adjacency)
        views = [Convolution(spread, features.shape[1], self.dim, device) for spread in spreads]
        discriminator = Bilinear(self.dim, self.dim, device)

        def loss() -> torch.Tensor:
            order = torch.randperm(n, device=device)
            both = [view.view(x @ view.weight, order) for view in views]
            return nn.contrast(*nn.summary_scores(both, discriminator.weight) + discriminator.bias)

        def output() -> benchkit.Embedding:
            first, second = (view(x @ view.weight) for view in views)
            return benchkit.Embedding((first + second).numpy(force=True))

        model = torch.nn.ModuleList([*views, discriminator])
        return nn.Network(model, nn.Replayable(loss), output)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [MVGRL]
