"""The chart of one of a suite's `plots`: a metric against a swept parameter, or a graph's size."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any

from .._results.layout import CellLayout, Name, Section
from .._results.summary import Summaries, Summary, summary_of
from .._suite.model import SIZES, Plot, title_of, variant_text
from .chart import MOST_METHODS, MOST_PANELS, Chart, with_error_bar
from .labels import axis_title
from .tables import listed_briefly

_FAR = 0.6

_Lines = dict[tuple[str, str], dict[Any, Any]]
"""The score at each x, by a line's setting and its method. A level line's only x is None."""


@dataclass(frozen=True)
class _Scored:
    task: Name
    place: CellLayout
    summary: Summary

    @property
    def swept(self) -> dict[str, Any]:
        return {**self.place.dataset.variant, **self.task.variant, **self.place.method.variant}


_Point = tuple[_Scored, Any, str]
"""A cell, its x, and the setting that its line is for."""


def sweep_charts(section: Section, plot: Plot, summaries: Summaries) -> Iterator[Chart]:
    scorings = [s for s in section.scorings if s.task.label == plot.task]
    cells = [
        _Scored(scoring.task, place, summary)
        for scoring in scorings
        for place in scoring.places
        if (summary := summary_of(summaries, scoring, place, plot.metric)) and summary.values
    ]
    if plot.x in SIZES and not any(plot.x in cell.swept for cell in cells):
        points, of_unknown_size = _by_size(cells, plot)
    else:
        points, of_unknown_size = _by_parameter(cells, plot), []
    shown, hidden = [], []
    for title, lines in islice(_panels(points, plot).items(), MOST_PANELS):
        hidden += (far := _far_behind(lines, scorings[0].metrics.get(plot.metric, "")))
        kept = [(*line, [*at.items()]) for line, at in lines.items() if line not in far]
        shown.append((title, kept[:MOST_METHODS]))
    caption = f"{plot.task}: {plot.metric} by {plot.x}, with 95% intervals."
    if hidden:
        caption += f" Too far behind to show: {listed_briefly(method for _, method in hidden)}."
    if of_unknown_size:
        caption += f" No row has the size of {listed_briefly(of_unknown_size)}."
    if shown:
        data = {
            "panels": shown,
            "x": plot.x_label or axis_title(plot.x),
            "y": plot.y_label or axis_title(plot.metric),
            "is_cost": plot.metric not in scorings[0].metrics,
        }
        yield Chart("sweep", [section.name, plot.metric, "by", plot.x], caption, data, True)


def _by_parameter(cells: Sequence[_Scored], plot: Plot) -> list[_Point]:
    points = []
    for cell in cells:
        dataset = title_of(cell.place.dataset.label, _unplotted(cell.place.dataset, plot))
        points.append((cell, cell.swept.get(plot.x), _joined(dataset, _unplotted(cell.task, plot))))
    return points


def _by_size(cells: Sequence[_Scored], plot: Plot) -> tuple[list[_Point], list[str]]:
    """And the datasets of unknown size. One that is drawn for each seed has its median size."""
    sizes: dict[str, list[int]] = {cell.place.dataset.title: [] for cell in cells}
    for cell in cells:
        sizes[cell.place.dataset.title] += (int(r[plot.x]) for r in cell.summary.rows if r[plot.x])
    medians = {dataset: median(own) for dataset, own in sizes.items() if own}
    points = [
        (cell, medians[cell.place.dataset.title], _unplotted(cell.task, plot))
        for cell in cells
        if cell.place.dataset.title in medians
    ]
    return points, [dataset for dataset in sizes if dataset not in medians]


def _panels(points: Iterable[_Point], plot: Plot) -> dict[str, _Lines]:
    panels: dict[str, _Lines] = {}
    for cell, x, setting in points:
        if plot.panels:
            value = cell.swept.get(plot.panels)
            title = "" if value is None else f"{plot.panels} = {value}"
        else:
            title, setting = setting, ""
        method = title_of(cell.place.method.label, _unplotted(cell.place.method, plot))
        lines = panels.setdefault(title, {})
        if x in lines.get((setting, method), {}):  # two datasets of one size
            setting = _joined(setting, cell.place.dataset.title)
        lines.setdefault((setting, method), {})[x] = with_error_bar(cell.summary)
    in_every_panel = panels.pop("", {}) if len(panels) > 1 else {}
    return {title: lines | in_every_panel for title, lines in panels.items()}


def _unplotted(name: Name, plot: Plot) -> str:
    return variant_text({k: v for k, v in name.variant.items() if k not in (plot.x, plot.panels)})


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _far_behind(lines: Mapping[Any, Mapping[Any, Any]], better: str) -> list[Any]:
    """A level line far worse than the curves, as the largest class often is, would flatten them."""
    swept = [mean for at in lines.values() if None not in at for mean, *_ in at.values()]
    levels = {line: at[None][0] for line, at in lines.items() if None in at and swept}
    if better == "min":
        return [line for line, level in levels.items() if 0 < max(swept) < _FAR * level]
    return [line for line, level in levels.items() if better and 0 < level < _FAR * min(swept)]
