"""From columns, arrays or JSON to a matrix of features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ..._util.errors import InputError
from . import cells, encoding
from .encoding import Recipe
from .joining import NodeTable, NodeValues
from .notes import Notes
from .table import SAMPLE, Table

_SPARSE_BELOW = 0.25
ONE_LENGTH = 0.9  # where such a share of the lists have one length, the others are damaged vectors
_LIST = r"^[\[(]?\s*[-+.\deE]+((,\s*[-+.\deE]+){2,}|(\s+[-+.\deE]+)+)\s*[\])]?$|^\[[-+.\deE\s,]*\]$"


def from_columns(
    source: NodeTable, recipes: Sequence[Recipe], n: int, notes: Notes
) -> tuple[Any, list[str] | None, list[int]]:
    """The nodes' features, their texts, and how many columns of features each recipe made."""
    table, blocks, filled = source.table, [], {}
    of_texts = [table.text(r.place_in(table)).to_pylist() for r in recipes if r.kind == "texts"]
    for recipe in (recipe for recipe in recipes if recipe.kind != "texts"):
        column, names = recipe.place_in(table), list[str]()
        if recipe.kind == "vector":
            block, names = _listed(table, column, notes)
        elif recipe.words:
            block = encoding.of_terms(encoding.terms_of(table, column, recipe.kind), recipe)
            if not block.nnz:
                notes.warn(table.path, f"{table.title(column)} has none of the fitted values")
        else:
            values = encoding.values_of(table, column, recipe.kind)
            block = encoding.of_numbers(values, recipe)
            if gaps := int(np.isnan(values).sum()):
                filled[column] = gaps
        blocks.append(block)
        notes.feature_names += names or [table.title(column)]
    if filled:
        notes.warn(
            table.path,
            f"{sum(filled.values()):,} missing values get their column's median, "
            f"in {table.titles(list(filled))}",
        )
    rows = np.flatnonzero(source.nodes >= 0)
    _, first_rows = np.unique(source.nodes[rows], return_index=True)
    for row in np.delete(rows, first_rows)[:1]:
        table.fail(
            row,
            f"this node already has a row of features. If the table has no "
            f"ids, then {len(table):,} rows without ids do not fit {n:,} nodes",
        )
    texts = [""] * n if of_texts else None
    for row in rows.tolist() if texts else ():
        own = (column[row] for column in of_texts if column[row].lower() not in cells.MISSING)
        texts[source.nodes[row]] = " ".join(own)  # type: ignore[index]
    if not blocks:
        return None, texts, []
    is_sparse = any(map(sp.issparse, blocks))
    joined = sp.hstack(list(map(sp.csr_array, blocks)), "csr") if is_sparse else np.hstack(blocks)
    features = by_node(NodeValues(table.path, joined, source.nodes), n, notes)
    return features, texts, [block.shape[1] for block in blocks]


def holds_lists(table: Table, column: int) -> bool:
    if table.is_list(column):
        return table.holds_numbers(column) or table.lines is not None
    sample = table.text(column, SAMPLE)
    if cells.are_plain(sample):
        return False
    lists = pc.match_substring_regex(sample, _LIST)
    if not lists.true_count or pc.match_substring_regex(sample, r"[^-+.\deE\s,()\[\]]").true_count:
        return False
    commas = pc.count_substring(sample, ",")
    vectors = pc.min(commas).as_py() == pc.max(commas).as_py() > 1  # such as 255,128,100
    return vectors or not cells.are_grouped(sample)


def _listed(table: Table, column: int, notes: Notes) -> tuple[Any, list[str]]:
    """A whole vector in each cell; or the ids of the features that a node has, which name them."""
    if table.is_list(column):
        lists = table.columns[column]
    else:
        texts = pc.utf8_trim(table.text(column), "[]() ")
        filled = pc.if_else(pc.equal(texts, ""), pa.scalar(None, texts.type), texts)
        lists = pc.split_pattern_regex(filled, r",\s*|\s+")
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    lines = None if table.lines is None else table.lines.repeat(lengths)
    items = replace(table, columns=[lists.flatten()], names=["a feature"], lines=lines).numbers(0)
    usual = np.bincount(lengths).argmax()
    if (lengths == usual).all():
        return items.astype(np.float32).reshape(len(table), usual), []
    whole = (items % 1 == 0).all() and items.min() >= 0
    uneven = (lengths == usual).mean() < ONE_LENGTH
    if whole and uneven and (flags := _flags(items, lengths)) is not None:
        notes.say(table.path, f"{table.title(column)} lists the ids of each node's features")
        return flags, [f"{name:.0f}" for name in np.unique(items)]
    row = int((lengths != usual).argmax())
    table.fail(row, f"{lengths[row]} values in {table.title(column)}; most rows have {usual}")


def _flags(items: Any, lengths: Any) -> sp.csr_array | None:
    """A column for each id, unless the lists repeat themselves as vectors of 0 and 1 do."""
    ids, columns = np.unique(items, return_inverse=True)
    places = np.repeat(np.arange(len(lengths)), lengths), columns
    flags = sp.csr_array((np.ones(len(items), bool), places), (len(lengths), len(ids)))
    return flags if flags.nnz > len(items) / 2 else None


def by_node(source: NodeValues, n: int, notes: Notes) -> Any:
    """A row for each node: zeros where the file has none."""
    values, path = source.values, source.path
    if isinstance(values, list):
        values = _from_lists(values, source, notes)
    if values.dtype.kind not in "biuf" or not np.prod(values.shape):
        raise InputError(f"{path}: features must be real numbers, and at least one for each node")
    with np.errstate(over="ignore"):
        values = values.reshape(values.shape[0], -1).astype(np.float32)
    stored = values.data if sp.issparse(values) else values
    if not np.isfinite(stored).all():
        row = sp.coo_array(values != values).row.tolist() or np.nonzero(abs(values) == np.inf)[0]
        raise InputError(f"{path}: row {row[0] + 1}: a value is not a finite number")
    rows = np.flatnonzero(source.nodes >= 0)
    if len(rows) < n:
        notes.warn(path, f"{n - len(rows)} nodes have no row, and get zeros")
    placing = sp.csr_array(
        (np.ones(len(rows), np.float32), (source.nodes[rows], rows)), (n, len(source.nodes))
    )
    if np.count_nonzero(stored) < _SPARSE_BELOW * values.shape[0] * values.shape[1]:
        values = sp.csr_array(values)
    return placing @ values


def _from_lists(values: list[Any], source: NodeValues, notes: Notes) -> Any:
    """Lists of one length are vectors; others name the features that a node has."""
    lists = [value if isinstance(value, list) else [value] for value in values]
    items = [item for row in lists for item in row]
    kinds, lengths = set(map(type, items)), list(map(len, lists))
    if len(set(lengths)) == 1 and kinds <= {int, float, bool}:
        try:
            return np.array(lists, np.float64)
        except OverflowError:
            raise InputError(f"{source.path}: a value is not a finite number") from None
    number = (
        {name: i for i, name in enumerate(sorted(set(items)))} if kinds in ({int}, {str}) else {}
    )
    if not number or (flags := _flags([number[item] for item in items], lengths)) is None:
        raise InputError(
            f"{source.path}: each node needs a list of as many numbers as the others, "
            "or a list of the ids of its features"
        )
    notes.say(source.path, "each list holds the ids of a node's features")
    notes.feature_names = list(map(repr, number))
    return flags
