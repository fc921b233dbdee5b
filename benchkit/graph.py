"""The graph that a method sees: structure and features, never labels."""

import mmap
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from . import _adjacency
from ._adjacency import arrays_of, read_only
from ._util.arguments import Names, expecting, in_node_order
from ._util.digest import UNHASHED
from ._util.errors import InputError

__all__ = ["Events", "Graph", "Texts"]

_Matrix: TypeAlias = np.ndarray | sp.csr_array
TFIDF = "tfidf"


@dataclass(frozen=True)
class TextEncoding:
    """All that is needed to give other texts the same columns."""

    model: str
    width: int
    words: tuple[str, ...] = ()
    rarity: tuple[float, ...] = ()
    """For TF-IDF: each word's inverse document frequency."""
    weights: str = ""
    """For any other model: the hash of its weights."""


@dataclass(frozen=True, eq=False)
class Texts:
    """A text for each node, which benchkit encodes as further columns of features."""

    rows: Sequence[str]
    model: str = TFIDF
    """`tfidf`, or a sentence-transformers model: its name or its folder."""
    encoding: TextEncoding | None = None
    """Set by benchkit, once the graph's features end with those columns."""

    def __post_init__(self) -> None:
        with expecting("texts must be a sequence of strings"):
            rows = tuple(self.rows.tolist() if hasattr(self.rows, "tolist") else self.rows)
        if isinstance(self.rows, str) or not all(isinstance(row, str) for row in rows):
            raise InputError('texts must be a string for each node: "" where there is none')
        object.__setattr__(self, "rows", rows)


@dataclass(frozen=True, eq=False)
class Events:
    """When a graph's edges happened, repeats and all, from the earliest on."""

    pairs: np.ndarray
    """Rows of (source, target), as they were recorded."""
    times: np.ndarray
    """Only their differences mean anything. Dates are in seconds."""
    weights: np.ndarray | None = None

    def __post_init__(self) -> None:
        order = np.argsort(self.times, kind="stable")
        for name, column in vars(self).items():
            if column is not None:
                if len(column) != len(order):
                    raise InputError(f"{len(order)} events need as many {name}")
                vars(self)[name] = read_only(np.asarray(column)[order], f"the events' {name}")

    def rows(self, kept: np.ndarray | slice) -> "Events":
        """Only these."""
        weights = None if self.weights is None else self.weights[kept]
        return Events(self.pairs[kept], self.times[kept], weights)


@dataclass(frozen=True, eq=False)
class Graph:
    """A read-only weighted graph on the nodes 0 to n - 1.

    `adjacency` is CSR, with no self-loops and no stored zeros; row i holds the edges out of i.
    Unless `directed`, it is made symmetric: a pair stored both ways gets the mean of its two
    weights. `features` has a row per node, dense or CSR as it was given, or is None.
    `ids` are the nodes' own names, where they have any. If the edges were counted from sequences
    of nodes, such as a text, `sequences` has those as rows, padded with -1. In a two-mode
    graph, such as users and items, `sides` is 0 or 1 for each node. With `texts`, a method finds
    them encoded in the last columns of `features`. Where a task goes by time, `events` has the
    times of the edges that are in the graph.
    """

    adjacency: sp.csr_array
    features: _Matrix | None = None
    directed: bool = False
    ids: Sequence[Hashable] | None = None
    sequences: np.ndarray | None = None
    sides: np.ndarray | None = None
    texts: Texts | None = None
    events: Events | None = None
    _table: Any = field(default=None, repr=False, metadata=UNHASHED)
    """The node table that the features were made from, so that a model can encode it its way."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "adjacency", _adjacency.checked(self.adjacency, self.directed))
        if self.texts is not None and (
            not isinstance(self.texts, Texts) or len(self.texts.rows) != self.num_nodes
        ):
            raise InputError(f"texts must be benchkit.Texts, with {self.num_nodes} rows")
        if self.ids is not None:
            object.__setattr__(self, "ids", distinct_ids(self.ids, self.num_nodes))
        if self.features is not None:
            given = in_node_order(self.features, self.node_ids, "features")
            with expecting("features must be a matrix of numbers"):
                features = _own_features(given)
            if features.ndim != 2 or features.shape[0] != self.num_nodes:
                raise InputError(
                    f"features have shape {features.shape}, but there are {self.num_nodes} nodes"
                )
            object.__setattr__(self, "features", read_only(features, "features"))
        if self.sides is not None:
            sides = np.asarray(in_node_order(self.sides, self.node_ids, "sides"))
            if sides.shape != (self.num_nodes,) or not np.isin(sides, (0, 1)).all():
                raise InputError(f"sides must be 0 or 1 for each of the {self.num_nodes} nodes")
            object.__setattr__(self, "sides", read_only(sides.astype(np.int8), "sides"))
        if self.sequences is not None:
            rows = np.array(self.sequences, dtype=np.int32)
            if rows.ndim != 2 or not ((rows >= -1) & (rows < self.num_nodes)).all():
                raise InputError(f"sequences must be rows of nodes below {self.num_nodes}, or -1")
            object.__setattr__(self, "sequences", read_only(rows, "sequences"))

    @classmethod
    def from_edges(
        cls,
        edges: ArrayLike,
        num_nodes: int,
        *,
        weights: ArrayLike | None = None,
        features: _Matrix | None = None,
        directed: bool = False,
        ids: Sequence[Hashable] | None = None,
        sides: np.ndarray | None = None,
        texts: Texts | None = None,
    ) -> "Graph":
        """Build from rows of (source, target). Repeats add their weights, or without count once."""
        pairs = _pairs(edges, num_nodes)
        if weights is None:
            numbers = _adjacency.entry_numbers(pairs, directed)
            adjacency = _adjacency.unweighted(numbers, num_nodes, directed)
        else:
            with expecting(f"weights must be a number for each of the {len(pairs)} edges"):
                values = np.asarray(weights, float).reshape(len(pairs))
            adjacency = sp.csr_array((values, tuple(pairs.T)), shape=(num_nodes, num_nodes))
        return cls(adjacency, features, directed, ids, sides=sides, texts=texts)

    @property
    def num_nodes(self) -> int:
        """With the isolated ones."""
        return int(self.adjacency.shape[0])

    @property
    def node_ids(self) -> Sequence[Hashable]:
        """`ids`, or else the nodes' numbers."""
        return range(self.num_nodes) if self.ids is None else self.ids

    @property
    def signed(self) -> bool:
        """Whether any weight is negative."""
        return bool(self.adjacency.data.min(initial=0) < 0)

    @property
    def weighted(self) -> bool:
        """Whether any weight is not 1."""
        weights = self.adjacency.data
        return not weights.min(initial=1) == weights.max(initial=1) == 1

    def without_edges(self, pairs: ArrayLike) -> "Graph":
        """Less the edges between each row's nodes, in either direction. It has no `events`."""
        kept = _adjacency.without(self.adjacency, _pairs(pairs, self.num_nodes), self.directed)
        return replace(self, adjacency=kept, events=None)

    def before(self, time: float) -> "Graph":
        """The same nodes, with only the `events` before that time."""
        if self.events is None:
            raise InputError("the graph has no times")
        return self._of(self.events.rows(slice(self.events.times.searchsorted(time))))

    def _of(self, events: Events) -> "Graph":
        """With those as its edges. The rows decide, since a weight includes all its repeats."""
        edges = Graph.from_edges(
            events.pairs, self.num_nodes, weights=events.weights, directed=True
        )
        return replace(self, adjacency=edges.adjacency, events=events)

    def subgraph(self, nodes: np.ndarray) -> "Graph":
        """These distinct nodes, in this order, with the edges among them.

        It has no `sequences` or `events`.
        """
        ids, texts, numbers = self.ids, self.texts, np.arange(self.num_nodes)[nodes].tolist()
        return Graph(
            self.adjacency[nodes][:, nodes],
            None if self.features is None else self.features[nodes],
            self.directed,
            None if ids is None else [ids[node] for node in numbers],
            sides=None if self.sides is None else self.sides[nodes],
            texts=texts and replace(texts, rows=[texts.rows[node] for node in numbers]),
            _table=self._table and self._table.of_nodes(numbers),
        )

    def to_scipy(self) -> sp.csr_array:
        """A writable copy of the adjacency."""
        return self.adjacency.copy()

    def to_pyg(self) -> Any:
        """A `Data` with `edge_index`, `edge_weight`, dense `x`, `node_ids` and `directed`."""
        from .io import _libraries

        return _libraries.to_pyg(self)

    def to_dgl(self) -> Any:
        """A `DGLGraph` with `edata["weight"]`, `ndata["feat"]`, `node_ids` and `directed`."""
        from .io import _libraries

        return _libraries.to_dgl(self)

    def to_networkx(self) -> Any:
        """A `Graph` or `DiGraph` on the ids, with the attributes `weight` and `x`."""
        from .io import _libraries

        return _libraries.to_networkx(self)

    @staticmethod
    def from_scipy(
        matrix: Any,
        *,
        features: _Matrix | None = None,
        ids: Sequence[Hashable] | None = None,
        directed: bool | None = None,
    ) -> "Graph":
        """Unless told, it is directed if the matrix is not symmetric; so too for PyG and DGL."""
        return with_direction(Graph(matrix, features, True, ids), directed)

    @staticmethod
    def from_pyg(
        data: Any, *, directed: bool | None = None, weight: str | None = "auto"
    ) -> "Graph":
        """From `edge_index`, `adj_t` or a `TemporalData`'s events.

        `weight` names the weights, or is None. By default they are `edge_weight`, `weight`, `w`, or
        an `edge_attr` of one column.
        """
        from .io import _libraries

        parts, marked = _libraries.from_pyg(data, weight)
        return with_direction(Graph.from_edges(**parts), marked if directed is None else directed)

    @staticmethod
    def from_dgl(
        graph: Any, *, directed: bool | None = None, weight: str | None = "auto"
    ) -> "Graph":
        """With `weight` as for PyG, and the features `feat`, `x`, `features` or `h`."""
        from .io import _libraries

        parts, marked = _libraries.from_dgl(graph, weight)
        return with_direction(Graph.from_edges(**parts), marked if directed is None else directed)

    @staticmethod
    def from_networkx(
        graph: Any, *, weight: str | None = "weight", features: str = "x", accept: Names = ()
    ) -> "Graph":
        """`weight` and `features` name the attributes of the edges and of the nodes."""
        from .io import _libraries

        return Graph.from_edges(**_libraries.from_networkx(graph, weight, features, accept))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """It was checked before it was pickled, but its arrays come back writable."""
        vars(self).update(state)
        events = vars(self.events).values() if self.events else ()
        for matrix in (self.adjacency, self.features, self.sequences, self.sides, *events):
            for array in () if matrix is None else arrays_of(matrix):
                array.flags.writeable = False


def with_direction(graph: Graph, directed: bool | None) -> Graph:
    if directed is None:
        directed = (graph.adjacency != graph.adjacency.T).nnz > 0
    return graph if directed else replace(graph, directed=False)


def _pairs(edges: ArrayLike, num_nodes: int) -> np.ndarray:
    with expecting("edges must be rows of two node numbers; Data.from_pandas takes names"):
        given = np.asarray(edges)
        pairs = given if given.dtype == np.int32 else given.astype(np.int64, copy=False)
    if given.size and (given.shape[-1] != 2 if given.ndim > 1 else given.size % 2):
        raise InputError(
            f"edges must be rows of (source, target), not of shape {given.shape}: "
            "transpose an edge_index, and give weights as weights="
        )
    if not isinstance(num_nodes, int | np.integer) or not 0 <= num_nodes < 2**31:
        raise InputError(f"num_nodes must be a whole number below 2³¹, not {num_nodes!r}")
    fractions = given.dtype.kind == "f" and (given != pairs).any()
    if fractions or (pairs.size and not 0 <= pairs.min() <= pairs.max() < num_nodes):
        raise InputError(f"edges must join whole numbers from 0 to {num_nodes - 1}")
    # SciPy keeps this width, and the narrow one saves a quarter of the memory.
    return pairs.reshape(-1, 2).astype(np.int32, copy=False)


class _Ids(tuple[Hashable, ...]):
    """Known to be distinct, so that `replace` need not look at millions of them again."""


def distinct_ids(ids: Any, count: int) -> _Ids:
    if not isinstance(ids, _Ids):
        with expecting("ids must be a sequence of names"):
            given = _Ids(ids.tolist() if hasattr(ids, "tolist") else ids)
            ids = given if len(set(given)) == len(given) else None
    if ids is None or len(ids) != count:
        raise InputError(f"{count} nodes need as many distinct ids")
    return ids


def _own_features(given: Any) -> _Matrix:
    """A copy, unless nothing can write to the array."""
    if sp.issparse(given):
        return sp.csr_array(given, dtype=np.float32, copy=True)
    owner = given
    while type(owner) is np.ndarray and not owner.flags.writeable:
        owner = owner.base
    mapped = isinstance(getattr(owner, "obj", owner), mmap.mmap) and memoryview(owner).readonly
    frozen = type(given) is np.ndarray and (owner is None or mapped)
    return np.array(given, np.float32, copy=None if frozen and given.flags.forc else True)
