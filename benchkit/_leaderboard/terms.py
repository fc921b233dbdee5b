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
    chance, experiments = named(cells, "method", given["chance"]), _experiments_of(node, cells)
    if lacking := _places(cells) - _places(chance):
        node.fail("the row of chance is missing from {} on {}".format(*min(lacking)))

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
        experiments,
    )


def _experiments_of(node: Node, cells: Sequence[Cell]) -> dict[str, dict[str, str]]:
    experiments: dict[str, dict[str, str]] = {}
    for cell in cells:
        task, dataset = cell.task.title, cell.dataset.title
        if experiments.setdefault(task, {}).setdefault(dataset, cell.experiment) != cell.experiment:
            node.fail(f"two experiments have {task} on {dataset}: give one task a label")
    return experiments


def _places(cells: Sequence[Cell]) -> set[tuple[str, str]]:
    return {(cell.task.title, cell.dataset.title) for cell in cells}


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
