"""A control that knows how much each node has been doing, and how lately."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import benchkit

from .._kept import Kept
from ._recency import recency_profile


@dataclass(frozen=True)
class _Counting(benchkit.Model):
    kept: Kept

    def embed(self, graph: benchkit.Graph) -> np.ndarray:
        return recency_profile(graph, self.kept)

    def arrays(self) -> Mapping[str, np.ndarray]:
        return self.kept


class Activity(benchkit.Method):
    """Each node's numbers of edges, in all and lately, and the ages of its first and its last.

    Edges in and out, and positive and negative, are counted apart. An edge fades with half-lives in
    which the latest 2%, 10% and 30% of the fitted graph's edges happened. In a directed graph, the
    edges that had no answer are counted too. Without times, there are only the counts in all.
    """

    name = "activity"
    revision = 1
    control = accepts_signed = accepts_directed = True

    def fit(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Model:
        model = _Counting({})
        model.embed(graph)
        return model

    def restore(
        self, arrays: Mapping[str, np.ndarray], context: benchkit.Context
    ) -> benchkit.Model:
        return _Counting(dict(arrays))


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [Activity]
