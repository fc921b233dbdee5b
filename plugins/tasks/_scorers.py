"""From vectors to scores of pairs."""

from typing import Literal

import numpy as np

import benchkit

from .._kept import Kept, once
from .._rows import scale_rows
from ._link_splits import Pairs
from ._neighbourhoods import RowScorer, popularity
from ._ranks import Queries

Scorer = Literal["cosine", "inner", "hadamard", "degree-0.1", "degree-0.3"]

_DEGREE_POWERS = {"degree-0.1": 0.1, "degree-0.3": 0.3}
_PROBE_EDGES = 10_000
_PROBE_C = 16.0
_MOST_CONVERTED = 2**24  # values that are kept in double precision, and not converted each time
_TARGETS_AT_ONCE = 2**9
_WIDEST_IN_SINGLE = 512  # wider vectors round so much that too many scores would be redone


def probe_edges(scorer: Scorer) -> int:
    return _PROBE_EDGES if scorer == "hadamard" else 0


def factors(
    vectors: np.ndarray,
    scorer: Scorer,
    graph: benchkit.Graph,
    train: Pairs | None,
    device: str,
    kept: Kept | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows for sources and for targets, whose inner product is a pair's score."""
    vectors = vectors if scorer == "inner" else scale_rows(vectors)
    if power := _DEGREE_POWERS.get(scorer):
        vectors = vectors * ((popularity(graph) + 1) ** power).astype(vectors.dtype)[:, None]
    if scorer != "hadamard":
        return vectors, vectors
    return vectors * once(kept, "weights", lambda: _weights(vectors, train, device)), vectors


def _weights(vectors: np.ndarray, train: Pairs | None, device: str) -> np.ndarray:
    from ._probe import log_odds

    assert train
    # Products of unit rows shrink as 1/√dim; undone, one C suits every width.
    products = vectors[train.nodes[:, 0]] * vectors[train.nodes[:, 1]] * vectors.shape[1] ** 0.5
    return log_odds(products, train.is_edge, _PROBE_C, device)


def for_ranking(left: np.ndarray, right: np.ndarray, queries: Queries) -> RowScorer:
    """It gives these queries the ranks that `products` would."""
    if right.size > _MOST_CONVERTED or right.shape[1] > _WIDEST_IN_SINGLE:
        return products(left, right)
    from ._products import rank_preserving

    return rank_preserving(left, right, queries)


def products(left: np.ndarray, right: np.ndarray) -> RowScorer:
    """Summed in double precision, and then rounded."""
    if right.size <= _MOST_CONVERTED:
        right = right.astype(np.float64)

    def rows(nodes: np.ndarray) -> np.ndarray:
        own, scores = left[nodes].astype(np.float64), np.empty((len(nodes), len(right)), np.float32)
        for start in range(0, len(right), _TARGETS_AT_ONCE):
            some = slice(start, start + _TARGETS_AT_ONCE)
            scores[:, some] = own @ right[some].astype(np.float64, copy=False).T
        return scores

    return rows
