"""GraphSAGE: Hamilton et al., "Inductive Representation Learning on Large Graphs", NeurIPS 2017."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import SCALED

if TYPE_CHECKING:
    from torch import Tensor

_WALKS = 50


@dataclass(frozen=True)
class GraphSAGE(nn.Trained):
    """Unsupervised GraphSAGE: nodes that share a short walk get like vectors.

    It aggregates by the mean: in training over sampled neighbours, and else over all of them.
    """

    name = "graphsage"
    revision = 3
    restores = (2,)
    needs_features = True
    search = SCALED

    dim: PositiveInt = 256
    fanouts: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (10, 25)
    """The neighbours sampled for each layer. The batch's own nodes take the last number."""
    batch: PositiveInt = 512
    """The size of a minibatch."""
    length: Annotated[int, Field(ge=2)] = 5
    """The nodes in a walk."""
    negatives: PositiveInt = 20
    """The number of negative samples."""
    feature_norm: Norm = "none"
    epochs: NonNegativeInt = 200
    """The number of minibatches."""
    lr: PositiveFloat = 0.001

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch
        from torch.nn.functional import softplus

        from ._sampled_sage import Encoder

        features = scale_rows(graph.features, self.feature_norm)
        rng = np.random.default_rng(context.seed)
        encoder = Encoder(graph.adjacency, features, self.dim, self.fanouts, context.device)
        walks = nn.random_walks(graph.adjacency, _WALKS, self.length, rng)
        walks = np.where(walks < 0, walks[:, :1], walks)  # a node without edges is its own context
        noise = np.diff(graph.adjacency.indptr).clip(min=1) ** 0.75
        noise = noise.cumsum() / noise.sum()

        def loss() -> "Tensor":
            rows = rng.integers(len(walks), size=self.batch)
            near = walks[rows, rng.integers(1, self.length, self.batch)]
            far = np.searchsorted(noise[:-1], rng.random(self.negatives))
            nodes, places = np.unique(np.hstack([walks[rows, 0], near, far]), return_inverse=True)
            chosen = torch.from_numpy(places).to(context.device, non_blocking=True)
            sizes = [self.batch, self.batch, self.negatives]
            u, v, others = encoder(*encoder.sample(nodes, rng)).index_select(0, chosen).split(sizes)
            return (softplus(-(u * v).sum(1)) + softplus(u @ others.T).sum(1)).mean()

        def output() -> benchkit.Embedding:
            return benchkit.Embedding(encoder.everything())

        return nn.Network(encoder, loss, output)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [GraphSAGE]
