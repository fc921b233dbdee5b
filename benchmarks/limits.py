"""The time that an epoch's arithmetic and its memory traffic need, at rates measured here."""

import timeit

import numpy as np
import scipy.sparse as sp
import torch

_FLOPS_OF_EXP = 24  # a dozen vector instructions, each of which could have done two
_FLOPS_OF_GUMBEL = 90  # a hash, a logarithm, an exponential and two divisions
_KMEANS_PRODUCTS = 2 * 11 + 6  # eleven steps, rμ, and the gradient
# How often a nodes × dim matrix has to be written or read.
_PASSES = {"dmc": 11, "dgi": 18, "gic": 28}
_ADAM_PASSES = 9


def epoch_limits(method, graph):
    """In milliseconds. The two can overlap, so the larger is the limit."""
    n, dim = graph.num_nodes, method.dim
    views = 1 if method.name == "dmc" else 2
    features, edges = graph.features, graph.adjacency.nnz + n
    stored = features.nnz if sp.issparse(features) else features.size
    if sp.issparse(features):
        gathered = 2 * dim * (stored + views * edges)
        flops = 2 * gathered
    else:  # one view needs no sparse product at all, since ÂX is constant
        gathered = 0 if views == 1 else 2 * dim * views * edges
        flops = 2 * gathered + 4 * dim * stored
    if method.name == "dmc":
        flops += _FLOPS_OF_GUMBEL * n * dim
    if method.name == "gic":
        flops += n * method.clusters * (2 * _KMEANS_PRODUCTS * dim + 11 * _FLOPS_OF_EXP)
    streamed = dim * (_PASSES[method.name] * n + _ADAM_PASSES * features.shape[1])

    square, cached = torch.rand(768, 768), np.ones((2, 2**14), np.float32)
    source, target = torch.rand(2, n, dim)
    a_flop = _fastest(lambda: square @ square) / (2 * 768**3)
    a_gather = _fastest(lambda: cached[0] @ cached[1], 100) / cached.size
    a_stream = _fastest(lambda: target.copy_(source)) / (2 * n * dim)
    return {
        "arithmetic ms": 1e3 * flops * a_flop,
        "memory ms": 1e3 * (gathered * a_gather + streamed * a_stream),
    }


def _fastest(work, calls=1):
    return min(timeit.repeat(work, number=calls, repeat=20)) / calls
