"""From cells to evaluations, a dataset and a seed at a time, so that few graphs are held."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from .._adjacency import edge_count
from .._results.uses import PluginUsage
from .._reuse.keys import Keys, full_name
from .._suite.model import Cell
from .._util.digest import digest
from .._util.errors import InputError, TooLarge
from .._workers.jobs import Outcome, Settings
from .._workers.parcels import Parcel
from ..dataset import Data, Dataset
from ..graph import Graph
from ..task import Task
from .candidates import Candidates
from .pictures import classes_of
from .prepare import Prepared
from .preparer import Preparer
from .selection import Evaluation

_DECIDING = ("_engine.candidates", "_engine.prepare", "_engine.selection")


@dataclass(frozen=True)
class Loaded:
    """While it waits for its turn, its large arrays are on disk."""

    data: Parcel[Data] | Outcome
    uses: Sequence[PluginUsage] = ()
    fingerprint: str = ""
    weighted: bool = False
    num_nodes: int = 0
    classes: Sequence[int] = ()
    num_edges: int = 0

    @classmethod
    def of(cls, data: Data, uses: Sequence[PluginUsage]) -> "Loaded":
        weights = data.graph.adjacency.data
        weighted = data.graph.weighted and bool((abs(weights) != 1).any())
        edges = edge_count(data.graph.adjacency, data.graph.directed)
        facts = digest(data), weighted, data.graph.num_nodes, classes_of(data), edges
        return cls(Parcel.of(data), uses, *facts)


@dataclass
class _Splitting:
    """One draw of a dataset, which each task splits when first asked."""

    loaded: Loaded
    seed: int
    with_labels: bool
    preparer: Preparer
    keys: Keys
    _done: dict[str, tuple[Prepared | Outcome, list[PluginUsage]]] = field(default_factory=dict)
    _graphs: dict[str, Parcel[Graph]] = field(default_factory=dict)

    @cached_property
    def _data(self) -> Data | Outcome:
        data = self.loaded.data
        return data if isinstance(data, Outcome) else data.open()

    def prepared(self, task: Task) -> Prepared | Outcome:
        if isinstance(self._data, Outcome):
            return self._data
        if (key := self.keys.of(task).key) not in self._done:
            found, uses = self.preparer.prepare(task, self._data, self.seed, self.with_labels)
            if isinstance(found, Prepared):  # tasks that split alike share one copy
                found = replace(found, graph=self._graphs.setdefault(found.graph_key, found.graph))
            self._done[key] = found, uses
        return self._done[key][0]

    def uses(self, cell: Cell) -> list[PluginUsage]:
        keys = (self.keys.of(task).key for entry in cell.tasks for task in entry.candidates)
        return [*self.loaded.uses, *(u for k in keys if k in self._done for u in self._done[k][1])]


class Plan:
    def __init__(
        self, wanted: Iterable[tuple[Cell, int]], keys: Keys, settings: Settings, preparer: Preparer
    ) -> None:
        """Loads every dataset once, so that a missing file is reported before any training."""
        self._keys, self._settings, self._preparer = keys, settings, preparer
        self._candidates = Candidates(keys, settings)
        self._cells: dict[str, dict[tuple[int, int], list[Cell]]] = {}
        """By dataset, then by the seeds of the split and of the fit."""
        self._datasets: dict[str, Dataset] = {}
        self._engine = PluginUsage(
            "engine", "", keys.snapshot.of_modules(f"benchkit.{m}" for m in _DECIDING)
        )
        name_of = cache(lambda entry: full_name(entry.plugin))
        for cell, seed in wanted:
            name = name_of(cell.dataset)
            self._datasets[name] = cell.dataset.plugin
            seeds = seed if cell.split_seed is None else cell.split_seed, seed
            self._cells.setdefault(name, {}).setdefault(seeds, []).append(cell)
            keys.recipe(cell)  # which fixes the state of its code and files for this run
        self._first = load_all(self._datasets, preparer)
        first = self._first.items()
        self.fingerprints = {name: each.fingerprint for name, each in first if each.fingerprint}
        """By the dataset's name and parameters: the hash of its data at seed 0."""
        self.weighted = {name for name, each in first if each.weighted}

    def batches(
        self, is_done: Callable[[Cell, int, str], bool], last_pass: bool = True
    ) -> Iterator[list[Evaluation]]:
        """The evaluations that share one dataset and seed, and so may share fits.

        `is_done` is asked of each cell, seed and key before any graph is drawn or split.
        """
        for name, by_seeds in self._cells.items():
            loaded = self._first.pop(name) if last_pass else self._first[name]
            fingerprint, dataset, drawn_at = (
                self.fingerprints.get(name, ""),
                self._datasets[name],
                0,
            )
            for (split_seed, seed), wanted in sorted(by_seeds.items()):
                shared = digest([fingerprint, seed, self._settings])
                keys = {cell: digest([self._keys.recipe(cell), shared]) for cell in wanted}
                if not (cells := [cell for cell in wanted if not is_done(cell, seed, keys[cell])]):
                    continue
                if dataset.random and split_seed != drawn_at:
                    loaded, drawn_at = self._draw(dataset, split_seed), split_seed
                bare = [Evaluation(cell, seed, keys[cell], fingerprint) for cell in cells]
                yield self._batch(bare, loaded, split_seed)

    def _draw(self, dataset: Dataset, seed: int) -> Loaded:
        try:
            return Loaded.of(*self._preparer.load(dataset, seed))
        except Exception as error:
            return Loaded(self._preparer.outcome_of(error))

    def _batch(self, bare: Sequence[Evaluation], loaded: Loaded, seed: int) -> list[Evaluation]:
        with_labels = any(method.needs_labels for each in bare for method in each.cell.methods)
        splitting = _Splitting(loaded, seed, with_labels, self._preparer, self._keys)
        return [self._filled(evaluation, splitting) for evaluation in bare]

    def _filled(self, evaluation: Evaluation, splitting: _Splitting) -> Evaluation:
        cell, seed, prepared = evaluation.cell, evaluation.seed, splitting.prepared
        selecting = (
            self._candidates.of(cell, cell.selector, prepared, seed) if cell.selector else ()
        )
        own = self._candidates.of(cell, cell.task, prepared, seed)
        evaluation = replace(evaluation, uses=[self._engine, *splitting.uses(cell)])
        if isinstance(own, Outcome):
            return replace(evaluation, unscored=own)
        if isinstance(selecting, Outcome):
            return replace(evaluation, unscored=selecting)
        problem = prepared(own[0].task)
        assert isinstance(problem, Prepared)
        if seed == 0 and problem.num_nodes == splitting.loaded.num_nodes:
            evaluation = replace(evaluation, classes=splitting.loaded.classes)
        evaluation = replace(
            evaluation, size=(splitting.loaded.num_nodes, splitting.loaded.num_edges)
        )
        return replace(evaluation, split=problem.split_key, candidates=own, selecting=selecting)


def load_all(datasets: Mapping[str, Dataset], preparer: Preparer) -> dict[str, Loaded]:
    """Each at seed 0. Raises one `InputError` for all that are not as they should be."""
    loaded, faults = {}, []
    for name, dataset in datasets.items():
        try:
            loaded[name] = Loaded.of(*preparer.load(dataset, 0))
        except (InputError, TooLarge) as error:
            faults.append(f"dataset {dataset.name}: {error}")
        except Exception as error:  # a fault in a plugin costs only its own cells
            loaded[name] = Loaded(preparer.outcome_of(error))
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))
    return loaded
