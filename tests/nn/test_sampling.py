from collections import Counter

import numpy as np
import pytest
import torch
from scipy.stats import chi2_contingency, chisquare

from benchkit import Graph, nn

from ..helpers import random_graph

STAR = Graph.from_edges([(0, leaf) for leaf in range(1, 7)], 8, weights=np.arange(1, 7))


def sets_drawn(draws):
    rng = np.random.default_rng(0)
    drawn = nn.sample_neighbours(STAR.adjacency, np.zeros(draws, int), 3, rng)
    return Counter(map(frozenset, drawn.indices.reshape(draws, 3).tolist()))


def test_every_set_of_neighbours_is_as_likely_whatever_the_weights():
    counts = sets_drawn(20_000)
    assert (len(counts), set(map(len, counts))) == (20, {3})
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_it_draws_as_dgl_does():
    dgl = pytest.importorskip("dgl")
    dgl.seed(0)
    graph, ours = STAR.to_dgl(), sets_drawn(2000)
    draws = (dgl.sampling.sample_neighbors(graph, torch.tensor([0]), 3) for _ in range(2000))
    theirs = Counter(frozenset(draw.edges()[0].tolist()) for draw in draws)
    assert theirs.keys() == ours.keys()
    assert chi2_contingency([[ours[key], theirs[key]] for key in ours]).pvalue > 0.01


@pytest.mark.parametrize("fanout", [1, 4, 99])
def test_a_row_keeps_its_own_entries_up_to_the_fanout(fanout):
    adjacency, nodes = random_graph(directed=True).adjacency, np.array([44, 3, 9, 3, 20])
    drawn = nn.sample_neighbours(adjacency, nodes, fanout, np.random.default_rng(0)).toarray()
    whole = adjacency[nodes].toarray()
    assert np.array_equal(drawn, np.where(drawn != 0, whole, 0))
    assert np.array_equal((drawn != 0).sum(1), (whole != 0).sum(1).clip(max=fanout))


@pytest.mark.parametrize("directed", [False, True])
def test_a_subgraph_has_the_graphs_weights_and_features_and_a_bounded_size(directed):
    graph, seeds = random_graph(400, directed=directed), np.array([399, 5, 70])
    part = nn.sample_subgraph(graph, seeds, (2, 3), np.random.default_rng(0))
    whole, drawn = graph.subgraph(np.array(part.ids)), part.adjacency.toarray()
    assert {*seeds} < {*part.ids} and 8 < part.num_nodes <= 3 * (1 + 2 + 6)
    assert np.array_equal(drawn, np.where(drawn != 0, whole.adjacency.toarray(), 0))
    assert (part.features != whole.features).nnz == 0
    assert part.directed == directed
