"""The table that a report opens with: the best row of each task."""

from collections.abc import Iterator

from .._results.layout import Layout, Scoring
from .._results.overview import Best, best_of
from .._results.summary import Summaries
from .._results.terms import COMPETING
from .tables import row_title, seconds_text

HEADER = ["task", "best", "score", "how surely", "fit, s"]


def rows_of(layout: Layout, summaries: Summaries) -> Iterator[list[str]]:
    for section in layout.experiments:
        for scoring in section.scorings:
            if best := best_of(scoring, summaries):
                titles = {place.method.title: row_title(place) for place in scoring.places}
                task = f"{scoring.task.title}: {scoring.primary}"
                yield [
                    f"{section.name}, {task}" if layout.experiments[1:] else task,
                    titles[best.method],
                    f"{best.score:z.3f}{_scope(best, scoring)}",
                    _sureness(best, titles[best.runner_up]),
                    seconds_text(best.seconds),
                ]


def _scope(best: Best, scoring: Scoring) -> str:
    """What the mean is over, and who was left out of it."""
    count, total = len(best.datasets), len(scoring.datasets)
    rows = len({place.method.title for place in scoring.places if place.role in COMPETING})
    over = f" over {count} of {total} datasets" if count < total else f" over {count} datasets"
    where = over if count > 1 else (f" on {best.datasets[0]}" if total > 1 else "")
    return where + (f", among {best.among} of {rows} rows" if best.among < rows else "")


def _sureness(best: Best, rival: str) -> str:
    if (ends := best.lead_interval) is None:
        return f"too few seeds to compare with {rival}"
    if not any(ends):
        return f"the same score as {rival} at every seed"
    form = "+z.3f" if min(map(abs, ends)) >= 0.0005 else "+z.1g"  # or a lead would read as 0
    lead = f"{ends[0]:{form}} to {ends[1]:{form}}"
    return f"ahead of {rival}: {lead}" if ends[0] > 0 else f"too close to {rival} to tell: {lead}"
