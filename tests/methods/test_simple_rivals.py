"""The rivals that an engineer would try first, each against its plain form."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from benchkit import Context, Graph, Labels, Skip, fit_model, load_model
from benchkit_plugins.methods import _surroundings, _trees

from ..helpers import assert_close, embed, method, random_graph, two_mode
from .small import blocks, labels_of, model_of


def test_degrees_agree_with_networkx(monkeypatch):
    monkeypatch.setattr(_surroundings, "_PATHS_AT_ONCE", 20)
    graph = random_graph()
    theirs = nx.Graph(graph.adjacency != 0)
    around = [[theirs.degree[other] for other in theirs[node]] or [0] for node in theirs]
    wanted = [
        [degree for _, degree in theirs.degree],
        *(list(map(summary, around)) for summary in (np.mean, min, max)),
        *(list(count(theirs).values()) for count in (nx.triangles, nx.clustering)),
    ]
    assert_close(np.expm1(embed(method("degrees"), graph).vectors[:, :6]), np.array(wanted).T)
    fit_model(method("degrees"), blocks()).save("m")
    assert_close(load_model("m").embed(graph).vectors[:, 0], np.log1p(wanted[0]))


def test_hops_are_the_neighbours_means_side_by_side():
    graph = Graph.from_edges([(0, 1), (1, 2)], 4, weights=[1, 3], features=[[4.0], [1], [8], [5]])
    assert_close(embed(method("hops"), graph).vectors, [[4, 1, 7], [1, 7, 1], [8, 1, 7], [5, 0, 0]])
    assert embed(method("hops", width=5), blocks()).vectors.shape == (60, 5)


def test_label_propagation_reaches_zhous_closed_form():
    graph = blocks()
    a, labels = graph.adjacency.toarray(), labels_of(graph)
    start, scale = np.zeros((60, 3)), a.sum(axis=1).clip(min=1e-9) ** -0.5
    start[labels.train] = labels.train_flags
    wanted = np.linalg.solve(np.eye(60) - 0.9 * scale[:, None] * a * scale, start)
    found = np.exp(model_of(method("label-propagation", steps=200), graph).predict())
    assert_close(found, wanted / wanted.sum(axis=1, keepdims=True), 1e-3)


def test_boostings_trees_never_see_a_nodes_own_label():
    from benchkit_plugins.methods.boosting import _columns

    graph = blocks()
    labels = labels_of(graph)
    flipped = labels.train_flags.copy()
    flipped[3] = np.roll(flipped[3], 1)
    other = Labels(labels.train, flipped, labels.validation, ~labels.validation_flags)
    before, after = (_columns(graph, each, {"seed": 0}) for each in (labels, other))
    assert (before[labels.train[3]] == after[labels.train[3]]).all() and (before != after).any()


@pytest.mark.parametrize("kind", ["numbers", "several labels", "an absent class"])
@pytest.mark.parametrize("name", ["label-propagation", "boosting"])
def test_they_learn_any_kind_of_answer(name, kind):
    graph, train, classes = blocks(150), np.arange(75), np.arange(150) % 3
    flags = {
        "numbers": classes[:, None] * 1.0,
        "several labels": np.column_stack([classes > 0, classes > 1, classes > 2]),
        "an absent class": np.eye(4, dtype=bool)[3 - classes],
    }[kind]
    shown = (train, flags[train]) * 2
    labels = Labels(*shown, exclusive=kind == "an absent class", numeric=kind == "numbers")
    chosen = method(name, **{"rounds": 15} if name == "boosting" else {})
    scores = fit_model(chosen, graph, Context(labels=labels)).predict()
    column = int(kind != "numbers")
    assert np.corrcoef(scores[75:, column], flags[75:, column])[0, 1] > 0.6
    if kind == "numbers":
        with pytest.raises(Skip, match="predicts classes, not numbers"):
            fit_model(method("gcn"), graph, Context(labels=labels))


def test_the_svds_inner_products_are_the_best_approximation():
    graph = two_mode()
    vectors, users = embed(method("svd", dim=4), graph).vectors, graph.sides == 0
    left, values, right = np.linalg.svd(graph.adjacency.toarray()[users][:, ~users])
    assert_close(vectors[users] @ vectors[~users].T, left[:, :4] * values[:4] @ right[:4])


@pytest.mark.parametrize("name", ["degrees", "boosting"])
def test_a_node_that_is_rated_down_differs_from_one_that_is_rated_up(name):
    rated, bad = np.arange(120), np.arange(120) % 3 == 0
    edges = np.column_stack([np.roll(rated, 7), rated])
    graph = Graph.from_edges(edges, 120, weights=np.where(bad, -5, 5), directed=True)
    shown = (rated[:60], np.eye(2, dtype=bool)[bad[:60] * 1]) * 2
    model = fit_model(method(name), graph, Context(labels=Labels(*shown)))
    if name == "degrees":
        model.save("m")
    signal = (
        load_model("m").embed(graph).vectors[:, 10] if name == "degrees" else model.predict()[:, 1]
    )
    assert signal[bad].min() > signal[~bad].max()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_trees_as_arrays_give_scikit_learns_scores(classes):
    x = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)
    y = x[:, 0] * x[:, 1]
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    theirs = kind(max_iter=9).fit(x, np.digitize(y, [0, 1][: classes - 1]) if classes else y)
    wanted = theirs.decision_function(x) if classes else theirs.predict(x)
    assert_close(_trees.raw_scores(_trees.as_array(theirs), x).squeeze(), wanted, 1e-9)


@pytest.mark.parametrize("name", ["label-propagation", "boosting"])
def test_their_models_know_the_labelled_nodes_by_id(name):
    graph, order = blocks(150), np.random.default_rng(0).permutation(150)
    named = replace(graph, ids=[f"n{node}" for node in range(150)])
    model_of(method(name), named).save("m")
    wanted = model_of(method(name), graph).predict().argmax(1)
    assert (load_model("m").predict(named.subgraph(order)).argmax(1) == wanted[order]).mean() > 0.9
    for fitted, other in (named, graph), (graph, graph.subgraph(order)):
        with pytest.raises(Skip, match="keep each node's id"):
            model_of(method(name), fitted).predict(other)
