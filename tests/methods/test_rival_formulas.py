"""The rivals' sparse or compiled parts, beside their literal formulas."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from benchkit import Context, Graph, nn
from benchkit_plugins.methods._biased_walks import _exactly, biased_walks
from benchkit_plugins.methods._clipped import update
from benchkit_plugins.methods._nmf import factorise

from ..helpers import assert_agree, assert_close, dense, in_float64, method, random_graph


def test_the_stacked_loss_cuts_each_quotient_graph(device):
    adjacency = random_graph().adjacency
    sizes = [(45, 8), (8, 4), (4, 2)]
    hard = [torch.eye(k)[torch.randperm(n) % k].to(device).requires_grad_() for n, k in sizes]
    levels, a, wanted = in_float64(*hard), dense(adjacency), 0
    degrees = a.sum(0)
    for p in levels:
        loops = a.diag().detach()
        inside = (p.T @ a @ p).diag() + loops @ (p - p**2)
        a, degrees = p.T @ a @ p, degrees @ p
        wanted += ((degrees - inside) / degrees).sum()
    found = method("hierarchical-dmc").loss(nn.Cuts(adjacency, device), *hard)
    assert_agree(found, hard, wanted, levels)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (4, 0.5), (0.5, 3), (0.01, 1)])
def test_biased_walks_take_node2vecs_steps(p, q):
    edges = [(0, 1), (1, 2), (2, 0), (2, 3), (1, 4), (4, 3)]
    adjacency = Graph.from_edges(edges, 6, weights=[1, 2, 3, 1, 0.5, 2]).adjacency
    walks = biased_walks(adjacency, 6000, 3, p, q, np.random.default_rng(0))
    assert (walks[walks[:, 0] == 5, 1:] == -1).all()
    a, counts = adjacency.toarray(), np.zeros((6, 6, 6))
    np.add.at(counts, tuple(walks[walks[:, 0] != 5].T), 1)
    for before, node in zip(*a.nonzero(), strict=True):
        weights = a[node] * np.where(np.arange(6) == before, 1 / p, np.where(a[before], 1, 1 / q))
        seen = counts[before, node]
        assert seen / seen.sum() == pytest.approx(weights / weights.sum(), abs=0.05)
        assert seen.sum() / 6000 == pytest.approx(a[before, node] / a[before].sum(), abs=0.03)


def test_a_clipped_update_is_a_projected_gradient_step():
    rng = np.random.default_rng(0)
    inputs, outputs = rng.random((2, 6, 9), np.float32)
    x, y = in_float64(torch.tensor(inputs), torch.tensor(outputs))
    logits = y[[1, 3, 4]] @ x[2] * torch.tensor([1, -1, -1])
    torch.nn.functional.logsigmoid(logits).sum().backward()
    update(np.array([2]), np.array([[1, 3, 1, 4]]), 0.5, inputs, outputs)
    assert (inputs == 0).any()
    assert_close(inputs, (x + 0.5 * x.grad).relu())
    assert_close(outputs, (y + 0.5 * y.grad).relu())


def test_the_diffusion_is_personalised_pagerank():
    adjacency = random_graph().adjacency
    exact = 0.2 * np.linalg.inv(np.eye(45) - 0.8 * nn.normalized_adjacency(adjacency).toarray())
    assert_close(dense(method("mvgrl", threshold=1e-4).diffusion(adjacency)), exact, 2e-3)
    assert method("mvgrl", threshold=0.01).diffusion(adjacency).nnz < 45**2 / 4


@pytest.mark.parametrize("hub", [2, 10, 1000])
def test_setting_hubs_aside_changes_no_entry_of_the_diffusion(hub, monkeypatch):
    monkeypatch.setattr("benchkit_plugins.methods._diffusion._HUB", hub)
    spokes = Graph.from_edges([(h, i) for h in (0, 1) for i in range(2, 300, h + 1)], 300).adjacency
    adjacency = random_graph(300).adjacency + spokes
    step, wanted = 0.8 * nn.normalized_adjacency(adjacency).toarray(), 0.2 * np.eye(300)
    for _ in range(27):
        wanted = 0.2 * np.eye(300) + wanted @ step
        wanted[wanted < 0.005] = 0
    assert_close(dense(method("mvgrl", threshold=0.005).diffusion(adjacency)), wanted, 1e-6)


def test_the_step_without_rejection_inverts_the_biased_weights():
    a = random_graph(12).adjacency
    sums = np.concatenate([row.cumsum() for row in np.split(a.data, a.indptr[1:-1])])
    for before, node in zip(*a.nonzero(), strict=True):
        bias = np.where(np.arange(12) == before, 5, np.where(a.toarray()[before], 1, 0.3))
        shares = (a.toarray()[node] * bias).cumsum()
        for draw in np.linspace(0.01, 0.99, 15):
            step = _exactly(a.indptr, a.indices, sums, before, node, 5.0, 0.3, draw)
            assert step == np.searchsorted(shares, draw * shares[-1])


def test_each_step_of_danmf_lowers_its_objective():
    adjacency, chosen = random_graph().adjacency, method("danmf", dim=3)
    a = dense(adjacency).float()
    degrees = a.sum(1, keepdim=True)
    us, v, values = [torch.rand(45, 8) / 8, torch.rand(8, 3) / 3], torch.rand(45, 3), []
    for _ in range(1500):
        v = chosen.step(nn.SparseMatrix(adjacency, "cpu"), degrees, us, v)
        first, second, rows = in_float64(*us, v)
        psi, laplacian = first @ second, (degrees[:, 0].diag() - a).double()
        objective = (a - psi @ rows.T).square().sum() + (rows - a.double() @ psi).square().sum()
        objective += (rows.T @ laplacian @ rows).trace()
        values.append(objective.item())
    assert np.diff(values).max() < 1e-3
    for x in (first, second, rows):  # at a minimum, each entry or its gradient is zero
        (gradient,) = torch.autograd.grad(objective, x, retain_graph=True)
        assert (gradient * x).abs().max() < 0.02


def test_nmf_recovers_a_product():
    rng = np.random.default_rng(0)
    matrix = sp.csr_array(rng.random((30, 3)) ** 3 @ rng.random((3, 20)) ** 3)
    w, h = factorise(matrix, 3, 3000, Context())
    assert_close(w @ h.T, dense(matrix), 0.03)


@pytest.mark.parametrize("sparse_features", [True, False])
@pytest.mark.parametrize("nodes", [[3], [299, 7, 3], list(range(300))])
def test_graphsage_is_dgls_layers_on_the_sampled_blocks(nodes, sparse_features):
    dgl = pytest.importorskip("dgl")
    from benchkit_plugins.methods._sampled_sage import Encoder

    graph = random_graph(300)
    x = graph.features.toarray().astype(np.float32)
    given = sp.csr_array(x) if sparse_features else x
    encoder = Encoder(graph.adjacency, given, 6, [2, 3], "cpu")
    sources, blocks = encoder.sample(np.array(nodes), np.random.default_rng(0))
    assert sources[: len(nodes)].tolist() == nodes
    ours, wanted = encoder(sources, blocks), torch.tensor(x[sources])
    for layer, block, fanout in zip(encoder.layers, blocks, [2, 3], strict=True):
        (count, width), ends = block.shape, block.nonzero()
        assert graph.adjacency[sources[ends[0]], sources[ends[1]]].all()
        degrees = np.diff(graph.adjacency.indptr)[sources[:count]]
        assert np.array_equal(np.diff(block.indptr), degrees.clip(max=fanout))
        theirs = dgl.nn.SAGEConv(wanted.shape[1], 6, "mean")
        theirs.fc_neigh, theirs.fc_self = layer.fc_neigh, layer.fc_self
        edges = dgl.create_block(tuple(map(torch.tensor, ends[::-1])), width, count)
        wanted = theirs(edges, wanted if layer is encoder.layers[0] else wanted.relu())
    wanted = torch.nn.functional.normalize(wanted)
    assert_agree(ours, list(encoder.parameters()), wanted, list(encoder.parameters()))
