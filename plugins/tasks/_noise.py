"""Noise in the graph that methods are fitted on. It comes after the split, which stays."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import scipy.sparse as sp
from pydantic import Field

import benchkit

from .._pairs import linked_pairs, numbered_pairs, pair_numbers
from ._negatives import FreePairs


@dataclass(frozen=True, kw_only=True)
class NoisyTask(benchkit.Task):
    add_edges: Annotated[float, Field(ge=0, le=100)] = 0.0
    """Add false edges to the training graph, as a share of its own: 1 doubles them."""
    drop_edges: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Remove this share of the training graph's true edges."""
    mask_features: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Set each feature value of the training graph to 0, with this probability."""

    def _with_noise(
        self,
        problem: benchkit.Problem,
        seed: int,
        whole: benchkit.Graph | None = None,
        known: np.ndarray | None = None,
    ) -> benchkit.Problem:
        """Added edges join `known` nodes, and are neither in `whole` nor among `problem.pairs`."""
        if not (self.add_edges or self.drop_edges or self.mask_features):
            return problem
        if problem.moments is not None:
            raise benchkit.Skip("labels with times have a graph each, and none to add noise to")
        # Each kind has its own numbers, so that it is the same with and without the others.
        adding, dropping, masking = np.random.default_rng([seed, 2]).spawn(3)
        clean = graph = problem.graph
        edges = linked_pairs(clean)
        if self.drop_edges:
            count = round(self.drop_edges * len(edges))
            graph = _without(graph, dropping.permutation(edges)[:count])
        if count := round(self.add_edges * len(edges)):
            pairs = _false_edges(whole or clean, problem.pairs, known, count, adding)
            graph = _with(graph, pairs, clean, adding)
        if self.mask_features:
            graph = _masked(graph, self.mask_features, masking)
        return replace(problem, graph=graph, noisy=True)


def _without(graph: benchkit.Graph, numbers: np.ndarray) -> benchkit.Graph:
    events = graph.events
    if events is not None:
        events = events.rows(~np.isin(pair_numbers(*events.pairs.T), numbers))
    return replace(graph.without_edges(numbered_pairs(numbers)), events=events)


def _false_edges(
    whole: benchkit.Graph,
    tested: np.ndarray | None,
    known: np.ndarray | None,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    free = FreePairs(whole.num_nodes, False, rng)
    free.take(numbered_pairs(linked_pairs(whole)))
    if tested is not None:
        free.take(tested)
    sources = targets = np.ones(whole.num_nodes) if known is None else known.astype(float)
    if whole.sides is not None:
        sources, targets = sources * (whole.sides == 0), targets * (whole.sides == 1)
    pairs = free.draw(count, sources, targets, needed=False)
    if len(pairs) < count:
        raise benchkit.InputError(
            f"add_edges wants {count} pairs that are not edges, but the graph has {len(pairs)}"
        )
    return pairs if whole.sides is not None else rng.permuted(pairs, axis=1)


def _with(
    graph: benchkit.Graph, pairs: np.ndarray, clean: benchkit.Graph, rng: np.random.Generator
) -> benchkit.Graph:
    """Their weights and times are drawn from the true edges', so that neither gives them away."""
    weights, events = rng.choice(clean.adjacency.data, len(pairs)), graph.events
    if events is not None and clean.events is not None:
        events = benchkit.Events(
            np.vstack([events.pairs, pairs]),
            np.append(events.times, rng.choice(clean.events.times, len(pairs))),
            None if events.weights is None else np.append(events.weights, weights),
        )
    added = benchkit.Graph.from_edges(
        pairs, graph.num_nodes, weights=weights, directed=graph.directed
    )
    return replace(graph, adjacency=graph.adjacency + added.adjacency, events=events)


def _masked(graph: benchkit.Graph, share: float, rng: np.random.Generator) -> benchkit.Graph:
    if graph.features is None:
        raise benchkit.Skip("mask_features needs a graph with features")
    features: Any = graph.features.copy()
    values = features.data if sp.issparse(features) else features
    values[rng.random(values.shape, np.float32) < share] = 0
    if sp.issparse(features):
        features.eliminate_zeros()
    return replace(graph, features=features, texts=None, _table=None)  # they hold the clean ones
