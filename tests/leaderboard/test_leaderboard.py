"""A suite's leaderboard, `extends`, and `benchkit rank`."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

import benchkit
from benchkit._plugins.registry import Registry
from benchkit._results.shipped import pack
from benchkit._suite.load import load_suite

from ..helpers import as_if_on_a_gpu, command, edit_rows, remarks, saved
from ..report.folders import PLUGINS, graph, table, told

pytestmark = pytest.mark.runs

CONTROL = """
class Idle(Told):
    name, control = "idle", True

benchkit_methods = benchkit.hookimpl(lambda: [Told, Idle])
"""
MINE = """
from dataclasses import dataclass
import numpy as np
import benchkit

@dataclass(frozen=True)
class Mine(benchkit.Method):
    name = "mine"
    search = {"score": [0.3, 0.6]}
    score: float = 0.1
    dim: int = 2

    def embed(self, graph, context):
        return np.full((graph.num_nodes, self.dim), self.score + context.seed / 100)

benchkit_methods = benchkit.hookimpl(lambda: [Mine])
"""
RANK = "rank mine --plugin mine.py --suite base.yaml --jobs 1 --device cpu"


def write_base(**terms):
    methods = [
        told("chance", 0.1, 0.11, 0.12),
        told("good", 0.9, 0.91, 0.92, per_dataset={"flat": {"scores": [0.1, 0.2, 0.05]}}),
        told(
            "idle", 0.1, 0.11, 0.12, name="idle", per_dataset={"h": {"scores": [0.7, 0.71, 0.72]}}
        ),
    ]
    datasets = [graph(), graph("h", size=11), graph("flat", size=12)]
    experiment = {"name": "e", "datasets": datasets, "methods": methods, "tasks": ["echo"]}
    terms = {"version": 1, "chance": "chance", "quick": ["g"], "trials": 4, "dim": 2} | terms
    suite = {"seeds": 3, "plugins": ["told.py"], "leaderboard": terms, "experiments": [experiment]}
    saved("told.py", PLUGINS + CONTROL), saved("mine.py", MINE)
    return saved("base.yaml", yaml.safe_dump(suite))


def run(suite, **options):
    return benchkit.run(suite, jobs=1, quiet=True, device="cpu", **options)


@pytest.fixture
def base():
    run(write_base(kinds={"small": ["g"]}))
    shutil.rmtree("cache")  # so that only the stored rows can spare a fit


def scores(folder):
    rows = table(f"{folder}/ranking.csv")
    return [(row["rank"], row["method"], round(float(row["score"]), 1)) for row in rows]


def test_chance_is_0_the_best_is_100_and_a_cell_without_a_winner_is_left_out(base):
    assert scores("results/base") == [("1", "good", 100), ("2", "idle", 37.5), ("3", "chance", 0)]
    best = table("results/base/ranking.csv")[0]
    reach = 4.303 * (100 * 0.01 / 0.8) / 3**0.5
    assert (float(best["low"]), float(best["high"])) == pytest.approx(
        (100 - reach, 100 + reach), 1e-3
    )
    assert [row["dataset"] for row in table("results/base/scale.csv")] == ["g", "h"]
    text = Path("results/base/tables.md").read_text()
    assert "well clear of chance there: echo on flat" in text
    assert "provisional" in text


@pytest.mark.parametrize("ahead", [None, "chance", "good"])
def test_a_graph_with_one_seed_waits_and_costs_the_others_none_of_theirs(ahead):
    run(suite := write_base(), datasets=["g", "flat"])
    before = table("results/base/ranking.csv")
    on_h = f"run {suite} --jobs 1 --device cpu --dataset h --keep-valid"
    command(f"{on_h} --seeds 1")
    if ahead:
        command(f"{on_h} --method {ahead}")
    assert table("results/base/ranking.csv") == before
    text = Path("results/base/tables.md").read_text()
    assert "until chance and the best baseline have two seeds there: echo on h." in text
    assert "well clear of chance there: echo on flat." in text


def test_rank_says_that_one_seed_is_too_few_for_a_scale():
    command(f"run {write_base()} --jobs 1 --device cpu --seeds 1")
    assert "too few to set a scale" in " ".join(command(RANK, 2).split())


def test_a_cell_of_a_fixed_scale_counts_before_it_has_rows():
    run(write_base(scale={"echo": {"g": [0.11, 0.51], "h": [0.11, 0.51]}}), datasets=["g"])
    assert "Not ranked, for lack of a score" in Path("results/base/tables.md").read_text()


def test_a_fixed_scale_is_used_as_it_is():
    run(write_base(scale={"echo": {"g": [0.11, 0.51]}}), datasets=["g"])
    assert scores("results/base")[0] == ("1", "good", 200)
    assert "provisional" not in Path("results/base/tables.md").read_text()


def weighted_base(**terms):
    """`idle` wins a cell of span 0.15, and `good` those of 0.8 and 0.6."""

    def at(mean):
        return {"scores": [mean - 0.001, mean, mean + 0.001]}

    suite = yaml.safe_load(write_base(**terms).read_text())
    suite["experiments"][0]["methods"] = [
        told("chance", **at(0.1)),
        told("good", **at(0.9), per_dataset={"h": at(0.7), "flat": at(0.1)}),
        told("idle", **at(0.7), per_dataset={"h": at(0.55), "flat": at(0.25)}),
    ]
    return saved("base.yaml", yaml.safe_dump(suite))


@pytest.mark.parametrize(
    "fixed", [{}, {"scale": {"echo": {"g": [0.1, 0.9], "h": [0.1, 0.7], "flat": [0.1, 0.25]}}}]
)
def test_by_span_a_narrow_cell_does_not_decide_the_first_place(fixed):
    run(weighted_base(**fixed))
    assert scores("results/base")[:2] == [("1", "idle", 83.3), ("2", "good", 66.7)]
    run(weighted_base(weights="span", **fixed))
    assert scores("results/base") == [("1", "good", 88.9), ("2", "idle", 77.8), ("3", "chance", 0)]
    mean_rank = float(table("results/base/ranking.csv")[0]["mean_rank"])
    assert mean_rank == pytest.approx((1 + 1 + 2.5 / 4) / 2.25)
    assert "median of its task: echo on flat 0.25." in Path("results/base/tables.md").read_text()


def test_a_preview_has_the_weights_of_the_whole():
    scale = {"echo": {"g": [0.1, 0.9], "h": [0.1, 0.7], "flat": [0.1, 0.25]}}
    run(weighted_base(weights="span", scale=scale, quick=["g", "flat"]))
    command(f"{RANK} --quick")
    assert ("good", 80) in [row[1:] for row in scores("results/rank-mine-quick")]


def test_a_graph_added_to_a_fixed_scale_moves_no_score_and_is_not_called_hopeless():
    run(write_base(scale={"echo": {"g": [0.11, 0.91], "h": [0.11, 0.91]}}), datasets=["g", "h"])
    added = {"name": "e", "datasets": [graph("new", size=13)]}
    run({"name": "more", "extends": "base.yaml", "experiments": [added]}, datasets=["new"])
    assert scores("results/more") == scores("results/base") != []
    text = Path("results/more/tables.md").read_text()
    assert "Left out, since version 1 has no scale there: echo on new." in text


def test_namesakes_in_an_extension_move_no_baseline():
    scale = {"echo": {"g": [0.11, 0.91], "h": [0.11, 0.91]}}
    suite = yaml.safe_load(write_base(scale=scale).read_text())
    methods = [told("chance", 0.8), told("good", 0.2), told("idle", 0.5, name="idle")]
    others = {"methods": methods, "tasks": ["echo"]}
    suite["experiments"].insert(0, {"name": "first", "datasets": [graph("other")], **others})
    run(saved("base.yaml", yaml.safe_dump(suite)))
    added = [
        {"name": "first", "datasets": [graph()]},
        {"name": "last", "datasets": [graph()], **others, "methods": [told("idle", 0.5)]},
        {
            "name": "e",
            "datasets": [graph(size=13)],
            "methods": [told("good", 0.2), {"name": "told", "label": "idle"}],
            "tasks": [{"name": "clustering", "label": "echo", "repeats": 1}],
        },
    ]
    results = run({"name": "more", "extends": "base.yaml", "experiments": added})
    assert (results.reused, results.failed) == (36, 0)
    expected = {"good": 100, "idle": 37.5, "chance": 0}
    expected |= {"idle (scores=(0.5,))": 48.75, "good (scores=(0.2,))": 11.25}
    rows = {row["method"]: row for row in table("results/more/ranking.csv")}
    found = {method: float(row["score"]) for method, row in rows.items()}
    assert found == pytest.approx(expected, abs=1e-3)
    assert rows["idle"]["role"] == "control"


def test_an_extension_may_give_one_graph_more_seeds(base):
    longer = {"name": "e", "seeds": 5, "most_seeds": {"h": 3, "flat": 3}}
    results = run({"name": "more", "extends": "base.yaml", "experiments": [longer]})
    assert (results.reused, results.fits) == (27, 3 * 2)
    assert results.frame().groupby("dataset").seed.max().to_dict() == {"g": 4, "h": 2, "flat": 2}
    assert {row["seeds"] for row in table("results/more/ranking.csv")} == {"3"}


def test_an_extension_fits_only_what_it_adds_and_moves_no_other_score(base):
    suite = {"name": "more", "extends": "base.yaml", "methods": [told("new", 0.99)]}
    assert (run(suite).fits, run(suite).fits) == (9, 0)
    assert scores("results/more")[:2] == [("1", "new", 110), ("2", "good", 100)]
    assert not benchkit.load_results("results/more").frame().stale.any()
    assert benchkit.compare("results/base", "results/more").passed
    shared = list(Path("results/base").glob("parts/*/*"))
    assert shared
    assert all(p.read_bytes() == Path("results/more", *p.parts[2:]).read_bytes() for p in shared)


def test_an_extension_adds_to_one_experiment_from_its_own_folder(base):
    shutil.move("results/base", "kept")
    Path("sub").mkdir()
    added = {"name": "e", "datasets": [graph("new", size=13)]}
    own = {"name": "f", "datasets": [graph("other")], "methods": [told("x", 1)], "tasks": ["echo"]}
    suite = {
        "extends": {"suite": "../base.yaml", "results": "../kept"},
        "experiments": [added, own],
    }
    results = run(saved("sub/more.yaml", yaml.safe_dump(suite)))
    assert (results.reused, len(results.summary())) == (27, 4 * 3 + 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("extends: more.yaml", "more.yaml:1: more.yaml would extend itself"),
        ("extends: nowhere.yaml", "more.yaml:1: there is no file nowhere.yaml"),
        ("extends: {suite: base.yaml, results: none}", "more.yaml:1: none is no results folder"),
        (
            "extends: base.yaml\nexperiments: [{name: e, split_seed: 9}]",
            "more.yaml:2: .* whose split",
        ),
        ("extends: base.yaml\nexperiments: [{name: f}]", "more.yaml:2: an experiment needs"),
        ("extends: base.yaml\nmethods: [nope]", "more.yaml:2: unknown method"),
        ("methods: [dgi]", "more.yaml:1: methods belong in an experiment"),
    ],
)
def test_a_bad_extension_is_refused_with_its_line(text, cause):
    write_base()
    with pytest.raises(benchkit.InputError, match=cause):
        run(saved("more.yaml", text), dry_run=True)


def test_rank_gives_a_place_from_shipped_rows_and_resumes(base):
    pack(Path("results/base"), Path("base.results.zip"))
    shutil.rmtree("results")
    said = " ".join(command(RANK).split())
    assert "9 new from 18 fits" in said  # two trials at three seeds, on three graphs
    assert "good 0 0 2 idle (control) 1 0 1 chance 2 0 0" in said
    assert "beats it in: echo on h: 0.610, against idle 0.710" in said
    assert said.endswith(
        "mine is number 2 of 4, with a score of 62.5 [59.4, 65.6]. "
        "With other graphs or seeds it could be number 2 to 3: it cannot be told from idle."
    )
    assert scores("results/rank-mine")[1] == ("2", "mine", 62.5)
    assert "0 new from 0 fits" in command(RANK)
    assert "number 1 of 4, with a score of 105.0" in command(f"{RANK} --quick --set score=0.94")
    assert {row["dataset"] for row in table("results/rank-mine-quick/results.csv")} == {"g"}


@pytest.mark.parametrize("terms", [{}, {"scale": {"echo": {"g": [0.11, 0.91], "h": [0.11, 0.91]}}}])
def test_rank_fills_the_table_of_a_graph_that_adds_nothing_to_the_score(terms):
    run(write_base(**terms))
    said = " ".join(command(RANK).split())
    rows = table("results/rank-mine/results.csv")
    own = [row for row in rows if row["method"] == "mine" and row["metric"] == "score"]
    on_flat = [float(row["value"]) for row in own if row["dataset"] == "flat"]
    assert on_flat == pytest.approx([0.6, 0.61, 0.62])
    assert "there: echo on flat." in said
    assert "with a score of 62.5 " in said


def test_rank_places_on_no_seed_that_every_baseline_lacks_somewhere():
    run(suite := write_base(), seeds=2)
    command(f"run {suite} --jobs 1 --device cpu --dataset g --keep-valid")
    command(f"{RANK} --set score=0.6")
    assert {row["seeds"] for row in table("results/rank-mine/ranking.csv")} == {"2"}
    on_g, on_h = 100 * (0.605 - 0.11) / 0.8, 100 * (0.605 - 0.105) / 0.8
    assert scores("results/rank-mine")[1] == ("2", "mine", round((on_g + on_h) / 2, 1))
    command(f"{RANK} --set score=0.6 --quick")
    assert {row["seeds"] for row in table("results/rank-mine-quick/ranking.csv")} == {"3"}


def test_a_seed_waits_for_the_last_baseline():
    run(suite := write_base(), seeds=2)
    before = table("results/base/ranking.csv")
    command(f"run {suite} --jobs 1 --device cpu --method idle --keep-valid")
    assert scores("results/base")[1] == ("2", "idle", round(float(before[1]["score"]), 1))
    command(f"{RANK} --set score=0.6")
    assert {row["seeds"] for row in table("results/rank-mine/ranking.csv")} == {"2"}


def test_rank_calls_no_tie_with_a_reference_that_has_one_seed():
    methods = ["random", "spectral", "label-propagation"]
    experiment = {"name": "e", "datasets": ["sbm"], "methods": methods, "tasks": ["classification"]}
    suite = {"seeds": 3, "leaderboard": {"version": 1, "chance": "random"}}
    saved("base.yaml", yaml.safe_dump(suite | {"experiments": [experiment]}))
    saved("mine.py", MINE)
    command("run base.yaml --jobs 1 --method random --method spectral")
    command("run base.yaml --jobs 1 --method label-propagation --seeds 1 --keep-valid")
    said = " ".join(command(RANK).split())
    assert "against wins ties losses untested" in said
    assert "spectral 0 0 1 0" in said
    assert "label-propagation (supervised) 0 0 0 1" in said


def test_rank_says_where_the_terms_are_not_equal_and_fails_without_a_place(base):
    saved(
        "mine.py", MINE.replace('search = {"score": [0.3, 0.6]}', "").replace("+ con", "/ 0 + con")
    )
    said = command(f"{RANK} --quick --set dim=9", 1)
    for words in ["gets 1 trial a seed", "declares no `search`", "`dim` of 9", "has no place"]:
        assert words in said


@pytest.mark.parametrize(("option", "score"), [("", 0.1), ("--set score=0.5", 0.5)])
def test_a_leaderboard_may_take_a_newcomers_defaults_in_place_of_its_search(option, score):
    run(write_base(own_search=False, select={"dim": [1, 2]}), datasets=["g"])
    said = remarks(f"{RANK} --quick {option}")
    assert "gets 2 trials a seed" in said
    assert "takes its defaults" in said
    rows = benchkit.load_results("results/rank-mine-quick").frame()
    ours = rows.query("method == 'mine' and metric == 'score'")
    assert sorted(ours.value) == pytest.approx([score, score + 0.01, score + 0.02])


def test_rank_warns_of_longer_training_than_the_baselines():
    run(write_base(epochs=300))
    saved("mine.py", MINE.replace("dim: int = 2", "dim: int = 2\n    epochs: int = 300"))
    within, beyond = (remarks(f"{RANK} --quick --set epochs={epochs}") for epochs in (300, 301))
    assert "trials a seed" in within
    assert "warning" not in within
    assert "up to 301 epochs" in beyond


@pytest.mark.parametrize(
    ("own", "option", "tried", "words"),
    [
        ([20, 600, 900], "", {20, 300}, "stops at 300 epochs, as the baselines do"),
        ([20, 300, 600], "", {20, 300}, "add --set epochs=600"),
        ([20, 600], "--set epochs=600", {600}, "warning: mine trains for up to 600 epochs"),
        ([20, 200], "", {20, 200}, "a seed"),
    ],
)
def test_rank_ends_a_search_where_the_baselines_stop(own, option, tried, words):
    run(write_base(epochs=300))
    trained = MINE.replace("dim: int = 2", "dim: int = 2\n    epochs: int = 1")
    saved("mine.py", trained.replace('"score": [0.3, 0.6]', f'"epochs": {own}'))
    assert words in " ".join(remarks(f"{RANK} --quick {option}").split())
    results = benchkit.load_results("results/rank-mine-quick")
    rows = (results.trials() if len(tried) > 1 else results.frame()).query("method == 'mine'")
    assert {json.loads(params)["epochs"] for params in rows.params} == tried


@pytest.mark.parametrize(
    ("column", "cause"), [("split", "splits g otherwise"), ("data", "g is not the data")]
)
def test_rank_stops_if_the_splits_or_the_data_are_not_the_baselines(base, column, cause):
    hashed, path = table("results/base/results.csv")[0][column], Path("results/base/run.json")
    path.write_text(path.read_text().replace(hashed, "0" * 16))
    edit_rows(path.parent, lambda row: row.update({column: row[column].replace(hashed, "0" * 16)}))
    assert cause in command(RANK, 2)


def replace_score(folder, metric, old, new):
    def change(row):
        if row["metric"] == metric and row["method"] == "mine":
            row["value"] = row["value"].replace(old, new)

    before = table(f"{folder}/results.csv")
    edit_rows(folder, change)
    assert table(f"{folder}/results.csv") != before


def test_a_submitted_row_is_checked_by_fitting_some_of_it_again(base):
    command(f"{RANK} --quick --out sent")
    check = f"{RANK} --quick --verify sent"
    assert command(check).count("agrees") == 3
    assert "3 of 9 results are there" in command(f"{RANK} --verify sent", 1)
    replace_score("sent", "loss", "0.3", "0.2")  # not what is ranked
    assert command(check).count("agrees") == 3
    replace_score("sent", "score", "0.61", "0.91")
    assert "differs: echo on g, seed 1: score 0.910, here 0.610\n" in command(check, 1)


def test_a_row_of_another_version_is_refused_as_that_and_can_be_ranked_again(base):
    command(f"{RANK} --quick --out sent")
    write_base(version=2)
    said = " ".join(command(f"{RANK} --quick --verify sent", 2).split())
    assert "sent was ranked on version 1 of the leaderboard, and this is version 2" in said
    assert "Version 2. Seeds that count: 3." in command(f"{RANK} --quick --out sent")
    assert command(f"{RANK} --quick --verify sent").count("agrees") == 3


def test_rows_of_another_device_are_checked_against_the_spread_of_seeds(base):
    command(f"{RANK} --quick --out sent")
    check = f"{RANK} --quick --verify sent"
    replace_score("sent", "score", "0.61", "0.65")
    assert "differs" in command(check, 1)
    as_if_on_a_gpu("sent")
    assert "the mean of 3 seeds is 0.623, here 0.610" in command(check)
    replace_score("sent", "score", "0.65", "0.99")
    assert "the mean of 3 seeds is 0.737, here 0.610" in command(check, 1)


def test_a_check_says_by_how_much_validation_chose_other_settings(base):
    command(f"{RANK} --quick --out sent")
    edit_rows("sent", lambda row: row.update(params=row["params"].replace(":0.6", ":0.3")))
    replace_score("sent", "score", "0.61", "0.31")
    said = command(f"{RANK} --quick --verify sent", 1)
    assert "here 0.610. Validation chose other settings here, by a margin of 0.3000" in said
    assert said.count("margin") == 1


def test_trials_alone_search_what_the_method_declares():
    saved("told.py", PLUGINS), saved("mine.py", MINE)
    methods = [
        {"name": "mine", "trials": 2},
        {"name": "mine", "label": "set", "trials": 2, "score": 0},
    ]
    experiment = {"name": "e", "datasets": [graph()], "methods": methods, "tasks": ["echo"]}
    frame = run({"plugins": ["told.py", "mine.py"], "experiments": [experiment]}).frame()
    frame = frame.query("metric == 'score'")
    assert frame.value.tolist() == pytest.approx([0.6, 0])
    assert (frame.search_seconds > frame.fit_seconds).tolist() == [True, False]


def test_a_newcomer_is_marked_and_a_quick_run_is_called_a_preview():
    run(write_base(scale={"echo": {"g": [0.1, 0.9], "h": [0.1, 0.9]}}))
    command(f"{RANK} --quick")
    text = Path("results/rank-mine-quick/tables.md").read_text()
    assert "### Version 1: a preview, on 1 of its 2 graphs" in text
    assert "- New: mine is number 2 of 4." in text
    assert "| mine [new] |" in text
    assert "good [new]" not in text
    assert "preview" not in Path("results/base/tables.md").read_text()


def test_an_extension_may_name_a_dataset_that_its_base_has():
    write_base()
    more = {"extends": "base.yaml", "experiments": [{"name": "e", "datasets": [graph()]}]}
    suite = load_suite(saved("more.yaml", yaml.safe_dump(more)), Registry())
    assert [cell.dataset.label for cell in suite.experiments[0].cells].count("g") == 3
