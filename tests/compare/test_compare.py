import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import benchkit
from benchkit._results.columns import RESULT_COLUMNS
from benchkit._results.records import Record
from benchkit._results.statistics import holm, paired_p
from benchkit._results.store import Store

from ..helpers import command

STEADY = np.array([0.80, 0.70, 0.90, 0.75, 0.85, 0.78])
JITTER = np.array([1, -1, 2, -2, 0, 0]) / 1000


def folder(name, cells, cpu="one", seeds=None, **columns):
    """`cells` has each method's score, or its status, for each seed."""
    store = Store(Path(name))
    asked = {"name": "e", "seeds": seeds or max(map(len, cells.values())), "datasets": []}
    run = {"id": name, "hardware": {"cpu": cpu}, "device": "cpu", "threads": 1, "datasets": {}}
    run["suite"] = {"experiments": [asked]}
    for method, values in cells.items():
        for seed, value in enumerate(values):
            row = dict.fromkeys(RESULT_COLUMNS, "") | {
                "experiment": "e", "dataset": "d", "task": "t", "method": method, "cell": method,
                "seed": str(seed), "split": f"s{seed}", "metric": "auc", "better": "max",
                "data": "x", "protocol": "y", "run": name, "fit_seconds": "10",
            }  # fmt: skip
            scored = {"status": "ok", "value": str(value)}
            row |= {"status": value, "reason": "why"} if isinstance(value, str) else scored
            store.put(Record([row | columns]), run)
    store.save()


def test_a_drop_must_be_both_large_and_supported():
    noise = np.array([-0.15, 0.1, -0.1, 0.1, -0.12, 0.05])
    changes = {"large": JITTER - 0.03, "small": JITTER - 0.008, "noisy": noise, "gain": 0.05}
    folder("a", dict.fromkeys(changes, STEADY))
    folder("b", {name: STEADY + change for name, change in changes.items()})
    said = command("compare a b", 1)
    assert "| regression | e | large on d, t | auc | 0.7967 | 0.7667 | 6 |" in said
    assert "| unsupported drop | e | noisy on d" in said
    assert "| better | e | gain on d" in said
    assert "small" not in said
    command("compare a b --method small --method noisy --method gain")
    command("compare a b --tolerance AUC=4%")
    assert "small on d" in command("compare a b --tolerance auc=0.005", 1)


@pytest.mark.parametrize(("seeds", "fallen"), [(5, 1), (5, 2), (5, 4), (15, 3)])
@pytest.mark.parametrize("better", ["max", "min"])
def test_a_collapse_of_some_seeds_fails(seeds, fallen, better):
    base, new = np.random.default_rng(0).normal(0.9, 0.01, (2, seeds))
    new[:fallen] = 0.1
    for name, scores in {"a": base, "b": new}.items():
        others = {f"other {i}": base + (name == "b") * np.resize(JITTER, seeds) for i in range(5)}
        folder(name, others | {"m": scores if better == "max" else 1 - scores}, better=better)
    assert re.search(f"{fallen} of {seeds} seeds worse|regression", command("compare a b", 1))
    command("compare b a")


def test_a_collapse_shows_through_splits_that_vary_but_not_through_chance():
    folder("a", {"varied": STEADY, "erratic": [0.9, 0.1, 0.9, 0.9, 0.1, 0.9]})
    fallen = STEADY + JITTER - np.eye(6)[0] * 0.3
    folder("b", {"varied": fallen, "erratic": [0.1, 0.9, 0.9, 0.9, 0.1, 0.9]})
    assert "| collapse | e | varied on d" in command("compare a b", 1)
    command("compare a b --method erratic")


def test_a_floor_holds_for_every_seed_whatever_the_base():
    folder("a", {"m": STEADY})
    command("compare a a --floor auc=0.7")
    assert "seed 1 has 0.7, which is worse than 0.71" in command("compare a a --floor AUC=71%", 1)
    folder("errors", {"m": STEADY}, better="min")
    assert not benchkit.compare("errors", "errors", floors={"auc": 0.89}).passed
    assert benchkit.compare("errors", "errors", floors={"auc": 0.9}).passed
    folder("controls", {"m": STEADY}, role="control")
    assert "unknown metric" in command("compare controls controls --floor auc=0.8", 2)
    command("compare controls controls --floor auc=0.8 --method m", 1)


def test_a_metric_where_less_is_better():
    folder("a", {"m": STEADY}, better="min")
    folder("b", {"m": STEADY - 0.1}, better="min")
    assert benchkit.compare("a", "b").passed
    assert not benchkit.compare("b", "a").passed


def test_with_too_few_seeds_it_says_so_and_goes_by_the_tolerance():
    folder("a", {"m": STEADY})
    folder("b", {"m": STEADY[:2] + np.array([-0.1, 0.05])})
    assert "too few seeds for a test" in command("compare a b", 1)
    assert "too few seeds for a test" in command("compare a b --tolerance auc=0.03")


@pytest.mark.parametrize(
    ("cells", "options", "verdict"),
    [
        ({"m": [0.8, "timeout"]}, {}, "new failure"),
        ({"m": [0.8, 0.8], "another": ["error"] * 2}, {}, "new failure"),
        ({"another": [0.8, 0.8]}, {}, "missing"),
        ({"m": [0.8]}, {"seeds": 2}, "missing"),
        ({"m": ["skipped"] * 2}, {}, "missing"),
        ({"m": [0.8, 0.8]}, {"metric": "ap"}, "missing"),
        ({"m": [0.8, 0.8]}, {"stale": "True"}, "stale"),
        ({"m": [0.9, 0.9]}, {"data": "other"}, "incomparable"),
        ({"m": [0.9, 0.9]}, {"protocol": "other"}, "incomparable"),
        ({"m": [0.9, 0.9]}, {"split": "other"}, "incomparable"),
    ],
)
def test_what_else_fails(cells, options, verdict):
    folder("a", {"m": [0.8, 0.8]})
    folder("b", cells, **options)
    assert "### Failures\n\n| verdict" in (said := command("compare a b", 1))
    assert f"\n| {verdict} | e |" in said


def test_old_failures_new_cells_and_cells_not_asked_for_pass():
    folder("a", {"broken": ["error"], "mended": ["oom"], "left-out": [0.8]})
    folder("b", {"broken": ["error"], "mended": [0.8], "added": [0.1]})
    said = command("compare a b --method broken --method mended --method added")
    assert "still failing: 1, fixed: 1, new: 1." in said


def test_time_warns_unless_asked_and_only_on_like_hardware():
    folder("a", {"m": STEADY})
    folder("slow", {"m": STEADY}, fit_seconds="20")
    folder("elsewhere", {"m": STEADY}, fit_seconds="20", cpu="another")
    assert "| costlier | e | m on d, t | fit_seconds | 10 | 20 |" in command("compare a slow")
    assert "up 100%, over 50%" in command("compare a slow --tolerance fit_seconds=0.5", 1)
    said = command("compare a elsewhere --tolerance fit_seconds=0.5")
    assert "not compared" in said
    assert "costlier" not in said


def test_markdown_and_junit_keep_labels_as_text():
    label = "<b>x|y & \x07"
    folder("a", {label: STEADY, "fine": STEADY})
    folder("b", {label: STEADY - 0.1, "fine": STEADY})
    said = command("compare a b --markdown pr.md --junit out/j.xml", 1)
    assert Path("pr.md").read_text() == said
    assert r"&lt;b&gt;x\|y &amp;" in said
    suite = ElementTree.parse("out/j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite.find("testcase[failure]").get("name").startswith("<b>x|y & ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a nowhere", "nowhere is no results folder"),
        ("a a --method n", "unknown method 'n'"),
        ("a a --tolerance acu=0.1", "Did you mean 'auc'"),
        ("a a --tolerance 0.1", "takes METRIC=DROP"),
        ("a a --tolerance auc=nan", "a number from 0 up"),
    ],
)
def test_bad_input(arguments, message):
    folder("a", {"m": STEADY})
    assert message in command(f"compare {arguments}", 2)


def test_the_test_is_scipys():
    rng = np.random.default_rng(0)
    samples = [rng.normal(0.5, 1, n) for n in (5, 9, 5, 2)]
    wanted = [stats.ttest_1samp(x, 0, alternative="greater").pvalue for x in samples]
    assert paired_p(samples) == pytest.approx(wanted)
    assert paired_p([[0.1] * 3]) == [0]


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])
