"""What stands above the edges of an edge list: a header, or a line of counts."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import names
from .advice import option
from .cells import is_number
from .header import Row, find_header
from .notes import Notes
from .options import ReadingOptions
from .table import SAMPLE, TOP_ROWS, Table

_MOST_ABOVE = 6  # rows of titles and names that have as many fields as the edges


def with_edge_header(table: Table, file: ReadingOptions, notes: Notes) -> Table:
    if table.names is not None or file.header is False:
        return table
    table = table.with_header_naming(file.edge_columns)
    if table.names is not None:
        return table
    if file.header is None and (body := _without_counts(table, notes)) is not table:
        return body
    if sum(map(_tells, table.commented or ())) > 1 and not any(map(_tells, table.top(1)[0][:2])):
        return replace(table, names=table.commented)
    return table.with_header(_header_row(table, file, notes))


def _tells(name: str) -> bool:
    return names.is_of_edges(name) or names.kind(name) in names.KINDS


def _header_row(table: Table, file: ReadingOptions, notes: Notes) -> int | None:
    rows = table.top(SAMPLE)

    def could_be_names(row: Row) -> bool:
        """It has no number, and its first two fields neither occur in other rows nor look so."""
        if row not in rows[:_MOST_ABOVE] or any(map(is_number, row)):
            return False
        if any(_shapes(row) & _shapes(other) for other in rows if other != row):
            return False
        uses = sum(np.count_nonzero(table.holds(column, row[:2])) for column in (0, 1))
        return uses == 2 * rows.count(row)

    def in_doubt(top: list[Row]) -> int | None:
        for index, row in enumerate(top):
            if _reads_as_names(row) or (len(rows) == 1 and len(row) > TOP_ROWS):
                return index
        if file.header is None:
            question = (
                f"is {', '.join(top[0][:2])} a header or an edge? Say "
                f"{option('header', True)} or {option('header', False)}"
            )
            if len(rows) > TOP_ROWS:
                table.fail(0, question)
            if len(top) < min(len(rows), _MOST_ABOVE):  # in so few rows, many a node occurs once
                notes.warn(table.path, f"{question}. It is taken for an edge")
        return None

    return find_header(
        table, could_be_names, lambda row: sum(map(names.is_of_edges, row)), file.header, in_doubt
    )


def _reads_as_names(row: Row) -> bool:
    """Such as user and film, gene1 and gene2, or anything before a date or a relation."""
    first, second, *rest = map(names.key, row)
    paired = first[:-1] == second[:-1] != "" and first[-1] + second[-1] == "12"
    about_the_edge = {*names.TIME, *names.WEIGHT, *names.RELATION} - {"r", "w"}
    described = bool(rest) and not about_the_edge.isdisjoint([second, *rest])
    return paired or described or all(map(_tells, row[:2]))


def _shapes(row: Row) -> set[str]:
    return {re.sub(r"\d+", "0", field) for field in row[:2]}


def _without_counts(table: Table, notes: Notes) -> Table:
    """Drop a first line that gives the numbers of nodes and of edges."""
    first, edges = [field for field in table.top(1)[0] if field], len(table) - 1
    if not all(field.isdecimal() and len(field) < 12 for field in first) or len(first) > 3:
        return table
    *nodes, declared = map(int, first)
    flags = np.zeros(len(table), bool)
    flags[0] = True
    if not nodes:
        doubt = "a lone number is taken for a count"
        return table.without(flags, "a count", doubt) if edges else table
    if not edges or edges not in (declared, 2 * declared):
        return table
    ids = pc.unique(pa.chunked_array([table.text(column)[1:] for column in (0, 1)]))
    whole = ids.filter(pc.match_substring_regex(ids, r"^[0-9]{1,18}$")).cast(pa.int64())
    highest = pc.max(whole).as_py() if len(whole) == len(ids) else -2
    if (
        max(nodes) not in (len(ids), highest, highest + 1)
        and not 0 < highest < max(nodes) < declared
    ):
        return table
    counts = f"{' '.join(first)} may count the nodes and edges below it"
    # As an edge it would bring a node from beyond all others, or be a loop of just that weight.
    if (declared > highest + 1 and len(nodes) == 1) or (len(nodes) == 2 == nodes.count(nodes[0])):
        return table.without(
            flags, "counts", f"{counts}; {option('header', False)} makes it an edge"
        )
    if len(nodes) == 1 or edges > TOP_ROWS:
        notes.warn(
            table.path, f"{counts}, but is taken for an edge; {option('header', True)} skips it"
        )
    return table
