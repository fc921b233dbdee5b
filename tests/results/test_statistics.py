import numpy as np
import pytest
from scipy import stats

from benchkit._results.standings import Leaders, leaders, mean_ranks_of
from benchkit._results.statistics import critical_difference, interval
from benchkit._results.summary import Summary


def summary(values):
    rows = [{"seed": str(i), "status": "ok", "value": str(v)} for i, v in enumerate(values)]
    return Summary(rows, None, "")


def test_the_interval_is_scipys():
    x = np.random.default_rng(0).normal(0.3, 1, 7)
    test = stats.ttest_1samp(x, 0)
    assert interval(x) == pytest.approx(tuple(test.confidence_interval()))
    assert interval([0.5]) is None


@pytest.mark.parametrize("seeds", [2, 3, 10])
@pytest.mark.parametrize("skewed", [False, True])
def test_95_in_100_intervals_hold_the_true_mean(seeds, skewed):
    rng = np.random.default_rng(seeds)
    draws = rng.beta(18, 2, (5000, seeds)) if skewed else rng.normal(0.9, 0.01, (5000, seeds))
    covered = np.mean([low <= 0.9 <= high for low, high in map(interval, draws)])
    assert (0.92 if skewed else 0.94) < covered < 0.96


def standing(better="max", margin=0.01, **scores):
    return leaders({name: summary(values) for name, values in scores.items()}, better, margin)


@pytest.mark.parametrize("seeds", [2, 3, 10])
@pytest.mark.parametrize("noise", [0.002, 0.02, 0.1])
def test_a_row_that_is_behind_rarely_passes_for_tied_however_few_or_noisy_its_seeds(seeds, noise):
    rng, tied = np.random.default_rng(seeds), []
    for _ in range(400):
        best = rng.normal(0.8, 0.03, 10)
        behind = best[:seeds] - rng.normal(0.012, noise, seeds)
        tied.append(standing(best=best, behind=behind).bold == {"best", "behind"})
    assert np.mean(tied) < 0.03


def test_a_tie_a_loss_and_too_few_seeds_are_three_things():
    splits = np.array([0.6, 0.9, 0.7, 0.8, 0.5])
    jitter = np.array([1, -1, 0, 1, -1]) * 1e-3
    scores = {
        "best": splits + 0.03,
        "tied": splits + 0.025 + jitter,
        "behind": splits + jitter,
        "noisy": splits + 0.025 + 40 * jitter,
    }
    assert standing(**scores) == Leaders({"best", "tied"}, {"noisy"})
    assert standing(margin=0.04, **scores) == Leaders({"best", "tied", "behind"}, {"noisy"})
    assert standing("min", **scores) == Leaders({"behind"}, {"noisy"})
    assert standing(a=[0.9], b=[0.1]) == Leaders(set(), set())


def test_fewer_seeds_take_the_lead_only_by_showing_it():
    many = [0.9, 0.8, 0.85, 0.5, 0.6]
    assert standing(many=many, lucky=[0.95]) == Leaders({"many"}, {"lucky"})
    assert standing(many=many, lucky=[0.85, 0.85, 0.8]) == Leaders({"many"}, {"lucky"})
    assert standing(many=many, sure=[0.95, 0.851, 0.899]) == Leaders({"sure"}, set())


def test_ranks_compare_only_what_was_run_on_the_same_datasets():
    scores = {"x": {"a": 3, "b": 2, "c": 9}, "y": {"a": 3, "b": 3, "c": 9}, "z": {"a": 1, "b": 2}}
    columns = {d: {m: summary([v]) for m, v in column.items()} for d, column in scores.items()}
    wide, narrow = mean_ranks_of(columns, "max")
    assert (wide.datasets, wide.ranks) == (("x", "y", "z"), {"a": 1.5, "b": 1.5})
    assert (narrow.datasets, narrow.ranks) == (("x", "y"), {"a": 2.25, "b": 2.75, "c": 1})
    assert mean_ranks_of(columns, "min")[1].ranks["c"] == 3


def test_the_critical_difference_has_the_tabulated_quantiles():
    assert critical_difference(2, 4) == pytest.approx(1.960 * (6 / 24) ** 0.5, abs=1e-3)
    assert critical_difference(4, 14) == pytest.approx(2.569 * (20 / 84) ** 0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("on_gpu", "seconds"), [(["", "", "", "90", "90"], 20), (["90"] * 5, 10), ([""] * 5, 10)]
)
def test_a_gpus_seconds_do_not_mix_with_a_cpus(on_gpu, seconds):
    times = ["30", "10", "20", "1", "2"]
    rows = [{"fit_seconds": t, "peak_gpu_mb": mb} for t, mb in zip(times, on_gpu, strict=True)]
    assert Summary(rows, None, "").cost("fit_seconds") == seconds
