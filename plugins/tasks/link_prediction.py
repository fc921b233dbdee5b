"""Link prediction, with the split of Kipf and Welling's "Variational Graph Auto-Encoders"."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import scipy.sparse as sp

import benchkit

from .._rows import scale_rows
from ._link_splits import Pairs, as_recorded, at_random
from ._links import LinkTask, PairScorer, inner_product, judge

_PROBE_EDGES = 10_000
_PROBE_C = 16.0


@dataclass(frozen=True)
class LinkPrediction(LinkTask):
    """Rank held-out edges above pairs that are not edges."""

    name = "link-prediction"
    metrics: ClassVar = {"auc": "max", "ap": "max", "auc_unseen": "max", "ap_unseen": "max"}
    optional_metrics = ("auc_unseen", "ap_unseen")

    split: Literal["random", "time", "given"] = "random"
    scorer: Literal["cosine", "inner", "hadamard"] = "cosine"

    def prepare(self, data: benchkit.Data, seed: int) -> benchkit.Problem:
        probe_edges = _PROBE_EDGES if self.scorer == "hadamard" else 0
        if self.split == "random":
            graph, split = at_random(data.graph, self.shares, seed, probe_edges)
        else:
            shares = self.shares if self.split == "time" else None
            graph, split = as_recorded(data, shares, seed, probe_edges)
        if probe_edges and not len(split.train.nodes):
            raise benchkit.InputError("the probe wants a pair that is no edge, but 0 are left")
        return benchkit.Problem(graph, split)

    def score(
        self, problem: benchkit.Problem, embedding: benchkit.Embedding, context: benchkit.Context
    ) -> list[benchkit.Score]:
        split = problem.held_out
        vectors = embedding.vectors if self.scorer == "inner" else scale_rows(embedding.vectors)
        if self.scorer == "hadamard":
            return judge(split, _hadamard_probe(vectors, split.train, context.device))
        return judge(split, inner_product(vectors))

    def references(self) -> Mapping[str, Callable[[benchkit.Problem], list[benchkit.Score]]]:
        return {"common-neighbours": _common_neighbours, "degree-product": _degree_product}


def _hadamard_probe(vectors: np.ndarray, train: Pairs, device: str) -> PairScorer:
    from ._probe import log_odds

    def products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        # Products of unit rows shrink as 1/√dim; undone, one C suits every width.
        return vectors[a] * vectors[b] * vectors.shape[1] ** 0.5

    weights = log_odds(products(*train.nodes.T), train.is_edge, _PROBE_C, device)
    return lambda a, b: products(a, b) @ weights


def _common_neighbours(problem: benchkit.Problem) -> list[benchkit.Score]:
    linked = _linked(problem.graph)
    return judge(problem.held_out, lambda a, b: linked[a].multiply(linked[b]).sum(axis=1))


def _degree_product(problem: benchkit.Problem) -> list[benchkit.Score]:
    return judge(problem.held_out, inner_product(_linked(problem.graph).sum(axis=1)[:, None]))


def _linked(graph: benchkit.Graph) -> sp.csr_array:
    """1 where two nodes share an edge of any weight or direction."""
    pattern = graph.adjacency != 0
    return (pattern + pattern.T).astype(np.int64)


@benchkit.hookimpl
def benchkit_tasks() -> list[type[benchkit.Task]]:
    return [LinkPrediction]
