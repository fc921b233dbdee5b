"""The predictor is what `eval` measured, and stays so or stops."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import benchkit
from benchkit import Context, Data, InputError, load_model, load_predictor
from benchkit._advisor.predictor import Predictor, learn
from benchkit._advisor.ranking import lineup
from benchkit._engine.prepare import prepare_problem

from ..engine.plugin_files import edit, write_method
from ..helpers import assert_close, command, dense, load, method, remarks, saved, task

N = 400
PLANTED = load("sbm", communities=4, size=N // 4, degree=8, mixing=0.35)


def frames(nodes=N, scale=1.0):
    """Edges, and a table that says something of each node's team."""
    rng, teams = np.random.default_rng(0), PLANTED.labels
    edges = pd.DataFrame(np.column_stack(PLANTED.graph.adjacency.nonzero()), columns=["from", "to"])
    words = np.array([f"word{k}" for k in range(40)])
    table = pd.DataFrame(
        {
            "id": range(N),
            "team": np.array(["red", "green", "blue", "grey"])[teams],
            "spend": scale * np.exp(0.1 * teams + 0.3 * rng.normal(size=N)),
            "plan": np.where(rng.random(N) < 0.6 - 0.1 * teams, "free", "paid"),
            "about": [" ".join(words[rng.integers(25, size=4) + 5 * team]) for team in teams],
        }
    )
    return edges[edges.max(axis=1) < nodes], table[:nodes]


def write(suffix="", **options):
    edges, table = frames(**options)
    edges.to_csv(f"g{suffix}.csv", index=False)
    table.drop(columns=["team"] if suffix else []).to_csv(f"t{suffix}.csv", index=False)


@pytest.fixture
def only(monkeypatch):
    """`eval` with one row, which it must then recommend."""

    def keep(name, **values):
        rows = {"methods": {}, "controls": {}, "node_rivals": {}, "rivals_by_kind_of_edge": {}}
        rows["methods"], rows["also_with_the_table"] = {name: values}, []
        for key, value in rows.items():
            monkeypatch.setitem(lineup(), key, value)

    return keep


EVAL = "eval g.csv --labels t.csv --label-column team --features t.csv --jobs 1 --out r"


@pytest.mark.parametrize("kind", ["one label", "several labels", "numbers"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("blend", {"vectors": "whitened", "scale": "length"}),
        ("hops", {"vectors": "centred", "scale": "columns", "with_features": True}),
        ("spectral", {"scale": "rows"}),
        ("label-propagation", {}),
        ("boosting", {}),
    ],
)
def test_a_saved_predictor_gets_the_very_test_score_of_its_row(kind, name, options):
    data = load("sbm", communities=3, size=60, degree=6, mixing=0.4, features=5)
    labels, numbers = data.labels, data.labels + np.random.default_rng(0).normal(size=180)
    answers = {
        "one label": {"labels": labels * 2},
        "several labels": {"labels": np.column_stack([labels == 0, labels > 0, numbers > 1])},
        "numbers": {"labels": None, "targets": numbers},
    }
    data, chosen = replace(data, **answers[kind]), method(name)
    judge = task("regression" if kind == "numbers" else "classification", **options)
    judge = replace(judge, train=0.7, repeats=1, folds=3)
    problem = prepare_problem(judge, data, 0)
    if chosen.needs_labels:
        shown = judge.visible_labels(problem)
        fits = [benchkit.fit_model(chosen, data.graph, Context(labels=each)) for each in shown]
        (score,) = judge.score_predictions(problem, [fit.predict() for fit in fits])
    else:
        (score,) = judge.score(problem, benchkit.fit_model(chosen, data.graph).embed(), Context())

    Predictor(learn(name, chosen, judge, data, Context())).save("p")
    test = problem.held_out[1][0].test
    found = load_predictor("p").predict(data).iloc[test]
    if kind == "numbers":
        assert abs(found.prediction - numbers[test]).mean() == pytest.approx(
            score.test["mae"], 1e-4
        )
    elif kind == "one label":
        assert (found.prediction == data.labels[test]).mean() == score.test["accuracy"]
    else:
        places = (-found.filter(like="probability_")).rank(axis=1, method="first").to_numpy()
        truth = data.labels[test]
        hits = (places <= truth.sum(1, keepdims=True)) & truth
        assert hits.sum() / truth.sum() == pytest.approx(score.test["micro_f1"], abs=0.02)


@pytest.mark.runs
def test_next_weeks_nodes_get_the_same_answers_from_the_command_and_from_python(only):
    only("blend")
    write(nodes=340)
    write("2")
    assert "expect 0." in command(EVAL)
    said = remarks("predict g2.csv --features t2.csv --from r --out p.csv")
    assert "using blend" in said and "drift" not in said
    ours, (edges, table) = pd.read_csv("p.csv"), frames()
    assert ours.id.tolist() == list(range(N)) and (ours.prediction == table.team)[340:].mean() > 0.8

    # In another order, and with other shares of each word and plan, the table encodes otherwise.
    theirs = load_predictor("r").predict(Data.from_pandas(edges, table[::-1], "team"))
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=1e-6)

    write("3", scale=1.35)
    said = remarks("predict g3.csv --features t3.csv --from r --out p.csv")
    assert "drift since the fit" in said and "'spend'" in said and "'plan'" not in said
    assert "a direction" in command("predict g.csv --directed --from r --out p.csv", 2)


@pytest.mark.runs
def test_a_winner_that_cannot_take_new_nodes_says_so(only):
    only("spectral")
    write(nodes=340)
    write("2")
    Path("l.csv").write_text(frames(340)[1][["id", "team"]].to_csv(index=False))
    assert "cannot take new nodes" in command("eval g.csv --labels l.csv --jobs 1 --out r")
    assert "wrote 3" in command("predict --from r --out p.csv")
    assert "--refit" in command("predict g2.csv --from r --out p.csv", 2)
    command("predict g2.csv --from r --refit --out p.csv")
    found = pd.read_csv("p.csv")
    assert (found.prediction == frames()[1].team[found.id].array)[340:].mean() > 0.5


@pytest.mark.runs
def test_no_finished_eval_no_predictor(only):
    only("mine")
    write()
    body = (
        "return benchkit.fit_model(benchkit_plugins.methods.blend.Blend(), graph).embed().vectors"
    )
    write_method("mine.py", "1", body=f"import benchkit_plugins.methods.blend; {body}")
    saved("mine.py", Path("mine.py").read_text() + "\nMine.revision = 1\n")
    command(f"{EVAL} --plugin mine.py")
    shutil.copytree("r", "whole")

    def after(damage, message, options=""):
        shutil.rmtree("r")
        shutil.copytree("whole", "r")
        damage()
        assert message in command(f"predict --from r --out p.csv {options}", 2)
        assert not Path("p.csv").exists()

    after(Path("r/predictor.npz").unlink, "give --refit")
    for options in ("", "--refit"):
        after(Path("r/ranking.csv").unlink, "eval has not finished", options)
        after(lambda: shutil.rmtree("r/artefacts"), "lost the test's resamples", options)
    cut = Path("r/predictor.npz").read_bytes()[:2000]
    after(lambda: saved("r/predictor.npz", cut), "is damaged")
    edit("mine.py", "revision = 1", "revision = 22")
    for options in ("", "--refit"):
        after(lambda: None, "revision", options)


@pytest.mark.runs
def test_names_come_back_exactly_or_the_command_stops(only):
    only("blend")
    edges, table = frames()
    edges.map("+44 {}".format).to_csv("g.csv", index=False)
    table = table.assign(id=table.id.map("+44 {}".format), team="-" + table.team)
    table.to_csv("t.csv", index=False)
    command(EVAL)
    assert "--csv exact" in command("predict --from r --out p.csv", 2)
    command("predict --from r --out p.csv --csv exact")
    command("predict --from r --out p.parquet")
    for found in (pd.read_csv("p.csv"), pd.read_parquet("p.parquet")):
        assert (found.merge(table, on="id").eval("prediction == team")).sum() > 0.8 * N
    command("predict --from r --out p.csv --csv spreadsheet")
    assert set(pd.read_csv("p.csv").id) == set("'" + table.id)


_OWN_TASK = """
import numpy as np, benchkit

class Degree(benchkit.Task):
    name, metrics, primary, abilities = "degree", {"error": "min"}, "error", ("embed",)

    def prepare(self, data, seed):
        return benchkit.Problem(data.graph, np.log1p(data.graph.adjacency.sum(1)))

    def _weights(self, problem, x):
        return np.linalg.lstsq(x[::3], problem.held_out[::3])[0]

    def score(self, problem, embedding, context):
        x = embedding.vectors
        errors = abs(x @ self._weights(problem, x) - problem.held_out)
        return [benchkit.Score({"error": errors[1::3].mean()}, {"error": errors[2::3].mean()})]

    def learn(self, data, problem, output, context):
        return {"weights": self._weights(problem, output.vectors)}

    def predict(self, learnt, graph, output, top, context):
        return {"degree": np.expm1(output.vectors @ learnt["weights"])}

@benchkit.hookimpl
def benchkit_tasks():
    return [Degree]
"""


@pytest.mark.runs
def test_a_contributors_task_has_a_predictor():
    saved("own.py", _OWN_TASK)
    write(nodes=340)
    write("2")
    command("eval g.csv --task degree --plugin own.py --method degrees --jobs 1 --out r")
    command("predict g2.csv --from r --out p.csv")
    found = pd.read_csv("p.csv")
    np.testing.assert_allclose(found.degree, PLANTED.graph.adjacency.sum(1)[found.id], 1e-3)


@pytest.mark.runs
def test_signs_reach_the_rivals_in_a_notebook():
    rng = np.random.default_rng(0)
    pairs, bad = rng.integers(N, size=(3000, 2)), rng.random(N) < 0.2
    weights = np.where(bad[pairs[:, 1]], -5, 5)
    graph = benchkit.Graph.from_edges(pairs, N, weights=weights, directed=True)
    found = benchkit.recommend(Data(graph, bad), methods=["spectral", "blend"], jobs=1, quiet=True)
    assert found.ranking.query("recommended").method.item() == found.method
    assert "of those that ran; spectral did not" in repr(found)
    assert average_precision_score(bad, found.predict(graph).probability_1) > 0.99


def test_a_model_encodes_a_later_table_in_python_as_it_did_the_fitted_one():
    def data(plans):
        edges = pd.DataFrame({"a": range(len(plans) - 1), "b": range(1, len(plans))})
        return Data.from_pandas(edges, pd.DataFrame({"id": range(len(plans)), "plan": plans}))

    first, later = data(["free"] * 20 + ["paid"] * 9), data(["free"] * 20 + ["paid"] * 40)
    assert (dense(first.graph.features)[0] != dense(later.graph.features)[0]).all()
    benchkit.fit_model(method("features"), first.graph).save("m")
    with pytest.warns(UserWarning, match="drift .* 'plan'"):
        for graph in (later.graph, later.graph.subgraph(np.arange(59))):
            assert_close(load_model("m").embed(graph).vectors[:29], dense(first.graph.features))
    with pytest.raises(InputError, match="were changed after"):
        load_model("m").embed(replace(later.graph, features=2 * later.graph.features))


def test_no_method_is_shown_the_table_that_has_the_labels():
    class Spy(benchkit.Method):
        name = "spy"

        def embed(self, graph, context):
            return np.full((graph.num_nodes, 1), graph._table is None, float)

    data = Data.from_pandas(*frames(), "team")
    assert data.graph._table and data.graph.texts.rows[0].startswith("word")
    assert benchkit.fit_model(Spy(), data.graph).embed().vectors.all()
