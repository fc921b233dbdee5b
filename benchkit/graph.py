"""The graph that a method sees: structure and features, never labels."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from ._errors import InputError

__all__ = ["Graph"]

_Matrix: TypeAlias = np.ndarray | sp.csr_array


@dataclass(frozen=True, eq=False)
class Graph:
    """A read-only weighted graph on the nodes 0 to n - 1.

    `adjacency` is CSR, with no self-loops and no stored zeros; row i holds the edges out of i.
    Unless `directed`, it is made symmetric: a pair stored both ways gets the mean of its two
    weights. `features` has a row per node, dense or CSR as it was given, or is None.
    `ids` are the nodes' own names, where they have any. If the edges were counted from sequences
    of nodes, such as a text, `sequences` has those as rows, padded with -1.
    """

    adjacency: sp.csr_array
    features: _Matrix | None = None
    directed: bool = False
    ids: Sequence[Hashable] | None = None
    sequences: np.ndarray | None = None

    def __post_init__(self) -> None:
        adjacency = _read_only(_simple(self.adjacency, self.directed), "edge weights")
        object.__setattr__(self, "adjacency", adjacency)
        if self.features is not None:
            convert = sp.csr_array if sp.issparse(self.features) else np.array
            features = convert(self.features, dtype=np.float32, copy=True)
            if features.ndim != 2 or features.shape[0] != self.num_nodes:
                raise InputError(
                    f"features have shape {features.shape}, but there are {self.num_nodes} nodes"
                )
            object.__setattr__(self, "features", _read_only(features, "features"))
        if self.ids is not None:
            ids = tuple(self.ids.tolist() if hasattr(self.ids, "tolist") else self.ids)
            if not len(ids) == len(set(ids)) == self.num_nodes:
                raise InputError(f"{self.num_nodes} nodes need as many distinct ids")
            object.__setattr__(self, "ids", ids)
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
    ) -> "Graph":
        """Build from rows of (source, target). Repeats add their weights, or without count once."""
        sources, targets = np.asarray(edges, dtype=np.int64).reshape(-1, 2).T
        values = np.ones(len(sources), bool) if weights is None else np.asarray(weights, float)
        adjacency = sp.csr_array((values, (sources, targets)), shape=(num_nodes, num_nodes))
        return cls(adjacency, features, directed, ids)

    @property
    def num_nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @property
    def node_ids(self) -> Sequence[Hashable]:
        """`ids`, or else the nodes' numbers."""
        return range(self.num_nodes) if self.ids is None else self.ids

    @property
    def signed(self) -> bool:
        """Whether any weight is negative."""
        return bool((self.adjacency.data < 0).any())

    def to_scipy(self) -> sp.csr_array:
        """A writable copy of the adjacency."""
        return self.adjacency.copy()

    def to_pyg(self) -> Any:
        """A `Data` with `edge_index`, `edge_weight`, dense `x`, `node_ids` and `directed`."""
        return _converters().to_pyg(self)

    def to_dgl(self) -> Any:
        """A `DGLGraph` with `edata["weight"]`, `ndata["feat"]`, `node_ids` and `directed`."""
        return _converters().to_dgl(self)

    def to_networkx(self) -> Any:
        """A `Graph` or `DiGraph` on the ids, with the attributes `weight` and `x`."""
        return _converters().to_networkx(self)

    @staticmethod
    def from_scipy(
        matrix: Any,
        *,
        features: _Matrix | None = None,
        ids: Sequence[Hashable] | None = None,
        directed: bool | None = None,
    ) -> "Graph":
        """Unless told, it is directed if the matrix is not symmetric; so too for PyG and DGL."""
        return _converters().from_scipy(matrix, features, ids, directed)

    @staticmethod
    def from_pyg(data: Any, *, directed: bool | None = None) -> "Graph":
        return _converters().from_pyg(data, directed)

    @staticmethod
    def from_dgl(graph: Any, *, directed: bool | None = None) -> "Graph":
        return _converters().from_dgl(graph, directed)

    @staticmethod
    def from_networkx(graph: Any, *, weight: str | None = "weight", features: str = "x") -> "Graph":
        """`weight` and `features` name the attributes of the edges and of the nodes."""
        return _converters().from_networkx(graph, weight, features)

    def __reduce__(self) -> tuple[Callable[..., "Graph"], tuple[Any, ...]]:
        # Plain pickling would hand a worker writable arrays.
        return Graph, (self.adjacency, self.features, self.directed, self.ids, self.sequences)


def _converters() -> Any:
    from . import _convert  # which imports this module

    return _convert


def _simple(matrix: Any, directed: bool) -> sp.csr_array:
    adjacency = sp.csr_array(matrix, dtype=np.float64, copy=True)
    if adjacency.shape[0] != adjacency.shape[-1] or adjacency.ndim != 2:
        raise InputError(f"an adjacency matrix must be square, not {adjacency.shape}")
    adjacency.sum_duplicates()
    rows = np.repeat(np.arange(adjacency.shape[0]), np.diff(adjacency.indptr))
    adjacency.data[rows == adjacency.indices] = 0
    adjacency.eliminate_zeros()
    if directed:
        return adjacency
    reverse = adjacency.T.tocsr()
    if (adjacency != reverse).nnz == 0:
        return adjacency
    both_ways = adjacency.astype(bool).multiply(reverse.astype(bool))
    total = adjacency + reverse
    return sp.csr_array(total - total.multiply(both_ways) / 2)


def _read_only(matrix: Any, what: str) -> Any:
    arrays = [matrix]
    if sp.issparse(matrix):
        matrix.sum_duplicates()
        # One index width whatever the source, so that equal graphs hash alike.
        width = np.int32 if max(matrix.nnz, *matrix.shape) < 2**31 else np.int64
        matrix.indices, matrix.indptr = sp.safely_cast_index_arrays(matrix, width)
        arrays = [matrix.data, matrix.indices, matrix.indptr]
    if not np.isfinite(arrays[0]).all():
        raise InputError(f"{what} must be finite, but some are NaN or infinite")
    for array in arrays:
        array.flags.writeable = False
    return matrix
