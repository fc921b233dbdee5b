"""An experiment's `published` and `plots`: what the report shows besides the scores."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, NonNegativeFloat

from .document import Node
from .model import Cell, Figure, Plot

_Fraction = Annotated[float, Field(ge=-1, le=1)]


def read_published(node: Node, cells: Sequence[Cell]) -> dict[tuple[str, str], Figure]:
    figures = {}
    for item in node.items("published"):
        keys = ["source", "task", "metric", "values"]
        given = item.mapping(keys, "a published table", required=keys)
        table = _named(cells, "task", given["task"])
        metric = given["metric"].one_of(table[0].task.plugin.metrics, "metric")
        for method, row in given["values"].pairs("values"):
            for dataset, value in row.pairs("a row of values"):
                figure = _read_figure(value, given["source"].text("source"))
                for cell in _named(_named(table, "method", method), "dataset", dataset):
                    if (cell.id, metric) in figures:
                        value.fail("this cell already has a published figure")
                    figures[cell.id, metric] = figure
    return figures


def read_plots(node: Node, cells: Sequence[Cell]) -> list[Plot]:
    plots = []
    for item in node.items("plots"):
        given = item.mapping(["x", "metric", "panels", "task"], "a plot", required=["x"])
        shown = _named(cells, "task", given["task"]) if "task" in given else cells
        task = shown[0].task
        if any(cell.task.label != task.label for cell in shown):
            item.fail("the experiment has several tasks, so a plot needs 'task'")
        swept = [name for c in shown for e in (c.dataset, c.method, c.task) for name in e.variant]
        metric = task.plugin.primary
        if "metric" in given:
            metric = given["metric"].one_of(task.plugin.metrics, "metric")
        x = given["x"].one_of(swept, "swept parameter")
        others = [name for name in swept if name != x]
        panels = given["panels"].one_of(others, "swept parameter") if "panels" in given else None
        plots.append(Plot(task.label, metric, x, panels))
    return plots


def _named(cells: Sequence[Cell], kind: str, node: Node) -> list[Cell]:
    """The cells whose dataset, method or task has this title, or else this label."""
    entries = [getattr(cell, kind) for cell in cells]
    name = node.one_of([n for entry in entries for n in (entry.label, entry.title)], kind)
    titled = [cell for cell in cells if getattr(cell, kind).title == name]
    return titled or [cell for cell in cells if getattr(cell, kind).label == name]


def _read_figure(node: Node, source: str) -> Figure:
    value, *deviation = node.items("a published figure")
    if len(deviation) > 1:
        node.fail("a published figure is a value, or [value, deviation]")
    return Figure(
        value.typed(_Fraction, "a published figure, which is a fraction,"),
        deviation[0].typed(NonNegativeFloat, "a deviation") if deviation else None,
        source,
    )
