"""The checks of a dataset."""

import numpy as np

from .._engine.prepare import load_data
from .._util.digest import digest
from ..dataset import Dataset
from ._shared import Checks, NotApplicable


def _loads(dataset: Dataset) -> str | None:
    return None if load_data(dataset, 0).graph.adjacency.nnz else "the graph has no edge"


def _repeatable(dataset: Dataset) -> str | None:
    first, again, other = (digest(load_data(dataset, seed)) for seed in (0, 0, 1))
    if first != again:
        return "two loads with one seed differ"
    if (first != other) != dataset.random:
        gives = "the same" if dataset.random else "other"
        return f"random is {dataset.random}, but another seed gives {gives} data"
    return None


def _labels(dataset: Dataset) -> str | None:
    labels = load_data(dataset, 0).labels
    if labels is None:
        raise NotApplicable("it has none")
    classes = labels.any(axis=0).sum() if labels.ndim == 2 else len(np.unique(labels[labels >= 0]))
    return None if 2 <= classes < len(labels) else f"{classes} classes among {len(labels)} nodes"


def _splits(dataset: Dataset) -> str | None:
    data = load_data(dataset, 0)
    if not data.splits:
        raise NotApplicable("it has none")
    for name, splits in data.splits.items():
        for split in splits:
            nodes = np.concatenate([split.train, split.validation, split.test])
            if (
                nodes.dtype.kind not in "iu"
                or not np.isin(nodes, range(data.graph.num_nodes)).all()
            ):
                return f"the split {name!r} holds something other than node indices"
            if len(np.unique(nodes)) < len(nodes):
                return f"the parts of the split {name!r} overlap"
    return None


CHECKS: Checks = {
    "loads": (_loads, "return benchkit.Data(benchkit.Graph.from_edges(edges, number_of_nodes))"),
    "same seed, same result": (
        _repeatable,
        "draw from `seed` alone, and set random = True exactly if the data depends on it",
    ),
    "labels": (_labels, "give each node a class number, or -1; nodes must share classes"),
    "splits": (_splits, "give three disjoint arrays of indices; Split.from_masks converts masks"),
}
