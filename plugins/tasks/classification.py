"""Node classification with a linear probe."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import benchkit

from .._rows import scale_rows
from . import _node_splits
from ._labels import labels_of
from ._probe import DEFAULT_C, class_scores

_Share = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Classification(benchkit.Task):
    """Predict the labels of unseen nodes by logistic regression on their vectors."""

    name = "classification"
    metrics: ClassVar = {"accuracy": "max", "micro_f1": "max", "macro_f1": "max"}
    primary = "accuracy"

    split: Literal["ratio", "planetoid", "balanced", "imbalanced", "given"] = "ratio"
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 10
    train: _Share = 0.1
    """Ratio split: the share of labels that is visible."""
    validation: _Share = 0.2
    """Ratio split: the share of the visible labels that selection is scored on."""
    train_per_class: PositiveInt = 20
    validation_per_class: PositiveInt = 30
    multi_label: Literal["all", "first"] = "all"
    scale: Literal["rows", "none"] = "rows"
    c: PositiveFloat = DEFAULT_C

    def prepare(self, data: benchkit.Data, seed: int) -> benchkit.Problem:
        labels = labels_of(data, first_only=self.multi_label == "first")
        if self.split in ("planetoid", "given"):
            splits = _node_splits.given(data, labels, self.split)
        else:
            rng = np.random.default_rng(seed)
            splits = [self._draw(labels, rng) for _ in range(self.repeats)]
        if labels.ndim == 1:  # class numbers may have gaps, and are used as column indices
            labels = np.searchsorted(np.unique(labels[labels >= 0]), labels) - (labels < 0)
        return benchkit.Problem(data.graph, (labels, splits))

    def _draw(self, labels: np.ndarray, rng: np.random.Generator) -> benchkit.Split:
        if self.split == "ratio":
            return _node_splits.by_ratio(labels, self.train, self.validation, rng)
        draw = _node_splits.balanced if self.split == "balanced" else _node_splits.imbalanced
        return draw(labels, self.train_per_class, self.validation_per_class, rng)

    def score(
        self, problem: benchkit.Problem, embedding: benchkit.Embedding
    ) -> list[benchkit.Score]:
        labels, _ = problem.held_out
        vectors = scale_rows(embedding.vectors) if self.scale == "rows" else embedding.vectors
        classes = labels.max() + 1
        return self._judge(
            problem,
            lambda train: class_scores(vectors[train], labels[train], vectors, classes, self.c),
        )

    def references(self) -> Mapping[str, Callable[[benchkit.Problem], list[benchkit.Score]]]:
        return {"largest-class": self._largest_class}

    def _largest_class(self, problem: benchkit.Problem) -> list[benchkit.Score]:
        flags = _flags(problem.held_out[0])
        return self._judge(
            problem, lambda train: np.broadcast_to(flags[train].sum(axis=0), flags.shape)
        )

    def _judge(
        self, problem: benchkit.Problem, fit: Callable[[np.ndarray], np.ndarray]
    ) -> list[benchkit.Score]:
        """`fit` takes the nodes to learn from, and returns every node's score for each class."""
        labels, splits = problem.held_out
        flags, results = _flags(labels), []
        for split in splits:
            scores = fit(split.train)
            validation = _metrics(flags[split.validation], scores[split.validation])
            if self.split == "ratio":  # its validation nodes were only lent by the training share
                scores = fit(np.concatenate([split.train, split.validation]))
            test = _metrics(flags[split.test], scores[split.test])
            results.append(benchkit.Score(test, validation))
        return results


def _flags(labels: np.ndarray) -> np.ndarray:
    return labels if labels.ndim == 2 else labels[:, None] == np.arange(labels.max() + 1)


def _metrics(truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Each node is given its k best-scoring classes, where k is how many it truly has."""
    wanted = truth.sum(axis=1, keepdims=True)
    predicted = np.empty_like(truth)
    best_first = np.argsort(-scores, axis=1, kind="stable")
    np.put_along_axis(predicted, best_first, np.arange(truth.shape[1]) < wanted, axis=1)
    hits = predicted & truth
    mentions = predicted.sum(axis=0) + truth.sum(axis=0)
    return {
        "accuracy": (hits.sum(axis=1, keepdims=True) / wanted).mean(),
        "micro_f1": 2 * hits.sum() / mentions.sum(),
        "macro_f1": (2 * hits.sum(axis=0)[mentions > 0] / mentions[mentions > 0]).mean(),
    }


@benchkit.hookimpl
def benchkit_tasks() -> list[type[benchkit.Task]]:
    return [Classification]
