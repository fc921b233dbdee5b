"""A suite's `leaderboard`: how the scores of its cells add up to one."""

from collections.abc import Sequence
from typing import Any

from pydantic import PositiveInt

from .._suite.display import any_named, named
from .._suite.document import Node
from .._suite.model import Cell, Leaderboard, Weights, budget_of

_KEYS = ["version", "chance", "kinds", "quick", "scale", "dim", "trials", "select"]
_KEYS += ["epochs", "checkpoints", "weights", "own_search"]
_USUAL_CHECKPOINTS = 4  # allowed where no baseline has any


def read_leaderboard(node: Node, cells: Sequence[Cell]) -> Leaderboard:
    given = node.mapping(_KEYS, "leaderboard", ["version", "chance"])
    _check_cells(node, cells, chance := named(cells, "method", given["chance"]))

    def datasets(names: Node) -> list[str]:
        return list(dict.fromkeys(c.dataset.title for c in any_named(cells, "dataset", names)))

    kinds = given["kinds"].pairs("kinds") if "kinds" in given else ()
    budgets = [budget_of(entry) for entry in dict.fromkeys(cell.method for cell in cells)]
    trials = given["trials"].typed(PositiveInt, "trials") if "trials" in given else 1
    checkpoints = max(budget[1] for budget in budgets)
    if "checkpoints" in given:
        checkpoints = given["checkpoints"].typed(PositiveInt, "checkpoints")
    elif checkpoints == 1:
        checkpoints = _USUAL_CHECKPOINTS
    return Leaderboard(
        given["version"].text("version"),
        chance[0].method.title,
        list(dict.fromkeys(cell.method.title for cell in cells)),
        {kind.text("a kind"): datasets(names) for kind, names in kinds},
        datasets(given["quick"]) if "quick" in given else [],
        _read_scale(given["scale"], cells) if "scale" in given else None,
        given["dim"].typed(PositiveInt, "dim") if "dim" in given else None,
        trials,
        given["select"].typed(dict[str, Any], "select") if "select" in given else {},
        given["epochs"].typed(PositiveInt, "epochs") if "epochs" in given else None,
        checkpoints,
        max(trials, *(budget[0] for budget in budgets)),
        given["weights"].typed(Weights, "weights") if "weights" in given else "equal",
        given["own_search"].typed(bool, "own_search") if "own_search" in given else True,
    )


def _check_cells(node: Node, cells: Sequence[Cell], chance: Sequence[Cell]) -> None:
    experiments: dict[tuple[str, str], str] = {}
    for cell in cells:
        place = cell.task.title, cell.dataset.title
        if experiments.setdefault(place, cell.experiment) != cell.experiment:
            node.fail("two experiments have {} on {}: give one task a label".format(*place))
    if lacking := experiments.keys() - {(c.task.title, c.dataset.title) for c in chance}:
        node.fail("the row of chance is missing from {} on {}".format(*min(lacking)))


def _read_scale(node: Node, cells: Sequence[Cell]) -> dict[str, dict[str, tuple[float, float]]]:
    scale: dict[str, dict[str, tuple[float, float]]] = {}
    for task, row in node.pairs("scale"):
        for dataset, ends in row.pairs("a task's scale"):
            cell, *_ = named(named(cells, "task", task), "dataset", dataset)
            zero, hundred = ends.typed(tuple[float, float], "a scale")
            if zero == hundred:
                ends.fail("a scale is [the score of chance, the best score], which must differ")
            scale.setdefault(cell.task.title, {})[cell.dataset.title] = zero, hundred
    return scale
