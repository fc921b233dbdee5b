"""Having datasets loaded and split: other people's in a worker, and the built-in ones here."""

import pkgutil
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from .._contract import Plugin, is_built_in
from .._plugins.usage.record import Usage
from .._results.uses import PluginUsage
from .._reuse.keys import Keys
from .._suite.given import InMemory
from .._util.errors import Skip
from .._workers.jobs import Fault, Outcome
from .._workers.slots import Slot
from ..dataset import Data, Dataset
from ..task import Task
from .prepare import Prepared, load_data, load_in_worker, prepare, prepare_in_worker


class Preparer:
    def __init__(self, slot: Slot, keys: Keys) -> None:
        self._slot, self._keys = slot, keys
        self._of_built_in = cache(self._modules_of)

    def load(self, dataset: Dataset, seed: int) -> tuple[Data, list[PluginUsage]]:
        if isinstance(dataset, InMemory):
            return load_data(dataset, seed), []
        if not is_built_in(type(dataset)):
            return self._in_worker("dataset", load_in_worker, dataset, seed)
        # Data that is the same at every seed is known by its content alone.
        uses = [PluginUsage("dataset", dataset.name, self._of_built_in(type(dataset)))]
        return load_data(dataset, seed), uses if dataset.random else []

    def prepare(
        self, task: Task, data: Data, seed: int, with_labels: bool
    ) -> tuple[Prepared | Outcome, list[PluginUsage]]:
        try:
            if not is_built_in(type(task)):
                return self._in_worker("task", prepare_in_worker, task, data, seed, with_labels)
            uses = [PluginUsage("task", task.name, self._of_built_in(type(task)))]
            return prepare(task, data, seed, with_labels), uses
        except Exception as error:
            return self.outcome_of(error), []

    def outcome_of(self, error: Exception) -> Outcome:
        if self._slot.debugging and not isinstance(error, Skip):
            raise error
        return Outcome.from_error(error)

    def _in_worker(
        self, kind: str, step: Callable[..., Iterator[Any]], plugin: Plugin, *arguments: Any
    ) -> tuple[Any, list[PluginUsage]]:
        pickled, snapshot = self._keys.pickled(plugin, f"preparing-{kind}"), self._keys.snapshot
        with self._slot.worker_for(pickled) as worker:
            _, (result, usage) = worker.stream(step, pickled, *arguments)
        if name := snapshot.changed_in(usage, pickled.paths):
            raise Fault(Outcome.edited(name))
        return result, [PluginUsage(kind, plugin.name, snapshot.anchored(usage, pickled.paths))]

    def _modules_of(self, cls: type) -> Usage:
        """This process is not watched, so a built-in is charged with every helper near it."""
        names = {base.__module__ for base in cls.__mro__ if is_built_in(base)}
        for package in (cls.__module__.rpartition(".")[0], "benchkit_plugins"):
            found = pkgutil.iter_modules(sys.modules[package].__path__)
            names |= {f"{package}.{module.name}" for module in found if module.name[0] == "_"}
        return self._keys.snapshot.of_modules(names)
