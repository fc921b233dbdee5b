import numpy as np
import pytest
from scipy import stats

from benchkit._results.standings import leaders, rankings
from benchkit._results.statistics import critical_difference, holm, interval, paired_p
from benchkit._results.summary import Summary


def summary(values):
    rows = [{"seed": str(i), "status": "ok", "value": str(v)} for i, v in enumerate(values)]
    return Summary(rows, None, "")


def test_the_interval_and_the_test_are_scipys():
    x = np.random.default_rng(0).normal(0.3, 1, 7)
    test = stats.ttest_1samp(x, 0)
    assert interval(x) == pytest.approx(tuple(test.confidence_interval()))
    assert paired_p([x], "two-sided") == pytest.approx([test.pvalue])
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
    assert interval([0.5]) is None


@pytest.mark.parametrize("seeds", [2, 3, 10])
@pytest.mark.parametrize("skewed", [False, True])
def test_95_in_100_intervals_hold_the_true_mean(seeds, skewed):
    rng = np.random.default_rng(seeds)
    draws = rng.beta(18, 2, (5000, seeds)) if skewed else rng.normal(0.9, 0.01, (5000, seeds))
    covered = np.mean([low <= 0.9 <= high for low, high in map(interval, draws)])
    assert (0.92 if skewed else 0.94) < covered < 0.96


def test_a_method_as_good_as_any_is_rarely_denied_bold():
    rng, denied = np.random.default_rng(0), []
    for _ in range(600):
        scores = rng.normal(0.8, 0.03, 5) + rng.normal(0, 0.005, (8, 5))
        denied.append("0" not in leaders({str(i): summary(s) for i, s in enumerate(scores)}, "max"))
    assert np.mean(denied) < 0.05


def test_pairing_finds_a_small_lead_under_the_splits_noise():
    splits = np.array([0.6, 0.9, 0.7, 0.8, 0.5])
    jitter = np.array([1, -1, 0, 1, -1]) * 1e-3
    column = {"a": splits + 0.01, "b": splits + jitter, "c": splits + 0.009 + 20 * jitter}
    column = {name: summary(values) for name, values in column.items()}
    assert leaders(column, "max") == {"a", "c"}
    assert leaders(column, "min") == {"b", "c"}
    assert leaders({"a": summary([0.9]), "b": summary([0.1])}, "max") == set()


def test_ranks_compare_only_what_was_run_on_the_same_datasets():
    scores = {"x": {"a": 3, "b": 2, "c": 9}, "y": {"a": 3, "b": 3, "c": 9}, "z": {"a": 1, "b": 2}}
    columns = {d: {m: summary([v]) for m, v in column.items()} for d, column in scores.items()}
    wide, narrow = rankings(columns, "max")
    assert (wide.datasets, wide.ranks) == (("x", "y", "z"), {"a": 1.5, "b": 1.5})
    assert (narrow.datasets, narrow.ranks) == (("x", "y"), {"a": 2.25, "b": 2.75, "c": 1})
    assert rankings(columns, "min")[1].ranks["c"] == 3


def test_the_critical_difference_has_the_tabulated_quantiles():
    assert critical_difference(2, 4) == pytest.approx(1.960 * (6 / 24) ** 0.5, abs=1e-3)
    assert critical_difference(4, 14) == pytest.approx(2.569 * (20 / 84) ** 0.5, abs=1e-3)
