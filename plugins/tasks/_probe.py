"""Logistic regression on frozen vectors."""

import warnings
from collections.abc import Callable

import numpy as np

DEFAULT_C = 16.0

_Probe = Callable[[np.ndarray], np.ndarray]


def class_scores(
    train: np.ndarray, labels: np.ndarray, vectors: np.ndarray, classes: int, c: float
) -> np.ndarray:
    """Logits of each class for `vectors`: softmax for class indices, one-vs-rest for flags."""
    if labels.ndim == 2:
        return np.column_stack([binary_probe(train, flags, c)(vectors) for flags in labels.T])
    scores = np.full((len(vectors), classes), -np.inf)
    seen = np.unique(labels)
    if len(seen) <= 2:
        scores[:, seen[0]] = 0
        scores[:, seen[-1]] = binary_probe(train, labels == seen[-1], c)(vectors)
    else:
        scores[:, seen] = _fit(train, labels, c)(vectors)
    return scores


def binary_probe(train: np.ndarray, flags: np.ndarray, c: float) -> _Probe:
    """A function from vectors to log-odds, which are infinite if all flags were alike."""
    if flags.all() or not flags.any():
        return lambda vectors: np.full(len(vectors), np.inf if flags.any() else -np.inf)
    return _fit(train, flags, c)


def _fit(train: np.ndarray, labels: np.ndarray, c: float) -> _Probe:
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings():
        # Few labels for many classes is the protocol, not a regression target by mistake.
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(C=c, max_iter=1000).fit(train, labels)
    # Not decision_function, which would check all the vectors again for every split.
    weights = model.coef_[0] if len(model.coef_) == 1 else model.coef_.T
    return lambda vectors: vectors @ weights + model.intercept_
