"""What rows of an older format can be given of the newer columns. The others stay blank."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from .csvfile import Row


def add_fingerprints(rows: Iterable[Row], runs: Sequence[Mapping[str, Any]]) -> None:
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
