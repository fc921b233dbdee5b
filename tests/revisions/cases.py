"""A few numbers from each built-in, which move if what it computes does."""

import dataclasses
import json
import os
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

from benchkit import Context, Data, EdgeTable, Embedding, Skip, Split
from benchkit._models.text import with_text_encoded
from benchkit._plugins.registry import Registry
from benchkit.testing._tasks import reference_scores

from ..methods.small import CLASSES, blocks, fit, small, summing_script

BUILT_IN = {
    f"{kind} {name}": cls
    for kind, classes in Registry().classes.items()
    for name, cls in sorted(classes.items())
    if cls.__module__.startswith("benchkit_plugins.")
}

# Settings that take another road through the code than the defaults.
_VARIANTS = {
    "method dmc": [
        {"objective": "mincut", "straight_through": False},
        {"encoder": "lookup", "temperature": 0.5},
        {"batch": 4, "fanouts": (2, 2)},
        {"feature_length": 3},
    ],
    "method dgi": [{"patience": 1, "lr": 0.5}, {"convolutions": 2}, {"batch": 8}],
    "method propagated": [{"width": 2}],
    "method gcn": [{"patience": 2, "lr": 0.5}],
    "method tuned-gcn": [{"residual": False}],
    "method grace": [{"sample": 20}],
    "method bgrl": [{"annealed": False}, {"batch": 8}],
    "method netmf": [{"rank": None}, {"rank": 10}],
    "method hierarchical-dmc": [{"encoder": "lookup"}],
    "method node2vec": [{"p": 2, "q": 0.5}],
    "method spectral": [{"objective": "mincut"}, {"tau": 0}],
    "task classification": [
        {"split": "balanced", "train_per_class": 5},
        {"split": "imbalanced", "train_per_class": 5},
        {"split": "given", "scale": "none"},
        {"split": "stratified", "scale": "length", "folds": 3},
        {"scale": "columns", "with_features": True},
        {"probe": "adam", "probe_epochs": 50},
    ],
    "task regression": [{"folds": 3, "with_features": True}],
    "method hops": [{"width": 5}],
    "method dmon": [{"form": "code"}],
    "method polygcl": [{"normalise": True}],
    "task clustering": [{"assign": "own"}, {"validation": 0.2, "vectors": "half-whitened"}],
    "task link-prediction": [
        {"scorer": "inner"},
        {"scorer": "hadamard"},
        {"split": "time"},
        {"split": "connected", "negatives": "degree"},
    ],
    "task link-ranking": [
        {"scorer": "hadamard"},
        {"scorer": "degree-0.3"},
        {"split": "time", "queries": 20},
    ],
    "dataset digits": [{"directed": True}],
    "dataset sbm": [{"degree": 8, "features": 4}],
}
_OGB = ("ogbn-arxiv", "ogbn-products", "ogbl-ddi", "ogbl-collab")
_LARGER = ("roman-empire", "amazon-ratings", "questions")
_FOLDERS = dict.fromkeys(["cora", "citeseer", "pubmed"], "planetoid") | dict.fromkeys(
    ["actor", "minesweeper", "squirrel-filtered", "chameleon-filtered"], "heterophilous"
)
_FOLDERS |= {name: f"ogb/{name.replace('-', '_')}" for name in _OGB}
_FOLDERS |= {name: f"heterophilous/{name.replace('-', '_')}.npz" for name in _LARGER}
"""Under BENCHKIT_DATA, where it is not the first word of the dataset's name."""
_WITHOUT_DOWNLOAD = ("digits", "file", "pyg", "sbm", "text")


def folder_of(dataset):
    return _FOLDERS.get(dataset, dataset.partition("-")[0])


def revision_of(key):
    return vars(BUILT_IN[key]).get("revision")


def defaults_of(key):
    found = {}
    for field in dataclasses.fields(BUILT_IN[key]):
        if field.default_factory is not dataclasses.MISSING:
            found[field.name] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            found[field.name] = field.default
    return json.loads(json.dumps(found, default=str))


def numbers_of(key):
    """Lists of numbers, by what they measure. Skips, in pytest's way, if something is missing."""
    kind, name = key.split()
    measure = {"method": _of_method, "task": _of_task, "dataset": _of_dataset}[kind]
    numbers = {}
    with warnings.catch_warnings(action="ignore"):
        for changes in [{}, *_VARIANTS.get(key, [])]:
            case = "".join(f"{parameter}={value} " for parameter, value in changes.items())
            for what, values in measure(name, changes):
                numbers[case + what] = [round(float(value), 6) for value in values]
    return numbers


def _sketch(matrix):
    """Its size, and projections that move by about the share by which the matrix does."""
    if not sp.issparse(matrix):
        matrix = np.reshape(matrix, (len(matrix), -1))
    matrix, rng = sp.csr_array(matrix, dtype=np.float64), np.random.RandomState(0)
    left, right = (rng.randn(size, 4) for size in matrix.shape)
    norm = np.linalg.norm(matrix.data) or 1
    return [np.log(norm), *(left * (matrix @ right)).sum(axis=0) / norm]


def _of_method(name, changes):
    with tempfile.TemporaryDirectory() as scratch:
        own = summing_script(Path(scratch)) if name == "command" else {}
        yield from _of_fits(small(name, **own | changes))


def _of_fits(chosen):
    name, graphs = chosen.name, {"": blocks()}
    if chosen.accepts_directed:
        graphs["directed "] = blocks(directed=True)
    if name == "propagated":
        graphs["featureless "] = blocks(features=False)
    for which, graph in graphs.items():
        embedding, log = fit(chosen, graph)
        vectors = embedding.vectors
        if (
            name == "cca-ssg"
        ):  # its last bias has no gradient but rounding noise, which Adam follows
            vectors = vectors - vectors.mean(axis=0)
        yield f"{which}vectors", _sketch(vectors)
        if embedding.communities:
            yield f"{which}communities", _sketch(np.column_stack(embedding.communities))
        if "loss" in log:
            yield f"{which}epoch and loss", [log["epoch"], log["loss"]]


def _of_task(name, changes):
    cls, n, rng = BUILT_IN[f"task {name}"], 240, np.random.RandomState(1)
    graph, labels = blocks(n), np.arange(n) % CLASSES
    pairs = np.column_stack(sp.triu(graph.adjacency).nonzero())
    extras = {
        "block_probabilities": np.where(np.eye(CLASSES), 0.1, 0.01),
        "held_out_text": rng.randint(n // CLASSES, size=(30, 200)) * CLASSES + labels[:30, None],
    }
    splits = {"given": [Split(*np.split(rng.permutation(n), [30, 130]))]}
    data = Data(graph, labels, splits, extras, EdgeTable(pairs, times=rng.rand(len(pairs))))
    data = dataclasses.replace(data, targets=np.exp(labels + np.sin(np.arange(n))))
    vectors = np.eye(CLASSES, 8)[labels] + 0.4 * rng.randn(n, 8)
    repeats = {"repeats": 2} if hasattr(cls, "repeats") else {}
    task = cls(**repeats | changes)
    problem = task.prepare(data, 0)
    yield "training graph", _sketch(problem.graph.adjacency)
    rows = {"": task.score(problem, Embedding(vectors, [vectors.argmax(axis=1)]), Context())}
    for row in task.references():
        with suppress(Skip):
            rows[f"{row} "] = reference_scores(task, problem, row)
    for row, scores in rows.items():
        for metric in scores[0].test:
            parts = (part for score in scores for part in (score.test, score.validation))
            yield row + metric, [part[metric] for part in parts if metric in part]


def _of_dataset(name, changes):
    folder = folder_of(name)
    if name not in _WITHOUT_DOWNLOAD and not Path(os.getenv("BENCHKIT_DATA", ""), folder).exists():
        pytest.skip(f"needs {folder} under BENCHKIT_DATA")
    with tempfile.TemporaryDirectory() as scratch:
        data = BUILT_IN[f"dataset {name}"](**_own_files(name, Path(scratch)) | changes).load(0)
    graph = with_text_encoded(data.graph)
    parts = {"adjacency": graph.adjacency, "features": graph.features, "labels": data.labels}
    parts |= {"sequences": graph.sequences, **data.extras}
    for title, splits in data.splits.items():
        nodes = [np.r_[s.train, -1, s.validation, -1, s.test] for s in splits]
        parts[f"{title} splits"] = np.concatenate(nodes)
    for what, matrix in parts.items():
        if matrix is not None and matrix.dtype.kind != "U":
            yield what, [*matrix.shape, *_sketch(matrix)]


def _own_files(name, folder):
    rng = np.random.RandomState(0)
    if name == "text":
        words = ["".join(letters) for letters in rng.choice(list("abcde"), (30_000, 2))]
        (folder / "text.txt").write_text(" ".join(words))
        return {"path": folder / "text.txt", "held_out": 0.5}
    if name == "wordnet":
        return {"part": "verb"}
    if name == "file":
        edges = "".join(f"n{a},n{b},{w + 1}\n" for a, b, w in rng.randint(20, size=(90, 3)))
        (folder / "edges.csv").write_text(f"source,target,weight\n{edges}")
        labels = "".join(f"n{node},{'abc'[node % 3]}\n" for node in range(20))
        (folder / "labels.csv").write_text(f"id,label\n{labels}")
        return {"path": folder / "edges.csv", "labels": folder / "labels.csv"}
    return {}


def entry_of(key):
    """What is stored of a built-in, and why it has no numbers on this machine, if so."""
    entry = {"revision": revision_of(key), "defaults": defaults_of(key), "numbers": {}}
    try:
        return entry | {"numbers": numbers_of(key)}, None
    except pytest.skip.Exception as why:
        return entry, str(why)
