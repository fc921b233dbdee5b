"""Sampled ego-networks, as in GraphSAGE (Hamilton et al. 2017)."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp


def ego_nodes(
    adjacency: sp.csr_array, batch: int, fanouts: Sequence[int], rng: np.random.Generator
) -> np.ndarray:
    """The sorted nodes of `batch` ego-networks. Each level draws neighbours with replacement."""
    n = adjacency.shape[0]
    levels = [rng.choice(n, min(batch, n), replace=False)]
    for fanout in fanouts:
        first = adjacency.indptr[levels[-1]]
        degrees = adjacency.indptr[levels[-1] + 1] - first
        first, degrees = first[degrees > 0, None], degrees[degrees > 0, None]
        draws = rng.integers(degrees, size=(len(degrees), fanout))
        levels.append(adjacency.indices[first + draws].ravel())
    return np.unique(np.concatenate(levels))
