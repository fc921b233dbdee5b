"""Node regression with a linear probe."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

import benchkit

from .._kept import Kept
from . import _node_splits
from ._amounts import NormalScores, measures_of
from ._bootstrap import with_resamples
from ._folds import Fits, Folds
from ._label_times import Timing, refuse_supervised
from ._noise import NoisyTask
from ._probe_inputs import Scale, features_of, probe_input
from ._readings import Reading, read

_Share = Annotated[float, Field(gt=0, lt=1)]
_PENALTIES = np.logspace(-4, 3, 15)
_MOST_INVERTED = 2000


@dataclass(frozen=True)
class Regression(NoisyTask):
    """Predict a number for unseen nodes, by ridge regression of its rank on their vectors.

    The training nodes' `targets` are replaced by their ranks as a normal variable, so that no
    outlier dominates. The ridge penalty is chosen by leave-one-out validation, and predictions are
    mapped back to the numbers' own scale.

    The metrics are `spearman`, `r2` and `mae`, and the reference row is `median`. A supervised
    method takes part if it sets `accepts_numbers = True`. Its `Labels` are then `numeric`, with one
    column of those ranks.
    """

    name = "regression"
    revision = 1
    metrics: ClassVar = {"spearman": "max", "r2": "max", "mae": "min"}
    metric_bounds: ClassVar = {"spearman": (-1, 1), "r2": (-np.inf, 1), "mae": (0, np.inf)}
    primary = "spearman"
    _about_vectors = ("scale", "vectors")

    split: Literal["ratio", "given", "time"] = "ratio"
    """`ratio`, `given` or `time`, as for `classification`."""
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 10
    """As for `classification`."""
    train: _Share = 0.1
    """As for `classification`."""
    validation: _Share = 0.2
    """As for `classification`."""
    scale: Scale = "columns"
    """As for `classification`."""
    vectors: Reading = "given"
    """As for `classification`."""
    with_features: bool = False
    """As for `classification`."""
    folds: Folds = None
    """As for `classification`."""
    bootstrap: Literal["spearman", "r2", "mae"] | None = None
    """As for `classification`."""

    def prepare(self, data: benchkit.Data, seed: int) -> benchkit.Problem:
        targets, rng = _targets_of(data), np.random.default_rng(seed)
        features_of(data.graph, self.with_features)
        timing = Timing.of(data, ~np.isnan(targets))
        if data.label_times is not None:
            targets = _targets_of(replace(data, targets=np.where(timing.usable, targets, np.nan)))
        known, shares = _as_classes(targets), (self.train, self.validation)
        if self.split == "given":
            splits = _node_splits.given(data, known, self.split)
        elif self.split == "time":
            splits = [_node_splits.by_time(known, data.label_times, *shares, rng)]
        else:
            splits = [_node_splits.by_ratio(known, *shares, rng) for _ in range(self.repeats)]
        return self._with_noise(timing.problem((targets, splits)), seed)

    def score(
        self, problem: benchkit.Problem, embedding: benchkit.Embedding, context: benchkit.Context
    ) -> list[benchkit.Score]:
        x = self._input(problem.graph, embedding.vectors)
        return self._judge(problem, lambda train, scores: _linear(x, *_ridge(x, train, scores)))

    def references(self) -> Mapping[str, Callable[[benchkit.Problem], list[benchkit.Score]]]:
        return {"median": lambda p: self._judge(p, lambda *_: np.zeros(p.graph.num_nodes))}

    def visible_labels(self, problem: benchkit.Problem) -> list[benchkit.Labels]:
        refuse_supervised(problem)
        shown = (pair for fits in self._fits(problem, refit=False) for pair in fits.shown())
        return [_as_labels(problem.held_out[0], *pair) for pair in shown]

    def score_predictions(
        self, problem: benchkit.Problem, predictions: Iterable[np.ndarray]
    ) -> list[benchkit.Score]:
        waiting = iter(predictions)
        return self._judge(problem, lambda *_: next(waiting)[:, 0], refit=False)

    def prepare_predictor(
        self, data: benchkit.Data, seed: int, everything: bool
    ) -> benchkit.Problem:
        problem = self.prepare(data, seed)
        targets, (split, *_) = problem.held_out
        split = _node_splits.for_predictor(split, _as_classes(targets), everything)
        return replace(problem, held_out=(targets, [split]))

    def learn(
        self,
        data: benchkit.Data,
        problem: benchkit.Problem,
        output: benchkit.Output,
        context: benchkit.Context,
    ) -> Mapping[str, np.ndarray]:
        targets = problem.held_out[0]
        train = self._fits(problem, refit=output.vectors is not None)[0].trains[-1]
        sides = _node_splits.answered_sides(problem.graph, _as_classes(targets))
        learnt = {"targets": np.sort(targets[train]), "sides": sides}
        if output.vectors is not None:
            x = self._input(problem.graph, output.vectors, learnt)
            scores = NormalScores(targets[train]).of(targets[train])
            learnt["weights"], learnt["bias"] = _ridge(x, train, scores)
        return learnt

    def predict(
        self,
        learnt: Mapping[str, np.ndarray],
        graph: benchkit.Graph,
        output: benchkit.Output,
        top: int,
        context: benchkit.Context,
    ) -> Mapping[str, np.ndarray]:
        if output.vectors is None:
            scores = output.predictions[-1][:, 0]
        else:
            x = self._input(graph, output.vectors, dict(learnt))
            scores = _linear(x, learnt["weights"], learnt["bias"])
        nodes = _node_splits.nodes_of(graph, learnt["sides"])
        return {"id": nodes, "prediction": NormalScores(learnt["targets"]).undone(scores[nodes])}

    def _input(self, graph: benchkit.Graph, vectors: np.ndarray, kept: Kept | None = None) -> Any:
        features = features_of(graph, self.with_features)
        return probe_input(read(vectors, self.vectors, kept), self.scale, features, kept)

    def _fits(self, problem: benchkit.Problem, refit: bool) -> Sequence[Fits]:
        targets, splits = problem.held_out
        return [Fits.of(s, targets, self.folds, refit and self.split != "given") for s in splits]

    def _judge(
        self,
        problem: benchkit.Problem,
        regress: Callable[[np.ndarray, np.ndarray], np.ndarray],
        refit: bool = True,
    ) -> list[benchkit.Score]:
        """`regress` takes some nodes and their normal scores, and gives those of all."""
        targets, scores = problem.held_out[0], list[benchkit.Score]()

        def predicted(train: np.ndarray) -> np.ndarray:
            normal = NormalScores(targets[train])
            return normal.undone(regress(train, normal.of(targets[train])))

        for fits in self._fits(problem, refit):
            guesses = fits.joined(map(predicted, fits.trains))
            score = benchkit.Score(
                *(_metrics(targets[p], guesses[p]) for p in (fits.test, fits.validation))  # type: ignore[arg-type]
            )
            if self.bootstrap and not scores:
                truth = targets[fits.test]
                constant = np.median(truth) if self.bootstrap == "mae" else truth.mean()
                tried = guesses[fits.test], np.full(len(truth), constant)
                measures = (measures_of(truth, each)[self.bootstrap] for each in tried)
                score = with_resamples(score, len(truth), *measures)
            scores.append(score)
        return scores


def _targets_of(data: benchkit.Data) -> np.ndarray:
    if data.targets is None or np.isnan(data.targets).all():
        raise benchkit.Skip("the dataset has no number to predict")
    if np.nanmin(data.targets) == np.nanmax(data.targets):
        raise benchkit.Skip("every node has the same number, which any method would get right")
    return data.targets


def _as_labels(targets: np.ndarray, train: np.ndarray, validation: np.ndarray) -> benchkit.Labels:
    normal = NormalScores(targets[train])
    first, second = (normal.of(targets[nodes])[:, None] for nodes in (train, validation))
    return benchkit.Labels(train, first, validation, second, exclusive=False, numeric=True)


def _as_classes(targets: np.ndarray) -> np.ndarray:
    """Which the splits go by."""
    return np.where(np.isnan(targets), -1, 0)


def _ridge(x: Any, train: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, Any]:
    """Weights and bias, at the penalty that does best when each node in turn is left out."""
    from sklearn.linear_model import RidgeCV

    if not np.ptp(scores):
        return np.zeros(x.shape[1]), 0.0
    is_large = min(len(train), x.shape[1]) > _MOST_INVERTED  # then three folds stand in for that
    ridge = RidgeCV(_PENALTIES[6:12], cv=3) if is_large else RidgeCV(_PENALTIES)
    ridge.fit(x[train].astype(np.float64), scores)
    return ridge.coef_, ridge.intercept_


def _linear(x: Any, weights: np.ndarray, bias: Any) -> np.ndarray:
    return x @ weights.astype(x.dtype) + bias


def _metrics(truth: np.ndarray, guesses: np.ndarray) -> dict[str, float]:
    return {name: of(np.ones(len(truth))) for name, of in measures_of(truth, guesses).items()}


@benchkit.hookimpl
def benchkit_tasks() -> list[type[benchkit.Task]]:
    return [Regression]
