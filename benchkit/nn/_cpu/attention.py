"""The softmax, over each node's incoming edges, of LeakyReLU(score of source + score of target).

Scores are (nodes, heads), and the result is (edges, heads).
"""

from typing import Any

import numpy as np
from numpy import float32, ndarray

from .compiling import inlined, kernel
from .elementary import LOG2_E, exp2
from .simd import LANES, filled, lanes, load, maximum, store, where_positive, zeros

SLOPE = 0.2

_WIDE = 4 * LANES


@kernel
def softmax(edges: ndarray, mask: ndarray, source: ndarray, target: ndarray, out: ndarray) -> None:
    """`mask` is added to each edge's logit: 0, or -∞ for an edge that is left out."""
    # Vectors that divide the heads, since a load must wait long for a store of a partial one.
    if out.shape[1] % 4:
        _softmax(zeros(1), edges, mask, source, target, out)
    else:
        _softmax(zeros(4), edges, mask, source, target, out)


@inlined
def _softmax(
    zero: Any, edges: ndarray, mask: ndarray, source: ndarray, target: ndarray, out: ndarray
) -> None:
    top, sums = np.full(target.shape, -np.inf, float32), np.zeros(target.shape, float32)
    groups, count = range(0, out.shape[1], lanes(zero)), np.uint64(len(out))
    for h in groups:
        for e in range(count):
            j = edges[1, e]
            raw = load(source, edges[0, e], h, zero) + load(target, j, h, zero)
            logit = store(out, e, h, where_positive(raw, raw, raw * SLOPE) + mask[e])
            store(top, j, h, maximum(logit, load(top, j, h, zero)))
        for e in range(count):
            store(out, e, h, load(out, e, h, zero) - load(top, edges[1, e], h, zero))
    flat = out.reshape(1, out.size)
    for k in range(0, out.size, _WIDE):
        store(flat, 0, k, exp2(load(flat, 0, k, zeros(_WIDE)) * LOG2_E))
    for h in groups:
        for e in range(count):
            store(sums, edges[1, e], h, load(sums, edges[1, e], h, zero) + load(out, e, h, zero))
        for e in range(count):
            store(out, e, h, load(out, e, h, zero) / load(sums, edges[1, e], h, filled(zero, 1)))


@kernel
def backward(
    edges: ndarray, source: ndarray, target: ndarray, p: ndarray, grad: ndarray, out: Any
) -> None:
    """Adds the gradients for the source's and the target's scores to out[0] and out[1]."""
    if p.shape[1] % 4:
        _backward(zeros(1), edges, source, target, p, grad, out)
    else:
        _backward(zeros(4), edges, source, target, p, grad, out)


@inlined
def _backward(
    zero: Any, edges: ndarray, source: ndarray, target: ndarray, p: ndarray, grad: ndarray, out: Any
) -> None:
    means, (grad_source, grad_target) = np.zeros(target.shape, float32), out
    for h in range(0, p.shape[1], lanes(zero)):
        for e in range(np.uint64(len(p))):
            j = edges[1, e]
            store(
                means, j, h, load(means, j, h, zero) + load(p, e, h, zero) * load(grad, e, h, zero)
            )
        for e in range(np.uint64(len(p))):
            i, j = edges[0, e], edges[1, e]
            g = load(p, e, h, zero) * (load(grad, e, h, zero) - load(means, j, h, zero))
            g = where_positive(load(source, i, h, zero) + load(target, j, h, zero), g, g * SLOPE)
            store(grad_source, i, h, load(grad_source, i, h, zero) + g)
            store(grad_target, j, h, load(grad_target, j, h, zero) + g)
