"""What comes with public graphs in arrays and JSON: named features and labels, masks and splits."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from .._util.errors import InputError
from ._tables.advice import option
from ._tables.joining import NodeTable, by_position, locate
from ._tables.notes import Notes
from ._tables.raw import RawGraph
from ._tables.table import Table

USUAL = {
    "features": [
        "features",
        "node_features",
        "node_feat",
        "feat",
        "attributes",
        "attr",
        "x",
        "fea",
    ],
    "labels": ["labels", "node_labels", "node_label", "label", "group", "y", "gnd"],
}
_PARTS = {"train": "train(ing)?", "validation": "val|valid|validation|dev", "test": "test"}


def named(arrays: Mapping[str, Any], names: Iterable[str]) -> str | None:
    by_case = {name.lower(): name for name in arrays}
    return next((by_case[name] for name in names if name in by_case), None)


def chosen(arrays: Mapping[str, Any], given: Iterable[str], role: str, path: Path) -> Any:
    """The arrays that are `given` as NAME or NAME:COLUMN; or else the usual one for that role."""
    if parts := [_part(arrays, each, path) for each in given]:
        if len(parts) == 1:
            return parts[0]
        return sp.hstack([sp.csr_array(x.reshape(x.shape[0], -1)) for x in parts], "csr")
    name = next(iter(arrays)) if len(arrays) == 1 else named(arrays, USUAL[role])
    if name is None or arrays[name].ndim not in (1, 2):
        how = option("label_column" if role == "labels" else "feature_columns")
        raise InputError(
            f"{path}: expected one vector or matrix, with a row for each node. "
            f"{how} takes a NAME, or NAME:COLUMN, of {_listed(arrays)}"
        )
    return arrays[name]


def _part(arrays: Mapping[str, Any], given: str, path: Path) -> Any:
    name, colon, column = given.rpartition(":")
    name, column = (name, column) if colon else ("", given) if list(arrays) == [""] else (given, "")
    if (found := named(arrays, [name.lower()])) is None or arrays[found].ndim not in (1, 2):
        raise InputError(f"{path}: no vector or matrix {name!r}, only {_listed(arrays)}")
    array = arrays[found]
    if not column:
        return array
    if array.ndim != 2 or not column.isdecimal() or not 1 <= int(column) <= array.shape[1]:
        raise InputError(f"{path}: {_listed({found: array})} has no column {column}; count from 1")
    values = (sp.csc_array(array) if sp.issparse(array) else array)[:, [int(column) - 1]]
    return (values.toarray() if sp.issparse(values) else values).ravel()


def _listed(arrays: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {array.shape}".strip() for name, array in arrays.items()) or "none"


def parts_of(keys: Iterable[str]) -> dict[str, str]:
    """Of keys such as train_mask and idx_val, the one for each part of a split."""
    found = {
        part: key
        for key in keys
        for part, pattern in _PARTS.items()
        if re.search(rf"(?i)(^|[\W_])({pattern})($|[\W_])", key)
    }
    return found if {"train", "test"} <= found.keys() else {}


def splits_in(path: Path, content: Mapping[str, Any], raw: RawGraph, notes: Notes) -> NodeTable:
    """Each part is a mask, a mask for each of several splits, or a list of nodes."""
    if not (keys := parts_of(content)):
        raise InputError(
            f"{path}: a split needs masks or lists named for train, validation and test, "
            f"and it has {', '.join(map(repr, list(content)[:8]))}"
        )
    masks = {part: _masks(path, key, content[key], raw, notes) for part, key in keys.items()}
    if len({len(each) for each in masks.values()} - {1}) > 1:
        raise InputError(f"{path}: its parts have masks for different numbers of splits")
    flags = np.array(np.broadcast_arrays(*masks.values()))
    for node in np.nonzero(flags.sum(axis=0) > 1)[1][:1]:
        raise InputError(f"{path}: the node {raw.ids[node]} is in two parts of a split")
    words = np.array([*masks, ""])[np.where(flags.any(axis=0), flags.argmax(axis=0), -1)]
    table = Table(path, [pa.array(own, pa.large_string()) for own in words], ["split"] * len(words))
    return NodeTable(table, np.arange(len(raw.ids)))


def _masks(path: Path, key: str, values: Any, raw: RawGraph, notes: Notes) -> np.ndarray:
    """A row of flags for each split, in the order of the nodes."""
    n, array = len(raw.ids), np.array(values, object if isinstance(values, list) else None)
    rows = np.atleast_2d(array.T if array.ndim == 2 and len(array) > array.shape[1] else array)
    if rows.ndim != 2:
        raise InputError(f"{path}: {key} is neither a mask nor a list of nodes")
    if rows.shape[1] >= max(n, 3) and all(x in (0, 1) for x in rows.flat):
        nodes, found = by_position(path, rows.shape[1], raw, notes), np.zeros((len(rows), n), bool)
        found[:, nodes[nodes >= 0]] = rows[:, nodes >= 0]
        return found
    found = np.zeros((len(rows), n), bool)
    for flags, row in zip(found, rows, strict=True):
        ids = pa.array(map(str, row), pa.large_string())
        nodes = locate(ids, raw.ids)
        for place in np.flatnonzero(nodes < 0)[:1]:
            raise InputError(
                f"{path}: {key} has {ids[place]}, which is no node's id, as {raw.ids[0]} is. If it "
                f"has no edge, give {option('keep_isolated', True)} and a table that lists it"
            )
        flags[nodes] = True
    return found
