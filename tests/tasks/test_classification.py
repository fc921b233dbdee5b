from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, average_precision_score, f1_score

from benchkit import Context, Data, Embedding, Graph, InputError, Skip, Split
from benchkit_plugins.tasks import _probe
from benchkit_plugins.tasks._labels import chance_of, label_metrics, measure_of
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


def test_ap_is_of_every_class_but_the_largest():
    scores = np.array([[0, 0.1], [0, 0.4], [1, 1.35], [0, 0.8]])
    assert label_metrics(np.array([0, 0, 1, 1]), scores, 0)["ap"] == pytest.approx((1 + 2 / 3) / 2)
    rng = np.random.default_rng(0)
    scores, labels = rng.normal(size=(60, 3)), rng.integers(3, size=60)
    each = [average_precision_score(labels == c, softmax(scores, axis=1)[:, c]) for c in (0, 2)]
    assert label_metrics(labels, scores, 1)["ap"] == pytest.approx(np.mean(each))
    rare_first = labelled([0] * 100 + [1] * 900)
    classify = task("classification", split="stratified")
    score, *_ = classify.references()["largest-class"](classify.prepare(rare_first, 0))
    assert score.test["ap"] == pytest.approx(0.1)


@pytest.mark.parametrize("several", [False, True])
def test_a_resample_scores_as_its_repeated_nodes_would(several):
    rng = np.random.default_rng(0)
    scores, labels, counts = rng.random((80, 2)), rng.integers(2, size=80), rng.poisson(1, 80)
    if several:
        scores, labels = rng.random((80, 4)), (rng.random((80, 4)) < 0.3) | np.eye(4, dtype=bool)[0]
    wanted = label_metrics(labels.repeat(counts, 0), scores.repeat(counts, 0), 0)
    assert {m: measure_of(m, labels, scores, 0)(counts) for m in wanted} == pytest.approx(wanted)


def test_chance_is_the_best_use_of_the_classes_sizes():
    labels, wanted = np.repeat([0, 1], [80, 20]), {"accuracy": 0.8, "macro_f1": 0.5, "ap": 0.2}
    assert {m: chance_of(m, labels, 2, 0)(np.ones(100)) for m in wanted} == pytest.approx(wanted)


def test_a_stratified_split_has_each_class_in_each_part():
    labels = np.repeat([-1, 0, 1, 2, 3], [5, 900, 100, 4, 1])
    first, second = splits_of(labelled(labels), split="stratified", repeats=2)
    parts = [first.train, first.validation, first.test]
    counts = [np.bincount(labels[part], minlength=4).tolist() for part in parts]
    assert counts == [[72, 8, 1, 1], [18, 2, 1, 0], [810, 90, 2, 0]]
    assert set(first.train) != set(second.train)


@pytest.mark.parametrize("scale", ["length", "columns"])
def test_some_scalings_keep_what_the_length_says(scale):
    data = labelled(np.arange(400) % 2)
    vectors = np.outer(1 + data.labels + np.random.default_rng(0).random(400) / 2, [1, 2])
    assert mean_score(task("classification"), data, Embedding(vectors)) < 0.55
    for unit in (1e-30, 1, 1e30):
        assert mean_score(task("classification", scale=scale), data, Embedding(vectors * unit)) == 1


def test_the_adam_probe_is_a_linear_layer_that_torch_trains(device):
    x, labels = blobs(3, 6, 1)
    flags, trains = np.eye(3, dtype=bool)[labels], [np.arange(90), np.arange(100, 150)]
    found = class_scores(x, flags, trains, 16, True, device, adam_steps=60)
    for train, scores in zip(trains, found, strict=True):
        layer, inputs = torch.nn.Linear(6, 3), torch.tensor(x).float()
        torch.nn.init.xavier_uniform_(layer.weight, generator=torch.Generator().manual_seed(0))
        torch.nn.init.zeros_(layer.bias)
        adam = torch.optim.Adam(layer.parameters(), lr=0.01)
        for _ in range(60):
            adam.zero_grad()
            wanted = torch.tensor(labels[train])
            torch.nn.functional.cross_entropy(layer(inputs[train]), wanted).backward()
            adam.step()
        assert_close(scores, layer(inputs), 1e-3)


@pytest.mark.parametrize("scale", ["rows", "length", "columns"])
def test_features_beside_the_vectors_count_alike_whether_sparse_or_dense(scale):
    labels, rng = np.arange(400) % 4, np.random.default_rng(0)
    vectors, features = np.eye(2)[labels % 2] + rng.random((400, 2)), np.eye(2)[labels // 2]
    found = [
        mean_score(
            task("classification", scale=scale, with_features=joined),
            Data(Graph.from_edges([], 400, features=form(features)), labels),
            Embedding(vectors),
        )
        for joined, form in [(False, np.array), (True, np.array), (True, sp.csr_array)]
    ]
    assert found[0] < 0.55 and 0.9 < found[1] == pytest.approx(found[2], abs=0.005)


def test_cross_validation_judges_no_node_by_a_fit_that_saw_it():
    data, classify = easy_sbm(), task("classification", folds=5, repeats=1, train=0.5)
    problem = classify.prepare(data, 0)
    shown, (split,) = classify.visible_labels(problem), problem.held_out[1]
    recited = np.zeros((6, 240, 4))
    for scores, labels in zip(recited, shown, strict=True):
        scores[labels.train], scores[labels.validation] = (
            labels.train_flags,
            labels.validation_flags,
        )
    assert not recited[:, split.test].any() and len(shown[-1].train) == 120
    (score,) = classify.score_predictions(problem, recited)
    assert score.validation["accuracy"] == np.mean(data.labels[shown[-1].train] == 0)
    (probed,) = classify.score(problem, Embedding(np.eye(240)), Context())
    assert probed.validation["accuracy"] < 0.35


@pytest.mark.parametrize(("classes", "exclusive"), [(2, True), (4, True), (4, False)])
def test_a_large_sparse_table_is_probed_as_a_dense_one(classes, exclusive, monkeypatch):
    rng = np.random.default_rng(0)
    x = sp.random_array((200, 30), density=0.3, rng=rng, dtype=np.float32).tocsr()
    flags = np.eye(classes + 1, dtype=bool)[(x @ rng.normal(size=(30, classes))).argmax(1)]
    given = flags, [np.arange(150)], 16, exclusive, "cpu"
    (wanted,) = class_scores(x.toarray(), *given)
    monkeypatch.setattr(_probe, "_MOST_MADE_DENSE", 0)
    (found,) = class_scores(x, *given)
    chances = partial(softmax, axis=1) if exclusive else expit
    np.testing.assert_allclose(chances(found), chances(wanted), atol=0.02)
