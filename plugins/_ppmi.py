"""Positive pointwise mutual information of words that stand near each other."""

import numpy as np
import scipy.sparse as sp

_PAIRS_AT_ONCE = 2**22


def ppmi(sequences: np.ndarray, n: int, window: int) -> sp.csr_array:
    """max(log(#(w,c) · total / (#w · #c)), 0), for rows of words below n, padded with -1."""
    counts = sp.csr_array((n, n), dtype=np.float64)
    gaps = range(1, min(window, sequences.shape[1] - 1) + 1)
    for rows in np.array_split(sequences, -(-sequences.size * len(gaps) // _PAIRS_AT_ONCE)):
        left = np.concatenate([rows[:, :-gap].ravel() for gap in gaps])
        right = np.concatenate([rows[:, gap:].ravel() for gap in gaps])
        real = right >= 0
        counts += sp.csr_array((np.ones(real.sum()), (left[real], right[real])), shape=(n, n))
    counts = counts + counts.T
    totals = counts.sum(axis=1)
    counts.data *= totals.sum() / totals.repeat(np.diff(counts.indptr))
    counts.data /= totals[counts.indices]
    # Rounded, so that (w, c) and (c, w), and all machines' logarithms, agree to the last bit.
    counts.data = np.log(counts.data).clip(min=0).round(6)
    counts.eliminate_zeros()
    return counts
