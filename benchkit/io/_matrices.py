"""Graphs saved as arrays: an adjacency matrix or pairs of nodes, and what lies beside them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from .._util.errors import InputError
from ..dataset import Split
from ._arrays import SYMMETRIC, read_arrays
from ._bytes import format_of, parsing
from ._companions import USUAL, chosen, named
from ._tables.edges import read_graph_table
from ._tables.matrix import from_matrix
from ._tables.notes import Notes
from ._tables.options import ReadingOptions
from ._tables.raw import RawGraph, check_nodes
from ._tables.table import Table

_ADJACENCY = ["network", "adjacency", "adj", "a", "w", "graph"]
_EDGES = ["edge_index", "edges"]
_WEIGHTS = ["edge_weight", "edge_weights", "weights", "weight"]
_MASKS = [[f"{part}_mask", f"{part}_masks"] for part in ("train", "val", "test")]


def read_matrices(file: ReadingOptions, notes: Notes) -> RawGraph:
    arrays = read_arrays(file.path)
    if len(arrays) == 1 and not named(arrays, _EDGES + _ADJACENCY):
        (array,) = arrays.values()
        if format_of(file.path) != ".mtx" and (table := _edge_table(array, file)) is not None:
            return read_graph_table(table, replace(file, header=False), notes)
    if any(file.edge_columns):
        raise InputError(f"{file.path}: a matrix has no columns to name")
    with parsing(file.path, "a graph in arrays"):
        return _graph_in(arrays, file, notes)


def _edge_table(array: Any, file: ReadingOptions) -> Table | None:
    """A lone array with an edge in each row or column: two ends, and perhaps a weight."""
    if sp.issparse(array) or array.ndim != 2 or file.format == "matrix":
        return None
    if array.shape[0] == array.shape[1] and not file.format:
        return None
    edge_index = len(array) == 2 < array.shape[1] and array.dtype.kind in "iu"
    rows = array if array.shape[1] in (2, 3) and not edge_index else array.T
    if rows.shape[1] not in (2, 3) or not len(rows) or rows.dtype.kind not in "iufU":
        return None
    if rows.dtype.kind == "f" and (rows[:, :2] % 1 != 0).any():
        return None
    ends = rows[:, :2].astype(np.int64) if rows.dtype.kind == "f" else rows[:, :2]
    columns = [
        pa.array(column.astype(column.dtype.newbyteorder("="))) for column in (*ends.T, *rows.T[2:])
    ]
    return Table(file.path, columns)


def _graph_in(arrays: Mapping[str, Any], file: ReadingOptions, notes: Notes) -> RawGraph:
    path, name = file.path, _graph_name(arrays, file.path)
    features, labels = (named(arrays, USUAL[role]) for role in ("features", "labels"))
    answer = None if file.labels else file.label_column or file.value_column
    picked = () if file.features else file.feature_columns
    labels = answer.rpartition(":")[0] or answer if answer else labels
    weights = named(arrays, _WEIGHTS) if name.lower() in _EDGES else None
    masks = [found for names in _MASKS if (found := named(arrays, names))]
    masks = masks if len(masks) == len(_MASKS) else []
    uses = {"graph": name, "weights": weights, "features": features, "labels": labels}
    notes.columns_taken = [f"{use} from {array!r}" for use, array in uses.items() if array]
    notes.columns_left = [array for array in arrays if array not in (*uses.values(), *masks)]
    if notes.columns_taken:
        notes.say(path, ", ".join(notes.columns_taken))
    if notes.columns_left:
        notes.say(path, f"not used: {', '.join(map(repr, notes.columns_left))}")

    first = int(format_of(path) in (".mtx", ".mat"))
    if name.lower() in _EDGES:
        count = arrays[features].shape[0] if features else None
        entries = _listed(path, name, arrays[name], arrays.get(weights or "?"), count)
    elif arrays[name].ndim != 2 or arrays[name].dtype.kind not in "biuf":
        raise InputError(f"{path}: the adjacency must be a matrix of real numbers")
    else:
        entries = sp.coo_array(arrays[name])
        entries = sp.tril(entries) if name == SYMMETRIC else entries  # as the file has it
    check_nodes(path, max(entries.shape))
    if entries.dtype.kind not in "biuf" or not np.isfinite(entries.data).all():
        raise InputError(f"{path}: the weights must be finite real numbers")
    # These number all nodes together, so their sides are found from the edges.
    whole = name == SYMMETRIC or name.lower() in _EDGES
    options = replace(file, bipartite=None) if whole else file
    raw = from_matrix(entries, None, None, options, notes, first)
    notes.format = "edges" if name.lower() in _EDGES else "matrix"
    raw.directed = False if name == SYMMETRIC else None
    raw.both_ways = name.lower() != "edges"
    raw.features = (
        chosen(arrays, picked, "features", path) if picked else arrays.get(features or "?")
    )
    raw.labels = chosen(arrays, [answer], "labels", path) if answer else arrays.get(labels or "?")
    raw.splits = _splits([arrays[mask] for mask in masks], len(raw.ids), path)
    return raw


def _graph_name(arrays: Mapping[str, Any], path: Path) -> str:
    if (name := named(arrays, _ADJACENCY + _EDGES)) is not None:
        return name
    matrices = [name for name, array in arrays.items() if array.ndim == 2 and min(array.shape) > 1]
    square = [name for name in matrices if len(set(arrays[name].shape)) == 1]
    if len(found := square or matrices) != 1:
        shapes = ", ".join(f"{name} {array.shape}".strip() for name, array in arrays.items())
        raise InputError(
            f"{path}: the graph must be the one square matrix, or be named adjacency or "
            f"edge_index; there are {shapes or 'no plain arrays'}"
        )
    return found[0]


def _listed(path: Path, name: str, array: Any, weights: Any, count: int | None) -> sp.coo_array:
    pairs = array.T if name.lower() == "edge_index" else array
    pairs = pairs.T if pairs.shape[1:] != (2,) else pairs
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu" or pairs.min(initial=0) < 0:
        raise InputError(
            f"{path}: {name} must be pairs of row numbers, not {array.dtype} {array.shape}"
        )
    n = count or int(pairs.max(initial=0)) + 1
    check_nodes(path, n)
    if pairs.max(initial=0) >= n or (weights is not None and weights.size != len(pairs)):
        raise InputError(f"{path}: the edges do not fit the {n} nodes, or the weights the edges")
    values = np.ones(len(pairs), bool) if weights is None else weights.ravel()
    return sp.coo_array((values, tuple(pairs.T)), (n, n))


def _splits(masks: list[np.ndarray], n: int, path: Path) -> list[tuple[np.ndarray, ...]]:
    try:
        found = Split.from_masks(*masks, num_nodes=n) if masks else []
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return [(split.train, split.validation, split.test) for split in found]
