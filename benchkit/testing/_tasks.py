"""The checks of a task."""

import math
from contextlib import suppress
from statistics import fmean

import numpy as np

from .._engine.fit import fit_and_answer
from .._engine.prepare import question_of
from .._engine.score import answer_to, checked_scores, scores_of
from .._util.digest import digest
from .._util.errors import InputError, Skip
from .._workers.jobs import Outcome
from ..dataset import Data
from ..method import Context, Embedding, Method
from ..task import Problem, Score, Task, sign_of
from ._shared import BLOCKS, Checks, NotApplicable, easy_blocks

_ROUNDING = 0.02


def _prepare(task: Task, data: Data | None = None) -> Problem:
    try:
        return task.prepare(data or easy_blocks(), 0)
    except Skip as why:
        raise NotApplicable(f"on a block model, {why}") from None


def _scores(task: Task, informed: bool = True, device: str = "cpu") -> list[Score]:
    labels, rng = easy_blocks().labels, np.random.default_rng(0)
    assert labels is not None
    labels = labels if informed else rng.permutation(labels)
    vectors = np.eye(BLOCKS)[labels] + rng.normal(0, 0.05, (len(labels), BLOCKS))
    problem, embedding = _prepare(task), Embedding(vectors, [labels])
    question = question_of(task, problem)
    ability = question.ability_among(["embed"]) or next(iter(question.answers))
    if ability == "score_pairs":
        embedding = Embedding(vectors[np.asarray(question.pairs)].prod(axis=1).sum(axis=1))
    return scores_of(task, problem, (ability, [embedding]), Context(device=device))


def reference_scores(task: Task, problem: Problem, name: str) -> list[Score]:
    if not isinstance(reference := task.references()[name], Method):
        return checked_scores(reference(problem), task)
    question = question_of(task, problem)
    splits = task.visible_labels(problem) if reference.needs_labels else None
    fit, _ = fit_and_answer(reference, problem.graph, Context(), [question], splits)
    if isinstance(answer := answer_to(question, fit, reference.name), Outcome):
        raise InputError(answer.reason)
    return scores_of(task, problem, answer, Context())


def _complete(task: Task) -> str | None:
    scores = _scores(task)
    for name in task.references():
        with suppress(Skip):  # as a row that suits only some graphs may
            reference_scores(task, _prepare(task), name)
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


def on_gpu(task: Task, device: str) -> str | None:
    there, here = (
        fmean(s.test[task.primary] for s in _scores(task, device=d)) for d in (device, "cpu")
    )
    alike = math.isclose(there, here, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    return None if alike else f"{task.primary} is {there:.3g} there, and {here:.3g} on the CPU"


def _discerns(task: Task) -> str | None:
    good, bad = (fmean(s.test[task.primary] for s in _scores(task, i)) for i in (True, False))
    if sign_of(task.metrics[task.primary]) * (good - bad) > 0:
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
