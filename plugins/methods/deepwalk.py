"""DeepWalk: Perozzi et al., "DeepWalk: Online Learning of Social Representations", KDD 2014."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from ._settings import SKIP_GRAM


@dataclass(frozen=True)
class DeepWalk(benchkit.Method):
    """Skip-gram with negative sampling on weighted random walks.

    The nodes of a window share their negative samples and make one update, so the default learning
    rate is half of word2vec's. It falls linearly. With far fewer walks, raise it or `select` it, or
    the vectors stay near their start.
    """

    name = "deepwalk"
    revision = 1
    accepts_directed = True
    search = SKIP_GRAM

    dim: PositiveInt = 128
    walks: PositiveInt = 10
    """From each node."""
    length: Annotated[int, Field(ge=2)] = 80
    """The nodes in a walk."""
    window: PositiveInt = 10
    """Each window's size is drawn from 1 up to this."""
    negatives: PositiveInt = 5
    """Negative samples, drawn in proportion to visits^¾."""
    subsample: NonNegativeFloat = 0.001
    """Visits to nodes with more than about this share of all visits are thinned; 0: never."""
    epochs: PositiveInt = 1
    """Passes over the walks."""
    lr: PositiveFloat = 0.0125
    """The first learning rate."""

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> np.ndarray:
        rng = np.random.default_rng(context.seed)
        return nn.skipgram(
            nn.random_walks(graph.adjacency, self.walks, self.length, rng),
            graph.num_nodes,
            rng,
            context.device,
            dim=self.dim,
            window=self.window,
            negatives=self.negatives,
            subsample=self.subsample,
            epochs=self.epochs,
            lr=self.lr,
        )


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [DeepWalk]
