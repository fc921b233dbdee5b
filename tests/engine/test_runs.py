"""Whole runs, with real worker processes."""

import json
import shutil
import uuid
from pathlib import Path

import pandas as pd
import pytest

from benchkit._workers.pool import most_workers

from .runs import SMALL, numbers, rows, run, write_suite

pytestmark = pytest.mark.runs


def test_a_run_writes_its_files_and_a_second_refits_nothing():
    write_suite(["sketch", "random"], ["classification", "clustering", "link-prediction"], seeds=2)
    first = run()
    assert (first.fits, first.reused, first.failed) == (8, 0, 0)  # two tasks share each fit
    frame = pd.read_csv("results/s/results.csv")
    means = frame[frame.metric == "nmi"].groupby("method").value.mean()
    assert means["sketch"] > 0.1 > means["random"]
    assert (frame.groupby(["task", "seed"]).split.nunique() == 1).all(), "comparisons are paired"
    splits = first.splits().groupby(["cell", "seed", "metric"]).value.mean()
    assert list(splits) == pytest.approx(
        list(frame.groupby(["cell", "seed", "metric"]).value.mean())
    )
    summary = pd.read_csv("results/s/summary.csv").query("metric == 'nmi' and method == 'sketch'")
    assert summary["mean"].item() == pytest.approx(means["sketch"])
    unbolded = Path("results/s/tables.md").read_text().replace("**", "")
    assert f"| sketch | {means['sketch']:.3f} ± " in unbolded
    manifest = json.loads(Path("results/s/run.json").read_text())
    assert (manifest["format_version"], manifest["runs"][0]["id"]) == (4, frame.run[0])

    def files():
        return {path: path.read_bytes() for path in Path("results/s").rglob("*.*")}

    before = files()
    elsewhere = run(out="elsewhere")
    assert (elsewhere.fits, elsewhere.reused) == (0, 0)
    assert elsewhere.frame().value.equals(first.frame().value)
    shutil.rmtree("cache")
    again = run()
    assert (again.fits, again.reused) == (0, 20)
    assert files() == before
    assert run(cache=False).fits == 8


@pytest.mark.parametrize("drawn", ["012345678901", "1234e5678901"])
def test_a_runs_id_is_never_read_as_a_number(drawn, monkeypatch):
    monkeypatch.setattr("benchkit._engine.provenance.uuid4", lambda: uuid.UUID(drawn + "0" * 20))
    write_suite(["random"])
    run()
    (stored,) = json.loads(Path("results/s/run.json").read_text())["runs"]
    assert set(pd.read_csv("results/s/results.csv").run) == {stored["id"]}


def test_a_new_task_uses_the_cached_fit_unless_that_is_damaged():
    write_suite(["sketch"])
    assert run().fits == 1
    write_suite(["sketch"], ["classification", "clustering"])
    assert run().fits == 0
    for path in Path("cache").rglob("*.*"):
        path.write_bytes(path.read_bytes()[:20])
    assert run(out="elsewhere").fits == 1


def test_a_failure_is_a_row_and_is_never_reused():
    reasons = {
        "raise": "RuntimeError: on purpose",
        "exit": "SystemExit",
        "crash": "the worker process failed",
        "write": "read-only",
        "memory": "too much",
        "rows": "returned shape (119, 2), not (120, 2)",
        "width": "returned shape (120, 3), not (120, 2)",
        "none": "returned NoneType",
        "nan": "NaN or infinite values for 120 nodes",
    }
    write_suite([*({"name": "faulty", "label": f, "fault": f} for f in reasons), "sketch"])
    results = run()
    found = rows(results)
    assert (results.failed, found.status["sketch"]) == (len(reasons), "ok")
    for fault, reason in reasons.items():
        assert found.status[fault] == ("oom" if fault == "memory" else "error")
        assert reason in found.reason[fault]
        assert pd.isna(found.value[fault])
    Path("mended").touch()
    assert rows(run(methods=["raise"])).status["raise"] == "ok"


def test_selection_goes_by_validation_within_each_split():
    tasks = ["contrary", {"name": "clustering", "select_by": "contrary"}]
    write_suite([{"name": "spy", "select": {"value": [1, 2, 9]}}], tasks)
    results = run()
    assert rows(results, "error").loc["spy", ["value", "validation"]].tolist() == [10, 0]
    assert json.loads(rows(results, "nmi").params["spy"]) == {"value": 2}
    trials = results.trials().query("task == 'contrary'").sort_values("params")
    assert trials.times_chosen.tolist() == [1, 2, 0]
    assert trials.validation.tolist() == pytest.approx([2 / 3, 1 / 3, 22 / 3])


def test_choosing_the_epochs_costs_one_fit():
    dgi = {"name": "dgi", "dim": 4, "lr": 0.05}
    write_suite([dgi | {"select": {"epochs": [3, 10, 30]}}], ["link-prediction"])
    results = run()
    assert results.fits == 1
    trials = results.trials()
    assert trials.validation.nunique() == 3
    write_suite([dgi | {"epochs": 10}], ["link-prediction"])
    alone = rows(run(out="alone", cache=False), "auc")
    assert alone.validation["dgi"] == pytest.approx(trials.validation[1], abs=1e-12)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_method_gets_the_training_graph_and_its_threads(threads):
    Path("length").write_text("100")
    tasks = ["link-prediction", "classification"]
    write_suite(["spy"], tasks, ["ring"])
    results = run(threads=threads)
    assert json.loads(rows(results, "auc").log["spy"]) == {
        "edges": 85,
        "torch": threads,
        "numba": threads,
    }
    assert rows(results).loc["spy", ["status", "reason"]].tolist() == [
        "skipped",
        "the dataset has no labels",
    ]
    assert results.failed == 0
    assert most_workers(threads) * threads <= max(most_workers(1), threads)


def test_changes_mark_rows_stale_and_lose_no_number():
    Path("length").write_text("100")
    write_suite(["sketch", "random"], ["link-prediction"], ["ring"])
    old = rows(run(), "auc")

    with Path("toys.py").open("a") as file:
        file.write("EDITED = True\n")
    filtered = rows(run(methods=["random"]), "auc")
    assert filtered.value.equals(old.value)
    assert filtered.index[filtered.stale].tolist() == ["sketch"]
    assert "[stale] |" in Path("results/s/tables.md").read_text()
    assert run().fits == 1

    Path("length").write_text("120")
    changed = run()
    assert (changed.fits, changed.reused) == (2, 0)
    assert not changed.frame().stale.any()
    kept = pd.read_csv("results/s/superseded.csv").query("metric == 'auc' and method == 'random'")
    assert kept.value.item() == pytest.approx(old.value["random"])


def test_order_and_place_change_no_key(monkeypatch):
    other = SMALL | {"label": "other", "size": 30}
    write_suite(["sketch", "random"], datasets=[SMALL, other])
    run(out=Path("out").resolve())
    Path("moved").mkdir()
    monkeypatch.chdir("moved")
    write_suite(["random", {"name": "sketch", "dim": 16}], datasets=[other, SMALL])
    assert run(out="../out").reused == 6


def test_a_split_seed_leaves_only_the_training_to_vary():
    write_suite(["sketch"], seeds=2)
    free = rows(run())
    Path("s.yaml").write_text(
        Path("s.yaml").read_text().replace("name: e", "name: e\n  split_seed: 1")
    )
    fixed = rows(run())
    assert set(fixed.split) == {free.split["sketch"].iloc[1]}
    assert fixed.value["sketch"].nunique() == 2
    assert fixed.value["sketch"].iloc[1] == free.value["sketch"].iloc[1]


def test_shards_fill_the_cache_and_share_no_fit():
    methods = [{"name": "sketch", "sweep": {"dim": [2, 3, 4]}}]
    write_suite(methods, ["contrary", "touchy"], seeds=2)
    assert [run(shard=f"{i}/2").fits for i in (0, 1)] == [3, 3]
    assert run(shard="2/2").fits == 0, "shards may count from 0 or from 1"
    assert not Path("results").exists()
    assembled = run()
    assert (assembled.fits, len(assembled.frame())) == (0, 12)
    assert numbers(assembled) == numbers(run(out="whole", cache=False))
