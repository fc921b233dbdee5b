"""Every built-in passes the kit, and every check of it can fail."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import benchkit
from benchkit import testing
from benchkit._plugins.registry import Registry
from benchkit.testing import _datasets, _methods, _tasks

from ..helpers import command, easy_sbm, saved
from ..methods.small import SELF_CONTAINED
from ..methods.test_rivals import QUICK

EXAMPLES = Path(__file__).parents[2] / "examples"
BUILT_IN = [*SELF_CONTAINED, *Registry().classes["task"], "sbm", "digits", "pyg"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_ins_conform(name):
    settings = [f"--set {key}={value}" for key, value in QUICK.get(name, {}).items()]
    assert "passed " in command(f"check {name} {' '.join(settings)}")


def test_datasets_with_files_conform(real_data):
    saved("g.txt", "0 1\n1 2")
    assert "passed  splits" in command("check cora")
    assert "passed  loads" in command("check file --set path=g.txt")


@pytest.mark.runs
@pytest.mark.parametrize(("file", "name"), [("pyg_gae.py", "pyg-gae"), ("dgl_sage.py", "dgl-sage")])
def test_the_examples_conform_and_run_in_a_suite(file, name):
    pytest.importorskip("dgl" if "dgl" in name else "torch_geometric")
    assert "passed  better than chance" in command(f"check {name} --plugin {EXAMPLES / file}")
    saved(
        "s.yaml",
        f"experiments: [{{name: e, methods: [{name}], tasks: [classification],"
        " datasets: [{name: sbm, communities: 3, degree: 12, mixing: 0.1, features: 16}]}]",
    )
    frame = benchkit.run("s.yaml", plugins=[EXAMPLES / file], quiet=True, jobs=1).frame()
    assert frame[frame.method == name].value.min() > 0.7


@dataclass(frozen=True)
class Spoilt(benchkit.Method):
    name = "spoilt"
    spoil: Any
    dim: int = 32

    def embed(self, graph, context):
        noise = np.random.default_rng(context.seed).normal(size=(graph.num_nodes, self.dim))
        return self.spoil(graph.adjacency @ (graph.adjacency @ noise), graph)


@dataclass(frozen=True)
class Scheduled(benchkit.Method):
    """Offers checkpoints, though with `decay` its steps shrink over the length of the fit."""

    name = "scheduled"
    decay: bool = True
    epochs: int = 50

    def embed(self, graph, context):
        vectors = np.random.default_rng(context.seed).normal(size=(graph.num_nodes, 8))
        for epoch in range(self.epochs):
            lr = 0.01 * (1 - self.decay * epoch / self.epochs)
            vectors = vectors + lr * (graph.adjacency @ vectors)
            context.checkpoint(epoch + 1, vectors)
        return vectors


def _swap_weights(vectors, graph):
    graph.adjacency.data = 2 * graph.adjacency.data
    return vectors


METHOD_FAULTS = {
    "shape": lambda v, _: v[:, 1:],
    "finite values": lambda v, _: v * np.inf,
    "same seed, same result": lambda v, _: v + np.random.default_rng().random(),
    "input unchanged": _swap_weights,
    "isolated nodes": lambda v, g: v / g.adjacency.sum(axis=1)[:, None],
    "tiny graph": lambda v, _: np.linalg.svd(v, full_matrices=False)[0],
    "disconnected graph": lambda v, g: v / (connected_components(g.adjacency)[0] == 1),
    "better than chance": lambda v, _: v[::-1],
}
SPOILT_METHODS = {name: Spoilt(spoil) for name, spoil in METHOD_FAULTS.items()}
SPOILT_METHODS["checkpoints equal fits"] = Scheduled()


@dataclass(frozen=True)
class SpoiltTask(benchkit.Task):
    name = "spoilt"
    metrics: ClassVar = {"gap": "max"}
    primary = "gap"
    fault: str

    def prepare(self, data, seed):
        if data.labels is None and self.fault != "data without labels":
            raise benchkit.Skip("no labels")
        data.labels[0] += self.fault == "input unchanged"
        rng = np.random.default_rng(None if self.fault == "same seed, same result" else seed)
        return benchkit.Problem(data.graph, (data.labels, rng.random()))

    def score(self, problem, embedding, context):
        gap = embedding.vectors[problem.held_out[0] == 0, 0].mean()
        values = {"gap": -gap if self.fault == "prefers a good embedding" else gap}
        return [benchkit.Score(values, {} if self.fault == "scores" else values)]


@dataclass(frozen=True)
class SpoiltDataset(benchkit.Dataset):
    name = "spoilt"
    spoil: Any

    def load(self, seed):
        return self.spoil(easy_sbm(), seed)


DATASET_FAULTS = {
    "loads": lambda data, _: data.graph,
    "same seed, same result": lambda data, seed: replace(data, extras={"seed": np.array(seed)}),
    "labels": lambda data, _: replace(data, labels=np.arange(240)),
    "splits": lambda data, _: replace(data, splits={"a": [benchkit.Split([0], [1], [1])]}),
}


@pytest.mark.parametrize(
    ("name", "plugin"),
    [(name, SPOILT_METHODS[name]) for name in _methods.CHECKS]
    + [(name, SpoiltTask(name)) for name in _tasks.CHECKS]
    + [(name, SpoiltDataset(DATASET_FAULTS[name])) for name in _datasets.CHECKS],
)
def test_each_check_can_fail_and_says_how_to_fix_it(name, plugin):
    with pytest.raises(AssertionError, match=f"failed  {name}: .+\n +Fix: "):
        testing.assert_conforms(plugin)


@pytest.mark.parametrize(
    "plugin", [Spoilt(lambda v, _: v), SpoiltTask(""), SpoiltDataset(lambda d, _: d)]
)
def test_unspoilt_they_pass(plugin):
    assert {finding.status for finding in testing.check(plugin)} <= {"passed", "skipped"}


@pytest.mark.parametrize(
    ("plugin", "status"), [(Scheduled(decay=False), "passed"), (Spoilt(lambda v, _: v), "skipped")]
)
def test_checkpoints_are_checked_where_there_are_any(plugin, status):
    found = {finding.check: finding.status for finding in testing.check(plugin)}
    assert found["checkpoints equal fits"] == status


def test_the_commands_exit_status():
    toys = Path(__file__).parents[1] / "engine" / "toys.py"
    assert "on purpose" in command(f"check faulty --plugin {toys}", status=1)
    assert "Did you mean 'dmc'" in command("check dmcc", status=2)
