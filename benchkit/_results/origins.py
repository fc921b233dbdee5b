"""Finding how a row was made, in the suite of its run."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from .._suite.model import variant_text
from .._util.csvfile import Row
from .records import title_in

_KINDS = ("dataset", "method", "task")


class Origins:
    def __init__(self, runs: Iterable[Mapping[str, Any]]) -> None:
        self.runs = {run["id"]: run for run in runs}
        self._entries: dict[tuple[str, ...], dict[str, dict[str, Any]]] = {}
        for run in self.runs.values():
            for experiment, kind in product(run["suite"]["experiments"], _KINDS):
                for entry in experiment.get(f"{kind}s", ()):
                    stored = entry["variant"]  # in which JSON has turned tuples into lists
                    tuples = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
                    by_seed = {"": entry} | {
                        str(seed): entry | own for seed, own in enumerate(entry.get("draws", ()))
                    }
                    for dataset, variant in product(entry["on"], (stored, tuples)):
                        place = run["id"], experiment["name"], dataset, kind
                        self._entries[*place, entry["label"], variant_text(variant)] = by_seed

    def entry(self, row: Row, kind: str) -> dict[str, Any]:
        """Its dataset, method or task, as its run resolved it; empty if that is lost."""
        place = row["run"], row["experiment"], title_in(row, "dataset"), kind
        by_seed = self._entries.get((*place, row[kind], row[f"{kind}_variant"]), {"": {}})
        return by_seed.get(row["seed"], by_seed[""])

    def seeds(self, row: Row) -> int:
        """How many its run was asked for."""
        experiment = self.experiment(row)
        asked = int(experiment.get("seeds", 0))
        return min(
            asked, int(experiment.get("most_seeds", {}).get(title_in(row, "dataset"), asked))
        )

    def experiment(self, row: Row) -> Mapping[str, Any]:
        run = self.runs.get(row["run"], {"suite": {"experiments": []}})
        return next((e for e in run["suite"]["experiments"] if e["name"] == row["experiment"]), {})
