"""Choosing among candidates. Nothing here reads a test score."""

from collections.abc import Sequence
from statistics import fmean

from .._errors import InputError
from ..task import Score, Task


def best_per_split(task: Task, candidates: Sequence[Sequence[Score]]) -> list[int]:
    """A choice within each split, since one split's validation nodes are another's test nodes."""
    if len(candidates) == 1:
        return [0] * len(candidates[0])
    by_split = zip(*candidates, strict=True)
    return [_best([_merit(task, score) for score in scores]) for scores in by_split]


def best_overall(task: Task, candidates: Sequence[Sequence[Score]]) -> int:
    """One choice for another task to borrow."""
    return _best([fmean(_merit(task, score) for score in scores) for scores in candidates])


def _merit(task: Task, score: Score) -> float:
    if task.primary not in score.validation:
        raise InputError(f"{task.name} gave no validation {task.primary} to select on")
    return score.validation[task.primary] * (1 if task.metrics[task.primary] == "max" else -1)


def _best(merits: list[float]) -> int:
    return merits.index(max(merits))
