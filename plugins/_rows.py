"""Row scaling, shared by methods and tasks."""

from typing import Any, Literal

import numpy as np
import scipy.sparse as sp

Norm = Literal["l1", "l2", "none"]


def scale_rows(matrix: Any, norm: Norm = "l2") -> Any:
    """Give each row unit length, however short it was; zero rows stay zero. Sparse stays sparse."""
    if norm == "none":
        return matrix
    if sp.issparse(matrix):
        wide = matrix.astype(np.float64)
        lengths = abs(wide).sum(axis=1) if norm == "l1" else np.sqrt(wide.power(2).sum(axis=1))
        return (sp.diags_array(1 / np.where(lengths, lengths, 1)) @ wide).astype(np.float32)
    # Dividing by the largest entry first keeps the squares from underflowing or overflowing.
    peaks = np.abs(matrix).max(axis=1, keepdims=True)
    matrix = matrix / np.where(peaks, peaks, 1)
    lengths = np.linalg.norm(matrix, ord=1 if norm == "l1" else 2, axis=1, keepdims=True)
    return matrix / np.where(lengths, lengths, 1)
