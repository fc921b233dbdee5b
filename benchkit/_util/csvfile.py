"""CSV files whose text a spreadsheet will not take for a formula."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .errors import not_ours
from .files import replacing

Row = dict[str, str]

csv.field_size_limit(2**31 - 1)  # a stored row may hold a plugin's whole message
_NEEDS_QUOTE = re.compile(r"[=+@'\t\r]|-(?![0-9.]+(e[-+]?[0-9]+)?$)")


def spreadsheet_safe(value: str) -> str:
    return f"'{value}" if _NEEDS_QUOTE.match(value) else value


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> None:
    write_lines(
        path, columns, ([spreadsheet_safe(row.get(c, "")) for c in columns] for row in rows)
    )


def write_lines(path: Path, header: Iterable[str], lines: Iterable[Iterable[object]]) -> None:
    """One at a time. The caller passes people's text, but no number, to `spreadsheet_safe`."""
    with replacing(path) as temporary, temporary.open("wb") as raw:
        stream: Any = gzip.GzipFile("", "wb", 6, raw, mtime=0) if _zipped(path) else raw
        with io.TextIOWrapper(
            stream, encoding="utf-8", errors="backslashreplace", newline=""
        ) as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(map(spreadsheet_safe, header))
            writer.writerows(lines)


def read_csv(
    path: Path, columns: Sequence[str], numbers: Sequence[str] = (), optional: Sequence[str] = ()
) -> list[Row]:
    """The rows, or none if there is no such file.

    `numbers` are columns to check for being so. `optional` ones are blank where they are absent.
    """
    if not path.exists():
        return []
    rows, line = [], 0
    try:
        with (gzip.open if _zipped(path) else open)(path, "rt", encoding="utf-8-sig") as file:
            reader = csv.DictReader(file)
            present = {*(reader.fieldnames or ()), *optional}
            if missing := [name for name in columns if name not in present]:
                raise ValueError(f"no comma-separated column {missing[0]!r}")
            for row in reader:
                line = reader.line_num
                if None in row or None in row.values():
                    raise ValueError("the row and the header differ in length")
                for name in numbers:
                    float(row.get(name) or 0)
                if any(row.values()):
                    rows.append({name: row.get(name, "").removeprefix("'") for name in columns})
    except (ValueError, EOFError, csv.Error, gzip.BadGzipFile, zlib.error) as error:
        raise not_ours(f"{path}:{line or 1}", str(error)) from None
    return rows


def _zipped(path: Path) -> bool:
    return path.suffix == ".gz"
