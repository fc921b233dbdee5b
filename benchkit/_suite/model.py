"""A validated suite."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from .._digest import digest
from .._names import only_named
from .._plugin import Plugin
from ..dataset import Dataset
from ..io._external import External
from ..method import Method, Supervised
from ..task import Task

P = TypeVar("P", bound=Plugin)


def variant_text(variant: Mapping[str, Any]) -> str:
    shown = {name: v.name if isinstance(v, Path) else v for name, v in variant.items()}
    return ", ".join(f"{name}={value}" for name, value in sorted(shown.items()))


def title_of(label: str, variant: str) -> str:
    return f"{label} ({variant})" if variant else label


@dataclass(frozen=True, eq=False)
class Entry(Generic[P]):
    """A dataset, method or task as one row or column of a table."""

    label: str
    variant: Mapping[str, Any]
    """The parameters that tell it from others of its label."""
    candidates: Sequence[P]
    """Several if a method selects; none for a task's reference row."""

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


@dataclass(frozen=True, eq=False)
class Cell:
    """One number of a table, before seeds."""

    experiment: str
    dataset: Entry[Dataset]
    method: Entry[Method]
    task: Entry[Task]
    selector: Task | None = None
    """The task whose validation chooses among the candidates, if not the cell's own."""
    split_seed: int | None = None
    """If set, every seed gets this seed's data and splits, and only the training varies."""
    search_seed: int | None = None
    """If set, the candidates are tried at this seed alone, and its choice serves every seed."""

    @property
    def judges(self) -> list[Task]:
        return [task for task in (self.task.plugin, self.selector) if task]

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
        if isinstance(self.method.plugin, Supervised):
            return "supervised"
        return "control" if self.method.plugin.control else "method"


@dataclass(frozen=True)
class Figure:
    """A published result."""

    value: float
    deviation: float | None
    source: str


@dataclass(frozen=True)
class Plot:
    """A metric against a swept parameter, with a panel for each value of another."""

    task: str
    metric: str
    x: str
    panels: str | None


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


@dataclass(frozen=True)
class Experiment:
    name: str
    description: str
    seeds: int
    cells: Sequence[Cell]
    published: Mapping[tuple[str, str], Figure]
    """By cell id and metric."""
    plots: Sequence[Plot]
    claims: Sequence[Claim]


@dataclass(frozen=True)
class Suite:
    name: str
    path: Path
    experiments: Sequence[Experiment]

    def seeded_cells(self) -> Iterator[tuple[Cell, int]]:
        for experiment in self.experiments:
            for cell in experiment.cells:
                for seed in range(experiment.seeds):
                    yield cell, seed

    def narrowed(self, only: Mapping[str, Sequence[str]], seeds: int | None) -> "Suite":
        """Keep the experiments, datasets and methods named under those words in `only`.

        Claims go, since they are answered for the whole suite.
        """

        def names(cell: Cell, kind: str) -> list[str]:
            return [cell.experiment] if kind == "experiment" else getattr(cell, kind).names

        kept = set(only_named([c for e in self.experiments for c in e.cells], only, names))
        narrowed = [
            replace(e, cells=[c for c in e.cells if c in kept], seeds=seeds or e.seeds, claims=[])
            for e in self.experiments
        ]
        return replace(self, experiments=[e for e in narrowed if e.cells])
