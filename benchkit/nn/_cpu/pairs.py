"""Inner products of pairs of rows, and weighted sums along pairs.

With several heads, the vector of node i in head h is row i · heads + h. A strip of columns at a
time, since a loop along each short row would cost more than its arithmetic.
"""

from typing import Any

import numpy as np
from numba import prange
from numpy import ndarray

from .compiling import inlined, share, threaded
from .simd import LANES, lanes, load, prefetch, store, total, zeros

_NARROW, _HALF, _WIDE = 8, 2 * LANES, 4 * LANES
_AHEAD = 12  # pairs, for which a single head's rows are fetched early


@threaded
def scores(
    x: ndarray, y: ndarray, first: ndarray, second: ndarray, out: ndarray, parts: int
) -> None:
    """`out` is (pairs, heads)."""
    for part in prange(parts):
        mine = share(len(out), part, parts)
        for k in range(0, x.shape[1], _WIDE):
            if x.shape[1] - k > _HALF:
                _scores(zeros(_WIDE), x, y, first, second, out, mine, k)
            elif x.shape[1] - k > LANES:
                _scores(zeros(_HALF), x, y, first, second, out, mine, k)
            elif x.shape[1] - k > _NARROW:
                _scores(zeros(LANES), x, y, first, second, out, mine, k)
            else:
                _scores(zeros(_NARROW), x, y, first, second, out, mine, k)


@inlined
def _scores(
    zero: Any,
    x: ndarray,
    y: ndarray,
    first: ndarray,
    second: ndarray,
    out: ndarray,
    mine: range,
    k: int,
) -> None:
    heads = np.uint64(out.shape[1])
    for pair in range(np.uint64(mine.start), np.uint64(mine.stop)):
        if pair + _AHEAD < mine.stop and heads == 1:
            _fetch(zero, x, first[pair + np.uint64(_AHEAD)], k)
            _fetch(zero, y, second[pair + np.uint64(_AHEAD)], k)
        i, j = np.uint64(first[pair]) * heads, np.uint64(second[pair]) * heads
        for h in range(heads):
            score = total(load(x, i + h, k, zero) * load(y, j + h, k, zero))
            out[pair, h] = out[pair, h] + score if k else score


@inlined
def _fetch(zero: Any, x: ndarray, row: int, k: int) -> None:
    for line in range(0, lanes(zero), 16):
        prefetch(x, row, k + line)


@threaded
def add(
    x: ndarray, out: ndarray, weights: ndarray, sources: ndarray, targets: ndarray, parts: int
) -> None:
    """out[target] += weight · x[source]. Each thread has its own targets."""
    for part in prange(parts):
        mine = share(len(out) // weights.shape[1], part, parts)
        for k in range(0, x.shape[1], _WIDE):
            if x.shape[1] - k > _HALF:
                _add(zeros(_WIDE), x, out, weights, sources, targets, mine, k)
            elif x.shape[1] - k > LANES:
                _add(zeros(_HALF), x, out, weights, sources, targets, mine, k)
            elif x.shape[1] - k > _NARROW:
                _add(zeros(LANES), x, out, weights, sources, targets, mine, k)
            else:
                _add(zeros(_NARROW), x, out, weights, sources, targets, mine, k)


@inlined
def _add(
    zero: Any,
    x: ndarray,
    out: ndarray,
    weights: ndarray,
    sources: ndarray,
    targets: ndarray,
    mine: range,
    k: int,
) -> None:
    count, heads = np.uint64(len(weights)), np.uint64(weights.shape[1])
    for pair in range(count):
        if pair + _AHEAD < count and heads == 1:
            _fetch(zero, x, sources[pair + np.uint64(_AHEAD)], k)
            _fetch(zero, out, targets[pair + np.uint64(_AHEAD)], k)
        if mine.start <= targets[pair] < mine.stop:
            i, j = np.uint64(sources[pair]) * heads, np.uint64(targets[pair]) * heads
            for h in range(heads):
                store(
                    out,
                    j + h,
                    k,
                    load(out, j + h, k, zero) + load(x, i + h, k, zero) * weights[pair, h],
                )
