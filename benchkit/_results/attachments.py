"""The files that belong to one record: a failure's log, and the tables that a task keeps."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._util.csvfile import Row, read_csv, spreadsheet_safe, write_lines
from .._util.errors import InputError
from .._util.files import file_stem, write_text
from .columns import NAMES
from .records import Record, title_in

_OURS = re.compile(r"logs/[\w-]+\.log|artefacts/[\w-]+\.csv")


def attach(
    record: Record, output: str, tables: Mapping[str, Any], replaced: Record | None, directory: Path
) -> None:
    """Write them, name them in the record, and delete those of the record that it replaces.

    `output` is what a failure printed, and `tables` are the task's.
    """
    row = record.results[0]
    stem = f"{file_stem(*(row[name] for name in NAMES))}-{row['cell'][:6]}-seed{row['seed']}"
    logs, artefacts = [], []
    if record.failed:
        logs.append(f"logs/{stem}.log")
        write_text(directory / logs[0], failure_text(record, output))
    elif row["seed"] == "0":
        for name, table in tables.items():
            artefacts.append(f"artefacts/{stem}-{file_stem(name)}.csv")
            lines = zip(*table.values(), strict=True)
            write_lines(
                directory / artefacts[-1],
                table,
                (map(spreadsheet_safe, map(str, x)) for x in lines),
            )
    for row in record.results:
        row.update(log_file=" ".join(logs), artefacts=" ".join(artefacts))
    for old in f"{replaced['log_file']} {replaced['artefacts']}".split() if replaced else ():
        if old not in logs + artefacts and _OURS.fullmatch(old):
            (directory / old).unlink(missing_ok=True)


def artefacts_of(row: Row, directory: Path) -> dict[str, str]:
    """The tables that are still there, by their task's name for them."""
    paths = (path for path in row["artefacts"].split() if _OURS.fullmatch(path))
    return {
        Path(path).stem.rpartition("-seed0-")[2]: path
        for path in paths
        if (directory / path).is_file()
    }


def log_of(record: Record, directory: Path) -> str:
    """Its path within the folder; empty unless it is still there."""
    path = record["log_file"]
    return path if _OURS.fullmatch(path) and (directory / path).is_file() else ""


def points_in(path: Path) -> list[Row]:
    """None, unless the table has numbers under x and y."""
    try:
        rows = read_csv(path, ["x", "y", "label"], ["x", "y"], ["label"])
    except InputError:
        return []
    return [row for row in rows if row["x"] and row["y"]]


def failure_text(record: Record, output: str) -> str:
    row = record.results[0]
    place = f"{title_in(row, 'method')} on {title_in(row, 'dataset')}, {title_in(row, 'task')}"
    heading = f"{row['experiment']}: {place}, seed {row['seed']}\nparameters: {row['params']}"
    return f"{heading}\n{row['status']}: {row['reason']}\n\n{output}"
