"""The cells that a user names, for a paper's table or diagram."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .._results.layout import CellLayout, Layout, Scoring, Section
from .._suite.model import COSTS
from .._util.names import match, only_named

Only = Mapping[str, Sequence[str]]
"""The names wanted under experiment, task, method and dataset, in order; none means all."""


@dataclass(frozen=True)
class ChosenCell:
    section: Section
    scoring: Scoring
    place: CellLayout

    def names(self, kind: str) -> list[str]:
        if kind == "experiment":
            return [self.section.name]
        name = self.scoring.task if kind == "task" else getattr(self.place, kind)
        return [name.label, name.title]

    def __str__(self) -> str:
        where = f"{self.place.method.title} on {self.place.dataset.title}"
        return f"{self.section.name}: {where}, {self.scoring.task.title}"


def chosen_cells(
    layout: Layout, only: Only, metric: str | None
) -> tuple[list[ChosenCell], str | None]:
    """Those that have the metric or cost, if one is named, and its own spelling."""
    scorings = ((e, scoring) for e in layout.experiments for scoring in e.scorings)
    every = [ChosenCell(e, scoring, place) for e, scoring in scorings for place in scoring.places]
    cells = only_named(every, only, ChosenCell.names)
    if not metric:
        return cells, None
    metric = match(metric, [*(m for cell in cells for m in cell.scoring.metrics), *COSTS], "metric")
    return [cell for cell in cells if metric in (*cell.scoring.metrics, *COSTS)], metric
