"""Which row of a table has the names of its columns. Every kind of table asks here."""

from collections.abc import Callable
from itertools import takewhile
from typing import Literal

from .cells import is_number
from .table import TOP_ROWS, Table

Row = tuple[str, ...]


def find_header(
    table: Table,
    could_be_names: Callable[[Row], bool],
    telling: Callable[[Row], int] = lambda row: 0,
    given: bool | None = None,
    in_doubt: Literal["first", "last"] | Callable[[list[Row]], int | None] = "first",
) -> int | None:
    """What the table is for says which rows `could_be_names`, and how `telling` those are.

    Of such rows at the top, it is the most telling, or else the last above a column of numbers.
    Otherwise the user's word is `given`, or it is decided `in_doubt`.
    """
    if given is False or table.names is not None:
        return None
    rows = table.top(TOP_ROWS)
    if _is_pandas_header(rows):
        return 0
    top = list(takewhile(could_be_names, rows))
    if any(scores := list(map(telling, top))):
        return scores.index(max(scores))
    if top and any(all(map(is_number, c)) for c in zip(*rows[len(top) :][:5], strict=True)):
        return len(top) - 1
    if top and callable(in_doubt) and (found := in_doubt(top)) is not None:
        return found
    if top and not callable(in_doubt) and len(rows) > 1:
        return 0 if in_doubt == "first" else min(len(top), len(rows) - 1) - 1
    return 0 if given else None


def counts_columns(row: Row) -> bool:
    """A frame without names is saved under 0, 1 and so on."""
    return row == tuple(map(str, range(len(row))))


def _is_pandas_header(rows: list[Row]) -> bool:
    """After a blank, if the frame has its index; or else above rows that start with words."""
    first, *below = rows
    if not first[0] and counts_columns(first[1:]):
        return len(first) > 2 and bool(below)
    worded = not any(is_number(field) for row in below for field in row[:2])
    return counts_columns(first) and len(first) > 1 and worded and len(below) > 2
