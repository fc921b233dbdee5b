"""Opening a file of labels, features or splits, whatever its format."""

import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.errors import InputError
from ._arrays import ARRAY_FORMATS, read_arrays
from ._bytes import format_of, read_text
from ._companions import chosen, parts_of, splits_in
from ._delimited import Lines, as_lists, as_table
from ._json import are_records, read_json
from ._separators import find_separator
from ._table_files import NODE_SHEETS, PARQUET, read_lines, read_parquet, read_word2vec
from ._tables import names
from ._tables.cells import are_missing, are_numbers, is_fraction, is_number
from ._tables.features import ONE_LENGTH
from ._tables.header import counts_columns, find_header
from ._tables.joining import (
    NodeTable,
    NodeValues,
    by_position,
    join_to_graph,
    locate,
    note_strays,
    positional,
)
from ._tables.node_data import Opener, Role
from ._tables.notes import Notes
from ._tables.options import ReadingOptions
from ._tables.raw import RawGraph
from ._tables.table import SAMPLE, TOP_ROWS, Table

_NEARLY_ALL = 0.9  # a column with so many different values is of ids, with a few given twice


def opener(raw: RawGraph, notes: Notes, file: ReadingOptions) -> Opener:
    """A table is read once, whatever it is for. Of arrays, each role takes its own."""
    opened = cache(partial(open_node_file, raw=raw, notes=notes, file=file))

    def open_for(path: Path, role: Role) -> NodeTable | NodeValues:
        is_own = format_of(path) in ARRAY_FORMATS or (
            format_of(path) == ".json" and role == "splits"
        )
        return opened(path, role=role if is_own else None)

    return open_for


def open_node_file(
    path: Path, raw: RawGraph, notes: Notes, file: ReadingOptions, role: Role | None = None
) -> NodeTable | NodeValues:
    kind = format_of(path)
    if kind in ARRAY_FORMATS:
        if role == "splits":
            return splits_in(path, read_arrays(path), raw, notes)
        answer = file.label_column or file.value_column
        given = file.feature_columns if role == "features" else [answer] if answer else []
        values = chosen(read_arrays(path), given, role or "features", path)
        return replace(positional(path, values, raw, notes), is_chosen=True)
    if kind == ".json":
        return _json(path, raw, file, notes, role)
    if kind == ".clu":
        lines = re.sub(r"(?m)^\s*[*%].*", "", read_text(path)).split()
        return positional(path, np.array(lines), raw, notes)
    table = read_parquet(path) if kind in PARQUET else _text_table(path, raw, file)
    if table.width == 1:
        return _one_a_line(table, raw, notes)
    if path == file.features and not file.id_column and (bare := _without_ids(table, raw)):
        return NodeTable(bare, by_position(path, len(bare), raw, notes))
    return join_to_graph(table, raw, file, notes)


def _one_a_line(table: Table, raw: RawGraph, notes: Notes) -> NodeTable:
    """In the order of the nodes. Blank lines are missing values, if the count then fits."""
    n, first = len(raw.ids), table.top(1)[0]
    has_heading = _has_heading(table, raw, notes)
    table = table.with_header(find_header(table, lambda row: row == first and has_heading, len))
    blanks = sum(each.lines for each in table.skipped if each.reason == "blank")
    if table.lines is not None and len(table) < n == len(table) + blanks:
        places = table.lines - (2 if table.names else 1)
        if places[-1] < n:
            return NodeTable(
                replace(table, skipped=()), by_position(table.path, n, raw, notes)[places]
            )
    return NodeTable(table, by_position(table.path, len(table), raw, notes))


def _text_table(path: Path, raw: RawGraph, file: ReadingOptions) -> Table:
    if path == file.features and (vectors := read_word2vec(path, raw.ids, is_certain=False)):
        return vectors
    lines = read_lines(path, None, NODE_SHEETS, partial(find_separator, ids=set(raw.ids)), raw.ids)
    label = (file.label_column or file.value_column) if path == (file.labels or path) else None
    sets = None if path == file.splits else _as_sets(lines, raw, path == file.features)
    return sets if sets and (not label or sets.called([names.key(label)])) else as_table(lines)


def _as_sets(lines: Lines, raw: RawGraph, of_features: bool) -> Table | None:
    """Rows of a node and any number of its labels, or of its features' ids, if they are such."""
    rows = lines.sample()
    known = locate(pa.array([row[0] for row in rows], pa.large_string()), raw.ids) >= 0
    start = int(known.argmax())
    header = [field for field in rows[start - 1] if field] if start else []
    sets = [[field for field in row[1:] if field] for row in rows[start:]]
    unlike_columns = len({name.rstrip("0123456789") for name in header[1:]}) > 1
    if not known.any() or unlike_columns or any(map(is_number, header)):
        return None
    # A set has no gap, and no member twice.
    if any(row[1 : 1 + len(set(s))] != s for row, s in zip(rows[start:], sets, strict=True)):
        return None
    if of_features and np.bincount(list(map(len, sets))).max() >= ONE_LENGTH * len(sets):
        return None
    table = as_lists(lines)
    table = table.without(np.arange(len(table)) < start, "header or title")
    lengths = table.columns[1].value_lengths().to_numpy()
    lists, sizes = table.columns[1].filter(lengths > 0), len(set(lengths) - {0})
    if lengths.max() < 2 or (sizes == 1 and len(table) <= TOP_ROWS):
        return None
    later = pc.unique(pc.list_slice(lists, 1).flatten())
    if any(map(is_fraction, later[:SAMPLE].to_pylist())):
        return None
    # Unlike in columns of different things, what comes later in one row comes first in another.
    recurring = 2 * pc.is_in(later, pc.list_element(lists, 0)).true_count >= len(later)
    if not recurring and not (sizes > 2 and not are_numbers(later).false_count):
        return None
    return replace(table, names=header if len(header) == 2 else ["id", "the rest of each row"])


def _has_heading(table: Table, raw: RawGraph, notes: Notes) -> bool:
    first, one_more = table.top(1)[0][0], len(table) == len(raw.ids) + 1
    if not is_number(first):
        return one_more or (table.is_numeric(0) and not are_missing(table.text(0, 1)).true_count)
    if one_more and first == "0":
        notes.warn(
            table.path, "it has a row too many, so the first, 0, is taken for pandas' header"
        )
    return one_more and (first == "0" or pc.equal(table.text(0), first).true_count == 1)


def _without_ids(table: Table, raw: RawGraph) -> Table | None:
    """The table under its header, if no column of it could name the nodes."""
    first, has_one_more = table.top(1)[0], len(table) == len(raw.ids) + 1
    is_names = not any(map(is_number, first)) or (has_one_more and counts_columns(first))
    table = table.with_header(find_header(table, lambda row: row == first and is_names, len))
    if table.called(names.ID) or (table.names and not table.names[0]):
        return None
    for column in range(table.width if table.names and not counts_columns((*table.names,)) else 1):
        values = table.text(column)
        fractions = pc.match_substring_regex(values, r"^-?\d*[.,]\d*[1-9]|\de-").true_count
        varied = pc.count_distinct(values).as_py() > _NEARLY_ALL * len(table)
        if varied and (not fractions or (locate(values, raw.ids) >= 0).mean() > 0.5):
            return None
    # With more rows than that, ids that repeat are likelier than nodes without an edge.
    last = int(raw.ids[-1]) if raw.ids[-1].isdecimal() and len(raw.ids[-1]) < 12 else 0
    fits = len(table) in (len(raw.ids), last, last + 1)
    return table if fits or (locate(table.text(0), raw.ids) < 0).mean() > 0.5 else None


def _json(
    path: Path, raw: RawGraph, file: ReadingOptions, notes: Notes, role: Role | None
) -> NodeTable | NodeValues:
    content = read_json(path)
    if not content or not isinstance(content, dict | list):
        raise InputError(f"{path}:1: expected an object from each node's id to its value")
    if role == "splits" and isinstance(content, dict) and parts_of(content):
        return splits_in(path, content, raw, notes)
    values = list(content.values()) if isinstance(content, dict) else content
    if are_records(values) and any(values):
        records = (
            [{"id": k} | v for k, v in content.items()] if isinstance(content, dict) else values
        )
        return join_to_graph(Table.from_records(path, records), raw, file, notes)
    if isinstance(content, list):
        return NodeValues(path, values, by_position(path, len(values), raw, notes))
    keys = pa.array(content.keys(), pa.large_string())
    for ids in (raw.ids, *raw.aliases.values()):
        if ((nodes := locate(keys, ids)) >= 0).any():
            note_strays(path, keys.filter(nodes < 0).to_pylist(), notes)
            return NodeValues(path, values, nodes)
    raise InputError(
        f"{path}: its keys, such as {next(iter(content))!r}, match no node, such as {raw.ids[0]!r}"
    )
