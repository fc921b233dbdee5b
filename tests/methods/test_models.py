"""The built-ins' models: new nodes, saving, and refusals."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from benchkit import Graph, Skip, load_model
from benchkit._util.digest import digest

from ..helpers import assert_close
from .small import CLASSES, METHODS, SELF_CONTAINED, answer, blocks, model_of, small
from .test_invariances import times

INDUCTIVE = [name for name in SELF_CONTAINED if METHODS[name].needs_features]
_NEITHER = (
    "degrees",
    "activity",
    "label-propagation",
    "boosting",
    "blend",
)  # which have tests of their own
TRANSDUCTIVE = [(name, {}) for name in SELF_CONTAINED if name not in (*INDUCTIVE, *_NEITHER)] + [
    (name, {"encoder": "lookup"}) for name in ("dmc", "hierarchical-dmc")
]


def test_every_encoder_of_features_is_covered():
    assert len(INDUCTIVE) == 31


@pytest.mark.parametrize("name", INDUCTIVE)
def test_unseen_copies_of_the_nodes_get_the_same_rows(name):
    graph = blocks()
    model = model_of(small(name), graph)
    order = np.random.default_rng(0).permutation(2 * graph.num_nodes)
    twice = sp.block_diag([graph.adjacency] * 2, "csr")[order][:, order]
    larger = Graph(twice, sp.vstack([graph.features] * 2, "csr")[order])
    state = torch.get_rng_state()
    assert_close(answer(model, larger).vectors, answer(model).vectors[order % graph.num_nodes])
    assert torch.get_rng_state().equal(state)


@pytest.mark.parametrize("name", INDUCTIVE)
def test_a_loaded_model_gives_the_same_vectors(name):
    graph, other = blocks(), blocks(40, seed=1)
    model = model_of(small(name), graph)
    model.save("m")
    loaded = load_model("m")
    assert (loaded.method, loaded.abilities) == (model.method, model.abilities)
    assert digest(answer(loaded, graph)) == digest(answer(model))
    assert digest(answer(loaded, other)) == digest(answer(model, other))


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("gae", "encoder.first.lin.weight"),
        ("argva", "first.lin.weight"),
        ("cca-ssg", "convs.0.lin.weight"),
        ("gcn", "0.lin.weight"),
        ("gat", "0.lin.weight"),
        ("sage", "0.module_1.weight"),
        ("graphsage", "layers.0.fc_neigh.weight"),
    ],
)
def test_weights_keep_the_names_and_shapes_that_saved_models_have(name, key):
    assert model_of(small(name), blocks()).model.arrays()[key].shape[1] == 24


@pytest.mark.parametrize("name", ["dgi", "gcn"])
def test_the_state_that_is_saved_is_the_one_that_early_stopping_kept(name):
    model = model_of(small(name, lr=0.5, patience=2, epochs=50), blocks())
    assert digest(answer(model, blocks())) == digest(answer(model))


def test_a_classifier_labels_a_graph_that_it_never_saw():
    model = model_of(small("gcn", epochs=100), blocks(150))
    guesses = model.predict(blocks(90, seed=1)).argmax(axis=1)
    assert np.mean(guesses == np.arange(90) % CLASSES) > 0.85
    with pytest.raises(Skip, match="gcn cannot embed nodes: it can predict labels"):
        model.embed()


@pytest.mark.parametrize(("name", "changes"), TRANSDUCTIVE)
def test_the_others_know_only_their_own_graph(name, changes):
    model = model_of(small(name, **changes), blocks(30))
    assert digest(model.embed(blocks(30))) == digest(model.embed())
    with pytest.raises(Skip, match="nodes that it never saw"):
        model.embed(blocks(30, seed=1))
    with pytest.raises(Skip, match="no model to save"):
        model.save("m")


def test_the_unit_of_the_weights_is_the_fitted_graphs():
    pair = Graph([[0, 1], [1, 0]], [[4], [0]])
    model_of(small("propagated", steps=1), times(pair, 50)).save("m")
    assert_close(load_model("m").embed(times(pair, 150)).vectors, [[1], [3]])
    with pytest.warns(UserWarning, match="mean weight is 0.02 times"):
        load_model("m").embed(pair)


def test_stand_in_features_serve_their_own_graph_alone():
    graph = blocks(features=False)
    model = model_of(small("dgi"), graph)
    model.save("m")
    assert digest(load_model("m").embed(graph)) == digest(model.embed())
    for other in (blocks(seed=1, features=False), blocks()):
        with pytest.raises(Skip, match="SVD stood in"):
            load_model("m").embed(other)


@pytest.mark.parametrize(
    ("name", "changes", "complaint"),
    [
        ("dgi", {"features": None}, "24 features a node, and this graph has none"),
        ("features", {"features": np.ones((60, 5))}, "24 features a node, and this graph has 5"),
        ("dgi", {"adjacency": -blocks().adjacency}, "negative weights"),
        ("dmc", {"directed": False}, "fitted on a directed graph"),
    ],
)
def test_a_graph_of_another_kind_is_refused(name, changes, complaint):
    graph = blocks(directed=True)
    with pytest.raises(Skip, match=complaint):
        model_of(small(name), graph).embed(replace(graph, **changes))
