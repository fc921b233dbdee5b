"""What can be said of a node from its neighbours, without training."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp

import benchkit
from benchkit import nn

_PATHS_AT_ONCE = 2**22
_ENTRIES_AT_ONCE, _ENTRIES_FOR_A_ROW = 2**21, 16
_NO_EVIDENCE = 1e-6  # the weight of the average label, which is all that a node far from any has


def averaging(adjacency: sp.csr_array) -> sp.csr_array:
    """The operator that takes the weighted mean over each node's neighbours."""
    totals = abs(adjacency).sum(axis=1)
    return sp.csr_array(sp.diags_array(1 / np.where(totals, totals, 1)) @ adjacency, dtype="f")


def kinds_of_edge(weights: sp.csr_array, signed: bool, directed: bool) -> list[sp.csr_array]:
    """Positive and negative, out and in, as sizes. None if all edges are of one kind."""
    if not (signed or directed):
        return []
    kinds = [weights.maximum(0), (-weights).maximum(0)] if signed else [weights]
    return [sp.csr_array(kind) for kind in kinds + [kind.T for kind in kinds if directed]]


def neighbour_means(
    adjacency: sp.csr_array, values: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """`averaging(adjacency) @ values` in blocks of rows, without a copy of the whole graph."""
    work = adjacency.indptr + np.arange(len(adjacency.indptr)) * _ENTRIES_FOR_A_ROW
    if work[-1] <= _ENTRIES_AT_ONCE:  # SciPy is as quick while the values fit the cache
        yield slice(None), averaging(adjacency) @ values
        return
    import torch

    starts = work.searchsorted(np.arange(0, work[-1], _ENTRIES_AT_ONCE))
    for start, end in pairwise(np.unique([*starts, adjacency.shape[0]]).tolist()):
        block = adjacency[start:end].copy()
        totals = abs(block).sum(axis=1)
        block.data /= np.where(totals, totals, 1).repeat(np.diff(block.indptr))
        yield slice(start, end), (nn.SparseMatrix(block, "cpu") @ torch.from_numpy(values)).numpy()


def hops(adjacency: sp.csr_array, features: Any, steps: int) -> list[np.ndarray]:
    """The features, their means over the neighbours, the means of those, and so on."""
    mean = averaging(adjacency)
    found = [features.toarray() if sp.issparse(features) else features]
    for _ in range(steps):
        found.append(mean @ found[-1])
    return found


def leading_axes(matrix: Any, count: int) -> np.ndarray:
    """Columns that project the rows onto so many dimensions, or all that they have."""
    from sklearn.utils.extmath import randomized_svd

    if matrix.shape[1] <= count:
        return np.eye(matrix.shape[1], dtype=np.float32)
    return randomized_svd(matrix, count, n_iter=4, random_state=0)[2].T


def degree_profile(graph: benchkit.Graph) -> np.ndarray:
    """The logarithms of eight counts. Only the last two go by weights and direction."""
    pattern = graph.adjacency != 0
    linked = (pattern + pattern.T).astype(np.float32)
    degrees, triangles = linked.sum(axis=1), _triangles(linked)
    theirs, some = degrees[linked.indices], degrees > 0
    extremes = np.zeros((2, graph.num_nodes))
    for row, extreme in zip(extremes, (np.minimum, np.maximum), strict=True):
        row[some] = extreme.reduceat(theirs, linked.indptr[:-1][some])
    closed = 2 * triangles / (degrees * (degrees - 1)).clip(min=1)
    around = linked @ degrees / degrees.clip(min=1)
    received, sent = abs(graph.adjacency).sum(axis=0), pattern.sum(axis=1)
    counts = [degrees, around, *extremes, triangles, closed, received, sent]
    return np.log1p(np.column_stack(counts)).astype(np.float32)


def sign_profile(graph: benchkit.Graph) -> np.ndarray:
    """The logarithms of the positive and the negative weight that each node receives and sends."""
    sides = graph.adjacency.maximum(0), (-graph.adjacency).maximum(0)
    sums = [side.sum(axis=axis) for side in sides for axis in (0, 1)]
    return np.log1p(np.column_stack(sums)).astype(np.float32)


def _triangles(linked: sp.csr_array) -> np.ndarray:
    """With each edge led to its busier end, a hub starts no paths (Schank and Wagner 2005)."""
    order = np.argsort(np.diff(linked.indptr), kind="stable")
    up = sp.triu(linked[order][:, order], format="csr")
    found = np.zeros(len(order))
    for first, counts_far_end in (up, True), (up.T.tocsr(), False):
        paths = (first @ np.diff(up.indptr).astype(float)).cumsum() // _PATHS_AT_ONCE
        for rows in np.split(np.arange(len(order)), np.flatnonzero(np.diff(paths)) + 1):
            closing = (first[rows] @ up) * up[rows]
            found[rows] += closing.sum(axis=1)
            if counts_far_end:
                found += closing.sum(axis=0)
    return found[np.argsort(order)]


def spreading(adjacency: sp.csr_array) -> sp.csr_array:
    """D^-½ A D^-½, of the edges of positive weight."""
    positive = adjacency.maximum(0)
    degrees = positive.sum(axis=1)
    scale = sp.diags_array(np.where(degrees, degrees, 1) ** -0.5)
    return sp.csr_array(scale @ positive @ scale, dtype="f")


def spread_labels(
    step: sp.csr_array, nodes: np.ndarray, labels: np.ndarray, alpha: float, steps: int
) -> np.ndarray:
    """For every node, a mean of the `labels` of those `nodes`, weighted by what reaches it."""
    start = np.zeros((step.shape[0], labels.shape[1] + 1), np.float32)
    start[nodes] = np.column_stack([labels, np.ones(len(nodes))])
    reached = start
    for _ in range(steps):
        reached = alpha * (step @ reached) + (1 - alpha) * start
    prior = labels.mean(axis=0) if len(nodes) else 0
    return (reached[:, :-1] + _NO_EVIDENCE * prior) / (reached[:, -1:] + _NO_EVIDENCE)


def as_scores(shares: np.ndarray, labels: benchkit.Labels) -> np.ndarray:
    """From probabilities to the logits that a task expects. Numbers stay as they are."""
    if labels.numeric:
        return shares
    shares = shares.astype(float).clip(1e-9, 1 - 1e-9)
    return np.log(shares if labels.exclusive else shares / (1 - shares))
