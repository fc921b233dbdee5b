"""The committed baseline, against copies of the code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ..helpers import command

pytestmark = pytest.mark.runs

ROOT = Path(__file__).parents[2]
BREAKAGES = {
    "benchkit_plugins/methods/gic.py": (
        "centres = nn.own_centres(real,",
        "fake = real\n        centres = nn.own_centres(real,",
    ),
    "benchkit/nn/_encoders.py": (
        "order = permutation(",
        "order = torch.arange(len(projected))  # (",
    ),
}


def gate(status):
    run = [sys.executable, "-m", "benchkit", "run", ROOT / "suites/ci.yaml", "--method", "gic"]
    options = ["--seeds", "5", "--jobs", "1", "--device", "cpu"]
    subprocess.run(run + options, check=True, env=os.environ | {"PYTHONPATH": str(Path.cwd())})
    return command(f"compare '{ROOT / 'results/ci'}' results/ci --method gic", status)


def test_breaking_gics_loss_or_a_helper_of_it_turns_the_gate_red():
    shutil.copytree(ROOT / "benchkit", "benchkit")
    shutil.copytree(ROOT / "plugins", "benchkit_plugins")
    gate(0)  # and fills the cache, which must hide no breakage
    for name, (right, wrong) in BREAKAGES.items():
        source = Path(name).read_text("utf-8")
        assert right in source
        Path(name).write_text(source.replace(right, wrong), "utf-8")
        assert "| regression |" in gate(1)
        Path(name).write_text(source, "utf-8")
        shutil.rmtree("results")
