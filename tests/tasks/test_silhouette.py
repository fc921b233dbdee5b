from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

import benchkit
from benchkit import Embedding

from ..helpers import easy_sbm, mean_score, saved, task


def test_classes_apart_score_high_and_noise_does_not():
    data, chosen = easy_sbm(), task("silhouette", nodes=100)
    noise = np.random.default_rng(0).normal(size=(240, 4))
    assert mean_score(chosen, data, Embedding(10 * np.eye(4)[data.labels] + noise)) > 0.7
    assert mean_score(chosen, data, Embedding(noise)) < 0.05
    assert mean_score(chosen, data, Embedding(np.ones((240, 1)))) == 0


@pytest.mark.runs
@pytest.mark.draws
def test_a_run_draws_the_pictures():
    saved(
        "s.yaml",
        "experiments: [{name: e, methods: [{name: random, label: $a_$}, propagated], "
        "tasks: [silhouette], datasets: [{name: sbm, communities: 2, size: 30, features: 4}]}]",
    )
    benchkit.run("s.yaml", jobs=1, quiet=True, out="out")
    assert "![plot](e-silhouette-t-sne.png)" in Path("out/tables.md").read_text("utf-8")
    pixels = (imread("out/e-silhouette-t-sne.png")[..., :3] * 255).round()
    for half in np.array_split(pixels, 2, axis=1):
        for colour in [(0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00)]:
            assert (half == colour).all(axis=2).any()
