"""Label propagation: Zhou et al., "Learning with Local and Global Consistency", NIPS 2003."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

import benchkit

from ._known_labels import KnownLabels
from ._surroundings import as_scores, spread_labels, spreading


@dataclass(frozen=True)
class LabelPropagation(benchkit.Method):
    """The training labels spread along the edges. It uses no features.

    It repeats F ← αÂF + (1 − α)Y, without self-loops, on the edges of positive weight. Each row is
    then divided by the weight that reached it. Its model keeps the training labels under their ids.
    """

    name = "label-propagation"
    revision = 1
    needs_labels = accepts_signed = accepts_numbers = True
    search: ClassVar = {"alpha": [0.5, 0.8, 0.9, 0.99]}

    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.9
    """α: the share that comes from the neighbours."""
    steps: PositiveInt = 30
    """The number of repetitions."""

    def fit(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Model:
        assert context.labels
        return _Spreading(self, KnownLabels.of(graph, context.labels))

    def restore(
        self, arrays: Mapping[str, np.ndarray], context: benchkit.Context
    ) -> benchkit.Model:
        return _Spreading(self, KnownLabels(arrays))


@dataclass(frozen=True)
class _Spreading(benchkit.Model):
    method: LabelPropagation
    known: KnownLabels

    def predict(self, graph: benchkit.Graph) -> np.ndarray:
        labels, alpha, steps = self.known.in_graph(graph), self.method.alpha, self.method.steps
        step = spreading(graph.adjacency)
        return as_scores(
            spread_labels(step, labels.train, labels.train_flags, alpha, steps), labels
        )

    def arrays(self) -> Mapping[str, np.ndarray]:
        return self.known.arrays


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [LabelPropagation]
