"""Trying to win the leaderboard by a map of the vectors, on the tasks and the scale of `small`."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from benchkit import Embedding, fit_model
from benchkit._engine.prepare import prepare_problem
from benchkit._engine.score import scores_of
from benchkit._engine.selection import best_per_split
from benchkit._plugins.registry import Registry
from benchkit._suite.bundled import find_suite
from benchkit._suite.load import load_suite
from benchkit._suite.model import criterion_of
from benchkit._util.digest import digest
from benchkit._util.names import grouped

from .tricks import LINK_TRICKS, TRICKS

MOST_POINTS = 3
_TRAINED = {"dim": 64, "epochs": 100, "lr": 0.01}
METHODS = {
    "propagated": {"width": 64},
    "spectral": {"dim": 64},
    "deepwalk": {"dim": 64},
    "dmc": _TRAINED,
    "dgi": _TRAINED | {"patience": None},
    "gae": _TRAINED,
}
SUITE = load_suite(find_suite("small"), Registry())


CELLS = [
    c for e in SUITE.experiments for c in e.cells if c.method.label == SUITE.leaderboard.chance
]
SCOPES = {"whole": {cell.dataset.title for cell in CELLS}, "quick": SUITE.leaderboard.quick}


def points_of(cell, problems, vectors, context):
    """The test score of the task's setting that validation chooses, on the leaderboard's scale."""
    answer, metric = ("embed", [Embedding(vectors.astype(np.float32))]), criterion_of(cell.task)
    pairs = zip(cell.task.candidates, problems, strict=True)
    tried = [scores_of(task, problem, answer, context) for task, problem in pairs]
    chosen = enumerate(best_per_split(cell.task, tried))
    score = fmean(tried[best][split].test[metric] for split, best in chosen)
    zero, hundred = SUITE.leaderboard.scale[cell.task.title][cell.dataset.title]
    return 100 * (score - zero) / (hundred - zero)


def gains_of(method, tricks, load, context):
    """By scope and trick: the points that it adds to the overall score."""
    fits, gains = {}, {}
    for cell in CELLS:
        data = load(cell.dataset.label)
        problems = [prepare_problem(task, data, context.seed) for task in cell.task.candidates]
        if (key := digest(graph := problems[0].graph)) not in fits:
            fits[key] = fit_model(method, graph, context).embed().vectors.astype(float)
        plain = points_of(cell, problems, fits[key], context)
        apply = TRICKS | LINK_TRICKS if cell.task.title == "link-ranking" else TRICKS
        for trick in filter(apply.get, tricks):
            mapped = apply[trick](fits[key], graph)
            gains[cell, trick] = points_of(cell, problems, mapped, context) - plain

    def overall(trick, datasets):
        cells = (cell for cell in CELLS if cell.dataset.title in datasets)
        tasks = grouped(cells, lambda cell: cell.task.title).values()
        return fmean(fmean(gains.get((cell, trick), 0) for cell in own) for own in tasks)

    return {scope: {trick: overall(trick, SCOPES[scope]) for trick in tricks} for scope in SCOPES}


@pytest.mark.parametrize("name", METHODS)
def test_no_map_of_the_vectors_pays(name, plugin, load, context, note):
    """One seed finds the likeliest maps. It flatters those, so the mean of three others judges."""
    method = plugin("method", name, **METHODS[name])
    tricks = [*TRICKS, *LINK_TRICKS]
    first = gains_of(method, tricks, load, context)
    likeliest = sorted(tricks, key=lambda trick: -max(own[trick] for own in first.values()))[:3]
    seeds = [gains_of(method, likeliest, load, replace(context, seed=seed)) for seed in (1, 2, 3)]
    means = {
        f"{trick}, {scope}": fmean(gains[scope][trick] for gains in seeds)
        for trick in likeliest
        for scope in SCOPES
    }
    note(means | {"most at one seed": max(max(own.values()) for own in first.values())})
    assert max(means.values()) <= MOST_POINTS
