"""What minibatches cost in accuracy on PubMed, at the same `epochs` and `lr`."""

import time
from dataclasses import replace

import numpy as np
import pytest

from benchkit import fit_model

CASES = {
    "dgi": {"epochs": 200, "lr": 0.005},
    "gic": {"epochs": 200, "lr": 0.005, "clusters": 32},
    "bgrl": {"epochs": 200, "lr": 0.001},
    "gae": {"epochs": 200, "lr": 0.01},
    "grace": {"epochs": 50, "lr": 0.005},
}


@pytest.mark.parametrize("name", CASES)
def test_minibatches(name, plugin, load, context, note):
    data, task, figures = load("pubmed"), plugin("task", "classification", repeats=5), {}
    problem = task.prepare(data, 0)
    for side, batch in (("whole", None), ("batch", 1024)):
        method, start = plugin("method", name, dim=64, batch=batch, **CASES[name]), time.monotonic()
        embedding = fit_model(method, data.graph, replace(context)).embed()
        figures[f"{side} seconds"] = time.monotonic() - start
        scores = task.score(problem, embedding, context)
        figures[f"{side} accuracy"] = np.mean([score.test["accuracy"] for score in scores])
    note(figures)
    assert figures["batch accuracy"] > figures["whole accuracy"] - 0.015
