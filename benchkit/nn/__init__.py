"""What trained methods share: graph layers, encoders, losses and one training loop.

Importing this package is free: torch loads when one of its names is first used, so that a
plugin can be listed and a suite checked without it.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._batched import Batched
from ._network import Network, Objective, Replayable
from ._sampling import sample_neighbours, sample_subgraph
from ._trained import Trained

if TYPE_CHECKING:
    from ._convolutions import GATConv, GCNConv, SAGEConv, Stack
    from ._cuts import Cuts
    from ._dense import gram, matmul
    from ._dropout import drop_edges, drop_features, dropout
    from ._encoders import GCN, Lookup
    from ._info_nce import info_nce
    from ._infomax import Infomax, contrast, summary_scores
    from ._kmeans import own_centres, soft_kmeans
    from ._linear import Linear
    from ._ops import PReLU, gumbel_softmax
    from ._pairs import aggregate, pair_scores, random_pairs
    from ._skipgram import random_walks, skipgram
    from ._sparse import SparseMatrix, normalized_adjacency, to_device
    from ._training import train

__all__ = [
    "GCN",
    "Batched",
    "Cuts",
    "GATConv",
    "GCNConv",
    "Infomax",
    "Linear",
    "Lookup",
    "Network",
    "Objective",
    "PReLU",
    "Replayable",
    "SAGEConv",
    "SparseMatrix",
    "Stack",
    "Trained",
    "aggregate",
    "contrast",
    "drop_edges",
    "drop_features",
    "dropout",
    "gram",
    "gumbel_softmax",
    "info_nce",
    "matmul",
    "normalized_adjacency",
    "own_centres",
    "pair_scores",
    "random_pairs",
    "random_walks",
    "sample_neighbours",
    "sample_subgraph",
    "skipgram",
    "soft_kmeans",
    "summary_scores",
    "to_device",
    "train",
]

_MODULES = (
    "convolutions",
    "cuts",
    "dense",
    "linear",
    "dropout",
    "encoders",
    "info_nce",
    "infomax",
    "kmeans",
    "ops",
    "pairs",
    "skipgram",
    "sparse",
    "training",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    for module in _MODULES:
        names = vars(importlib.import_module(f"._{module}", __name__))
        globals().update({public: names[public] for public in __all__ if public in names})
    return globals()[name]
