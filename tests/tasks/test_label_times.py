"""A label is predicted from the edges before its own time alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchkit
from benchkit import Context, Data, EdgeTable, Graph, InputError, Skip, fit_model
from benchkit._engine.fit import fit_and_answer
from benchkit._engine.prepare import question_of

from ..helpers import method, task

N, RNG = 300, np.random.default_rng(0)
PAIRS, TIMES = RNG.integers(N, size=(4000, 2)), RNG.uniform(0, 100, 4000)
DECIDED = RNG.uniform(20, 90, N)
DATA = Data(
    Graph.from_edges(PAIRS, N), RNG.integers(2, size=N), edges=EdgeTable(PAIRS, None, TIMES)
)


class Latest(benchkit.Method):
    """The latest time that it has met so far, in its fit or in any graph."""

    name = "latest"

    def fit(self, graph, context):
        seen = [graph.events.times.max()]

        class Watching(benchkit.Model):
            def embed(self, graph):
                seen.append(graph.events.times.max())
                assert graph.adjacency.nnz <= 2 * len(graph.events.times)
                return np.full((N, 1), max(seen))

        return Watching()


def rows(chosen, judge, data):
    problem = judge.prepare(data, 0)
    fit, _ = fit_and_answer(chosen, problem.graph, Context(), [question_of(judge, problem)])
    return problem, *fit.answers.values()


@pytest.mark.parametrize("name", ["classification", "regression"])
@pytest.mark.parametrize("times", [DECIDED, DECIDED.round(-1), np.full(N, 50)])
def test_no_row_has_met_an_edge_from_after_its_labels_time(name, times):
    data = replace(DATA, label_times=times, targets=RNG.random(N))
    problem, (embedding,) = rows(Latest(), task(name, split="time", train=0.7), data)
    (split,) = problem.held_out[1]
    used = np.concatenate([split.train, split.validation, split.test])
    ages = times[used] - embedding.vectors[used, 0]
    assert len(used) > 0.9 * N and 0 < ages.min() <= ages.max() < 6
    assert times[split.train].max() <= times[split.validation].min() <= times[split.test].min()


def test_a_node_that_had_no_edge_yet_is_neither_learnt_from_nor_tested():
    labels, _ = task("classification").prepare(replace(DATA, label_times=3), 0).held_out
    early = PAIRS[(TIMES < 3) & (PAIRS[:, 0] != PAIRS[:, 1])]
    assert np.flatnonzero(labels >= 0).tolist() == np.unique(early).tolist()


def test_a_method_of_one_graph_is_skipped_unless_the_labels_are_static():
    _, answer = rows(method("fastrp"), task("classification"), replace(DATA, label_times=50))
    assert answer.status == "skipped" and "a later graph" in answer.reason
    problem, (_,) = rows(
        method("fastrp"), task("classification"), replace(DATA, label_times=np.inf)
    )
    assert (problem.graph.adjacency != DATA.graph.adjacency).nnz == 0
    judge = task("classification")
    with pytest.raises(Skip, match="each label has its own"):
        judge.visible_labels(judge.prepare(replace(DATA, label_times=DECIDED), 0))


def test_times_that_give_the_class_away_are_refused():
    data = replace(DATA, label_times=np.where(DATA.labels, DECIDED, 100))
    with pytest.raises(InputError, match="gives it away"):
        task("classification", split="time", train=0.8).prepare(data, 0)


@pytest.mark.runs
@pytest.mark.filterwarnings("ignore:left out as")
def test_churn_that_shows_only_afterwards_gets_no_recommendation():
    kept = (TIMES < 50) | (DATA.labels[PAIRS] == 0).all(axis=1)
    graph, edges = Graph.from_edges(PAIRS[kept], N), EdgeTable(PAIRS[kept], None, TIMES[kept])
    data, options = Data(graph, DATA.labels, edges=edges), {"methods": "degrees", "quiet": True}
    with pytest.raises(InputError, match="when were the labels decided"):
        benchkit.recommend(data, **options)
    assert benchkit.recommend(data, label_time=50, jobs=1, **options).method is None
    leaking = benchkit.recommend(data, label_time="static", jobs=1, **options)
    assert leaking.predictor.measured.score > 0.9


def read(label_time, days=("2024-01-01", "2024-01-03", "2024-01-05"), when=("3 Jan 2024",) * 3):
    edges = pd.DataFrame({"from": [0, 1, 2], "to": [1, 2, 0], "day": days})
    nodes = pd.DataFrame({"id": [0, 1, 2], "label": [*"aab"], "when": when, "x": [1, 5, 2]})
    return Data.from_pandas(edges, nodes, "label", time_column="day", label_time=label_time)


@pytest.mark.parametrize("given", ["2024-01-03", "Jan 3, 2024", "when", "When"])
def test_a_date_is_put_on_the_clock_of_the_edges(given):
    data = read(given)
    assert data.label_times.tolist() == [data.edges.times[1]] * 3
    assert given.lower() != "when" or [r.column for r in data.graph._table.recipes] == ["x"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_time": 5}, "the edges' times are dates"),
        ({"label_time": "2024-01-03", "days": (1, 2, 3)}, "the edges' times are numbers"),
        ({"label_time": 2000, "days": (1, 2, 3)}, "long after the last edge"),
        ({"label_time": "wehn"}, "Did you mean 'when'"),
        ({"label_time": "when", "when": ("2024-01-02", None, "2024-01-02")}, "row 2: this label"),
    ],
)
def test_a_time_that_cannot_be_meant_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        read(**options)


def test_activity_counts_each_kind_of_edge_with_the_fitted_half_lives():
    weights = np.where(RNG.random(4000) < 0.3, -1.0, 1)
    data = Data(Graph.from_edges(PAIRS, N, directed=True), edges=EdgeTable(PAIRS, weights, TIMES))
    whole = data.graph_with_events()
    model = fit_model(method("activity"), whole.before(60))
    early = whole.before(60).events.times
    life = np.quantile(early.max() - early, 0.1)
    own = (PAIRS[:, 1] == 7) & (PAIRS[:, 0] != 7) & (weights < 0)
    found = np.expm1(model.embed(whole).vectors[7, 18:21])
    faded = 0.5 ** ((whole.events.times.max() - TIMES[own]) / life)
    assert found[[0, 2]] == pytest.approx([own.sum(), 10 * faded.sum()], 1e-4)
