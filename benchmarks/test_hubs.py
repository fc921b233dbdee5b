"""How a fit's time grows from 10,000 nodes to 100,000, when one node is linked to all the rest."""

from dataclasses import replace

import numpy as np
import pytest

from benchkit import Graph

CASES = {
    "node2vec": {"dim": 16, "walks": 1, "length": 40, "p": 0.25, "q": 4},
    "mvgrl": {"dim": 16, "epochs": 5},
}


def ring_with_a_hub(n):
    rim = np.arange(1, n)
    edges = np.r_[np.c_[rim, np.roll(rim, 1)], np.c_[rim, 0 * rim]]
    return Graph.from_edges(edges, n, features=np.random.default_rng(0).random((n, 16)))


@pytest.mark.parametrize("name", CASES)
def test_hub(name, plugin, context, race):
    method = plugin("method", name, **CASES[name])
    small, large = (
        lambda graph=graph: method.fit(graph, replace(context))
        for graph in map(ring_with_a_hub, (10**4, 10**5))
    )
    method.fit(ring_with_a_hub(10), replace(context))  # compiles
    race(small, {"ten times the nodes": large}, rounds=3)
