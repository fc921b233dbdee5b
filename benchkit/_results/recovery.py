"""A layout for a folder that has none, from its rows and its runs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from .._plugins.registry import Registry
from .._suite.model import Plot, Published
from .._util.csvfile import Row
from .._util.names import grouped
from .layout import CellLayout, Layout, Name, Scoring, Section
from .origins import Origins
from .records import title_in


@cache
def installed_tasks() -> Mapping[str, Any]:
    """For what a folder may not say: a task's primary metric, or which way is better."""
    return Registry().classes["task"]


def directions_of(task: str) -> Mapping[str, str]:
    """Of an installed task's metrics, at its default parameters."""
    with suppress(KeyError, TypeError):
        return dict(installed_tasks()[task]().metrics)
    metrics = getattr(installed_tasks().get(task), "metrics", {})
    return metrics if isinstance(metrics, Mapping) else {}


def recover_layout(rows: Sequence[Row], runs: Sequence[Mapping[str, Any]], name: str) -> Layout:
    """It has the cells that were run, as their runs describe them."""
    described = {e["name"]: e for run in runs for e in run["suite"]["experiments"]}
    origins, sections = Origins(runs), []
    for title, own in grouped(rows, lambda row: row["experiment"]).items():
        experiment = described.get(title, {})
        figures: dict[str, dict[str, Published]] = {}
        for f in experiment.get("published", ()):
            figure = Published(f["value"], f["deviation"], f["source"])
            figures.setdefault(f["cell"], {})[f["metric"]] = figure
        tasks = grouped(own, lambda row: title_in(row, "task")).values()
        sections.append(
            Section(
                title,
                experiment.get("description", ""),
                len({row["seed"] for row in own}),
                [_scoring(task, origins, figures) for task in tasks],
                [Plot(**plot) for plot in experiment.get("plots", ())],
                claims=[],
            )
        )
    return Layout(runs[-1]["suite"]["name"] if runs else name, sections)


def _scoring(
    rows: Sequence[Row], origins: Origins, figures: Mapping[str, Mapping[str, Published]]
) -> Scoring:
    def name(row: Row, kind: str) -> Name:
        variant = origins.entry(row, kind).get("variant", {})
        return Name.of(row[kind], row[f"{kind}_variant"], variant)

    def place(row: Row) -> CellLayout:
        candidates = origins.entry(row, "method").get("candidates", ())
        trials = len({repr({**candidate, "epochs": None}) for candidate in candidates})
        names, published = (name(row, "dataset"), name(row, "method")), figures.get(row["cell"], {})
        return CellLayout(row["cell"], *names, row["role"], trials, len(candidates), published)

    task = installed_tasks().get(plugin := origins.entry(rows[0], "task").get("name", ""))
    known = directions_of(plugin)
    metrics = {row["metric"]: row["better"] or known.get(row["metric"], "") for row in rows}
    primary = task.primary if task and task.primary in metrics else rows[0]["metric"]
    places = [place(own[0]) for own in grouped(rows, lambda row: row["cell"]).values()]
    return Scoring(name(rows[0], "task"), primary, metrics, [*metrics.keys() - {primary}], places)
