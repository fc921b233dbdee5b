"""The layout of the tables, as plain text that each format then escapes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._results.summary import Summaries, Summary
from .._suite.model import Cell, Experiment

LEGEND = (
    "Test scores: mean ± standard deviation over seeds. Controls learn nothing, and references "
    "use no embedding. Supervised methods learn from each split's training and validation labels. "
    "[n=k]: k seeds, not the experiment's number. [stale]: made with code, data or settings that "
    "have changed since."
)


@dataclass(frozen=True)
class Table:
    """One metric of one task: a row per method, a column per dataset."""

    title: str
    primary: bool
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str]


def tables_of(experiment: Experiment, summaries: Summaries) -> list[Table]:
    return [
        _table(experiment, cells, metric, summaries)
        for cells in experiment.by_task().values()
        for metric in cells[0].task.plugin.metrics
        if _applies(metric, cells, summaries)
    ]


def _applies(metric: str, cells: Sequence[Cell], summaries: Summaries) -> bool:
    found = (summaries.get((cell.id, metric)) for cell in cells)
    return metric not in cells[0].task.plugin.optional_metrics or any(s and s.values for s in found)


def _table(
    experiment: Experiment, cells: Sequence[Cell], metric: str, summaries: Summaries
) -> Table:
    figures = {c: f for c in cells if (f := experiment.published.get((c.id, metric)))}
    compared = {cell.dataset.title for cell in figures}
    header = ["method"]
    for dataset in dict.fromkeys(cell.dataset.title for cell in cells):
        header += [dataset, "published"] if dataset in compared else [dataset]

    rows: dict[str, list[str]] = {}
    sources: dict[str, list[str]] = {}
    setbacks: dict[str, list[str]] = {}
    for cell in cells:
        name = cell.method.title + ("" if cell.role == "method" else f" ({cell.role})")
        summary, figure = summaries.get((cell.id, metric)), figures.get(cell)
        row = rows.setdefault(cell.method.title, [name])
        has_run = (cell.id, cell.task.plugin.primary) in summaries
        row.append(_ours(summary, experiment.seeds) if summary else "" if has_run else "not run")
        if cell.dataset.title in compared:
            row.append(_number(figure.value, figure.deviation) if figure else "")
        if figure:
            sources.setdefault(figure.source, []).append(cell.method.title)
        for setback in summary.setbacks[:1] if summary else []:
            cause = f"{setback['status']}: {setback['reason']}"
            setbacks.setdefault(cause, []).append(f"{cell.method.title} on {cell.dataset.title}")

    notes = [f"Published, for {_listed(names)}: {source}" for source, names in sources.items()]
    notes += [f"{_listed(places)}: {cause}" for cause, places in setbacks.items()]
    task = cells[0].task
    title = f"{task.title}: {metric}"
    return Table(title, metric == task.plugin.primary, header, list(rows.values()), notes)


def _ours(summary: Summary, seeds: int) -> str:
    count = len(summary.rows)
    if summary.mean is None:
        setbacks = summary.setbacks
        share = f" ({len(setbacks)} of {count} seeds)" if len(setbacks) < count else ""
        text = setbacks[0]["status"] + share
    else:
        text = _number(summary.mean, summary.std) + (f" [n={count}]" if count != seeds else "")
    return text + (" [stale]" if summary.stale else "")


def _number(value: float, deviation: float | None) -> str:
    return f"{value:z.3f}" + ("" if deviation is None else f" ± {deviation:.3f}")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
