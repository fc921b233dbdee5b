"""Node classification with a linear probe."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import benchkit

from .._kept import Kept
from . import _node_splits
from ._bootstrap import with_resamples
from ._folds import Fits, Folds
from ._label_times import Timing, refuse_supervised
from ._labels import (
    as_probabilities,
    chance_of,
    flags_of,
    has_label,
    label_metrics,
    labels_of,
    measure_of,
    only,
    sharpness_of,
)
from ._noise import NoisyTask
from ._probe_inputs import Scale, features_of, probe_input
from ._readings import Reading, read

_Metric = Literal["accuracy", "micro_f1", "macro_f1", "auc", "ap"]
_DOMINANT = 2 / 3  # where one class has more of the labels, the others are rare
_Share = Annotated[float, Field(gt=0, lt=1)]
_Classifier = Callable[[np.ndarray, Sequence[np.ndarray]], Iterable[np.ndarray]]
"""From label flags and arrays of nodes to learn from, to every node's score for each class."""


@dataclass(frozen=True)
class Classification(NoisyTask):
    """Predict the labels of unseen nodes by logistic regression on their vectors.

    The classifier is called the probe. Nodes without a label are in no split.

    The metrics are `accuracy`, `micro_f1`, `macro_f1` and, for two classes, `auc` and `ap`, the
    average precision of the smaller class. More classes have `ap` too, as the mean over all but the
    largest, if that has over two thirds of the labels or `bootstrap` asks for it. The reference row
    is `largest-class`.

    The values of `split`:

    - `ratio`: a share `train` of the labels is visible, of which a share `validation` is held out
      to choose on. The probe that is tested is then fitted on all the visible labels.
    - `stratified`: the same within each class. A class of three or more has a node in every part.
    - `balanced`: `train_per_class` and `validation_per_class` nodes of each class.
    - `imbalanced`: as many nodes in all, drawn regardless of class.
    - `planetoid`, `given`: the dataset's own splits.
    - `time`: as `ratio`, with the labels that were decided last for the test.

    If the labels have times, each is predicted from the edges before its own.

    The values of `scale`:

    - `rows`: unit length. The score then does not depend on an embedding's scale, but the probe
      loses what a vector's length says, such as a degree.
    - `length`: unit rows, and one more column with the standardised logarithm of the length.
    - `columns`: each column is standardised, so that the variances add up to 1. This keeps lengths.
    - `none`: the vectors as they are.

    With `inductive`, a method that cannot embed new nodes is skipped. One fit serves all of a
    seed's splits, so they share their test nodes. Of a dataset's own splits, each seed draws one.

    Where a node has several labels, each label has its own probe, and a node is given its k best,
    where k is its true number. `accuracy` is then the mean share of those that are right.
    """

    name = "classification"
    revision = 1
    metrics: ClassVar = dict.fromkeys(get_args(_Metric), "max")
    metric_bounds: ClassVar = dict.fromkeys(metrics, (0, 1))
    optional_metrics = ("auc", "ap")
    primary = "accuracy"
    _about_vectors = ("scale", "vectors", "c")

    split: Literal[
        "ratio", "stratified", "planetoid", "balanced", "imbalanced", "given", "time"
    ] = "ratio"
    """How the labelled nodes are divided. A drawn split tests on all that it does not use."""
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 10
    """Splits drawn for each seed."""
    train: _Share = 0.1
    """Ratio and stratified splits: the share of labels that is visible."""
    validation: _Share = 0.2
    """Ratio and stratified splits: the share of the visible labels that selection is scored on."""
    train_per_class: PositiveInt = 20
    """Balanced and imbalanced splits: training nodes for each class."""
    validation_per_class: PositiveInt = 30
    """Likewise, validation nodes."""
    multi_label: Literal["all", "first"] = "all"
    """Use `all` of a node's labels, or only the `first`, which is the lowest-numbered."""
    scale: Scale = "rows"
    """How the vectors are scaled for the probe."""
    vectors: Reading = "given"
    """The vectors as `given`; `centred`, less their mean; `whitened`, their principal components at
    one spread, or `half-whitened`, at the roots of their own; or `roots`, each entry's signed root.
    Let validation `select` among these, and no method wins by doing the same to its own output.
    """
    c: PositiveFloat = 16.0
    """The inverse of the probe's L2 penalty: scikit-learn's C."""
    inductive: bool = False
    """Keep the test nodes and their edges out of the fit; the model then meets them as new."""
    unseen: _Share = 0.2
    """Inductive, where splits are drawn: the share of the labelled nodes that is tested on."""
    probe: Literal["logistic", "adam"] = "logistic"
    """`logistic`, or `adam`, as GIC's authors: a linear layer, Adam at 0.01 and no penalty."""
    probe_epochs: PositiveInt = 1000
    """The `adam` probe starts from Glorot weights, and is taken as it is after so many."""
    with_features: bool = False
    """Give the probe the nodes' features beside their vectors, each scaled on its own."""
    folds: Folds = None
    """Validate by so many folds of the training and validation nodes together, and test a probe
    fitted on all of them. A supervised method is fitted for each fold, and validates on its
    training labels.
    """
    bootstrap: _Metric | None = None
    """Keep this metric's values on 300 resamples of the test nodes."""

    def prepare(self, data: benchkit.Data, seed: int) -> benchkit.Problem:
        labels = labels_of(data, first_only=self.multi_label == "first")
        features_of(data.graph, self.with_features)
        timing = Timing.of(data, has_label(labels))
        if data.label_times is not None:
            labels = labels_of(replace(data, labels=only(labels, timing.usable)), first_only=False)
        if self.inductive and (data.label_times is not None or self.split == "time"):
            raise benchkit.Skip(
                "labels with times are already tested on later graphs: drop inductive"
            )
        rng = np.random.default_rng(seed)
        # One fit serves all splits, so where it must not see their test nodes, they share those.
        if self.split in ("planetoid", "given"):
            splits = _node_splits.given(data, labels, self.split)
            splits = [splits[rng.integers(len(splits))]] if self.inductive else splits
        elif self.split == "time":
            shares = self.train, self.validation
            splits = [_node_splits.by_time(labels, data.label_times, *shares, rng)]
            if (
                min(
                    len(np.unique(labels[part], axis=0))
                    for part in (splits[0].train, splits[0].test)
                )
                < 2
            ):
                raise benchkit.InputError(
                    "the earliest or the latest labels are all of one class, so a label's time "
                    "gives it away: use times that do not depend on the outcome"
                )
        elif self.inductive:
            test, others = _node_splits.set_aside(labels, self.unseen, rng)
            splits = [replace(self._draw(others, rng), test=test) for _ in range(self.repeats)]
        else:
            splits = [self._draw(labels, rng) for _ in range(self.repeats)]
        if labels.ndim == 1:  # class numbers may have gaps, and are used as column indices
            labels = np.searchsorted(np.unique(labels[labels >= 0]), labels) - (labels < 0)
        if not self.inductive:
            return self._with_noise(timing.problem((labels, splits)), seed)
        seen = _node_splits.without_nodes(data.graph, splits[0].test)
        problem = benchkit.Problem(seen, (labels, splits), full_graph=data.graph)
        return self._with_noise(problem, seed)

    def _draw(self, labels: np.ndarray, rng: np.random.Generator) -> benchkit.Split:
        if self.split in ("ratio", "stratified"):
            share = _node_splits.by_ratio if self.split == "ratio" else _node_splits.stratified
            return share(labels, self.train, self.validation, rng)
        draw = _node_splits.balanced if self.split == "balanced" else _node_splits.imbalanced
        return draw(labels, self.train_per_class, self.validation_per_class, rng)

    def score(
        self, problem: benchkit.Problem, embedding: benchkit.Embedding, context: benchkit.Context
    ) -> list[benchkit.Score]:
        from ._probe import class_scores

        x = self._input(problem.full_graph or problem.graph, embedding.vectors)
        settings = self._probe_settings(problem.held_out[0], context)
        return self._judge(problem, lambda flags, trains: class_scores(x, flags, trains, *settings))

    def references(self) -> Mapping[str, Callable[[benchkit.Problem], list[benchkit.Score]]]:
        return {"largest-class": lambda problem: self._judge(problem, _class_sizes)}

    def visible_labels(self, problem: benchkit.Problem) -> list[benchkit.Labels]:
        refuse_supervised(problem)
        labels, splits = problem.held_out
        flags, exclusive = flags_of(labels), labels.ndim == 1
        absent = np.sort(splits[0].test) if self.inductive else np.empty(0)

        def shown(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Numbered as in the graph that is fitted on."""
            return nodes - np.searchsorted(absent, nodes), flags[nodes]

        return [
            benchkit.Labels(*shown(train), *shown(validation), exclusive)
            for split in splits
            for train, validation in Fits.of(split, labels, self.folds, refit=False).shown()
        ]

    def score_predictions(
        self, problem: benchkit.Problem, predictions: Iterable[np.ndarray]
    ) -> list[benchkit.Score]:
        labels, splits = problem.held_out
        fits = [Fits.of(split, labels, self.folds, refit=False) for split in splits]
        return self._scores(labels, fits, iter(predictions))

    def prepare_predictor(
        self, data: benchkit.Data, seed: int, everything: bool
    ) -> benchkit.Problem:
        if self.inductive:
            raise benchkit.Skip("an inductive task has no predictor: rank without `inductive`")
        problem = self.prepare(data, seed)
        labels, (split, *_) = problem.held_out
        split = _node_splits.for_predictor(split, labels, everything)
        return replace(problem, held_out=(labels, [split]))

    def learn(
        self,
        data: benchkit.Data,
        problem: benchkit.Problem,
        output: benchkit.Output,
        context: benchkit.Context,
    ) -> Mapping[str, np.ndarray]:
        from ._probe import class_weights

        (labels, (split,)), learnt = problem.held_out, dict[str, Any]()
        fits = Fits.of(split, labels, self.folds, self._refits and output.vectors is not None)
        predictions = iter(output.predictions)
        if output.vectors is not None:
            x = self._input(problem.full_graph or problem.graph, output.vectors, learnt)
            settings = self._probe_settings(labels, context)
            probes = list(class_weights(x, flags_of(labels), fits.trains, *settings))
            learnt["weights"], learnt["bias"] = probes[-1]
            predictions = (x @ weights + bias for weights, bias in probes)
        scores, classes = fits.joined(predictions), np.arange(flags_of(labels).shape[1])
        if labels.ndim == 1:  # which `prepare` has numbered anew
            classes = np.unique(labels_of(data, self.multi_label == "first")[labels >= 0])
        found: Kept = {
            "sharpness": sharpness_of(scores[fits.validation], labels[fits.validation]),
            "exclusive": labels.ndim == 1,
            "names": np.array(data.class_names)[classes] if data.class_names else classes,
            "sides": _node_splits.answered_sides(problem.graph, labels),
        }
        return learnt | found

    def predict(
        self,
        learnt: Mapping[str, np.ndarray],
        graph: benchkit.Graph,
        output: benchkit.Output,
        top: int,
        context: benchkit.Context,
    ) -> Mapping[str, np.ndarray]:
        if output.vectors is None:
            scores = output.predictions[-1]
        else:
            x = self._input(graph, output.vectors, dict(learnt))
            scores = x @ learnt["weights"] + learnt["bias"]
        nodes, names = _node_splits.nodes_of(graph, learnt["sides"]), learnt["names"]
        exclusive = bool(learnt["exclusive"])
        chances = as_probabilities(scores[nodes], float(learnt["sharpness"]), exclusive)
        best = chances.argmax(axis=1)
        columns = {"id": nodes, "prediction": names[best], "probability": chances.max(axis=1)}
        if not exclusive:
            likely = (chances > 0.5) | (np.arange(len(names)) == best[:, None])
            joined = ["|".join(map(str, names[row])) for row in likely]
            columns = {"id": nodes, "prediction": np.array(joined, object)}
        return columns | {f"probability_{k}": x for k, x in zip(names, chances.T, strict=True)}

    @property
    def _refits(self) -> bool:
        """Whether the validation nodes were only lent by the training share."""
        return self.split in ("ratio", "stratified", "time")

    def _input(self, graph: benchkit.Graph, vectors: np.ndarray, kept: Kept | None = None) -> Any:
        features = features_of(graph, self.with_features)
        return probe_input(read(vectors, self.vectors, kept), self.scale, features, kept)

    def _probe_settings(
        self, labels: np.ndarray, context: benchkit.Context
    ) -> tuple[float, bool, str, int | None]:
        steps = self.probe_epochs if self.probe == "adam" else None
        return self.c, labels.ndim == 1, context.device, steps

    def _judge(self, problem: benchkit.Problem, classify: _Classifier) -> list[benchkit.Score]:
        labels, splits = problem.held_out
        fits = [Fits.of(split, labels, self.folds, self._refits) for split in splits]
        trains = [train for each in fits for train in each.trains]
        return self._scores(labels, fits, iter(classify(flags_of(labels), trains)))

    def _scores(
        self, labels: np.ndarray, splits: Sequence[Fits], predictions: Iterator[np.ndarray]
    ) -> list[benchkit.Score]:
        sizes, scores = flags_of(labels).sum(axis=0), list[benchkit.Score]()
        with_ap = len(sizes) == 2 or sizes.max() > _DOMINANT * sizes.sum() or self.bootstrap == "ap"
        common = int(sizes.argmax()) if with_ap else None
        for fits in splits:
            x = fits.joined(predictions)
            parts = (fits.test, fits.validation)
            score = benchkit.Score(*(label_metrics(labels[p], x[p], common) for p in parts))  # type: ignore[arg-type]
            if self.bootstrap and self.bootstrap in score.test and not scores:
                truth = labels[fits.test]
                measure = measure_of(self.bootstrap, truth, x[fits.test], common)
                chance = chance_of(self.bootstrap, truth, len(sizes), common)
                is_area = self.bootstrap in ("auc", "ap")
                rarest = np.unique_counts(truth).counts.min() if is_area else None
                score = with_resamples(score, len(truth), measure, chance, rarest=rarest)
            scores.append(score)
        return scores


def _class_sizes(flags: np.ndarray, trains: Sequence[np.ndarray]) -> Iterable[np.ndarray]:
    return (np.broadcast_to(flags[train].sum(axis=0), flags.shape) for train in trains)


@benchkit.hookimpl
def benchkit_tasks() -> list[type[benchkit.Task]]:
    return [Classification]
