"""What each kernel gains over its operation's plain torch form, forward and backward."""

from functools import cache

import numpy as np
import pytest
import torch

from benchkit import nn
from benchkit.nn._adam import Adam
from benchkit.nn._attention import attention
from benchkit.nn._switch import SWITCH, kernels_wanted

DIM = 64


def operations(graph):
    def leaf(*shape):
        return torch.randn(shape, requires_grad=True)

    def with_gradient(forward):
        def both():
            outputs = forward()
            outputs = outputs if isinstance(outputs, tuple) else (outputs,)
            grads = [ones(x.shape) for x in outputs]
            torch.autograd.grad(outputs, leaves, grads, allow_unused=True)

        return both

    n, ones, rng = graph.num_nodes, cache(torch.ones), np.random.default_rng(0)
    x, a = (nn.to_device(m, "cpu") for m in (graph.features, graph.adjacency))
    edges, cuts = a.indices, nn.Cuts(graph.adjacency, "cpu")
    model = nn.Infomax(graph.adjacency, graph.features, DIM, "cpu")
    h, g, scores, weights = leaf(n, DIM), leaf(n, DIM), leaf(n, 8), leaf(len(a.values), 8)
    theta, wide, prelu = model.convolution.weight, leaf(x.shape[1], 512), nn.PReLU()
    leaves = [h, g, wide, scores, weights, *model.parameters(), prelu.weight]
    start, mask = torch.rand(32, DIM), torch.zeros(len(a.values))
    walks = nn.random_walks(graph.adjacency, 1, 10, rng)[:2000]
    settings = {"dim": DIM, "window": 10, "negatives": 5, "subsample": 0, "epochs": 1, "lr": 0.01}
    optimizer = cache(lambda compiled: Adam(model, 0.01, 0))

    def adam():
        optimizer(kernels_wanted()).descend(torch.zeros((), requires_grad=True))

    model.loss().backward()
    differentiable = {
        "product": lambda: x @ theta,
        "wide-product": lambda: x @ wide,
        "pair-scores": lambda: nn.pair_scores(h, g, edges),
        "aggregate": lambda: nn.aggregate(h.view(n, 8, -1), edges, weights),
        "attention": lambda: attention(edges, mask, scores, scores),
        "dropout": lambda: nn.dropout(h, 0.5),
        "prelu": lambda: prelu(h),
        "gumbel-softmax": lambda: nn.gumbel_softmax(h),
        "cuts": lambda: cuts.of_sample(h, 1, hard=True),
        "summary-scores": lambda: nn.summary_scores([(h, g, model.slope)], model.discriminator),
        "k-means": lambda: nn.own_centres(h, start, 100, 10),
    }
    return {name: with_gradient(forward) for name, forward in differentiable.items()} | {
        "adam": adam,
        "skip-gram": lambda: nn.skipgram(walks, n, rng, "cpu", **settings),
    }


@pytest.mark.parametrize(
    "name",
    [
        "product",
        "wide-product",
        "pair-scores",
        "aggregate",
        "attention",
        "dropout",
        "prelu",
        "gumbel-softmax",
        "cuts",
        "summary-scores",
        "k-means",
        "adam",
        "skip-gram",
    ],
)
@pytest.mark.parametrize("dataset", ["cora", "amazon-photo"])
def test_kernel(dataset, name, load, context, race, monkeypatch):
    if context.device != "cpu":
        pytest.skip("the kernels are for the CPU")
    work = operations(load(dataset).graph)[name]

    def switched(value):
        return lambda: (monkeypatch.setenv(SWITCH, value), work())

    race(switched("1"), {"plain torch": switched("0")}, rounds=5, seconds=0.03)
