"""Judging scores of node pairs: what the link tasks share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

import benchkit

from ._link_splits import LinkSplit, Pairs

_Share = Annotated[float, Field(gt=0, lt=1)]
_CHUNK = 4096  # pairs scored at once, so that wide vectors are never gathered for all of them

PairScorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class LinkTask(benchkit.Task):
    metrics: ClassVar = {"auc": "max", "ap": "max"}
    primary = "auc"

    validation: _Share = 0.05
    test: _Share = 0.10

    def __post_init__(self) -> None:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test must leave some edges to train on")

    @property
    def shares(self) -> tuple[float, float]:
        return self.validation, self.test


def inner_product(vectors: np.ndarray) -> PairScorer:
    return lambda a, b: np.einsum("ij,ij->i", vectors[a], vectors[b], dtype=np.float64)


def judge(split: LinkSplit, scorer: PairScorer) -> list[benchkit.Score]:
    def metrics(pairs: Pairs) -> dict[str, float]:
        chunks = np.split(pairs.nodes, range(_CHUNK, len(pairs.nodes), _CHUNK))
        return ranking_metrics(pairs.is_edge, np.concatenate([scorer(*c.T) for c in chunks]))

    apart = {f"{k}_unseen": v for k, v in metrics(split.unseen).items()} if split.unseen else {}
    return [benchkit.Score(metrics(split.test) | apart, metrics(split.validation))]


def ranking_metrics(is_edge: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    from sklearn.metrics import average_precision_score, roc_auc_score

    return {"auc": roc_auc_score(is_edge, scores), "ap": average_precision_score(is_edge, scores)}
