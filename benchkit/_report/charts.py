"""Which figures a report has, and what each shows."""

from collections.abc import Iterator
from typing import Any

from .._results.attachments import points_in
from .._results.layout import Scoring, Section
from .._results.standings import MeanRanks, alike_groups
from .._results.store import Store
from .._results.summary import Summaries
from .chart import MOST_METHODS, MOST_PANELS, Chart, with_error_bar
from .content import ExperimentReport, Report
from .labels import axis_title
from .sweeps import sweep_charts
from .tables import ranking_text

_MOST_DATASETS, _MOST_TASKS = 6, 6
_MOST_ROWS = 100  # of a figure that gives each a line of its own


def charts_of(part: ExperimentReport, summaries: Summaries, store: Store) -> Iterator[Chart]:
    section = part.section
    for plot in section.plots:
        yield from sweep_charts(section, plot, summaries)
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
                point = place.method.title, with_error_bar(summary), costs
                datasets.setdefault(place.dataset.title, []).append(point)
    methods = [*dict.fromkeys(point[0] for points in datasets.values() for point in points)]
    if 0 < len(methods) <= MOST_METHODS:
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
        data = {"panels": [*panels.items()][:MOST_PANELS], "datasets": datasets}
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
            "points", [section.name, "embeddings"], caption, {"panels": panels[:MOST_PANELS]}
        )


def _kept_points(part: ExperimentReport, store: Store) -> Iterator[Chart]:
    sheets: dict[tuple[str, str], list[tuple[Any, ...]]] = {}
    for (method, dataset, task), paths in part.files.items():
        for name, file in paths.items():
            panels = sheets.setdefault((task, name), [])
            if len(panels) < MOST_PANELS and (rows := points_in(store.directory / file)):
                columns = ([row[column] for row in rows] for column in ("x", "y", "label"))
                panels.append((f"{method} on {dataset}", *columns))
    for (task, name), panels in sheets.items():
        if panels:
            words, caption = [part.section.name, task, name], f"{task}: {name} at seed 0."
            yield Chart("points", words, caption, {"panels": panels}, in_markdown=True)
