"""The contract of a dataset."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._contract import Plugin
from ._util.arguments import Names, expecting, in_node_order
from ._util.digest import UNHASHED
from ._util.errors import InputError
from .graph import Events, Graph, with_direction

__all__ = ["Data", "Dataset", "EdgeTable", "Negatives", "Split"]


@dataclass(frozen=True, eq=False)
class Split:
    """Three disjoint arrays of node indices."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @classmethod
    def from_masks(
        cls, train: ArrayLike, validation: ArrayLike, test: ArrayLike, *, num_nodes: int
    ) -> list["Split"]:
        """From a flag per node; or, for several splits, from a row or a column of flags each."""
        masks = [np.asarray(mask) for mask in (train, validation, test)]
        if not all(mask.ndim in (1, 2) and num_nodes in mask.shape for mask in masks):
            raise InputError(
                f"masks of shapes {[m.shape for m in masks]} do not fit {num_nodes} nodes"
            )
        rows = [np.atleast_2d(mask if mask.shape[-1] == num_nodes else mask.T) for mask in masks]
        return [
            cls(*map(np.flatnonzero, parts))
            for parts in zip(*np.broadcast_arrays(*rows), strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Negatives:
    """Rows of two node indices, which a dataset's held-out edges are to be ranked against."""

    validation: np.ndarray
    test: np.ndarray
    hits: Literal[20, 50, 100] | None = None
    """The k of the `hits@k` that the dataset is judged by."""


@dataclass(frozen=True, eq=False)
class EdgeTable:
    """The edges as they were recorded, repeats and all, for splits that go by them."""

    pairs: np.ndarray
    """Rows of (source, target) node indices."""
    weights: np.ndarray | None = None
    times: np.ndarray | None = None
    parts: np.ndarray | None = None
    """0 for training, 1 for validation and 2 for test."""
    negatives: Negatives | None = None
    """With `parts`. The graph may then be of the training edges alone."""


@dataclass(frozen=True, eq=False)
class Data:
    """A graph and what is known about it. Tasks see all of this; methods see none of it."""

    graph: Graph
    labels: np.ndarray | None = None
    """A class index per node, -1 where unknown; or, for several labels, a row of flags.

    A pandas Series or DataFrame is joined to the graph's ids by its index.
    """

    splits: Mapping[str, Sequence[Split]] = field(default_factory=dict)
    """The splits that come with the data, by name."""

    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Facts about the whole graph for particular tasks, such as `block_probabilities`."""

    edges: EdgeTable | None = None

    targets: np.ndarray | None = None
    """A number to predict for each node, NaN where unknown. A Series is joined by its index."""

    label_times: np.ndarray | None = None
    """When each node's label or number was decided, on the clock of `edges`; or one time for all.

    It is then predicted from earlier edges alone. Infinity says that it is static.
    """

    class_names: Sequence[str] | None = field(default=None, metadata=UNHASHED)
    """By class index. Predictions are given under these."""

    def __post_init__(self) -> None:
        if not isinstance(self.graph, Graph):
            raise InputError(
                f"Data takes a benchkit.Graph, not {type(self.graph).__name__}: "
                "see Data.from_pyg, Data.from_networkx and Data.from_pandas"
            )
        if self.graph.events:
            raise InputError("give the times as Data's edges: each task decides what a method sees")
        if self.label_times is not None:
            object.__setattr__(self, "label_times", self._checked_times(self.label_times))
        if self.targets is not None:
            given = in_node_order(self.targets, self.graph.node_ids, "targets", np.nan)
            with expecting("targets must be a number for each node"):
                targets = np.array(given, np.float64)
            if targets.shape != (self.graph.num_nodes,) or np.isinf(targets).any():
                raise InputError(
                    f"targets must be {self.graph.num_nodes} numbers, each finite or NaN"
                )
            object.__setattr__(self, "targets", targets)
        if self.labels is None:
            return
        unknown = -1 if getattr(self.labels, "ndim", 1) == 1 else 0
        given = in_node_order(self.labels, self.graph.node_ids, "labels", unknown)
        with expecting("labels must be a class index, or a row of flags, for each node"):
            labels = np.asarray(given)
        if labels.ndim not in (1, 2) or len(labels) != self.graph.num_nodes:
            raise InputError(
                f"labels have shape {labels.shape}, but there are {self.graph.num_nodes} nodes"
            )
        if labels.ndim == 1 and labels.dtype.kind not in "biu":
            raise InputError(
                f"labels must be class indices, not {labels.dtype.name}; see Data.from_pandas"
            )
        if labels.ndim == 2 and not ((labels == 0) | (labels == 1)).all():
            raise InputError(
                f"labels of shape {labels.shape} must be flags, 0 or 1; "
                "give class indices in one dimension"
            )
        object.__setattr__(self, "labels", labels.astype(np.int64 if labels.ndim == 1 else bool))

    def _checked_times(self, given: Any) -> np.ndarray:
        n = self.graph.num_nodes
        if not self.has_times:
            raise InputError("the labels have times, but the edges have none")
        given = in_node_order(given, self.graph.node_ids, "labels' times", np.nan)
        with expecting(f"label_times must be a number, or one for each of the {n} nodes"):
            return np.broadcast_to(np.asarray(given, np.float64), n).copy()

    @property
    def has_times(self) -> bool:
        """Whether the edges have."""
        return self.edges is not None and self.edges.times is not None

    def graph_with_events(self) -> Graph:
        """The whole graph, with its edges' times if they have any."""
        if self.edges is None or self.edges.times is None:
            return self.graph
        pairs, weights = self.edges.pairs, self.edges.weights
        real = (pairs[:, 0] != pairs[:, 1]) & (weights is None or weights != 0)
        events = Events(
            pairs[real], self.edges.times[real], None if weights is None else weights[real]
        )
        return self.graph._of(events)

    @staticmethod
    def from_pyg(
        data: Any, *, directed: bool | None = None, weight: str | None = "auto", accept: Names = ()
    ) -> "Data":
        """As `Graph.from_pyg`, with `y` as the labels and the three masks as the split `given`.

        A `TemporalData`'s `t` gives the edges their times.
        """
        from .io import _libraries

        parts, marked = _libraries.from_pyg(data, weight)
        graph = with_direction(Graph.from_edges(**parts), marked if directed is None else directed)
        labels, masks = _libraries.pyg_labels(data, accept), _libraries.pyg_masks(data)
        splits = {"given": Split.from_masks(*masks, num_nodes=graph.num_nodes)} if masks else {}
        times = _libraries.pyg_times(data, parts)
        edges = None if times is None else EdgeTable(parts["edges"], parts["weights"], times)
        return Data(graph, labels, splits, edges=edges)

    @staticmethod
    def from_networkx(
        graph: Any,
        label: str | None = None,
        *,
        weight: str | None = "weight",
        features: str = "x",
        accept: Names = (),
    ) -> "Data":
        """`label` and `features` name attributes of the nodes, and `weight` one of the edges.

        Nodes and classes are numbered in sorted order, as when they come from files.
        """
        from .io import _frames

        return _frames.from_networkx(graph, label, weight, features, accept)

    @staticmethod
    def from_pandas(
        edges: Any,
        nodes: Any = None,
        label: str | None = None,
        *,
        features: Sequence[str] | None = None,
        **options: Any,
    ) -> "Data":
        """From a frame of edges and one of nodes, read as the same tables would be from files.

        The nodes' ids are in a column or in the index. `label` names the column of classes.
        `features` names those of features; by default they are the other columns.
        `options` are those of `GraphFile`, such as `directed`, `value_column` and `encode`.
        """
        from .io import _frames

        return _frames.from_pandas(edges, nodes, label, features, options)

    def largest_component(self) -> "Data":
        """Keep the largest (weakly) connected component, with its nodes in the same order."""
        from scipy.sparse.csgraph import connected_components

        graph = self.graph
        _, component = connected_components(graph.adjacency, directed=False)
        kept = component == np.bincount(component).argmax()
        new_index = np.cumsum(kept) - 1

        def restrict(split: Split) -> Split:
            parts = (split.train, split.validation, split.test)
            return Split(*(new_index[nodes[kept[nodes]]] for nodes in parts))

        def inside(pairs: np.ndarray) -> np.ndarray:
            return new_index[pairs[kept[pairs].all(axis=1)]]

        if edges := self.edges:
            rows = kept[edges.pairs].all(axis=1)
            weights, times, parts = (
                c if c is None else c[rows] for c in (edges.weights, edges.times, edges.parts)
            )
            negatives = edges.negatives and Negatives(
                inside(edges.negatives.validation),
                inside(edges.negatives.test),
                edges.negatives.hits,
            )
            edges = EdgeTable(new_index[edges.pairs[rows]], weights, times, parts, negatives)
        return Data(
            graph.subgraph(np.flatnonzero(kept)),
            None if self.labels is None else self.labels[kept],
            {name: [restrict(s) for s in splits] for name, splits in self.splits.items()},
            self.extras,
            edges,
            None if self.targets is None else self.targets[kept],
            None if self.label_times is None else self.label_times[kept],
            self.class_names,
        )


@dataclass(frozen=True)
class Dataset(Plugin):
    """Loads or generates a graph. Subclass it as a frozen dataclass."""

    random: ClassVar[bool] = False
    """If so, `load` is called for each seed; if not, once."""

    largest_component: bool = field(default=False, kw_only=True)
    """Applied by benchkit to what `load` returns."""
    feature_row_norm: Literal["l1", "l2", "none"] = field(default="none", kw_only=True)
    """Likewise: give each row of the features unit length, for every method alike."""

    @abstractmethod
    def load(self, seed: int) -> Data:
        """Return the data, or raise `InputError` saying what is missing."""
