"""A results folder: what earlier runs left in it, and what this one adds."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._files import write_text
from .csvfile import Row, read_csv, write_csv
from .records import NUMBERS, RESULT_COLUMNS, SPLIT_COLUMNS, TRIAL_COLUMNS, Record

FORMAT_VERSION = 1

# results.csv is written last: a record counts as stored only once it is in there.
_FILES = {
    "splits": ("splits.csv.gz", SPLIT_COLUMNS),
    "trials": ("trials.csv", TRIAL_COLUMNS),
    "results": ("results.csv", RESULT_COLUMNS),
}


class Store:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.runs = self._read_runs()
        records: dict[tuple[str, int], Record] = {}
        for part, (name, columns) in _FILES.items():
            for row in (rows := read_csv(directory / name, columns, NUMBERS)):
                place = row["cell"], int(float(row["seed"] or 0))
                getattr(records.setdefault(place, Record()), part).append(row)
        self.records = {place: record for place, record in records.items() if record.results}
        """By cell id and seed."""
        self._superseded = read_csv(directory / "superseded.csv", RESULT_COLUMNS)
        cells = dict.fromkeys(row["cell"] for row in rows)
        self._order = {cell: position for position, cell in enumerate(cells)}

    def compare_with(self, recipes: Mapping[str, str]) -> None:
        """Take the suite's cells, in order, and mark the records that it would no longer make."""
        self._order = {cell: position for position, cell in enumerate(recipes)}
        for (cell, _), record in self.records.items():
            if record["recipe"] != recipes.get(cell):
                record.mark(stale=True)

    def holds(self, cell: str, seed: int, key: str) -> bool:
        """Whether a usable record has this key. One with another key is marked stale."""
        if (record := self.records.get((cell, seed))) is None:
            return False
        record.mark(stale=record["key"] != key)
        return record["key"] == key and not record.failed

    def put(self, record: Record, run: Mapping[str, Any]) -> None:
        place = record["cell"], int(record["seed"])
        old = self.records.get(place)
        if old and old["status"] == "ok" and _numbers(old) != _numbers(record):
            old.mark(stale=True)
            self._superseded += old.results
        self.records[place] = record
        if run not in self.runs[-1:]:
            self.runs.append(run)

    def rows(self, part: str = "results") -> list[Row]:
        last = len(self._order)
        places = sorted(self.records, key=lambda p: (self._order.get(p[0], last), p))
        return [row for place in places for row in getattr(self.records[place], part)]

    def save(self) -> None:
        manifest = {"format_version": FORMAT_VERSION, "runs": self.runs}
        write_text(self.directory / "run.json", json.dumps(manifest, indent=1, default=str) + "\n")
        if self._superseded:
            write_csv(self.directory / "superseded.csv", RESULT_COLUMNS, self._superseded)
        for part, (name, columns) in _FILES.items():
            write_csv(self.directory / name, columns, self.rows(part))

    def _read_runs(self) -> list[Mapping[str, Any]]:
        path = self.directory / "run.json"
        if not path.exists():
            return []
        try:
            manifest = json.loads(path.read_bytes())
            version, runs = int(manifest["format_version"]), list(manifest.get("runs", ()))
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path}: not as benchkit wrote it. "
                "Restore the file, or choose another folder with --out"
            ) from None
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path}: results of format {version} need a newer benchkit; "
                f"this one reads format {FORMAT_VERSION}"
            )
        return runs


def _numbers(record: Record) -> list[tuple[str, str]]:
    return [(row["metric"], row["value"]) for row in record.results]
