"""Stored work of other people's plugins counts only once a piece of it has been done again.

No observer sees all that a plugin depends on: an environment variable, a file that compiled code
opens, another program. So of what one run stored for one plugin on one dataset, the first piece
that is wanted is computed afresh. If it comes out otherwise, none of the rest is used.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .._contract import Plugin, is_built_in
from .._results.records import Record
from .._suite.model import Cell, Entry
from ..io._external import External
from ..method import Method
from ..task import Task

_GPU_NOISE = 0.01  # the order of its sums varies


class Subject(NamedTuple):
    """A plugin that may have unseen inputs, on one dataset."""

    kind: str
    label: str
    dataset: str


def is_contributed(plugin: Plugin) -> bool:
    ours = is_built_in(type(plugin)) or isinstance(plugin, External)
    return not ours or (isinstance(plugin, Method) and plugin._runs_other_code)


def subjects_of(cell: Cell, tasks: Iterable[Entry[Task]]) -> frozenset[Subject]:
    dataset, found = cell.dataset.title, set()
    for task in (task for task in tasks if is_contributed(task.plugin)):
        found.add(Subject("task", task.label, dataset))
        if cell.role == "reference":  # other code of the task's
            found.add(Subject("method", cell.method.label, dataset))
    if any(map(is_contributed, cell.methods[:1])):
        found.add(Subject("method", cell.method.label, dataset))
    return frozenset(found)


def same_scores(old: Mapping[str, float], new: Mapping[str, float], device: str) -> bool:
    allowed = 0 if device == "cpu" else _GPU_NOISE
    return old.keys() == new.keys() and all(abs(old[k] - new[k]) <= allowed for k in old)


def same_rows(old: Record, new: Record, device: str) -> bool:
    def numbers(record: Record) -> dict[str, float]:
        return {
            f"{row['metric']} {part}": float(row[part])
            for row in record.results
            for part in ("value", "validation")
            if row[part]
        }

    alike = all(old[column] == new[column] for column in ("status", "split"))
    return alike and same_scores(numbers(old), numbers(new), device)


class SpotChecks:
    """By the subject, and by the run that stored its work."""

    def __init__(self) -> None:
        self._passed: dict[tuple[Subject, str], bool | None] = {}
        """None while the check is under way."""

    def begin(self, subjects: Iterable[Subject], run: str) -> bool:
        """Whether this piece must be a check, since none has covered one of its subjects."""
        unchecked = [(subject, run) for subject in subjects if (subject, run) not in self._passed]
        self._passed |= dict.fromkeys(unchecked)
        return bool(unchecked)

    def end(self, subjects: Iterable[Subject], run: str, passed: bool) -> None:
        for subject in subjects:
            self._passed[subject, run] = passed and self._passed[subject, run] is not False

    def are_under_way(self, subjects: Iterable[Subject], run: str) -> bool:
        return any(self._passed.get((subject, run), True) is None for subject in subjects)

    def have_passed(self, subjects: Iterable[Subject], run: str) -> bool:
        return all(self._passed.get((subject, run)) for subject in subjects)

    def have_failed(self, subjects: Iterable[Subject], run: str) -> bool:
        return any(self._passed.get((subject, run)) is False for subject in subjects)

    @property
    def failed(self) -> set[Subject]:
        return {subject for (subject, _), passed in self._passed.items() if passed is False}
