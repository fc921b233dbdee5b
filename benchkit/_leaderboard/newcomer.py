"""What `benchkit rank` says of one method: its place, and how it does against each baseline."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from .._report import terminal
from .._report.tables import Field, ScoreTable, listed_briefly, title_with_role
from .board import Board, HeadToHead, Standing
from .tables import preview_text


def print_standing(board: Board, method: str) -> None:
    if (table := _head_to_head(board, method)).rows:
        terminal.print_noted(table)
    losses = [f"  {line}" for line in _losses_to_controls(board, method)]
    for line in ["A control, which learns nothing, beats it in:", *losses] if losses else ():
        print(line)
    print(_place_text(board, method))


def _place_text(board: Board, method: str) -> str:
    if breach := board.breaches.get(method):
        return f"{method} has no place, since it breaks the terms: {breach}."
    if method not in board.places:
        lacking = [f"{c.task} on {c.dataset}" for c in board.cells if method not in c.rows]
        return f"{method} has no place: it has no score in {', '.join(lacking) or 'one seed'}."
    place, ours = board.places[method], next(s for s in board.standings if s.method == method)
    ends = " [{:z.1f}, {:z.1f}]".format(*ours.estimate.interval) if ours.estimate.interval else ""
    count, seeds = len(board.places), len(ours.estimate.by_seed)
    lines = [
        f"Version {board.terms.version}{preview_text(board)}. Seeds that count: {seeds}.",
        f"{method} is number {place.rank} of {count}, with a score of {ours.score:z.1f}{ends}.",
    ]
    one_graph = len(board.datasets) == 1
    if place.tied:
        lines.append(
            f"With other {'seeds' if one_graph else 'graphs or seeds'} it could be number "
            f"{place.best} to {place.worst}: it cannot be told from {listed_briefly(place.tied)}."
        )
    if one_graph:
        lines.append(f"That is on {board.datasets[0]} alone, and says nothing of other graphs.")
    return "\n".join([*_cost_lines(board, ours), *lines])


def _cost_lines(board: Board, ours: Standing) -> Iterator[str]:
    """Whatever its parameters are called, a far longer training shows here."""
    baselines = [s for s in board.standings if s.competes and s.method in board.terms.baselines]
    measure = "cost" if all(s.cost for s in (ours, *baselines)) else "seconds"
    spent = attrgetter(measure)
    dearest = max(filter(spent, baselines), key=spent, default=None)
    if dearest and spent(ours):
        ratio = float(f"{spent(ours) / spent(dearest):.2g}")
        line = f"Its fits cost {ratio:,g} times those of the dearest baseline, {dearest.method}."
        if ours.on_gpu != dearest.on_gpu:
            line += f" But only {(ours if ours.on_gpu else dearest).method} ran on a GPU."
        elif measure == "seconds":
            line += " That compares seconds from different machines."
        yield line


def _head_to_head(board: Board, method: str) -> ScoreTable:
    order = dict.fromkeys([*(s.method for s in board.standings), *board.roles])
    counts = {}
    for rival in (rival for rival in order if rival != method):
        shared = [c for c in board.cells if method in c.rows and rival in c.rows]
        if shared:
            name = title_with_role(rival, board.roles[rival])
            counts[name] = Counter(cell.outcome(method, rival) for cell in shared)
    columns: list[HeadToHead] = ["wins", "ties", "losses"]
    notes = ["Counts of cells. A win or a loss: the 95% interval of the paired lead excludes 0."]
    if any(count["untested"] for count in counts.values()):
        columns.append("untested")
        notes.append("Untested: one seed gives no interval. The tables have the scores.")
    rows = [
        [Field(name), *(Field(str(count[column])) for column in columns)]
        for name, count in counts.items()
    ]
    return ScoreTable(f"{method}, cell by cell", True, ["against", *columns], rows, notes, [], [])


def _losses_to_controls(board: Board, method: str) -> list[str]:
    lines = []
    for cell in (cell for cell in board.cells if method in cell.rows):
        controls = [name for name in cell.rows if board.roles[name] == "control"]
        if better := [name for name in controls if cell.outcome(method, name) == "losses"]:
            scores = ", ".join(f"{name} {cell.rows[name].mean:.3f}" for name in better)
            ours = cell.rows[method].mean
            lines.append(f"{cell.task} on {cell.dataset}: {ours:.3f}, against {scores}")
    return lines
