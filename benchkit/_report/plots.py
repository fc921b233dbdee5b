"""A metric against a swept parameter."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._files import replacing
from .._results.summary import Summaries, Summary
from .._suite.model import Cell, Experiment, Plot

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = "osD^vP"
_PANELS_IN_A_ROW = 3

_Lines = dict[tuple[str, str], dict[Any, Summary]]
"""By dataset and method, then by x; a row that x does not apply to has the one key None."""


def draw(plot: Plot, experiment: Experiment, summaries: Summaries, path: Path) -> bool:
    """Return whether there was anything to draw."""
    panels: dict[Any, _Lines] = {}
    for cell in experiment.cells:
        summary = summaries.get((cell.id, plot.metric))
        if cell.task.label == plot.task and summary and summary.mean is not None:
            swept = {**cell.dataset.variant, **cell.task.variant, **cell.method.variant}
            lines = panels.setdefault(_position(swept, plot.panels), {})
            lines.setdefault(_line_of(cell, plot), {})[_position(swept, plot.x)] = summary
    if not panels:
        return False
    if len(panels) > 1:  # rows that the panels' parameter does not apply to belong in each
        shared = panels.pop(None, {})
        panels = {value: lines | shared for value, lines in panels.items()}

    columns = min(len(panels), _PANELS_IN_A_ROW)
    rows = -(-len(panels) // columns)
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure((max(7, 4 * columns), 3.4 * rows + 1), layout="constrained")
        legend: dict[str, Any] = {}
        for index, (value, lines) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, index, xlabel=plot.x, ylabel=plot.metric)
            axes.set_title("" if value is None else f"{plot.panels} = {value}")
            legend |= _draw_panel(axes, lines)
        figure.suptitle(f"{experiment.name}: {plot.task}, mean ± deviation over seeds")
        figure.legend([*legend.values()], [*legend], loc="outside lower center", ncols=columns)
        with replacing(path) as temporary:
            figure.savefig(temporary, dpi=120, metadata={"Software": None})
    return True


def _position(swept: dict[str, Any], name: str | None) -> Any:
    if name not in swept:
        return None
    return swept[name] if type(swept[name]) in (int, float) else str(swept[name])


def _line_of(cell: Cell, plot: Plot) -> tuple[str, str]:
    dataset, task, method = (
        replace(e, variant={k: v for k, v in e.variant.items() if k not in (plot.x, plot.panels)})
        for e in (cell.dataset, cell.task, cell.method)
    )
    return ", ".join(filter(None, [dataset.title, task.variant_text])), method.title


def _draw_panel(axes: Axes, lines: _Lines) -> dict[str, Any]:
    datasets, methods = (list(dict.fromkeys(names)) for names in zip(*lines, strict=True))
    ticks = list(dict.fromkeys(x for points in lines.values() for x in points if x is not None))
    numeric = all(not isinstance(x, str) for x in ticks)
    handles: dict[str, Any] = {}
    for (dataset, method), points in lines.items():
        shade = datasets.index(dataset) if len(datasets) > 1 else methods.index(method)
        colour, name = COLOURS[shade % len(COLOURS)], f"{method} on {dataset}"
        if None in points:
            handles[name] = axes.axhline(points[None].mean or 0, color=colour, linestyle="--")
            continue
        xs = sorted(points) if numeric else list(points)
        handles[name] = axes.errorbar(
            xs if numeric else list(map(str, xs)),
            [points[x].mean or 0 for x in xs],
            [points[x].std or 0 for x in xs],
            color=colour,
            marker=MARKERS[methods.index(method) % len(MARKERS)],
            capsize=2,
        )
    if numeric and ticks:
        if min(ticks) > 0 and max(ticks) >= 10 * min(ticks):
            axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{x:g}" for x in ticks])
        axes.minorticks_off()
    axes.grid(alpha=0.25)
    return handles
