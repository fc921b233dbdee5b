"""A graph from a table of features alone."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from .._util.errors import InputError
from ._arrays import read_arrays
from ._bytes import format_of
from ._table_files import read_table
from ._tables import names
from ._tables.cells import is_number
from ._tables.header import Row, find_header
from ._tables.joining import NodeTable
from ._tables.notes import Notes
from ._tables.options import ReadingOptions
from ._tables.raw import RawGraph, in_order
from ._tables.table import Table


def read_rows(file: ReadingOptions, notes: Notes) -> tuple[RawGraph, NodeTable | None]:
    """A node for each row, and no edge yet."""
    no_edges = np.empty((0, 2), np.int32)
    if format_of(file.path) == ".npy":
        features = read_arrays(file.path)[""]
        if features.ndim != 2:
            raise InputError(f"{file.path}: expected a matrix, with a row for each node")
        order = np.arange(len(features))
        return RawGraph(list(map(str, order)), no_edges, file_order=order, features=features), None
    table = read_table(file.path, file.separator)
    if table.names is None and file.header is not False:
        table = table.with_header_naming(file.node_columns)
        table = table.with_header(_header_row(table, bool(file.header)))
    columns = [table.find(file.id_column)] if file.id_column else table.called(names.ID)
    if not columns and not table.is_numeric(0) and _distinct(table.text(0)):
        columns = [0]
    own = table.required(columns[0]) if columns else pa.array(map(str, range(len(table))))
    if not _distinct(own):
        raise InputError(f"{file.path}: {table.title(columns[0])} has an id twice")
    origin = table.title(columns[0]) if columns else "their row, from 0; --id-column names a column"
    notes.say(file.path, f"nodes are named by {origin}")
    ids, order = in_order(own)
    rows = NodeTable(table, order, columns[0] if columns else None)
    return RawGraph(ids, no_edges, file_order=order), rows


def _distinct(values: pa.Array) -> bool:
    return bool(pc.count_distinct(values).as_py() == len(values))


def _header_row(table: Table, certain: bool) -> int | None:
    """The last row at the top that has a word above a column of numbers."""
    numeric = [column for column in range(len(table.columns)) if table.is_numeric(column)]
    is_named = table.top(1)[0][0].lower() in ["", *names.ID]

    def could_be_names(row: Row) -> bool:
        return not any(is_number(row[column]) for column in numeric)

    return find_header(table, could_be_names, given=certain or is_named or None, in_doubt="last")


def link_nearest(raw: RawGraph, features: Any, file: ReadingOptions) -> None:
    """By Euclidean distance, once each column has unit deviation."""
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import StandardScaler

    n, count = len(raw.ids), file.neighbors or 0
    if count >= n:
        raise InputError(f"{file.path}: {n} rows are too few for {count} neighbours each")
    scaled = StandardScaler(with_mean=not sp.issparse(features)).fit_transform(features)
    distances, nearest = NearestNeighbors(n_neighbors=count).fit(scaled).kneighbors()
    raw.pairs = np.column_stack([np.arange(n).repeat(count), nearest.ravel()])
    if file.kernel:
        # Each node's own scale (Zelnik-Manor and Perona 2004), so that no outlier loses its edges.
        scale = distances[:, -1] + 1e-6 * (distances.mean() or 1)
        raw.weights = np.exp(
            -np.minimum(distances**2 / scale[:, None] / scale[nearest], 20)
        ).ravel()
