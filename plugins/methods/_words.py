"""What the rivals on word embeddings share."""

from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

_WALKS, _LENGTH = 10, 40


@dataclass(frozen=True)
class OnSequences(benchkit.Method):
    """It learns from the text that the graph was counted from, or else from random walks."""

    accepts_directed = True

    dim: PositiveInt = 128
    window: PositiveInt = 5
    """Skip-gram's window, on each side."""
    negatives: PositiveInt = 5
    """The number of negative samples."""
    subsample: NonNegativeFloat = 0.001
    """word2vec's threshold for thinning frequent words."""
    passes: PositiveInt = 5
    """Passes over the text."""
    lr: PositiveFloat = 0.025

    def sequences(self, graph: benchkit.Graph, rng: np.random.Generator) -> np.ndarray:
        if graph.sequences is None:
            return nn.random_walks(graph.adjacency, _WALKS, _LENGTH, rng)
        return rng.permutation(graph.sequences)
