"""Reads a suite file, and checks all of it before anything runs."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from .._claims.nudges import Nudges, Specs
from .._claims.reading import read_claims
from .._leaderboard.terms import read_leaderboard
from .._plugins.registry import Registry
from ..task import Task
from . import document
from .display import named, read_plots, read_published
from .document import Node
from .entries import Spec, apply_defaults, expand_all, read_embeddings, read_specs
from .extending import Extension, Parts, added_to
from .given import node_of
from .model import TIE_MARGIN, Cell, Entry, Experiment, Suite, references_of

MOST_EVALUATIONS = 1_000_000  # cells × seeds × candidates

_SUITE_KEYS = ["name", "seeds", "plugins", "experiments", "extends", "methods", "leaderboard"]
_PARTS = ["datasets", "methods", "tasks"]
_EXPERIMENT_KEYS = [
    "name",
    "description",
    "seeds",
    "most_seeds",
    "split_seed",
    *_PARTS,
    "embeddings",
    "defaults",
    "published",
    "plots",
    "claims",
    "nudges",
    "tie_margin",
]


def load_suite(path: Path, registry: Registry, seeds: int | None = None) -> Suite:
    """`seeds` is what the run will use in place of the suite's, and counts for its size."""
    return _read_suite(document.read(path), registry, seeds).suite


def suite_from(mapping: Mapping[str, Any], registry: Registry, seeds: int | None = None) -> Suite:
    return _read_suite(node_of(mapping), registry, seeds).suite


@dataclass(frozen=True)
class _Read:
    """A suite, with what another needs to extend it."""

    suite: Suite
    seeds: int
    written: Mapping[str, tuple[Node, Parts]]
    """Its experiments, by name."""


def _read_suite(
    root: Node, registry: Registry, seeds: int | None, extending: Sequence[Path] = ()
) -> _Read:
    path, given = root.path, root.mapping(_SUITE_KEYS, "a suite")
    name = given["name"].text("name") if "name" in given else path.stem
    if "name" in given and not re.fullmatch(r'[^./\\:*?"<>|][^/\\:*?"<>|]{0,99}', name):
        given["name"].fail(f"the suite's name names its results folder, so it cannot be {name!r}")
    base, inherited = _Read(Suite(name, path, []), 1, {}), []
    if "extends" in given:
        extension = Extension.read(given["extends"], chain := [*extending, path])
        base = _read_suite(document.read(extension.suite), registry, seeds, chain)
        inherited = [extension.stored(base.suite.name), *base.suite.inherited]
    elif "methods" in given:
        given["methods"].fail("methods belong in an experiment, unless the suite extends another")
    elif "experiments" not in given:
        root.fail("a suite needs 'experiments'")
    for item in given["plugins"].items("plugins") if "plugins" in given else []:
        file = path.parent / item.text("a plugin file")
        with item.blamed():
            registry.add_file(file)

    suite_seeds, written = _seeds(given, base.seeds), _written(given, base)
    experiments = _experiments(written, registry, suite_seeds, seeds)
    leaderboard = base.suite.leaderboard
    if "leaderboard" in given:
        cells = [cell for e in experiments if not e.nudge for cell in e.cells]
        leaderboard = read_leaderboard(given["leaderboard"], cells)
    return _Read(Suite(name, path, experiments, leaderboard, inherited), suite_seeds, written)


def _written(given: Mapping[str, Node], base: _Read) -> dict[str, tuple[Node, Parts]]:
    everywhere = {key: given[key] for key in given.keys() & {"methods"}}
    written = {
        name: (node, added_to(own, everywhere)) for name, (node, own) in base.written.items()
    }
    seen: set[str] = set()
    for node in given["experiments"].items("experiments") if "experiments" in given else ():
        parts = node.mapping(_EXPERIMENT_KEYS, "an experiment", ["name"])
        if (title := parts["name"].text("name")) in seen:
            parts["name"].fail(f"there is already an experiment named {title!r}")
        seen.add(title)
        if title in written:
            written[title] = node, added_to(written[title][1], parts)
        else:
            written[title] = node, node.mapping(_EXPERIMENT_KEYS, "an experiment", _PARTS)
    return written


def _experiments(
    written: Mapping[str, tuple[Node, Parts]],
    registry: Registry,
    suite_seeds: int,
    seeds: int | None,
) -> list[Experiment]:
    experiments: dict[str, Experiment] = {}
    evaluations = 0
    for title, (node, parts) in written.items():
        if title in experiments:
            parts["name"].fail(f"there is already a nudge named {title!r}")
        specs, own_seeds = _read_parts(parts, registry), _seeds(parts, suite_seeds)
        nudges = Nudges.read(parts["nudges"]) if "nudges" in parts else None
        most = max(own_seeds, seeds or 0)
        size = math.prod(sum(spec.size for spec in part) for part in specs)
        evaluations += size * (most + (len(nudges.choices) * nudges.seeds if nudges else 0))
        if evaluations > MOST_EVALUATIONS:
            node.fail(
                f"cells × seeds × candidates come to {evaluations:,}; "
                f"the limit is {MOST_EVALUATIONS:,}"
            )
        cells_of = partial(_seeded_cells, parts)
        experiment = experiments[title] = _experiment(parts, own_seeds, cells_of(title, specs))
        for nudged in nudges.experiments(experiment, specs, cells_of) if nudges else ():
            if experiments.setdefault(nudged.name, nudged) is not nudged:
                parts["nudges"].fail(f"there is already an experiment named {nudged.name!r}")
    return list(experiments.values())


def _experiment(parts: dict[str, Node], seeds: int, cells: Sequence[Cell]) -> Experiment:
    published = read_published(parts["published"], cells) if "published" in parts else {}
    margin = parts.get("tie_margin")
    return Experiment(
        parts["name"].text("name"),
        parts["description"].text("description") if "description" in parts else "",
        seeds,
        cells,
        published,
        read_plots(parts["plots"], cells) if "plots" in parts else [],
        read_claims(parts["claims"], cells, published) if "claims" in parts else [],
        margin.typed(NonNegativeFloat, "tie_margin") if margin else TIE_MARGIN,
    )


def _seeded_cells(parts: dict[str, Node], title: str, specs: Specs) -> list[Cell]:
    cells = _cells(title, *specs)
    if "split_seed" in parts:
        fixed = parts["split_seed"].typed(NonNegativeInt, "split_seed")
        cells = [replace(cell, split_seed=fixed) for cell in cells]
    for name, count in parts["most_seeds"].pairs("most_seeds") if "most_seeds" in parts else ():
        meant, most = set(named(cells, "dataset", name)), count.typed(PositiveInt, "most_seeds")
        cells = [replace(cell, most_seeds=most) if cell in meant else cell for cell in cells]
    return cells


def _seeds(given: dict[str, Node], otherwise: int) -> int:
    return given["seeds"].typed(PositiveInt, "seeds") if "seeds" in given else otherwise


def _read_parts(
    parts: dict[str, Node], registry: Registry
) -> tuple[list[Spec], list[Spec], list[Spec]]:
    datasets = read_specs(parts["datasets"], "dataset", registry)
    names = [name for spec in datasets for name in (spec.label, spec.cls.name)]
    methods = read_specs(parts["methods"], "method", registry, names)
    if "defaults" in parts:
        apply_defaults(parts["defaults"], methods)
    methods += read_embeddings(parts["embeddings"]) if "embeddings" in parts else []
    return datasets, methods, read_specs(parts["tasks"], "task", registry, names)


def _cells(
    experiment: str, datasets: Sequence[Spec], methods: Sequence[Spec], tasks: Sequence[Spec]
) -> list[Cell]:
    cells = []
    for _, dataset in expand_all(datasets):
        rows, columns = expand_all(methods, dataset), expand_all(tasks, dataset)
        for task_spec, task in columns:
            selector = _selector(task_spec, [entry for _, entry in columns])
            references = references_of(task.plugin)
            for method_spec, method in rows:
                selects = len(method.candidates) > 1
                if selects and not (selector or task.plugin.has_validation):
                    task_spec.node.fail(
                        f"{task.label} has no validation data to select {method.label} on: "
                        "give it select_by, naming another task of this experiment"
                    )
                if method.title in references:
                    method_spec.node.fail(f"{method.title} is a row of {task.label}: add a label")
                cells.append(Cell(experiment, dataset, method, task, selector if selects else None))
            cells += [Cell(experiment, dataset, Entry(name, {}, ()), task) for name in references]
    return cells


def _selector(spec: Spec, tasks: Sequence[Entry[Any]]) -> Entry[Task] | None:
    if spec.select_by is None:
        return None
    name = spec.select_by.one_of([task.label for task in tasks], "task of this experiment")
    chosen, *others = (task for task in tasks if task.label == name)
    if others:
        spec.select_by.fail(f"several tasks are called {name}: give the one you mean a label")
    if not chosen.plugin.has_validation:
        spec.select_by.fail(f"{name} has no validation data to select on")
    return chosen
