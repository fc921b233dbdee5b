"""Random search, and freezing its choice."""

import json
import math

import pytest

import benchkit
from benchkit import InputError
from benchkit._plugins.registry import Registry
from benchkit._plugins.usage.snapshot import Snapshot
from benchkit._results.store import Store
from benchkit._reuse.keys import Keys
from benchkit._reuse.validity import Validity
from benchkit._suite.load import load_suite

from ..helpers import saved

GRAPH = "{name: sbm, communities: 3, size: 40, degree: 10, features: 4}"


def suite(method, tasks="link-prediction"):
    return saved(
        "s.yaml",
        f"seeds: 3\nexperiments:\n- name: e\n  datasets: [{GRAPH}]\n  tasks: [{tasks}]\n"
        f"  methods: [{method}]\n",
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


def test_each_seed_draws_its_own_trials_and_methods_share_an_axis():
    rate = "lr: {log: [1e-4, 1]}"
    methods = (
        f"{{name: dmc, trials: 4, select: {{{rate}}}}}, "
        f"{{name: gic, trials: 4, select: {{alpha: {{uniform: [0, 1]}}, beta: [1, 9], {rate}}}}}"
    )
    rates = {
        (cell.method.label, seed): [method.lr for method in cell.method.candidates]
        for cell, seed in load_suite(suite(methods), Registry()).seeded_cells()
    }
    assert len({lr for seed in range(3) for lr in rates["dmc", seed]}) == 12
    for seed in range(3):
        assert rates["dmc", seed] == rates["gic", seed]
        assert sorted(math.floor(math.log10(lr)) for lr in rates["dmc", seed]) == [-4, -3, -2, -1]


@pytest.mark.runs
def test_a_seeds_rows_stay_valid_for_its_own_trials_alone():
    method = "{name: spectral, dim: 2, trials: 2, select: {tau: {log: [0.1, %s]}}}"
    options = {"methods": ["spectral"], "jobs": 1, "quiet": True}
    first = benchkit.run(suite(method % 10), **options)
    assert (first.fits, first.frame().params.nunique()) == (6, 3)
    assert first.vectors("spectral", seed=2).shape == (120, 2)
    store = Store(first.directory)
    for record in store.records.values():  # as after a release that adds a parameter
        record.results[0]["recipe"] = "another"
    for high, stale in ((10, False), (20, True)):
        whole = load_suite(suite(method % high), Registry())
        Validity(store, whole, Keys(Snapshot()), {}).review()
        assert [record.stale for record in store.records.values()] == [stale] * 3


def test_every_trial_gets_every_checkpoint():
    found = candidates("lr: [1, 2, 3, 4, 5], epochs: [1, 2, 3]", 2)
    assert (len(set(found)), len({m.lr for m in found})) == (6, 2)


def test_a_small_space_is_tried_once_and_whole():
    assert [m.lr for m in candidates("lr: [1, 2]", 5)] == [1, 2]
    assert sorted(m.dim for m in candidates("dim: {uniform: [1, 3]}", 9)) == [1, 2, 3]


def test_a_narrow_range_still_has_distinct_points():
    assert len(candidates("lr: {uniform: [0.99990, 0.99999]}", 8)) == 8


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("{name: dmc, select: {lr: {log: [1, 2]}}}", ":6: the range of lr needs trials"),
        ("{name: random, trials: 2}", ":6: trials needs select"),
        ("{name: dmc, trials: 2, select: {lr: {log: [2, 1]}}}", "from low to high"),
        ("{name: gic, trials: 2, select: {alpha: {log: [0, 1]}}}", "above 0"),
        ("{name: dmc, trials: 2, select: {lr: {uniform: [1]}}}", "a range is"),
        ("{name: dmc, trials: 2, select: {encoder: {log: [gcn, lookup]}}}", "of numbers"),
        ("{name: dmc, trials: 1e9, select: {lr: {log: [1, 2]}}}", "trials|the limit is"),
        ("{name: dmc, trials: 2000000, select: {lr: {log: [1, 2]}}}", "the limit is"),
    ],
)
def test_bad_searches(method, message):
    with pytest.raises(InputError, match=message):
        load_suite(suite(method), Registry())


@pytest.mark.runs
def test_a_search_chooses_by_validation_and_scores_as_a_fixed_fit_does():
    method = "{name: spectral, trials: 4, select: {dim: {uniform: [1, 12]}}}"
    options = {"methods": ["spectral"], "jobs": 2, "quiet": True, "seeds": 1}
    tasks = "link-prediction, {name: clustering, select_by: link-prediction}"
    searched = benchkit.run(suite(method, tasks=tasks), out="a", **options)
    (params,) = set(searched.frame().params)
    trials = searched.trials()
    assert params == trials.params[trials.validation.idxmax()]

    fixed = suite(f"{{name: spectral, dim: {json.loads(params)['dim']}}}", tasks=tasks)
    again = benchkit.run(fixed, out="c", **options)
    assert (again.fits, list(again.frame().value)) == (0, list(searched.frame().value))
