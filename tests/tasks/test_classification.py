import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score

from benchkit import Context, Data, Embedding, Graph, InputError, Skip, Split
from benchkit_plugins.tasks._labels import label_metrics
from benchkit_plugins.tasks._probe import class_scores

from ..helpers import assert_close, easy_sbm, mean_score, task


def labelled(labels, **more):
    return Data(Graph.from_edges([], len(labels)), np.array(labels), **more)


def splits_of(data, seed=0, **options):
    return task("classification", **options).prepare(data, seed).held_out[1]


def blobs(classes, dim, spread, n=150):
    rng = np.random.default_rng(dim)
    labels = rng.integers(classes, size=n)
    x = rng.normal(size=(classes, dim))[labels] + spread * rng.normal(size=(n, dim)) + 3
    return x / np.linalg.norm(x, axis=1, keepdims=True), labels


@pytest.mark.parametrize(
    ("classes", "dim", "spread", "c"),
    [
        (2, 5, 1, 16),
        (5, 16, 2, 16),
        (4, 300, 3, 16),
        (3, 2, 0.01, 16),
        (3, 8, 1, 0.01),
        (6, 9, 1, 100),
    ],
)
def test_the_probe_agrees_with_scikit_learn(classes, dim, spread, c, device):
    x, labels = blobs(classes, dim, spread)
    flags, trains = np.eye(classes, dtype=bool)[labels], [np.arange(90), np.arange(100, 150)]
    for train, scores in zip(trains, class_scores(x, flags, trains, c, True, device), strict=True):
        exact = LogisticRegression(C=c, tol=1e-10, max_iter=10_000).fit(x[train], labels[train])
        assert_close(softmax(scores, axis=1), exact.predict_proba(x), 0.05)
        assert np.abs(softmax(scores, axis=1) - exact.predict_proba(x)).mean() < 0.005


def test_one_against_rest_agrees_with_scikit_learn(device):
    x, labels = blobs(4, 10, 1)
    flags = np.column_stack([labels == 0, labels < 3, labels < 0, labels >= 0])
    (scores,) = class_scores(x, flags, [np.arange(100)], 16, False, device)
    for column in (0, 1):
        exact = LogisticRegression(C=16, tol=1e-10).fit(x[:100], flags[:100, column])
        assert_close(expit(scores[:, column]), exact.predict_proba(x)[:, 1], 0.02)
    assert (expit(scores[:, 2:]) == [0, 1]).all()


def test_a_class_unseen_in_training_is_never_predicted():
    x, labels = blobs(4, 10, 1)
    trains = [np.flatnonzero(labels != 2), np.flatnonzero(labels == 1)]
    scores = class_scores(x, np.eye(4, dtype=bool)[labels], trains, 16, True, "cpu")
    assert [set(s.argmax(axis=1)) for s in scores] == [{0, 1, 3}, {1}]


def test_the_probe_does_not_depend_on_scale():
    data, classify = easy_sbm(), task("classification")
    vectors = data.graph.adjacency @ data.graph.features
    scores = [mean_score(classify, data, Embedding(vectors * s)) for s in (1, 2.0**-90, 2.0**90)]
    assert scores == [scores[0]] * 3
    unscaled = mean_score(task("classification", scale="none"), data, Embedding(vectors * 1e-6))
    assert unscaled < 0.3 < 0.7 < scores[0]


def test_test_labels_reach_neither_the_probe_nor_validation():
    data, classify = easy_sbm(), task("classification", repeats=1)
    problem, embedding = (
        classify.prepare(data, 0),
        Embedding(data.graph.adjacency @ data.graph.features),
    )
    (honest,) = classify.score(problem, embedding, Context())
    labels, (split,) = problem.held_out
    accuracies = []
    for _ in range(4):
        labels[split.test] = (labels[split.test] + 1) % 4
        (score,) = classify.score(problem, embedding, Context())
        assert score.validation == honest.validation
        accuracies.append(score.test["accuracy"])
    assert sum(accuracies) == pytest.approx(1)  # so the guesses never changed


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores, labels = rng.random((60, 5)), rng.integers(4, size=60)
    flags = (rng.random((60, 5)) < 0.3) | np.eye(5, dtype=bool)[labels]
    top = (-scores).argsort(1).argsort(1) < flags.sum(1, keepdims=True)
    for truth, guess in [(labels, scores.argmax(1)), (flags, top)]:
        single = truth.ndim == 1
        assert label_metrics(truth, scores) == pytest.approx(
            {
                "accuracy": accuracy_score(truth, guess)
                if single
                else f1_score(truth, guess, average="samples"),
                "micro_f1": f1_score(truth, guess, average="micro"),
                "macro_f1": f1_score(truth, guess, average="macro"),
            }
        )


@pytest.mark.parametrize(
    ("split", "sizes"),
    [("ratio", [24, 6, 270]), ("balanced", [60, 90, 150]), ("imbalanced", [60, 90, 150])],
)
def test_splits_divide_the_labelled_nodes(split, sizes):
    labels = np.repeat([-1, 0, 5, 9], [20, 60, 90, 150])
    first, second = splits_of(labelled(labels), split=split, repeats=2)
    parts = [first.train, first.validation, first.test]
    assert list(map(len, parts)) == sizes
    assert sorted(np.concatenate(parts)) == list(range(20, 320))
    assert set(first.train) != set(second.train)
    assert (np.bincount(labels[first.train])[[0, 5, 9]] == 20).all() == (split == "balanced")


def test_a_given_split_loses_its_unlabelled_nodes():
    given = {"mine": [Split(np.array([0, 1, 2]), np.array([3]), np.array([4, 5]))]}
    (split,) = splits_of(labelled([0, 1, -1, 0, -1, 1], splits=given), split="given")
    assert (split.train.tolist(), split.test.tolist()) == ([0, 1], [5])


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        (Data(Graph.from_edges([], 3)), {}, Skip, "no labels"),
        (labelled([0, 1] * 9), {"split": "planetoid"}, Skip, "no planetoid split"),
        (labelled([0, 1] * 9), {"split": "balanced"}, Skip, "takes 50 .* class 0 has 9"),
        (labelled([0, 1] * 3), {}, InputError, "too few labelled nodes"),
    ],
)
def test_impossible_splits_say_why(data, options, error, message):
    with pytest.raises(error, match=message):
        splits_of(data, **options)


def test_the_reference_guesses_the_largest_class():
    classify = task("classification")
    problem = classify.prepare(labelled([0] * 200 + [1] * 800), 0)
    scores = classify.references()["largest-class"](problem)
    assert np.mean([score.test["accuracy"] for score in scores]) == pytest.approx(0.8, abs=0.01)


def test_two_classes_also_get_auc():
    scores = np.array([[0, 0.1], [0, 0.4], [1, 1.35], [0, 0.8]])
    assert label_metrics(np.array([0, 0, 1, 1]), scores)["auc"] == 0.75
    assert "auc" not in label_metrics(np.array([1, 1, 1, 1]), scores)
