"""What the supervised references share: a network of class scores, stopped early on validation."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import Chance

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module

Scorer = tuple["Module", Callable[[], "Tensor"]]
"""A module, and a function that gives every node's class scores from it."""
Criterion = Callable[["Tensor", "Tensor"], "Tensor"]

_LEAST_LEARNED = 1 / 3  # of the way from the largest class's share to all training labels right


def judged_by_accuracy(labels: benchkit.Labels) -> bool:
    """Two classes, or several to a node, are judged by rankings, of which errors say little."""
    return labels.exclusive and labels.train_flags.shape[1] != 2


@dataclass(frozen=True)
class Classifier(nn.Trained, benchkit.Supervised):
    needs_features = True

    hidden: PositiveInt = 16
    dropout: Chance = 0.5
    feature_norm: Norm = "l1"
    epochs: PositiveInt = 200
    lr: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 5e-4
    patience: PositiveInt | None = 10
    """Stop after so many epochs without a new best on validation, whose scores are returned."""

    @abstractmethod
    def scorer(self, graph: benchkit.Graph, x: Any, classes: int, device: str) -> Scorer: ...

    def validation_loss(self, labels: benchkit.Labels, loss: Criterion) -> Criterion:
        """The epoch that is kept has the lowest value of this on the validation nodes."""
        return loss

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch
        from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

        if (labels := context.labels) is None:
            raise benchkit.Skip(f"{self.name} is supervised: it needs labels to learn from")
        device, classes = context.device, labels.train_flags.shape[1]
        x = nn.to_device(scale_rows(graph.features, self.feature_norm), device)
        model, scores = self.scorer(graph, x, classes, device)
        loss: Any = cross_entropy if labels.exclusive else binary_cross_entropy_with_logits

        def on(nodes: np.ndarray, flags: np.ndarray, measure: Criterion) -> Callable[[], "Tensor"]:
            rows, truth = torch.tensor(nodes, device=device), nn.to_device(flags, device)
            return nn.Replayable(lambda: measure(scores().index_select(0, rows), truth))

        held_out = labels.validation, labels.validation_flags, self.validation_loss(labels, loss)
        return nn.Network(
            model.to(device),
            on(labels.train, labels.train_flags, loss),
            lambda: benchkit.Embedding(scores().numpy(force=True)),
            validation=on(*held_out) if len(labels.validation) else None,
        )

    def fit(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Model:
        model = super().fit(graph, context)
        if context.labels is not None:
            _warn_if_underfitted(model.predict(graph), context.labels)
        return model

    embed = benchkit.Supervised.embed

    def predict(
        self, graph: benchkit.Graph, labels: benchkit.Labels, context: benchkit.Context
    ) -> np.ndarray:
        return self.fit(graph, replace(context, labels=labels)).predict(graph)


def _warn_if_underfitted(scores: np.ndarray, labels: benchkit.Labels) -> None:
    """The authors' short patience and few epochs suit balanced labels on citation graphs alone."""
    if not judged_by_accuracy(labels):
        return
    right = np.mean(scores[labels.train].argmax(1) == labels.train_flags.argmax(1))
    chance = labels.train_flags.mean(0).max()
    if right - chance < _LEAST_LEARNED * (1 - chance):
        warnings.warn(
            "it fits its own training labels little better than the largest class does: "
            "try more `patience` or `epochs`, or another `feature_norm`",
            RuntimeWarning,
            stacklevel=3,
        )


class TwoLayers(Classifier):
    @abstractmethod
    def layers(self, graph: benchkit.Graph, inputs: int, classes: int, device: str) -> Any:
        """The two layers, the activation between them, and what each is called with besides x."""

    def scorer(self, graph: benchkit.Graph, x: Any, classes: int, device: str) -> Scorer:
        from torch.nn import ModuleList

        first, activation, second, structure = self.layers(graph, x.shape[1], classes, device)
        model = ModuleList([first, second])

        def scores() -> "Tensor":
            hidden = activation(first(nn.dropout(x, self.dropout, model.training), *structure))
            return second(nn.dropout(hidden, self.dropout, model.training), *structure)

        return model, scores
