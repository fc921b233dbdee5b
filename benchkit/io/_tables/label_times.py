"""When the labels were decided, on the clock of the edges."""

from typing import NoReturn

import numpy as np
import pyarrow as pa

from ..._util.errors import InputError
from . import cells, names
from .advice import option
from .joining import NodeTable, NodeValues
from .raw import RawGraph


def known_nodes(labels: np.ndarray | None, targets: np.ndarray | None) -> np.ndarray:
    if labels is None:
        assert targets is not None
        return ~np.isnan(targets)
    return np.asarray(labels.any(axis=1) if labels.ndim == 2 else labels >= 0)


def read(
    given: str, source: NodeTable | NodeValues | None, raw: RawGraph, known: np.ndarray
) -> tuple[np.ndarray, int | None]:
    """A time for each node, and the column that they are from, if any."""
    if raw.times is None:
        raise InputError(
            f"{option('label_time')} needs the edges' times: give {option('time_column')}"
        )
    if names.key(given) == "static":
        return np.full(len(known), np.inf), None
    if given.strip().lstrip("-+")[:1].isdigit() or not isinstance(source, NodeTable):
        return np.full(len(known), _one_time(given, raw)), None
    table = source.table
    if not table.called([names.key(given)]) and any(map(str.isdigit, given)):
        return np.full(len(known), _one_time(given, raw)), None  # such as Jan 31, 2024
    column, rows = table.find(given), np.flatnonzero((source.nodes >= 0) & known[source.nodes])
    texts = table.text(column).take(rows)
    for row in rows[cells.are_missing(texts).to_numpy(False)][:1]:
        table.fail(row, f"this label has no {table.title(column)}")
    found = _on_the_clock(texts, raw, lambda row, why: table.fail(rows[row], why))
    times = np.full(len(known), np.nan)
    np.fmin.at(times, source.nodes[rows], found)
    return times, column


def _one_time(given: str, raw: RawGraph) -> float:
    def fail(_: int, why: str) -> NoReturn:
        raise InputError(f"{option('label_time', given)}: {why}")

    return float(_on_the_clock(pa.array([given.strip()], pa.large_string()), raw, fail)[0])


def _on_the_clock(texts: pa.Array, raw: RawGraph, fail: cells.Fail) -> np.ndarray:
    assert raw.times is not None
    times, first_date = cells.as_times(texts, "the time", fail)
    if first_date is not None and raw.first_date is not None:
        times = times + (first_date - raw.first_date)
    elif first_date is not None or raw.first_date is not None:
        kind = "numbers" if raw.first_date is None else "dates, such as 2024-01-31"
        fail(0, f"the edges' times are {kind}, and so must the labels' be")
    # In another unit, every edge would seem to come first, and the labels would leak.
    if times.min() > raw.times.max() + np.ptp(raw.times):
        fail(
            0,
            "this is long after the last edge: use the edges' unit, or "
            f"{option('label_time', 'static')} if no edge came after any label",
        )
    return times
