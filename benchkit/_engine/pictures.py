"""A sample of an embedding in two dimensions, for the report to draw."""

import numpy as np

from ..dataset import Data

_MOST_NODES = 500
_GRID = 200  # positions to an axis


def sample_of(num_nodes: int) -> np.ndarray:
    """The same nodes for every method."""
    size = min(num_nodes, _MOST_NODES)
    return np.sort(np.random.default_rng(0).choice(num_nodes, size, replace=False))


def project(vectors: np.ndarray) -> list[list[int]]:
    """The x and the y of the sample: the first two principal components of its unit rows."""
    from scipy.linalg import eigh

    if min(vectors.shape) < 2:
        return []
    rows = vectors[sample_of(len(vectors))].astype(float)
    rows /= abs(rows).max() or 1
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-100)
    rows -= rows.mean(axis=0)
    wide = rows.shape[1] > len(rows)
    gram = rows @ rows.T if wide else rows.T @ rows
    _, axes = eigh(gram, subset_by_index=[len(gram) - 2, len(gram) - 1])
    points = (gram @ axes if wide else rows @ axes).T[::-1]
    spread = np.ptp(points, axis=1, keepdims=True).clip(min=1e-9)
    return (
        np.rint((points - points.min(axis=1, keepdims=True)) / spread * _GRID).astype(int).tolist()
    )


def classes_of(data: Data) -> list[int]:
    """Of the sample: each node's first class, or -1. They only colour the picture."""
    nodes = sample_of(data.graph.num_nodes)
    if data.labels is None:
        return [-1] * len(nodes)
    labels = data.labels[nodes]
    first = np.where(labels.any(axis=1), labels.argmax(axis=1), -1) if labels.ndim == 2 else labels
    return first.astype(int).tolist()
