"""Gradient-boosted trees (Friedman 2001), on the columns that an engineer would make by hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import PositiveInt

import benchkit

from .._kept import Kept, once
from ._known_labels import KnownLabels
from ._recency import recency_profile
from ._surroundings import (
    as_scores,
    averaging,
    degree_profile,
    hops,
    kinds_of_edge,
    leading_axes,
    sign_profile,
    spread_labels,
    spreading,
)
from ._trees import as_array, raw_scores

_MOST_COLUMNS, _AXES = 100, 24  # wider features are cut to their leading axes
_FOLDS, _ALPHA, _STEPS = 5, 0.8, 8
_MOST_TREES, _MOST_CLASSES = 400, 200  # the trees of all classes together
_TOTAL_RATE = 6.0  # the learning rate times the rounds


@dataclass(frozen=True)
class Boosting(benchkit.Method):
    """Boosted trees on the features, the neighbours' means, the degrees and the labels nearby.

    It is scikit-learn's histogram boosting on `degrees`, `hops` and labels propagated from other
    folds. With signs, direction or times it also has `activity`, and the neighbours' labels and
    features for each kind of edge apart. Over 100 features are first cut to 24 by an SVD. Its model
    keeps the training labels under their ids. Scores move a little with scikit-learn's release.
    """

    name = "boosting"
    revision = 2
    needs_labels = accepts_features = accepts_signed = accepts_directed = accepts_numbers = True

    rounds: PositiveInt = 80
    """Boosting rounds; fewer beyond five classes. Beyond 200 classes it is skipped."""
    depth: PositiveInt = 3
    """The depth of a tree."""

    def fit(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Model:
        assert context.labels
        labels, flags = context.labels, context.labels.train_flags
        kept = {**KnownLabels.of(graph, labels).arrays, "seed": np.array(context.seed)}
        columns = _columns(graph, labels, kept)
        x = columns[labels.train]
        # Trees cannot learn a class that all or none of the examples have.
        mixed = kept["mixed"] = np.flatnonzero(flags.any(axis=0) & ~flags.all(axis=0))
        if labels.numeric:
            kept["trees 0"] = self._trees(x, flags[:, 0], 0, context)
        elif len(mixed) > _MOST_CLASSES:
            raise benchkit.Skip(
                f"boosting takes {_MOST_CLASSES} classes at most, with trees for each"
            )
        elif not labels.exclusive:
            kept |= {f"trees {c}": self._trees(x, flags[:, c], len(mixed), context) for c in mixed}
        elif len(mixed):
            kept["trees 0"] = self._trees(x, flags.argmax(axis=1), len(mixed), context)
        return _Forest(kept, (graph, columns))

    def restore(
        self, arrays: Mapping[str, np.ndarray], context: benchkit.Context
    ) -> benchkit.Model:
        return _Forest(dict(arrays))

    def _trees(
        self, x: np.ndarray, y: np.ndarray, classes: int, context: benchkit.Context
    ) -> np.ndarray:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        rounds = min(self.rounds, max(15, _MOST_TREES // max(classes, 1)))
        boosted = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
            learning_rate=min(_TOTAL_RATE / rounds, 0.4),
            max_iter=rounds,
            max_depth=self.depth,
            min_samples_leaf=int(np.clip(len(x) // 40, 2, 20)),
            l2_regularization=1.0,
            max_features=0.5,
            max_bins=63,
            early_stopping=False,
            random_state=context.seed,
        )
        return as_array(boosted.fit(x, y))


@dataclass(frozen=True, eq=False)
class _Forest(benchkit.Model):
    kept: Kept
    fitted: tuple[benchkit.Graph, np.ndarray] | None = None
    """The graph, and its columns."""

    def predict(self, graph: benchkit.Graph) -> np.ndarray:
        from scipy.special import expit, softmax

        kept, labels = self.kept, KnownLabels(self.kept).in_graph(graph)
        x = (
            self.fitted[1]
            if self.fitted and graph is self.fitted[0]
            else _columns(graph, labels, kept)
        )
        if labels.numeric:
            return raw_scores(kept["trees 0"], x)
        shares, mixed = np.tile(kept["flags"].mean(axis=0), (len(x), 1)), kept["mixed"]
        if labels.exclusive and len(mixed):
            logits = raw_scores(kept["trees 0"], x)  # of two classes, the second's alone
            shares[:, mixed] = softmax(
                np.pad(logits, [(0, 0), (len(mixed) - logits.shape[1], 0)]), 1
            )
        for column in () if labels.exclusive else mixed:
            shares[:, column] = expit(raw_scores(kept[f"trees {column}"], x)[:, 0])
        return as_scores(shares, labels)

    def arrays(self) -> Mapping[str, np.ndarray]:
        return self.kept


def _columns(graph: benchkit.Graph, labels: benchkit.Labels, kept: Kept) -> np.ndarray:
    signed, seed = once(kept, "has signs", lambda: np.array(graph.signed)), int(kept["seed"])
    if graph.signed and not signed:
        raise benchkit.Skip("boosting was fitted without negative weights, and this graph has some")
    kinds = kinds_of_edge(graph.adjacency, bool(signed), graph.directed)
    both_ways, x = graph.adjacency + graph.adjacency.T, graph.features
    blocks = [degree_profile(graph), _labels_nearby(spreading(both_ways), _STEPS, labels, seed)]
    blocks += [_labels_nearby(averaging(kind), 1, labels, seed) for kind in kinds]
    if signed:
        blocks.append(sign_profile(graph))
    if once(kept, "has activity", lambda: np.array(bool(kinds or graph.events))):
        blocks.append(recency_profile(graph, kept))
    if x is not None:
        if x.shape[1] > _MOST_COLUMNS:
            x = x @ once(kept, "axes", lambda: leading_axes(graph.features, _AXES))
        means = hops(both_ways, x, 2)
        blocks += means + [averaging(kind) @ means[0] for kind in kinds]
    return np.hstack(blocks)


def _labels_nearby(step: Any, steps: int, labels: benchkit.Labels, seed: int) -> np.ndarray:
    """Each node hears all folds but its own, or the trees would learn to read a node's label."""
    folds = np.random.default_rng(seed).integers(_FOLDS, size=step.shape[0])
    found = np.empty((len(folds), labels.train_flags.shape[1]), np.float32)
    for fold in range(_FOLDS):
        heard = folds[labels.train] != fold
        shares = spread_labels(step, labels.train[heard], labels.train_flags[heard], _ALPHA, steps)
        found[folds == fold] = shares[folds == fold]
    return found


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [Boosting]
