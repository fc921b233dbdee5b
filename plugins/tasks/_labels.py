"""Reading a dataset's labels for a task."""

import numpy as np

import benchkit


def labels_of(data: benchkit.Data, first_only: bool) -> np.ndarray:
    """The labels; with `first_only`, each node's lowest-numbered one where it has several."""
    labels = data.labels
    if labels is None or not len(labelled(labels)):
        raise benchkit.Skip("the dataset has no labels")
    if labels.ndim == 2 and first_only:
        return np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
    return labels


def labelled(labels: np.ndarray) -> np.ndarray:
    """The nodes that have a label."""
    return np.flatnonzero(labels.any(axis=1) if labels.ndim == 2 else labels >= 0)
