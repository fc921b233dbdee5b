"""To and from the objects of PyG, DGL and NetworkX, each imported only when it is used.

A graph comes out as the arguments of `Graph.from_edges`.
"""

import os
import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._util.arguments import expecting, is_a
from .._util.errors import InputError

Arguments = dict[str, Any]


def to_pyg(graph: Any) -> Any:
    from torch_geometric.data import Data

    edge_index, edge_weight, x = _tensors(graph)
    kept = {"node_ids": graph.ids and list(graph.ids), "directed": graph.directed}
    kept |= {} if graph.sides is None else {"node_sides": graph.sides.tolist()}
    return Data(x, edge_index, edge_weight=edge_weight, num_nodes=graph.num_nodes, **kept)


def from_pyg(data: Any) -> tuple[Arguments, bool | None]:
    """Also whether it is marked as directed."""
    if not is_a(getattr(data, "edge_index", None), "torch", "Tensor"):
        raise InputError(f"{type(data).__name__} is not one homogeneous graph with an edge_index")
    if data.edge_index.ndim != 2 or len(data.edge_index) != 2:
        raise InputError(f"edge_index must have two rows, not shape {tuple(data.edge_index.shape)}")
    weights = None
    for name in ("edge_weight", "weight", "edge_attr"):
        if weights is None and (values := getattr(data, name, None)) is not None:
            if (values := _array(values)).size == data.edge_index.shape[1]:
                weights = values
            elif name == "edge_weight":
                raise InputError(f"edge_weight has shape {values.shape}, not a number per edge")
            else:
                warnings.warn(f"{name} is not one number per edge, and is not used", stacklevel=3)
    return _from_tensors(data, data.edge_index, weights, data.x, data.num_nodes)


def pyg_labels(data: Any) -> np.ndarray | None:
    if getattr(data, "y", None) is None:
        return None
    y = _array(data.y).squeeze()
    if y.shape[:1] == (data.num_nodes,) and y.dtype.kind in "biuf":
        if y.ndim == 1 and not ((y := np.where(np.isnan(y), -1, y)) % 1).any():
            return y.astype(np.int64)
        if y.ndim == 2 and np.isin(y, (0, 1)).all():
            return y
    warnings.warn("y is neither a class nor flags for each node, and is not used", stacklevel=3)
    return None


def pyg_masks(data: Any) -> list[np.ndarray]:
    names = ("train_mask", "val_mask", "test_mask")
    masks = [_array(mask) for name in names if (mask := getattr(data, name, None)) is not None]
    if len(masks) == 2:
        warnings.warn(f"a split needs all of {', '.join(names)}: none is taken", stacklevel=3)
    return masks if len(masks) == len(names) else []


def to_dgl(graph: Any) -> Any:
    os.environ.setdefault("DGLBACKEND", "pytorch")  # or DGL writes a file into the home folder
    import dgl

    edge_index, weights, x = _tensors(graph)
    theirs = dgl.graph(tuple(edge_index), num_nodes=graph.num_nodes)
    theirs.edata["weight"] = weights
    if x is not None:
        theirs.ndata["feat"] = x
    theirs.node_ids, theirs.node_sides, theirs.directed = graph.ids, graph.sides, graph.directed
    return theirs


def from_dgl(theirs: Any) -> tuple[Arguments, bool | None]:
    if not is_a(theirs, "dgl", "DGLGraph") or not theirs.is_homogeneous:
        raise InputError(f"{type(theirs).__name__} is not one homogeneous DGL graph")
    weights, x = theirs.edata.get("weight"), theirs.ndata.get("feat")
    return _from_tensors(theirs, theirs.edges(), weights, x, theirs.num_nodes())


def to_networkx(graph: Any) -> Any:
    import networkx as nx

    theirs, ids = nx.DiGraph() if graph.directed else nx.Graph(), graph.node_ids
    theirs.add_nodes_from(ids)
    if graph.features is not None:
        nx.set_node_attributes(theirs, dict(zip(ids, _dense(graph.features), strict=True)), "x")
    if graph.sides is not None:
        sides = dict(zip(ids, graph.sides.tolist(), strict=True))
        nx.set_node_attributes(theirs, sides, "bipartite")
    entries = graph.adjacency.tocoo()
    edges = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
    theirs.add_weighted_edges_from((ids[a], ids[b], weight) for a, b, weight in edges)
    return theirs


def from_networkx(theirs: Any, weight: str | None, features: str) -> Arguments:
    if not is_a(theirs, "networkx", "Graph"):
        raise InputError(f"expected a NetworkX graph, not {type(theirs).__name__}")
    if not isinstance(weight, Hashable) or not isinstance(features, Hashable):
        raise InputError("weight and features each name one attribute")
    place = {node: index for index, node in enumerate(theirs)}
    edges = list(theirs.edges(data=True))
    weighted = any(weight in values for *_, values in edges)
    if edges and not weighted and weight not in ("weight", None):
        raise InputError(f"no edge has the attribute {weight!r}")
    rows = [values[features] for _, values in theirs.nodes(data=True) if features in values]
    if (rows or features not in ("x", None)) and len(rows) < len(place):
        raise InputError(f"only {len(rows)} of {len(place)} nodes have the attribute {features!r}")
    with expecting(f"the attribute {features!r} must be as many numbers at each node"):
        matrix = np.array(rows, np.float32).reshape(len(rows), -1) if rows else None
    with expecting(f"the attribute {weight!r} must be a number at each edge"):
        weights = [float(values.get(weight, 1)) for *_, values in edges] if weighted else None
    sides = [side for _, side in theirs.nodes(data="bipartite")]
    return {
        "edges": [(place[a], place[b]) for a, b, _ in edges],
        "num_nodes": len(place),
        "weights": weights,
        "features": matrix,
        "directed": theirs.is_directed(),
        "ids": list(place),
        "sides": np.array(sides) if sides and all(side in (0, 1) for side in sides) else None,
    }


def _dense(features: Any) -> np.ndarray:
    return features.toarray() if sp.issparse(features) else features.copy()


def _array(values: Any) -> np.ndarray:
    return values.numpy(force=True) if is_a(values, "torch", "Tensor") else np.asarray(values)


def _tensors(graph: Any) -> tuple[Any, Any, Any]:
    import torch

    entries = graph.adjacency.tocoo()
    return (
        torch.tensor(np.stack(entries.coords), dtype=torch.int64),
        torch.tensor(entries.data, dtype=torch.float32),
        None if graph.features is None else torch.from_numpy(_dense(graph.features)),
    )


def _from_tensors(
    theirs: Any, ends: Any, weights: Any, x: Any, n: int
) -> tuple[Arguments, bool | None]:
    import torch

    if isinstance(x, torch.Tensor) and x.layout != torch.strided:
        x = x.to_sparse_coo().coalesce()
        x = sp.csr_array((_array(x.values()), _array(x.indices())), x.shape)
    elif x is not None:
        x = _array(x).reshape(len(x), -1)
    arguments = {
        "edges": np.column_stack([_array(end) for end in ends]),
        "num_nodes": n,
        "weights": None if weights is None else _array(weights),
        "features": x,
        "directed": True,
        "ids": getattr(theirs, "node_ids", None),
        "sides": getattr(theirs, "node_sides", None),
    }
    return arguments, getattr(theirs, "directed", None)
