"""Counts of each node's edges by kind and by age."""

import numpy as np

import benchkit

from .._decay import ages_of, faded, half_life
from .._kept import Kept, once

_SHARES = (0.02, 0.1, 0.3)


def recency_profile(graph: benchkit.Graph, kept: Kept) -> np.ndarray:
    """Their logarithms. `kept` has the fitted graph's kinds of edge and half-lives."""
    events, n = graph.events, graph.num_nodes
    if not once(kept, "timed", lambda: np.array(events is not None)):
        entries = graph.adjacency.tocoo()
        events = benchkit.Events(np.column_stack(entries.coords), entries.data * 0, entries.data)
    if events is None:
        raise benchkit.Skip("the model was fitted on edges with times, and these have none")
    negative = np.zeros(len(events.times), bool) if events.weights is None else events.weights < 0
    if not once(kept, "signed", lambda: np.array(negative.any())) and negative.any():
        raise benchkit.Skip(
            "the model was fitted without negative weights, and this graph has some"
        )
    lives = once(kept, "half-lives", lambda: np.array([half_life(events, s) for s in _SHARES]))
    worths = [faded(events, life) for life in lives]
    ages = ages_of(events) / lives[0]
    oldest = once(kept, "oldest", lambda: np.array(ages.max(initial=0)))

    columns = []
    for is_kind in (~negative, negative) if kept["signed"] else (~negative,):
        rows = np.flatnonzero(is_kind)
        sources, targets = events.pairs[rows].T
        either = [(np.append(sources, targets), np.tile(rows, 2))]
        for nodes, own in [(sources, rows), (targets, rows)] if graph.directed else either:
            columns.append(np.bincount(nodes, minlength=n))
            if kept["timed"]:
                columns += [np.bincount(nodes, worth[own], n) * 10 for worth in worths]
                last, first = np.full(n, 2.0 * oldest), np.zeros(n)
                np.minimum.at(last, nodes, ages[own])
                np.maximum.at(first, nodes, ages[own])
                columns += [last, first]
    if graph.directed:
        linked = graph.adjacency != 0
        columns += [(linked > linked.T).sum(axis=axis) for axis in (0, 1)]
    return np.log1p(np.column_stack(columns)).astype(np.float32)
