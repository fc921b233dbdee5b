"""The tables of the leaderboard's page."""

import json
from dataclasses import replace

from scipy.stats import spearmanr

import benchkit
from benchkit._report.markdown import table
from benchkit._report.tables import seconds_text, title_with_role

_BUDGET, _WORTH_SHOWING = 300, 1.5


def places(report, count):
    board = report.leaderboard.board
    ranks = {method: place.rank for method, place in board.places.items()}
    rows = [
        [
            "{0.rank} [{0.best}, {0.worst}]".format(board.places[s.method]),
            title_with_role(s.method, s.role),
            "{:z.1f} [{:z.1f}, {:z.1f}]".format(s.score, *s.estimate.interval),
            f"{board.places[s.method].mean_rank:.1f}",
            *(f"{s.by_task[task]:z.0f}" for task in board.tasks),
            seconds_text(s.seconds),
        ]
        for s in board.standings
        if ranks.get(s.method, count + 1) <= count
    ]
    tasks = [task.replace("-", " ").capitalize() for task in board.tasks]
    return table(
        ["Rank", "Method", "Score", "Mean rank", *tasks, "Seconds"],
        rows,
        "rl" + "r" * (len(tasks) + 3),
    )


def who_leads(report):
    return "\n".join(f"- {line}" for line in report.leaderboard.table.opening)


def _scores(board):
    return {s.method: s.score for s in board.standings if s.competes}


def _without(board, cell):
    return replace(board, cells=[other for other in board.cells if other is not cell])


def weightings(reports):
    """What the weights change. A cell's sway is the most that it moves a gap in the upper half."""
    rows = []
    for name, report in reports.items():
        weighted = report.leaderboard.board
        equal = replace(weighted, cells=[replace(cell, weight=1) for cell in weighted.cells])
        for weights, board in {"Equal": equal, "By span": weighted}.items():
            scores, sway = _scores(board), 0
            upper = list(scores)[: len(scores) // 2]
            for cell in board.cells:
                without = _scores(_without(board, cell))
                moves = [without[method] - scores[method] for method in upper]
                sway = max(sway, max(moves) - min(moves))
            first = f"{upper[0]}, {scores[upper[0]]:.1f}"
            ours = f"{scores['blend']:.1f} (number {board.places['blend'].rank})"
            rows.append([name, weights, first, ours, f"{sway:.1f}"])
    return table(["Suite", "Weights", "First", "blend", "Most for one cell"], rows, "lllrr")


def previews(reports, names):
    """How well the baselines' scores with `--quick` agree with their whole scores."""
    rows = []
    for name, report in reports.items():
        board = report.leaderboard.board
        whole, quick = _scores(board), _scores(board.narrowed(None, board.terms.quick))
        orders = [list(whole), list(whole)[: len(whole) // 2]]
        agreement = [spearmanr([[whole[m], quick[m]] for m in own]).statistic for own in orders]
        moved = max(abs(list(quick).index(method) - at) for at, method in enumerate(whole))
        graphs = ", ".join(names[graph] for graph in board.terms.quick)
        rows.append([name, graphs, *(f"{x:.2f}" for x in agreement), str(moved)])
    header = ["Suite", "Graphs", "All baselines", "The upper half", "Most places moved"]
    return table(header, rows, "llrrr")


def gains(folder, names):
    """By how much the longest training raises a method's best validation score, in points."""
    frame = benchkit.load_results(folder).trials()
    frame = frame[frame.metric.isin(["accuracy", "mrr"]) & frame.params.str.contains('"epochs"')]
    epochs = frame.params.map(lambda text: json.loads(text)["epochs"])
    cell = ["method", "task", "dataset"]
    best, in_budget = (f.groupby(cell).validation.max() for f in (frame, frame[epochs <= _BUDGET]))
    found = (100 * (best - in_budget)).unstack(["task", "dataset"]).sort_index(axis=1).round(1)
    found = found[found.max(axis=1) >= _WORTH_SHOWING]
    metrics = {"classification": "Accuracy", "link-ranking": "MRR"}
    header = [f"{metrics[task]}, {names[dataset]}" for task, dataset in found.columns]
    rows = found.map("{:.1f}".format, na_action="ignore").fillna("").reset_index().values.tolist()
    return table(["Method", *header], rows, "l" + "r" * len(header))
