"""What a leaderboard's row leads to: what the method is, its scores and its settings."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._leaderboard.tables import BoardReport
from .._results.layout import Layout
from .._results.summary import Summaries
from .settings import Settings


@dataclass(frozen=True)
class BoardRow:
    anchor: str
    about: str
    fixed: dict[str, None] = field(default_factory=dict)
    cells: list[tuple[str, str, str, str, Sequence[str]]] = field(default_factory=list)
    """Task, dataset, score, points, and the settings that were chosen."""


def board_rows(
    layout: Layout,
    summaries: Summaries,
    board: BoardReport,
    settings: Sequence[Settings],
    prefix: str,
) -> dict[str, BoardRow]:
    """By the method's title."""
    found = {(each.experiment, each.method, each.task): each for each in settings}
    rows: dict[str, BoardRow] = {}
    scale = {(cell.task, cell.dataset): cell for cell in board.board.cells}
    for section in layout.experiments:
        for scoring, place in ((s, place) for s in section.scorings for place in s.places):
            method, task, dataset = place.method.title, scoring.task.title, place.dataset.title
            summary = summaries.get((place.id, scoring.primary))
            if not summary or summary.mean is None:
                continue
            about = layout.about.get(place.method.label, "")
            row = rows.setdefault(method, BoardRow(f"{prefix}-{len(rows) + 1}", about))
            own, cell = found[section.name, method, task], scale.get((task, dataset))
            row.fixed.update(dict.fromkeys(filter(None, [own.fixed])))
            score = f"{scoring.primary} {summary.mean:z.3f}" + (" [stale]" if summary.stale else "")
            points = f"{cell.scaled(summary.mean):z.0f}" if cell else ""
            row.cells.append((task, dataset, score, points, own.chosen[dataset]))
    return rows
