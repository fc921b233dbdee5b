"""Clustering, judged against the labels."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

import benchkit

from .._rows import scale_rows
from ._labels import labelled, labels_of
from ._noise import NoisyTask
from ._readings import Reading, read


@dataclass(frozen=True)
class Clustering(NoisyTask):
    """Recover the classes without labels, by k-means or from the method's own communities.

    The metrics are `nmi` (by the arithmetic mean), `accuracy` (by the best one-to-one matching),
    `ari` and `homogeneity`. The reference row, `largest-class`, puts all nodes together.

    k-means sees every node, and no label. Without `validation`, all labels are tested on, and there
    is nothing to select by.
    """

    name = "clustering"
    revision = 1
    metrics: ClassVar = {"accuracy": "max", "nmi": "max", "ari": "max", "homogeneity": "max"}
    metric_bounds: ClassVar = dict.fromkeys(metrics, (0, 1)) | {"ari": (-0.5, 1)}
    primary = "nmi"
    _about_vectors = ("vectors",)

    assign: Literal["kmeans", "own"] = "kmeans"
    """`kmeans`: k-means++ on unit rows, a cluster for each class. `own`: the method's."""
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 10
    """Runs of k-means, whose scores are averaged."""
    multi_label: Literal["skip", "first"] = "skip"
    """Where nodes have several labels, `skip` the task or keep the `first` label."""
    vectors: Reading = "given"
    """As for `classification`."""
    validation: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The share of the labels that selection is scored on. The test is then on the others."""

    @property
    def has_validation(self) -> bool:  # type: ignore[override]
        return self.validation is not None

    def prepare(self, data: benchkit.Data, seed: int) -> benchkit.Problem:
        labels = labels_of(data, first_only=self.multi_label == "first")
        if labels.ndim == 2:
            raise benchkit.Skip("clustering needs one label a node: set multi_label: first")
        rng = np.random.default_rng(seed)
        kmeans_seeds = rng.integers(2**31, size=self.repeats)
        set_aside = [] if self.validation is None else [self._set_aside(labels, rng)]
        problem = benchkit.Problem(data.graph, (labels, kmeans_seeds, *set_aside))
        return self._with_noise(problem, seed)

    def _set_aside(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """That share of each class."""
        assert self.validation
        nodes = rng.permutation(labelled(labels))
        nodes = nodes[np.argsort(labels[nodes], kind="stable")]
        chosen = np.diff(np.floor(np.arange(len(nodes) + 1) * self.validation + 0.5)) > 0
        if min(len(np.unique(labels[nodes[part]])) for part in (chosen, ~chosen)) < 2:
            raise benchkit.InputError(
                "too few labelled nodes: validation and test each need two classes"
            )
        return np.sort(nodes[chosen])

    def score(
        self, problem: benchkit.Problem, embedding: benchkit.Embedding, context: benchkit.Context
    ) -> list[benchkit.Score]:
        labels, kmeans_seeds, *_ = problem.held_out
        if self.assign == "own":
            if not embedding.communities:
                raise benchkit.Skip("the method finds no communities of its own")
            return [_score(problem, embedding.communities[0])]
        vectors = scale_rows(read(embedding.vectors, self.vectors))
        classes = len(np.unique(labels[labelled(labels)]))
        return [_score(problem, _kmeans(vectors, classes, seed)) for seed in kmeans_seeds]

    def references(self) -> Mapping[str, Callable[[benchkit.Problem], list[benchkit.Score]]]:
        return {"largest-class": _one_cluster}


def _one_cluster(problem: benchkit.Problem) -> list[benchkit.Score]:
    return [_score(problem, np.zeros_like(problem.held_out[0]))]


def _kmeans(vectors: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    with warnings.catch_warnings():
        # Too few distinct vectors is the embedding's failing, and shows in its score.
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        return KMeans(clusters, n_init=1, random_state=seed).fit_predict(vectors)


def _score(problem: benchkit.Problem, clusters: np.ndarray) -> benchkit.Score:
    labels, _, *set_aside = problem.held_out
    parts = [np.setdiff1d(labelled(labels), np.ravel(set_aside), True), *set_aside]
    return benchkit.Score(*(_metrics(labels[part], clusters[part]) for part in parts))  # type: ignore[arg-type]


def _metrics(labels: np.ndarray, clusters: np.ndarray) -> dict[str, float]:
    """All four from one table of overlaps, which scikit-learn would check and build for each."""
    from scipy.optimize import linear_sum_assignment
    from scipy.special import entr

    truth, found = (np.unique(each, return_inverse=True)[1] for each in (labels, clusters))
    overlap = np.zeros((truth.max() + 1, found.max() + 1))
    np.add.at(overlap, (truth, found), 1)
    counts, n = (overlap.sum(axis=1), overlap.sum(axis=0), overlap), len(labels)
    of_truth, of_found, joint = (entr(each / n).sum() for each in counts)
    information = max(of_truth + of_found - joint, 0)
    in_truth, in_found, in_both = ((each * (each - 1)).sum() for each in counts)
    expected = in_truth * in_found / (n * (n - 1))
    room = (in_truth + in_found) / 2 - expected
    return {
        "accuracy": overlap[linear_sum_assignment(overlap, maximize=True)].sum() / n,
        "nmi": 2 * information / (of_truth + of_found),
        "ari": (in_both - expected) / room if room else 1.0,
        "homogeneity": information / of_truth,
    }


@benchkit.hookimpl
def benchkit_tasks() -> list[type[benchkit.Task]]:
    return [Clustering]
