"""Frames and NetworkX graphs, which take the road of files and so give the same data."""

import re
import warnings
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter, ValidationError

from .._util.arguments import Names, expecting, is_a
from .._util.errors import InputError
from .._util.names import listed, match
from ..dataset import Data
from . import _libraries
from ._tables import names
from ._tables.advice import advising_python
from ._tables.assemble import Reading, assemble, data_of
from ._tables.edges import read_graph_table
from ._tables.isolated import with_isolated
from ._tables.joining import NodeTable, NodeValues, join_to_graph
from ._tables.node_data import NodeData
from ._tables.notes import Notes
from ._tables.options import ReadingOptions
from ._tables.raw import RawGraph, in_order
from ._tables.table import Table

# What messages call the arguments, in place of files.
_EDGES, _NODES, _FEATURES, _GRAPH = map(Path, ("edges", "nodes", "features", "graph"))
_INDEX = "index"
_FRAME_OPTIONS = [
    field.name
    for field in fields(ReadingOptions)
    if field.name
    in ("directed", "weights", "bipartite", "format", "encode", "keep_isolated", "accept")
    or field.name.endswith(("_column", "_time", "_model"))
]


def from_pandas(
    edges: Any, nodes: Any, label: Any, features: Any, given: Mapping[str, Any]
) -> Data:
    file, notes = _frame_options({"label_column": label, **given}), Notes()
    features = None if features is None else _names(features)
    if file.format == "adjlist":
        raise InputError("a frame holds edges, triples or a matrix; explode lists into rows first")
    if nodes is None and (file.label_column or file.value_column or features):
        raise InputError("label and features name columns of nodes, which is not given")
    with _in_pythons_words(notes):
        table = _table(edges, _EDGES)
        if list(edges) == list(range(table.width)) and not any(file.edge_columns):
            table, file = (
                replace(table, names=None),
                replace(file, header=False),
            )  # as pandas counts
        raw = read_graph_table(table, file, notes)
        sources: dict[Path, NodeTable] = {}
        if nodes is not None:
            file = replace(file, labels=_NODES if file.label_column or file.value_column else None)
            if file.keep_isolated:
                raw = with_isolated(
                    raw,
                    replace(file, labels=_NODES),
                    notes,
                    lambda r, n: lambda *_: _node_table(nodes, r, file, n),
                )
            rows = sources[_NODES] = _node_table(nodes, raw, file, notes)
            file = replace(file, splits=_NODES if file.split_column else None)
            if file.encode and features != []:
                file = replace(file, features=_NODES, feature_columns=tuple(features or ()))
            elif features:
                columns = [rows.table.find(name) for name in features]
                sources[_FEATURES] = _only(rows, columns, file)
                file = replace(file, features=_FEATURES)
            elif features is None and _has_features(rows, file):
                file = replace(file, features=_NODES)
        known = NodeData(
            file, raw, sources.get(_NODES), notes, lambda path, _: sources[path], (), not features
        )
        reading = assemble(raw, known, file, notes)
    whole = {pa.types.is_integer(table.columns[end].type) for end in raw.end_columns} == {True}
    whole = whole and all(re.fullmatch(r"0|-?[1-9][0-9]*", name) for name in raw.ids)
    return _named(reading, list(map(int, raw.ids))) if whole else data_of(reading)


def from_networkx(graph: Any, label: Any, weight: str | None, features: str, accept: Names) -> Data:
    parts, notes = _libraries.from_networkx(graph, weight, features, accept), Notes()
    own = {str(node): node for node in graph}
    if len(own) < len(graph):
        raise InputError("two nodes are written alike, such as 1 and '1': rename one")
    ids, order = in_order(pa.array(own.keys(), pa.large_string()))
    raw = RawGraph(ids, order[np.array(parts["edges"], np.int64).reshape(-1, 2)], file_order=order)
    raw.weights = None if parts["weights"] is None else np.array(parts["weights"])
    raw.features = parts["features"]
    raw.sides = None if parts["sides"] is None else parts["sides"][np.argsort(order)]
    file, values = ReadingOptions(_GRAPH, directed=parts["directed"], accept=(*listed(accept),)), []
    if label is not None:
        known_as = {str(name): name for _, found in graph.nodes(data=True) for name in found}
        name = known_as[match(str(label), known_as, "attribute of the nodes")]
        values = [_listed(value) for _, value in graph.nodes(data=name)]
        file = replace(file, labels=_NODES)
    with _in_pythons_words(notes):
        known = NodeData(file, raw, None, notes, lambda path, _: NodeValues(path, values, order))
        return _named(assemble(raw, known, file, notes), [own[name] for name in ids])


def _listed(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, set | frozenset | tuple) else value


def _named(reading: Reading, ids: Sequence[Hashable]) -> Data:
    """Under the caller's own ids, so that what comes out joins what went in."""
    return data_of(replace(reading, graph=replace(reading.graph, ids=ids)))


@contextmanager
def _in_pythons_words(notes: Notes) -> Iterator[None]:
    with advising_python():
        yield
    for message in notes.warnings:
        warnings.warn(message, stacklevel=5)


def _frame_options(given: Mapping[str, Any]) -> ReadingOptions:
    values = {}
    for key, value in given.items():
        name = match(key, _FRAME_OPTIONS, "argument of from_pandas")
        numbered = name.endswith("_column") and isinstance(value, int)
        value = tuple(listed(value)) if name == "accept" else value
        is_time = name == "label_time" and value is not None
        values[name] = str(value) if numbered or is_time else value
    try:
        return TypeAdapter(ReadingOptions).validate_python({"path": _EDGES, **values})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0]).replace("label_column", "label")
        raise InputError(f"{name}: {fault['msg']}, not {fault['input']!r:.40}") from None


def _names(features: Any) -> list[str]:
    with expecting("features must be a list of the names of columns"):
        return [features] if isinstance(features, str) else list(map(str, features))


def _table(frame: Any, name: Path) -> Table:
    if not is_a(frame, "pandas", "DataFrame"):
        raise InputError(f"{name} must be a pandas DataFrame, not {type(frame).__name__}")
    square = frame.shape[0] == frame.shape[1] and list(frame.index) != list(range(len(frame)))
    if square and set(frame.index) == set(frame.columns):
        frame = frame.rename_axis("").reset_index()  # a matrix
    elif any(frame.index.names):
        twice = set(frame.index.names) <= set(frame.columns)
        frame = frame.reset_index(drop=twice, allow_duplicates=True)
    if frame.empty:
        raise InputError(f"{name}: the table is empty")
    return Table(name, [_column(values) for _, values in frame.items()], list(map(str, frame)))


def _column(values: Any) -> pa.Array:
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # of mixed types
        column = None
    if column is None or pa.types.is_struct(column.type):
        column = pa.array(values.astype("string"), from_pandas=True)
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _node_table(nodes: Any, raw: RawGraph, file: ReadingOptions, notes: Notes) -> NodeTable:
    nodes = nodes.to_frame() if is_a(nodes, "pandas", "Series") else nodes
    table = _table(nodes, _NODES)
    sides = [names.key(prefix.removesuffix(":")) for prefix in raw.prefixes]
    if not file.id_column and not table.called([*names.ID[:-1], *sides]):
        index = _column(nodes.index.to_flat_index().to_series())
        found = table.name(0) if any(nodes.index.names) else _id_holder(table, index, raw, file)
        file = replace(file, id_column=found)
    if file.id_column == _INDEX and not table.called([_INDEX]):
        columns = [_column(nodes.index.to_flat_index().to_series()), *table.columns]
        table = Table(_NODES, columns, [_INDEX, *(table.names or ())])
    return join_to_graph(table, raw, file, notes)


def _id_holder(table: Table, index: pa.Array, raw: RawGraph, file: ReadingOptions) -> str | None:
    """A nameless index may hold the ids, or just count rows. None leaves it to the columns."""
    known = pa.array(raw.ids, pa.large_string())

    def fits(values: pa.Array, repeats: bool = False) -> bool:
        distinct = repeats or pc.count_distinct(values).as_py() == len(values)
        return bool(distinct and 2 * pc.is_in(known, values).true_count > len(known))

    index = Table(_NODES, [index]).text(0)
    long = len(table) != len(known)  # a node may then have a row for each of its labels
    label = table.find(file.label_column) if file.label_column else None
    columns = [c for c in range(table.width) if c != label and fits(table.text(c), long and not c)]
    if columns and columns[0] and fits(index) and not table.text(columns[0]).equals(index):
        raise InputError(
            f"the ids could be in the index of nodes, or in {table.titles(columns)}: "
            f"give id_column={_INDEX!r}, or the column's name"
        )
    return None if columns else _INDEX


def _has_features(rows: NodeTable, file: ReadingOptions) -> bool:
    table = rows.table
    taken = [table.find(name) for name in file.node_columns[1:] if name]
    return any(table.holds_numbers(column) for column in rows.free if column not in taken)


def _only(rows: NodeTable, columns: Sequence[int], file: ReadingOptions) -> NodeTable:
    flags = [c.cast(pa.int8()) if pa.types.is_boolean(c.type) else c for c in rows.table.columns]
    table = replace(rows.table, columns=flags)
    for column in columns:
        if (label := file.label_column or file.value_column) and column == table.find(label):
            raise InputError(f"{table.title(column)} is the label, and so cannot be a feature")
        if not table.holds_numbers(column):
            raise InputError(
                f"features must be numbers, and {table.title(column)} is not; leave encode on"
            )
    return NodeTable(replace(table.select(columns), path=_FEATURES), rows.nodes)
