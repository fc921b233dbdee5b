"""`report --ranks`: chosen rows over several graphs, by Wilcoxon's test with Holm's correction.

This is the procedure of Benavoli, Corani and Mangili (2016). A graph is the unit, and gives each
row one number, its mean over the seeds.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._claims.verdicts import lack_of
from .._results.layout import Layout
from .._results.standings import alike_groups
from .._results.statistics import LEVEL, fewest_graphs, mean_ranks, wilcoxon_holm
from .._results.summary import Summaries, summary_of
from .._results.terms import COMPETING
from .._util.errors import InputError
from .._util.names import grouped
from ..task import sign_of
from .chosen_cells import ChosenCell, Only, chosen_cells
from .markdown import table
from .tables import listed_briefly


@dataclass(frozen=True)
class Significance:
    graphs: Sequence[str]
    ranks: Mapping[str, float]
    """Best first."""
    scores: Sequence[Sequence[float]]
    """For each of those rows, on each graph. More is better."""
    p: Mapping[tuple[int, int], float]

    @classmethod
    def of(
        cls,
        layout: Layout,
        summaries: Summaries,
        only: Only,
        metric: str | None,
        warn: Callable[[str], None],
    ) -> "Significance":
        cells, metric = chosen_cells(layout, only, metric)
        cells = [cell for cell in cells if only["method"] or cell.place.role in COMPETING]
        _check_one_score_a_graph(cells)
        scores: dict[str, dict[str, float]] = {cell.place.method.title: {} for cell in cells}
        for cell in cells:
            measure = metric or cell.scoring.primary
            summary = summary_of(summaries, cell.scoring, cell.place, measure)
            if summary and summary.mean is not None and not (lack_of(summary) or summary.breach):
                sign = sign_of(cell.scoring.metrics.get(measure, "min"))
                scores[cell.place.method.title][cell.place.dataset.title] = sign * summary.mean
        graphs = list(dict.fromkeys(graph for own in scores.values() for graph in own))
        for method in [method for method, own in scores.items() if len(own) < len(graphs)]:
            lacking = listed_briefly(graph for graph in graphs if graph not in scores[method])
            warn(f"{method} is left out, for lack of a valid score on {lacking}")
            del scores[method]
        if len(scores) < 2 or len(graphs) < 2:
            raise InputError("--ranks needs two rows that have scores on the same two graphs")
        rows = {method: [own[graph] for graph in graphs] for method, own in scores.items()}
        ranked = zip(rows, mean_ranks([*rows.values()]), strict=True)
        ranks = dict(sorted(ranked, key=lambda pair: pair[1]))
        ordered = [rows[method] for method in ranks]
        if len(graphs) < (needed := fewest_graphs(len(ranks))):
            warn(
                f"with {len(ranks)} rows, the test needs {needed} graphs to tell any two apart, "
                f"and there are {len(graphs)}: name fewer rows with --method, or add graphs"
            )
        return cls(graphs, ranks, ordered, wilcoxon_holm(ordered))

    @property
    def diagram(self) -> dict[str, Any]:
        """For `drawing`."""
        groups = alike_groups(len(self.ranks), lambda a, b: self.p[a, b] < LEVEL)
        return {"ranks": [*self.ranks.items()], "groups": groups, "test": "Wilcoxon–Holm"}

    def __str__(self) -> str:
        names, lines = [f"{name} ({rank:.1f})" for name, rank in self.ranks.items()], []
        for (a, b), p in self.p.items():
            pairs = list(zip(self.scores[a], self.scores[b], strict=True))
            record = f"{sum(x > y for x, y in pairs)} to {sum(x < y for x, y in pairs)}"
            lines.append([names[a], names[b], record, f"{p:.3f}", "yes" if p < LEVEL else "no"])
        header = ["row (mean rank)", "against", "graphs won", "corrected p", "told apart"]
        return (
            f"Wilcoxon's signed-rank test with Holm's correction, at {LEVEL}, over "
            f"{len(self.graphs)} graphs: {listed_briefly(self.graphs)}.\n\n"
            f"{table(header, lines, 'llrrl')}\n"
        )


def _check_one_score_a_graph(cells: Sequence[ChosenCell]) -> None:
    """A graph that counted twice would make the test surer than it can be."""
    if len(tasks := grouped(cells, lambda cell: cell.scoring.task.title)) > 1:
        raise InputError(f"--ranks is over one task: choose --task among {listed_briefly(tasks)}")
    for graph, own in grouped(cells, lambda cell: cell.place.dataset.title).items():
        if len(sections := grouped(own, lambda cell: cell.section.name)) > 1:
            raise InputError(
                f"{graph} would count twice: choose --experiment among {listed_briefly(sections)}"
            )
