"""The leaderboard as tables: one for each choice of task and kind of graph."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .._report.tables import Field, ScoreTable, listed_briefly, seconds_text, title_with_role
from .._results.layout import Layout
from .._results.summary import Summaries
from .._util.csvfile import Row
from .board import Board, Standing, board_of

ALL = "all"
_NAMED = 5  # of those that tie with the first
RANKING_COLUMNS = ["rank", "method", "role", "score", "low", "high", "seeds", "seconds"]
RANKING_COLUMNS += ["cost", "best_rank", "worst_rank", "mean_rank", "terms"]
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
        """Of everything. It opens with who leads: overall, by task and by kind of graph."""
        whole, *parts = self.views
        halves = (view for view in parts if ALL in (view.task, view.kind))
        leads = [line for view in (whole, *halves) for line in view.table.opening]
        title = whole.table.title + preview_text(self.board)
        return replace(whole.table, title=title, opening=[*_newcomers_places(self.board), *leads])

    @cached_property
    def views(self) -> list[View]:
        return list(_views_of(self.board))

    @property
    def shown_views(self) -> list[View]:
        return [replace(self.views[0], table=self.table), *self.views[1:]]

    @property
    def points(self) -> list[tuple[Any, ...]]:
        """For the chart of scores and times."""
        standings = (s for s in self.board.standings if s.seconds and not s.breach)
        return [
            (s.method + " (GPU)" * s.on_gpu, s.role, s.seconds, s.score, s.estimate.interval)
            for s in standings
        ]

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
    tasks = {ALL: None, **{task: [task] for task in board.tasks if board.tasks[1:]}}
    kinds = {ALL: None, **board.terms.kinds}
    for task, own in tasks.items():
        for kind, datasets in kinds.items():
            words = [word for word in (task, kind) if word != ALL]
            yield View(task, kind, _table_of(board.narrowed(own, datasets), ", ".join(words)))


def _table_of(board: Board, subject: str) -> ScoreTable:
    tasks = board.tasks if len(board.tasks) > 1 else []
    seeds = max((len(s.estimate.by_seed) for s in board.standings), default=0)

    reached = [x for s in board.standings for x in s.estimate.interval or (s.score,)]
    # One wide interval must not squeeze all the others.
    scores = [0, 100, *(s.score for s in board.standings)]
    least, most = (
        max(min([0, *reached]), min(scores) - 20),
        min(max([100, *reached]), max(scores) + 20),
    )

    def bar(s: Standing) -> tuple[float, ...]:
        low, high = s.estimate.interval or (s.score, s.score)
        return tuple(min(max((x - least) / (most - least), 0), 1) for x in (low, s.score, high))

    def row(s: Standing) -> dict[str, Field]:
        place, count, interval = (
            board.places.get(s.method),
            len(s.estimate.by_seed),
            s.estimate.interval,
        )
        ends = "[{:z.1f}, {:z.1f}]".format(*interval) if interval else ""
        fields = {
            "method": Field(
                title_with_role(s.method, s.role),
                flags="[new]" if s.method in board.newcomers else "",
                subject=s.method,
            ),
            "rank": Field(flags="[terms]" if s.breach else ""),
            "score": Field(
                f"{s.score:z.1f}",
                s.score,
                ends,
                f"[n={count}]" if count < seeds else "",
                bar=bar(s),
            ),
            "mean rank": Field(),
            **{f" {task}": Field(f"{s.by_task[task]:z.1f}", s.by_task[task]) for task in tasks},
            "cost": Field(seconds_text(s.cost), s.cost),
            "seconds": Field(seconds_text(s.seconds), s.seconds),
        }
        if place:
            fields["rank"] = Field(str(place.rank), place.rank, f"[{place.best}, {place.worst}]")
            fields["mean rank"] = Field(f"{place.mean_rank:.1f}", place.mean_rank)
        return fields

    orders = {"method": "ascending", "rank": "ascending", "score": "descending"}
    orders |= {"mean rank": "ascending"} | {f" {task}": "descending" for task in tasks}
    if any(s.cost for s in board.standings):
        orders["cost"] = "ascending"
    orders["seconds"] = "ascending"
    rows = [[fields[name] for name in orders] for fields in map(row, board.standings)]
    title = f"Version {board.terms.version}" + (f": {subject}" if subject else "")
    header, notes = [name.strip() for name in orders], _notes(board, seeds)
    opening = [f"{subject or 'Overall'}: {_who_leads(board)}"] if board.places else []
    return ScoreTable(title, True, header, rows, notes, [], list(orders.values()), opening)


def preview_text(board: Board) -> str:
    """For the title, if some of the leaderboard's graphs are missing."""
    scaled = {dataset for own in (board.terms.scale or {}).values() for dataset in own}
    count = len(board.datasets)
    return f": a preview, on {count} of its {len(scaled)} graphs" if count < len(scaled) else ""


def _newcomers_places(board: Board) -> Iterator[str]:
    for method in board.newcomers[:_NAMED]:
        if place := board.places.get(method):
            yield f"New: {method} is number {place.rank} of {len(board.places)}."


def _who_leads(board: Board) -> str:
    first, place = next(iter(board.places.items()))
    name = title_with_role(first, board.roles[first])
    if place.tied:
        tied = ", ".join(place.tied) if len(place.tied) <= _NAMED else f"{len(place.tied)} others"
        return f"nobody leads. {name} scores highest, but cannot be told from {tied}."
    scope = f", on {board.datasets[0]} alone" if len(board.datasets) == 1 else ""
    return f"{name} leads{scope}."


def _notes(board: Board, seeds: int) -> list[str]:
    if not board.cells:
        return ["No cell has a scale yet."]
    allowed = f"{seeds} seed{'' if seeds == 1 else 's'}"
    if len(board.datasets) > 1:
        allowed = f"the choice of graphs and for {allowed}"
    else:
        allowed += ", but not for the choice of graphs"
    notes = [
        f"In each cell, 0 is {board.terms.chance} and 100 the best baseline. A score is the mean "
        f"over {listed_briefly(board.datasets)}, and then over the tasks. Its 95% interval, and "
        f"the range beside a rank, allow for {allowed}. "
        "Seconds: all the fits of one seed, with the search."
    ]
    if light := [f"{c.task} on {c.dataset} {c.weight:.2f}" for c in board.cells if c.weight < 1]:
        notes.append(
            "A cell weighs less than 1 if its span, from chance to the best, is under the median "
            f"of its task: {', '.join(light)}."
        )
    if any(standing.cost for standing in board.standings):
        notes.append("Cost: that time, in units of a fixed job that was timed on the same machine.")
    if on_gpu := [standing.method for standing in board.standings if standing.on_gpu]:
        notes.append(f"Timed on a GPU, and so without a cost: {', '.join(on_gpu)}.")
    for method, breach in board.breaches.items():
        notes.append(f"[terms] {method} has no place: {breach}.")
    if board.terms.scale is None:
        notes.append("The scale is provisional: it moves as the baselines' rows come in.")
    if unranked := board.unranked():
        notes.append(f"Not ranked, for lack of a score in some cell: {listed_briefly(unranked)}.")
    pair = f"{board.terms.chance} and the best baseline"
    unscaled = (
        "no baseline is well clear of chance there"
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
    for s in board.standings:
        place, (low, high) = board.places.get(s.method), s.estimate.interval or (None, None)
        values: dict[str, Any] = {
            "method": s.method,
            "role": s.role,
            "score": s.score,
            "low": low,
            "high": high,
            "seeds": len(s.estimate.by_seed),
            "seconds": s.seconds,
            "cost": s.cost,
            "terms": s.breach,
        }
        if place:
            values |= {"rank": place.rank, "best_rank": place.best, "worst_rank": place.worst}
            values["mean_rank"] = place.mean_rank
        yield {name: str(value) for name, value in values.items() if value is not None}


def _scale_rows(board: Board) -> Iterator[Row]:
    for c in board.cells:
        yield {name: str(getattr(c, name)) for name in SCALE_COLUMNS}
