"""`blend`: its steps against dense formulas, what it finds in planted graphs, and its model."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize, scale

import benchkit
from benchkit import Context, Graph, Skip, fit_model, load_model
from benchkit_plugins.datasets.sbm import SBM
from benchkit_plugins.methods import blend
from benchkit_plugins.methods.blend import Blend
from benchkit_plugins.tasks.classification import Classification

FOCUSES = Blend.search["focus"]
PLANTED = SBM(communities=4, size=150, degree=12, features=20, feature_noise=0.4).load(0)


def vectors(graph, seed=0, **parameters):
    return fit_model(Blend(**parameters), graph, Context(seed)).embed().vectors


def accuracy(x, labels, train=slice(0, None, 2), test=slice(1, None, 2)):
    x = scale(x.astype(float))
    return (
        LogisticRegression(max_iter=500).fit(x[train], labels[train]).score(x[test], labels[test])
    )


def random_edges(n, count, seed=0):
    edges = np.unique(np.random.default_rng(seed).integers(n, size=(count, 2)), axis=0)
    return edges[edges[:, 0] < edges[:, 1]]


def assert_same_products(found, wanted, tolerance=2e-3):
    """Principal axes are fixed only up to their signs."""
    np.testing.assert_allclose(found @ found.T, wanted @ wanted.T, atol=tolerance)


@pytest.fixture(params=["compiled", "portable"])
def either_way(request):
    if request.param == "portable":
        request.getfixturevalue("portable")


def test_the_position_is_its_formula(either_way):
    a = PLANTED.graph.adjacency.toarray()
    d = a.sum(1) + 0.1 * a.sum(1).mean()
    step = d[:, None] ** -0.6 * a * d**-0.4
    z = start = np.random.default_rng(0).standard_normal((len(a), 16))
    previous = 0 * z
    for _ in range(5):
        moved = step @ z * np.linalg.norm(z) / np.linalg.norm(step @ z) + 0.7 * z - 0.5 * previous
        evened = np.linalg.norm(moved, axis=1, keepdims=True) ** -0.7
        variances, axes = np.linalg.eigh((evened * moved).T @ (evened * moved) / len(a))
        previous, z = (evened * x @ axes * variances**-0.45 for x in (z, moved))
    found = blend._position(blend._Links.of(PLANTED.graph, "cpu"), torch.tensor(start).float(), 5)
    assert_same_products(found.numpy(), normalize(z))


def test_the_vectors_for_links_are_their_formula(either_way):
    model = fit_model(Blend(dim=16, focus="links"), PLANTED.graph)
    state, a = model.model.state, PLANTED.graph.adjacency.toarray()
    d, anchors = a.sum(1, keepdims=True), state["anchors"]
    position = normalize(normalize(a @ (anchors * (d + 0.1 * d.mean()) ** -0.1)) + anchors / 4)
    own = scale(PLANTED.graph.features.astype(float)) @ state["own"]
    smooth = matched = normalize(own @ state["matched"])
    for _ in range(2):
        smooth = normalize((a + np.eye(len(a))) / np.sqrt((d + 1) * (d + 1).T) @ smooth)
    joined = np.hstack(
        [position * d / (d + 1), state["weight"] * normalize(smooth + 0.3 * matched)]
    )
    z = normalize(joined @ np.linalg.svd(joined, False)[2][:16].T) * (d + 1) ** state["power"]
    assert_same_products(model.embed().vectors, z / np.sqrt(np.square(z).sum(1).mean()))


def test_edges_that_judge_the_blocks_are_in_none_of_them():
    links = blend._Links.of(PLANTED.graph, "cpu")
    pairs = blend._held_out(links.adjacency, None, np.random.default_rng(0))
    seen = links.without(pairs)
    wanted = PLANTED.graph.without_edges(pairs).adjacency.toarray()
    assert len(pairs) > 300
    np.testing.assert_array_equal(seen.matrix @ torch.eye(len(wanted)), wanted)
    np.testing.assert_array_equal(seen.degrees[:, 0], wanted.sum(1))


def test_features_weigh_more_where_they_predict_edges():
    data = SBM(communities=30, size=40, degree=2.5, mixing=0.05, features=30, feature_noise=0.05)
    graph = data.load(0).graph
    shuffled = replace(graph, features=graph.features[::-1])
    telling, idle = (fit_model(Blend(), each).model.state for each in (graph, shuffled))
    assert telling["weight"] > 1 > idle["weight"]
    assert telling["correlation"] > 0.7 > 0.2 > idle["correlation"]


def test_lengths_follow_the_degree_only_where_hubs_attract_edges():
    rng = np.random.default_rng(0)
    fame = 1 + rng.pareto(1.2, 1500)
    hubs = Graph.from_edges(rng.choice(1500, (9000, 2), p=fame / fame.sum()), 1500)
    ring = Graph.from_edges([(i, (i + k) % 1500) for i in range(1500) for k in (1, 2, 3)], 1500)
    steep, flat = (fit_model(Blend(), graph).model.state["power"] for graph in (hubs, ring))
    assert steep == 0.4 and flat <= 0.15


def _told_by(what):
    """600 nodes in two classes, which one thing alone tells apart."""
    rng, edges = np.random.default_rng(1), random_edges(600, 14_000)
    labels = rng.integers(2, size=600)
    alike, noise = labels[edges[:, 0]] == labels[edges[:, 1]], rng.standard_normal((600, 6))
    if what == "neighbours' features":
        graph = Graph.from_edges(edges, 600, features=noise)
        return graph, (graph.adjacency @ noise[:, 0] > 0).astype(int)
    if what == "degree":
        degrees = (graph := Graph.from_edges(edges, 600)).adjacency.sum(1)
        return graph, (degrees > np.median(degrees)).astype(int)
    downhill = np.where((labels[edges[:, 0]] > labels[edges[:, 1]])[:, None], edges, edges[:, ::-1])
    given = {
        "communities": {"edges": edges[alike | (rng.random(len(edges)) < 0.2)]},
        "own features": {"features": noise + 4 * labels[:, None] * np.eye(6)[0]},
        "weights": {"weights": np.where(alike, 10, 0.5)},
        "signs": {"weights": np.where(alike, 1, -1)},
        "direction": {"edges": downhill, "directed": True},
    }
    return Graph.from_edges(**{"edges": edges, "num_nodes": 600} | given[what]), labels


@pytest.mark.parametrize(
    "what",
    [
        "communities",
        "own features",
        "neighbours' features",
        "degree",
        "weights",
        "signs",
        "direction",
    ],
)
def test_the_default_finds_classes_that_show_only_in(what):
    graph, labels = _told_by(what)
    assert accuracy(vectors(graph), labels) > 0.85


def test_the_units_of_features_and_weights_do_not_matter():
    graph = replace(PLANTED.graph, adjacency=PLANTED.graph.adjacency * 3)
    units = 2.0 ** np.linspace(-60, 60, 20).round()
    other = Graph(graph.adjacency * 1024, graph.features * units)
    assert_same_products(vectors(other), vectors(graph))


AWKWARD = {
    "no edges": Graph.from_edges([], 5),
    "features alone": Graph.from_edges([], 9, features=np.arange(18).reshape(9, 2) % 5),
    "one node": Graph.from_edges([], 1, features=[[1.0]]),
    "one edge": Graph.from_edges([(0, 1)], 2, weights=[-2], directed=True),
    "a star": Graph.from_edges([(0, i) for i in range(1, 300)], 300),
    "a clique": Graph(sp.csr_array(np.ones((40, 40)))),
    "constant features": replace(PLANTED.graph, features=np.full((600, 3), 0.1)),
    "empty features": replace(PLANTED.graph, features=sp.csr_array((600, 200))),
    "repeated columns": replace(PLANTED.graph, features=np.tile(PLANTED.graph.features, 9)),
    "two sides": Graph.from_edges(
        np.add(random_edges(30, 300), [0, 30]), 60, sides=np.arange(60) // 30
    ),
}


@pytest.mark.parametrize("graph", AWKWARD.values(), ids=AWKWARD)
def test_awkward_graphs_get_finite_vectors_that_a_loaded_model_repeats(graph):
    for focus, dim in zip([*FOCUSES, "details"], (64, 1, 80, 8, 1), strict=True):
        model = fit_model(Blend(dim, focus), graph)
        model.save("m")
        found = model.embed().vectors
        assert found.shape == (graph.num_nodes, dim)
        np.testing.assert_array_equal(load_model("m").embed(graph).vectors, found)


@pytest.mark.parametrize("features", [True, False])
@pytest.mark.parametrize("focus", FOCUSES)
def test_new_nodes_land_among_their_class(features, focus):
    names = [f"n{node}" for node in range(600)]
    whole = Graph(PLANTED.graph.adjacency, PLANTED.graph.features if features else None, ids=names)
    fit_model(Blend(16, focus), whole.subgraph(np.arange(450))).save("m")
    order = np.random.default_rng(0).permutation(600)
    found = load_model("m").embed(whole.subgraph(order)).vectors[np.argsort(order)]
    assert accuracy(found, PLANTED.labels, slice(450), slice(450, None)) > 0.9


def test_a_new_node_far_from_the_known_ones_is_placed_along_its_path():
    plain = Graph(PLANTED.graph.adjacency)
    edges = [*np.column_stack(plain.adjacency.nonzero()), (7, 600), (600, 601), (601, 602)]
    found = normalize(
        fit_model(Blend(16, "communities"), plain).embed(Graph.from_edges(edges, 603)).vectors
    )
    assert PLANTED.labels[(found[:600] @ found[602]).argmax()] == PLANTED.labels[7]


def test_an_inductive_task_works_on_numbered_nodes_without_features():
    data = benchkit.Data(Graph(PLANTED.graph.adjacency), PLANTED.labels)
    task = Classification(inductive=True, repeats=1, train=0.5)
    problem = task.prepare(data, 0)
    embedding = fit_model(Blend(16), problem.graph).embed(problem.full_graph)
    assert task.score(problem, embedding, Context())[0].test["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda g: g.subgraph(np.random.default_rng(0).permutation(600)), "in another way"),
        (lambda g: replace(g, ids=range(1000, 1600)), "none of the fitted ones"),
        (lambda g: replace(g, adjacency=-g.adjacency), "without negative weights"),
        (lambda g: replace(g, features=None), "20 features a node, and this graph has none"),
    ],
)
def test_a_graph_that_the_model_would_misread_is_refused(change, message):
    with pytest.raises(Skip, match=message):
        fit_model(Blend(16), PLANTED.graph).embed(change(PLANTED.graph))


def test_features_that_the_fit_lacked_are_refused():
    with pytest.raises(Skip, match="fitted on no features a node, and this graph has 20"):
        fit_model(Blend(16), Graph(PLANTED.graph.adjacency)).embed(PLANTED.graph)
