"""The layers against their dense formulas, and against PyG's, which they can replace."""

import pytest
import scipy.sparse as sp
import torch
import torch_geometric.nn as pyg

from benchkit import Context, Embedding, nn
from benchkit.nn import _masks
from benchmarks.test_port import forms

from .. import formulas
from ..helpers import assert_agree, assert_close, dense, in_float64, random_graph
from .test_operations import leaf

LAYERS = {
    "gcn": ("GCNConv", (20, 17), lambda a, x, bias, w: formulas.gcn_conv(a, x, w, bias)),
    "sage": ("SAGEConv", (20, 5), formulas.sage_conv),
    "gat": ("GATConv", (20, 3, 10), formulas.gat_conv),
    "gat-eight": ("GATConv", (20, 3, 8), formulas.gat_conv),
    "gat-mean": ("GATConv", (20, 17, 2, False), lambda *x: formulas.gat_conv(*x, concat=False)),
}


def as_dense(matrix):
    if isinstance(matrix, torch.Tensor):
        return matrix.cpu().double()
    return dense(sp.coo_array((matrix.values.cpu(), tuple(matrix.indices.cpu())), matrix.shape))


@pytest.mark.parametrize("sparse_features", [True, False])
@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_is_its_formula_on_whole_and_damaged_graphs(name, sparse_features, device):
    kind, sizes, formula = LAYERS[name]
    graph, layer = random_graph(directed=True, signed=True), getattr(nn, kind)(*sizes).to(device)
    x = nn.to_device(graph.features if sparse_features else graph.features.toarray(), device)
    adjacency, inputs = nn.to_device(graph.adjacency, device), list(layer.parameters())
    for parameter in inputs:
        parameter.data += torch.randn_like(parameter)
    for rows, edges in [
        (x, adjacency),
        (nn.drop_features(x, 0.3), nn.drop_edges(adjacency, 0.5)),
        (nn.dropout(nn.drop_features(x, 0.3), 0.3), adjacency),
    ]:
        wide = in_float64(*inputs)
        wanted = formula(as_dense(edges), as_dense(rows), *wide)
        assert_agree(layer(rows, edges), inputs, wanted, wide)


@pytest.mark.parametrize("name", LAYERS)
def test_from_one_seed_a_layer_is_pygs(name):
    (kind, sizes, _), graph, found = LAYERS[name], random_graph(directed=True), []
    data, options = graph.to_pyg(), {"dropout": 0.4} if kind == "GATConv" else {}
    looped = nn.to_device(graph.adjacency + sp.eye_array(45), "cpu").indices
    edges = {"GCNConv": [data.edge_index, data.edge_weight], "GATConv": [looped]}
    for package, arguments, more in [
        (nn, [nn.to_device(m, "cpu") for m in (graph.features, graph.adjacency)], {}),
        (pyg, [data.x, *edges.get(kind, [data.edge_index])], options and {"add_self_loops": False}),
    ]:
        torch.manual_seed(0)
        layer = getattr(package, kind)(*sizes, **options, **more)
        found.append(layer.state_dict() | {"output": layer(*arguments)})
    torch.testing.assert_close(*found)


def test_the_port_in_the_docs_has_its_originals_loss_and_gradient():
    found = []
    for grace in forms():
        torch.manual_seed(0)
        module, loss = grace(random_graph(), "cpu")
        (value := loss()).backward()
        found.append({"loss": value} | {name: x.grad for name, x in module.named_parameters()})
    torch.testing.assert_close(*found)


def test_a_stack_has_its_activation_between_the_layers():
    graph = random_graph()
    stack = nn.Stack(nn.GCNConv(20, 6, False), nn.GCNConv(6, 3, False), activation=torch.tanh)
    first, second = wide = in_float64(*stack.parameters())
    a, x = dense(graph.adjacency), dense(graph.features)
    wanted = formulas.gcn_conv(a, formulas.gcn_conv(a, x, first).tanh(), second)
    ours = stack(*(nn.to_device(m, "cpu") for m in (graph.features, graph.adjacency)))
    assert_agree(ours, list(stack.parameters()), wanted, wide)


def test_edges_and_whole_columns_are_dropped_at_their_rates():
    ones = nn.to_device(sp.csr_array(torch.ones(5, 2000).numpy()), "cpu")
    edges, columns = nn.drop_edges(ones, 0.3), as_dense(nn.drop_features(ones, 0.3))
    assert edges.indices is ones.indices
    assert edges.values.unique().tolist() == columns.unique().tolist() == [0, 1]
    assert [edges.values.mean(), columns.mean()] == pytest.approx([0.7, 0.7], abs=0.03)
    assert (columns == columns[0]).all()
    assert nn.dropout(ones, 0.5, training=False).values.equal(ones.values)


@pytest.mark.parametrize("size", [0, 1, 311, 312, 5000])
@pytest.mark.parametrize("drawn_before", [0, 1, 623, 624])
def test_dropout_takes_torchs_draws(size, drawn_before):
    if not _masks._is_torchs():
        pytest.skip("this torch draws in another way, so its own dropout is used")
    x, found = torch.randn(size, requires_grad=True), []
    for dropout in (nn.dropout, torch.nn.functional.dropout):
        torch.manual_seed(size)
        torch.rand(drawn_before)
        out = dropout(x, 0.6)
        found.append([out, *torch.autograd.grad(out.sum(), x), torch.rand(700)])
    torch.testing.assert_close(*found, rtol=1e-6, atol=0)


@pytest.mark.parametrize("row", [(5,), (33,), (128,), (3, 7), (2, 20), (4, 16), (2, 75)])
def test_scores_of_pairs_and_sums_along_them(row, device):
    x, y = leaf(30, *row, device=device), leaf(20, *row, device=device)
    i, j = pairs = nn.random_pairs(20, 90, "cpu")
    a, b = in_float64(x, y)
    assert_agree(nn.pair_scores(x, y, pairs.to(device)), [x, y], (a[i] * b[j]).sum(-1), [a, b])
    assert_agree(nn.pair_scores(x, x, pairs.to(device)), [x], (a[i] * a[j]).sum(-1), [a])
    (w,) = in_float64(weights := leaf(90, *row[:-1], device=device))
    wanted = torch.zeros_like(a).index_add(0, j, a[i] * w[..., None])
    assert_agree(nn.aggregate(x, pairs.to(device), weights), [x, weights], wanted, [a, w])


@pytest.mark.parametrize(("n", "temperature"), [(2, 0.5), (350, 0.2), (40, 0.02), (40, 0.005)])
def test_info_nce(n, temperature, device):
    views = [leaf(n, 6, device=device) for _ in range(2)]
    wide = in_float64(*views)
    assert_agree(
        nn.info_nce(*views, temperature), views, formulas.info_nce(*wide, temperature), wide
    )


def test_info_nce_never_holds_all_pairs():
    u = torch.randn(1500, 4, requires_grad=True)
    with torch.profiler.profile(profile_memory=True) as profile:
        nn.info_nce(u, u + 1).backward()
    assert 0 < max(event.self_cpu_memory_usage for event in profile.events()) < 1500**2


def test_a_weight_stored_by_columns_is_trained(device):
    layer, x = nn.Linear(3, 20).to(device), torch.eye(3, device=device)
    wanted = torch.randn(3, 20, device=device)
    network = layer, lambda: (layer(x) - wanted).square().sum()
    output = lambda: Embedding(layer(x).numpy(force=True))  # noqa: E731
    assert_close(nn.train(*network, output, Context(), epochs=200, lr=0.1).vectors, wanted, 0.01)


X, PAIRS = torch.ones(3, 2), torch.tensor([[0], [1]])
EYE = nn.to_device(sp.eye_array(3), "cpu")


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: nn.GCNConv(2, 2)(X, PAIRS), "nn.to_device"),
        (lambda: nn.GATConv(2, 2)(X[:2], EYE), "2 rows of features for 3 nodes"),
        (lambda: nn.pair_scores(X, X, PAIRS + 2), "from 3 to 3, for 3 rows"),
        (lambda: nn.pair_scores(X, X, PAIRS - 1), "from -1 to -1"),
        (lambda: nn.pair_scores(X, X[:, :1], PAIRS), "cannot pair"),
        (lambda: nn.aggregate(X, PAIRS, torch.ones(2)), "for 1 edges"),
        (lambda: EYE.with_values(torch.ones(3, requires_grad=True)), "nn.aggregate"),
        (lambda: EYE.with_shuffled(X, X[0], torch.tensor([0, 1, 3])), "for 3 rows"),
        (lambda: nn.drop_edges(EYE, 40), "between 0 and 1"),
        (lambda: nn.info_nce(X, X, 0), "temperature"),
    ],
)
def test_a_mistake_is_named(mistake, complaint):
    with pytest.raises((ValueError, TypeError, IndexError), match=complaint):
        mistake()
