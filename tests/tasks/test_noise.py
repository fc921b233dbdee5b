"""Noise in the training graph."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

import benchkit
from benchkit._util.digest import digest
from benchkit_plugins.tasks.classification import Classification
from benchkit_plugins.tasks.clustering import Clustering
from benchkit_plugins.tasks.link_prediction import LinkPrediction
from benchkit_plugins.tasks.link_ranking import LinkRanking
from benchkit_plugins.tasks.regression import Regression

N = 60
TASKS = [Classification, Clustering, Regression, LinkPrediction, LinkRanking]


def data_of(directed=False, sparse=False, sides=None, timed=False):
    rng = np.random.default_rng(0)
    pairs = rng.integers(N, size=(500, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    if sides is not None:
        pairs = pairs[sides[pairs[:, 0]] < sides[pairs[:, 1]]]
    features = 1 + rng.random((N, 40))
    graph = benchkit.Graph.from_edges(
        pairs,
        N,
        features=sp.csr_array(features) if sparse else features,
        directed=directed,
        sides=sides,
    )
    edges = benchkit.EdgeTable(pairs, times=np.arange(len(pairs), dtype=float)) if timed else None
    return benchkit.Data(graph, np.arange(N) % 2, targets=rng.random(N), edges=edges)


def edges_of(graph):
    return {frozenset(pair) for pair in np.column_stack(graph.adjacency.nonzero()).tolist()}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("task", TASKS)
def test_the_shares_are_of_the_training_edges_and_the_split_stays(task, directed):
    data = data_of(directed)
    clean = task().prepare(data, 3)
    noisy = task(add_edges=1.0, drop_edges=0.25).prepare(data, 3)
    before, after = edges_of(clean.graph), edges_of(noisy.graph)
    assert len(after - before) == len(before)
    assert len(before - after) == round(0.25 * len(before))
    assert not (after - before) & edges_of(data.graph)  # so none is held out
    assert digest(noisy.held_out) == digest(clean.held_out)
    assert not noisy.graph.weighted
    assert (noisy.noisy, clean.noisy) == (True, False)


def test_an_added_edge_is_no_tested_pair():
    problem = LinkPrediction(add_edges=3.0).prepare(data_of(), 0)
    assert not edges_of(problem.graph) & set(map(frozenset, problem.pairs.tolist()))


def test_the_noise_is_the_seeds_and_grows_by_nesting():
    def kept(seed, **noise):
        return edges_of(Classification(**noise).prepare(data_of(), seed).graph)

    assert kept(0, drop_edges=0.6) < kept(0, drop_edges=0.3) != kept(1, drop_edges=0.3)
    assert kept(0, drop_edges=0.3) < kept(0, drop_edges=0.3, add_edges=0.5)
    assert kept(0, add_edges=0.5) == edges_of(Clustering(add_edges=0.5).prepare(data_of(), 0).graph)


@pytest.mark.parametrize("sparse", [False, True])
def test_masking_zeroes_a_share_of_the_values_and_leaves_the_others(sparse):
    data = data_of(sparse=sparse)
    masked = Classification(mask_features=0.3).prepare(data, 0).graph.features
    before, after = (sp.csr_array(x).toarray() for x in (data.graph.features, masked))
    assert before.all()
    assert (after == 0).mean() == pytest.approx(0.3, abs=0.03)
    assert (after == before)[after != 0].all()
    assert not sparse or masked.data.all()  # a stored zero would tell where a value was


def test_masking_needs_features():
    data = data_of()
    bare = replace(data, graph=replace(data.graph, features=None))
    with pytest.raises(benchkit.Skip, match="needs a graph with features"):
        Classification(mask_features=0.5).prepare(bare, 0)


def test_added_edges_cross_the_sides():
    sides = np.arange(N) // 30
    graph = LinkRanking(add_edges=1.0).prepare(data_of(sides=sides), 0).graph
    sources, targets = graph.adjacency.nonzero()
    assert (sides[sources] != sides[targets]).all()


def test_events_have_the_same_noise_as_the_edges():
    task = LinkRanking(split="time", add_edges=0.5, drop_edges=0.5)
    graph = task.prepare(data_of(timed=True), 0).graph
    clean = LinkRanking(split="time").prepare(data_of(timed=True), 0).graph
    assert set(map(frozenset, graph.events.pairs.tolist())) == edges_of(graph) != edges_of(clean)
    assert graph.events.times.max() <= clean.events.times.max()


def test_an_inductive_task_tests_on_the_clean_graph():
    data = data_of()
    problem = Classification(inductive=True, drop_edges=1.0).prepare(data, 0)
    assert not problem.graph.adjacency.nnz
    assert problem.full_graph is data.graph


def test_more_edges_than_there_is_room_for():
    with pytest.raises(benchkit.InputError, match="add_edges wants"):
        Classification(add_edges=10.0).prepare(data_of(), 0)


@pytest.mark.runs
def test_vectors_from_elsewhere_are_not_scored_as_if_they_had_met_the_noise(tmp_path):
    rows = (f"{node},{node % 2},1" for node in range(N))
    (tmp_path / "mine.csv").write_text("id,a,b\n" + "\n".join(rows))
    (tmp_path / "suite.yaml").write_text(
        """
        seeds: 1
        experiments:
          - name: noise
            datasets: [{name: sbm, communities: 2, size: 30}]
            methods: [degrees]
            embeddings: [mine.csv]
            tasks: [{name: clustering, sweep: {add_edges: [0, 1]}}]
        """
    )
    rows = benchkit.run(tmp_path / "suite.yaml", out=tmp_path / "out").frame()
    own = rows[rows.method.str.contains("mine") & (rows.metric == "nmi")]
    assert dict(zip(own.task_variant, own.status, strict=True)) == {
        "add_edges=0.0": "ok",
        "add_edges=1.0": "skipped",
    }
