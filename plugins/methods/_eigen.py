"""The largest eigenpairs of a sparse symmetric matrix, repeated eigenvalues included."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from ._subspace import iterate

_Pairs = tuple[np.ndarray, np.ndarray]
_NOISE = 1e-10


def top_eigenpairs(
    matrix: sp.csr_array,
    rank_one: np.ndarray,
    count: int,
    tolerance: float,
    rng: np.random.Generator,
    device: str,
) -> _Pairs:
    """Of matrix + vvᵀ, where v is `rank_one`; largest first, each vector's peak positive."""

    def solve(block: sp.csr_array, v: np.ndarray, wanted: int) -> _Pairs:
        if len(v) > 2 * wanted + 32:
            values, vectors = iterate(block, v, wanted, tolerance, rng, device)
        else:  # the dense matrix is hardly larger than the answer
            values, vectors = np.linalg.eigh(block.toarray() + np.outer(v, v))
        order = np.argsort(-values, kind="stable")[:wanted]
        return values[order], vectors[:, order]

    if rank_one.any():
        values, vectors = solve(matrix, rank_one, count)
    else:
        values, vectors = _by_component(matrix, count, tolerance, solve)
    peaks = vectors[np.abs(vectors).argmax(axis=0), np.arange(count)]
    # Rounding noise is zeroed, or tasks that scale rows would blow it up to unit length.
    return values, np.where(np.abs(vectors) > _NOISE, vectors * np.sign(peaks), 0)


def _by_component(
    matrix: sp.csr_array, count: int, tolerance: float, solve: Callable[..., _Pairs]
) -> _Pairs:
    """So that each vector is exactly zero outside one component, whatever eigenvalues repeat."""
    _, component = connected_components(matrix, directed=False)
    sizes = np.bincount(component)
    nodes, ends = np.argsort(component, kind="stable"), np.cumsum(sizes)
    grouped = matrix[nodes][:, nodes]
    found = []
    for index in np.argsort(-sizes, kind="stable"):
        size = sizes[index]
        span = slice(ends[index] - size, ends[index])
        values, vectors = solve(grouped[span, span], np.zeros(size), min(count, size))
        found += [(x, nodes[span], vector) for x, vector in zip(values, vectors.T, strict=True)]
    # The sort is stable, so ties go to the larger component and not to rounding noise.
    top = max(pair[0] for pair in found) or 1
    found.sort(key=lambda pair: round((top - pair[0]) / top / min(tolerance, 1e-5)))
    vectors = np.zeros((matrix.shape[0], count), np.float32)
    for column, (_, members, vector) in enumerate(found[:count]):
        vectors[members, column] = vector
    return np.array([value for value, _, _ in found[:count]]), vectors
