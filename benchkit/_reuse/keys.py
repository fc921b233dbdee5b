"""What fits, scores and rows are stored under. No key holds a path or an order.

A key says what was asked for. Whether the work that is stored under it may be used again depends
also on what that work used: see `benchkit._plugins.usage`.
"""

import inspect
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .._contract import Plugin, is_built_in, parameters, revision_of
from .._plugins.files import beside, file_of
from .._plugins.usage import fingerprints
from .._plugins.usage.definitions import is_importable, of_definition
from .._plugins.usage.libraries import OURS
from .._plugins.usage.record import PLUGIN, Usage
from .._plugins.usage.snapshot import Snapshot
from .._results.records import FIRST_PROTOCOL
from .._suite.model import Cell, Entry, epochs_of
from .._util.digest import digest
from .._workers.pickled import PickledPlugin
from ..dataset import Dataset

ENGINE_REVISION = 1
"""Raised when seeding, selection or what a method is given changes every plugin's results."""


@dataclass(frozen=True)
class Identity:
    plugin: Plugin
    """Held, so that no other object gets its id."""
    values: Mapping[str, Any]
    """Its parameters, with files, functions and the like by their content."""
    content: str
    """The hash of what a stored list of its parameters cannot show; empty if there is nothing."""
    meaning: str
    """Its name, revision and parameters: what a valid row must agree on."""
    family: str
    """Its name, own code and parameters, but for its epochs."""
    key: str
    """With the epochs."""


class Keys:
    """Made once per run, since it looks at each file once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._identities: dict[int, Identity] = {}
        self._pickled: dict[tuple[int, str], PickledPlugin] = {}
        self._code = cache(self._own_code)
        self._logic = cache(_logic_of)
        self._entry = cache(self._meaning_of)
        self.recipe = cache(self._recipe)

    def of(self, plugin: Plugin) -> Identity:
        if id(plugin) not in self._identities:
            self._identities[id(plugin)] = self._identify(plugin)
        return self._identities[id(plugin)]

    def pickled(self, plugin: Plugin, purpose: str) -> PickledPlugin:
        """Other people's plugins share a process only with themselves, parameters and all."""
        identity = self.of(plugin)
        if (place := (id(plugin), purpose)) not in self._pickled:
            alike = type(plugin).__qualname__ if is_built_in(type(plugin)) else identity.family
            self._pickled[place] = PickledPlugin.of(plugin, (purpose, alike))
        return self._pickled[place]

    def protocol(self, cell: Cell, used: Sequence[tuple[str, Usage]]) -> str:
        """How a cell is judged, as CODE.SETTINGS. `used` is what its tasks used, by their names."""
        tasks = [entry.plugin for entry in cell.tasks]
        code: list[Any] = [(revision_of(type(t)), self.of(t).content) for t in tasks]
        for task in (task for task in tasks if revision_of(type(task)) is None):
            usages = (usage for name, usage in used if name == task.name)
            code.append([self._logic(type(task)), _helpers_of(type(task), usages)])
        unchanged = all(part == (1, "") for part in code) and all(
            map(is_built_in, map(type, tasks))
        )
        settings = digest([self._entry(entry) for entry in cell.tasks])
        return f"{FIRST_PROTOCOL if unchanged else digest(code)[:8]}.{settings[:8]}"

    def _recipe(self, cell: Cell) -> str:
        """All that a cell's rows mean but the data and the seed."""
        entries = [self._entry(entry) for entry in cell.entries]
        return digest([ENGINE_REVISION, entries, cell.split_seed, None])  # as stored rows have it

    def _meaning_of(self, entry: Entry[Any]) -> str:
        if not entry.candidates:
            return entry.label
        return digest([sorted(self.of(each).meaning for each in entry.candidates), entry.select_on])

    def _identify(self, plugin: Plugin) -> Identity:
        cls, given = type(plugin), parameters(plugin)
        with beside(file_of(cls)):
            values = {name: self._by_content(value) for name, value in given.items()}
            code, importable = self._code(cls), is_importable(cls)
        hidden = {name: values[name] for name, value in given.items() if not is_plain(value)}
        if not importable and revision_of(cls) is None:
            hidden[""] = code[-1]  # which no worker can see being used
        content = digest(hidden) if hidden else ""
        epochs = epochs_of(plugin)
        others = {k: v for k, v in values.items() if k != "epochs" or epochs is None}
        family = digest([plugin.name, code, others])
        meaning = digest([plugin.name, revision_of(cls), values, content])
        return Identity(plugin, values, content, meaning, family, digest([family, epochs]))

    def _own_code(self, cls: type) -> list[str]:
        file = file_of(cls)
        of_file = self.snapshot.fingerprint(PLUGIN, file) if file else ""
        if not is_importable(cls):
            return [of_file, of_definition(cls)]
        return [cls.__qualname__, of_file or self.snapshot.fingerprint(f"module:{cls.__module__}")]

    def _by_content(self, value: Any) -> Any:
        if is_plain(value) or isinstance(value, np.ndarray | np.generic):
            return value
        if isinstance(value, Path):
            return self.snapshot.content(value)
        if isinstance(value, Mapping):
            return {str(key): self._by_content(item) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            items = [digest(self._by_content(item)) for item in value]
            return items if isinstance(value, list | tuple) else sorted(items)
        return of_definition(value)


def is_plain(value: Any) -> bool:
    """Whether JSON says all about it."""
    if isinstance(value, Mapping):
        return all(isinstance(key, str) and is_plain(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(is_plain, value))
    return value is None or isinstance(value, str | int | float | Enum)


def _logic_of(cls: type) -> str:
    """A task's own file, less the hooks and the other plugins in it."""
    with beside(file_of(cls)):
        if not is_importable(cls):
            return ""  # its definition is part of its content
        module = sys.modules[cls.__module__]
    others = {
        name
        for name, value in vars(module).items()
        if name.startswith("benchkit_")
        or (isinstance(value, type) and issubclass(value, Plugin) and value not in cls.__mro__)
    }
    return fingerprints.of_code(Path(inspect.getfile(module)).read_bytes(), others)


def _helpers_of(cls: type, usages: Iterable[Usage]) -> set[str]:
    """The fingerprints of the modules and files of its own that a task used."""
    return {
        value
        for usage in usages
        for key, value in usage.of_kinds("module", "source", "file").items()
        if key != f"module:{cls.__module__}" and key.partition(":")[2].split(".")[0] not in OURS
    }


def full_name(dataset: Dataset) -> str:
    return f"{dataset.name}({', '.join(f'{k}={v!r}' for k, v in parameters(dataset).items())})"
