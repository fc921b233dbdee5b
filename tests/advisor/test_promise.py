"""`eval`'s interval usually holds the score on data that it never saw."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchkit
from benchkit import Data, EdgeTable, Graph
from benchkit._advisor.ranking import lineup

from ..helpers import load

N, DRAWS = 900, 6


def static(seed):
    """New nodes join a graph with planted classes."""
    data = load("sbm", seed, communities=3, size=N // 3, degree=6, mixing=0.4)
    graph, old = replace(data.graph, ids=range(N)), np.arange(N * 5 // 6)

    def score(found):
        return (found.predict(graph).prediction == data.labels)[len(old) :].mean()

    return Data(graph.subgraph(old), data.labels[old]), score


def timed(pairs, times, until, **known):
    pairs, times = pairs[times < until], times[times < until]
    graph = Graph.from_edges(pairs, N, directed=True)
    return Data(graph, edges=EdgeTable(pairs, times=times), **known)


def busy_spells(seed):
    """In each of four periods a node is busy or not. Its label tells of the period just before."""
    rng = np.random.default_rng(seed)
    busy = rng.random((4, N)) < 0.5
    sources = np.concatenate([np.arange(N).repeat(rng.poisson(1 + 2 * own)) for own in busy])
    period = np.append(0, np.diff(sources) < 0).cumsum()
    pairs = np.column_stack([sources, rng.integers(N, size=len(sources))])
    times = period + rng.random(len(sources))

    def score(found):
        return (found.predict(timed(pairs, times, 4)).prediction == busy[3]).mean()

    return timed(pairs, times, 4, labels=busy[2], label_times=3), score


def replies(seed):
    """Half of all messages are answered after a while."""
    rng = np.random.default_rng(seed)
    pairs, times = rng.integers(N, size=(6000, 2)), rng.uniform(0, 100, 6000)
    pairs = np.vstack([pairs, pairs[:3000, ::-1]])
    times = np.append(times, times[:3000] + rng.exponential(10, 3000))
    data, coming = timed(pairs, times, 85), pairs[(times >= 85) & (times < 97)]
    new = pd.DataFrame(coming[data.graph.adjacency[*coming.T] == 0], columns=["source", "target"])

    def score(found):
        gains = 1 / np.log2(np.arange(10) + 2)
        offered = found.predict(data).groupby("source").target.agg(list)
        wanted = new.groupby("source").target.agg(set).items()
        return np.mean(
            [gains @ np.isin(offered[s], [*t]) / gains[: len(t)].sum() for s, t in wanted]
        )

    return data, score


@pytest.mark.runs
@pytest.mark.filterwarnings("ignore:left out as")
@pytest.mark.parametrize("job", [static, busy_spells, replies])
def test_the_interval_holds(job, monkeypatch):
    monkeypatch.setitem(lineup(), "methods", {"blend": {"dim": 16}})
    monkeypatch.setitem(lineup(), "node_rivals", {"degrees": {}, "label-propagation": {}})
    errors = []
    for data, score in map(job, range(DRAWS)):
        found = benchkit.recommend(data, jobs=1, quiet=True)
        measured = found.predictor.measured
        assert measured.high - measured.low < 0.25
        errors.append((score(found) - measured.score) / (measured.high - measured.score))
    print(errors)
    assert (np.abs(errors) <= 1).sum() >= DRAWS - 1
    assert abs(np.mean(errors)) < 0.5, "it is off in one direction"
