"""A fit, and its model behind the adaptation of the input and the checks of the output."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._plugins.files import with_local_modules
from .._util.errors import InputError, Skip
from .._util.files import write_bytes
from .._util.progress import working
from ..graph import Graph
from ..io._tables.recoding import encoded_as, plain_recipes_of, without_table
from ..method import Context, Embedding, Method, Model, check_fit
from . import archive
from .drift import profile_of, warn_of_drift
from .inputs import Adaptation, Adapted, adapt, seed_everything
from .outputs import checked_output, checked_pair_scores

_ABILITIES = {"embed": "embed nodes", "score_pairs": "score pairs", "predict": "predict labels"}


@dataclass(frozen=True, eq=False, repr=False)
class Fitted(Model):
    """A model that takes graphs as they come. Without a graph, it answers for the fitted one."""

    method: Method
    model: Model
    """As the method returned it."""
    adaptation: Adaptation
    context: Context
    graph: Graph | None = None
    """The fitted graph as the method saw it. A loaded model has none."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """Plain values that are saved along, such as how the graph's files were read."""

    def __repr__(self) -> str:
        return f"<model of {self.method!r}: {', '.join(sorted(self.abilities))}>"

    @property
    def abilities(self) -> frozenset[str]:
        cls = type(self.model)
        return frozenset(a for a in _ABILITIES if getattr(cls, a) is not getattr(Model, a))

    def embed(self, graph: Graph | None = None) -> Embedding:
        self._require("embed")
        given = self._adapted(graph)
        with with_local_modules(self.method):
            return checked_output(self.model.embed(given), self.method, given)

    def predict(self, graph: Graph | None = None) -> np.ndarray:
        self._require("predict")
        given = self._adapted(graph)
        with with_local_modules(self.method):
            scores = self.model.predict(given)
        return checked_output(scores, self.method, given, self.context.labels).vectors

    def score_pairs(self, sources: ArrayLike, targets: ArrayLike) -> np.ndarray:
        self._require("score_pairs")
        first, second, n = np.asarray(sources), np.asarray(targets), self.adaptation.num_nodes
        if first.ndim != 1 or first.shape != second.shape:
            raise InputError("sources and targets must be two equally long lists of nodes")
        for nodes in (first, second):
            if nodes.size and (nodes.dtype.kind not in "iu" or nodes.min() < 0 or nodes.max() >= n):
                raise InputError(f"pairs must be of the fitted graph's nodes, 0 to {n - 1}")
        with with_local_modules(self.method):
            scores = self.model.score_pairs(first.astype(np.int64), second.astype(np.int64))
        return checked_pair_scores(scores, self.method, len(first))

    def arrays(self) -> Mapping[str, np.ndarray]:
        return self.model.arrays()

    def save(self, path: str | Path) -> None:
        """Write one file of arrays and JSON, for `benchkit.load_model`."""
        write_bytes(Path(path), self.file_content())

    def file_content(self) -> bytes:
        check_savable(self.method)
        saved = archive.Saved(self.method, self.arrays(), self.adaptation, self.context, self.notes)
        return archive.content_of(saved)

    def _require(self, ability: str) -> None:
        if ability not in self.abilities:
            can = " and ".join(_ABILITIES[name] for name in sorted(self.abilities)) or "do nothing"
            raise Skip(f"{self.method.name} cannot {_ABILITIES[ability]}: it can {can}")

    def _adapted(self, graph: Graph | None) -> Graph:
        if graph is None:
            if self.graph is None:
                raise InputError("a saved model does not hold its graph: give it one")
            return self.graph
        if not isinstance(graph, Graph):
            raise InputError(f"expected a benchkit.Graph, not {type(graph).__name__}")
        if self.adaptation.num_features:
            graph = encoded_as(graph, self.notes.get("encoding"))
        given = self.adaptation.apply(self.method, without_table(graph))
        self.adaptation.warn_of_another_unit(graph)
        if self.notes.get("profile"):
            warn_of_drift(self.notes["profile"], graph)
        return given


def check_savable(method: Method) -> None:
    if type(method).restore is Method.restore:
        raise Skip(
            f"{method.name} has no model to save: it defines no `restore`, as is usual for a "
            "method that cannot embed nodes that it never saw"
        )


def fit_model(method: Method, graph: Graph, context: Context | None = None) -> Fitted:
    """Fit a method as a suite would, and return its model."""
    if not isinstance(method, Method) or not isinstance(graph, Graph):
        raise InputError(
            "expected an instance of a method and a benchkit.Graph, "
            f"not {type(method).__name__} and {type(graph).__name__}"
        )
    check_fit(type(method))
    model = fit_adapted(method, adapt(method, without_table(graph)), context or Context())
    if not model.adaptation.num_features:
        return model
    return replace(model, notes={"encoding": plain_recipes_of(graph), "profile": profile_of(graph)})


def fit_adapted(method: Method, adapted: Adapted, context: Context) -> Fitted:
    if method.needs_labels and context.labels is None:
        raise Skip(f"{method.name} is supervised: it needs labels to learn from")
    if method.needs_labels and context.labels and context.labels.numeric > method.accepts_numbers:
        raise Skip(f"{method.name} predicts classes, not numbers")
    if context.labels is not None and not method.needs_labels:
        context = copy.copy(context)  # which still logs to the caller's
        object.__setattr__(context, "labels", None)
    seed_everything(context.seed)
    with with_local_modules(method), working(f"fitting {method.name}", partial(_state_of, context)):
        model = method.fit(adapted.graph, context)
    if not isinstance(model, Model):
        raise InputError(
            f"{method.name}'s fit returned {type(model).__name__}, not benchkit.Model. "
            "If it is a helper of embed, give it another name"
        )
    return Fitted(method, model, adapted.adaptation, context._settings(), adapted.graph)


def _state_of(context: Context) -> str:
    return ", ".join(f"{name} {value:.6g}" for name, value in list(context._log.items())[:3])
