"""An experiment's `nudges`: its claims, asked again with one open choice changed at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import PositiveInt

from .._contract import parameters
from .._suite.display import any_named
from .._suite.document import Node
from .._suite.entries import Spec
from .._suite.model import Cell, Experiment, Nudge

_GROUPS = ("datasets", "methods", "tasks")
_SEEDS = 3
Specs = Sequence[Sequence[Spec]]
"""Of the datasets, the methods and the tasks."""


@dataclass(frozen=True)
class Nudges:
    choices: Sequence[tuple[Node, Node]]
    datasets: Node | None
    seeds: int

    @classmethod
    def read(cls, node: Node) -> "Nudges":
        given = node.mapping(["choices", "datasets", "seeds"], "nudges", ["choices"])
        seeds = given["seeds"].typed(PositiveInt, "seeds") if "seeds" in given else _SEEDS
        return cls(given["choices"].pairs("choices"), given.get("datasets"), seeds)

    def experiments(
        self, base: Experiment, specs: Specs, cells_of: Callable[[str, Specs], list[Cell]]
    ) -> list[Experiment]:
        """One for each choice, with only the cells of the claims that it touches."""
        within = any_named(base.cells, "dataset", self.datasets) if self.datasets else base.cells
        found = []
        for key, changes in self.choices:
            nudge = Nudge(base.name, key.text("the name of a choice"))
            twins = {_place(c): c for c in cells_of(nudge.title, _changed(specs, changes))}
            pairs = {c.id: (c, twins[_place(c)]) for c in within if _place(c) in twins}
            if not (experiment := self._experiment(base, nudge, pairs)).claims:
                key.fail(f"{nudge.choice!r} changes nothing that a claim is about")
            found.append(experiment)
        return found

    def _experiment(
        self, base: Experiment, nudge: Nudge, pairs: Mapping[str, tuple[Cell, Cell]]
    ) -> Experiment:
        touched = {id_ for id_, (old, new) in pairs.items() if _settings(old) != _settings(new)}
        twin = {id_: replace(new, most_seeds=self.seeds) for id_, (_, new) in pairs.items()}
        claims = [
            replace(c, cell=twin[c.cell].id, rivals=[twin[r].id for r in c.rivals], index=index)
            for index, c in enumerate(base.claims)
            if c.nudge
            and touched.intersection(c.cells)
            and all(i in twin and c.metric in twin[i].task.plugin.metrics for i in c.cells)
        ]
        needed = {id_ for claim in claims for id_ in claim.cells}
        published = {(twin[i].id, m): p for (i, m), p in base.published.items() if i in twin}
        cells = [cell for cell in twin.values() if cell.id in needed]
        return Experiment(nudge.title, "", self.seeds, cells, published, [], claims, nudge=nudge)


def _changed(specs: Specs, changes: Node) -> Specs:
    """Values for a whole group go to those of it that have the parameter. A label's win."""
    groups = dict(zip(_GROUPS, specs, strict=True))
    everyone = [spec for group in specs for spec in group]
    given = changes.mapping([*groups, *(spec.label for spec in everyone)], "a choice")
    copies = {spec: replace(spec, nudged={}) for spec in everyone}
    for whom in sorted(given, key=lambda whom: whom not in groups):
        meant = groups.get(whom) or [spec for spec in everyone if spec.label == whom]
        for name, value in given[whom].mapping([n for s in meant for n in s.types], whom).items():
            for spec in (spec for spec in meant if name in spec.types):
                if name in spec.sweep:
                    value.fail(f"{name} of {spec.label} is swept, so a nudge cannot set it")
                copies[spec].nudged[name] = spec.convert(name, value)
    return [[copies[spec] for spec in group] for group in specs]


def _place(cell: Cell) -> tuple[str, str, str]:
    return cell.dataset.title, cell.method.title, cell.task.title


def _settings(cell: Cell) -> str:
    return repr([parameters(plugin) for entry in cell.entries for plugin in entry.candidates])
