"""Each operation against plain dense torch, at widths that do and do not fill a SIMD register."""

from collections import Counter

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from scipy import stats

from benchkit import Context, nn
from benchkit.nn._ops import permutation, prelu

from .. import formulas
from ..helpers import assert_agree, assert_close, dense, in_float64, load, method, random_graph

WIDTHS = [1, 7, 16, 33, 100, 128]


def leaf(*shape, device):
    return torch.randn(shape).to(device).requires_grad_()


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize(
    ("shape", "density"),
    [
        ((30, 50), 0.05),
        ((30, 50), 0.7),
        ((20, 9000), 0.5),
        ((4, 3), 0),
        ((9, 20000), 0.01),
        ((400, 5000), 0.05),
    ],
    ids=["plain", "packed", "small panels", "empty", "prefetched", "large panels"],
)
def test_sparse_product(shape, density, width, device, monkeypatch):
    monkeypatch.setattr("benchkit.nn._sparse._SMALL", 0)
    matrix = sp.random_array(shape, density=density, rng=0)
    inputs = leaf(shape[1], width, device=device), leaf(width, device=device)
    x, bias = wide = in_float64(*inputs)
    ours = nn.SparseMatrix(matrix, device).affine(*inputs)
    assert_agree(ours, inputs, dense(matrix) @ x + bias, wide)


def test_sparse_product_refuses_a_wrong_shape():
    with pytest.raises(ValueError, match=r"\(3, 3\) by \(2, 5\)"):
        nn.SparseMatrix(sp.eye_array(3), "cpu") @ torch.ones(2, 5)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("slope", [0.25, -0.5])
def test_prelu(width, slope, device):
    inputs = leaf(9, width, device=device), torch.tensor([slope], device=device).requires_grad_()
    wide = in_float64(*inputs)
    assert_agree(prelu(*inputs), inputs, torch.prelu(*wide), wide)


def noise_of_next_sample(shape, device):
    """The noise that the next Gumbel-softmax will draw, but for a constant in each row."""
    torch.manual_seed(1)
    noise = nn.gumbel_softmax(torch.zeros(shape, device=device)).cpu().double().log()
    torch.manual_seed(1)
    return noise


@pytest.mark.parametrize("width", WIDTHS[1:])
@pytest.mark.parametrize(("temperature", "size"), [(1, 1), (0.3, 1), (1, 40)])
def test_gumbel_softmax(width, temperature, size, device):
    logits = (size * torch.randn(50, width)).to(device).requires_grad_()
    (wide,), noise = in_float64(logits), noise_of_next_sample(logits.shape, device)
    ours = nn.gumbel_softmax(logits, temperature)
    assert_agree(ours, [logits], ((wide + noise) / temperature).softmax(1), [wide])


def test_noise_is_gumbel_and_independent(device):
    first, second = (nn.gumbel_softmax(torch.zeros(20000, 40, device=device)).log() for _ in "ab")
    # The difference of two independent Gumbel variables is logistic.
    a, b = ((p[:, ::2] - p[:, 1::2]).cpu().numpy() for p in (first, second))
    assert stats.kstest(a.ravel(), "logistic").statistic < 0.004
    for x, y in [(a, b), (a[1:], a[:-1]), (a[:, 1:], a[:, :-1])]:
        assert abs(np.corrcoef(x.ravel(), y.ravel())[0, 1]) < 0.008


def test_samples_follow_the_softmax(device):
    chances = torch.tensor([0.5, 0.3, 0.15, 0.05], device=device)
    drawn = nn.gumbel_softmax(chances.log().expand(100_000, 4)).argmax(1)
    assert_close(drawn.bincount() / len(drawn), chances, 0.015)


@pytest.mark.parametrize(
    ("n", "dim", "clusters", "beta"),
    [(1, 3, 2, 10), (31, 7, 5, 10), (64, 16, 6, 10), (200, 33, 1, 10), (333, 16, 32, 30)],
)
def test_own_centres(n, dim, clusters, beta, device):
    points, start = leaf(n, dim, device=device), torch.rand(clusters, dim)
    (wide,) = in_float64(points)
    ours = nn.own_centres(points, start.to(device), beta, 3)
    assert_agree(ours, [points], formulas.own_centres(wide, start.double(), beta, 3), [wide], 1e-3)


@pytest.mark.parametrize(("dim", "clusters"), [(24, 128), (70, 40), (130, 48)])
def test_own_centres_where_most_memberships_vanish(dim, clusters, device):
    start = torch.randn(clusters, dim)
    near_one_or_two = start[torch.arange(500) % clusters] + start[torch.arange(500) % 7] * 0.9
    points = (near_one_or_two + torch.randn(500, dim) * 0.3).to(device).requires_grad_()
    (wide,) = in_float64(points)
    ours = nn.own_centres(points, start.to(device), 100, 3)
    assert_agree(ours, [points], formulas.own_centres(wide, start.double(), 100, 3), [wide], 1e-3)


def test_a_point_that_is_not_a_number_shows_in_the_centres(device):
    points = torch.randn(150, 70, device=device)
    points[140, 3] = torch.nan
    assert nn.own_centres(points, torch.randn(40, 70, device=device), 100, 3).isnan().any()


def test_unreached_clusters_and_zero_rows_stay_finite(device):
    points = torch.tensor([[1.0, 0], [1, 0.01], [0, 0]], device=device, requires_grad=True)
    start = torch.tensor([[1.0, 0], [-1, 0]], device=device)
    for rows in (points[:2], points):
        centres = nn.own_centres(rows, start, 1000, 10)
        assert centres[0, 0] > 0.5
        assert torch.autograd.grad(centres.sum(), points)[0].isfinite().all()


@pytest.mark.parametrize("sparse_features", [True, False])
def test_gcn_gives_the_same_rows_whole_or_in_part(sparse_features, device):
    graph = random_graph(directed=True, signed=True, sparse_features=sparse_features)
    encoder, nodes = nn.GCN(graph.adjacency, graph.features, 9, device), np.array([44, 3, 17])
    inputs = list(encoder.parameters())
    for ours, rows in [(encoder(), slice(None)), (encoder(nodes), nodes)]:
        wide = in_float64(*inputs)
        reference = formulas.gcn(dense(graph.adjacency), dense(graph.features), *wide)
        assert_agree(ours, inputs, reference[rows], wide)


@pytest.mark.parametrize("count", [1, 7, 1500])
def test_a_permutation_has_each_index_once(count, device):
    assert permutation(count, torch.device(device)).sort().values.tolist() == list(range(count))


def test_permutations_are_uniform(device):
    drawn = Counter(tuple(permutation(3, torch.device(device)).tolist()) for _ in range(600))
    assert len(drawn) == 6
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-4


def test_a_shuffled_product_with_long_rows_and_columns(device):
    matrix = sp.random_array((150, 150), density=0.02, rng=0).tolil()
    matrix[3], matrix[:, 5] = 0.5, -0.25
    inputs, order = (leaf(150, 33, device=device), leaf(33, device=device)), torch.randperm(150)
    x, bias = wide = in_float64(*inputs)
    ours = nn.SparseMatrix(matrix, device).with_shuffled(*inputs, order.to(device))
    reference = [dense(matrix) @ rows + bias for rows in (x, x[order])]
    assert_agree(torch.cat(ours), inputs, torch.cat(reference), wide)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["dmc", "dgi", "gic"])
def test_the_gpus_kernels_where_each_program_takes_many_tiles(name, monkeypatch):
    graph = load("sbm", communities=4, size=20_001, degree=6, mixing=0.1, features=8).graph
    chosen = method(name, dim=64, **{"clusters": 32, "beta": 10} if name == "gic" else {})
    network = chosen.network(graph, Context(device="cuda"))
    found = []
    for switch in ("gpu", "0"):
        monkeypatch.setenv("BENCHKIT_KERNELS", switch)
        torch.manual_seed(1)
        loss = network.loss()
        found.append([loss, *torch.autograd.grad(loss, list(network.module.parameters()))])
    for ours, plain in zip(*found, strict=True):
        assert_close(ours, plain, 2e-3)
