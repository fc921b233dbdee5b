"""One item of a suite's `datasets`, `methods` or `tasks`: checked, then expanded."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from .._errors import describe
from .._names import fold
from .._plugin import Plugin, parameter_types
from .._registry import Registry
from ..io._external import External
from . import search
from .document import Node
from .model import Entry

_OPTIONS = {
    "dataset": ["name", "label", "sweep"],
    "method": ["name", "label", "sweep", "per_dataset", "select", "trials"],
    "task": ["name", "label", "sweep", "per_dataset", "select_by"],
}


@dataclass(eq=False)
class Spec:
    """An item as written, with its values converted to their parameters' types."""

    node: Node
    cls: type[Plugin]
    label: str
    types: Mapping[str, Any]
    fixed: dict[str, Any] = field(default_factory=dict)
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    select: dict[str, Any] = field(default_factory=dict)
    trials: int | None = None
    per_dataset: dict[str, dict[str, Any]] = field(default_factory=dict)
    select_by: Node | None = None
    distinction: dict[str, Any] = field(default_factory=dict)
    """The fixed values that tell it from other items of its label."""

    @property
    def size(self) -> int:
        return math.prod(map(len, self.sweep.values())) * search.size(self.select, self.trials)

    def convert(self, name: str, node: Node) -> Any:
        value = node.typed(self.types[name], f"{name} of {self.cls.name}")
        return _beside_suite(node, value) if isinstance(value, Path) else value

    def expand(self, dataset: Entry[Any] | None = None) -> Iterator[Entry[Any]]:
        """An entry for each point of the sweep, with a candidate for each point of `select`."""
        pinned: dict[str, Any] = {}
        for name in reversed(dataset.names if dataset else []):  # a label beats a plugin's name
            pinned |= self.per_dataset.get(name, {})
        select = {name: values for name, values in self.select.items() if name not in pinned}
        tried = search.points(select, self.trials)
        for swept in search.grid(self.sweep):
            candidates = [self._build(self.fixed | pinned | swept | point) for point in tried]
            yield Entry(self.label, self.distinction | swept, candidates)

    def _build(self, values: dict[str, Any]) -> Plugin:
        try:
            return self.cls(**values)
        except Exception as error:
            why = str(error) if isinstance(error, ValueError) else describe(error)
            self.node.fail(f"{self.cls.name}: {why}")


def read_specs(
    node: Node, kind: str, registry: Registry, datasets: Sequence[str] = ()
) -> list[Spec]:
    specs = [_read_spec(item, kind, registry, datasets) for item in node.items(f"{kind}s")]
    namesakes: dict[str, list[Spec]] = {}
    for spec in specs:
        namesakes.setdefault(spec.label, []).append(spec)
    for group in namesakes.values():
        uses = Counter(repr(item) for spec in group for item in spec.fixed.items())
        for spec in group:
            spec.distinction = dict(i for i in spec.fixed.items() if uses[repr(i)] < len(group))
    return specs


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


def _beside_suite(node: Node, path: Path) -> Path:
    """Backslashes count as separators everywhere, so that a suite from Windows travels."""
    return (node.path.parent / Path(str(path).replace("\\", "/")).expanduser()).resolve()


def apply_defaults(node: Node, methods: Sequence[Spec]) -> None:
    names = [name for spec in methods for name in spec.types]
    for name, value in node.mapping(names, "defaults").items():
        for spec in methods:
            if name in spec.types and name not in spec.fixed | spec.sweep | spec.select:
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
    name_node = _name_of(node, kind)
    name = name_node.text(f"a {kind}'s name")
    with name_node.blamed():
        cls = registry.find(kind, name)
    try:
        types = parameter_types(cls)
    except NameError as error:
        node.fail(f"the types of {cls.name}'s parameters cannot be read: {error}")
    spec = Spec(node, cls, cls.name, types)
    if not node.is_mapping:
        return spec

    given = node.mapping([*types, *_OPTIONS[kind]], cls.name)
    # A plugin's own parameter `trials` is older than the option, and keeps its meaning.
    ours = [key for key in _OPTIONS[kind] if key != "trials" or key not in types]
    options = {key: given.pop(key) for key in ours if key in given}
    spec.fixed = {key: spec.convert(key, value) for key, value in given.items()}
    spec.select_by = options.get("select_by")
    if "label" in options:
        spec.label = options["label"].text("label")
    if "sweep" in options:
        spec.sweep = _read_grid(options["sweep"], spec, "sweep")
    if "trials" in options:
        spec.trials = options["trials"].typed(PositiveInt, "trials")
        if "select" not in options:
            options["trials"].fail("trials needs select, with the values to search")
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
