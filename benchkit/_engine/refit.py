"""From a stored row back to its vectors or its model."""

import json
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from .._contract import parameters
from .._models.fitted import Fitted
from .._models.rebuilding import add_plugin_files, stored_values
from .._plugins.files import with_local_modules
from .._plugins.registry import Registry, build
from .._results.origins import Origins
from .._results.records import Record, title_in
from .._results.store import Store
from .._reuse.cache import Cache
from .._suite.model import Suite
from .._util.digest import digest
from .._util.errors import InputError, Skip
from .._util.names import match
from .._workers.device import limited_threads
from .._workers.jobs import Outcome
from ..method import Context, Embedding
from ..task import Problem
from .fit import fit_once
from .prepare import load_data, prepare_problem, question_of
from .score import scores_of

_ROUNDING = 1e-3


def find_record(store: Store, method: Any, *others: Any) -> Record:
    dataset, task, seed, experiment = others
    if not isinstance(method, str):
        try:
            place = method["cell"], int(method.get("seed", 0) if seed is None else seed)
            return store.records[place]
        except (KeyError, TypeError, AttributeError, IndexError):
            raise InputError("give a method's name, or one row of frame() or summary()") from None
    found = [record for (_, s), record in store.shown().items() if s == (seed or 0)]
    if not found:
        raise InputError(f"there is no result at seed {seed or 0}")
    given = {"experiment": experiment, "dataset": dataset, "method": method, "task": task}
    for kind, name in given.items():
        if name is not None:
            name = match(name, (n for record in found for n in _names(record, kind)), kind)
            titled = [record for record in found if _names(record, kind)[0] == name]
            found = titled or [record for record in found if record[kind] == name]
    found = [record for record in found if record["status"] == "ok"] or found
    if len({record["fit"] for record in found}) > 1:
        for kind in given:
            if len(titles := dict.fromkeys(_names(record, kind)[0] for record in found)) > 1:
                raise InputError(f"several fits match: name the {kind}, one of {', '.join(titles)}")
    return found[0]


def _names(record: Record, kind: str) -> list[str]:
    return (
        [record[kind]]
        if kind == "experiment"
        else [title_in(record.results[0], kind), record[kind]]
    )


class StoredFit:
    def __init__(self, store: Store, record: Record, suite: Suite | None) -> None:
        self._store, self._record, self._seed = store, record, int(record["seed"])
        self._title = f"{_names(record, 'method')[0]} on {_names(record, 'dataset')[0]}"
        cells = (cell for e in (suite.experiments if suite else ()) for cell in e.cells)
        self._cell = next(
            (cell.at(self._seed) for cell in cells if cell.id == record["cell"]), None
        )
        self._origins = Origins(store.runs)
        if record["status"] != "ok":
            raise InputError(f"{self._title} has no fit: {record['status']}: {record['reason']}")
        if record["role"] == "reference":
            raise InputError(f"{self._title} is a reference row, which has no vectors")
        if record.stale:
            raise InputError(f"{self._title} is stale: run it again first")

    def vectors(self) -> tuple[np.ndarray, Sequence[Hashable]]:
        problem, cached = self._problem, Cache().fit(self._record["fit"])
        graph = problem.full_graph or problem.graph
        name = question_of(self._task, problem).answers.get("embed", "")
        ours = {use.usage.id for use in self._store.uses.get(self._record["used"]) or ()}
        answer = cached.answers.get(name) if cached and cached.usage.id in ours else None
        if answer and not isinstance(answer, Outcome):
            return answer[0].vectors, graph.node_ids
        if longer := self._record["checkpoint_of"]:
            epochs = frozenset([self._method.epochs])
            with self._fitting(self._method):
                whole = replace(self._method, epochs=int(longer))
                taken = fit_once(whole, problem.graph, self._context(checkpoints=epochs))[2]
            embedding = cast(list[Embedding], taken[self._method.epochs].answers["embed"])[0]
        else:
            with self._fitting(self._method):
                embedding = self._model(0).embed(problem.full_graph)
        self._check(embedding)
        return embedding.vectors, graph.node_ids

    def model(self, split: int) -> Fitted:
        with self._fitting(self._method):
            model = self._model(split)
            embeds = "embed" in model.abilities and not self._method.needs_labels
            asked = question_of(self._task, self._problem).ability_among(list(model.abilities))
            embedding = (
                model.embed(self._problem.full_graph) if embeds and asked == "embed" else None
            )
        if embedding:
            self._check(embedding)
        return model

    def _model(self, split: int) -> Fitted:
        labels = None
        if self._method.needs_labels:
            splits = self._task.visible_labels(self._problem)
            if not 0 <= split < len(splits):
                raise InputError(f"split must be from 0 to {len(splits) - 1}, not {split}")
            labels = splits[split]
        return fit_once(self._method, self._problem.graph, self._context(labels=labels))[0]

    def _check(self, embedding: Embedding) -> None:
        """The code may have changed since, and a checkpoint may not be what a shorter fit gives."""
        with self._fitting(self._task):
            copy = replace(embedding, vectors=embedding.vectors.copy())
            scores = scores_of(self._task, self._problem, ("embed", [copy]), self._context())
        own = [row for row in self._record.rows("splits") if row["fit"] == self._record["fit"]]
        gaps = [abs(scores[int(r["index"])].test[r["metric"]] - float(r["value"])) for r in own]
        # With several settings of the task, a split may have been scored by another.
        if (min if self._chose_task else max)(gaps, default=0) > _ROUNDING:
            warnings.warn(
                f"fitted again, {self._title} scores up to {max(gaps):.3f} from the stored row: "
                "its code or the device differs, or the row is a checkpoint that no shorter fit "
                "equals",
                stacklevel=5,
            )

    @property
    def _chose_task(self) -> bool:
        return any(trial["task_params"] for trial in self._record.rows("trials"))

    def _context(self, **more: Any) -> Context:
        return Context(self._seed, "cpu", self._run.get("threads", 1), **more)

    @contextmanager
    def _fitting(self, plugin: Any) -> Iterator[None]:
        try:
            with with_local_modules(plugin), limited_threads(self._run.get("threads", 1)):
                yield
        except Skip as why:
            raise InputError(str(why)) from None

    @cached_property
    def _run(self) -> Any:
        return self._origins.runs.get(self._record["run"], {})

    @cached_property
    def _problem(self) -> Problem:
        dataset = self._plugin("dataset", "dataset_params")
        fixed = self._origins.experiment(self._record.results[0]).get("split_seed")
        seed = self._seed if fixed is None else fixed
        with self._fitting(dataset):
            data = load_data(dataset, 0)
            if self._record["data"] not in ("", digest(data)):
                raise InputError(f"the data of {self._title} has changed: run it again first")
            data = load_data(dataset, seed) if dataset.random and seed else data
        with self._fitting(self._task):
            return prepare_problem(self._task, data, seed)

    @cached_property
    def _method(self) -> Any:
        return self._plugin("method", "params")

    @cached_property
    def _task(self) -> Any:
        return self._plugin("task", "task_params")

    @cached_property
    def _registry(self) -> Registry:
        add_plugin_files(self._run, self._store.directory, registry := Registry())
        return registry

    def _plugin(self, kind: str, column: str) -> Any:
        """The run's own object if there is one, since a notebook's has no name to be found by."""
        stored = json.loads(self._record[column])
        own = getattr(self._cell, kind).candidates if self._cell else ()
        for plugin in own:
            if len(own) == 1 or json.loads(json.dumps(parameters(plugin), default=str)) == stored:
                return plugin
        if not (entry := self._origins.entry(self._record.results[0], kind)):
            raise InputError(f"run.json does not describe the {kind} of {self._title}")
        cls = self._registry.find(kind, entry["name"])
        return build(cls, stored_values(cls, stored))
