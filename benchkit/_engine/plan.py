"""From cells to evaluations, a dataset and a seed at a time, so that few graphs are held."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import cast

from .._digest import digest
from .._errors import InputError
from .._plugin import parameters
from .._suite.model import Cell
from ..dataset import Data, Dataset
from ..io._external import SEEN_EVERYTHING, External
from ..method import Method, Supervised
from ..task import Task
from .evaluation import Evaluation
from .fitting import epochs_of
from .jobs import Outcome, Request, Settings
from .keys import Keys, library_versions
from .preparation import Prepared, Preparer
from .projection import classes_of


class Plan:
    def __init__(
        self, wanted: Iterable[tuple[Cell, int]], keys: Keys, settings: Settings, preparer: Preparer
    ) -> None:
        """Loads every dataset once, so that a missing file is reported before any training."""
        self._keys, self._settings, self._preparer = keys, settings, preparer
        self._cells: dict[str, dict[tuple[int, int], list[Cell]]] = {}
        """By dataset, then by the seeds of the split and of the fit."""
        self._datasets: dict[str, Dataset] = {}
        name_of = cache(lambda entry: full_name(entry.plugin))
        for cell, seed in wanted:
            name = name_of(cell.dataset)
            self._datasets[name] = cell.dataset.plugin
            seeds = seed if cell.split_seed is None else cell.split_seed, seed
            self._cells.setdefault(name, {}).setdefault(seeds, []).append(cell)
        self._first = load_all(self._datasets, preparer)
        self.fingerprints = {n: digest(d) for n, d in self._first.items() if isinstance(d, Data)}
        """By the dataset's name and parameters: the hash of its data at seed 0."""

    def batches(self, is_done: Callable[[Cell, int, str], bool]) -> Iterator[list[Evaluation]]:
        """The evaluations that share one dataset and seed, and so may share fits.

        `is_done` is asked of each cell, seed and key before any graph is drawn or split.
        """
        for name, by_seeds in self._cells.items():
            data, drawn_at, dataset = self._first.pop(name), 0, self._datasets[name]
            # A random dataset's other seeds are known by the code that would draw them.
            origin = [self.fingerprints.get(name), dataset.random and self._keys.plugin(dataset)]
            searches: dict[Cell, Sequence[Request] | Outcome] = {}
            for (split_seed, seed), wanted in sorted(by_seeds.items()):
                shared = digest([origin, seed, self._settings])
                keys = {cell: digest([self._keys.recipe(cell), shared]) for cell in wanted}
                if not (cells := [cell for cell in wanted if not is_done(cell, seed, keys[cell])]):
                    continue
                if dataset.random and split_seed != drawn_at:
                    data, drawn_at = self._draw(dataset, split_seed), split_seed
                prepared, fingerprint = self._prepare(cells, data, split_seed), origin[0] or ""
                searches |= self._searches([c for c in cells if c not in searches], data)
                bare = (self._bare(cell, seed, keys[cell], str(fingerprint)) for cell in cells)
                batch = [self._with_requests(e, prepared, searches.get(e.cell)) for e in bare]
                yield _with_classes(batch, data) if seed == 0 and isinstance(data, Data) else batch

    def _searches(
        self, cells: Sequence[Cell], data: Data | Outcome
    ) -> dict[Cell, Sequence[Request] | Outcome]:
        """The trials of those cells that search at a seed of their own."""
        groups: dict[tuple[int, int], list[Cell]] = {}
        for cell in cells:
            if (seed := cell.search_seed) is not None:
                split_seed = seed if cell.split_seed is None else cell.split_seed
                groups.setdefault((split_seed, seed), []).append(cell)
        searches: dict[Cell, Sequence[Request] | Outcome] = {}
        for (split_seed, seed), group in groups.items():
            dataset = group[0].dataset.plugin
            own = self._draw(dataset, split_seed) if dataset.random else data
            prepared = self._prepare(group, own, split_seed)
            searches |= {c: self._requests(c, c.judges[-1], prepared, seed) for c in group}
        return searches

    def _draw(self, dataset: Dataset, seed: int) -> Data | Outcome:
        try:
            return self._preparer.load(dataset, seed)
        except Exception as error:
            return Outcome.from_error(error)

    def _prepare(
        self, cells: Sequence[Cell], data: Data | Outcome, seed: int
    ) -> Mapping[str, Prepared | Outcome]:
        tasks = {self._keys.plugin(task): task for cell in cells for task in cell.judges}
        if isinstance(data, Outcome):
            return dict.fromkeys(tasks, data)
        supervised = any(cell.role == "supervised" for cell in cells)
        return {
            k: self._preparer.prepare(task, data, seed, supervised) for k, task in tasks.items()
        }

    def _bare(self, cell: Cell, seed: int, key: str, data: str) -> Evaluation:
        return Evaluation(cell, seed, key, self._keys.recipe(cell), self._keys.protocol(cell), data)

    def _with_requests(
        self,
        evaluation: Evaluation,
        prepared: Mapping[str, Prepared | Outcome],
        search: Sequence[Request] | Outcome | None,
    ) -> Evaluation:
        cell, seed = evaluation.cell, evaluation.seed
        requests = self._requests(cell, cell.task.plugin, prepared, seed)
        selecting = search or (
            self._requests(cell, cell.selector, prepared, seed) if cell.selector else ()
        )
        if isinstance(requests, Outcome):
            return replace(evaluation, setback=requests)
        if isinstance(selecting, Outcome):
            return replace(evaluation, setback=selecting)
        split = cast(Prepared, prepared[self._keys.plugin(cell.task.plugin)]).split_key
        return replace(evaluation, split=split, requests=requests, selecting=selecting)

    def _requests(
        self, cell: Cell, task: Task, prepared: Mapping[str, Prepared | Outcome], seed: int
    ) -> Sequence[Request] | Outcome:
        subjects: Sequence[Method | str] = cell.method.candidates or [cell.method.label]
        if len(subjects) > 1:  # so that not even a tie depends on how the suite lists them
            subjects = sorted(
                cell.method.candidates, key=lambda m: (epochs_of(m) or 0, digest(parameters(m)))
            )
        ready = _fit_for(subjects[0], prepared[self._keys.plugin(task)])
        if isinstance(ready, Outcome):
            return ready
        return [self._request(subject, task, ready, seed) for subject in subjects]

    def _request(self, subject: Method | str, task: Task, ready: Prepared, seed: int) -> Request:
        if isinstance(subject, str):
            fit_key = digest([subject, ready.graph_key, seed, library_versions()])
        else:
            fit_key = self._keys.fit(subject, ready.graph_key, seed, self._settings)
        if isinstance(subject, Supervised):
            fit_key = digest([fit_key, ready.labels_key])
        key = digest([fit_key, self._keys.plugin(task), ready.split_key])
        return Request(key, fit_key, subject, task, ready.problem, ready.graph_key, seed)


def load_all(datasets: Mapping[str, Dataset], preparer: Preparer) -> dict[str, Data | Outcome]:
    """Each at seed 0. Raises one `InputError` for all that are not as they should be."""
    loaded: dict[str, Data | Outcome] = {}
    faults = []
    for name, dataset in datasets.items():
        try:
            loaded[name] = preparer.load(dataset, 0)
        except InputError as error:
            faults.append(f"dataset {dataset.name}: {error}")
        except Exception as error:  # a fault in a plugin costs only its own cells
            loaded[name] = Outcome.from_error(error)
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))
    return loaded


def share_fits(requests: Iterable[Request]) -> list[list[Request]]:
    """Group requests that one fit can answer: the same graph and method, but for its epochs."""
    groups: dict[tuple[object, ...], list[Request]] = {}
    for request in requests:
        subject = request.subject
        family = request.fit_key if isinstance(subject, Supervised) else family_of(subject)
        groups.setdefault((request.graph_key, request.seed, family), []).append(request)
    return list(groups.values())


def family_of(subject: Method | str) -> str:
    """The same for methods that differ only in their epochs, and for all reference rows."""
    if isinstance(subject, str):
        return ""
    settings = parameters(subject)
    if epochs_of(subject) is not None:
        settings.pop("epochs", None)
    return digest([subject.name, settings])


def full_name(dataset: Dataset) -> str:
    return f"{dataset.name}({', '.join(f'{k}={v!r}' for k, v in parameters(dataset).items())})"


def _with_classes(batch: Sequence[Evaluation], data: Data) -> list[Evaluation]:
    def keeps_the_nodes(e: Evaluation) -> bool:
        return any(r.problem.graph.num_nodes == data.graph.num_nodes for r in e.requests[:1])

    classes = classes_of(data)
    return [replace(e, classes=classes) if keeps_the_nodes(e) else e for e in batch]


def _fit_for(subject: Method | str, ready: Prepared | Outcome) -> Prepared | Outcome:
    """Or why this subject has no place in the task."""
    if isinstance(ready, Outcome):
        return ready
    if isinstance(subject, External) and not subject.trained_on and ready.holds_out_edges:
        return Outcome("skipped", SEEN_EVERYTHING)
    if isinstance(subject, Supervised) and isinstance(ready.labels_key, Outcome):
        return ready.labels_key
    return ready
