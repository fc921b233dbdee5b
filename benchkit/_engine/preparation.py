"""Loading datasets, and splitting them for tasks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .._digest import derive_seed, digest
from .._errors import Skip
from .._plugin import Plugin
from ..dataset import Data, Dataset
from ..task import Problem, Task
from .jobs import Outcome
from .process import Launch, Process

_T = TypeVar("_T")


@dataclass(frozen=True)
class Prepared:
    problem: Problem
    graph_key: str
    split_key: str
    holds_out_edges: bool
    labels_key: str | Outcome
    """The hash of what a supervised method would see, or why it has no place here."""


def load_data(dataset: Dataset, seed: int) -> Data:
    data = dataset.load(derive_seed("dataset", seed))
    if not isinstance(data, Data):
        raise TypeError(f"{dataset.name} returned {type(data).__name__}, not benchkit.Data")
    return data.largest_component() if dataset.largest_component else data


def prepare_problem(task: Task, data: Data, seed: int) -> Problem:
    # One seed for all tasks, so that those which split alike share their fits.
    problem = task.prepare(data, derive_seed("task", seed))
    if problem.graph.sequences is not None and _holds_out_edges(problem, data):
        return replace(problem, graph=replace(problem.graph, sequences=None))  # they would tell
    return problem


def _holds_out_edges(problem: Problem, data: Data) -> bool:
    return bool(problem.graph.adjacency.nnz < data.graph.adjacency.nnz)


def _prepare(task: Task, data: Data, seed: int, supervised: bool) -> Prepared:
    problem = prepare_problem(task, data, seed)
    labels_key: str | Outcome
    try:
        labels_key = digest(task.visible_labels(problem)) if supervised else ""
    except Skip as why:
        labels_key = Outcome.from_error(why)
    keys = digest(problem.graph), digest(problem.held_out)
    return Prepared(problem, *keys, _holds_out_edges(problem, data), labels_key)


class Preparer:
    """Runs other people's datasets and tasks in a child, as jobs are; the built-in ones, here."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._process: Process | None = None

    def load(self, dataset: Dataset, seed: int) -> Data:
        return self._call(load_data, dataset, seed)

    def prepare(self, task: Task, data: Data, seed: int, supervised: bool) -> Prepared | Outcome:
        try:
            return self._call(_prepare, task, data, seed, supervised)
        except Exception as error:
            return Outcome.from_error(error)

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _call(self, function: Callable[..., _T], plugin: Plugin, *arguments: Any) -> _T:
        if type(plugin).__module__.startswith("benchkit_plugins."):
            return function(plugin, *arguments)
        if not (self._process and self._process.alive):
            self.close()
            self._process = Process(self._launch)
        _, result = self._process.stream(_timed, function, plugin, *arguments)
        return result


def _timed(function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    yield None  # which starts the clock
    yield function(*arguments)
