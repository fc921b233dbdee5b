"""The references of link prediction: models that score a pair from the training edges alone."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

import benchkit

from ._links import PairScorer, inner_product, scores_of


@dataclass(frozen=True)
class _Scores(benchkit.Model):
    scorer: PairScorer

    def score_pairs(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return scores_of(np.column_stack([sources, targets]), self.scorer)


def neighbours(graph: benchkit.Graph) -> sp.csr_array:
    """Two nodes are neighbours if they share an edge of any weight or direction."""
    pattern = graph.adjacency != 0
    return (pattern + pattern.T).astype(np.int64)


class _Heuristic(benchkit.Method):
    control = accepts_signed = accepts_directed = True
    scale_weights = False


class CommonNeighbours(_Heuristic):
    name = "common-neighbours"

    def fit(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Model:
        linked = neighbours(graph)
        return _Scores(lambda a, b: linked[a].multiply(linked[b]).sum(axis=1))


class DegreeProduct(_Heuristic):
    name = "degree-product"

    def fit(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Model:
        return _Scores(inner_product(neighbours(graph).sum(axis=1)[:, None]))
