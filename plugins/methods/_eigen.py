"""The largest eigenpairs of a sparse symmetric matrix, repeated eigenvalues included."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

_Pairs = tuple[np.ndarray, np.ndarray]
_TOLERANCE = 1e-8
_TIE = 1e-6  # eigenvalues closer than this share of the largest are equally good


def top_eigenpairs(
    matrix: sp.csr_array, rank_one: np.ndarray, count: int, rng: np.random.Generator
) -> _Pairs:
    """Of matrix + vvᵀ, where v is `rank_one`; largest first, each vector's peak positive."""
    if rank_one.any():
        values, vectors = _solve(matrix, rank_one, count, rng)
    else:
        values, vectors = _solve_by_component(matrix, count, rng)
    peaks = vectors[np.abs(vectors).argmax(axis=0), np.arange(count)]
    # Rounding noise is zeroed, or tasks that scale rows would blow it up to unit length.
    return values, np.where(np.abs(vectors) > _TOLERANCE / 100, vectors * np.sign(peaks), 0)


def _solve_by_component(matrix: sp.csr_array, count: int, rng: np.random.Generator) -> _Pairs:
    """Components can share an eigenvalue hundreds of times, which stalls Lanczos iteration."""
    _, component = connected_components(matrix, directed=False)
    sizes = np.bincount(component)
    members = np.split(np.argsort(component, kind="stable"), np.cumsum(sizes)[:-1])
    found = []
    for nodes in sorted(members, key=len, reverse=True):
        block = matrix[nodes][:, nodes]
        values, vectors = _solve(block, np.zeros(len(nodes)), min(count, len(nodes)), rng)
        found += [(value, nodes, vector) for value, vector in zip(values, vectors.T, strict=True)]
    # The sort is stable, so ties go to the larger component and not to rounding noise.
    top = max(pair[0] for pair in found) or 1
    found.sort(key=lambda pair: -round(pair[0] / top, 9))
    vectors = np.zeros((matrix.shape[0], count))
    for column, (_, nodes, vector) in enumerate(found[:count]):
        vectors[nodes, column] = vector
    return np.array([value for value, _, _ in found[:count]]), vectors


def _solve(matrix: sp.csr_array, v: np.ndarray, count: int, rng: np.random.Generator) -> _Pairs:
    n = matrix.shape[0]
    if n <= 2 * count + 32:  # then the dense matrix is hardly larger than the answer
        return _largest(*np.linalg.eigh(matrix.toarray() + np.outer(v, v)), count)

    def lanczos(wanted: int, known: np.ndarray, lowered_by: np.ndarray) -> _Pairs:
        def times(x: np.ndarray) -> np.ndarray:
            return matrix @ x + v * (v @ x) - known @ (lowered_by * (x @ known))

        operator = LinearOperator((n, n), times, dtype=np.float64)
        basis = min(n, 2 * wanted + 32)
        return eigsh(operator, wanted, which="LA", ncv=basis, tol=_TOLERANCE, rng=rng)

    values, vectors = _largest(*lanczos(count, np.empty((n, 0)), np.empty(0)), count)
    # Lanczos can miss copies of a repeated eigenvalue: move those found down, and look again.
    while True:
        value, vector = lanczos(1, vectors, values - values[-1] + values[0])
        if value[0] <= values[-1] + _TIE * values[0]:
            return values, vectors
        values, vectors = _largest(np.append(values, value), np.hstack([vectors, vector]), count)


def _largest(values: np.ndarray, vectors: np.ndarray, count: int) -> _Pairs:
    order = np.argsort(-values, kind="stable")[:count]
    return values[order], vectors[:, order]
