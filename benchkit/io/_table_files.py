"""Files that hold a table: text, Parquet, or a sheet of a workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .._util.errors import InputError
from .._util.names import fold
from ._bytes import (
    MOST_DOCUMENT_BYTES,
    check_size,
    format_of,
    open_archive,
    parsing,
    read_bytes,
    read_text,
)
from ._delimited import Lines, as_table, content_lines
from ._separators import SEPARATORS, find_separator
from ._tables.table import MOST_CELLS, Table

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
EDGE_SHEETS, NODE_SHEETS = ("edges", "links"), ("nodes", "vertices")

_MOST_SHEET_CELLS = 20_000_000


def read_table(path: Path, separator: str | None = None, ids: Sequence[str] = ()) -> Table:
    """A table about the nodes `ids`, if those are known."""
    if format_of(path) in PARQUET:
        return read_parquet(path)
    return as_table(read_lines(path, separator, NODE_SHEETS, ids=ids))


def read_lines(
    path: Path,
    separator: str | None,
    sheets: Collection[str],
    find_mark: Callable[[list[str]], str] = find_separator,
    ids: Sequence[str] = (),
) -> Lines:
    """A sheet takes the road of CSV, a row to a line. Of several, it is one named as `sheets`."""
    workbook = format_of(path) in WORKBOOKS
    mark = "," if workbook else SEPARATORS.get(separator or "")
    return content_lines(
        path,
        _sheet_as_csv(path, sheets) if workbook else read_text(path),
        (lambda _: mark) if mark else find_mark,
        marked_ids=any(name.startswith(("#", "%")) for name in ids),
    )


def read_word2vec(path: Path, ids: Sequence[str], is_certain: bool) -> Table | None:
    """Known by its first line: the numbers of rows and of dimensions.

    Unless such a line `is_certain` to mean that, a file that does not keep to it is none.
    """
    if format_of(path) in (*PARQUET, *WORKBOOKS):
        return None
    first, _, rest = read_text(path).strip().partition("\n")
    if not re.fullmatch(r"\s*[0-9]+[ \t]+[0-9]+\s*", first):
        return None
    (count, dim), lines = map(int, first.split()), rest.split("\n")
    rows = {number: line.rsplit(None, dim) for number, line in enumerate(lines, 2) if line.strip()}
    uneven = [(number, len(row) - 1) for number, row in rows.items() if len(row) != dim + 1]
    if not is_certain and (uneven or len(rows) != count or dim < 2):
        return None
    for number, size in uneven[:1]:
        raise InputError(f"{path}:{number}: {size} values, but line 1 promises {dim}")
    if len(rows) != count or not count:
        raise InputError(f"{path}:1: {count} vectors are promised, but there are {len(rows)}")
    own, *values = zip(*rows.values(), strict=True)
    if set(own).isdisjoint(ids):  # Cleora writes how often a node occurs after its id
        own = tuple(re.sub(r"\s+[0-9]+$", "", name) for name in own)
    columns = [pa.array(column, pa.large_string()) for column in (own, *values)]
    return Table(path, columns, ["id", *map(str, range(dim))], np.array(list(rows)))


def read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    with parsing(path, "Parquet"):
        file = pq.ParquetFile(pa.BufferReader(read_bytes(path)))
        check_size(path, 8 * file.metadata.num_rows * file.metadata.num_columns, 8 * MOST_CELLS)
        table = file.read()
    if not table.num_rows:
        raise InputError(f"{path}: the table is empty")
    names = ["" if name.startswith("__index_level") else name for name in table.column_names]
    columns = [column.combine_chunks() for column in table.columns]
    if "" in names:  # pandas saves its index last
        columns.insert(0, columns.pop(names.index("")))
        names.insert(0, names.pop(names.index("")))
    return Table(path, columns, names)


def _sheet_as_csv(path: Path, wanted: Collection[str]) -> str:
    from python_calamine import load_workbook

    with parsing(path, "a workbook"):
        content = read_bytes(path, MOST_DOCUMENT_BYTES)
        if zipfile.is_zipfile(io.BytesIO(content)):
            open_archive(path, content, MOST_DOCUMENT_BYTES).close()
        book = load_workbook(io.BytesIO(content))
        found = [name for name in book.sheet_names if fold(name) in wanted]
        found = found or [n for n in book.sheet_names if book.get_sheet_by_name(n).height]
        if len(found) > 1:
            raise InputError(
                f"{path}: the table could be on the sheets {', '.join(map(repr, found))}: "
                f"name the right one {next(iter(wanted))!r}"
            )
        sheet = book.get_sheet_by_name((found or book.sheet_names)[0])
        if (sheet.total_height + 1) * (sheet.total_width + 1) > _MOST_SHEET_CELLS:
            raise InputError(
                f"{path}: a sheet may span {_MOST_SHEET_CELLS:,} cells; save it as CSV"
            )
        text = io.StringIO()
        rows = (map(_cell_text, row) for row in sheet.to_python(skip_empty_area=False))
        csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell_text(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return " ".join(str(int(value) if whole else value).splitlines())
