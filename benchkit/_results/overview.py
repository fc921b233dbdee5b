"""A reader's first questions: is the run complete, what is best, how surely, and at what cost?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ..task import sign_of
from .layout import Layout, Scoring
from .standings import columns_of, mean_ranks_of
from .statistics import interval
from .store import Store
from .summary import Summaries, mean_by_seed, mean_seconds


@dataclass(frozen=True)
class Completeness:
    """Counts of the results that the suite asks for, each a cell at one seed."""

    done: int
    failed: int
    stale: int
    not_run: int

    @property
    def is_whole(self) -> bool:
        return not (self.failed or self.stale or self.not_run)

    def __str__(self) -> str:
        if self.is_whole:
            return f"Complete: all {self.done:,} results are in."
        lacks = {"failed": self.failed, "stale": self.stale, "not run": self.not_run}
        total = self.done + sum(lacks.values())
        causes = ", ".join(f"{count:,} {cause}" for cause, count in lacks.items() if count)
        return f"Partial: {self.done:,} of {total:,} results are in; {causes}."


def completeness_of(layout: Layout, store: Store) -> Completeness:
    def state(cell: str, seed: int) -> str:
        if (record := store.records.get((cell, seed))) is None:
            return "not run"
        return "stale" if record.stale else "failed" if record.failed else "done"

    counts = Counter(
        state(place.id, seed)
        for section in layout.sections
        for scoring in section.scorings
        for place in scoring.places
        for seed in range(section.seeds_of(place))
    )
    return Completeness(*(counts[name] for name in ("done", "failed", "stale", "not run")))


@dataclass(frozen=True)
class Best:
    """The row of a task with the best mean over `datasets`, among the rows that have them all."""

    method: str
    score: float
    seconds: float | None
    datasets: Sequence[str]
    among: int
    runner_up: str
    leads: Sequence[float]
    """Over the runner-up, at each seed that both have on all the datasets."""

    @property
    def lead_interval(self) -> tuple[float, float] | None:
        return interval(self.leads)


def best_of(scoring: Scoring, summaries: Summaries) -> Best | None:
    """None unless two rows can be compared."""
    better = scoring.metrics[scoring.primary]
    columns = {
        dataset: {method: summary for method, summary in column.items() if summary.values}
        for dataset, column in columns_of(scoring, scoring.primary, summaries).items()
    }
    # In a partial run, the most scores that can be compared.
    ranked = sorted(mean_ranks_of(columns, better), key=lambda r: -len(r.ranks) * len(r.datasets))
    datasets = ranked[0].datasets if ranked else [max(columns, key=lambda d: len(columns[d]))]
    rows = {
        method: [columns[dataset][method] for dataset in datasets]
        for method in (ranked[0].ranks if ranked else columns[datasets[0]])
    }
    if len(rows) < 2:
        return None
    sign = sign_of(better)
    means = {method: fmean(fmean(s.values) for s in own) for method, own in rows.items()}
    first, second, *_ = sorted(rows, key=lambda method: -sign * means[method])
    ours, theirs = (mean_by_seed([s.by_seed for s in rows[m]]) for m in (first, second))
    leads = [sign * (ours[seed] - theirs[seed]) for seed in ours if seed in theirs]
    return Best(first, means[first], mean_seconds(rows[first]), datasets, len(rows), second, leads)
