"""A `Graph` to and from the graphs of other libraries, each imported only when it is used."""

import os
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from ._errors import InputError
from .graph import Graph


def from_scipy(
    matrix: Any, features: Any, ids: Sequence[Hashable] | None, directed: bool | None
) -> Graph:
    graph = Graph(matrix, features, True, ids)
    if directed is None:
        directed = (graph.adjacency != graph.adjacency.T).nnz > 0
    return graph if directed else Graph(graph.adjacency, features, False, ids)


def to_pyg(graph: Graph) -> Any:
    from torch_geometric.data import Data

    edge_index, edge_weight, x = _tensors(graph)
    kept = {"node_ids": graph.ids and list(graph.ids), "directed": graph.directed}
    return Data(x, edge_index, edge_weight=edge_weight, num_nodes=graph.num_nodes, **kept)


def from_pyg(data: Any, directed: bool | None) -> Graph:
    if getattr(data, "edge_index", None) is None:
        raise InputError(f"{type(data).__name__} is not one homogeneous graph with an edge_index")
    weights = getattr(data, "edge_weight", None)
    return _from_tensors(data, data.edge_index, weights, data.x, data.num_nodes, directed)


def to_dgl(graph: Graph) -> Any:
    os.environ.setdefault("DGLBACKEND", "pytorch")  # or DGL writes a file into the home folder
    import dgl

    edge_index, weights, x = _tensors(graph)
    theirs = dgl.graph(tuple(edge_index), num_nodes=graph.num_nodes)
    theirs.edata["weight"] = weights
    if x is not None:
        theirs.ndata["feat"] = x
    theirs.node_ids, theirs.directed = graph.ids, graph.directed
    return theirs


def from_dgl(theirs: Any, directed: bool | None) -> Graph:
    weights, x = theirs.edata.get("weight"), theirs.ndata.get("feat")
    return _from_tensors(theirs, theirs.edges(), weights, x, theirs.num_nodes(), directed)


def to_networkx(graph: Graph) -> Any:
    import networkx as nx

    theirs, ids = nx.DiGraph() if graph.directed else nx.Graph(), graph.node_ids
    theirs.add_nodes_from(ids)
    if graph.features is not None:
        nx.set_node_attributes(theirs, dict(zip(ids, _dense(graph.features), strict=True)), "x")
    entries = graph.adjacency.tocoo()
    edges = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
    theirs.add_weighted_edges_from((ids[a], ids[b], weight) for a, b, weight in edges)
    return theirs


def from_networkx(theirs: Any, weight: str | None, features: str) -> Graph:
    place = {node: index for index, node in enumerate(theirs)}
    edges = list(theirs.edges(data=True))
    weighted = any(weight in values for *_, values in edges)
    rows = [values[features] for _, values in theirs.nodes(data=True) if features in values]
    if rows and len(rows) < len(place):
        raise InputError(f"only {len(rows)} of {len(place)} nodes have the attribute {features!r}")
    return Graph.from_edges(
        [(place[a], place[b]) for a, b, _ in edges],
        len(place),
        weights=[values.get(weight, 1) for *_, values in edges] if weighted else None,
        features=np.reshape(rows, (len(rows), -1)) if rows else None,
        directed=theirs.is_directed(),
        ids=list(place),
    )


def _dense(features: Any) -> np.ndarray:
    return features.toarray() if sp.issparse(features) else features.copy()


def _tensors(graph: Graph) -> tuple[Any, Any, Any]:
    import torch

    entries = graph.adjacency.tocoo()
    return (
        torch.tensor(np.stack(entries.coords), dtype=torch.int64),
        torch.tensor(entries.data, dtype=torch.float32),
        None if graph.features is None else torch.from_numpy(_dense(graph.features)),
    )


def _from_tensors(
    theirs: Any, ends: Any, weights: Any, x: Any, n: int, directed: bool | None
) -> Graph:
    import torch

    edges = np.column_stack([end.numpy(force=True) for end in ends])
    weights = None if weights is None else weights.numpy(force=True).ravel()
    if x is not None and x.layout != torch.strided:
        x = x.to_sparse_coo().coalesce()
        x = sp.csr_array((x.values().numpy(force=True), x.indices().numpy(force=True)), x.shape)
    elif x is not None:
        x = x.numpy(force=True).reshape(n, -1)
    adjacency = Graph.from_edges(edges, n, weights=weights, directed=True).adjacency
    directed = getattr(theirs, "directed", None) if directed is None else directed
    return from_scipy(adjacency, x, getattr(theirs, "node_ids", None), directed)
