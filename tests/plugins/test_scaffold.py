import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from ..helpers import command, saved


@pytest.mark.runs
@pytest.mark.parametrize(
    "arguments", ["method", "method --template layers", "method --template pyg", "task", "dataset"]
)
def test_a_new_plugin_passes_its_test_and_runs_its_suite(arguments):
    command(f"new {arguments} my-idea")
    project = tomllib.loads(Path("my-idea/pyproject.toml").read_text())
    assert project["project"]["entry-points"]["benchkit"] == {"my_idea": "my_idea"}
    tested = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd="my-idea", capture_output=True
    )
    assert b"1 passed" in tested.stdout
    command("run my-idea/suite.yaml --seeds 1 --jobs 1")
    frame = pd.read_csv("results/my-idea/results.csv")
    mine = frame[(frame[arguments.split()[0]] == "my-idea") & (frame.role == "method")]
    assert set(mine.status) == {"ok"}
    assert mine.value.max() > 0.8


@pytest.mark.parametrize(
    ("name", "message"),
    [("../up", "cannot name"), ("DMC", "already a method"), ("taken", "already exists")],
)
def test_bad_names_write_nothing(name, message):
    Path("taken").mkdir()
    saved("taken/mine", "")
    assert message in command(f"new method {name}", status=2)
    assert sorted(map(str, Path().rglob("*"))) == ["taken", "taken/mine"]


def test_a_module_never_shadows_another():
    command("new method json")
    assert Path("json/benchkit_json.py").exists()
