"""node2vec's second-order walks, with no table for each pair of edges."""

import numba
import numpy as np
import scipy.sparse as sp
from numpy import ndarray

_TRIES = 16


def biased_walks(
    adjacency: sp.csr_array,
    per_node: int,
    length: int,
    p: float,
    q: float,
    rng: np.random.Generator,
) -> ndarray:
    """A row per walk, padded with -1. An edge's weight is divided by p if it leads back, and by q
    if it leads to no neighbour of the previous node."""
    walks = np.full((per_node * adjacency.shape[0], length), -1, np.int32)
    walks[:, 0] = np.concatenate([rng.permutation(adjacency.shape[0]) for _ in range(per_node)])
    _extend(adjacency.indptr, adjacency.indices, adjacency.data, 1 / p, 1 / q, rng, walks)
    return walks


@numba.njit(cache=True)
def _extend(
    offsets: ndarray,
    targets: ndarray,
    weights: ndarray,
    back: float,
    away: float,
    rng: np.random.Generator,
    walks: ndarray,
) -> None:
    def bias(previous: int, node: int) -> float:
        near = targets[offsets[previous] : offsets[previous + 1]]
        place = np.searchsorted(near, node)
        is_near = place < len(near) and near[place] == node
        return back if node == previous else 1 if is_near else away

    def draw(sums: ndarray) -> int:
        return int(np.searchsorted(sums, rng.random() * sums[-1]))

    sums, largest = weights.copy(), max(back, away, 1)
    for node in range(len(offsets) - 1):
        first, last = offsets[node], offsets[node + 1]
        sums[first:last] = weights[first:last].cumsum()
    for walk in walks:
        for step in range(1, len(walk)):
            first, last = offsets[walk[step - 1]], offsets[walk[step - 1] + 1]
            if first == last:
                break
            for _ in range(_TRIES):  # by rejection, which needs no pass over a hub's edges
                walk[step] = targets[first + draw(sums[first:last])]
                if step == 1 or rng.random() * largest < bias(walk[step - 2], walk[step]):
                    break
            else:
                exact = weights[first:last].copy()
                for i in range(len(exact)):
                    exact[i] *= bias(walk[step - 2], targets[first + i])
                walk[step] = targets[first + draw(exact.cumsum())]
