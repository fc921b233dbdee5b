"""Each tutorial's commands run, and print what its page shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from .test_project import ROOT

pytestmark = pytest.mark.runs

NUMBER = re.compile(r"\d+\.\d+")


def is_printed(line, output):
    """Another processor may move a score a little."""
    for other in output.splitlines():
        if NUMBER.split(other.strip()) == NUMBER.split(line):
            ours, theirs = ([*map(float, NUMBER.findall(text))] for text in (other, line))
            return ours == pytest.approx(theirs, rel=0.04)
    return False


@pytest.mark.parametrize("name", ["reproduce", "rank", "paper", "your-graph"])
def test_tutorial(name, request):
    if name == "paper" and not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    if name in ("reproduce", "rank"):
        request.getfixturevalue("real_data")
    page = (ROOT / f"docs/tutorials/{name}.md").read_text("utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    blocks = re.findall(r"```(sh|text)\n(.*?)```", page, re.DOTALL)
    assert blocks[-1][0] == "text"
    for kind, text in blocks:
        if kind == "sh":
            done = subprocess.run(
                ["bash", "-ec", text], env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
        else:
            assert [x for x in text.splitlines() if not is_printed(x, done.stdout)] == [], (
                done.stdout
            )
