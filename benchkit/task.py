"""The contract of a task."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from ._contract import Plugin
from ._util.errors import Skip
from .dataset import Data
from .graph import Graph
from .method import Context, Embedding, Labels, Method

__all__ = ["Output", "Problem", "Score", "Task"]


def sign_of(better: str) -> int:
    """1 for a metric of which more is better, and −1 for one of which less is."""
    return -1 if better == "min" else 1


@dataclass(frozen=True, eq=False)
class Problem:
    """The graph that methods are fitted on, and what is kept from them to score with."""

    graph: Graph
    held_out: Any
    """Arrays, numbers and text, in any nesting of dataclasses, lists and dicts."""
    full_graph: Graph | None = None
    """If set, the model is asked about this graph, which may have nodes that it never saw."""
    pairs: np.ndarray | None = None
    """Rows of (source, target), for a model that scores pairs itself. It gets them sorted."""
    moments: np.ndarray | None = None
    """A time for each node. Its row is then from `full_graph.before` that time."""
    noisy: bool = False
    """Set it if `graph` has false edges or features, so that nothing clean reaches a method."""


@dataclass(frozen=True, eq=False)
class Output:
    """What a predictor's row gives on one graph. One of these is set."""

    vectors: np.ndarray | None = None
    predictions: Sequence[np.ndarray] = ()
    """Of a supervised method: for each of `visible_labels` when learning, and later of the last."""
    score_pairs: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    reference: str | None = None
    """The name of one of the task's `references`."""


@dataclass(frozen=True)
class Score:
    """The metrics of one split. `validation` is empty where a task has none."""

    test: Mapping[str, float]
    validation: Mapping[str, float] = field(default_factory=dict)
    artefacts: Mapping[str, Mapping[str, Sequence[str | int | float]]] | None = None
    """Tables to keep with the results: by name, then by column. Columns x and y are drawn too."""


class Task(Plugin):
    """Judges embeddings. Subclass it as a frozen dataclass."""

    metrics: ClassVar[Mapping[str, Literal["max", "min"]]]
    """Each metric's name, and whether more or less is better. It may be a property."""

    optional_metrics: ClassVar[tuple[str, ...]] = ()
    """Those of `metrics` that apply to some data only, and may be left out of a `Score`."""

    metric_bounds: ClassVar[Mapping[str, tuple[float, float]]] = {}
    """The least and the most that a metric can be. Its intervals are cut there."""

    primary: ClassVar[str]
    """The metric that selection goes by, unless a suite names another. It may be a property."""

    has_validation: ClassVar[bool] = True
    """If not, a suite that selects must name another task in `select_by`. It may be a property."""

    abilities: ClassVar[tuple[str, ...]] = ("embed", "predict")
    """Those of a `Model` that it can judge, the preferred first: `embed` by `score`, `predict` by
    `score_predictions` and `score_pairs` by `score_pair_scores`."""

    selectable: ClassVar[tuple[str, ...]] = ()
    """Parameters that change what `prepare` holds out, but not what is validated and tested on.
    A suite may select these, and any that `prepare` does not depend on."""

    _about_vectors: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def prepare(self, data: Data, seed: int) -> Problem:
        """Split the data, or raise `Skip` if the task makes no sense on it."""

    @abstractmethod
    def score(self, problem: Problem, embedding: Embedding, context: Context) -> list[Score]:
        """Return a score per split, in the same order for every embedding."""

    def references(self) -> Mapping[str, Method | Callable[[Problem], list[Score]]]:
        """Rows to set beside the methods: a method, or a function that may see what is held out."""
        return {}

    def visible_labels(self, problem: Problem) -> list[Labels]:
        """For each split, all that a supervised method may learn from."""
        raise Skip(f"{self.name} judges embeddings, which a supervised method does not give")

    def score_predictions(self, problem: Problem, predictions: Sequence[np.ndarray]) -> list[Score]:
        """Judge a supervised method's class scores, one matrix for each of `visible_labels`."""
        raise NotImplementedError(f"{self.name} has visible_labels, so it needs score_predictions")

    def score_pair_scores(self, problem: Problem, scores: np.ndarray) -> list[Score]:
        """Judge a model's own score for each row of `problem.pairs`."""
        raise NotImplementedError(f"{self.name} judges score_pairs, so it needs score_pair_scores")

    def learn(
        self, data: Data, problem: Problem, output: Output, context: Context
    ) -> Mapping[str, np.ndarray]:
        """For a predictor: the arrays of what is fitted on the output, and tested in split 0."""
        raise Skip(f"{self.name} has no predictor: it defines no `learn`")

    def predict(
        self,
        learnt: Mapping[str, np.ndarray],
        graph: Graph,
        output: Output,
        top: int,
        context: Context,
    ) -> Mapping[str, np.ndarray]:
        """Apply those to any graph, and return a table's columns, with a row for each node.

        A table with other rows says whose they are in the columns `id`, `source` or `target`, by
        the nodes' numbers. `top` is how many answers a node should get, where it can have several.
        """
        raise Skip(f"{self.name} has no predictor: it defines no `predict`")

    def prepare_predictor(self, data: Data, seed: int, everything: bool) -> Problem:
        """What a predictor learns from: what was tested or, for `--refit`, all that is known."""
        return self.prepare(data, seed)
