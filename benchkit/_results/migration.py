"""Reading a folder of format 1, 2 or 3, whose tables were CSV files, into today's records.

What an older format did not have stays blank, unless its other files tell.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from .._util.csvfile import Row, read_csv
from .._util.errors import not_ours
from . import manifest
from .columns import DETAILS, FLOATS, INTEGER_LISTS, INTEGERS, RESULT_COLUMNS
from .records import CellSeed, Record
from .runs import check_suite
from .uses import UNRECORDED

_DETAIL_FILES = {
    "splits": "splits.csv.gz",
    "trials": "trials.csv",
    "curves": "curves.csv.gz",
    "pictures": "pictures.csv.gz",
}
_SINCE_FORMAT_2 = ["better", "log_file", "artefacts", "data", "protocol"]
_SINCE_FORMAT_3 = ["used", "checkpoint_of", "search_seconds"]
_SINCE_FORMAT_4 = ["search_cost", "width", "dataset_file", "nodes", "edges"]
_DETAILS_SINCE_FORMAT_3 = {"trials": ["task_params"], "curves": ["name", "value"]}


def files_in(directory: Path) -> list[Path]:
    """Those that today's format does not have."""
    return [path for name in _DETAIL_FILES.values() if (path := directory / name).exists()]


def read_folder(
    directory: Path, content: Mapping[str, Any]
) -> tuple[list[dict[str, Any]], list[Record]]:
    """Its runs, each with its suite, and its records. `content` is that of its run.json."""
    try:
        runs = manifest.checked_runs(content.get("runs", []))
        for run in runs:
            check_suite(run["suite"])
    except ValueError:
        raise not_ours(directory / manifest.FILE) from None
    rows = read_results(directory / "results.csv")
    _add_fingerprints(rows, runs)
    _mark_unrecorded(rows)
    tables = {name: _by_record(_read_details(directory, name)) for name in DETAILS}
    return runs, [
        Record(own, {name: table.get(at, []) for name, table in tables.items()})
        for at, own in _by_record(rows).items()
    ]


def read_results(path: Path) -> list[Row]:
    """Of results.csv or superseded.csv, in any format."""
    return _read(path, RESULT_COLUMNS, [*_SINCE_FORMAT_2, *_SINCE_FORMAT_3, *_SINCE_FORMAT_4])


def _read_details(directory: Path, table: str) -> list[Row]:
    columns = [*DETAILS[table], "loss"] if table == "curves" else DETAILS[table]
    rows = _read(directory / _DETAIL_FILES[table], columns, _DETAILS_SINCE_FORMAT_3.get(table, []))
    for row in rows if table == "curves" else ():
        loss = row.pop("loss")  # the only curve of format 2; format 3 has it under `value` too
        if not row["name"]:
            row.update(name="loss", value=loss and repr(float(loss)))
    return rows


def _read(path: Path, columns: Sequence[str], optional: Sequence[str]) -> list[Row]:
    """With its numbers spelt as those of a part are."""
    integers, floats = ([name for name in columns if name in kind] for kind in (INTEGERS, FLOATS))
    lists = [name for name in columns if name in INTEGER_LISTS]
    rows = read_csv(path, columns, [*integers, *floats, "loss"], optional)
    try:
        for row in rows:
            row["seed"] = row["seed"] or "0"
            row.update({name: str(int(float(row[name]))) for name in integers if row[name]})
            row.update({name: repr(float(row[name])) for name in floats if row[name]})
            row.update({name: " ".join(map(str, map(int, row[name].split()))) for name in lists})
    except (ValueError, OverflowError) as error:
        raise not_ours(path, str(error)) from None
    return rows


def _by_record(rows: Iterable[Row]) -> dict[CellSeed, list[Row]]:
    found: dict[CellSeed, list[Row]] = {}
    for row in rows:
        found.setdefault((row["cell"], int(row["seed"])), []).append(row)
    return found


def _add_fingerprints(rows: Iterable[Row], runs: Sequence[Mapping[str, Any]]) -> None:
    """Format 1 has a dataset's fingerprint in run.json only, under its name and parameters."""
    by_id = {run.get("id"): run for run in runs}

    @cache
    def fingerprint(run_id: str, label: str, params: str) -> str:
        run, values = by_id[run_id], json.loads(params)
        entries = (entry for e in run["suite"]["experiments"] for entry in e["datasets"])
        names = tuple(f"{entry['name']}(" for entry in entries if entry["label"] == label)
        wanted = [rf"\b{k}=(\w+Path\()?{re.escape(repr(v))}[,)]" for k, v in values.items()]
        found = {
            digest
            for full, digest in run["datasets"].items()
            if full.startswith(names) and all(re.search(part, full) for part in wanted)
        }
        return found.pop() if len(found) == 1 else ""

    for row in rows:
        if not row["data"] and row["run"] in by_id:
            row["data"] = fingerprint(row["run"], row["dataset"], row["dataset_params"])


def _mark_unrecorded(rows: Iterable[Row]) -> None:
    """Formats 1 and 2 do not say what a row used. One that was stale there stays so for good."""
    for row in rows:
        if not row["used"] and row["stale"] != "True":
            row["used"] = UNRECORDED
