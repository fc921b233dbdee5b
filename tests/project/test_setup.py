"""Which torch the README's commands install, with stand-ins for pip and the GPU."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PYTHON = f"""
case "$*" in
  "-m venv"*) mkdir -p venv/bin; cp "$0" venv/bin/python ;;
  "-m pip"*) echo "$*" >> asked; [[ "$*" == *"$AVAILABLE"* ]] ;;
  *distributions*) exit 1 ;;
  *) exec {sys.executable} "$@" ;;
esac
"""


def set_up(gpus="", available="", **environment):
    Path("bin").mkdir()
    programs = {"python3": PYTHON, "nvidia-smi": f"echo '{gpus}'", "uname": "echo Linux"}
    for name, text in programs.items():
        Path("bin", name).write_text(f"#!/usr/bin/env bash\n{text}")
        Path("bin", name).chmod(0o755)
    environment |= {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}", "AVAILABLE": available}
    command = [ROOT / "scripts/environment", "venv"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done, Path("asked").read_text().splitlines()


@pytest.mark.parametrize(("available", "status"), [("", 0), ("--index-url", 0), ("nowhere", 2)])
def test_without_a_gpu_only_the_cpu_build_is_asked_for(available, status):
    done, asked = set_up(available=available)
    assert done.returncode == status
    assert all("torch==2.13.0+cpu" in line for line in asked)
    assert ("BENCHKIT_TORCH" in done.stdout) == bool(status)


def test_with_a_gpu_the_size_is_said():
    done, asked = set_up(gpus="GPU 0: a GPU")
    assert "3 GB" in done.stdout
    assert asked == ["-m pip install --quiet torch==2.13.0"]


def test_the_user_may_choose():
    assert set_up(BENCHKIT_TORCH="torch==2.11.0 --pre")[1][0].endswith("torch==2.11.0 --pre")


@pytest.mark.parametrize("python", ["3.12", "3.13"])
def test_dgl_is_not_asked_for_where_it_has_no_wheel(python):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    dgl = [r for r in map(Requirement, extras["dev"] + extras["dgl"]) if r.name == "dgl"]
    assert [r.marker and r.marker.evaluate({"python_version": python}) for r in dgl] == [False] * 2
