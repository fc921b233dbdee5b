"""A predictor: the encoding of a table, a row's model, and what its task learnt on top."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._contract import is_built_in
from .._models import Fitted, fit_model, seed_everything
from .._models.loading import Plugins, finder
from .._models.rows import rows_at, rows_of
from .._plugins.files import with_local_modules
from .._util.digest import derive_seed
from .._util.errors import InputError, Refused, Skip
from ..dataset import Data
from ..graph import Graph
from ..io._tables.recoding import without_table
from ..method import Context, Method
from ..task import Output, Problem, Task
from . import predictor_file
from .predictor_file import PREDICTOR, Measured, Parts
from .predictor_input import Input

NODE_COLUMNS = ("id", "source", "target")


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """What `eval` and `recommend` end with. It answers for every node of a graph."""

    _parts: Parts

    def __repr__(self) -> str:
        return f"<predictor by {self.method}, whose {self.measured}>"

    @property
    def method(self) -> str:
        """Its row of the ranking."""
        return self._parts.method

    @property
    def measured(self) -> Measured | None:
        """Its `metric`, its test `score`, and the `low` and `high` to expect on new data."""
        return self._parts.measured

    def predict(self, data: Data | Graph, top: int = 10) -> Any:
        """A data frame with a row for each node, or for each of a node's `top` new links."""
        import pandas as pd

        data = Data(data) if isinstance(data, Graph) else data
        if not isinstance(data, Data) or not isinstance(top, int) or top < 1:
            raise InputError("predict takes benchkit.Data or a Graph, and a `top` of 1 or more")
        columns = columns_of(self._parts, data, top, Context())
        ids = pd.Series(data.graph.node_ids).array
        return pd.DataFrame({k: ids[x] if k in NODE_COLUMNS else x for k, x in columns.items()})

    def save(self, path: str | Path) -> None:
        """Write one file of arrays and JSON, for `benchkit.load_predictor`."""
        predictor_file.save(self._parts, Path(path))


def load_predictor(path: str | Path, plugins: Plugins = (), *, device: str = "cpu") -> Predictor:
    """Read a predictor's file, or the one in a folder of `eval`. `plugins` as for `load_model`."""
    path = Path(path, PREDICTOR.name) if Path(path).is_dir() else Path(path)
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    return Predictor(predictor_file.read(path, finder(plugins), device))


def columns_of(parts: Parts, data: Data, top: int, context: Context) -> Mapping[str, np.ndarray]:
    """With the nodes as numbers."""
    graph = without_table(parts.input.graph_of(data))
    try:
        output = _output(parts, graph)
    except Skip as why:
        raise Refused(
            f"the predictor by {parts.method} cannot take this graph: {why}. "
            "`benchkit predict --refit` learns again"
        ) from None
    with with_local_modules(parts.task):
        found = parts.task.predict(parts.learnt, graph, output, top, context)
    columns = {name: np.asarray(column) for name, column in found.items()}
    if columns.keys().isdisjoint(NODE_COLUMNS):
        columns = {"id": np.arange(graph.num_nodes), **columns}
    if len({column.shape for column in columns.values()}) != 1:
        raise InputError(f"{parts.task.name} predicted columns of unlike lengths")
    return columns


def _output(parts: Parts, graph: Graph) -> Output:
    if parts.reference:
        return Output(reference=parts.reference)
    model, is_fitted = parts.model, parts.graph and parts.graph == parts.input.hash_of(graph)
    if is_fitted and model and parts.ability == "score_pairs":
        return Output(score_pairs=model.score_pairs)
    if is_fitted and parts.rows is not None:
        rows = parts.rows
    elif model and parts.ability != "score_pairs":
        rows = rows_of(model, parts.ability, graph)
    else:
        raise Skip("it knows only the nodes and the edges that it was fitted on")
    return Output(rows) if parts.ability == "embed" else Output(predictions=[rows])


def learn(
    title: str,
    subject: Method | str,
    task: Task,
    data: Data,
    context: Context,
    everything: bool = False,
) -> Parts:
    """By a method, or by a reference's name. Unless from `everything`, just as it was tested."""
    bare = replace(data, graph=without_table(data.graph))
    with with_local_modules(task):
        problem = task.prepare_predictor(bare, derive_seed("task", 0), everything)
    if isinstance(subject, str):
        model, ability, output = None, "", Output(reference=subject)
    else:
        model, ability, output = _fit(subject, task, problem, context)
    seed_everything(context.seed)
    with with_local_modules(task):
        learnt = {k: np.asarray(v) for k, v in task.learn(bare, problem, output, context).items()}

    graph = problem.full_graph or problem.graph
    # A contributor's task may read the features itself.
    reads = getattr(task, "with_features", not is_built_in(type(task)))
    uses_features = bool(reads or (model and model.adaptation.num_features))
    seen = Input.of(replace(graph, _table=data.graph._table), uses_features)
    parts = Parts(title, task, learnt, seen, output.reference, ability, model)
    if not model or problem.full_graph:
        return parts
    rows = output.predictions[-1] if output.predictions else output.vectors
    return replace(parts, graph=seen.hash_of(graph), rows=rows)


def _fit(
    method: Method, task: Task, problem: Problem, context: Context
) -> tuple[Fitted, str, Output]:
    def answer(model: Fitted, ability: str) -> np.ndarray:
        if problem.full_graph and problem.moments is not None:
            return rows_at(model, ability, problem.full_graph, problem.moments)
        return rows_of(model, ability, problem.full_graph)

    def fit(context: Context) -> Fitted:
        """Without notes, since the predictor itself sees to the table and its drift."""
        return replace(fit_model(method, problem.graph, context), notes={})

    if method.needs_labels:
        predictions = []
        for labels in task.visible_labels(problem):
            model = fit(replace(context, labels=labels))
            predictions.append(answer(model, "predict"))
        return model, "predict", Output(predictions=predictions)
    model = fit(context)
    ability = next((each for each in task.abilities if each in model.abilities), None)
    if ability == "embed":
        return model, ability, Output(answer(model, ability))
    if ability == "score_pairs":
        return model, ability, Output(score_pairs=model.score_pairs)
    if ability is None:
        raise Skip(f"{method.name} gives nothing that {task.name} can use")
    predictions = [answer(model, ability)] * len(task.visible_labels(problem))
    return model, ability, Output(predictions=predictions)
