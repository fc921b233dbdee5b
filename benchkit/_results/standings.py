"""Who leads on one dataset, and how methods rank over several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .statistics import LEVEL, critical_difference, holm, mean_ranks, paired_p
from .summary import Summary

_MOST_RANKINGS = 3


def leaders(column: Mapping[str, Summary], better: str) -> set[str]:
    """The best, and those that a paired test cannot tell from it. A test takes two seeds."""
    tested = {name: summary for name, summary in column.items() if len(summary.values) > 1}
    if len(tested) < 2:
        return set()
    best = (min if better == "min" else max)(tested, key=lambda name: tested[name].mean or 0)
    leads = {name: tested[best].leads(s, better) for name, s in tested.items() if name != best}
    leads = {name: lead for name, lead in leads.items() if len(lead) > 1}
    p = holm(paired_p(list(leads.values()), "two-sided"))
    return tested.keys() - {name for name, value in zip(leads, p, strict=True) if value < LEVEL}


@dataclass(frozen=True)
class Ranking:
    datasets: Sequence[str]
    ranks: Mapping[str, float]
    """The mean rank of each method that has a score on all of them."""

    @property
    def critical_difference(self) -> float:
        return critical_difference(len(self.ranks), len(self.datasets))


def rankings(columns: Mapping[str, Mapping[str, Summary]], better: str) -> list[Ranking]:
    """One for each set of datasets that some method has been run on, the largest sets first."""
    sign = -1 if better == "min" else 1
    scores: dict[str, dict[str, float]] = {}
    for dataset, column in columns.items():
        for method, summary in column.items():
            if summary.mean is not None:
                scores.setdefault(method, {})[dataset] = sign * summary.mean
    found: list[Ranking] = []
    for datasets in sorted(dict.fromkeys(map(tuple, scores.values())), key=len, reverse=True):
        if len(datasets) < 2 or len(found) == _MOST_RANKINGS:
            break
        methods = [method for method, own in scores.items() if own.keys() >= set(datasets)]
        if len(methods) > 1:
            ranks = mean_ranks([[scores[method][d] for d in datasets] for method in methods])
            found.append(Ranking(datasets, dict(zip(methods, ranks, strict=True))))
    return found
