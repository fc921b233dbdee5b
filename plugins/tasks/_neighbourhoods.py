"""The references of link ranking: some nodes' scores for every node, from the edges alone."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import scipy.sparse as sp

import benchkit

from ._heuristics import by_rarity, neighbours

RowScorer = Callable[[np.ndarray], np.ndarray]

_RESTART, _STEPS = 0.15, 20


def _shared(worth: Callable[[np.ndarray], np.ndarray], graph: benchkit.Graph) -> RowScorer:
    """Paths of two steps, each node on the way counting by its degree. Between sides, of three."""
    linked = neighbours(graph).astype(np.float64)
    onward = sp.csr_array(sp.diags_array(worth(linked.sum(axis=1))) @ linked)
    if graph.sides is None:
        return lambda nodes: (linked[nodes] @ onward).toarray()
    return lambda nodes: (linked[nodes] @ onward).toarray() @ onward


def _pagerank(graph: benchkit.Graph) -> RowScorer:
    linked = neighbours(graph)
    step = linked @ sp.diags_array((1 - _RESTART) / linked.sum(axis=1).clip(min=1))
    step = step.astype(np.float32)

    def visits(nodes: np.ndarray) -> np.ndarray:
        found = np.zeros((graph.num_nodes, len(nodes)), np.float32)
        for _ in range(_STEPS + 1):
            found = step @ found
            found[nodes, np.arange(len(nodes))] += _RESTART
        return found.T

    return visits


def _popularity(graph: benchkit.Graph) -> RowScorer:
    arrivals = graph.directed and graph.sides is None
    degrees = (graph.adjacency != 0 if arrivals else neighbours(graph)).sum(axis=0)
    return lambda nodes: np.broadcast_to(degrees, (len(nodes), graph.num_nodes))


REFERENCES: Mapping[str, Callable[[benchkit.Graph], RowScorer]] = {
    "popularity": _popularity,
    "common-neighbours": partial(_shared, np.ones_like),
    "adamic-adar": partial(_shared, by_rarity),
    "resource-allocation": partial(_shared, lambda degrees: 1 / degrees.clip(min=1)),
    "personalised-pagerank": _pagerank,
}
