"""Sampled neighbourhoods (Hamilton et al. 2017), whose cost does not depend on the graph's size."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from ..graph import Graph


def sample_neighbours(
    adjacency: sp.csr_array, nodes: np.ndarray, fanout: int, rng: np.random.Generator
) -> sp.csr_array:
    """`adjacency[nodes]`, but each row keeps at most `fanout` entries, whatever their weights.

    Every set of that many is as likely as any other.
    """
    first = adjacency.indptr[nodes]
    degrees = adjacency.indptr[np.asarray(nodes) + 1] - first
    counts = degrees.clip(max=fanout)
    offsets = np.append(0, counts.cumsum())
    places = np.arange(offsets[-1]) - offsets[:-1].repeat(counts)
    crowded = degrees > fanout
    if crowded.any():
        places[crowded.repeat(counts)] = _distinct(degrees[crowded], fanout, rng).ravel()
    places += first.repeat(counts)
    entries = adjacency.data[places], adjacency.indices[places], offsets
    return sp.csr_array(entries, shape=(len(nodes), adjacency.shape[1]))


def sample_subgraph(
    graph: Graph, nodes: np.ndarray, fanouts: Sequence[int], rng: np.random.Generator
) -> Graph:
    """The edges drawn by `sample_neighbours`, hop by hop from these nodes, with their ends.

    A node draws once, when it is first reached. The subgraph's `ids` are its nodes' numbers in
    `graph`, in rising order.
    """
    reached = frontier = np.unique(nodes)
    sources, targets, weights = [], [], []
    for fanout in fanouts:
        drawn = sample_neighbours(graph.adjacency, frontier, fanout, rng)
        sources.append(frontier.repeat(np.diff(drawn.indptr)))
        targets.append(drawn.indices)
        weights.append(drawn.data)
        frontier = np.setdiff1d(drawn.indices, reached)
        reached = np.sort(np.append(reached, frontier))
    ends = tuple(reached.searchsorted(np.concatenate(each)) for each in (sources, targets))
    return Graph(
        sp.csr_array((np.concatenate(weights), ends), shape=(len(reached),) * 2),
        None if graph.features is None else graph.features[reached],
        graph.directed,
        reached.tolist(),
        sides=None if graph.sides is None else graph.sides[reached],
    )


def _distinct(sizes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """For each size, so many distinct numbers below it, sorted. This is Floyd's algorithm."""
    chosen = np.empty((count, len(sizes)), np.int64)
    for step in range(count):
        highest = sizes - count + step
        drawn = rng.integers(highest + 1)
        chosen[step] = np.where((chosen[:step] == drawn).any(axis=0), highest, drawn)
    return np.sort(chosen.T)
