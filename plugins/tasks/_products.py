"""Inner products in single precision, redone in double wherever rounding could change a rank."""

import numba
import numpy as np
import torch

from benchkit import nn

from ._neighbourhoods import RowScorer
from ._ranks import Queries

_MOST_WATCHED = 48  # held-out edges of a node; for more, redoing its whole row is quicker
_BLOCK = 256
_UNDERFLOW = 1e-30


def rank_preserving(left: np.ndarray, right: np.ndarray, queries: Queries) -> RowScorer:
    """Rows that put each held-out edge above, level with or below a rival as `products` does."""
    left, right = np.ascontiguousarray(left[queries.nodes]), np.require(right, None, ["C", "W"])
    columns = torch.from_numpy(np.ascontiguousarray(right.T, np.float32))
    # The usual bound on the error of a sum of products, with room for rounding both inputs.
    errors = (left.shape[1] + 4) * 2.0**-23 * _lengths(left) * _lengths(right).max() + _UNDERFLOW

    def rows(nodes: np.ndarray) -> np.ndarray:
        places = np.searchsorted(queries.nodes, nodes)
        own, wanted = left[places], queries.wanted[places]
        scores = nn.matmul(torch.from_numpy(own).float(), columns).numpy()
        offsets, targets = wanted.indptr.astype(int), wanted.indices.astype(int)
        _redo(scores, own, right, errors[places].astype(np.float32), offsets, targets)
        return scores

    return rows


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))


@numba.njit(cache=True)
def _redo(
    scores: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    errors: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
) -> None:
    for row in range(len(scores)):
        own = targets[offsets[row] : offsets[row + 1]]
        watched = np.array([_exact(left[row], right[target]) for target in own])
        for start in range(0, len(right), _BLOCK):
            block = scores[row, start : start + _BLOCK]
            if len(own) > _MOST_WATCHED or _any_near(block, watched, errors[row]):
                for place in range(len(block)):
                    if len(own) > _MOST_WATCHED or _is_near(block[place], watched, errors[row]):
                        block[place] = _exact(left[row], right[start + place])


@numba.njit(cache=True, fastmath={"reassoc", "contract"})
def _exact(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = 0.0
    for i in range(len(a)):
        total += np.float64(a[i]) * np.float64(b[i])
    return np.float32(total)


@numba.njit(cache=True)
def _any_near(block: np.ndarray, watched: np.ndarray, error: np.float32) -> bool:
    near = False
    for value in watched:
        for place in range(len(block)):  # without a branch, so that it is vectorised
            near |= abs(block[place] - value) <= error
    return near


@numba.njit(cache=True, inline="always")
def _is_near(score: np.float32, watched: np.ndarray, error: np.float32) -> bool:
    near = False
    for value in watched:
        near |= abs(score - value) <= error
    return near
