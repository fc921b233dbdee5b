"""Ways to divide the labelled nodes."""

from dataclasses import replace

import numpy as np

import benchkit

from ._labels import labelled


def by_ratio(
    labels: np.ndarray, train: float, validation: float, rng: np.random.Generator
) -> benchkit.Split:
    """A share `train` of the labels is visible, of which a share `validation` is set aside."""
    return _in_order(rng.permutation(labelled(labels)), train, validation)


def _in_order(nodes: np.ndarray, train: float, validation: float) -> benchkit.Split:
    visible = round(train * len(nodes))
    set_aside = max(1, round(validation * visible))
    return _cut(nodes, visible - set_aside, set_aside)


def by_time(
    labels: np.ndarray,
    times: np.ndarray | None,
    train: float,
    validation: float,
    rng: np.random.Generator,
) -> benchkit.Split:
    """As `by_ratio`, with the latest labels for the test, and those before them for validation."""
    if times is None:
        raise benchkit.Skip("the dataset's labels have no times")
    nodes = rng.permutation(labelled(labels))
    return _in_order(nodes[np.argsort(times[nodes], kind="stable")], train, validation)


def for_predictor(split: benchkit.Split, labels: np.ndarray, everything: bool) -> benchkit.Split:
    """With `everything`, no labelled node is kept for a test."""
    if not everything:
        return split
    others = np.setdiff1d(labelled(labels), split.validation)
    return benchkit.Split(others, split.validation, others[:0])


def answered_sides(graph: benchkit.Graph, labels: np.ndarray) -> np.ndarray:
    """In a bipartite graph, often only one side's nodes have anything to predict."""
    return np.arange(2) if graph.sides is None else np.unique(graph.sides[labelled(labels)])


def nodes_of(graph: benchkit.Graph, sides: np.ndarray) -> np.ndarray:
    everyone = np.arange(graph.num_nodes)
    return everyone if graph.sides is None else everyone[np.isin(graph.sides, sides)]


def stratified(
    labels: np.ndarray, train: float, validation: float, rng: np.random.Generator
) -> benchkit.Split:
    """As `by_ratio`, within each class. A class of three or more has a node in every part."""
    if labels.ndim == 2:
        raise benchkit.Skip("a stratified split needs one label a node: set multi_label: first")
    nodes = rng.permutation(labelled(labels))
    _, classes, sizes = np.unique(labels[nodes], return_inverse=True, return_counts=True)
    visible = np.maximum(np.rint(train * sizes).clip(max=sizes - 1), 1 + (sizes > 2))
    aside = np.rint(validation * visible).clip(min=1).clip(max=visible - 1)
    rank = np.argsort(np.argsort(classes, kind="stable")) - (sizes.cumsum() - sizes)[classes]
    part = (rank >= (visible - aside)[classes]).astype(int) + (rank >= visible[classes])
    return _checked(benchkit.Split(*(nodes[part == index] for index in range(3))))


def imbalanced(
    labels: np.ndarray, train: int, validation: int, rng: np.random.Generator
) -> benchkit.Split:
    """So many nodes for each class there is, drawn without regard to class."""
    nodes = rng.permutation(labelled(labels))
    classes = labels.shape[1] if labels.ndim == 2 else len(np.unique(labels[nodes]))
    return _cut(nodes, train * classes, validation * classes)


def balanced(
    labels: np.ndarray, train: int, validation: int, rng: np.random.Generator
) -> benchkit.Split:
    """So many nodes from each class."""
    if labels.ndim == 2:
        raise benchkit.Skip("a balanced split needs one label a node: set multi_label: first")
    nodes = rng.permutation(labelled(labels))
    rank = np.empty(len(nodes), np.int64)
    for label, size in zip(*np.unique(labels[nodes], return_counts=True), strict=True):
        if size < train + validation:
            raise benchkit.Skip(
                f"a balanced split takes {train + validation} nodes from each class, "
                f"but class {label} has {size}"
            )
        rank[labels[nodes] == label] = np.arange(size)
    part = np.digitize(rank, [train, train + validation])
    return _checked(benchkit.Split(*(nodes[part == index] for index in range(3))))


def given(data: benchkit.Data, labels: np.ndarray, name: str) -> list[benchkit.Split]:
    """The dataset's splits of that name, less unlabelled nodes; `given` takes any name."""
    if name == "given":
        name = next(iter(data.splits), name)
    if name not in data.splits:
        raise benchkit.Skip(f"the dataset has no {name} split")
    known = labelled(labels)
    return [
        _checked(
            benchkit.Split(*(np.intersect1d(p, known) for p in (s.train, s.validation, s.test)))
        )
        for s in data.splits[name]
    ]


def set_aside(
    labels: np.ndarray, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """That share of the labelled nodes, and the labels without theirs."""
    nodes, others = rng.permutation(labelled(labels)), labels.copy()
    nodes = np.sort(nodes[: max(1, round(share * len(nodes)))])
    others[nodes] = -1 if labels.ndim == 1 else False
    return nodes, others


def without_nodes(graph: benchkit.Graph, nodes: np.ndarray) -> benchkit.Graph:
    """The others keep their numbers as ids, by which a model may know them in the whole graph."""
    named = replace(graph, ids=graph.node_ids)
    return named.subgraph(np.setdiff1d(np.arange(graph.num_nodes), nodes))


def _cut(nodes: np.ndarray, train: int, validation: int) -> benchkit.Split:
    return _checked(benchkit.Split(*np.split(nodes, [max(train, 0), train + validation])))


def _checked(split: benchkit.Split) -> benchkit.Split:
    parts = (split.train, split.validation, split.test)
    if not all(map(len, parts)):
        raise benchkit.InputError(
            "too few labelled nodes: the split leaves {} to train on, {} to validate on "
            "and {} to test on".format(*map(len, parts))
        )
    if np.bincount(np.concatenate(parts)).max() > 1:
        raise benchkit.InputError("the split's training, validation and test nodes overlap")
    return split
