"""Sums over the neighbours that two nodes share, in the time of the shorter of their two rows."""

import numba
import numpy as np
import scipy.sparse as sp


def sums_over_shared(
    linked: sp.csr_array, worth: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """For each pair (a, b), the sum of `worth` over the columns that both rows have."""
    degrees = np.diff(linked.indptr)
    larger, smaller = np.where(degrees[a] < degrees[b], [b, a], [a, b]).astype(np.int64)
    order, sums = np.argsort(larger), np.empty(len(a))
    sums[order] = _sums(linked.indptr, linked.indices, worth, larger[order], smaller[order])
    return sums


@numba.njit(cache=True)
def _sums(
    offsets: np.ndarray,
    columns: np.ndarray,
    worth: np.ndarray,
    larger: np.ndarray,
    smaller: np.ndarray,
) -> np.ndarray:
    """A hub's row is marked once, for all its pairs."""
    marked_by, sums = np.full(len(worth), -1), np.zeros(len(larger))
    for pair in range(len(larger)):
        hub, other, total = larger[pair], smaller[pair], 0.0
        if pair == 0 or hub != larger[pair - 1]:
            marked_by[columns[offsets[hub] : offsets[hub + 1]]] = hub
        for node in columns[offsets[other] : offsets[other + 1]]:
            total += worth[node] if marked_by[node] == hub else 0.0
        sums[pair] = total
    return sums
