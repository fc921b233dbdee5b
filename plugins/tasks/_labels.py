"""A dataset's labels, and how well they are predicted."""

from statistics import fmean

import numpy as np
import scipy.sparse as sp

import benchkit

from ._bootstrap import Measure, area_of, mean_of


def labels_of(data: benchkit.Data, first_only: bool) -> np.ndarray:
    """The labels; with `first_only`, each node's lowest-numbered one where it has several."""
    labels = data.labels
    if labels is None or not len(labelled(labels)):
        raise benchkit.Skip("the dataset has no labels")
    if labels.ndim == 2 and first_only:
        labels = np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
    known = labels[labelled(labels)]
    if (known == known[0]).all():
        raise benchkit.Skip("the dataset has one class, which any method would get right")
    return labels


def labelled(labels: np.ndarray) -> np.ndarray:
    """The nodes that have a label."""
    return np.flatnonzero(has_label(labels))


def label_metrics(
    labels: np.ndarray, scores: np.ndarray, common: int | None = None
) -> dict[str, float]:
    """With the `common` class, there is also `ap`: the mean over the other classes."""
    classes, guesses = scores.shape[1], _guesses(labels, scores)
    if labels.ndim == 1:
        accuracy = (guesses == labels).mean()
        hits = np.bincount(labels[guesses == labels], minlength=classes)
        mentions = np.bincount(np.concatenate([labels, guesses]), minlength=classes)
    else:
        accuracy = ((guesses & labels).sum(axis=1) / labels.sum(axis=1)).mean()
        hits = (guesses & labels).sum(axis=0)
        mentions = guesses.sum(axis=0) + labels.sum(axis=0)
    metrics = {"accuracy": accuracy} | _f1(hits, mentions)
    if labels.ndim == 1 and np.ptp(labels):
        for area in ["auc"] * (classes == 2) + ["ap"] * (common is not None):
            metrics[area] = measure_of(area, labels, scores, common)(np.ones(len(labels)))
    return metrics


def measure_of(metric: str, labels: np.ndarray, scores: np.ndarray, common: int | None) -> Measure:
    """One of `label_metrics`, for resamples of the nodes."""
    if metric in ("auc", "ap"):
        rare = np.setdiff1d(labels, [common] if metric == "ap" else [0])
        likely = _likelihoods(scores)
        areas = [area_of(metric, labels == each, likely[:, each]) for each in rare]
        return lambda counts: fmean(area(counts) for area in areas)
    classes = scores.shape[1]
    wanted, guessed = (
        sp.csr_array(flags_of(each, classes), dtype=float)
        for each in (labels, _guesses(labels, scores))
    )
    if metric == "accuracy":
        return mean_of((wanted * guessed).sum(axis=1) / wanted.sum(axis=1))
    hits, mentions = (wanted * guessed).T, (wanted + guessed).T
    return lambda counts: _f1(hits @ counts, mentions @ counts)[metric]


def chance_of(metric: str, labels: np.ndarray, classes: int, common: int | None) -> Measure:
    """The best that is to be had from the classes' sizes alone."""
    flags = flags_of(labels, classes)
    sizes = flags.sum(axis=0)
    constant = measure_of(metric, labels, np.broadcast_to(sizes, flags.shape), common)
    # Guesses in proportion to the sizes give each class its share as its F1.
    least = sizes[sizes > 0].mean() / len(labels) if metric == "macro_f1" else 0
    return lambda counts: max(constant(counts), least)


def sharpness_of(scores: np.ndarray, labels: np.ndarray) -> float:
    """The factor that calibrates these labelled nodes' scores, which must be from other fits."""
    from scipy.optimize import minimize_scalar
    from scipy.special import log_expit, log_softmax

    own, flags = _bounded(scores, labels.ndim == 1), flags_of(labels, scores.shape[1])
    # As if one more node were of any class, so that even a perfect record leaves some doubt.
    wanted = (flags * len(flags) + flags.mean(axis=0)) / (len(flags) + 1)

    def loss(power: float) -> float:
        logits = own * 2**power
        if labels.ndim == 1:
            return -(wanted * log_softmax(logits, axis=1)).sum()
        return -(wanted * log_expit(logits) + (1 - wanted) * log_expit(-logits)).sum()

    return 2 ** minimize_scalar(loss, bounds=(-5, 3)).x


def as_probabilities(scores: np.ndarray, sharpness: float, exclusive: bool) -> np.ndarray:
    from scipy.special import expit, softmax

    logits = _bounded(scores, exclusive) * sharpness
    return softmax(logits, axis=1) if exclusive else expit(logits)


def _bounded(scores: np.ndarray, exclusive: bool) -> np.ndarray:
    scores = scores - scores.max(axis=1, keepdims=True) if exclusive else scores
    return scores.astype(float).clip(-30, 30)


def only(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """With no label for the nodes that are not flagged."""
    return labels & kept[:, None] if labels.ndim == 2 else np.where(kept, labels, -1)


def has_label(labels: np.ndarray) -> np.ndarray:
    return np.asarray(labels.any(axis=1) if labels.ndim == 2 else labels >= 0)


def flags_of(labels: np.ndarray, classes: int = 0) -> np.ndarray:
    return labels if labels.ndim == 2 else labels[:, None] == np.arange(classes or labels.max() + 1)


def _guesses(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each node is given its k best-scoring classes, where k is how many it truly has."""
    if labels.ndim == 1:
        return scores.argmax(axis=1)
    wanted, guesses = labels.sum(axis=1, keepdims=True), np.empty_like(labels)
    best_first = np.argsort(-scores, axis=1, kind="stable")
    np.put_along_axis(guesses, best_first, np.arange(scores.shape[1]) < wanted, axis=1)
    return guesses


def _f1(hits: np.ndarray, mentions: np.ndarray) -> dict[str, float]:
    return {
        "micro_f1": 2 * hits.sum() / mentions.sum(),
        "macro_f1": (2 * hits[mentions > 0] / mentions[mentions > 0]).mean(),
    }


def _likelihoods(scores: np.ndarray) -> np.ndarray:
    """Columns in the order of each class's probability. Two classes' never round to a tie."""
    if scores.shape[1] == 2:
        return scores - scores[:, ::-1]
    return scores - np.logaddexp.reduce(scores.astype(float), axis=1, keepdims=True)
