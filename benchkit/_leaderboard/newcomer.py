"""What `benchkit rank` says of one method: its place, and how it does against each baseline."""

from collections import Counter

from .._report import terminal
from .._report.tables import Field, ScoreTable, title_with_role
from .._results.statistics import interval
from .board import Board, HeadToHead


def print_standing(board: Board, method: str) -> None:
    if (table := _head_to_head(board, method)).rows:
        terminal.print_noted(table)
    losses = [f"  {line}" for line in _losses_to_controls(board, method)]
    for line in ["A control, which learns nothing, beats it in:", *losses] if losses else ():
        print(line)
    print(_place_text(board, method))


def _place_text(board: Board, method: str) -> str:
    ranks = board.ranks()
    if method not in ranks:
        lacking = [f"{c.task} on {c.dataset}" for c in board.cells if method not in c.rows]
        return f"{method} has no place: it has no score in {', '.join(lacking) or 'one seed'}."
    standings = {s.method: s for s in board.standings() if s.method in ranks}
    ours = standings.pop(method)
    ends = " [{:z.1f}, {:z.1f}]".format(*ours.interval) if ours.interval else ""
    text = f"{method} is number {ranks[method]} of {len(ranks)}, with a score of {ours.score:z.1f}"

    def is_close(rival: str) -> bool:
        theirs = standings[rival].by_seed
        leads = [score - theirs[seed] for seed, score in ours.by_seed.items() if seed in theirs]
        low, high = interval(leads) or (0, 0)
        return low <= 0 <= high

    close = ", ".join(filter(is_close, standings))
    return f"{text}{ends}." + (f"\nThe seeds cannot tell it from {close}." if close else "")


def _head_to_head(board: Board, method: str) -> ScoreTable:
    order = dict.fromkeys([*(s.method for s in board.standings()), *board.roles])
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
