"""What `eval` recommends, and what `predict` and `embed --from` then do."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import binom

from benchkit import Score
from benchkit._advisor.eval_suite import suite_text
from benchkit._advisor.ranking import RankedMethod, Ranking, lineup, rank
from benchkit._advisor.recommendation import verdict_on
from benchkit._advisor.source import open_graph
from benchkit._plugins.registry import Registry
from benchkit_plugins.tasks._bootstrap import mean_of, with_resamples

from ..helpers import command, load

pytestmark = pytest.mark.runs

QUICK = "--method spectral --jobs 1 --out r"
N = 600


def ranking():
    return pd.read_csv("r/ranking.csv", index_col="method")


@pytest.fixture
def people():
    """Three communities, under ids that a spreadsheet would take for formulas."""
    data = load("sbm", communities=3, size=N // 3, degree=10, mixing=0.1)
    ids = np.char.add("=", np.arange(N).astype(str))
    pd.DataFrame(ids[np.column_stack(data.graph.adjacency.nonzero())]).to_csv(
        "g.csv", header=["from", "to"], index=False
    )
    return pd.DataFrame({"id": ids, "team": data.labels})


def predictions(options=""):
    command(f"predict --from r --out p.csv --csv exact {options}")
    return pd.read_csv("p.csv")


def test_rare_labels_that_the_table_explains(people):
    rng = np.random.default_rng(0)
    risk = rng.normal(size=N)
    fraud = np.where(risk + 0.3 * rng.normal(size=N) > 1.5, "fraud", "fine")
    table = people.assign(amount=np.exp(3 * risk), created=rng.integers(1.6e9, 1.7e9, N))
    table.assign(status=np.where(np.arange(N) % 3, fraud, "")).to_csv("t.csv", index=False)
    printed = command(f"eval g.csv --labels t.csv --label-column status --features t.csv {QUICK}")
    ranked = ranking()
    assert list(ranked) == ["rank", "role", "task", "metric", "validation", "test", "recommended"]
    rivals = {"features", "degrees", "hops", "label-propagation", "boosting", "spectral + table"}
    assert rivals < set(ranked.index) and set(ranked.metric) == {"ap"}
    assert ranked.test[ranked.recommended].item() > 0.7 and "No embedding" in printed

    for options in ("", "--method boosting", "--method 'spectral + table'"):
        found = predictions(options)
        assert found.id.tolist() == sorted(people.id)
        found = found[found.id.isin(people.id[::3])]
        truth = fraud[found.id.str[1:].astype(int)]
        assert (found.prediction == truth).mean() > 0.94
        assert found.probability_fraud.mean() == pytest.approx(np.mean(fraud == "fraud"), abs=0.03)
    assert predictions("--top 2").groupby("source").size().tolist() == [2] * N
    assert "one of the input files" in command("predict --from r --out t.csv", 2)

    # Next week there is one more node, and the table has no labels.
    Path("g2.csv").write_text(Path("g.csv").read_text() + "=0,new\n")
    pd.concat([table, table[:1].assign(id="new")]).to_csv("t2.csv", index=False)
    command("embed g2.csv --features t2.csv --from r --method features --out e.csv")
    command("embed --from r --method features --out old.csv")
    new, old = (pd.read_csv(name, index_col="id") for name in ("e.csv", "old.csv"))
    assert new.loc["new"].tolist() == old.loc["'=0"].tolist()


def test_shuffled_labels_get_no_recommendation(people):
    people.assign(team=np.random.default_rng(0).permutation(people.team)).to_csv(
        "t.csv", index=False
    )
    printed = command(f"eval g.csv --labels t.csv {QUICK}")
    assert printed.splitlines()[-1].startswith("No recommendation")
    assert not ranking().recommended.any()
    for use in ("embed", "predict"):
        assert "--method" in command(f"{use} --from r --out e.csv", 2)
    command("embed --from r --method spectral --out e.csv")
    assert not Path("r/predictor.npz").exists()
    assert len(predictions("--method spectral")) == N


def test_numbers_with_a_heavy_tail(people):
    visits = np.exp(3 * people.team + np.random.default_rng(0).normal(size=N)).round()
    people[["id"]].assign(visits=visits.where(people.index % 4 > 0)).to_csv("t.csv", index=False)
    command(f"eval g.csv --labels t.csv --value-column visits --metric mae {QUICK}")
    assert set(ranking().task) == {"regression"} and ranking().validation.is_monotonic_increasing
    for options in ("", "--method spectral", "--method label-propagation"):
        found = predictions(options)
        found = found[found.id.isin(people.id[::4])].reset_index()
        truth = visits[found.id.str[1:].astype(int)].to_numpy()
        assert len(found) == N / 4 and found.prediction.corr(pd.Series(truth), "spearman") > 0.8
        assert found.prediction.median() == pytest.approx(np.exp(3), rel=0.5)


@pytest.mark.parametrize("metric", ["mae", "r2"])
def test_a_metric_without_a_worst_score_gets_a_range_near_its_score(people, metric):
    heights = people.team + np.random.default_rng(0).normal(0, 0.3, N)
    people[["id"]].assign(height=heights).to_csv("t.csv", index=False)
    command(f"eval g.csv --labels t.csv --value-column height --metric {metric} {QUICK}")
    measured = verdict_on(rank(Path("r"))).measured
    assert measured.score - 0.2 < measured.low < measured.high < measured.score + 0.2


def test_users_get_new_items_of_their_taste():
    rng = np.random.default_rng(0)
    users = np.arange(120).repeat(15)
    ratings = pd.DataFrame(
        {"user": users, "film": users % 4 + 4 * rng.integers(30, size=len(users))}
    )
    ratings.to_csv("g.csv", index=False)
    command(f"eval g.csv {QUICK}")
    ranked = ranking()
    assert set(ranked.metric) == {"ndcg@10"} and ranked.test["svd"] > 2 * ranked.test["popularity"]
    for options in ("", "--method svd"):
        found = predictions(f"--top 3 {options}")
        assert found.source.tolist() == np.arange(120).repeat(3).tolist()
        assert (found.source % 4 == found.target % 4).mean() > 0.95
        assert found.merge(ratings, left_on=["source", "target"], right_on=["user", "film"]).empty
        assert (found.groupby("source").score.diff().dropna() <= 0).all()


@pytest.mark.parametrize(
    ("scores", "recommended"),
    [
        ({"dgi": (0.9, 0.9), "hops": (0.7, 0.7)}, "dgi"),
        ({"dgi": (0.9, 0.7), "hops": (0.85, 0.9)}, "dgi"),
        ({"dgi": (0.9, 0.95), "hops": (0.898, 0.7)}, "hops"),
        ({"dgi": (0.9, 0.7), "gic": (0.899, 0.9), "hops": (0.6, 0.6)}, "dgi"),
        ({"boosting": (0.7, 0.9), "hops": (0.7, 0.8), "features": (0.699, 0.7)}, "features"),
        ({"dgi": (0.9, 0.52), "hops": (0.8, 0.9)}, None),
        ({"random": (0.9, 0.9), "dgi": (0.5, 0.5)}, None),
    ],
)
def test_validation_chooses_and_the_test_can_only_withhold(scores, recommended):
    """Chance has 0.5, and a test score is good to 0.02."""
    rng, places = np.random.default_rng(0), []
    Path("artefacts").mkdir()
    for name, (validation, test) in scores.items():
        values = np.append(test, rng.normal(test, 0.02, 300))
        path = f"artefacts/{name}-seed0-bootstrap.csv"
        pd.DataFrame({"value": values, "chance": 0.5}).to_csv(path, index=False)
        row = {"role": "method" if name in ("dgi", "gic") else "control", "artefacts": path}
        row["validation"] = validation
        places.append(RankedMethod(name, [row], name, {}, {"bootstrap": "ap"}))
    verdict = verdict_on(Ranking(Path(), "", "", "", 1, places, [], {}, {}, is_of_eval=True))
    assert (verdict.recommended and verdict.recommended.title) == recommended


@pytest.mark.parametrize("items", [30, 300])
@pytest.mark.parametrize("expected_errors", [0.5, 1, 2, 4, 8])
def test_the_range_holds_for_a_nearly_perfect_score(items, expected_errors):
    """Exactly, over the numbers of errors in the test and in as much new data."""
    Path("artefacts").mkdir()
    path, covered = "artefacts/hops-seed0-bootstrap.csv", 0
    errors = np.arange(25)
    chances, scores = binom.pmf(errors, items, expected_errors / items), 1 - errors / items
    for wrong in errors:
        measures = mean_of(np.arange(items) >= wrong), lambda _: 0.1
        tested = with_resamples(Score({}, {}), items, *measures)
        pd.DataFrame(tested.artefacts["bootstrap"]).to_csv(path, index=False)
        row = {"role": "control", "artefacts": path, "validation": 1}
        places = [RankedMethod("hops", [row], "hops", {}, {"bootstrap": "accuracy"})]
        ranking = Ranking(Path(), "", "", "", 1, places, [], {}, {}, is_of_eval=True)
        measured = verdict_on(replace(ranking, bounds=(0, 1))).measured
        is_within = (measured.low <= scores) & (scores <= measured.high)
        covered += chances[wrong] * chances[is_within].sum()
    assert covered > 0.92


def test_what_is_too_costly_is_left_out_unless_it_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(lineup(), "limits", {"dgi": [10, 10**9], "boosting": [10**9, 10]})
    registry, tasks = Registry(), [{"name": "classification"}]
    source = open_graph("sbm", {}, registry)

    def tried(*named):
        text = suite_text(source, tasks, named, [], None, 1, registry, tmp_path, said.append)
        return {
            row["name"] for each in yaml.safe_load(text)["experiments"] for row in each["methods"]
        }

    said = []
    assert tried() & {"dgi", "boosting", "dmc", "prone"} == {"dmc", "prone"}
    assert "too costly for a graph of this size: dgi, boosting." in said.pop()
    assert tried("dgi") & {"dgi", "boosting", "dmc", "prone"} == {"dgi"}
