"""From cells to evaluations, a dataset and a seed at a time, so that few graphs are held."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from .._digest import derive_seed, digest
from .._errors import InputError
from .._plugin import parameters
from .._suite.model import Cell, Suite
from ..dataset import Data, Dataset
from ..io._external import SEEN_EVERYTHING, External
from ..method import Method
from ..task import Problem, Task
from .evaluation import Evaluation
from .jobs import Outcome, Request, Settings
from .keys import Keys, library_versions
from .worker import epochs_of


@dataclass(frozen=True)
class _Prepared:
    problem: Problem
    graph_key: str
    split_key: str
    task_key: str
    holds_out_edges: bool


class Plan:
    def __init__(self, suite: Suite, keys: Keys, settings: Settings) -> None:
        """Loads every dataset once, so that a missing file is reported before any training."""
        self._keys, self._settings = keys, settings
        self._cells: dict[str, dict[int, list[Cell]]] = {}
        self._datasets: dict[str, Dataset] = {}
        self.fingerprints: dict[str, str] = {}
        """By the dataset's name and parameters: the hash of its data at seed 0."""
        for cell, seed in suite.seeded_cells():
            name = _full_name(cell.dataset.plugin)
            self._datasets[name] = cell.dataset.plugin
            self._cells.setdefault(name, {}).setdefault(seed, []).append(cell)

        self._first: dict[str, Data | Outcome] = {}
        faults = []
        for name, dataset in self._datasets.items():
            try:
                data = self._first[name] = load_data(dataset, 0)
            except InputError as error:
                faults.append(f"dataset {dataset.name}: {error}")
            except Exception as error:  # a fault in a plugin costs only its own cells
                self._first[name] = Outcome.from_error(error)
            else:
                self.fingerprints[name] = digest(data)
        if faults:
            raise InputError("\n".join(dict.fromkeys(faults)))

    def batches(self, is_done: Callable[[Cell, int, str], bool]) -> Iterator[list[Evaluation]]:
        """The evaluations that share one dataset and seed, and so may share fits.

        `is_done` is asked of each cell, seed and key before any graph is drawn or split.
        """
        for name, by_seed in self._cells.items():
            data, dataset = self._first.pop(name), self._datasets[name]
            # A random dataset's other seeds are known by the code that would draw them.
            origin = [self.fingerprints.get(name), dataset.random and self._keys.plugin(dataset)]
            for seed, wanted in sorted(by_seed.items()):
                shared = digest([origin, seed, self._settings])
                keys = {cell: digest([self._keys.recipe(cell), shared]) for cell in wanted}
                if not (cells := [cell for cell in wanted if not is_done(cell, seed, keys[cell])]):
                    continue
                if seed and dataset.random:
                    try:
                        data = load_data(dataset, seed)
                    except Exception as error:
                        data = Outcome.from_error(error)
                tasks = {
                    self._keys.plugin(task): task
                    for cell in cells
                    for task in (cell.task.plugin, cell.selector)
                    if task
                }
                prepared = {key: _prepare(task, key, data, seed) for key, task in tasks.items()}
                yield [self._evaluation(cell, seed, keys[cell], prepared) for cell in cells]

    def _evaluation(
        self, cell: Cell, seed: int, key: str, prepared: dict[str, _Prepared | Outcome]
    ) -> Evaluation:
        recipe = self._keys.recipe(cell)
        # In an order of their own, so that not even a tie depends on how the suite lists them.
        subjects: Sequence[Method | str] = sorted(
            cell.method.candidates, key=lambda m: (epochs_of(m) or 0, digest(parameters(m)))
        ) or [cell.method.label]
        stages, split = [], ""
        for task in filter(None, (cell.task.plugin, cell.selector)):
            ready = prepared[self._keys.plugin(task)]
            if (
                isinstance(ready, _Prepared)
                and ready.holds_out_edges
                and _has_seen_all(subjects[0])
            ):
                ready = Outcome("skipped", SEEN_EVERYTHING)
            if isinstance(ready, Outcome):
                return Evaluation(cell, seed, key, recipe, setback=ready)
            stages.append([self._request(subject, task, ready, seed) for subject in subjects])
            split = split or ready.split_key
        selecting = stages[1] if cell.selector else ()
        return Evaluation(cell, seed, key, recipe, split, stages[0], selecting)

    def _request(self, subject: Method | str, task: Task, ready: _Prepared, seed: int) -> Request:
        if isinstance(subject, str):
            fit_key = digest([subject, ready.graph_key, seed, library_versions()])
        else:
            fit_key = self._keys.fit(subject, ready.graph_key, seed, self._settings)
        key = digest([fit_key, ready.task_key, ready.split_key])
        return Request(key, fit_key, subject, task, ready.problem, ready.graph_key)


def share_fits(requests: Iterable[Request]) -> list[list[Request]]:
    """Group requests that one fit can answer: the same graph and method, but for its epochs."""
    groups: dict[tuple[object, ...], list[Request]] = {}
    for request in requests:
        subject = request.subject
        settings = parameters(subject) if isinstance(subject, Method) else {}
        if isinstance(subject, Method) and epochs_of(subject) is not None:
            settings.pop("epochs", None)
        groups.setdefault((request.graph_key, type(subject), digest(settings)), []).append(request)
    return list(groups.values())


def _has_seen_all(subject: Method | str) -> bool:
    return isinstance(subject, External) and not subject.trained_on


def _full_name(dataset: Dataset) -> str:
    return f"{dataset.name}({', '.join(f'{k}={v!r}' for k, v in parameters(dataset).items())})"


def load_data(dataset: Dataset, seed: int) -> Data:
    data = dataset.load(derive_seed("dataset", seed))
    if not isinstance(data, Data):
        raise TypeError(f"{dataset.name} returned {type(data).__name__}, not benchkit.Data")
    return data.largest_component() if dataset.largest_component else data


def prepare_problem(task: Task, data: Data, seed: int) -> Problem:
    # One seed for all tasks, so that those which split alike share their fits.
    return task.prepare(data, derive_seed("task", seed))


def _prepare(task: Task, key: str, data: Data | Outcome, seed: int) -> _Prepared | Outcome:
    if isinstance(data, Outcome):
        return data
    try:
        problem = prepare_problem(task, data, seed)
        fewer = problem.graph.adjacency.nnz < data.graph.adjacency.nnz
        return _Prepared(problem, digest(problem.graph), digest(problem.held_out), key, fewer)
    except Exception as error:
        return Outcome.from_error(error)
