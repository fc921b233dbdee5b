"""The searches of large graphs, against the exact answers that small ones get."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest

from benchkit import Context, Data, Graph, Output
from benchkit_plugins.tasks import _local, _neighbourhoods, _suggestions
from benchkit_plugins.tasks._heuristics import neighbours

from ..helpers import load, random_graph, task, two_mode

GRAPHS = {"plain": random_graph(), "directed": random_graph(directed=True), "sides": two_mode()}
VECTORS = np.random.default_rng(0).normal(size=(1200, 8)).astype(np.float32)


def suggested(graph, source, top=5, scorer="cosine"):
    """Each node's targets and scores, and the share that was said to be found."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ranking, context = task("link-ranking", scorer=scorer), Context()
        kind = (
            "reference"
            if isinstance(source, str)
            else "score_pairs"
            if callable(source)
            else "vectors"
        )
        output, learnt = Output(**{kind: source}), {}
        if kind == "vectors":
            problem = ranking.prepare_predictor(Data(graph), 0, True)
            learnt = ranking.learn(Data(graph), problem, output, context)
        links = pd.DataFrame(ranking.predict(learnt, graph, output, top, context))
        found = {n: (x.target.tolist(), x.score.to_numpy()) for n, x in links.groupby("source")}
    shares = [re.search(r"found (\d+)%", str(warning.message)) for warning in caught]
    return found, next((int(share[1]) / 100 for share in shares if share), None)


def as_if_large(monkeypatch):
    monkeypatch.setattr(_neighbourhoods, "_MOST_NODES", 0)
    monkeypatch.setattr(_suggestions, "_FEW_CANDIDATES", 0)


def recall(found, exact):
    return np.mean([len({*found[node][0]} & {*exact[node][0]}) / 5 for node in exact])


@pytest.fixture(scope="module")
def communities():
    return load("sbm", communities=6, size=200, degree=8, mixing=0.2).graph


@pytest.mark.parametrize("kind", GRAPHS)
@pytest.mark.parametrize("top", [5, 100])
@pytest.mark.parametrize(
    "source", ["popularity", *_neighbourhoods.WORTH, "cosine", "inner", "hadamard", "model"]
)
def test_a_shortlist_that_misses_nothing_gives_the_exact_answer(kind, top, source, monkeypatch):
    graph, vectors = GRAPHS[kind], VECTORS[: GRAPHS[kind].num_nodes]
    if source == "model":
        arguments = graph, lambda a, b: (vectors[a] * vectors[b]).sum(axis=1), 100
    elif source in ("cosine", "inner", "hadamard"):
        arguments = graph, vectors, top, source
    else:
        arguments = graph, source, top
    exact, said = suggested(*arguments)
    assert said is None
    as_if_large(monkeypatch)
    found, said = suggested(*arguments)
    assert said == (None if source == "popularity" else 1)
    assert list(found) == list(exact)
    for node, (targets, scores) in exact.items():
        assert found[node][0] == targets
        assert found[node][1] == pytest.approx(scores, rel=1e-5)


@pytest.mark.parametrize("worth", _neighbourhoods.WORTH)
def test_whatever_is_reached_past_hubs_has_its_exact_score(worth, communities, monkeypatch):
    monkeypatch.setattr(_local, "_HUB", 9)
    monkeypatch.setattr(_local, "_OF_A_HUB", 2)
    worths = _neighbourhoods.WORTH[worth](np.diff(communities.adjacency.indptr).astype(float))
    paths = _local.Paths(communities.adjacency, worths, 2)
    missed = 0
    for node, row in enumerate(_neighbourhoods.REFERENCES[worth](communities)(np.arange(50))):
        reached, scores = paths(node, np.array([7, 8], np.int32))
        assert scores == pytest.approx(row[reached])
        assert {7, 8} <= set(reached.tolist())
        missed += np.count_nonzero(row) - np.count_nonzero(scores)
    assert missed


def test_pushes_agree_with_the_power_method(communities, monkeypatch):
    nodes, linked = np.arange(40), neighbours(communities)
    exact, pushes = (
        _neighbourhoods.exact_pagerank(communities)(nodes),
        _local.PageRank(linked, 0.15),
    )
    assert pushes.rows(nodes) == pytest.approx(exact, abs=5e-4)
    assert pushes.rows(nodes).sum(axis=1) == pytest.approx(1, abs=1e-4)
    wanted, _ = suggested(communities, "personalised-pagerank")
    as_if_large(monkeypatch)
    found, said = suggested(communities, "personalised-pagerank")
    assert recall(found, wanted) > 0.9
    assert said == pytest.approx(recall(found, wanted), abs=0.05)


def test_pushes_get_past_the_neighbours_in_a_dense_graph():
    side = np.arange(600) // 300
    linked = (side[:, None] == side) & (np.random.default_rng(0).random((600, 600)) < 0.4)
    graph = Graph.from_edges(np.argwhere(linked), 600)
    (row,) = _local.PageRank(graph.adjacency, 0.15).rows(np.array([0]))
    assert row[:300].min() > row[300:].max()


def test_the_recall_that_is_said_is_that_of_the_index(communities, monkeypatch):
    exact, _ = suggested(communities, VECTORS)
    as_if_large(monkeypatch)
    monkeypatch.setattr("benchkit_plugins.tasks._nearest._IN_A_LIST", 20)
    assert recall(suggested(communities, VECTORS)[0], exact) > 0.99
    monkeypatch.setattr("benchkit_plugins.tasks._nearest._SEARCHED", 1)
    found, said = suggested(communities, VECTORS)
    assert said == pytest.approx(recall(found, exact), abs=0.1)
    assert said < 0.8
