"""Adjacency matrices saved as tables, bare or with the nodes' names along their edges."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ..._util.errors import InputError
from . import names, two_mode
from .advice import option
from .cells import are_missing, is_fraction, is_number, is_zero
from .header import Row, find_header
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph, in_order
from .table import SAMPLE, Table

_LONGEST_SQUARE_LIST = 4  # edges, each with two ends, a weight and a time
_NEARLY_ALL = 0.9
_SPARSE = 0.25  # share of zeros, or of loops, that no edge list has


@dataclass(frozen=True)
class _Layout:
    table: Table
    has_row_names: bool

    @property
    def columns(self) -> range:
        return range(self.has_row_names, self.table.width)

    @property
    def row_names(self) -> list[str] | None:
        return self.table.text(0).to_pylist() if self.has_row_names else None

    @property
    def column_names(self) -> list[str] | None:
        return list(self.table.names[self.has_row_names :]) if self.table.names else None

    def is_numeric(self) -> bool:
        """Nearly all over, so that a stray word is then reported by its line."""
        cells = [cell for row in self.table.top() for cell in row[self.has_row_names :] if cell]
        return sum(map(is_number, cells)) >= _NEARLY_ALL * len(cells)

    def entries(self) -> sp.coo_array:
        """An empty cell is no edge."""
        rows, values = [], []
        for column in self.columns:
            numbers = self.table.numbers_with_gaps(column)
            rows.append(np.flatnonzero(np.nan_to_num(numbers)))
            values.append(numbers[rows[-1]])
        starts, shape = np.cumsum([0, *map(len, rows)]), (len(self.table), len(rows))
        by_column = sp.csc_array((np.concatenate(values), np.concatenate(rows), starts), shape)
        return by_column.tocsr().tocoo()


def _layout(table: Table, header: bool | None) -> _Layout:
    if table.names is None and len(table) > 1:
        found = find_header(table, partial(_could_be_names, table), given=header)
        table = table.with_header(found)
    corner, *others = table.names or ["bare"]
    same = len(table) == len(others) and set(others) == set(table.text(0).to_pylist())
    return _Layout(table, same or not corner or not table.is_numeric(0))


def _could_be_names(table: Table, row: Row) -> bool:
    (corner, *first), (below, *_) = top = table.top(2)
    if row != top[0] or row == top[1]:
        return False
    if not corner and first == table.text(0, table.width)[1:].to_pylist():
        return True
    worded = 2 * sum(not is_number(cell) for cell in first if cell) >= len(first)
    cornered = not is_number(corner) and (is_number(below) or (not corner and bool(below)))
    named = worded or cornered or _numbers_above_a_square(table)
    return named and all(first[:-1]) and corner != below


def _numbers_above_a_square(table: Table) -> bool:
    """Whether the first row names the columns, by counting them or by leaving a zero diagonal."""
    if len(table) != table.width + 1 or len(set(first := table.top(1)[0])) < table.width:
        return False
    counting = any(first == tuple(map(str, range(i, i + table.width))) for i in (0, 1))
    return counting or all(is_zero(str(c[row])) for row, c in enumerate(table.columns, 1))


def is_matrix(table: Table, file: ReadingOptions) -> bool:
    """True where it can be nothing else, False where it does not look so. In between it stops."""
    if table.width < 3 or len(table) < 2:
        return False
    first, square = table.names or table.top(1)[0], abs(len(table) - table.width) <= 1
    # Names of columns tell of an edge list, unless they name the rows too.
    of_edges = any(names.is_of_edges(name) or names.key(name) in names.WEIGHT for name in first[1:])
    layout = _layout(table if square else _head(table), file.header)
    rows, columns = layout.row_names, layout.column_names
    square = square and len(layout.table) == len(layout.columns)
    if square and rows and columns and set(rows) == set(columns):
        return True
    if not layout.is_numeric() or (of_edges and (rows is None or not square)):
        return False
    if square and not (rows and columns):
        entries = layout.entries()
        symmetric, small = not (entries != entries.T).nnz, len(table) <= _LONGEST_SQUARE_LIST
        if not entries.diagonal().any() or (symmetric and not (small and _like_ends(layout))):
            return True
        if small and _like_ends(layout):
            return False
    elif not _is_grid(layout):
        return False
    if file.bipartite:
        return True
    flags = option("format", "matrix") + ("" if square else f" {option('bipartite', True)}")
    table.fail(
        0,
        f"this {'square ' if square else ''}table of numbers does not look like a list of edges. "
        f"If it is an adjacency matrix, give {flags}; if each row is an edge, "
        f"{option('format', 'edges')}; "
        f"if each row is a node's features, {option('neighbors')} K",
    )


def _head(table: Table, rows: int = SAMPLE) -> Table:
    lines = None if table.lines is None else table.lines[:rows]
    return replace(table, columns=[column[:rows] for column in table.columns], lines=lines)


def _like_ends(layout: _Layout) -> bool:
    """Whether the first two fields could be nodes: whole, and more than flags."""
    cells = {cell for row in layout.table.top() for cell in row[:2]}
    return not any(map(is_fraction, cells)) and (
        not cells <= {"0", "1"} or any(set(row) - {"0", "1"} for row in layout.table.top())
    )


def _is_grid(layout: _Layout) -> bool:
    """Whether the columns that would be the ends hold values like the rest."""
    table = layout.table
    rows = table.top(SAMPLE)
    if len(rows) <= 3 and table.width <= 3:
        return False
    if layout.has_row_names and len({row[0] for row in rows}) < len(rows):
        return False
    if layout.has_row_names and table.names and not table.names[0] and not table.is_numeric(0):
        return True

    def share_of_zeros(columns: range) -> float:
        return float(np.mean([is_zero(row[c]) for row in rows for c in columns]))

    a, b = (1, 2) if table.names and not table.names[0] else (0, 1)
    if b + 1 >= table.width:
        return False
    if min(share_of_zeros(range(b, b + 1)), share_of_zeros(range(b + 1, table.width))) > _SPARSE:
        return True
    # Ids with a point, such as arXiv's 0704.0001, are long.
    fractions = [row for row in rows if is_fraction(row[b]) and not re.match(r"\d{4}\.", row[b])]
    loops = [row for row in rows if row[a] == row[b]]
    wide = table.width - a > _LONGEST_SQUARE_LIST
    return len(fractions) > len(rows) / 2 or (wide and len(loops) > _SPARSE / 2 * len(rows))


def read_matrix(table: Table, file: ReadingOptions, notes: Notes) -> RawGraph:
    if any(file.edge_columns):
        raise InputError(f"{table.path}: a matrix has no columns to name")
    layout = _layout(table, file.header)
    if not layout.columns:
        table.fail(0, "a matrix needs columns of numbers")
    # Beside a name above each column, whole numbers that differ in every row name the rows.
    corner = layout.table.name(0)
    if not layout.has_row_names and (
        names.has(corner, {"id"}) or names.kind(corner) in names.PEOPLE
    ):
        distinct = pc.count_distinct(layout.table.text(0)).as_py() == len(layout.table)
        layout = replace(layout, has_row_names=distinct)
    rows, columns = layout.row_names, layout.column_names
    for kind, found in (("row", rows), ("column", columns)):
        if found and len(set(found) - {""}) < len(found):
            raise InputError(f"{table.path}: each {kind} of a matrix needs a name of its own")
    notes.count(table.path, layout.table.skipped)
    if gaps := sum(are_missing(layout.table.text(c)).true_count for c in layout.columns):
        notes.say(table.path, f"{gaps:,} cells are empty or missing, and so no edge")
    named = " and ".join(kind for kind, found in (("rows", rows), ("columns", columns)) if found)
    notes.say(
        table.path, f"a matrix; {f'its {named} are named' if named else 'nodes count from 0'}"
    )
    return from_matrix(layout.entries(), rows, columns, file, notes)


def from_matrix(
    entries: sp.coo_array,
    rows: list[str] | None,
    columns: list[str] | None,
    file: ReadingOptions,
    notes: Notes,
    first: int = 0,
) -> RawGraph:
    """Rows and columns without names are numbered from `first`."""
    notes.format = "matrix"
    square, differ = len(set(entries.shape)) == 1, rows and columns and set(rows) != set(columns)
    if not square and not file.bipartite:
        raise InputError(
            f"{file.path}: the adjacency must be square, not {entries.shape}. "
            f"If its rows and columns are two kinds of node, give {option('bipartite', True)}"
        )
    if differ and file.bipartite is None:
        raise InputError(
            f"{file.path}: the rows and the columns have different names. If they are two kinds of "
            f"node, give {option('bipartite', True)}; if the same nodes in the same "
            f"order, {option('bipartite', False)}"
        )
    weights = None if entries.dtype == bool or file.weights == "ignored" else entries.data
    weights = None if weights is None else weights.astype(float)
    if file.bipartite and (
        differ or not square or (not (rows and columns) and not _mirrored(entries))
    ):
        down, along = [
            found or [str(first + i) for i in range(count)]
            for found, count in zip((rows, columns), entries.shape, strict=True)
        ]
        return replace(two_mode.of_matrix(entries, down, along, file, notes), weights=weights)
    n = entries.shape[0]
    if own := rows or columns:
        ids, order = in_order(pa.array(own, pa.large_string()))
        place = dict(zip(own, order.tolist(), strict=True))
        across = order if differ or not columns else np.array([place[name] for name in columns])
    else:
        ids, order = [str(first + node) for node in range(n)], np.arange(n)
        across = order
    if entries.nnz == n * (n - 1) > 2 and not entries.diagonal().any() and weights is not None:
        notes.warn(
            file.path, "every pair has a weight; if these are distances, far counts as close"
        )
    pairs = np.column_stack([order[entries.row], across[entries.col]])
    return RawGraph(ids, pairs, weights, both_ways=True, file_order=order)


def _mirrored(entries: sp.coo_array) -> bool:
    """Whether it is an undirected graph's whole adjacency, rather than one side by the other."""
    return not entries.diagonal().any() and not (entries.tocsr() != entries.T.tocsr()).nnz
