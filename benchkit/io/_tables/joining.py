"""Finding which node each row of a file is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ..._util.errors import InputError
from . import names
from .advice import option
from .cells import is_number, loosely
from .header import Row, find_header
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph
from .table import TOP_ROWS, Table

_MOST_TRIED = 32  # columns that are tried as the id
_NEARLY_AS_MANY = 0.9


@dataclass(frozen=True)
class NodeTable:
    table: Table
    nodes: np.ndarray
    """For each row, its node, or -1."""
    id_column: int | None = None

    @property
    def free(self) -> list[int]:
        """The columns other than the id and a nameless row number."""
        table = self.table
        named = [c for c in range(table.width) if not table.names or table.name(c)]
        return [column for column in named if column != self.id_column]


@dataclass(frozen=True)
class NodeValues:
    """An array's rows, or a JSON object's values, and the node that each is about."""

    path: Path
    values: Any
    nodes: np.ndarray
    is_chosen: bool = False
    """Whether the options that name columns have had their say."""


def locate(values: pa.Array, ids: Sequence[str]) -> np.ndarray:
    """Each value's place among the ids, or -1. Spelling is strict only if it tells ids apart."""
    known = pa.array(ids, pa.large_string())
    places = pc.index_in(values, known)
    if places.null_count:
        # benchkit writes a ' before what a spreadsheet would take for a formula.
        values = pc.replace_substring_regex(values, "^'", "")
        places = pc.coalesce(places, pc.index_in(values, known))
        if pc.count_distinct(loose := loosely(known)).as_py() == len(known):
            places = pc.coalesce(places, pc.index_in(loosely(values), loose))
    return places.fill_null(-1).to_numpy()


def join_to_graph(table: Table, raw: RawGraph, file: ReadingOptions, notes: Notes) -> NodeTable:
    """By the nodes' ids, by those of one side, or by another name that the graph has for them."""
    table = table.with_header_naming(file.node_columns)
    column, asked = file.id_column, file.id_column == raw.named_by
    if column and asked and not table.called([names.key(column)]):
        column = None  # the option was for the graph's own file
    if raw.prefixes:
        return _join_to_a_side(table, raw, column, notes)
    found, refusals = {}, []
    for name, ids in {raw.named_by: raw.ids, **raw.aliases}.items():
        try:
            found[name] = _join(table, ids, column)
        except InputError as error:
            refusals.append(error)
    if not found:
        raise refusals[0]
    best = max(found, key=lambda name: _matched(found[name].nodes))
    best = raw.named_by if asked and raw.named_by in found else best
    for name, other in found.items() if best == "id" and not asked else ():
        rival = other.id_column == found[best].id_column and len(other.nodes) == len(
            found[best].nodes
        )
        rival = rival and _matched(other.nodes) == _matched(found[best].nodes)
        if rival and (other.nodes != found[best].nodes).any():
            raise InputError(
                f"{table.path}: its ids fit both the nodes' 'id' and their {name!r}: "
                f"give {option('id_column', 'id')} or {option('id_column', name)}"
            )
    if best != raw.named_by:
        notes.say(table.path, f"joined by the nodes' {best!r}")
    return _noted(found[best], notes)


def _join_to_a_side(table: Table, raw: RawGraph, column: str | None, notes: Notes) -> NodeTable:
    """The name of the id column says which side, unless the ids have their prefixes."""
    sides = [prefix.removesuffix(":") for prefix in raw.prefixes]
    kinds = set(map(names.kind, sides)) - {""}
    spellings = [field for row in table.top(3) for field in row if names.kind(field) in kinds]
    headed = table.with_header_naming([*sides, *(s for s in spellings if not re.search(r"\d", s))])
    for side, prefix in zip(sides, raw.prefixes, strict=True):
        kind = names.kind(side)
        alike = [c for c in range(headed.width) if kind and names.kind(headed.name(c)) == kind]
        called = headed.called([names.key(side)]) or alike
        if called and (not column or headed.find(column) in called):
            ids = [name.removeprefix(prefix) for name in raw.ids]
            notes.say(table.path, f"its rows are about the side {side!r}")
            return join(headed, ids, column or headed.name(called[0]), notes)
    try:
        return join(table, raw.ids, column, notes)
    except InputError:
        raise InputError(
            f"{table.path}: which side of the graph is it about? Give its id column the header "
            f"{sides[0]} or {sides[1]}, or write its ids like {raw.ids[0]}"
        ) from None


def join(table: Table, ids: Sequence[str], id_column: str | None, notes: Notes) -> NodeTable:
    return _noted(_join(table.with_header_naming([id_column]), ids, id_column), notes)


def _noted(rows: NodeTable, notes: Notes) -> NodeTable:
    assert rows.id_column is not None
    strays = pc.unique(rows.table.required(rows.id_column).filter(rows.nodes < 0)).to_pylist()
    note_strays(rows.table.path, strays, notes)
    return rows


def _join(table: Table, ids: Sequence[str], id_column: str | None) -> NodeTable:
    if table.names is None:
        table = table.with_header(_header_row(table, ids))
    if table.names is None and table.commented and names.key(table.commented[0]) in names.ID:
        table = replace(table, names=table.commented)
    column = table.find(id_column) if id_column else _id_column(table, ids)
    nodes = locate(table.text(column), ids)
    if _matched(nodes) < max(1, _most_matches(table, column, ids) / 2):
        theirs, ours = ", ".join(table.text(column, 3).to_pylist()), ", ".join(ids[:3])
        share = f"only {_matched(nodes)} of the {len(ids)} nodes" if _matched(nodes) else "no node"
        table.fail(
            0,
            f"the id column, {table.title(column)}, matches {share}: it has {theirs[:80]}, "
            f"and the graph has {ours[:80]}. If another column has the ids, give "
            f"{option('id_column')}",
        )
    return NodeTable(table, nodes, column)


def _matched(nodes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(nodes[nodes >= 0])))


def _most_matches(table: Table, column: int, ids: Sequence[str]) -> int:
    return min(len(ids), int(pc.count_distinct(table.text(column)).as_py()))


def _id_column(table: Table, ids: Sequence[str]) -> int:
    """The one that is called so, unless it fits badly and another well; else the one that fits."""
    if not table.names:
        return 0
    named = [column for name in names.ID for column in table.called([name])]
    usual = named[0] if named else 0
    enough, matched = max(1, _most_matches(table, usual, ids) / 2), {}
    for column in dict.fromkeys([*named, *range(min(table.width, _MOST_TRIED))]):
        matched[column] = _matched(locate(table.text(column), ids))
        if column in named and matched[column] >= enough:
            return column
    if named and len(ids) <= TOP_ROWS:  # on so few nodes, the classes may pass for ids
        return usual
    enough = max(enough, _NEARLY_AS_MANY * max(matched.values()))
    good = [column for column, count in matched.items() if count >= enough]
    good = [column for column in good if table.names[column]] or good
    if len(good) > 1:
        raise InputError(
            f"{table.path}: the ids could be in {table.titles(good)}: give {option('id_column')}"
        )
    return good[0] if good else usual


def note_strays(path: Path, strays: list[str], notes: Notes) -> None:
    if strays:
        notes.unmatched += strays
        notes.warn(
            path, f"{len(strays)} ids match no node and are left out: {', '.join(strays[:5])}"
        )


def _header_row(table: Table, ids: Sequence[str]) -> int | None:
    """Rows of names start with a word that is no node."""
    rows = table.top()
    strange = locate(table.columns[0][: len(rows)], ids) < 0
    above = {row for row, is_strange in zip(rows[:-1], strange, strict=False) if is_strange}

    def telling(row: Row) -> bool:
        return not set(map(names.key, row)).isdisjoint([*names.ID, "label", "class"])

    # Ids of no node may stand first, and are no names just because numbers come below.
    def could_be_names(row: Row) -> bool:
        is_like_the_first = not any(map(is_number, row)) or row == rows[0] or telling(row)
        return row in above and not is_number(row[0]) and is_like_the_first

    return find_header(table, could_be_names, telling)


def by_position(path: Path, count: int, raw: RawGraph, notes: Notes) -> np.ndarray:
    """The node of each of `count` rows that have no ids, or -1."""
    n = len(raw.ids)
    if raw.file_order is not None:
        if count != n:
            raise InputError(f"{path}: {count} rows for {n} nodes")
        return raw.file_order
    numbers = [int(i) for i in raw.ids if i.isdecimal() and len(i) < 12 and i == str(int(i))]
    # Nodes without an edge have rows too. Without a node 0, the last id must show the start.
    first = int(len(numbers) == n and numbers[0] > 0)
    if len(numbers) < n or numbers[-1] - first >= count or (first and numbers[-1] != count):
        raise InputError(
            f"{path}: its {count} rows have no ids, so the graph's {n} nodes must be numbered "
            "from 0 or 1 to match them. Use a table with an id column"
        )
    nodes = np.full(count, -1)
    nodes[np.array(numbers) - first] = np.arange(n)
    notes.say(path, f"it has no ids, so its first row is about node {first}, and so on")
    note_strays(path, [str(row + first) for row in np.flatnonzero(nodes < 0)], notes)
    return nodes


def positional(path: Path, values: Any, raw: RawGraph, notes: Notes) -> NodeValues:
    if values.ndim == 2 and values.shape[0] == 1:  # MATLAB's vectors are rows
        values = values.T
    values = sp.csr_array(values) if sp.issparse(values) else values
    return NodeValues(path, values, by_position(path, values.shape[0], raw, notes))
