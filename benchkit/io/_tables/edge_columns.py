"""Checking the columns that were taken for edges against those that were left."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from . import cells, names, plausibility
from .advice import option
from .encoding import FLAGS
from .options import ReadingOptions
from .raw import RawGraph
from .table import TOP_ROWS, Table

_ROWS, _MOST_COLUMNS = 20_000, 40
_FEWEST_DISTINCT = 8  # rows, which may all differ by chance if they are fewer
_TIME = rf"^(1[89]|20)\d\d$|^1\d{{9}}$|{cells.DATE}"
_IS_EDGE = names.spaced("label y link linked edge exists connected interacts positive clicked")
_WHICH_GRAPH = ["graph", "graph-id", "graph-idx", "graph-index", "graph-indicator"]


def check_ends(table: Table, raw: RawGraph, left: Sequence[int], file: ReadingOptions) -> None:
    """Ask, if a guessed end is unlike one while other columns would make a graph."""
    source, target = raw.end_columns
    if not left or (file.source_column and file.target_column) or len(table) < 2:
        return
    columns = [source, target, *left[:_MOST_COLUMNS]]
    values = {c: pc.unique(table.text(c, _ROWS)) for c in columns}
    if not (doubt := _doubt(table, raw, values)):
        return
    usable = [c for c in columns if c not in doubt[1] and _could_be_nodes(table, c, values[c])]
    pairs = list(combinations(usable, 2))
    linked = [pair for pair in pairs if _share(*(values[c] for c in pair))]
    is_plain = table.called(["source"]) == [source] and table.called(["target"]) == [target]
    # Two sides share no node, but nor do any two columns: it takes a name to suspect those.
    if linked or (table.names and not is_plain and pairs):
        first, second = (table.name(c) or c + 1 for c in (linked or pairs)[0])
        raise InputError(
            f"{table.path}: which columns hold the two nodes? {doubt[0]}. Give "
            f"{option('source_column')} and {option('target_column')}, such as {first!r} and "
            f"{second!r}, from {table.titles(range(table.width))}"
        )


def _doubt(
    table: Table, raw: RawGraph, values: dict[int, pa.Array]
) -> tuple[str, list[int]] | None:
    """What is odd about the ends, and which of them."""
    ends = list(raw.end_columns)
    are_times = all(_are_times(values[end]) for end in ends)
    # Numbers that look like years must also run from a start to an end.
    if are_times and (not table.is_numeric(ends[0]) or (np.diff(raw.pairs) >= 0).all()):
        return f"{table.titles(ends)} hold times", ends
    if _share(*(values[end] for end in ends)):  # as in a tree, whose children all differ
        return None
    found = {}
    for end, nodes in zip(ends, raw.pairs.T, strict=True):
        if nodes.min() == nodes.max():
            found[end] = f"{table.title(end)} is the same in every row"
        elif _FEWEST_DISTINCT <= len(nodes) <= len(raw.ids) and np.bincount(nodes).max() == 1:
            found[end] = f"{table.title(end)} is different in every row"
    return (" and ".join(found.values()), list(found)) if found else None


def _share(first: pa.Array, second: pa.Array) -> bool:
    return bool(2 * pc.is_in(first, second).true_count > min(len(first), len(second)))


def _could_be_nodes(table: Table, column: int, values: pa.Array) -> bool:
    if len(values) < 2 or names.has(
        table.name(column), {*names.TIME, *names.WEIGHT, *names.RELATION}
    ):
        return False
    has_fractions = any(map(cells.is_fraction, values[:TOP_ROWS].to_pylist()))
    return not has_fractions and not _are_times(values)


def _are_times(values: pa.Array) -> bool:
    return bool(pc.all(pc.match_substring_regex(values, _TIME)).as_py())


def check_left(table: Table, source: int, left: Sequence[int], file: ReadingOptions) -> None:
    """Stop at a column which says that the rows are not all edges of one graph."""
    for column in (column for column in left if not table.is_list(column)):
        title, name = table.title(column), table.name(column)
        if set(names.words(name)) - {"is", "has"} <= _IS_EDGE and names.words(name):
            kinds = [FLAGS.get(x) for x in cells.loosely(pc.unique(table.text(column))).to_pylist()]
            if set(kinds) == {0, 1}:
                cause = (
                    f"{title} is 0 or 1, and likely says which rows are edges. If so, give "
                    f"{option('weight_column', name)}, by which the others are none"
                )
                plausibility.stop(table.path, "flags", file.accept, cause)
        if names.key(name) in _WHICH_GRAPH and _repeats_ids(table, column, source):
            cause = (
                f"{title} tells of several graphs, whose nodes have the same ids and would merge: "
                "put the graph's name before each id"
            )
            plausibility.stop(table.path, "graphs", file.accept, cause)


def _repeats_ids(table: Table, column: int, source: int) -> bool:
    rows = pa.table({"graph": table.text(column), "id": table.text(source)})
    return bool(len(rows.group_by(["graph", "id"]).aggregate([])) > len(pc.unique(rows["id"])))
