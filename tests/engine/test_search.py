"""Random search, and freezing its choice."""

import csv
import json
from pathlib import Path

import pytest

import benchkit
from benchkit import InputError
from benchkit._registry import Registry
from benchkit._suite.load import load_suite

from ..helpers import saved

GRAPH = "{name: sbm, communities: 3, size: 40, degree: 10, features: 4}"


def suite(method, extra="", tasks="link-prediction"):
    return saved(
        "s.yaml",
        f"seeds: 3\nexperiments:\n- name: e\n  datasets: [{GRAPH}]\n  tasks: [{tasks}]\n"
        f"  methods: [{method}]\n  {extra}",
    )


def candidates(select, trials):
    path = suite(f"{{name: dmc, select: {{{select}}}, trials: {trials}}}")
    return load_suite(path, Registry()).experiments[0].cells[0].method.candidates


def test_trials_spread_over_the_range_and_more_only_add_to_them():
    few, many = (candidates("lr: {log: [1e-4, 1]}, dim: {uniform: [2, 9]}", n) for n in (4, 60))
    assert (few, len(set(many))) == (many[:4], 60)
    assert few == candidates("dim: {uniform: [2, 9]}, lr: {log: [1e-4, 1]}", 4)
    assert {m.dim for m in many} == set(range(2, 10))
    assert all(1e-4 <= m.lr <= 1 for m in many)
    assert sum(m.lr < 0.01 for m in many) == pytest.approx(30, abs=3)


def test_every_trial_gets_every_checkpoint():
    found = candidates("lr: [1, 2, 3, 4, 5], epochs: [1, 2, 3]", 2)
    assert (len(set(found)), len({m.lr for m in found})) == (6, 2)


def test_a_small_space_is_tried_once_and_whole():
    assert [m.lr for m in candidates("lr: [1, 2]", 5)] == [1, 2]
    assert sorted(m.dim for m in candidates("dim: {uniform: [1, 3]}", 9)) == [1, 2, 3]


def test_a_narrow_range_still_has_distinct_points():
    assert len(candidates("lr: {uniform: [0.99990, 0.99999]}", 8)) == 8


@pytest.mark.parametrize(
    ("method", "extra", "message"),
    [
        ("{name: dmc, select: {lr: {log: [1, 2]}}}", "", ":6: the range of lr needs trials"),
        ("{name: dmc, trials: 2}", "", ":6: trials needs select"),
        ("{name: dmc, trials: 2, select: {lr: {log: [2, 1]}}}", "", "from low to high"),
        ("{name: gic, trials: 2, select: {alpha: {log: [0, 1]}}}", "", "above 0"),
        ("{name: dmc, trials: 2, select: {lr: {uniform: [1]}}}", "", "a range is"),
        ("{name: dmc, trials: 2, select: {encoder: {log: [gcn, lookup]}}}", "", "of numbers"),
        ("{name: dmc, trials: 1e9, select: {lr: {log: [1, 2]}}}", "", "trials|the limit is"),
        ("{name: dmc, trials: 2000000, select: {lr: {log: [1, 2]}}}", "", "the limit is"),
        ("dmc", "search_seed: 2", ":7: search_seed must be none of the 3 reported seeds"),
    ],
)
def test_bad_searches(method, extra, message):
    with pytest.raises(InputError, match=message):
        load_suite(suite(method, extra), Registry())


def test_a_search_runs_once_at_its_own_seed_and_is_frozen():
    method = "{name: spectral, trials: 4, select: {dim: {uniform: [1, 12]}}}"
    options = {"methods": ["spectral"], "jobs": 2, "quiet": True}
    tasks = "link-prediction, {name: clustering, select_by: link-prediction}"
    frozen = benchkit.run(suite(method, "search_seed: 3", tasks), out="a", cache=False, **options)
    assert frozen.fits == 4 + 3 * 2
    (params,) = set(frozen.frame().params)

    # The same trials as an ordinary search makes at that seed, and the same scores as a fixed fit.
    benchkit.run(suite(method), out="b", seeds=4, **options)
    ours, theirs = (
        {
            row["params"]: float(row["validation"])
            for row in csv.DictReader(Path(folder, "trials.csv").read_text().splitlines())
            if row["seed"] == seed
        }
        for folder, seed in [("a", "0"), ("b", "3")]
    )
    assert ours == theirs
    assert params == max(ours, key=ours.get)
    fixed = suite(f"{{name: spectral, dim: {json.loads(params)['dim']}}}", tasks=tasks)
    again = benchkit.run(fixed, out="c", **options)
    assert (again.fits, list(again.frame().value)) == (0, list(frozen.frame().value))
