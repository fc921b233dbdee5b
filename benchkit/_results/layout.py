"""What a suite's report shows, as plain data: a folder can be reported without its plugins."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .._contract import summary_line
from .._suite.model import (
    TIE_MARGIN,
    Cell,
    Claim,
    Entry,
    Experiment,
    Leaderboard,
    Nudge,
    Plot,
    Published,
    Suite,
    budget_of,
    criterion_of,
    epochs_of,
    title_of,
)
from .._util.names import grouped
from ..method import Method

_LARGEST = sys.float_info.max


@dataclass(frozen=True)
class Name:
    """Of a dataset, method or task."""

    label: str
    title: str
    variant: Mapping[str, int | float | str]

    @classmethod
    def of(cls, label: str, text: str, variant: Mapping[str, Any]) -> "Name":
        def plain(value: Any) -> Any:
            shown = value.name if isinstance(value, Path) else value
            return shown if type(shown) in (int, float) else str(shown)

        return cls(label, title_of(label, text), {k: plain(v) for k, v in variant.items()})


@dataclass(frozen=True)
class CellLayout:
    """A cell, within its task."""

    id: str
    dataset: Name
    method: Name
    role: str
    trials: int
    candidates: int
    """More than `trials` where checkpoints of one fit are candidates too."""
    published: Mapping[str, Published]
    seeds: int | None = None
    """If not the experiment's."""
    last_checkpoint: int | None = None
    """The most epochs, where validation chooses among several."""

    @property
    def checkpoints(self) -> int:
        return round(self.candidates / self.trials) if self.trials else 0

    @property
    def budget(self) -> str:
        if not self.trials:
            return ""
        text = f"{self.trials} trials" if self.trials > 1 else "1 trial"
        return text + (f" × {self.checkpoints} checkpoints" if self.checkpoints > 1 else "")


@dataclass(frozen=True)
class Scoring:
    """One task of an experiment."""

    task: Name
    primary: str
    """The metric that selection goes by."""
    metrics: Mapping[str, str]
    """max or min; blank if an old folder does not say and the task is not installed."""
    optional: Sequence[str]
    places: Sequence[CellLayout]
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    selected_by: str = ""
    """The title of the task on which its methods' settings are searched, if that is another."""

    def bounds_of(self, metric: str) -> tuple[float, float]:
        """Infinite at an open end, where `bounds` has the largest number that JSON can hold."""
        low, high = self.bounds.get(metric, (-_LARGEST, _LARGEST))
        return (-math.inf if low == -_LARGEST else low), (math.inf if high == _LARGEST else high)

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(place.dataset.title for place in self.places))


@dataclass(frozen=True)
class Section:
    """One experiment."""

    name: str
    description: str
    seeds: int
    scorings: Sequence[Scoring]
    plots: Sequence[Plot]
    claims: Sequence[Claim]
    tie_margin: float = TIE_MARGIN
    nudge: Nudge | None = None

    def __post_init__(self) -> None:
        metrics = {p.id: scoring.metrics for scoring in self.scorings for p in scoring.places}
        if any(c.metric not in metrics.get(i, ()) for c in self.claims for i in c.cells):
            raise ValueError("a claim is about a cell that the experiment does not have")

    def seeds_of(self, place: CellLayout) -> int:
        return place.seeds or self.seeds


@dataclass(frozen=True)
class Layout:
    name: str
    sections: Sequence[Section]
    leaderboard: Leaderboard | None = None
    about: Mapping[str, str] = field(default_factory=dict)
    """By a method's label: what it is, in a sentence."""

    def __post_init__(self) -> None:
        counts = {section.name: len(section.claims) for section in self.sections}
        for nudge, claims in ((s.nudge, s.claims) for s in self.sections if s.nudge):
            if any(claim.index >= counts.get(nudge.experiment, 0) for claim in claims):
                raise ValueError("a nudge is of a claim that no experiment has")

    @property
    def experiments(self) -> list[Section]:
        """Without the nudges, which have no tables."""
        return [section for section in self.sections if not section.nudge]

    @property
    def cells(self) -> set[str]:
        return {p.id for e in self.sections for scoring in e.scorings for p in scoring.places}


def layout_of(suite: Suite) -> Layout:
    methods = {cell.method for experiment in suite.experiments for cell in experiment.cells}
    about = {each.label: summary_line(type(each.plugin)) for each in methods if each.candidates}
    sections = list(map(_section, suite.experiments))
    return Layout(suite.name, sections, suite.leaderboard, dict(sorted(about.items())))


def _finite(low: float, high: float) -> tuple[float, float]:
    """JSON has no infinity."""
    return max(float(low), -_LARGEST), min(float(high), _LARGEST)


def _section(experiment: Experiment) -> Section:
    @cache
    def name(entry: Entry[Any]) -> Name:
        return Name.of(entry.label, entry.variant_text, entry.variant)

    budget = cache(budget_of)

    @cache
    def last_checkpoint(entry: Entry[Method]) -> int | None:
        lengths = {epochs_of(candidate) or 0 for candidate in entry.candidates}
        return max(lengths) if len(lengths) > 1 else None

    def place(cell: Cell) -> CellLayout:
        figures = {m: experiment.published.get((cell.id, m)) for m in cell.task.plugin.metrics}
        return CellLayout(
            cell.id,
            name(cell.dataset),
            name(cell.method),
            cell.role,
            budget(cell.method)[0],
            len(cell.method.candidates),
            {metric: figure for metric, figure in figures.items() if figure},
            cell.most_seeds and experiment.seeds_of(cell),
            last_checkpoint(cell.method),
        )

    scorings = []
    for cells in grouped(experiment.cells, lambda cell: cell.task.title).values():
        task, places = cells[0].task.plugin, list(map(place, cells))
        metrics = dict(task.metrics)
        scorings.append(
            Scoring(
                name(cells[0].task),
                criterion_of(cells[0].task),
                metrics,
                task.optional_metrics,
                places,
                {m: _finite(*ends) for m, ends in task.metric_bounds.items() if m in metrics},
                next((cell.selector.title for cell in cells if cell.selector), ""),
            )
        )
    e = experiment
    return Section(
        e.name, e.description, e.seeds, scorings, e.plots, e.claims, e.tie_margin, e.nudge
    )
