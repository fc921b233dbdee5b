"""The checks of a task."""

from statistics import fmean

import numpy as np

from .._digest import digest
from .._engine.fitting import checked_scores
from .._errors import Skip
from ..dataset import Data
from ..method import Context, Embedding
from ..task import Problem, Score, Task
from ._shared import BLOCKS, Checks, NotApplicable, easy_blocks


def _prepare(task: Task, data: Data | None = None) -> Problem:
    try:
        return task.prepare(data or easy_blocks(), 0)
    except Skip as why:
        raise NotApplicable(f"on a block model, {why}") from None


def _scores(task: Task, informed: bool = True) -> list[Score]:
    labels, rng = easy_blocks().labels, np.random.default_rng(0)
    assert labels is not None
    labels = labels if informed else rng.permutation(labels)
    vectors = np.eye(BLOCKS)[labels] + rng.normal(0, 0.05, (len(labels), BLOCKS))
    vectors.flags.writeable = False
    return checked_scores(task.score(_prepare(task), Embedding(vectors, [labels]), Context()), task)


def _complete(task: Task) -> str | None:
    scores = _scores(task)
    for reference in task.references().values():
        checked_scores(reference(_prepare(task)), task)
    if task.has_validation and not all(task.primary in score.validation for score in scores):
        return f"there is no validation {task.primary}"
    return None


def _repeatable(task: Task) -> str | None:
    first, second = (digest([_prepare(task), _scores(task)]) for _ in range(2))
    return "two runs with one seed differ" if first != second else None


def _input_unchanged(task: Task) -> str | None:
    _prepare(task, data := easy_blocks())
    return "the data was changed" if digest(data) != digest(easy_blocks()) else None


def _without_labels(task: Task) -> None:
    try:
        _prepare(task, Data(easy_blocks().graph))
    except NotApplicable:
        return


def _discerns(task: Task) -> str | None:
    good, bad = (fmean(s.test[task.primary] for s in _scores(task, i)) for i in (True, False))
    if good > bad if task.metrics[task.primary] == "max" else good < bad:
        return None
    return f"{task.primary} is {good:.3g} for the true communities, and {bad:.3g} for shuffled ones"


CHECKS: Checks = {
    "scores": (
        _complete,
        "return a list of benchkit.Score, with a finite value for each of `metrics`, "
        "and for validation too unless has_validation = False",
    ),
    "same seed, same result": (_repeatable, "draw splits in `prepare`, from its `seed` alone"),
    "input unchanged": (_input_unchanged, "copy the data's arrays before changing them"),
    "data without labels": (_without_labels, "raise benchkit.Skip where the task makes no sense"),
    "prefers a good embedding": (
        _discerns,
        'score the embedding that is given, and declare "max" or "min" the right way round',
    ),
}
