"""Graphs from files that list nodes and edges, each with attributes: GML, GraphML and the like."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from . import names
from .advice import option
from .edges import named_weight, read_weights
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph, in_order
from .table import Table

Attributes = Mapping[str, Any]


@dataclass(frozen=True)
class Document:
    nodes: Mapping[Hashable, Attributes]
    edges: Sequence[tuple[Hashable, Hashable, Attributes]]
    directed: bool | None
    named_by: str | None = None
    """The attribute in which this format keeps the nodes' own names."""


def read_document(document: Document, file: ReadingOptions, notes: Notes) -> RawGraph:
    path = file.path
    attributes = Table.from_records(path, list(document.nodes.values()))
    namings = {"id": pa.array(map(str, document.nodes), pa.large_string())}
    if pc.count_distinct(namings["id"]).as_py() < len(document.nodes):
        raise InputError(f"{path}: two nodes have ids that are written alike")
    for column, name in enumerate(attributes.names or ()):
        if name != "id" and (name == file.id_column or names.key(name) in ("name", "label")):
            own = attributes.text(column)
            if len(set(own.to_pylist()) - {""}) == len(own):
                namings[name] = own
            elif name == file.id_column:
                raise InputError(f"{path}: the attribute {name!r} does not tell all nodes apart")
    chosen = next(name for name in (file.id_column, document.named_by, "id") if name in namings)
    ids, order = in_order(namings[chosen])
    others = {n: own for n, own in namings.items() if not own.equals(namings[chosen])}
    hints = [f"; {option('id_column', name)} names them by that" for name in others if name != "id"]
    notes.say(path, f"nodes are named by {chosen!r}{''.join(hints[:1])}")

    place = dict(zip(document.nodes, order.tolist(), strict=True))
    pairs = np.array([(place[a], place[b]) for a, b, _ in document.edges], np.int32).reshape(-1, 2)
    raw = RawGraph(ids, pairs, directed=document.directed, file_order=order, named_by=chosen)
    raw.aliases = {name: own.take(np.argsort(order)).to_pylist() for name, own in others.items()}
    side = _side_column(attributes, raw, file)
    if side is not None:
        raw.sides = _flags(attributes.text(side))[np.argsort(order)]
    used = [n for n in (*namings, None if side is None else attributes.name(side)) if n != "id"]
    kept = [
        column
        for column, name in enumerate(attributes.names or ())
        if name not in used or name == file.label_column
    ]
    raw.attributes = attributes.select(kept)
    _read_edge_attributes(
        raw, Table.from_records(path, [v for *_, v in document.edges]), file, notes
    )
    return raw


def _flags(values: pa.Array) -> np.ndarray:
    return pc.match_substring_regex(values, r"(?i)^(1(\.0)?|true)$").to_numpy(False)


def _side_column(attributes: Table, raw: RawGraph, file: ReadingOptions) -> int | None:
    """NetworkX keeps the sides in `bipartite`, and igraph in `type`, which others use too."""
    assert raw.file_order is not None
    for column in attributes.called(["bipartite", *(["type"] if file.bipartite else [])]):
        values = attributes.text(column)
        sides = _flags(values)[np.argsort(raw.file_order)][raw.pairs]
        if pc.count_distinct(values).as_py() == 2 and (sides[:, 0] != sides[:, 1]).all():
            return column
    return None


def _read_edge_attributes(raw: RawGraph, table: Table, file: ReadingOptions, notes: Notes) -> None:
    if file.source_column or file.target_column:
        raise InputError(f"{file.path}: it names the ends of its edges itself")
    given = [file.weight_column, file.time_column, file.edge_split_column]
    weight, time, part = (None if name is None else table.find(name) for name in given)
    if file.weights == "ignored":
        weight = None
    elif weight is None:
        weight = named_weight(table)
    if weight is not None:
        absent = pc.equal(table.text(weight), "")
        filled = pc.if_else(absent, pa.scalar("1", pa.large_string()), table.text(weight))
        raw.weights = read_weights(replace(table.select([weight]), columns=[filled]), 0)
        if absent.true_count:
            notes.say(file.path, f"{absent.true_count:,} edges have no weight, and get 1")
    if time is not None:
        raw.times, raw.first_date = table.times(time)
    if part is not None:
        table.required(part)
        raw.parts = table.parts(part)
    notes.edge_columns(table, {"weight": weight, "time": time, "split": part})
