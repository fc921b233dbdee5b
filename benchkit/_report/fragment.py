"""`report --latex`: chosen rows and datasets as a tabular, to `\\input` into a paper."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .._claims.verdicts import lack_of
from .._results.layout import Layout, Name
from .._results.summary import Summaries, Summary, summary_of
from .._results.terms import COMPETING
from .._suite.model import COSTS
from .._util.errors import InputError
from .._util.names import fold, grouped, match
from .chosen_cells import ChosenCell, Only, chosen_cells
from .labels import axis_title
from .latex import escape, tabular

_Column = tuple[str, str]
"""The titles of a dataset and of a task. A table has several tasks only if one is swept."""
_At = tuple[str, _Column]


@dataclass(frozen=True)
class Fragment:
    summaries: Summaries
    only: Only
    metric: str | None
    labels: Mapping[str, str]
    """LaTeX to print in place of a name."""
    with_published: bool
    warn: Callable[[str], None]

    def render(self, layout: Layout) -> str:
        cells, metric = chosen_cells(layout, self.only, self.metric)
        titles = [name.title for c in cells for name in (c.place.method, c.place.dataset)]
        labels = {match(name, titles, "row or dataset"): tex for name, tex in self.labels.items()}
        tables = grouped(
            cells, lambda c: (c.section.name, c.scoring.task.label, metric or c.scoring.primary)
        )
        blocks = (self._table(own, measure, labels) for (*_, measure), own in tables.items())
        if not (text := "\n\n".join(filter(None, blocks))):
            raise InputError("none of these cells has a valid score")
        return text + "\n"

    def _table(self, cells: Sequence[ChosenCell], metric: str, labels: Mapping[str, str]) -> str:
        if not (scored := dict(self._scored(cells, metric))):
            return ""
        better = cells[0].scoring.metrics.get(metric, "min")
        in_percent = better != "min" and all(abs(x) <= 1 for s in scored.values() for x in s.values)
        factor, digits = (100, 1) if in_percent else (1, 3)
        if metric in COSTS:
            digits = 2 if metric.endswith("seconds") else 0
        means = {at: round(factor * (s.mean or 0), digits) for at, s in scored.items()}
        competing = {cell.place.method.title for cell in cells if cell.place.role in COMPETING}
        breaches = {method: s.breach for (method, _), s in scored.items() if s.breach}
        competing -= breaches.keys()
        published = {_at(c): c.place.published.get(metric) for c in cells if self.with_published}
        compared = {column for (_, column), figure in published.items() if figure}

        def number(value: float) -> str:
            return f"{value:z.{digits}f}".replace("-", "$-$")

        def with_spread(text: str, spread: float | None) -> str:
            return text if spread is None else rf"{text} $\pm$ {number(factor * spread)}"

        def entries(method: str, column: _Column) -> Iterator[str]:
            if (at := (method, column)) in scored:
                text = number(means[at])
                rivals = {x for (m, c), x in means.items() if c == column and m in competing}
                if better and method in competing and len(competing) > 1:
                    place = sorted(rivals, reverse=better == "max").index(means[at])
                    text = [rf"\textbf{{{text}}}", rf"\underline{{{text}}}", text][min(place, 2)]
                yield with_spread(text, scored[at].std)
            else:
                yield "--"
            if figure := published.get(at):
                yield with_spread(number(factor * figure.value), figure.deviation)
            elif column in compared:
                yield "--"

        methods, datasets, tasks = (self._in_order(cells, k) for k in ("method", "dataset", "task"))
        present = {_at(cell)[1] for cell in cells}
        columns = [(d, task) for d in datasets for task in tasks if (d, task) in present]
        shown = {name: labels.get(name, escape(name)) for name in (*methods, *datasets)}
        for method, breach in breaches.items():
            self.warn(f"{method} breaks the leaderboard's terms: {breach}")
            shown[method] += f" ({escape(breach)})"
        corner, values = _swept_values([cell.scoring.task for cell in cells])
        heads = [
            (shown[dataset], head)
            for dataset, task in columns
            for head in [values.get(task, shown[dataset]), "Published"][
                : 1 + ((dataset, task) in compared)
            ]
        ]
        lines = [[corner, *(head for _, head in heads)]]
        lines += [
            [shown[m], *(x for column in columns for x in entries(m, column))] for m in methods
        ]
        task = cells[0].scoring.task
        comment = (
            f"{cells[0].section.name}, {task.label if values else task.title}: {metric}"
            f"{', in percent' if in_percent else ''}, as mean and standard deviation over "
            "seeds. The best mean is bold and the second underlined. Needs booktabs."
        )
        above = [dataset for dataset, _ in heads] if values else []
        return f"% {' '.join(comment.split())}\n{tabular(lines, above)}"

    def _scored(self, cells: Sequence[ChosenCell], metric: str) -> Iterator[tuple[_At, Summary]]:
        for cell in cells:
            summary = summary_of(self.summaries, cell.scoring, cell.place, metric)
            if summary is None or lack_of(summary):
                is_run = (cell.place.id, cell.scoring.primary) in self.summaries
                self.warn(
                    f"{cell}: {f'no {metric}' if is_run and not summary else lack_of(summary)}"
                )
                continue
            if len(summary.values) < (seeds := cell.section.seeds_of(cell.place)):
                self.warn(f"{cell}: {len(summary.values)} of {seeds} seeds")
            yield _at(cell), summary

    def _in_order(self, cells: Sequence[ChosenCell], kind: str) -> list[str]:
        """As they were asked for, or else as the suite has them."""
        asked = list(map(fold, self.only[kind]))

        def position(cell: ChosenCell) -> int:
            names = list(map(fold, cell.names(kind)))
            return next((i for i, name in enumerate(asked) if name in names), 0)

        return list(dict.fromkeys(cell.names(kind)[-1] for cell in sorted(cells, key=position)))


def _at(cell: ChosenCell) -> _At:
    return cell.place.method.title, (cell.place.dataset.title, cell.scoring.task.title)


def _swept_values(tasks: Sequence[Name]) -> tuple[str, dict[str, str]]:
    """The head of the first column and, if the task is swept, that of each variant's column."""
    variants = {task.title: task.variant for task in tasks}
    if len(variants) == 1:
        return "Method", {}
    names = list(dict.fromkeys(name for variant in variants.values() for name in variant))
    heads = {
        title: ", ".join(
            f"{x:g}" if isinstance(x := own.get(name, "--"), float) else str(x) for name in names
        )
        for title, own in variants.items()
    }
    return escape(", ".join(map(axis_title, names))), {t: escape(h) for t, h in heads.items()}
