"""Where a sparse matrix has its entries, and the other orders that its products need them in."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from torch import Tensor

from ._cpu.sparse import PACKED_WIDTH
from ._ops import sent

_PIECE = 64  # in a GPU kernel, the most entries that one warp adds up
_BAG = 256  # on a GPU, the most entries that one thread adds up

# Dense rows whose packed strip fits the first-level cache, and the second-level one.
_PANELS = [size // (4 * PACKED_WIDTH) for size in (24 * 2**10, 2**19)]
_WORTH_PACKING = 16  # times that each row, dense or sparse, is used within a panel


class Panel(NamedTuple):
    """A range of a matrix's columns, as a matrix of its own, and where its values come from."""

    cut: slice
    offsets: np.ndarray
    columns: np.ndarray
    places: np.ndarray


class Pattern:
    """Matrices that differ in their values alone share one, and so all that it has worked out."""

    def __init__(self, matrix: sp.csr_array, device: str) -> None:
        self.shape, self.device = matrix.shape, device
        self.offsets, self.columns = _indices(matrix)

    @cached_property
    def ends(self) -> Tensor:
        """Each entry's row, above its column."""
        rows = np.arange(self.shape[0]).repeat(np.diff(self.offsets))
        return sent(np.stack([rows, self.columns], dtype=np.int64), self.device)

    @cached_property
    def transposed(self) -> tuple["Pattern", Tensor]:
        """With the place that each of its entries has here."""
        turned = self._numbered().T.tocsr()
        return Pattern(turned, self.device), sent(turned.data, self.device)

    @cached_property
    def looped(self) -> tuple["Pattern", Tensor, Tensor]:
        """That of A + I, with the places in it of A's entries, and the values of I."""
        n, (rows, columns) = self.shape[0], self._numbered().tocoo().coords
        keys = np.r_[rows.astype(np.int64) * n + columns, np.arange(n) * (n + 1)]
        keys, places = np.unique(keys, return_inverse=True)
        rows, columns = np.divmod(keys, n)
        identity = (rows == columns).astype(np.float32)
        looped = sp.csr_array((identity, columns, rows.searchsorted(np.arange(n + 1))), self.shape)
        parts = (sent(part, self.device) for part in (places[: len(self.columns)], identity))
        return Pattern(looped, self.device), next(parts), next(parts)

    @cached_property
    def panels(self) -> list[Panel]:
        """Ranges of columns, or none if the matrix is too sparse to gain by them."""
        (rows, columns), entries = self.shape, len(self.columns)
        for size in _PANELS:
            count = -(-columns // size)
            if entries and entries >= _WORTH_PACKING * max(columns, rows * count):
                break
        else:
            return []
        numbered = self._numbered().tocsc()
        cuts = [slice(columns * i // count, columns * (i + 1) // count) for i in range(count)]
        parts = ((cut, numbered[:, cut].tocsr()) for cut in cuts)
        return [Panel(cut, *_indices(part), part.data) for cut, part in parts]

    @cached_property
    def bags(self) -> list[tuple[Tensor, Tensor]]:
        """Indices and offsets for `embedding_bag`, which adds a bag up one entry at a time.

        So a long row is cut into pieces, and each further level adds up the pieces of the last.
        """
        levels, indices, offsets = [], self.columns, self.offsets
        while (lengths := np.diff(offsets)).max(initial=0) > _BAG:
            pieces = -(-lengths // _BAG)
            firsts = np.r_[0, pieces.cumsum()]
            numbers = np.arange(firsts[-1])
            starts = (offsets[:-1] - _BAG * firsts[:-1]).repeat(pieces) + _BAG * numbers
            levels.append((indices, np.r_[starts, offsets[-1]]))
            indices, offsets = numbers, firsts
        return [
            (sent(indices, self.device), sent(offsets.astype(indices.dtype), self.device))
            for indices, offsets in [*levels, (indices, offsets)]
        ]

    @cached_property
    def device_columns(self) -> Tensor:
        return sent(self.columns, self.device)

    @cached_property
    def pieces(self) -> list[tuple[Tensor, int]]:
        """For the GPU: levels of (start, end, target), each with its count of partial sums.

        A short row is one piece, whose target is that row. The pieces of a long one have the
        targets −1, −2, ... among the partial sums, which the next level adds up in the same way.
        """
        levels, rows, offsets = [], np.arange(self.shape[0]), self.offsets.astype(np.int64)
        while len(rows):
            counts = np.maximum(1, -(-np.diff(offsets) // _PIECE))
            numbers = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
            starts = offsets[:-1].repeat(counts) + _PIECE * numbers
            ends = np.minimum(starts + _PIECE, offsets[1:].repeat(counts))
            is_partial = (counts > 1).repeat(counts)
            targets = np.where(is_partial, -is_partial.cumsum(), rows.repeat(counts))
            pieces = np.stack([starts, ends, targets], axis=1).astype(self.columns.dtype)
            levels.append((sent(pieces, self.device), int(is_partial.sum())))
            rows, offsets = rows[counts > 1], np.r_[0, counts[counts > 1].cumsum()]
        return levels

    def _numbered(self) -> sp.csr_array:
        numbers = np.arange(len(self.columns), dtype=self.columns.dtype)
        return sp.csr_array((numbers, self.columns, self.offsets), self.shape)


def _indices(matrix: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Writable, since torch has no read-only tensors and numba would compile for both kinds."""
    width = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
    offsets, columns = (np.require(x, width, ["C", "W"]) for x in (matrix.indptr, matrix.indices))
    return offsets, columns
