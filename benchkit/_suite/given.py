"""A suite that a program gives as a mapping, which may hold plugins, functions and data."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from .._contract import Plugin
from .._util.digest import digest
from .._util.errors import InputError
from ..dataset import Data, Dataset
from ..graph import Graph
from ..method import Method
from .document import MOST_DEPTH, MOST_VALUES, Node, Object


def node_of(suite: Mapping[str, Any]) -> Node:
    """Paths in it are taken from the working folder, and errors name the keys that lead to them."""
    count = 0

    def build(value: Any, place: str, depth: int) -> yaml.Node:
        nonlocal count
        if depth > MOST_DEPTH or (count := count + 1) > MOST_VALUES:
            raise InputError(f"a suite may have {MOST_DEPTH} levels and {MOST_VALUES:,} values")
        mark: Any = place or "the suite"
        value = value.item() if isinstance(value, np.generic) else value
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if isinstance(value, Mapping):
            below = {key: f"{place}.{key}".lstrip(".") for key in value}
            pairs = [(build(k, p, depth), build(value[k], p, depth + 1)) for k, p in below.items()]
            return yaml.MappingNode("map", pairs, mark)
        if isinstance(value, list | tuple | range):
            items = [build(item, f"{place}[{i}]", depth + 1) for i, item in enumerate(value)]
            return yaml.SequenceNode("seq", items, mark)
        if value is None or type(value) in (bool, int, float, str):
            scalar = yaml.SafeDumper(None).represent_data(value)  # type: ignore[arg-type]
            return yaml.ScalarNode(
                scalar.tag, scalar.value, mark, style='"' if type(value) is str else ""
            )
        return Object(value, mark)

    return Node(Path("suite"), build(suite, "", 1))


def as_plugin(value: Any, kind: str, base: type[Plugin]) -> Plugin | type[Plugin]:
    if isinstance(value, base) or (isinstance(value, type) and issubclass(value, base)):
        return value
    if kind == "method" and callable(value) and not isinstance(value, type | Plugin):
        return _method_of(value)
    if kind == "dataset" and isinstance(value, Data | Graph):
        return InMemory.of(value if isinstance(value, Data) else Data(value))
    ways = {
        "method": "a Method, or a function of graph and context",
        "dataset": "a Dataset, or Data, as from Data.from_pyg, from_networkx or from_pandas",
        "task": "a Task",
    }
    raise InputError(f"a {kind} is a name, {ways[kind]}; not {type(value).__name__}")


def _method_of(function: Callable[..., Any]) -> type[Method]:
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    try:
        inspect.signature(function).bind("graph", "context")
    except TypeError:
        raise InputError(f"the function {name} must take two arguments: graph, context") from None

    def embed(self: Method, graph: Graph, context: Any) -> Any:
        return function(graph, context)

    return type(Method)("Function", (Method,), {"name": name, "embed": embed})  # type: ignore[misc]


@dataclass(frozen=True)
class InMemory(Dataset):
    """Data that a program holds."""

    name = "data"
    revision = 1

    content: str = ""

    @classmethod
    def of(cls, data: Data) -> "InMemory":
        vars(dataset := cls(digest(data)))["data"] = data
        return dataset

    def load(self, seed: int) -> Data:
        return vars(self)["data"]
