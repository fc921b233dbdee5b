"""Two questions about a stored row: is it still valid, and may its work be skipped?"""

import json
from collections.abc import Container, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from .._contract import Plugin, defaults_of, is_built_in, parameters, revision_of
from .._plugins.usage.snapshot import PluginPaths
from .._results.origins import Origins
from .._results.records import Record, title_in
from .._results.store import Store
from .._results.uses import UNRECORDED, PluginUsage
from .._suite.model import Cell, Entry, Suite
from .._workers.pickled import paths_of
from ..method import scaled_weights_until_0_2
from .keys import ENGINE_REVISION, Keys, full_name, is_plain

_KINDS = ("dataset", "method", "task")


class Validity:
    def __init__(
        self,
        store: Store,
        suite: Suite,
        keys: Keys,
        fingerprints: Mapping[str, str],
        weighted: Container[str] = (),
    ) -> None:
        """`fingerprints` are of the datasets that this run has loaded, some of them `weighted`."""
        self._weighted = weighted
        self._store, self._keys = store, keys
        self._cells = {cell.id: cell for e in suite.experiments for cell in e.cells}
        latest = store.runs.fingerprints
        self._data = cache(lambda entry: (latest | dict(fingerprints)).get(full_name(entry.plugin)))
        self._is_loaded = cache(lambda entry: full_name(entry.plugin) in fingerprints)
        self._holds = cache(self._still_holds)
        self._paths_of = cache(_paths_of)
        self._same_entry: dict[tuple[int, Entry[Any]], bool] = {}

    def review(self) -> None:
        """Put the rows in the suite's order, and mark those that it would no longer make."""
        self._follow_renamed_experiments()
        self._store.order_by(self._cells)
        for (cell, seed), record in self._store.records.items():
            is_valid = cell in self._cells and self._is_valid(record, self._cells[cell])
            record.mark(stale=not is_valid)
            record.other_code = ""
            if is_valid and record["status"] == "ok":
                is_current = self._holds(record["used"], self._cells[cell].at(seed), strictly=True)
                record.other_code = "" if is_current else "kept"

    def may_skip(self, cell: Cell, seed: int, key: str) -> bool:
        """Only if the same code, on the same kind of device, would do the same work again."""
        record = self._store.records.get((cell.id, seed))
        if record is None or record.failed or record["key"] != key:
            return False
        return self._holds(record["used"], cell, strictly=True)

    def has_valid(self, cell: Cell, seed: int) -> bool:
        record = self._store.records.get((cell.id, seed))
        return record is not None and not record.failed and not record.stale

    def _is_valid(self, record: Record, cell: Cell) -> bool:
        cell, data = cell.at(int(record["seed"])), self._data(cell.dataset)
        if data and record["data"] and data != record["data"]:
            return False
        if self._saw_other_weights(record, cell):
            return False
        if record["recipe"] != self._keys.recipe(cell) and not self._means_the_same(record, cell):
            return False
        return record["used"] == UNRECORDED or self._holds(record["used"], cell, strictly=False)

    def _still_holds(self, used: str, cell: Cell, strictly: bool) -> bool:
        """Unless `strictly`, a plugin's revision stands for its code."""
        is_drawn = cell.dataset.plugin.random

        def holds(use: PluginUsage) -> bool:
            if use.kind == "engine":
                return not strictly or self._keys.snapshot.holds(use.usage, PluginPaths(None))
            if use.kind == "dataset" and self._is_loaded(cell.dataset) and not is_drawn:
                return True  # its data is at hand, and has been compared
            own = [getattr(cell, use.kind)] if use.kind in ("dataset", "method") else cell.tasks
            candidates_paths, vouched = self._paths_of(use.name, *own)
            candidates_paths = (
                set(map(paths_of, cell.methods)) if use.kind == "reference" else candidates_paths
            )
            code = strictly or not vouched
            return any(
                self._keys.snapshot.holds(use.usage, paths, code) for paths in candidates_paths
            )

        if (uses := self._store.uses.get(used)) is not None:
            return all(map(holds, uses))
        plugins = [p for e in cell.entries for p in e.candidates[:1]]
        return bool(used) and not strictly and None not in map(revision_of, map(type, plugins))

    def _means_the_same(self, record: Record, cell: Cell) -> bool:
        """For rows of an earlier release, by what run.json says of them."""
        row, run = record.results[0], self._origins.runs.get(record["run"])
        if not run or run.get("engine_revision", 1) != ENGINE_REVISION:
            return False
        experiment = self._origins.experiment(row)
        if experiment.get("split_seed") != cell.split_seed:
            return False
        if experiment.get("search_seed") and len(cell.method.candidates) > 1:
            return False  # one seed's search chose for all of them
        selector = experiment.get("select_by", {}).get(cell.task.title)
        selectors = [
            entry
            for entry in experiment.get("tasks", ())
            if len(cell.method.candidates) > 1
            and entry["name"] == selector
            and title_in(row, "dataset") in entry["on"]
        ]
        stored = [self._origins.entry(row, kind) for kind in _KINDS] + selectors
        # Data that has been compared is the same, whichever parameters read it.
        is_same_data = self._is_loaded(cell.dataset) and record["data"]
        first = 1 if is_same_data and not cell.dataset.plugin.random else 0
        agreeing = map(self._agree, stored[first:], cell.entries[first:])
        return len(stored) == len(cell.entries) and all(agreeing)

    def _saw_other_weights(self, record: Record, cell: Cell) -> bool:
        if not cell.method.candidates or full_name(cell.dataset.plugin) not in self._weighted:
            return False
        if is_built_in(cls := type(cell.method.plugin)):
            return False
        stored = self._origins.entry(record.results[0], "method")
        return bool(stored.get("scale_weights", scaled_weights_until_0_2(cls)) != cls.scale_weights)

    def _agree(self, stored: Mapping[str, Any], entry: Entry[Any]) -> bool:
        if not stored or len(stored["candidates"]) != len(entry.candidates):
            return False
        if entry.candidates and (place := (id(stored), entry)) not in self._same_entry:
            cls = type(entry.plugin)
            # Before there were revisions, every built-in was at its first.
            revision = stored.get("revision", 1 if is_built_in(cls) else "unknown")
            self._same_entry[place] = (
                (stored["name"], revision) == (cls.name, revision_of(cls))
                and stored.get("select_on") == entry.select_on
                and stored.get("content", []) == contents_of(entry, self._keys)
                and _same_parameters(stored["candidates"], entry.candidates)
            )
        return not entry.candidates or self._same_entry[id(stored), entry]

    @cached_property
    def _origins(self) -> Origins:
        return Origins(self._store.runs)

    def _follow_renamed_experiments(self) -> None:
        """An experiment's name is no part of a result: a cell without rows takes a twin's."""
        taken = {cell for cell, _ in self._store.records}
        waiting: dict[tuple[str, ...], list[Cell]] = {}
        for cell in self._cells.values():
            if cell.id not in taken:
                waiting.setdefault(tuple(getattr(cell, k).title for k in _KINDS), []).append(cell)
        moves = []
        for (old, seed), record in self._store.records.items():
            if old not in self._cells:
                twins = waiting.get(tuple(title_in(record.results[0], k) for k in _KINDS), [])
                if twin := next((cell for cell in twins if self._is_valid(record, cell)), None):
                    moves.append(((old, seed), twin))
        for place, twin in moves:
            self._store.move(place, twin.id, twin.experiment)
        vars(self).pop("_origins", None)  # which knows the old names


def contents_of(entry: Entry[Any], keys: Keys) -> list[str]:
    return sorted({keys.of(plugin).content for plugin in entry.candidates} - {""})


def _paths_of(name: str, *entries: Entry[Any]) -> tuple[set[PluginPaths], bool]:
    """Where the plugins of that name are, and whether they have a revision."""
    plugins = [plugin for entry in entries for plugin in entry.candidates if plugin.name == name]
    vouched = all(revision_of(type(plugin)) is not None for plugin in plugins)
    return set(map(paths_of, plugins)), vouched


def _same_parameters(stored: Sequence[Mapping[str, Any]], plugins: Sequence[Plugin]) -> bool:
    """A parameter that was added since counts as having had its default."""
    ours = list(map(parameters, plugins))
    shown = [name for name in ours[0] if all(is_plain(values[name]) for values in ours)]

    def text(values: Mapping[str, Any]) -> str:
        return json.dumps([values.get(name, ...) for name in shown], default=str, sort_keys=True)

    theirs = [defaults_of(type(plugins[0])) | dict(values) for values in stored]
    known = all(values.keys() <= ours[0].keys() for values in stored)
    return known and sorted(map(text, theirs)) == sorted(map(text, ours))
