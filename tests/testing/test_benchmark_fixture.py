import json
import subprocess
import sys
from pathlib import Path

import pytest

from ..helpers import saved

pytestmark = pytest.mark.runs


def test_a_plugins_author_gets_time_and_scores(monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # under which nothing is timed
    monkeypatch.delenv("PYTEST_XDIST_WORKER_COUNT", raising=False)
    saved("test_mine.py", """
def test_it(benchmark_method):
    assert benchmark_method("random", "sbm", "link-prediction", rounds=2)["auc"] < 0.6
""")  # fmt: skip
    subprocess.run([sys.executable, "-m", "pytest", "--benchmark-json", "b.json"], check=True)
    (found,) = json.loads(Path("b.json").read_text())["benchmarks"]
    assert (found["stats"]["rounds"], found["extra_info"]["method"]) == (2, "random")
    assert 0.4 < found["extra_info"]["ap"] < 0.6
