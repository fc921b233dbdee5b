import numpy as np
import pytest
import torch
from scipy.special import expit

from benchkit import Graph, nn
from benchkit.nn._cpu import skipgram as kernels
from benchkit.nn._skipgram import TrainingData, _NoiseTable, train_together

from ..helpers import assert_close, easy_sbm, embed, method, random_graph

NODES = 12


def plain_skipgram(training, inputs, outputs, takes=lambda context, centre: True):
    """Gradient ascent on Σ log σ(±xᵀy), one window at a time."""
    for walk, reaches, negatives, rate in zip(*training, strict=True):
        walk = walk[walk >= 0]
        for position, centre in enumerate(walk):
            x, y = inputs.copy(), outputs.copy()
            targets = [(centre, 1)] + [(n, 0) for n in negatives[position] if n != centre]
            for near, context in enumerate(walk):
                if 0 < abs(near - position) <= reaches[position] and takes(context, centre):
                    for target, label in targets:
                        step = rate * (label - expit(x[context] @ y[target]))
                        inputs[context] += step * y[target]
                        outputs[target] += step * x[context]


def example(dim, negatives, parts=1):
    rng = np.random.default_rng(dim)
    walks = rng.integers(NODES, size=(4, 15), dtype=np.int32)
    walks[1, 6:] = walks[2, 1:] = -1
    training = TrainingData(
        walks,
        rng.integers(1, 5, walks.shape, np.int32),
        _NoiseTable(np.ones(NODES), parts).draw(walks, negatives, rng),
        np.float32([0.03, 0.02, 0.02, 0.01]),
    )
    return training, rng.normal(0, dim**-0.25, (2, NODES, dim)).astype(np.float32)


@pytest.mark.parametrize(("dim", "negatives"), [(5, 1), (32, 5), (100, 11), (128, 5)])
@pytest.mark.parametrize("parts", [1, 2, 3])
def test_kernel_agrees_with_the_plain_update(dim, negatives, parts):
    torch.set_num_threads(min(parts, 2))
    training, tables = example(dim, negatives, parts)
    start, wanted = tables.copy(), tables.astype(float)
    for shift in range(parts):
        kernels.train(tuple(training), *tables, parts, shift)
        plain_skipgram(training, *wanted, lambda a, b, shift=shift: (b - a) % parts == shift)
    assert_close(tables - start, wanted - start)


@pytest.mark.parametrize("where", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_torch_form_agrees_with_the_plain_update(where):
    training, start = example(10, 5)
    tables, wanted = torch.tensor(start, device=where), start.astype(float)
    train_together(training, tables, together=1)
    plain_skipgram(training, *wanted)
    assert_close(tables.cpu().numpy() - start, wanted - start)


@pytest.mark.parametrize("lr", [0.0125, 0.1])
def test_summed_updates_end_where_single_ones_do(lr, monkeypatch):
    def longest():
        chosen = method("deepwalk", dim=8, walks=3, subsample=0, lr=lr)
        return np.linalg.norm(embed(chosen, easy_sbm().graph).vectors, axis=1).max()

    compiled = longest()
    monkeypatch.setenv("BENCHKIT_KERNELS", "0")
    assert longest() == pytest.approx(compiled, rel=0.25)


def test_negatives_follow_their_weights():
    weights = np.array([1.0, 2, 3, 4])
    drawn = _NoiseTable(weights, 1).draw(np.zeros(20000, int), 5, np.random.default_rng(0))
    assert_close(np.bincount(drawn.ravel()) / drawn.size, weights / 10, 0.02)


@pytest.mark.parametrize("weighted", [True, False])
def test_steps_follow_the_weights(weighted):
    adjacency = random_graph(10).adjacency
    adjacency = adjacency if weighted else adjacency.astype(bool).astype(float)
    walks = nn.random_walks(adjacency, 1000, 30, np.random.default_rng(0))
    assert np.bincount(walks[:, 0]).tolist() == [1000] * 10
    walks = walks[walks[:, 0] != 9]
    counts, wanted = np.zeros((9, 9)), adjacency.toarray()[:9, :9]
    np.add.at(counts, (walks[:, :-1], walks[:, 1:]), 1)
    assert not counts[wanted == 0].any()
    assert_close(counts / counts.sum(1)[:, None], wanted / wanted.sum(1)[:, None], 0.03)


def test_a_walk_ends_where_no_edge_leads_out():
    path = Graph.from_edges([(0, 1), (1, 2)], 3, directed=True)
    walks = nn.random_walks(path.adjacency, 1, 4, np.random.default_rng(0))
    assert sorted(walks.tolist()) == [[0, 1, 2, -1], [1, 2, -1, -1], [2, -1, -1, -1]]
