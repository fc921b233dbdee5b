"""scikit-learn's boosted trees as plain arrays, so that they can be saved without pickle."""

from typing import Any

import numpy as np

_FIELDS = ("feature_idx", "num_threshold", "left", "right", "is_leaf", "value")


def as_array(boosted: Any) -> np.ndarray:
    """(round, output, field, node). The first round's leaves include the constant."""
    trees = boosted._predictors
    size = max(len(tree.nodes) for own in trees for tree in own)
    found = np.zeros((len(trees), len(trees[0]), len(_FIELDS), size))
    for number, own in enumerate(trees):
        for output, tree in enumerate(own):
            found[number, output, :, : len(tree.nodes)] = [tree.nodes[name] for name in _FIELDS]
    found[0, :, -1] += np.reshape(boosted._baseline_prediction, (-1, 1))
    return found


def raw_scores(trees: np.ndarray, x: np.ndarray) -> np.ndarray:
    """For each row and output, the sum of its leaves: a number, or a logit."""
    scores, rows = np.zeros((trees.shape[1], len(x))), np.arange(len(x))
    for own in trees:
        for total, (feature, threshold, left, right, is_leaf, value) in zip(
            scores, own, strict=True
        ):
            stay = np.arange(len(value))
            left, right = (np.where(is_leaf, stay, child).astype(int) for child in (left, right))
            node, feature = np.zeros(len(x), int), feature.astype(int)
            for _ in stay:  # which bounds the descent, whatever a damaged file holds
                if is_leaf[node].all():
                    break
                node = np.where(x[rows, feature[node]] <= threshold[node], left[node], right[node])
            total += value[node]
    return scores.T
