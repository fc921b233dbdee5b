"""What every format is read into, before it becomes a graph."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from .table import Table

MOST_NODES = 50_000_000
_ROWS_AT_ONCE = 2**16


@dataclass
class RawGraph:
    ids: list[str]
    pairs: np.ndarray
    weights: np.ndarray | None = None
    times: np.ndarray | None = None
    first_date: float | None = None
    """If the times were dates: the Unix time that they count from."""
    parts: np.ndarray | None = None
    directed: bool | None = None
    """What the file says, if it says."""
    both_ways: bool = False
    """Whether the format stores an undirected edge twice, which then is no repeat."""
    file_order: np.ndarray | None = None
    """The nodes as the file lists them, if it does."""
    attributes: Table | None = None
    """A row for each node, in the file's order."""
    named_by: str = ""
    """The attribute that the ids are from."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """Other names of the nodes, by attribute, which a file about them may go by."""
    sides: np.ndarray | None = None
    prefixes: Sequence[str] = ()
    """What stands before the ids of each side, where the two sides share ids."""
    end_columns: Sequence[int] = ()
    """Where a table had the sources and the targets."""
    features: Any = None
    labels: np.ndarray | None = None
    splits: Sequence[Sequence[np.ndarray]] = ()
    """The nodes for training, validation and test, in each."""


def from_ends(
    path: Path, sources: pa.Array, targets: pa.Array, others: pa.Array | None = None
) -> RawGraph:
    """`others` are further nodes, which need have no edge."""
    chunks = [sources, targets, *([] if others is None else [others])]
    encoded = pa.chunked_array(chunks, pa.large_string()).dictionary_encode().chunks
    check_nodes(path, len(encoded[-1].dictionary))
    ids, place = in_order(encoded[-1].dictionary)
    ends = [place[end.indices.to_numpy()] for end in encoded[:2]] if len(sources) else [[], []]
    return RawGraph(ids, np.column_stack(ends).astype(np.int32, copy=False))


def from_columns(table: Table, source: int, target: int) -> RawGraph:
    if not (table.is_indexed(source) and table.is_indexed(target)):
        return from_ends(table.path, table.text(source), table.text(target))
    texts = table.columns[source].dictionary  # which all such columns share
    ends = [table.columns[column].indices.to_numpy() for column in (source, target)]
    used, place = np.zeros(len(texts), bool), np.zeros(len(texts), np.int32)
    for end in ends:
        used[end] = True
    check_nodes(table.path, int(used.sum()))
    ids, place[used] = in_order(texts.filter(used))
    pa.default_memory_pool().release_unused()
    pairs = np.empty((len(table), 2), np.int32)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        pairs[rows] = place.take(np.column_stack([end[rows] for end in ends]))
    return RawGraph(ids, pairs)


def in_order(ids: pa.Array) -> tuple[list[str], np.ndarray]:
    """Distinct ids sorted, whole numbers by size, and where each went: line order then is moot."""
    digits = pc.if_else(pc.ascii_is_decimal(ids), pc.binary_length(ids), 2**31 - 1)
    keys = pa.table({"digits": digits, "id": ids})
    order = pc.sort_indices(keys, [("digits", "ascending"), ("id", "ascending")]).to_numpy()
    return ids.take(order).to_pylist(), np.argsort(order).astype(np.int32)


def check_nodes(path: Path, count: int) -> None:
    if count > MOST_NODES:
        raise InputError(f"{path}: {count:,} nodes; the limit is {MOST_NODES:,}")
