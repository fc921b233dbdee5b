"""Every built-in method at settings that fit in a moment, and a graph for them."""

import dataclasses
import sys

import numpy as np
import scipy.sparse as sp

from benchkit import Context, Embedding, Graph, Labels, fit_model
from benchkit._plugins.registry import Registry

METHODS = {
    name: cls
    for name, cls in Registry().classes["method"].items()
    if cls.__module__.startswith("benchkit_plugins.")
}
SELF_CONTAINED = [name for name in METHODS if name != "command"]
CLASSES = 3
_SMALL = {
    "dim": 6,
    "dense_dim": 8,
    "epochs": 12,
    "iterations": 10,
    "pretraining": 10,
    "layers": (10,),
    "levels": (3,),
    "clusters": 4,
    "passes": 1,
    "walks": 3,
    "subsample": 0.01,
}


def small(name, **changes):
    fields = {field.name for field in dataclasses.fields(METHODS[name])}
    values = {key: value for key, value in _SMALL.items() if key in fields}
    if "lr" in fields:
        values["lr"] = 0.02
    return METHODS[name](**values | changes)


_SUMMING = """
import random, sys
edges, out, dim, seed = sys.argv[1:]
sums = {}
for a, b, weight in map(str.split, open(edges)):
    for node, other in (a, b), (b, a):
        rng, old = random.Random(f"{seed} {other}"), sums.get(node, [0] * int(dim))
        sums[node] = [x + float(weight) * (rng.random() - 0.5) for x in old]
with open(out, "w") as file:
    print(len(sums), dim, file=file)
    for node in reversed(sums):
        print(node, *sums[node], file=file)
"""


def summing_script(folder):
    """Parameters of `command`, for a script that sums a random vector over the neighbours."""
    folder.mkdir(exist_ok=True)
    (folder / "main.py").write_text(_SUMMING)
    arguments = sys.executable, "-S", "main.py", "{edges}", "{out}", "{dim}", "{seed}"
    return {"arguments": arguments, "directory": folder, "line": "{source} {target} {weight}"}


def blocks(n=60, seed=0, *, features=True, directed=False):
    """Weighted, with sparse features. Node i is of class i % CLASSES."""
    rng, classes = np.random.RandomState(seed), np.arange(n) % CLASSES  # a stream that is frozen
    drawn = rng.rand(n, n) < np.where(classes[:, None] == classes, 12 / n, 1.5 / n)
    hinted = np.arange(24) % CLASSES == classes[:, None]
    x = sp.csr_array(rng.rand(n, 24) * (rng.rand(n, 24) < np.where(hinted, 0.4, 0.1)))
    return Graph(drawn * rng.uniform(0.5, 4, (n, n)), x if features else None, directed)


def labels_of(graph):
    nodes = np.arange(graph.num_nodes)
    flags = np.eye(CLASSES, dtype=bool)[nodes % CLASSES]
    return Labels(nodes[::4], flags[::4], nodes[1::4], flags[1::4])


def fit(chosen, graph, seed=0):
    """The vectors or class scores, and what was logged."""
    fitted = model_of(chosen, graph, context := Context(seed, labels=labels_of(graph)))
    return answer(fitted), context._log


def model_of(chosen, graph, context=None):
    return fit_model(chosen, graph, context or Context(labels=labels_of(graph)))


def answer(fitted, graph=None):
    return fitted.embed(graph) if "embed" in fitted.abilities else Embedding(fitted.predict(graph))
