"""Each method's loss and gradient, as it trains, against the dense and literal formula."""

import numpy as np
import pytest
import torch

from benchkit import Context, Graph
from benchkit.nn._ops import permutation
from benchkit_plugins.methods._ego import ego_nodes

from .. import formulas
from ..helpers import assert_agree, dense, in_float64, method, random_graph
from ..nn.test_operations import noise_of_next_sample


@pytest.fixture
def built(device):
    """A method's model, moved off its initial state, and its loss."""

    def build(chosen, graph):
        network = chosen.network(graph, Context(device=device))
        model, loss = network.module, network.loss
        for parameter in model.parameters():
            parameter.data += 0.3 * torch.randn(parameter.shape).to(device)
        return list(model.parameters()), loss

    return build


@pytest.mark.parametrize("objective", ["normcut", "mincut"])
@pytest.mark.parametrize(("hard", "temperature"), [(True, 1), (True, 0.5), (False, 1), (False, 2)])
@pytest.mark.parametrize(
    ("encoder", "dim", "kind"),
    [
        ("gcn", 5, {}),
        ("gcn", 70, {"sparse_features": False}),  # more communities than nodes: some are empty
        ("lookup", 4, {"directed": True, "signed": True}),
    ],
)
def test_dmc(objective, hard, temperature, encoder, dim, kind, built, device):
    graph = random_graph(**kind)
    options = {"straight_through": hard, "temperature": temperature, "objective": objective}
    inputs, loss = built(method("dmc", dim=dim, encoder=encoder, **options), graph)
    a, wide = dense(graph.adjacency), in_float64(*inputs)
    logits = formulas.gcn(a, dense(graph.features), *wide) if encoder == "gcn" else wide[0]
    noise = noise_of_next_sample(logits.shape, device)
    reference = formulas.cut_loss(a, logits, noise, temperature, hard, objective)
    assert_agree(loss(), inputs, reference, wide)


@pytest.mark.parametrize("sparse_features", [True, False])
def test_minibatch_dmc_is_the_loss_of_the_induced_subgraph(sparse_features, built, device):
    graph = random_graph(200, sparse_features=sparse_features)
    inputs, loss = built(method("dmc", dim=3, batch=4, fanouts=(2, 3)), graph)
    nodes = ego_nodes(graph.adjacency, 4, (2, 3), np.random.default_rng(0))
    assert 12 < len(nodes) <= 4 + 4 * 2 + 4 * 2 * 3
    a, wide = dense(graph.adjacency), in_float64(*inputs)
    logits = formulas.gcn(a, dense(graph.features), *wide)[nodes]
    noise = noise_of_next_sample(logits.shape, device)
    reference = formulas.cut_loss(a[nodes][:, nodes], logits, noise, 1, True, "normcut")
    assert_agree(loss(), inputs, reference, wide)


def test_an_ego_network_reaches_as_far_as_it_has_levels():
    ring = Graph.from_edges([(i, (i + 1) % 50) for i in range(50)], 50, directed=True)
    nodes = ego_nodes(ring.adjacency, 1, (10, 25), np.random.default_rng(0))
    assert len(nodes) == 3
    assert ring.adjacency[nodes][:, nodes].nnz == 2


@pytest.mark.parametrize("sparse_features", [True, False])
@pytest.mark.parametrize("dim", [7, 40])
@pytest.mark.parametrize("name", ["dgi", "gic"])
@pytest.mark.parametrize("crowded", [False, True])
def test_infomax(name, dim, sparse_features, crowded, built, device, monkeypatch):
    graph = random_graph(sparse_features=sparse_features)
    if crowded:  # such an adjacency takes the packed product
        monkeypatch.setattr("benchkit.nn._sparse._SMALL", 0)
        graph = Graph(graph.adjacency @ graph.adjacency @ graph.adjacency, graph.features)
    options = {"alpha": 0.25, "beta": 10, "clusters": 6} if name == "gic" else {}
    chosen = method(name, dim=dim, **options)
    inputs, loss = built(chosen, graph)
    torch.manual_seed(1)
    order = permutation(graph.num_nodes, torch.device(device)).cpu()
    x, wide = torch.nn.functional.normalize(dense(graph.features), p=1), in_float64(*inputs)
    start = torch.tensor(np.random.default_rng(0).random((6, dim)))
    reference = formulas.infomax_loss(
        dense(graph.adjacency), x, order, *wide, chosen if options else None, start
    )
    torch.manual_seed(1)
    assert_agree(loss(), inputs, reference, wide, 1e-3)
