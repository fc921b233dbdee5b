"""The leaderboard as tables: one for each choice of task and kind of graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._report.tables import Field, ScoreTable, listed_briefly, seconds_text, title_with_role
from .._results.layout import Layout
from .._results.summary import Summaries
from .._util.csvfile import Row
from .board import Board, Standing, board_of

ALL = "all"
RANKING_COLUMNS = ["rank", "method", "role", "score", "low", "high", "seeds", "seconds"]
SCALE_COLUMNS = ["task", "dataset", "zero", "hundred"]
FILES = {"ranking.csv": RANKING_COLUMNS, "scale.csv": SCALE_COLUMNS}


@dataclass(frozen=True)
class View:
    task: str
    kind: str
    table: ScoreTable


@dataclass(frozen=True)
class BoardReport:
    """All that a report shows of a leaderboard."""

    board: Board

    @cached_property
    def table(self) -> ScoreTable:
        return _table_of(self.board)

    @property
    def views(self) -> list[View]:
        return list(_views_of(self.board))

    @property
    def points(self) -> list[tuple[Any, ...]]:
        """For the chart of score against time."""
        standings = (s for s in self.board.standings() if s.seconds)
        return [(s.method, s.role, s.seconds, s.score, s.interval) for s in standings]

    @property
    def rows(self) -> dict[str, list[Row]]:
        """By the name of their CSV file."""
        return {
            "ranking.csv": [*_ranking_rows(self.board)],
            "scale.csv": [*_scale_rows(self.board)],
        }


def board_report(layout: Layout, summaries: Summaries) -> BoardReport | None:
    board = board_of(layout, summaries)
    return BoardReport(board) if board else None


def _views_of(board: Board) -> Iterator[View]:
    """The first is of everything."""
    tasks = {ALL: board.tasks} | {task: [task] for task in board.tasks if board.tasks[1:]}
    kinds = {ALL: board.datasets, **board.terms.kinds}
    for task, own in tasks.items():
        for kind, datasets in kinds.items():
            words = [word for word in (task, kind) if word != ALL]
            yield View(task, kind, _table_of(board.narrowed(own, datasets), ", ".join(words)))


def _table_of(board: Board, subject: str = "") -> ScoreTable:
    tasks, ranks = board.tasks * (len(board.tasks) > 1), board.ranks()
    standings = board.standings()
    seeds = max((len(standing.by_seed) for standing in standings), default=0)

    def row(s: Standing) -> list[Field]:
        rank, count = ranks.get(s.method), len(s.by_seed)
        ends = "[{:z.1f}, {:z.1f}]".format(*s.interval) if s.interval else ""
        return [
            Field(title_with_role(s.method, s.role)),
            Field(str(rank or ""), rank),
            Field(f"{s.score:z.1f}", s.score, ends, f"[n={count}]" if count < seeds else ""),
            *(Field(f"{s.by_task[task]:z.1f}", s.by_task[task]) for task in tasks),
            Field(seconds_text(s.seconds), s.seconds),
        ]

    header = ["method", "rank", "score", *tasks, "seconds"]
    best_first = ["ascending"] * 2 + ["descending"] * (1 + len(tasks)) + ["ascending"]
    title = f"Version {board.terms.version}" + (f": {subject}" if subject else "")
    return ScoreTable(
        title, True, header, list(map(row, standings)), _notes(board, seeds), [], best_first
    )


def _notes(board: Board, seeds: int) -> list[str]:
    if not board.cells:
        return ["No cell has a scale yet."]
    notes = [
        f"In each cell, 0 is {board.terms.chance} and 100 the best baseline. A score is the mean "
        f"over {listed_briefly(board.datasets)}, and then over the tasks, with its 95% interval "
        f"over {seeds} seeds. Seconds: all the fits of one seed, with the search."
    ]
    if board.terms.scale is None:
        notes.append("The scale is provisional: it moves as the baselines' rows come in.")
    if unranked := board.unranked():
        notes.append(f"Not ranked, for lack of a score in some cell: {listed_briefly(unranked)}.")
    pair = f"{board.terms.chance} and the best baseline"
    unscaled = (
        "no baseline is shown to beat chance there"
        if board.terms.scale is None
        else f"version {board.terms.version} has no scale there"
    )
    reasons = {
        f"since {unscaled}": board.left_out,
        f"until {pair} have two seeds there": board.too_few_seeds,
    }
    for reason, cells in reasons.items():
        if cells:
            named = listed_briefly(f"{task} on {dataset}" for task, dataset in cells)
            notes.append(f"Left out, {reason}: {named}.")
    return notes


def _ranking_rows(board: Board) -> Iterator[Row]:
    ranks = board.ranks()
    for s in board.standings():
        ends = s.interval or (None, None)
        values = ranks.get(s.method), s.method, s.role, s.score, *ends, len(s.by_seed), s.seconds
        texts = ("" if value is None else str(value) for value in values)
        yield dict(zip(RANKING_COLUMNS, texts, strict=True))


def _scale_rows(board: Board) -> Iterator[Row]:
    for c in board.cells:
        yield dict(
            zip(SCALE_COLUMNS, map(str, (c.task, c.dataset, c.zero, c.hundred)), strict=True)
        )
