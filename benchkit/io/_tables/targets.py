"""A number to predict for each node, and telling such numbers from the numbers of classes."""

from typing import Any, Literal

import numpy as np
import pyarrow.compute as pc

from ..._util.errors import InputError
from . import names
from .encoding import values_of
from .joining import NodeTable, NodeValues
from .table import TOP_ROWS, Table

_FEW_CLASSES, _MANY_CLASSES = 10, 100
_SMOOTH = 0.6  # how the numbers of nodes at neighbouring values correlate
_OF_CLASSES = names.spaced(
    "label labels class classes category community cluster group gt type kind id code topic "
    "department dept team club block partition module genre country region"
)
_OF_AMOUNTS = names.spaced(
    "count counts cnt n num total sum age days years amount price cost revenue spend sales views "
    "visits orders purchases clicks logins calls posts traffic score size duration"
)


def as_table(source: NodeValues) -> NodeTable | None:
    """Of an array or JSON object that has one plain value for each node."""
    values: Any = source.values
    if isinstance(values, np.ndarray) and values.size == len(values):
        values = values.ravel().tolist()
    if not isinstance(values, list) or any(isinstance(v, list | dict) for v in values):
        return None
    return NodeTable(Table.from_records(source.path, [{"value": v} for v in values]), source.nodes)


def are_amounts(source: NodeTable, column: int) -> Literal["surely", "likely"] | None:
    """Whether a column of labels has numbers that are meant as such."""
    table = source.table
    if table.is_list(column) or not table.is_numeric(column):
        return None
    try:
        values = values_of(table, column, "number")
    except InputError:  # such as 1|5
        return None
    values, sizes = np.unique(values[~np.isnan(values) & (source.nodes >= 0)], return_counts=True)
    rows = source.nodes[source.nodes >= 0]
    if len(values) <= _FEW_CLASSES or len(np.unique(rows)) < len(rows):
        return None
    name, whole = table.name(column), not (values % 1).any()
    if whole and names.has(name, _OF_CLASSES) and not names.has(name, _OF_AMOUNTS):
        return None
    if sizes.sum() > TOP_ROWS and len(values) > sizes.sum() / 2:
        return "surely"
    # Counts thin out by degrees, where the sizes of classes follow no order.
    heights = np.sqrt(sizes)
    uneven = heights.std() > 1 and np.ptp(heights[1:]) and np.ptp(heights[:-1])
    smooth = uneven and np.corrcoef(heights[1:], heights[:-1])[0, 1] > _SMOOTH
    scattered = np.ptp(values) > 2 * len(values) and (sizes <= 2).mean() > 1 / 3
    if scattered and len(values) > _MANY_CLASSES:
        return "surely"
    return "likely" if not whole or smooth or scattered or names.has(name, _OF_AMOUNTS) else None


def from_column(source: NodeTable, column: int, n: int) -> np.ndarray:
    """NaN for a node that has none."""
    table, values = source.table, values_of(source.table, column, "number")
    rows, targets = np.flatnonzero((source.nodes >= 0) & ~np.isnan(values)), np.full(n, np.nan)
    if not len(rows):
        raise InputError(f"{table.path}: {table.title(column)} gives no node a number")
    _refuse_grouping_points(table, column)
    targets[source.nodes[rows]] = values[rows]
    for row in rows[targets[source.nodes[rows]] != values[rows]][:1]:
        table.fail(row, f"this node has another {table.title(column)} further down")
    return targets


def _refuse_grouping_points(table: Table, column: int) -> None:
    """Such as 523 beside 1.657, where every point has three digits after it."""
    texts = table.text(column)
    grouped = pc.match_substring_regex(texts, r"^-?[1-9]\d{0,2}\.\d{3}$")
    pointed = pc.match_substring(texts, ".").true_count
    whole = pc.match_substring_regex(texts, r"^-?[1-9]\d{0,2}$").true_count
    if whole and grouped.true_count == pointed > _FEW_CLASSES:
        row = pc.index(grouped, True).as_py()
        table.fail(
            row,
            f"the point in {texts[row]} may mark decimals or thousands: "
            "save the column without grouping, or with decimals in every row",
        )
