"""Over every built-in: no order of a suite, and no state of the cache, changes a result."""

import random
from pathlib import Path

import pytest

import benchkit

from ..methods.small import SELF_CONTAINED, blocks, small

pytestmark = pytest.mark.runs

TASKS = [
    {"name": "classification", "train": 0.5, "repeats": 2},
    {"name": "clustering", "repeats": 1, "select_by": "classification"},
    "link-prediction",
]


def entry(name):
    method = small(name)
    return {"name": method, "select": {"epochs": [4, 12]}} if hasattr(method, "epochs") else method


def numbers(methods, **options):
    data = benchkit.Data(blocks(), [node % 3 for node in range(60)])
    results = benchkit.evaluate(methods, data, TASKS, seeds=1, quiet=True, device="cpu", **options)
    assert results.failed == 0
    frame = results.frame().set_index(["method", "task", "metric"]).sort_index()
    return frame[["value", "validation", "params"]].fillna(-1).values.tolist(), results.fits


@pytest.mark.parametrize("part", range(2))
def test_neither_the_order_nor_the_cache_changes_a_result(part):
    rng, methods = random.Random(part), list(map(entry, sorted(SELF_CONTAINED)[part::2]))
    first, all_fits = numbers(methods, jobs=1)
    for path in sorted(Path("cache").rglob("*.*")):
        if rng.random() < 0.5:
            path.unlink()
    rng.shuffle(methods)
    again, some_fits = numbers(methods, jobs=2)
    assert again == first
    assert 0 < some_fits < all_fits
