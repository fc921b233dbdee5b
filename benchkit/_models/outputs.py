"""Checks of what a method or its model returns."""

from typing import Any

import numpy as np

from .._util.errors import InputError
from ..graph import Graph
from ..method import Embedding, Labels, Method


def checked_output(
    output: Any, method: Method, graph: Graph, labels: Labels | None = None
) -> Embedding:
    """A copy, since a checkpoint's array may go on being trained."""
    embedding = output if isinstance(output, Embedding) else Embedding(output)
    vectors = np.array(embedding.vectors, order="C")
    if vectors.dtype.kind not in "biuf":
        kind = type(embedding.vectors).__name__
        raise InputError(f"{method.name} returned {kind}, not a NumPy array of real numbers")
    dim = labels.train_flags.shape[1] if labels else getattr(method, "dim", None)
    width = dim if isinstance(dim, int) else vectors.shape[1] if vectors.ndim == 2 else 0
    if vectors.shape != (graph.num_nodes, width) or not width:
        raise InputError(
            f"{method.name} returned shape {vectors.shape}, "
            f"not ({graph.num_nodes}, {width or 'dimensions'})"
        )
    if bad_rows := np.count_nonzero(~np.isfinite(vectors).all(axis=1)):
        raise InputError(f"{method.name} returned NaN or infinite values for {bad_rows} nodes")
    communities = [np.array(level) for level in embedding.communities]
    if any(c.shape != (graph.num_nodes,) or c.dtype.kind not in "iu" for c in communities):
        raise InputError(f"{method.name}'s communities must be a list of one integer per node")
    precision = np.float32 if vectors.dtype == np.float32 else np.float64
    return Embedding(vectors.astype(precision, copy=False), communities)


def checked_pair_scores(output: Any, method: Method, pairs: int) -> np.ndarray:
    scores = np.array(output)
    if scores.dtype.kind not in "biuf" or scores.shape != (pairs,):
        raise InputError(
            f"{method.name} returned {scores.dtype.name} of shape {scores.shape}, "
            f"not a real number for each of {pairs} pairs"
        )
    if bad := np.count_nonzero(~np.isfinite(scores)):
        raise InputError(f"{method.name} returned NaN or infinite scores for {bad} pairs")
    return scores.astype(np.float64)
