"""Tasks ask a model for what they can judge, and selection covers their own parameters."""

import json
from dataclasses import dataclass

import numpy as np
import pytest

import benchkit
from benchkit import InputError

from ..helpers import easy_sbm, task

pytestmark = pytest.mark.runs

DATA = easy_sbm()
OPTIONS = {"seeds": 1, "jobs": 1, "quiet": True, "device": "cpu"}


def summary(methods, tasks, data=DATA, **options):
    results = benchkit.evaluate(methods, data, tasks, **OPTIONS | options)
    return results.summary().set_index(["task", "method"]).sort_index()


def with_model(name, needs_labels=False, **abilities):
    """Each ability is a function of the fit's graph and context, and of what is asked."""

    def fit(self, graph, context):
        bound = {k: lambda _, *asked, f=f: f(graph, context, *asked) for k, f in abilities.items()}
        return type("Made", (benchkit.Model,), bound)()

    members = {"name": name, "fit": fit, "needs_labels": needs_labels}
    return type(benchkit.Method)(name, (benchkit.Method,), members)()


def test_each_task_takes_the_ability_that_it_can_judge():
    labels = DATA.labels
    noise = np.random.default_rng(0).random((len(labels), 4))

    def alike(graph, context, sources, targets):
        return 1.0 * (labels[sources] == labels[targets])

    methods = [
        with_model("pairs", score_pairs=alike),
        with_model("both", score_pairs=alike, embed=lambda *_: noise),
        with_model("oracle", predict=lambda *_: np.eye(4)[labels]),
        with_model("order", score_pairs=lambda g, c, sources, _: -1.0 * np.arange(len(sources))),
    ]
    by_vectors = {"name": "link-prediction", "label": "by-vectors", "own_scores": False}
    found = summary(methods, ["classification", "link-prediction", by_vectors])
    links, classes = found["mean"]["link-prediction"], found.loc["classification"]
    assert links["pairs"] == links["both"] == found["mean"]["by-vectors", "pairs"] > 0.75
    assert found["mean"]["by-vectors", "both"] < 0.6
    assert links["order"] == pytest.approx(0.5, abs=0.12), "the order of the pairs tells nothing"
    assert classes["mean"]["oracle"] == 1
    assert "can give vectors or predict labels, and pairs gives none" in classes.reason["pairs"]
    assert found.status["link-prediction", "oracle"] == "skipped"


@pytest.mark.parametrize("split", ["ratio", "balanced", "given"])
def test_an_inductive_fit_has_no_test_node_and_the_right_labels(split):
    n = DATA.graph.num_nodes
    graph = benchkit.Graph(DATA.graph.adjacency, np.c_[np.arange(n), DATA.labels])
    orders = (np.random.default_rng(seed).permutation(n) for seed in range(3))
    data = benchkit.Data(
        graph, DATA.labels, {"given": [benchkit.Split(*np.split(o, 3)) for o in orders]}
    )
    chosen = task("classification", inductive=True, split=split, train_per_class=5)
    problem = chosen.prepare(data, 0)
    seen = problem.graph.features[:, 0].astype(int)
    assert problem.full_graph is graph
    assert (problem.graph.adjacency != graph.adjacency[seen][:, seen]).nnz == 0
    for own, shown in zip(problem.held_out[1], chosen.visible_labels(problem), strict=True):
        assert sorted([*seen, *own.test]) == list(range(n))
        assert seen[shown.train].tolist() == own.train.tolist()
        assert (
            problem.graph.features[shown.validation, 1] == shown.validation_flags.argmax(1)
        ).all()


def test_inductive_classification_runs_what_can_take_new_nodes():
    methods = [{"name": "dgi", "dim": 16, "select": {"epochs": [5, 30]}}, "gcn", "spectral"]
    found = summary(
        methods, {"name": "classification", "inductive": True, "repeats": 2, "train": 0.3}
    )
    found = found.loc["classification"]
    assert found["mean"][["dgi", "gcn"]].min() > 0.6
    assert found.status["spectral"] == "skipped"
    assert "nodes that it never saw" in found.reason["spectral"]


@dataclass(frozen=True)
class Tunable(benchkit.Task):
    """Validation's `up` likes a product of 6, and its `down` one of 2."""

    name, primary = "tunable", "up"
    factor: int = 1
    held: int = 0

    @property
    def metrics(self):
        return {"up": "max", "down": "min"}

    def prepare(self, data, seed):
        return benchkit.Problem(data.graph, self.held)

    def score(self, problem, embedding, context):
        x = embedding.vectors[0, 0] * self.factor
        return [benchkit.Score({"up": x, "down": x}, {"up": -abs(x - 6), "down": abs(x - 2)})]


@dataclass(frozen=True)
class Constant(benchkit.Method):
    name = "constant"
    value: int = 1

    def embed(self, graph, context):
        return np.full((graph.num_nodes, 1), self.value)


def test_a_tasks_parameters_are_chosen_for_each_method_by_the_metric_named():
    tunable = {"name": Tunable, "select": {"factor": [1, 2, 3]}}
    methods = [
        Constant(2),
        Constant(3),
        {"name": Constant, "label": "any", "select": {"value": [1, 9]}},
    ]
    tasks = [tunable, tunable | {"label": "other", "select_on": "down"}]
    results = benchkit.evaluate(methods, DATA, tasks, **OPTIONS)
    frame = results.frame().query("metric == 'up'")
    assert frame.value.tolist() == [6, 6, 3, 2, 3, 2]
    assert [json.loads(text)["factor"] for text in frame.task_params] == [3, 2, 3, 1, 1, 2]
    assert results.fits == 4
    assert results.summary().metric.tolist() == ["up"] * 3 + ["down"] * 3
    trials = results.trials().query("task == 'tunable'")
    assert trials.groupby("cell").times_chosen.agg(["size", "sum"]).values.sum(0).tolist() == [
        12,
        3,
    ]


def test_the_scorer_and_the_probe_are_chosen_at_no_further_fit():
    tasks = [
        {"name": "link-prediction", "select": {"scorer": ["cosine", "inner", "hadamard"]}},
        {"name": "classification", "select": {"c": [0.01, 16]}},
    ]
    chosen = benchkit.evaluate({"name": "spectral", "dim": 4}, DATA, tasks, **OPTIONS)
    assert chosen.fits == 2
    swept = {"name": "link-prediction", "sweep": tasks[0]["select"]}
    each = benchkit.evaluate({"name": "spectral", "dim": 4}, DATA, swept, **OPTIONS).frame()
    rows = [f.query("method == 'spectral' and metric == 'auc'") for f in (chosen.frame(), each)]
    assert rows[0].value.item() == rows[1].value[rows[1].validation.idxmax()]


def test_a_split_cannot_be_selected():
    found = summary(Constant(), {"name": Tunable, "select": {"held": [1, 2]}})
    assert "held changes how tunable splits the data" in found.reason.item()
    with pytest.raises(InputError, match="no validation data to select its parameters"):
        summary("random", {"name": "clustering", "select": {"repeats": [1, 2]}})
    with pytest.raises(InputError, match="Did you mean 'macro_f1'"):
        summary("random", {"name": "classification", "select_on": "macro_f"})


def test_hits_at_k_is_a_metric_of_the_instance():
    from benchkit_plugins.tasks._links import ranking_metrics

    is_edge, scores = np.array([1, 1, 1, 0, 0, 0], bool), np.array([9, 5, 1, 7, 5, 5])
    found = ranking_metrics(is_edge, scores, [1, 2, 3, 4])  # ranks 1, 3 and 4
    assert [found[f"hits@{k}"] * 3 for k in (1, 2, 3, 4)] == [1, 1, 2, 3]
    links = {"name": "link-prediction", "hits": [10], "select_on": "hits@10"}
    found = summary(["propagated", "random"], links).loc["link-prediction"]
    assert set(found.metric) == {"hits@10"}
    assert found["mean"]["propagated"] > 0.2 > found["mean"]["random"]


@pytest.mark.parametrize("name", ["classification", "clustering", "silhouette"])
@pytest.mark.parametrize("label", [0, [True, False]])
def test_one_class_is_skipped(name, label):
    data = benchkit.Data(DATA.graph, np.array([label] * DATA.graph.num_nodes))
    with pytest.raises(benchkit.Skip, match="one class"):
        task(name).prepare(data, 0)


def test_every_logged_value_keeps_its_curve():
    def logging(graph, context):
        for step in range(3):
            context.log(loss=3 - step, held_out=step)
        return graph.features

    results = benchkit.evaluate(logging, DATA, "clustering", **OPTIONS)
    curves = results.curves().groupby("name").value.agg(list)
    assert curves.to_dict() == {"held_out": [0, 1, 2], "loss": [3, 2, 1]}
