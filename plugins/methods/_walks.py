"""Compiled random walks."""

import numba
import numpy as np
import scipy.sparse as sp

END = -1  # fills a walk after a node with no way out


def random_walks(
    adjacency: sp.csr_array, per_node: int, length: int, rng: np.random.Generator
) -> np.ndarray:
    """A row per walk. Each step follows an edge with probability proportional to its weight."""
    n = adjacency.shape[0]
    walks = np.full((per_node * n, length), END, dtype=np.int32)
    walks[:, 0] = np.concatenate([rng.permutation(n) for _ in range(per_node)])
    _walk(adjacency.indptr, adjacency.indices, adjacency.data, walks, rng)
    return walks


@numba.njit(cache=True, nogil=True)
def _walk(
    offsets: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    walks: np.ndarray,
    rng: np.random.Generator,
) -> None:
    running = np.empty(len(weights))
    for node in range(len(offsets) - 1):
        first, last = offsets[node], offsets[node + 1]
        running[first:last] = np.cumsum(weights[first:last])
    for walk in walks:
        for step in range(1, len(walk)):
            first, last = offsets[walk[step - 1]], offsets[walk[step - 1] + 1]
            if first == last:
                break
            draw = rng.random() * running[last - 1]
            walk[step] = targets[first + np.searchsorted(running[first:last], draw)]
