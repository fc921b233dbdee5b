"""The references that go by time, and the split that they are judged on."""

import numpy as np
import pytest

from benchkit import Data, EdgeTable, Graph
from benchkit_plugins.tasks._recent import RECENT

from ..helpers import task
from .test_suggestions import as_if_large, suggested

N, RNG = 60, np.random.default_rng(0)
PAIRS, TIMES = RNG.integers(N, size=(900, 2)), RNG.uniform(0, 100, 900)
KINDS = {"plain": {}, "directed": {"directed": True}, "sides": {"sides": np.arange(N) % 2}}


def timed(kind, pairs=PAIRS):
    pairs = pairs - pairs % 2 + [0, 1] if kind == "sides" else pairs
    return Data(Graph.from_edges(pairs, N, **KINDS[kind]), edges=EdgeTable(pairs, None, TIMES))


def test_they_are_their_formulas():
    graph = timed("directed").graph_with_events()
    (a, b), ages = graph.events.pairs.T, graph.events.times.max() - graph.events.times
    sent, everyone = np.zeros((N, N)), np.arange(N)
    np.add.at(sent, (a, b), 0.5 ** (ages / np.quantile(ages, 0.05)))
    step = np.sqrt(sent + sent.T) / np.sqrt(sent + sent.T).sum(axis=1, keepdims=True)
    wanted = {
        "recent-activity": sent.sum(axis=0) + sent.sum(axis=1),
        "recent-popularity": sent.sum(axis=0),
        "recent-neighbours": step @ step,
    }
    for name, scores in wanted.items():
        np.testing.assert_allclose(RECENT[name](graph)(everyone) - scores, 0, atol=1e-4)
    assert ((RECENT["unanswered"](graph)(everyone) >= 1) == (sent.T > 0)).all()


def test_recency_learns_that_messages_are_answered():
    order = np.argsort(TIMES)
    pairs = PAIRS.copy()
    pairs[order[151::2]] = PAIRS[order[:-151:2], ::-1]
    graph = timed("directed", pairs).graph_with_events()
    waiting = np.argwhere((graph.adjacency < graph.adjacency.T).toarray())
    scores = RECENT["recency"](graph)(np.arange(N))
    assert np.median(scores[*waiting.T]) > np.quantile(scores, 0.85)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["recent-activity", "recent-neighbours", "recency"])
def test_a_large_graphs_shortlist_misses_nothing(name, kind, monkeypatch):
    graph = timed(kind).graph_with_events()
    exact, _ = suggested(graph, name)
    as_if_large(monkeypatch)
    found, _ = suggested(graph, name)
    assert found.keys() == exact.keys()
    for node, (_, scores) in exact.items():
        np.testing.assert_allclose(found[node][1], scores, rtol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_in_one_period_validation_and_test_share_no_edge_and_no_source(kind):
    problem = task("link-ranking", split="time", same_period=True).prepare(timed(kind), 0)
    parts = problem.held_out.validation, problem.held_out.test
    first, second = (
        {(p.nodes[a], b) for a, b in zip(*p.wanted.nonzero(), strict=True)} for p in parts
    )
    assert first and second and not {*parts[0].nodes} & {*parts[1].nodes}
    assert kind == "directed" or not {(b, a) for a, b in first} & second
    events = problem.graph.events
    assert not {*map(tuple, events.pairs.tolist())} & (first | second)
    assert events.times.max() < np.quantile(TIMES, 0.85)
