"""To and from the objects of PyG, DGL and NetworkX, each imported only when it is used.

A graph comes out as the arguments of `Graph.from_edges`.
"""

import os
import warnings
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from .._util.arguments import Names, expecting, is_a
from .._util.errors import InputError
from .._util.names import listed
from ._tables import plausibility
from ._tables.advice import advising_python

Arguments = dict[str, Any]
AUTO = "auto"

_WEIGHTS = ("edge_weight", "weight", "w", "weights", "edge_weights")
_FEATURES = ("feat", "x", "features", "feature", "h")


def to_pyg(graph: Any) -> Any:
    from torch_geometric.data import Data

    edge_index, edge_weight, x = _tensors(graph)
    kept = {"node_ids": graph.ids and list(graph.ids), "directed": graph.directed}
    kept |= {} if graph.sides is None else {"node_sides": graph.sides.tolist()}
    return Data(x, edge_index, edge_weight=edge_weight, num_nodes=graph.num_nodes, **kept)


def from_pyg(data: Any, weight: str | None) -> tuple[Arguments, bool | None]:
    """Also whether it is marked as directed."""
    ends, stored = _pyg_edges(data)
    attributes = {
        name: getattr(data, name, None) for name in (*_WEIGHTS, "edge_attr", weight or "")
    }
    weights = _weights(attributes | stored, len(ends[0]), weight)
    return _from_tensors(data, ends, weights, getattr(data, "x", None), data.num_nodes)


def _pyg_edges(data: Any) -> tuple[Any, dict[str, Any]]:
    """The sources and the targets, and any weights that are stored with them."""
    if (turned := getattr(data, "adj_t", None)) is not None and getattr(
        data, "edge_index", None
    ) is None:
        if is_a(turned, "torch", "Tensor"):
            turned = turned.to_sparse_coo().coalesce()
            (targets, sources), values = turned.indices(), turned.values()
        else:  # torch_sparse's
            targets, sources, values = turned.coo()
        return (sources, targets), {} if values is None else {"edge_weight": values}
    if not is_a(getattr(data, "edge_index", None), "torch", "Tensor"):
        raise InputError(f"{type(data).__name__} is not one homogeneous graph with an edge_index")
    if data.edge_index.ndim != 2 or len(data.edge_index) != 2:
        raise InputError(f"edge_index must have two rows, not shape {tuple(data.edge_index.shape)}")
    return data.edge_index, {}


def _weights(attributes: Mapping[str, Any], count: int, weight: str | None) -> np.ndarray | None:
    """Those of that name; or, for `auto`, the first that have a number for each edge."""
    arrays = {name: _array(x) for name, x in attributes.items() if x is not None}
    if weight not in (None, AUTO, *arrays):
        raise InputError(f"the edges have no {weight!r}")
    for name in [] if weight is None else list(arrays) if weight == AUTO else [weight]:
        values = arrays[name]
        if values.size != count and (name == "edge_weight" or weight != AUTO):
            raise InputError(f"{name} has shape {values.shape}, not a number per edge")
        if values.size != count:
            warnings.warn(f"{name} is not one number per edge, and is not used", stacklevel=4)
            continue
        if weight == AUTO and name not in _WEIGHTS:
            plausibility.check_weights(values.ravel(), name, f"weight={name!r}", "weight=None")
        if zeros := int((values == 0).sum()):
            message = f"{zeros:,} edges have weight 0, and so are none; weight=None keeps them"
            warnings.warn(message, stacklevel=4)
        return values.ravel()
    return None


def pyg_times(data: Any, parts: Arguments) -> np.ndarray | None:
    """Of a `TemporalData`'s events."""
    times = getattr(data, "t", None) if is_a(data, "torch_geometric.data", "TemporalData") else None
    return None if times is None else _array(times).astype(float).reshape(len(parts["edges"]))


def pyg_labels(data: Any, accept: Names) -> np.ndarray | None:
    if getattr(data, "y", None) is None:
        return None
    y = _array(data.y).squeeze()
    of_events = is_a(data, "torch_geometric.data", "TemporalData")
    if y.shape[:1] == (data.num_nodes,) and y.dtype.kind in "biuf" and not of_events:
        if y.ndim == 1 and not (y[known := ~np.isnan(y)] % 1).any():
            y = y > 0 if set(np.unique(y[known])) == {-1, 1} else y  # two classes, as in a file
            return np.where(known, y, -1).astype(np.int64)
        if y.ndim == 2 and np.isin(y, (0, 1)).all():
            with advising_python():
                plausibility.check_labels(y > 0, None, "y", listed(accept))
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


def from_dgl(theirs: Any, weight: str | None) -> tuple[Arguments, bool | None]:
    if not is_a(theirs, "dgl", "DGLGraph") or not theirs.is_homogeneous:
        raise InputError(f"{type(theirs).__name__} is not one homogeneous DGL graph")
    attributes = {name: theirs.edata.get(name) for name in (*_WEIGHTS, weight or "")}
    weights = _weights(attributes, theirs.num_edges(), weight)
    if weights is None and weight and (others := [name for name in theirs.edata if name[0] != "_"]):
        message = f"edata has {', '.join(map(repr, others))}, which is not used: weight= names one"
        warnings.warn(message, stacklevel=3)
    x = next((theirs.ndata[name] for name in _FEATURES if name in theirs.ndata), None)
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


def from_networkx(theirs: Any, weight: str | None, features: str, accept: Names) -> Arguments:
    if not is_a(theirs, "networkx", "Graph"):
        raise InputError(f"expected a NetworkX graph, not {type(theirs).__name__}")
    if not isinstance(weight, Hashable) or not isinstance(features, Hashable):
        raise InputError("weight and features each name one attribute")
    place = {node: index for index, node in enumerate(theirs)}
    with advising_python():
        plausibility.check_ids(
            pa.array(map(str, place), pa.large_string()), "graph", listed(accept)
        )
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
    if not is_a(values, "torch", "Tensor"):
        return np.asarray(values)
    is_narrow = values.is_floating_point() and values.element_size() < 4  # NumPy lacks some
    return (values.float() if is_narrow else values).numpy(force=True)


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
