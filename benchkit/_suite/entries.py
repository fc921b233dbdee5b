"""One item of a suite's `datasets`, `methods` or `tasks`: checked, then expanded."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

from pydantic import PositiveInt

from .._contract import Plugin, defaults_of, parameter_types
from .._plugins.files import beside, file_of
from .._plugins.registry import KINDS, Registry, check_contract, check_metrics
from .._util.errors import describe
from .._util.names import fold, grouped
from ..io._external import External
from ..task import Task
from . import search
from .document import Node, Object
from .given import as_plugin, node_of
from .model import Entry

_OPTIONS = {
    "dataset": ["name", "label", "sweep"],
    "method": ["name", "label", "sweep", "per_dataset", "select", "trials"],
    "task": ["name", "label", "sweep", "per_dataset", "select", "select_by", "select_on"],
}


@dataclass(eq=False)
class Spec:
    """An item as written, with its values converted to their parameters' types."""

    node: Node
    cls: type[Plugin]
    label: str
    types: Mapping[str, Any]
    instance: Plugin | None = None
    """If a program gave one: its values stand wherever the item sets none."""
    fixed: dict[str, Any] = field(default_factory=dict)
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    select: dict[str, Any] = field(default_factory=dict)
    trials: int | None = None
    per_dataset: dict[str, dict[str, Any]] = field(default_factory=dict)
    select_by: Node | None = None
    select_on: Node | None = None
    distinction: dict[str, Any] = field(default_factory=dict)
    """The fixed values that tell it from other items of its label."""
    nudged: dict[str, Any] = field(default_factory=dict)
    """Values that override all the others."""

    @property
    def size(self) -> int:
        return math.prod(map(len, self.sweep.values())) * search.size(self.select, self.trials)

    @property
    def values(self) -> dict[str, Any]:
        own = {name: getattr(self.instance, name) for name in self.types if self.instance}
        return {k: v for k, v in own.items() if k not in self.sweep | self.select} | self.fixed

    def convert(self, name: str, node: Node) -> Any:
        value = node.typed(self.types[name], f"{name} of {self.cls.name}")
        return _with_paths_beside(node, value)

    def expand(self, dataset: Entry[Any] | None = None) -> Iterator[Entry[Any]]:
        """An entry for each point of the sweep, with a candidate for each point of `select`."""
        pinned: dict[str, Any] = {}
        for name in reversed(dataset.names if dataset else []):  # a label beats a plugin's name
            pinned |= self.per_dataset.get(name, {})
        pinned |= self.nudged
        select = {name: values for name, values in self.select.items() if name not in pinned}
        for swept in search.grid(self.sweep):
            yield self._entry(pinned, swept, select)

    def _entry(
        self, pinned: dict[str, Any], swept: dict[str, Any], select: dict[str, Any]
    ) -> Entry[Any]:
        @cache
        def drawn(seed: int) -> Entry[Any]:
            tried = search.points(select, self.trials, seed)
            candidates = [self._build(self.fixed | pinned | swept | point) for point in tried]
            return Entry(self.label, self.distinction | swept, candidates, self._metric(candidates))

        return replace(drawn(0), drawn=drawn) if search.is_random(select, self.trials) else drawn(0)

    def _metric(self, candidates: Sequence[Plugin]) -> str | None:
        """A task's metrics may depend on its parameters, so they are checked only now."""
        if not isinstance(task := candidates[0], Task):
            return None
        with self.node.blamed():
            check_metrics(task)
        if any(getattr(other, "metrics", None) != task.metrics for other in candidates):
            self.node.fail(f"the values in select give {task.name} different metrics")
        if len(candidates) > 1 and not task.has_validation:
            self.node.fail(f"{self.label} has no validation data to select its parameters on")
        metric = self.select_on.one_of(task.metrics, "metric") if self.select_on else task.primary
        return None if metric == task.primary else metric

    def _build(self, values: dict[str, Any]) -> Plugin:
        try:
            with beside(file_of(self.cls)):
                if self.instance is None:
                    return self.cls(**values)
                return replace(self.instance, **values) if values else self.instance
        except Exception as error:
            why = str(error) if isinstance(error, ValueError) else describe(error)
            self.node.fail(f"{self.cls.name}: {why}")


def read_specs(
    node: Node, kind: str, registry: Registry, datasets: Sequence[str] = ()
) -> list[Spec]:
    specs = [_read_spec(item, kind, registry, datasets) for item in node.items(f"{kind}s")]
    if kind == "dataset":
        specs = _without_repeats_of_a_base(specs)
    for namesakes in grouped(specs, lambda spec: spec.label).values():
        inherited: list[Spec] = []
        for own in grouped(namesakes, lambda spec: spec.node.path).values():
            _tell_apart(own, inherited)
            inherited += own
    return specs


def _tell_apart(own: Sequence[Spec], inherited: Sequence[Spec]) -> None:
    """An extended suite's items keep their titles, by which its rows and its scale know them."""
    group = [*inherited, *own]
    uses = Counter(repr(item) for spec in group for item in spec.values.items())
    theirs = {name for spec in inherited for name in spec.values}
    for spec in own:
        distinct = dict(item for item in spec.values.items() if uses[repr(item)] < len(group))
        unset = theirs - (spec.values | spec.sweep | spec.select).keys()
        spec.distinction = distinct or {
            name: value for name, value in defaults_of(spec.cls).items() if name in unset
        }


def _without_repeats_of_a_base(datasets: Sequence[Spec]) -> list[Spec]:
    """A suite may add a dataset that the suite which it extends has gained since."""
    first_file: dict[tuple[Any, ...], Path] = {}
    kept = []
    for spec in datasets:
        identity = spec.cls, spec.label, repr(sorted(spec.values.items())), repr(spec.sweep)
        if first_file.setdefault(identity, spec.node.path) == spec.node.path:
            kept.append(spec)
    return kept


def read_embeddings(node: Node) -> list[Spec]:
    """Files of vectors, each as a method."""
    specs = []
    for item in node.items("embeddings"):
        spec = Spec(item, External, "", parameter_types(External))
        keys = [*spec.types, "label"]
        given = item.mapping(keys, "an embedding", ["path"]) if item.is_mapping else {"path": item}
        label = given.pop("label", None)
        spec.fixed = {key: spec.convert(key, value) for key, value in given.items()}
        spec.label = label.text("label") if label else spec.fixed["path"].name
        specs.append(spec)
    return specs


def _with_paths_beside(node: Node, value: Any) -> Any:
    """Backslashes count as separators everywhere, so that a suite from Windows travels."""
    if isinstance(value, Path):
        return (node.path.parent / Path(str(value).replace("\\", "/")).expanduser()).resolve()
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(_with_paths_beside(node, item) for item in value)
    if type(value) is dict:
        return {key: _with_paths_beside(node, item) for key, item in value.items()}
    return value


def apply_defaults(node: Node, methods: Sequence[Spec]) -> None:
    names = [name for spec in methods for name in spec.types]
    for name, value in node.mapping(names, "defaults").items():
        for spec in methods:
            if name in spec.types and name not in spec.values | spec.sweep | spec.select:
                spec.fixed[name] = spec.convert(name, value)


def expand_all(
    specs: Sequence[Spec], dataset: Entry[Any] | None = None
) -> list[tuple[Spec, Entry[Any]]]:
    expanded = {}
    for spec in specs:
        for entry in spec.expand(dataset):
            if entry.title in expanded:
                spec.node.fail(f"{entry.title} is listed twice: give one of them a label")
            expanded[entry.title] = (spec, entry)
    return list(expanded.values())


def _read_spec(node: Node, kind: str, registry: Registry, datasets: Sequence[str]) -> Spec:
    found = _find(_name_of(node, kind), kind, registry)
    cls, instance = (type(found), found) if isinstance(found, Plugin) else (found, None)
    try:
        types = parameter_types(cls)
    except NameError as error:
        node.fail(f"the types of {cls.name}'s parameters cannot be read: {error}")
    spec = Spec(node, cls, cls.name, types, instance)
    if not node.is_mapping:
        return spec

    given = node.mapping([*types, *_OPTIONS[kind]], cls.name)
    options = {key: given.pop(key) for key in _OPTIONS[kind] if key in given}
    for name in options.keys() & types.keys():
        options[name].fail(f"{name} is a key of suites, so {cls.name} must rename that parameter")
    spec.fixed = {key: spec.convert(key, value) for key, value in given.items()}
    spec.select_by = options.get("select_by")
    spec.select_on = options.get("select_on")
    if "label" in options:
        spec.label = options["label"].text("label")
    if "sweep" in options:
        spec.sweep = _read_grid(options["sweep"], spec, "sweep")
    if "trials" in options:
        spec.trials = options["trials"].typed(PositiveInt, "trials")
        if "select" not in options:
            spec.select = _own_search(options["trials"], spec)
    if "select" in options:
        spec.select = _read_grid(options["select"], spec, "select")
    if "per_dataset" in options:
        for key, values in options["per_dataset"].pairs("per_dataset"):
            pinned = spec.per_dataset[key.one_of(datasets, "dataset of this experiment")] = {}
            for parameter, value in values.mapping(types, cls.name).items():
                if parameter in spec.sweep:
                    value.fail(f"{parameter} is swept, so per_dataset cannot set it")
                pinned[parameter] = spec.convert(parameter, value)
    return spec


def _own_search(trials: Node, spec: Spec) -> dict[str, Any]:
    """The method's `search`, less the parameters that the item gives a value."""
    if not (declared := getattr(spec.cls, "search", None)) or not isinstance(declared, Mapping):
        trials.fail(f"trials needs select, since {spec.cls.name} declares no search of its own")
    free = {name: axis for name, axis in declared.items() if name not in spec.fixed | spec.sweep}
    with trials.blamed():
        place = f"{spec.cls.name}.search"
        return _read_grid(node_of({place: free}).mapping([place], place)[place], spec, "select")


def _find(node: Node, kind: str, registry: Registry) -> Plugin | type[Plugin]:
    name = None if isinstance(node.yaml, Object) else node.text(f"a {kind}'s name")
    with node.blamed():
        if name:
            return registry.find(kind, name)
        found = as_plugin(cast(Object, node.yaml).thing, kind, KINDS[kind])
        check_contract(found if isinstance(found, type) else type(found), KINDS[kind])
        return found


def _name_of(node: Node, kind: str) -> Node:
    if not node.is_mapping:
        return node
    for key, value in node.pairs(f"a {kind}"):
        if fold(key.text("a key")) == "name":
            return value
    node.fail(f"a {kind} needs 'name', as in {{name: ..., parameter: value}}")


def _read_grid(node: Node, spec: Spec, what: str) -> dict[str, Any]:
    grid: dict[str, Any] = {}
    for name, values in node.mapping(spec.types, spec.cls.name).items():
        if name in spec.fixed | spec.sweep:
            values.fail(f"{name} is in {what}, but already has a value")
        if values.is_mapping and what == "select":
            if spec.trials is None:
                values.fail(f"the range of {name} needs trials, the number of points to try")
            grid[name] = search.read_range(values, name, partial(spec.convert, name))
            continue
        if not values.is_list:
            values.fail(f"{what} takes a list of values for {name}, such as [1, 2]")
        grid[name] = [spec.convert(name, value) for value in values.items(name)]
        if len(set(map(repr, grid[name]))) < len(grid[name]):
            values.fail(f"{what} lists a value of {name} twice")
    return grid
