"""Whole commands on large edge lists: seconds, and the memory of all their processes together.

`-k "test_large and not hundred"` takes half an hour, and the rest as long again and 16 GB.
"""

import re
import sys
from statistics import median

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from .graphs import write_graph
from .processes import benchkit, measured

ENSMALLEN = """
import sys, ensmallen
ensmallen.Graph.from_csv(
    edge_path=sys.argv[1], directed=False, edge_list_separator=",", edge_list_header=True,
    sources_column="source", destinations_column="target", verbose=False,
)
"""
PYCLEORA = """
import pathlib, sys, numpy, pycleora
with open(sys.argv[1]) as file:
    next(file)
    lines = (line.rstrip().replace(",", " ") for line in file)
    graph = pycleora.SparseMatrix.from_iterator(lines, "complex::reflexive::node", num_workers=2)
numpy.save("pycleora.npy", pycleora.embed(graph, feature_dim=64, num_workers=2))
pathlib.Path("pycleora.ids.csv").write_text("\\n".join(["id", *graph.entity_ids]))
"""
ROWS = ["popularity", "common-neighbours", "personalised-pagerank", "prone"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    root = tmp_path_factory.mktemp("graphs")
    return lambda nodes, count: write_graph(root / str(nodes), nodes, count) / "edges.csv"


def figures(measurement):
    return {"seconds": measurement[0], "GB": measurement[1]}


def accuracy(name, labels):
    """Of a logistic regression that learns from 20,000 labels, on 100,000 others."""
    ids = pd.read_csv(f"{name}.ids.csv").id.to_numpy()
    chosen = np.argsort(ids)[np.random.default_rng(0).permutation(len(ids))[:120_000]]
    x = scale(np.load(f"{name}.npy", mmap_mode="r")[chosen].astype(float))
    y = pd.read_csv(labels, index_col="id").label[ids[chosen]].to_numpy()
    return (
        LogisticRegression(max_iter=500).fit(x[:20_000], y[:20_000]).score(x[20_000:], y[20_000:])
    )


def test_blend_on_ten_million_edges(edges, note):
    pytest.importorskip("pycleora")
    path = edges(10**6, 10**7)
    ours = benchkit("embed", path, "--threads", 2, "--out", "blend.npy")
    theirs = measured(sys.executable, "-c", PYCLEORA, path)
    found = {"× pycleora": theirs[0] / ours[0]}
    for name, measurement in [("blend", ours), ("pycleora", theirs)]:
        own = figures(measurement) | {"accuracy": accuracy(name, path.parent / "labels.csv")}
        found |= {f"{name} {what}": value for what, value in own.items()}
    note(found)


def test_reading_ten_million_edges(edges, note):
    pytest.importorskip("ensmallen")
    path = edges(10**6, 10**7)
    turns = [
        (benchkit("inspect", path), measured(sys.executable, "-c", ENSMALLEN, path))
        for _ in range(3)
    ]
    found = {"× ensmallen": median(theirs[0] / ours[0] for ours, theirs in turns)}
    for name, own in zip(("benchkit", "ensmallen"), zip(*turns, strict=True), strict=True):
        found |= {f"{name} {unit}": median(x[i] for x in own) for i, unit in enumerate(("s", "GB"))}
    note(found)


@pytest.mark.parametrize("nodes", [10**5, 10**6])
def test_eval_and_predict(nodes, edges, note):
    methods = "--method", "prone", "--method", "fastrp"  # those that it takes at a million nodes
    whole = benchkit("eval", edges(nodes, 10 * nodes), *methods)
    found = {f"eval {k}": v for k, v in figures(whole).items()}
    for row in ROWS:
        options = "--from", "results/edges", "--method", row, "--top", 10, "--out", "top.csv"
        seconds, _, said = benchkit("predict", *options)
        found[f"{row} seconds"] = seconds
        if share := re.search(r"found (\d+)%", said):
            found[f"{row} recall"] = int(share[1]) / 100
    note(found)


@pytest.mark.parametrize(
    "method", ["blend", "fastrp --set dim=64", "dgi --set dim=64 --set batch=1024 --set epochs=100"]
)
def test_embedding_a_hundred_million_edges(method, edges, note):
    options = f"--method {method} --threads 2 --out vectors.npy".split()
    note(figures(benchkit("embed", edges(5 * 10**6, 10**8), *options)))


def test_a_run_on_a_hundred_million_edges(edges, note, tmp_path):
    path = edges(5 * 10**6, 10**8)
    experiment = {
        "name": "large",
        "datasets": [
            {"name": "file", "path": str(path), "labels": str(path.parent / "labels.csv")}
        ],
        "methods": [{"name": "fastrp", "dim": 64}],
        "tasks": ["classification", "link-prediction", "link-ranking"],
    }
    (tmp_path / "large.yaml").write_text(yaml.safe_dump({"seeds": 1, "experiments": [experiment]}))
    note(figures(benchkit("run", "large.yaml")))
