"""What each figure shows, as plain data. Nothing here draws."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any

from .._results.attachments import points_in
from .._results.layout import CellLayout, Name, Scoring, Section
from .._results.standings import MeanRanks, alike_groups
from .._results.store import Store
from .._results.summary import Summaries, Summary, summary_of
from .._suite.model import SIZES, Plot, title_of, variant_text
from .content import ExperimentReport, Report
from .labels import axis_title
from .tables import listed_briefly, ranking_text

# More would be unreadable; the tables and files have the rest.
_MOST_PANELS, _MOST_DATASETS, _MOST_METHODS, _MOST_TASKS = 24, 6, 30, 6
_MOST_ROWS = 100  # of a figure that gives each a line of its own
_FAR = 0.6


@dataclass(frozen=True)
class Chart:
    kind: str
    """The function of `drawing` that takes `data` as its keywords."""
    words: Sequence[str]
    """For its files' names."""
    caption: str
    data: Mapping[str, Any]
    in_markdown: bool = False


def charts_of(part: ExperimentReport, summaries: Summaries, store: Store) -> Iterator[Chart]:
    section = part.section
    for plot in section.plots:
        yield from _sweep(section, plot, summaries)
    yield from _ranks(part)
    for scoring in section.scorings[:_MOST_TASKS]:
        yield from _costs(section, scoring, summaries)
    yield from _curves(section, store)
    yield from _embeddings(section, store)
    yield from _kept_points(part, store)


def leaderboard_charts(report: Report) -> Iterator[Chart]:
    points = report.leaderboard.points if report.leaderboard else []
    if 1 < len(points) <= _MOST_ROWS:
        caption = "The overall score, with its 95% interval, and the seconds of one seed's search."
        yield Chart("leaderboard", ["leaderboard"], caption, {"points": points}, in_markdown=True)


def _score(summary: Summary) -> tuple[float, float, float]:
    """The mean, and how far its interval reaches below and above it."""
    mean = summary.mean or 0.0
    low, high = summary.interval or (mean, mean)
    return mean, max(mean - low, 0), max(high - mean, 0)


def _sweep(section: Section, plot: Plot, summaries: Summaries) -> Iterator[Chart]:
    def rest(name: Name) -> str:
        return variant_text(
            {k: v for k, v in name.variant.items() if k not in (plot.x, plot.panels)}
        )

    scorings = [s for s in section.scorings if s.task.label == plot.task]
    found = [
        (scoring, place, summary)
        for scoring in scorings
        for place in scoring.places
        if (summary := summary_of(summaries, scoring, place, plot.metric)) and summary.values
    ]
    by_size = plot.x in SIZES and not any(plot.x in _swept(s, place) for s, place, _ in found)
    sizes = _sizes(found, plot.x) if by_size else {}
    panels: dict[str, dict[tuple[str, str], dict[Any, Any]]] = {}
    for scoring, place, summary in found:
        swept = _swept(scoring, place)
        if by_size and place.dataset.title not in sizes:
            continue
        x: Any
        if by_size:  # the datasets lie along the axis
            x, on = sizes[place.dataset.title], rest(scoring.task)
        else:
            dataset = [title_of(place.dataset.label, rest(place.dataset)), rest(scoring.task)]
            x, on = swept.get(plot.x), ", ".join(filter(None, dataset))
        if plot.panels:
            value = swept.get(plot.panels)
            title = "" if value is None else f"{plot.panels} = {value}"
        else:
            title, on = on, ""
        method = title_of(place.method.label, rest(place.method))
        if x in panels.setdefault(title, {}).setdefault((on, method), {}):  # two of one size
            on = ", ".join(filter(None, [on, place.dataset.title]))
        panels[title].setdefault((on, method), {})[x] = _score(summary)
    shared = panels.pop("", {}) if len(panels) > 1 else {}  # rows that belong in every panel
    shown, hidden = [], []
    for title, own in islice(panels.items(), _MOST_PANELS):
        lines = own | shared
        hidden += (far := _far_behind(lines, scorings[0].metrics.get(plot.metric, "")))
        kept = [(*line, [*at.items()]) for line, at in lines.items() if line not in far]
        shown.append((title, kept[:_MOST_METHODS]))
    caption = f"{plot.task}: {plot.metric} by {plot.x}, with 95% intervals."
    if hidden:
        caption += f" Too far behind to show: {listed_briefly(method for _, method in hidden)}."
    if by_size and (
        unknown := [p.dataset.title for _, p, _ in found if p.dataset.title not in sizes]
    ):
        caption += f" No row has the size of {listed_briefly(unknown)}."
    if shown:
        data = {
            "panels": shown,
            "x": plot.x_label or axis_title(plot.x),
            "y": plot.y_label or axis_title(plot.metric),
            "is_cost": plot.metric not in scorings[0].metrics,
        }
        yield Chart("sweep", [section.name, plot.metric, "by", plot.x], caption, data, True)


def _swept(scoring: Scoring, place: CellLayout) -> dict[str, Any]:
    return {**place.dataset.variant, **scoring.task.variant, **place.method.variant}


def _sizes(found: Sequence[tuple[Scoring, CellLayout, Summary]], column: str) -> dict[str, float]:
    """By dataset. One that is drawn anew for each seed has the median of its sizes."""
    sizes: dict[str, list[int]] = {}
    for _, place, summary in found:
        for row in (row for row in summary.rows if row[column]):
            sizes.setdefault(place.dataset.title, []).append(int(row[column]))
    return {dataset: median(own) for dataset, own in sizes.items()}


def _far_behind(lines: Mapping[Any, Mapping[Any, Any]], better: str) -> list[Any]:
    """A level line far worse than the curves, as the largest class often is, would flatten them."""
    swept = [mean for at in lines.values() if None not in at for mean, *_ in at.values()]
    levels = {line: at[None][0] for line, at in lines.items() if None in at and swept}
    if better == "min":
        return [line for line, level in levels.items() if 0 < max(swept) < _FAR * level]
    return [line for line, level in levels.items() if better and 0 < level < _FAR * min(swept)]


def _ranks(part: ExperimentReport) -> Iterator[Chart]:
    for table in [table for table in part.tables if table.primary][:_MOST_TASKS]:
        for ranking in table.rankings:
            if len(ranking.ranks) <= _MOST_ROWS:
                yield Chart(
                    "ranks",
                    [part.section.name, table.title, "ranks"],
                    f"{table.title}. {ranking_text(ranking)} A bar joins those that it cannot.",
                    _by_nemenyi(ranking),
                )


def _by_nemenyi(ranking: MeanRanks) -> dict[str, Any]:
    ranks = sorted(ranking.ranks.items(), key=lambda pair: pair[1])
    critical = ranking.critical_difference
    groups = alike_groups(len(ranks), lambda a, b: ranks[b][1] - ranks[a][1] > critical)
    return {"ranks": ranks, "groups": groups, "test": "Nemenyi's test"}


def _costs(section: Section, scoring: Scoring, summaries: Summaries) -> Iterator[Chart]:
    datasets: dict[str, list[tuple[Any, ...]]] = {}
    for place in scoring.places:
        if (summary := summaries.get((place.id, scoring.primary))) and summary.values:
            costs = [summary.cost("fit_seconds"), summary.cost("peak_memory_mb")]
            if None not in costs:
                point = place.method.title, _score(summary), costs
                datasets.setdefault(place.dataset.title, []).append(point)
    methods = [*dict.fromkeys(point[0] for points in datasets.values() for point in points)]
    if 0 < len(methods) <= _MOST_METHODS:
        yield Chart(
            "costs",
            [section.name, scoring.task.title, "costs"],
            f"{scoring.task.title}: {scoring.primary}, with its 95% interval, against the median "
            "time and peak memory of the chosen fit. In rows stored in format 2, the memory is "
            "that of the whole worker, with its libraries.",
            {
                "datasets": [*datasets.items()][:_MOST_DATASETS],
                "methods": methods,
                "y": axis_title(scoring.primary),
            },
        )


def _at_seed_0(section: Section, store: Store, table: str) -> dict[tuple[str, str], Any]:
    """That table of the first record to have any of it, by method and dataset."""
    found: dict[tuple[str, str], Any] = {}
    for place in (place for scoring in section.scorings for place in scoring.places):
        if (record := store.records.get((place.id, 0))) and (rows := record.rows(table)):
            found.setdefault((place.method.title, place.dataset.title), rows)
    return found


def _curves(section: Section, store: Store) -> Iterator[Chart]:
    found = _at_seed_0(section, store, "curves")
    datasets = [*dict.fromkeys(dataset for _, dataset in found)][:_MOST_DATASETS]
    panels: dict[str, dict[str, Any]] = {}
    for (method, dataset), rows in found.items():
        rows = [row for row in rows if row["name"] == "loss"]
        if dataset in datasets and len(rows) > 1:
            curve = [(float(row["step"] or 0), float(row["value"] or "nan")) for row in rows]
            panels.setdefault(method, {})[dataset] = curve
    if panels:
        data = {"panels": [*panels.items()][:_MOST_PANELS], "datasets": datasets}
        yield Chart("curves", [section.name, "curves"], "Training loss at seed 0.", data)


def _embeddings(section: Section, store: Store) -> Iterator[Chart]:
    found = _at_seed_0(section, store, "pictures")
    for dataset in [dataset for _, dataset in found][:1]:
        panels = [
            (method, *(rows[0][column].split() for column in ("x", "y", "class")))
            for (method, on), rows in found.items()
            if on == dataset
        ]
        caption = (
            f"{len(panels[0][1])} nodes of {dataset} at seed 0, by class: the first two principal "
            "components of each embedding's unit rows."
        )
        yield Chart(
            "points", [section.name, "embeddings"], caption, {"panels": panels[:_MOST_PANELS]}
        )


def _kept_points(part: ExperimentReport, store: Store) -> Iterator[Chart]:
    sheets: dict[tuple[str, str], list[tuple[Any, ...]]] = {}
    for (method, dataset, task), paths in part.files.items():
        for name, file in paths.items():
            panels = sheets.setdefault((task, name), [])
            if len(panels) < _MOST_PANELS and (rows := points_in(store.directory / file)):
                columns = ([row[column] for row in rows] for column in ("x", "y", "label"))
                panels.append((f"{method} on {dataset}", *columns))
    for (task, name), panels in sheets.items():
        if panels:
            words, caption = [part.section.name, task, name], f"{task}: {name} at seed 0."
            yield Chart("points", words, caption, {"panels": panels}, in_markdown=True)
