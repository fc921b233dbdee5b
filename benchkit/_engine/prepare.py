"""Loading a dataset, and splitting it for a task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._models.text import with_text_encoded
from .._plugins.files import with_local_modules
from .._plugins.usage.observer import used
from .._plugins.usage.record import Usage
from .._util.digest import derive_seed, digest
from .._util.errors import InputError, Skip
from .._util.progress import working
from .._workers.jobs import Outcome, Question
from .._workers.parcels import Parcel
from .._workers.pickled import PickledPlugin
from ..dataset import Data, Dataset
from ..graph import Graph
from ..io._tables.recoding import without_table
from ..method import Labels
from ..task import Problem, Task

ABILITIES = ("embed", "predict", "score_pairs")


@dataclass(frozen=True)
class Prepared:
    graph: Parcel[Graph]
    num_nodes: int
    """Of the graph that the model is asked about."""
    problem: Parcel[Problem]
    """The rest of it."""
    question: Question
    graph_key: str
    split_key: str
    holds_out_edges: bool
    noisy: bool
    labels: Sequence[Labels] | Outcome
    """What a method that learns from labels may see, or why it has no place here."""
    labels_key: str


def load_data(dataset: Dataset, seed: int) -> Data:
    with with_local_modules(dataset), working(f"loading {dataset.name}"):
        data = dataset.load(derive_seed("dataset", seed))
    if not isinstance(data, Data):
        raise TypeError(f"{dataset.name} returned {type(data).__name__}, not benchkit.Data")
    if dataset.feature_row_norm != "none" and data.graph.texts:
        raise InputError("feature_row_norm is not for texts, whose encoded rows have unit length")
    if dataset.feature_row_norm != "none" and data.graph.features is not None:
        from sklearn.preprocessing import normalize

        features = normalize(data.graph.features, dataset.feature_row_norm)
        data = replace(data, graph=replace(data.graph, features=features))
    data = replace(data, graph=without_table(data.graph)) if data.graph._table else data
    data = data.largest_component() if dataset.largest_component else data
    return replace(data, graph=with_text_encoded(data.graph)) if data.graph.texts else data


def prepare_problem(task: Task, data: Data, seed: int) -> Problem:
    # One seed for all tasks, so that those which split alike share their fits.
    with with_local_modules(task), working(f"splitting for {task.name}"):
        problem = task.prepare(data, derive_seed("task", seed))
    if problem.graph.sequences is not None and (problem.noisy or _holds_out_edges(problem, data)):
        return replace(problem, graph=replace(problem.graph, sequences=None))  # they would tell
    return problem


def question_of(task: Task, problem: Problem) -> Question:
    if unknown := [ability for ability in task.abilities if ability not in ABILITIES]:
        raise InputError(f"{task.name} judges {unknown[0]!r}, which is none of {ABILITIES}")
    pairs = None if problem.pairs is None else _sorted_pairs(problem)
    on_graph = "" if problem.full_graph is None else f" {digest(problem.full_graph)}"
    on_graph += "" if problem.moments is None else f" {digest(problem.moments)}"
    answers = {
        ability: f"{ability} {digest(pairs)}" if ability == "score_pairs" else ability + on_graph
        for ability in task.abilities
        if ability != "score_pairs" or pairs is not None
    }
    return Question(answers, problem.full_graph, pairs, problem.moments)


def pair_numbers(problem: Problem) -> np.ndarray:
    """A number for each row of its pairs, which sorts as the rows do, but far faster."""
    pairs, n = np.asarray(problem.pairs), problem.graph.num_nodes
    fit = pairs.ndim == 2 and pairs.shape[1] == 2 and pairs.dtype.kind in "iu"
    if not fit or not 0 <= pairs.min(initial=0) <= pairs.max(initial=0) < n:
        raise InputError(f"a problem's pairs must be rows of two of its nodes, 0 to {n - 1}")
    return pairs[:, 0].astype(np.int64) * n + pairs[:, 1].astype(np.int64)


def _sorted_pairs(problem: Problem) -> np.ndarray:
    """Each once. A task's own order may tell the edges from the other pairs."""
    numbers = np.sort(pair_numbers(problem))
    ends = np.divmod(numbers[np.diff(numbers, prepend=-1) > 0], problem.graph.num_nodes)
    pairs = np.column_stack(ends).astype(np.asarray(problem.pairs).dtype, copy=False)
    pairs.flags.writeable = False
    return pairs


def prepare(task: Task, data: Data, seed: int, with_labels: bool) -> Prepared | Outcome:
    try:
        problem = prepare_problem(task, data, seed)
    except Skip as why:
        return Outcome.from_error(why)
    labels: Sequence[Labels] | Outcome
    try:
        labels = task.visible_labels(problem) if with_labels else []
    except Skip as why:
        labels = Outcome.from_error(why)
    return Prepared(
        Parcel.of(problem.graph),
        (problem.full_graph or problem.graph).num_nodes,
        Parcel.of(replace(problem, graph=None)),  # type: ignore[arg-type]
        Parcel.of(question_of(task, problem)).open(),  # so that no job copies its arrays
        digest(problem.graph),
        digest(problem.held_out),
        _holds_out_edges(problem, data),
        problem.noisy,
        labels,
        digest(labels),
    )


def load_in_worker(dataset: PickledPlugin, seed: int) -> Iterator[tuple[Data, Usage] | None]:
    opened = dataset.open()
    yield None  # which starts the clock
    yield load_data(opened, seed), used()


def prepare_in_worker(
    task: PickledPlugin, data: Data, seed: int, with_labels: bool
) -> Iterator[tuple[Prepared | Outcome, Usage] | None]:
    opened = task.open()
    yield None
    yield prepare(opened, data, seed, with_labels), used()


def _holds_out_edges(problem: Problem, data: Data) -> bool:
    return bool(problem.graph.adjacency.nnz < data.graph.adjacency.nnz)
