"""What a predictor expects of a graph."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._models.drift import profile_of, warn_of_drift
from .._models.text import with_text_encoded
from .._util.digest import digest
from .._util.errors import Refused
from ..dataset import Data
from ..graph import Graph, TextEncoding
from ..io._tables.recoding import encoded_as, plain_recipes_of

_MOST_GROWTH = 2  # of the mean degree, without a word


@dataclass(frozen=True)
class Input:
    """What the fitted graph was like, so that a later one is read alike or refused."""

    directed: bool
    bipartite: bool
    timed: bool
    degree: float
    num_features: int = 0
    """Zero if they play no part."""
    encoding: Sequence[Any] = ()
    text: TextEncoding | None = None
    profile: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Graph, uses_features: bool) -> "Input":
        found = cls(graph.directed, graph.sides is not None, bool(graph.events), _degree(graph))
        if not uses_features or graph.features is None:
            return found
        return replace(
            found,
            num_features=graph.features.shape[1],
            encoding=plain_recipes_of(graph),
            text=graph.texts.encoding if graph.texts else None,
            profile=profile_of(graph),
        )

    def graph_of(self, data: Data) -> Graph:
        graph = data.graph_with_events() if self.timed else data.graph
        kinds = {
            "a direction": (self.directed, graph.directed),
            "two sides": (self.bipartite, graph.sides is not None),
            "times": (self.timed, bool(graph.events)),
        }
        for what, (then, now) in kinds.items():
            if then != now:
                which = "this graph" if now else "the predictor's graph"
                raise Refused(f"only {which} has {what}: read the two alike")
        if not 1 / _MOST_GROWTH < (ratio := _degree(graph) / self.degree) < _MOST_GROWTH:
            message = f"drift since the fit: a node has {ratio:.2g} times as many edges"
            warnings.warn(message, stacklevel=3)
        if not self.num_features:
            return graph
        graph = encoded_as(graph, self.encoding)
        if bool(self.text) != bool(graph.texts):
            raise Refused("only one of this graph and the predictor's has texts")
        graph = with_text_encoded(graph, self.text)
        width = 0 if graph.features is None else graph.features.shape[1]
        if width != self.num_features:
            raise Refused(
                f"the predictor takes {self.num_features} features a node, "
                f"and this graph has {width or 'none'}"
            )
        if self.profile:
            warn_of_drift(self.profile, graph)
        return graph

    def hash_of(self, graph: Graph) -> str:
        ids = tuple(map(str, graph.node_ids))
        return digest([graph.adjacency, ids, graph.features if self.num_features else None])


def _degree(graph: Graph) -> float:
    """The mean, of the nodes that have an edge."""
    degrees = np.diff(graph.adjacency.indptr)
    return float(degrees[degrees > 0].mean()) if degrees.any() else 1
