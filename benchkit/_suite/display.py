"""An experiment's `published` and `plots`: what the report shows besides the scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from pydantic import Field, NonNegativeFloat

from .document import Node
from .model import COSTS, SIZES, Cell, Plot, Published

Fraction = Annotated[float, Field(ge=-1, le=1)]


def read_published(node: Node, cells: Sequence[Cell]) -> dict[tuple[str, str], Published]:
    figures = {}
    for item in node.items("published"):
        keys = ["source", "task", "metric", "values"]
        given = item.mapping(keys, "a published table", required=keys)
        table, metric = task_and_metric(item, given, cells, "a published table")
        for method, row in given["values"].pairs("values"):
            for dataset, value in row.pairs("a row of values"):
                figure = _read_figure(value, given["source"].text("source"))
                for cell in named(named(table, "method", method), "dataset", dataset):
                    if (cell.id, metric) in figures:
                        value.fail("this cell already has a published figure")
                    figures[cell.id, metric] = figure
    return figures


def read_plots(node: Node, cells: Sequence[Cell]) -> list[Plot]:
    plots = []
    for item in node.items("plots"):
        keys = ["x", "metric", "panels", "task", "x_label", "y_label"]
        given = item.mapping(keys, "a plot", required=["x"])
        shown, metric = task_and_metric(item, given, cells, "a plot", also=COSTS)
        swept = [name for cell in shown for name in cell.swept]
        x = given["x"].one_of([*swept, *SIZES], "swept parameter")
        others = [name for name in swept if name != x]
        panels = given["panels"].one_of(others, "swept parameter") if "panels" in given else None
        labels = (given[key].text(key) if key in given else "" for key in keys[-2:])
        plots.append(Plot(shown[0].task.label, metric, x, panels, *labels))
    return plots


def task_and_metric(
    item: Node,
    given: Mapping[str, Node],
    cells: Sequence[Cell],
    what: str,
    also: Iterable[str] = (),
) -> tuple[Sequence[Cell], str]:
    """The cells of the task given, or of the only one; the metric given, or the primary one."""
    own = named(cells, "task", given["task"]) if "task" in given else cells
    task = own[0].task
    if any(cell.task.label != task.label for cell in own):
        item.fail(f"the experiment has several tasks, so {what} needs 'task'")
    if "metric" in given:
        return own, given["metric"].one_of([*task.plugin.metrics, *also], "metric")
    return own, task.plugin.primary


def named(cells: Sequence[Cell], kind: str, node: Node) -> list[Cell]:
    """The cells whose dataset, method or task has this title, or else this label."""
    entries = [getattr(cell, kind) for cell in cells]
    name = node.one_of([n for entry in entries for n in (entry.label, entry.title)], kind)
    titled = [cell for cell in cells if getattr(cell, kind).title == name]
    return titled or [cell for cell in cells if getattr(cell, kind).label == name]


def any_named(cells: Sequence[Cell], kind: str, names: Node) -> list[Cell]:
    return list(
        dict.fromkeys(c for name in names.items(f"{kind}s") for c in named(cells, kind, name))
    )


def _read_figure(node: Node, source: str) -> Published:
    value, *deviation = node.items("a published figure")
    if len(deviation) > 1:
        node.fail("a published figure is a value, or [value, deviation]")
    return Published(
        value.typed(Fraction, "a published figure, which is a fraction,"),
        deviation[0].typed(NonNegativeFloat, "a deviation") if deviation else None,
        source,
    )
