"""Adjacency matrices as a graph holds them: built in little memory, checked once, and shared."""

import copy
from typing import Any

import numpy as np
import scipy.sparse as sp

from ._util.arguments import expecting
from ._util.errors import InputError

_SHIFT = 32  # an entry's row and column make one number, which sorts as CSR does
_ENTRIES_AT_ONCE = 2**18


def checked(matrix: Any, directed: bool) -> sp.csr_array:
    """An adjacency that was checked before shares its arrays, which nobody can change."""
    symmetric, *arrays = getattr(matrix, "_checked", [False])
    shared = arrays and all(
        then is now and not now.flags.writeable
        for then, now in zip(arrays, arrays_of(matrix), strict=True)
    )
    if shared and (symmetric or directed) and matrix.shape[0] == matrix.shape[1]:
        return copy.copy(matrix)
    return _marked(_simple(matrix, directed), directed)


def entry_numbers(pairs: np.ndarray, directed: bool) -> np.ndarray:
    """For rows of (source, target), sorted. Unless `directed`, each pair counts both ways."""
    ways = [pairs] if directed else [pairs, pairs[:, ::-1]]
    numbers = np.empty((len(ways), len(pairs)), np.int64)
    for own, way in zip(numbers, ways, strict=True):
        own[:] = way[:, 0]
        own <<= _SHIFT
        own |= way[:, 1]
    numbers.ravel().sort()
    return numbers.ravel()


def unweighted(numbers: np.ndarray, n: int, directed: bool) -> sp.csr_array:
    """Weight 1 for each distinct one of these `entry_numbers` but loops. They are overwritten."""
    columns, degrees = np.empty(len(numbers), np.int32), np.zeros(n, np.int64)
    count = 0
    for start in range(0, len(numbers), _ENTRIES_AT_ONCE):
        piece = numbers[start : start + _ENTRIES_AT_ONCE]
        row, column = piece >> _SHIFT, piece.astype(np.int32)
        is_new = np.diff(piece, prepend=numbers[start - 1] if start else -1) != 0
        kept = is_new & (row != column)
        found = np.bincount(row[kept] - row[0])
        degrees[row[0] : row[0] + len(found)] += found
        columns[count : (count := count + int(found.sum()))] = column[kept]
    weights = numbers[:count].view(np.float64)  # in their place, which halves the memory needed
    weights.fill(1)
    return _from_arrays(weights, columns[:count], np.append(0, degrees.cumsum()), directed)


def without(adjacency: sp.csr_array, pairs: np.ndarray, directed: bool) -> sp.csr_array:
    """Less any entries between the two nodes of these pairs, in either direction."""
    offsets, gone = adjacency.indptr, entry_numbers(pairs, directed=False)
    numbers = np.repeat(np.arange(adjacency.shape[0], dtype=np.int64) << _SHIFT, np.diff(offsets))
    numbers |= adjacency.indices
    places = numbers.searchsorted(gone)
    places = places[places < len(numbers)]
    kept = np.ones(len(numbers), bool)
    kept[places[numbers[places] == gone[: len(places)]]] = False
    del numbers, places, gone
    offsets = offsets - np.flatnonzero(~kept).searchsorted(offsets)
    return _from_arrays(adjacency.data[kept], adjacency.indices[kept], offsets, directed)


def arrays_of(matrix: Any) -> list[np.ndarray]:
    return [matrix.data, matrix.indices, matrix.indptr] if sp.issparse(matrix) else [matrix]


def read_only(matrix: Any, what: str) -> Any:
    if sp.issparse(matrix):
        matrix.sum_duplicates()
        # One index width whatever the source, so that equal graphs hash alike.
        width = _index_type(max(matrix.nnz, *matrix.shape))
        matrix.indices, matrix.indptr = sp.safely_cast_index_arrays(matrix, width)
    values, *_ = arrays = arrays_of(matrix)
    if not np.isfinite([values.min(initial=0), values.max(initial=0)]).all():
        raise InputError(f"{what} must be finite, but some are NaN or infinite")
    for array in arrays:
        array.flags.writeable = False
    return matrix


def _index_type(largest: int) -> type:
    return np.int32 if largest < 2**31 else np.int64


def _from_arrays(
    weights: np.ndarray, columns: np.ndarray, offsets: np.ndarray, directed: bool
) -> sp.csr_array:
    n, offsets = len(offsets) - 1, offsets.astype(_index_type(len(columns)))
    return _marked(sp.csr_array((weights, columns, offsets), shape=(n, n)), directed)


def _marked(adjacency: sp.csr_array, directed: bool) -> sp.csr_array:
    adjacency._checked = not directed, *arrays_of(read_only(adjacency, "edge weights"))
    return adjacency


def _simple(matrix: Any, directed: bool) -> sp.csr_array:
    with expecting(f"an adjacency must be a matrix, not {type(matrix).__name__}"):
        adjacency = sp.csr_array(matrix, dtype=np.float64, copy=True)
    if adjacency.shape[0] != adjacency.shape[-1] or adjacency.ndim != 2:
        raise InputError(f"an adjacency matrix must be square, not {adjacency.shape}")
    adjacency.sum_duplicates()
    nodes = np.arange(adjacency.shape[0], dtype=adjacency.indices.dtype)
    adjacency.data[np.repeat(nodes, np.diff(adjacency.indptr)) == adjacency.indices] = 0
    adjacency.eliminate_zeros()
    if directed:
        return adjacency
    reverse = adjacency.T.tocsr()
    if all(map(np.array_equal, arrays_of(adjacency), arrays_of(reverse))):
        return adjacency
    both_ways = adjacency.astype(bool).multiply(reverse.astype(bool))
    total = adjacency + reverse
    del adjacency, reverse
    return sp.csr_array(total - total.multiply(both_ways) / 2 if both_ways.nnz else total)


def edge_count(adjacency: sp.csr_array, directed: bool) -> int:
    """An undirected edge is stored both ways, and counts once."""
    return int(adjacency.nnz) // (1 if directed else 2)
