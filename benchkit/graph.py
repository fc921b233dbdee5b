"""The graph that a method sees: structure and features, never labels."""

import copy
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from ._util.arguments import expecting, in_node_order
from ._util.errors import InputError

__all__ = ["Graph", "Texts"]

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
class Graph:
    """A read-only weighted graph on the nodes 0 to n - 1.

    `adjacency` is CSR, with no self-loops and no stored zeros; row i holds the edges out of i.
    Unless `directed`, it is made symmetric: a pair stored both ways gets the mean of its two
    weights. `features` has a row per node, dense or CSR as it was given, or is None.
    `ids` are the nodes' own names, where they have any. If the edges were counted from sequences
    of nodes, such as a text, `sequences` has those as rows, padded with -1. In a two-mode
    graph, such as users and items, `sides` is 0 or 1 for each node. With `texts`, a method finds
    them encoded in the last columns of `features`.
    """

    adjacency: sp.csr_array
    features: _Matrix | None = None
    directed: bool = False
    ids: Sequence[Hashable] | None = None
    sequences: np.ndarray | None = None
    sides: np.ndarray | None = None
    texts: Texts | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "adjacency", _checked(self.adjacency, self.directed))
        if self.texts is not None and (
            not isinstance(self.texts, Texts) or len(self.texts.rows) != self.num_nodes
        ):
            raise InputError(f"texts must be benchkit.Texts, with {self.num_nodes} rows")
        if self.ids is not None:
            with expecting("ids must be a sequence of names"):
                ids = tuple(self.ids.tolist() if hasattr(self.ids, "tolist") else self.ids)
                distinct = len(set(ids))
            if not len(ids) == distinct == self.num_nodes:
                raise InputError(f"{self.num_nodes} nodes need as many distinct ids")
            object.__setattr__(self, "ids", ids)
        if self.features is not None:
            given = in_node_order(self.features, self.node_ids, "features")
            convert = sp.csr_array if sp.issparse(given) else np.array
            with expecting("features must be a matrix of numbers"):
                features = convert(given, dtype=np.float32, copy=True)
            if features.ndim != 2 or features.shape[0] != self.num_nodes:
                raise InputError(
                    f"features have shape {features.shape}, but there are {self.num_nodes} nodes"
                )
            object.__setattr__(self, "features", _read_only(features, "features"))
        if self.sides is not None:
            sides = np.asarray(in_node_order(self.sides, self.node_ids, "sides"))
            if sides.shape != (self.num_nodes,) or not np.isin(sides, (0, 1)).all():
                raise InputError(f"sides must be 0 or 1 for each of the {self.num_nodes} nodes")
            object.__setattr__(self, "sides", _read_only(sides.astype(np.int8), "sides"))
        if self.sequences is not None:
            rows = np.array(self.sequences, dtype=np.int32)
            if rows.ndim != 2 or not ((rows >= -1) & (rows < self.num_nodes)).all():
                raise InputError(f"sequences must be rows of nodes below {self.num_nodes}, or -1")
            object.__setattr__(self, "sequences", _read_only(rows, "sequences"))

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
        sources, targets = _pairs(edges, num_nodes).T
        with expecting(f"weights must be a number for each of the {len(sources)} edges"):
            values = np.ones(len(sources), bool) if weights is None else np.asarray(weights, float)
            values = values.reshape(len(sources))
        adjacency = sp.csr_array((values, (sources, targets)), shape=(num_nodes, num_nodes))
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
        return bool((self.adjacency.data < 0).any())

    def subgraph(self, nodes: np.ndarray) -> "Graph":
        """These distinct nodes, in this order, with the edges among them. It has no `sequences`."""
        ids, texts, numbers = self.ids, self.texts, np.arange(self.num_nodes)[nodes].tolist()
        return Graph(
            self.adjacency[nodes][:, nodes],
            None if self.features is None else self.features[nodes],
            self.directed,
            None if ids is None else [ids[node] for node in numbers],
            sides=None if self.sides is None else self.sides[nodes],
            texts=texts and replace(texts, rows=[texts.rows[node] for node in numbers]),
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
        return _with_direction(Graph(matrix, features, True, ids), directed)

    @staticmethod
    def from_pyg(data: Any, *, directed: bool | None = None) -> "Graph":
        """Weights come from `edge_weight`, `weight`, or an `edge_attr` of one column."""
        from .io import _libraries

        parts, marked = _libraries.from_pyg(data)
        return _with_direction(Graph.from_edges(**parts), marked if directed is None else directed)

    @staticmethod
    def from_dgl(graph: Any, *, directed: bool | None = None) -> "Graph":
        """A DGL graph, with its weights and features."""
        from .io import _libraries

        parts, marked = _libraries.from_dgl(graph)
        return _with_direction(Graph.from_edges(**parts), marked if directed is None else directed)

    @staticmethod
    def from_networkx(graph: Any, *, weight: str | None = "weight", features: str = "x") -> "Graph":
        """`weight` and `features` name the attributes of the edges and of the nodes."""
        from .io import _libraries

        return Graph.from_edges(**_libraries.from_networkx(graph, weight, features))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """It was checked before it was pickled, but its arrays come back writable."""
        vars(self).update(state)
        for matrix in (self.adjacency, self.features, self.sequences, self.sides):
            for array in () if matrix is None else _arrays_of(matrix):
                array.flags.writeable = False


def _with_direction(graph: Graph, directed: bool | None) -> Graph:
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
    if not isinstance(num_nodes, int | np.integer) or num_nodes < 0:
        raise InputError(f"num_nodes must be a whole number, not {num_nodes!r}")
    fractions = given.dtype.kind == "f" and (given != pairs).any()
    if fractions or (pairs.size and not 0 <= pairs.min() <= pairs.max() < num_nodes):
        raise InputError(f"edges must join whole numbers from 0 to {num_nodes - 1}")
    # SciPy keeps this width, and the narrow one saves a quarter of the memory.
    return pairs.reshape(-1, 2).astype(np.int32 if num_nodes < 2**31 else np.int64, copy=False)


def _checked(matrix: Any, directed: bool) -> sp.csr_array:
    """An adjacency that another graph has checked shares its arrays, which neither can change."""
    symmetric, *arrays = getattr(matrix, "_checked", [False])
    shared = arrays and all(
        then is now and not now.flags.writeable
        for then, now in zip(arrays, _arrays_of(matrix), strict=True)
    )
    if shared and (symmetric or directed) and matrix.shape[0] == matrix.shape[1]:
        return copy.copy(matrix)
    adjacency = _read_only(_simple(matrix, directed), "edge weights")
    adjacency._checked = not directed, *_arrays_of(adjacency)
    return adjacency


def _arrays_of(matrix: Any) -> list[np.ndarray]:
    return [matrix.data, matrix.indices, matrix.indptr] if sp.issparse(matrix) else [matrix]


def _simple(matrix: Any, directed: bool) -> sp.csr_array:
    with expecting(f"an adjacency must be a matrix, not {type(matrix).__name__}"):
        adjacency = sp.csr_array(matrix, dtype=np.float64, copy=True)
    if adjacency.shape[0] != adjacency.shape[-1] or adjacency.ndim != 2:
        raise InputError(f"an adjacency matrix must be square, not {adjacency.shape}")
    adjacency.sum_duplicates()
    rows = np.repeat(np.arange(adjacency.shape[0]), np.diff(adjacency.indptr))
    adjacency.data[rows == adjacency.indices] = 0
    del rows
    adjacency.eliminate_zeros()
    if directed:
        return adjacency
    reverse = adjacency.T.tocsr()
    if (adjacency != reverse).nnz == 0:
        return adjacency
    both_ways = adjacency.astype(bool).multiply(reverse.astype(bool))
    total = adjacency + reverse
    del adjacency, reverse
    return sp.csr_array(total - total.multiply(both_ways) / 2)


def _read_only(matrix: Any, what: str) -> Any:
    if sp.issparse(matrix):
        matrix.sum_duplicates()
        # One index width whatever the source, so that equal graphs hash alike.
        width = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
        matrix.indices, matrix.indptr = sp.safely_cast_index_arrays(matrix, width)
    arrays = _arrays_of(matrix)
    if not np.isfinite(arrays[0]).all():
        raise InputError(f"{what} must be finite, but some are NaN or infinite")
    for array in arrays:
        array.flags.writeable = False
    return matrix
