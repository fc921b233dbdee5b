"""Random walks."""

import numpy as np
from numba import prange
from numpy import ndarray, uint64

from .compiling import inlined, kernel, threaded

END = -1  # fills a walk after a node with no way out

_GROUP = 64  # walks that advance together, so that their waits for memory overlap


@kernel
def running_sums(offsets: ndarray, weights: ndarray) -> ndarray:
    """Cumulative weights that start again with each node, so that small ones are not lost."""
    sums = weights.copy()
    for node in range(len(offsets) - 1):
        for entry in range(offsets[node] + 1, offsets[node + 1]):
            sums[entry] += sums[entry - 1]
    return sums


@inlined
def _uniform(key: int, counter: int) -> float:
    """SplitMix64's output at `counter`: a step's draw does not depend on which thread takes it."""
    x = uint64(key) + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return float(np.int64((x ^ (x >> uint64(31))) >> uint64(11))) * 2.0**-53


@threaded
def extend(offsets: ndarray, targets: ndarray, sums: ndarray, key: int, walks: ndarray) -> None:
    """Fill each walk from its first node. `sums` is empty if all weights are equal."""
    count, length = walks.shape
    for group in prange((count + _GROUP - 1) // _GROUP):
        start = np.int64(group) * _GROUP
        for step in range(1, length):
            for w in range(start, min(start + _GROUP, count)):
                node = walks[w, step - 1]
                if node == END or offsets[node] == offsets[node + 1]:
                    walks[w, step] = END
                    continue
                first, last = offsets[node], offsets[node + 1]
                draw = _uniform(key, w * length + step)
                if len(sums):
                    choice = np.searchsorted(sums[first:last], draw * sums[last - 1])
                else:
                    choice = np.int64(draw * (last - first))
                walks[w, step] = targets[first + choice]


@kernel
def thinned(walks: ndarray, keep_chance: ndarray, draws: ndarray) -> ndarray:
    """The walks with some visits dropped, and the gaps closed."""
    out = np.full_like(walks, END)
    for w in range(len(walks)):
        kept = 0
        for step in range(walks.shape[1]):
            if walks[w, step] != END and draws[w, step] < keep_chance[walks[w, step]]:
                out[w, kept] = walks[w, step]
                kept += 1
    return out
