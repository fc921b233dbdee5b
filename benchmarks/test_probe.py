"""Fifty classification splits of Cora with 10% of labels, each with its validation fit."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.preprocessing import normalize


def test_fifty_splits(plugin, load, context, race):
    data, task = load("cora"), plugin("task", "classification", repeats=50)
    embedding = plugin("method", "dmc", epochs=1000).fit(data.graph, context).embed(data.graph)
    problem, accuracy = task.prepare(data, 0), {}

    def ours():
        scores = task.score(problem, embedding, context)
        accuracy["benchkit accuracy"] = np.mean([score.test["accuracy"] for score in scores])

    def loop():
        x, (y, splits) = normalize(embedding.vectors), problem.held_out

        def judge(train, test):
            guess = (
                LogisticRegression(C=task.c, max_iter=1000).fit(x[train], y[train]).predict(x[test])
            )
            # Micro-F1 is the accuracy, so the loop is spared it.
            return accuracy_score(y[test], guess), f1_score(y[test], guess, average="macro")

        for split in splits:
            judge(split.train, split.validation)
        tests = [judge(np.concatenate([s.train, s.validation]), s.test)[0] for s in splits]
        accuracy["scikit-learn accuracy"] = np.mean(tests)

    race(ours, {"scikit-learn": loop}, rounds=7, seconds=0.2).update(accuracy)
    assert min(accuracy.values()) == pytest.approx(max(accuracy.values()), abs=0.002)
