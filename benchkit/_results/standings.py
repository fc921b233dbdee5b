"""Who leads on one dataset, and how methods rank over several."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..task import sign_of
from .layout import Scoring
from .statistics import critical_difference, interval, mean_ranks
from .summary import Summaries, Summary
from .terms import COMPETING

_MOST_RANKINGS = 3


def columns_of(
    scoring: Scoring, metric: str, summaries: Summaries
) -> dict[str, dict[str, Summary]]:
    """By dataset and method: the valid rows that compete."""
    columns: dict[str, dict[str, Summary]] = {dataset: {} for dataset in scoring.datasets}
    for place in scoring.places:
        summary = summaries.get((place.id, metric))
        competes = place.role in COMPETING and summary and not (summary.stale or summary.breach)
        if scoring.metrics[metric] and summary and competes:
            columns[place.dataset.title][place.method.title] = summary
    return columns


@dataclass(frozen=True)
class Leaders:
    bold: set[str]
    """The best, and those shown to be within the margin of it."""
    unsure: set[str]
    """Shown to be neither within the margin nor behind."""


def leaders(column: Mapping[str, Summary], better: str, margin: float) -> Leaders:
    """Bold takes evidence, so that no row gains it by having few or noisy seeds."""
    scored = {name: summary for name, summary in column.items() if summary.values}
    most = max((len(summary.values) for summary in scored.values()), default=0)
    if len(scored) < 2 or most < 2:
        return Leaders(set(), set())

    def lead(first: str, second: str) -> tuple[float, float]:
        return interval(scored[first].leads(scored[second], better)) or (-math.inf, math.inf)

    sign = sign_of(better)
    by_mean = sorted(scored, key=lambda name: -sign * (scored[name].mean or 0))
    whole = next(name for name in by_mean if len(scored[name].values) == most)
    best = next(name for name in by_mean if name == whole or lead(name, whole)[0] > 0)
    leads = {name: lead(best, name) for name in scored if name != best}
    tied = {name for name, (low, high) in leads.items() if -margin <= low and high <= margin}
    return Leaders({best} | tied, {name for name, (low, _) in leads.items() if low <= 0} - tied)


@dataclass(frozen=True)
class MeanRanks:
    datasets: Sequence[str]
    ranks: Mapping[str, float]
    """The mean rank of each method that has a score on all of them."""

    @property
    def critical_difference(self) -> float:
        return critical_difference(len(self.ranks), len(self.datasets))


def alike_groups(count: int, are_apart: Callable[[int, int], bool]) -> list[tuple[int, int]]:
    """The first and last of each longest run of rows, in which no two are told apart."""
    groups, last = [], 0
    for first in range(count):
        end = max(first, last)
        while end + 1 < count and not any(are_apart(row, end + 1) for row in range(first, end + 1)):
            end += 1
        if end > max(first, last):
            groups.append((first, end))
        last = end
    return groups


def mean_ranks_of(columns: Mapping[str, Mapping[str, Summary]], better: str) -> list[MeanRanks]:
    """One for each set of datasets that some method has been run on, the largest sets first."""
    sign = sign_of(better)
    scores: dict[str, dict[str, float]] = {}
    for dataset, column in columns.items():
        for method, summary in column.items():
            if summary.mean is not None:
                scores.setdefault(method, {})[dataset] = sign * summary.mean
    found: list[MeanRanks] = []
    for datasets in sorted(dict.fromkeys(map(tuple, scores.values())), key=len, reverse=True):
        if len(datasets) < 2 or len(found) == _MOST_RANKINGS:
            break
        methods = [method for method, own in scores.items() if own.keys() >= set(datasets)]
        if len(methods) > 1:
            ranks = mean_ranks([[scores[method][d] for d in datasets] for method in methods])
            found.append(MeanRanks(datasets, dict(zip(methods, ranks, strict=True))))
    return found
