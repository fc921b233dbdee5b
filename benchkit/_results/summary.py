"""Each cell's mean, deviation and interval over seeds."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import fmean, median, stdev

from .._suite.model import Published
from .._util.csvfile import Row
from ..task import sign_of
from .columns import NAMES, VARIANTS
from .layout import CellLayout, Layout, Scoring
from .statistics import interval
from .terms import breaches_of

SUMMARY_COLUMNS = [
    *NAMES,
    *["metric", "mean", "std", "seeds", "status", "reason", "stale"],
    *["published", "published_std", "role", *VARIANTS, "cell", "ci_low", "ci_high", "budget"],
    "terms",
]
SHORTFALL = 0.02


@dataclass(frozen=True)
class Summary:
    """One metric of one cell. There is a mean only if every seed has a score."""

    rows: Sequence[Row]
    published: Published | None
    budget: str
    bounds: tuple[float, float] = -math.inf, math.inf
    last_checkpoint: int | None = None
    breach: str = ""
    """How its method broke the leaderboard's terms, here or in another cell."""

    @cached_property
    def unscored(self) -> list[Row]:
        """The rows without a score, failures first."""
        rows = (row for row in self.rows if row["status"] != "ok")
        return sorted(rows, key=lambda row: row["status"] == "skipped")

    @property
    def stale(self) -> bool:
        return any(row["stale"] == "True" for row in self.rows)

    @cached_property
    def values(self) -> list[float]:
        return [] if self.unscored else [float(row["value"]) for row in self.rows]

    @property
    def mean(self) -> float | None:
        return fmean(self.values) if self.values else None

    @property
    def std(self) -> float | None:
        return stdev(self.values) if len(self.values) > 1 else None

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        ends = interval(self.values)
        return ends and (max(ends[0], self.bounds[0]), min(ends[1], self.bounds[1]))

    @property
    def still_improving(self) -> bool:
        """Whether validation chose the last checkpoint, at half of the seeds or more."""
        if not self.last_checkpoint or not self.values:
            return False
        chosen = [json.loads(row["params"]).get("epochs") for row in self.rows]
        return 2 * chosen.count(self.last_checkpoint) >= len(chosen)

    def is_short(self, better: str) -> bool:
        """Whether the mean is over two points worse than the published figure."""
        if self.published is None or self.mean is None:
            return False
        return round(sign_of(better) * (self.published.value - self.mean), 9) > SHORTFALL

    @property
    def by_seed(self) -> dict[int, float]:
        return {int(row["seed"]): x for row, x in zip(self.rows, self.values, strict=False)}

    def cost(self, column: str) -> float | None:
        """The median over the seeds, if all have one."""
        costs = [row[column] for row in self._on_one_kind_of_device]
        return median(map(float, costs)) if all(costs) else None

    def of_cost(self, column: str) -> "Summary | None":
        """With that cost in place of each seed's score, if all have one."""
        if self.unscored:
            return self
        rows = [row | {"value": row[column]} for row in self._on_one_kind_of_device]
        if not all(row["value"] for row in rows):
            return None
        return Summary(rows, None, self.budget, (0, math.inf), breach=self.breach)

    @property
    def is_timed_on_a_gpu(self) -> bool:
        return any(row["peak_gpu_mb"] for row in self._on_one_kind_of_device)

    @property
    def _on_one_kind_of_device(self) -> Sequence[Row]:
        """The seeds that ran on a CPU, if any did."""
        return [row for row in self.rows if not row["peak_gpu_mb"]] or self.rows

    def leads(self, other: "Summary", better: str) -> list[float]:
        """How much better this is at each seed of both. A seed gives all methods one split."""
        ours, theirs, sign = self.by_seed, other.by_seed, sign_of(better)
        return [sign * (ours[seed] - theirs[seed]) for seed in ours if seed in theirs]

    def as_row(self) -> Row:
        figure, (low, high) = self.published, self.interval or (None, None)
        numbers = {
            "mean": self.mean,
            "std": self.std,
            "seeds": len(self.rows),
            "ci_low": low,
            "ci_high": high,
            "budget": self.budget,
            "terms": self.breach,
            "stale": self.stale,
            "published": figure and figure.value,
            "published_std": figure and figure.deviation,
        }
        first = (self.unscored or self.rows)[0]
        return first | {name: "" if v is None else str(v) for name, v in numbers.items()}


def mean_by_seed(scores: Sequence[Mapping[int, float]]) -> dict[int, float]:
    """At the seeds that all of them have."""
    shared = [seed for seed in scores[0] if all(seed in each for each in scores)]
    return {seed: fmean(each[seed] for each in scores) for seed in shared}


def mean_seconds(summaries: Iterable[Summary]) -> float | None:
    """Of a fit, over the datasets; None unless each has a time."""
    times = [summary.cost("fit_seconds") for summary in summaries]
    known = [time for time in times if time is not None]
    return fmean(known) if known and len(known) == len(times) else None


Summaries = Mapping[tuple[str, str], Summary]
"""By cell id and metric."""


def summary_of(
    summaries: Summaries, scoring: Scoring, place: CellLayout, measure: str
) -> Summary | None:
    """Of one of the task's metrics, or of one of `COSTS`."""
    if measure in scoring.metrics:
        return summaries.get((place.id, measure))
    summary = summaries.get((place.id, scoring.primary))
    return summary and summary.of_cost(measure)


def summarise(rows: Iterable[Row], layout: Layout) -> Summaries:
    scorings = [scoring for section in layout.sections for scoring in section.scorings]
    places = {place.id: (place, scoring) for scoring in scorings for place in scoring.places}
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["cell"], row["metric"]), []).append(row)
    summaries, breaches = {}, breaches_of(layout, chain.from_iterable(groups.values()))
    for (cell, metric), group in groups.items():
        # Seeds from before and after a change are not one sample: current ones stand alone.
        seeds = [row for row in group if row["stale"] != "True"] or group
        summary = Summary(seeds, None, "")
        if cell in places:
            place, scoring = places[cell]
            bounds = scoring.bounds_of(metric)
            figure = place.published.get(metric)
            breach = breaches.get(place.method.title, "")
            summary = Summary(seeds, figure, place.budget, bounds, place.last_checkpoint, breach)
        summaries[cell, metric] = summary
    return summaries
