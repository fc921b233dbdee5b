"""A validated suite."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from .._contract import Plugin, parameters
from .._plugins.files import beside, file_of, note_offer
from .._util.digest import digest
from .._util.names import only_named
from ..dataset import Dataset
from ..io._external import External
from ..method import Method
from ..task import Task

P = TypeVar("P", bound=Plugin)

NEAR = 0.02
"""How far a score may be from a figure, unless a claim says otherwise."""
TIE_MARGIN = 0.01


def variant_text(variant: Mapping[str, Any]) -> str:
    shown = {name: v.name if isinstance(v, Path) else v for name, v in variant.items()}
    return ", ".join(f"{name}={value}" for name, value in sorted(shown.items()))


def epochs_of(method: object) -> int | None:
    epochs = getattr(method, "epochs", None)
    return epochs if isinstance(epochs, int) else None


def trial_of(method: Plugin) -> str:
    """The same for methods that differ only in their epochs."""
    settings = parameters(method) | ({} if epochs_of(method) is None else {"epochs": None})
    return repr([method.name, settings])


def references_of(task: Task) -> Mapping[str, Any]:
    with beside(file := file_of(type(task))):
        references = task.references()
    for reference in references.values():
        if file and isinstance(reference, Method):
            note_offer(type(reference), file)
    return references


def title_of(label: str, variant: str) -> str:
    return f"{label} ({variant})" if variant else label


@dataclass(frozen=True, eq=False)
class Entry(Generic[P]):
    """A dataset, method or task as one row or column of a table."""

    label: str
    variant: Mapping[str, Any]
    """The parameters that tell it from others of its label."""
    candidates: Sequence[P]
    """Several if a method or a task selects; none for a task's reference row."""
    select_on: str | None = None
    """Of a task: the metric that selection goes by, if not its primary one."""
    drawn: Callable[[int], "Entry[P]"] | None = None
    """Of a random search: the entry with a seed's own trials. `candidates` are seed 0's."""

    def at(self, seed: int) -> "Entry[P]":
        return self.drawn(seed) if self.drawn else self

    @property
    def plugin(self) -> P:
        return self.candidates[0]

    @cached_property
    def variant_text(self) -> str:
        return variant_text(self.variant)

    @property
    def title(self) -> str:
        return title_of(self.label, self.variant_text)

    @property
    def names(self) -> list[str]:
        """What it may be called by."""
        return [self.label, *(plugin.name for plugin in self.candidates[:1])]


def budget_of(method: Entry[Method]) -> tuple[int, int]:
    """Its trials, and the checkpoints of each."""
    if (count := len(method.candidates)) < 2:
        return count, 1
    trials = len(set(map(trial_of, method.candidates)))
    return trials, round(count / trials)


def criterion_of(task: Entry[Task]) -> str:
    return task.select_on or task.plugin.primary


@dataclass(frozen=True, eq=False)
class Cell:
    """One number of a table, before seeds."""

    experiment: str
    dataset: Entry[Dataset]
    method: Entry[Method]
    task: Entry[Task]
    selector: Entry[Task] | None = None
    """The task whose validation chooses among the candidates, if not the cell's own."""
    split_seed: int | None = None
    """If set, every seed gets this seed's data and splits, and only the training varies."""
    most_seeds: int | None = None

    def at(self, seed: int) -> "Cell":
        """With the trials that this seed draws."""
        return replace(self, method=self.method.at(seed)) if self.method.drawn else self

    @property
    def tasks(self) -> list[Entry[Task]]:
        """Its own, and then any other that selects for it."""
        return [task for task in (self.task, self.selector) if task]

    @property
    def entries(self) -> list[Entry[Any]]:
        return [self.dataset, self.method, *self.tasks]

    @cached_property
    def methods(self) -> Sequence[Method]:
        """What is fitted: the candidates, or the method that a reference row is, if it is one."""
        if self.method.candidates:
            return self.method.candidates
        reference = references_of(self.task.plugin)[self.method.label]
        return [reference] if isinstance(reference, Method) else []

    @property
    def swept(self) -> dict[str, Any]:
        return {**self.dataset.variant, **self.task.variant, **self.method.variant}

    @cached_property
    def id(self) -> str:
        return digest([self.experiment, self.dataset.title, self.method.title, self.task.title])

    @property
    def role(self) -> str:
        if not self.method.candidates:
            return "reference"
        if isinstance(self.method.plugin, External):
            return "external"
        if self.method.plugin.needs_labels:
            return "supervised"
        return "control" if self.method.plugin.control else "method"


@dataclass(frozen=True)
class Published:
    """A published result."""

    value: float
    deviation: float | None
    source: str


COSTS = {
    "fit_seconds": "Seconds of the chosen fit",
    "search_seconds": "Seconds, with the search",
    "peak_memory_mb": "Peak memory (MB)",
    "peak_gpu_mb": "Peak GPU memory (MB)",
}
"""The stored columns that can be shown like a metric, each with its title."""
SIZES = ("nodes", "edges")


@dataclass(frozen=True)
class Plot:
    """A metric or a cost, against a swept parameter or the graph's size."""

    task: str
    metric: str
    x: str
    panels: str | None
    """Another swept parameter, each value of which gets a panel."""
    x_label: str = ""
    y_label: str = ""


@dataclass(frozen=True)
class Claim:
    """What a suite expects of one cell: to be near `target`, or else to beat all of `rivals`."""

    says: str
    metric: str
    cell: str
    margin: float
    """How near, or by how much."""
    target: float | None = None
    rivals: Sequence[str] = ()
    published_lead: float | None = None
    nudge: bool = True
    """Whether the experiment's nudges ask it again."""
    index: int = 0
    """In a nudge: the place of the original among its experiment's claims."""

    @property
    def cells(self) -> list[str]:
        return [self.cell, *self.rivals]


@dataclass(frozen=True)
class Nudge:
    experiment: str
    choice: str

    @property
    def title(self) -> str:
        return f"{self.experiment}, with {self.choice}"


@dataclass(frozen=True)
class Experiment:
    name: str
    description: str
    seeds: int
    cells: Sequence[Cell]
    published: Mapping[tuple[str, str], Published]
    """By cell id and metric."""
    plots: Sequence[Plot]
    claims: Sequence[Claim]
    tie_margin: float = TIE_MARGIN
    nudge: Nudge | None = None
    """If it only asks another experiment's claims again."""

    def seeds_of(self, cell: Cell) -> int:
        return min(self.seeds, cell.most_seeds or self.seeds)


Weights = Literal["equal", "span"]


@dataclass(frozen=True)
class Leaderboard:
    """How a suite's cells add up to one score, and the terms on which a newcomer joins."""

    version: str
    chance: str
    baselines: Sequence[str]
    """The rows of the suite that declares it, without those that an extension adds."""
    kinds: Mapping[str, Sequence[str]]
    """Groups of datasets."""
    quick: Sequence[str]
    scale: Mapping[str, Mapping[str, tuple[float, float]]] | None
    """By task and dataset: the scores that count as 0 and 100. None until they are fixed."""
    dim: int | None
    trials: int
    select: Mapping[str, Any]
    """Searched for every newcomer that has these parameters."""
    epochs: int | None = None
    checkpoints: int | None = None
    """The most that a trial may have."""
    most_trials: int | None = None
    """`trials`, or the most that a baseline has. The layouts of release 0.2 lack these two."""
    weights: Weights = "equal"
    """Of a task's cells. By `span`, one counts less if chance and the best lie close in it."""
    own_search: bool = True
    """Whether a newcomer's trials are drawn from its `search`, or keep its defaults."""
    experiments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By task and dataset: the one whose scores count, should an extension repeat that pair."""


@dataclass(frozen=True)
class Suite:
    name: str
    path: Path
    experiments: Sequence[Experiment]
    leaderboard: Leaderboard | None = None
    inherited: Sequence[Path] = ()
    """Where the suites that it extends keep their rows, the nearest first."""

    def seeded_cells(self) -> Iterator[tuple[Cell, int]]:
        for experiment in self.experiments:
            for cell in experiment.cells:
                for seed in range(experiment.seeds_of(cell)):
                    yield cell.at(seed), seed

    def narrowed(self, only: Mapping[str, Iterable[str]], seeds: int | None) -> "Suite":
        """Keep the experiments, datasets and methods named under those words in `only`.

        Claims go, since they are answered for the whole suite.
        """

        nudges = {experiment.name for experiment in self.experiments if experiment.nudge}

        def names(cell: Cell, kind: str) -> list[str]:
            if kind != "experiment":
                return list(getattr(cell, kind).names)
            return [cell.experiment] + ["nudges"] * (cell.experiment in nudges)

        kept = set(only_named([c for e in self.experiments for c in e.cells], only, names))
        narrowed = [
            replace(e, cells=[c for c in e.cells if c in kept], seeds=seeds or e.seeds, claims=[])
            for e in self.experiments
        ]
        return replace(self, experiments=[e for e in narrowed if e.cells])
