"""Each cell's mean and deviation over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from .._suite.model import Figure, Suite
from .csvfile import Row
from .records import NAMES, VARIANTS

SUMMARY_COLUMNS = [
    *NAMES,
    *["metric", "mean", "std", "seeds", "status", "reason", "stale"],
    *["published", "published_std", "role", *VARIANTS, "cell"],
]


@dataclass(frozen=True)
class Summary:
    """One metric of one cell. There is a mean only if every seed has a score."""

    rows: Sequence[Row]
    published: Figure | None

    @property
    def setbacks(self) -> list[Row]:
        """The rows without a score, failures first."""
        rows = (row for row in self.rows if row["status"] != "ok")
        return sorted(rows, key=lambda row: row["status"] == "skipped")

    @property
    def stale(self) -> bool:
        return any(row["stale"] == "True" for row in self.rows)

    @property
    def values(self) -> list[float]:
        return [] if self.setbacks else [float(row["value"]) for row in self.rows]

    @property
    def mean(self) -> float | None:
        return fmean(self.values) if self.values else None

    @property
    def std(self) -> float | None:
        return stdev(self.values) if len(self.values) > 1 else None

    def as_row(self) -> Row:
        figure = self.published
        numbers = {
            "mean": self.mean,
            "std": self.std,
            "seeds": len(self.rows),
            "stale": self.stale,
            "published": figure and figure.value,
            "published_std": figure and figure.deviation,
        }
        first = (self.setbacks or self.rows)[0]
        return first | {name: "" if v is None else str(v) for name, v in numbers.items()}


Summaries = Mapping[tuple[str, str], Summary]
"""By cell id and metric."""


def summarise(rows: Iterable[Row], suite: Suite) -> Summaries:
    published = {k: v for experiment in suite.experiments for k, v in experiment.published.items()}
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["cell"], row["metric"]), []).append(row)
    # Seeds from before and after a change are not one sample: current ones stand alone.
    return {
        key: Summary([row for row in group if row["stale"] != "True"] or group, published.get(key))
        for key, group in groups.items()
    }
