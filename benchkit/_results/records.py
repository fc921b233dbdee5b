"""The rows that one cell and seed adds to each of the result files."""

from dataclasses import dataclass, field

from .._csvfile import Row
from .._suite.model import title_of

NAMES = ["experiment", "dataset", "method", "task"]
VARIANTS = ["dataset_variant", "method_variant", "task_variant"]
SINCE_FORMAT_2 = ["better", "log_file", "artefacts", "data", "protocol"]
SINCE_FORMAT_3 = ["used", "checkpoint_of", "search_seconds"]
FIRST_PROTOCOL = "first"
"""Begins the `protocol` of built-in tasks that still judge as they did in formats 1 and 2."""
RESULT_COLUMNS = [
    *NAMES,
    *["seed", "metric", "value", "validation", "status", "reason", "stale", "params"],
    *["fit_seconds", "peak_memory_mb", "peak_gpu_mb", "role", *VARIANTS],
    *["dataset_params", "task_params", "log", "warnings"],
    *["cell", "split", "fit", "run", "key", "recipe", *SINCE_FORMAT_2, *SINCE_FORMAT_3],
]
CURVE_COLUMNS = [*NAMES, "seed", "step", "loss", "cell", "fit", "name", "value"]
PICTURE_COLUMNS = [*NAMES, "seed", "x", "y", "class", "cell", "fit"]
SPLIT_COLUMNS = [*NAMES, "seed", "index", "metric", "value", "validation", "cell", "split", "fit"]
TRIAL_COLUMNS = [
    *NAMES,
    *["seed", "params", "selected_on", "metric", "validation", "times_chosen"],
    *["status", "reason", "cell", "fit", "task_params"],
]
NUMBERS = [
    *["seed", "value", "validation"],
    *["fit_seconds", "search_seconds", "peak_memory_mb", "peak_gpu_mb"],
]
_ROUNDING = 0.02  # what another processor may do to a long training's score


@dataclass
class Record:
    results: list[Row] = field(default_factory=list)
    splits: list[Row] = field(default_factory=list)
    trials: list[Row] = field(default_factory=list)
    curves: list[Row] = field(default_factory=list)
    pictures: list[Row] = field(default_factory=list)

    def __getitem__(self, column: str) -> str:
        """A column that is the same for every metric."""
        return self.results[0][column]

    @property
    def failed(self) -> bool:
        return self["status"] not in ("ok", "skipped")

    @property
    def stale(self) -> bool:
        return self["stale"] == "True"

    @property
    def scores(self) -> dict[str, float]:
        """By metric, of those that have a value."""
        return {row["metric"]: float(row["value"]) for row in self.results if row["value"]}

    def differs_from(self, other: "Record", metric: str) -> bool:
        """Whether both have this score, and rounding cannot explain the gap."""
        own, theirs = self.scores.get(metric), other.scores.get(metric)
        return own is not None and theirs is not None and not abs(own - theirs) <= _ROUNDING

    def mark(self, stale: bool) -> None:
        for row in self.results:
            row["stale"] = str(stale)


def title_in(row: Row, kind: str) -> str:
    """Of a row's dataset, method or task."""
    return title_of(row[kind], row[f"{kind}_variant"])
