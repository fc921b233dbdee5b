"""Rows of any length: a node and its neighbours, or, in SIF, a node, a relation and its targets."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from . import names, two_mode
from .edges import check_cuts
from .header import find_header
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph, from_ends
from .shapes import are_lists_of_items
from .table import SAMPLE, Table

_WITHIN_A_CELL = r"[\s,;|]+"


def read_lists(table: Table, file: ReadingOptions, notes: Notes) -> RawGraph:
    """`table` has each row's first field, and the list of its other fields."""
    if any(file.edge_columns):
        raise InputError(f"{table.path}: lists of neighbours have no columns to name")
    notes.format, heads = file.format, [table.text(0)[0].as_py(), *table.columns[1][0].as_py()]
    first = table.top(1)[0]
    if (
        find_header(table, lambda row: row == first and _is_header(table, heads), len, file.header)
        == 0
    ):
        table = table.without(np.arange(len(table)) == 0, "header")
        if not len(table):
            raise InputError(f"{table.path}:1: there is nothing below the header")
    nodes, lists = table.required(0), table.columns[1]
    if file.format == "triples":
        for row in np.flatnonzero(lists.value_lengths().to_numpy() == 1)[:1]:
            table.fail(row, "a triple needs a source, a relation and a target")
        lists = pc.list_slice(lists, 1)
    elif not pc.ends_with(nodes, ":").false_count:
        nodes = pc.utf8_rtrim(nodes, ":")
    rows, targets = pc.list_parent_indices(lists), lists.flatten()
    if file.format == "adjlist":
        rows, targets = _unpacked(nodes, rows, targets)
    _check_no_weights(table, nodes, rows, targets)
    raw = from_ends(table.path, nodes.take(rows), targets, nodes)
    notes.count(table.path, table.skipped)
    between = "a relation, " if file.format == "triples" else ""
    notes.say(table.path, f"each row is a node, {between}and the nodes that it links to")
    check_cuts(raw, table, file, notes)
    raw = replace(raw, both_ways=file.format == "adjlist")
    return two_mode.settle(raw, ["", ""], file, notes)


def _is_header(table: Table, first: list[str]) -> bool:
    """Its names tell of edges, and have no digits, which ids such as node1 would."""
    telling = [n for n in first if names.is_of_edges(n) or names.kind(n) in names.ROLES]
    if not telling or re.search(r"\d", first[0]):
        return False
    later = pa.chunked_array([table.text(0)[1:], table.columns[1][1:].flatten()])
    return not pc.any(pc.is_in(later, pa.array(first))).as_py()


def _unpacked(nodes: pa.Array, rows: pa.Array, targets: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Where each row has one more field, and those hold lists."""
    if pc.count_distinct(rows).as_py() < len(rows):
        return rows, targets
    lists = pc.split_pattern_regex(
        pc.replace_substring_regex(targets, r"[\[\]']", ""), _WITHIN_A_CELL
    )
    parts = lists.flatten()
    are_nodes = pc.is_in(parts, nodes).true_count > pc.is_in(targets, nodes).true_count
    if not are_nodes and not are_lists_of_items(set(targets[: 50 * SAMPLE].to_pylist())):
        return rows, targets
    filled = pc.not_equal(parts, "")
    return rows.take(pc.list_parent_indices(lists)).filter(filled), parts.filter(filled)


def _check_no_weights(table: Table, nodes: pa.Array, rows: pa.Array, targets: pa.Array) -> None:
    weighted = pc.match_substring_regex(targets, r"^\{|^[^:]+:[0-9.]+$|^[0-9]*\.[0-9]+$")
    strange = pc.and_not(weighted, pc.is_in(targets, nodes))
    if strange.true_count and not pc.match_substring_regex(nodes, r"[.:{]").true_count:
        first = pc.index(strange, True).as_py()
        table.fail(
            rows[first].as_py(),
            f"{targets[first].as_py()!r} looks like a weight, which a list of neighbours cannot "
            "have: save the graph as a source, a target and a weight in each row",
        )
