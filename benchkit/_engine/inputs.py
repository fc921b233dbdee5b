"""What a method is given: a graph in a form it accepts, and seeded generators."""

import random
from dataclasses import replace

import numpy as np

from .._errors import Skip
from ..graph import Graph
from ..method import Method

_SVD_DIMENSIONS = 128


def graph_for(method: Method, graph: Graph) -> Graph:
    if graph.signed and not method.accepts_signed:
        raise Skip(f"{method.name} cannot take negative weights")
    if graph.directed and not method.accepts_directed:
        graph = replace(graph, directed=False)
    if graph.features is None and method.needs_features:
        from sklearn.utils.extmath import randomized_svd

        rank = min(_SVD_DIMENSIONS, graph.num_nodes)
        _, _, right = randomized_svd(graph.adjacency, rank, n_iter=7, random_state=0)
        # AV is UΣ, but exactly zero for an isolated node.
        graph = replace(graph, features=graph.adjacency @ right.T)
    return graph


def seed_everything(seed: int) -> None:
    import torch

    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
