"""The packaging and the manual agree with the code."""

import json
import re
import runpy
import subprocess
import tomllib
from pathlib import Path
from statistics import fmean

import pytest

import benchkit
from benchkit._leaderboard.board import board_in
from benchkit._plugins.registry import Registry
from benchkit._results.shipped import stored_rows
from benchkit._results.store import Store
from benchkit._suite.load import load_suite

from ..helpers import command, saved

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_every_package_goes_into_the_wheel():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    found = {
        ".".join([package, *path.parent.relative_to(ROOT / folder).parts])
        for package, folder in setuptools["package-dir"].items()
        for path in (ROOT / folder).rglob("*.py")
    }
    assert found == set(setuptools["packages"])


def test_the_reference_is_that_of_the_code_and_explains_every_parameter():
    for path, page in runpy.run_path(str(ROOT / "docs/_site/reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == page, "run scripts/docs --renew"


def test_the_manuals_suite_is_valid(capsys):
    Path("mine.yaml").write_text(blocks("docs/suites.md", "yaml")[0])
    benchkit.run("mine.yaml", dry_run=True)
    assert "cells × 3 seeds" in capsys.readouterr().out


@pytest.mark.runs
def test_the_python_pages_example_runs(capsys):
    exec(blocks("docs/python.md", "python")[0], {"__name__": "__main__"})
    assert re.search(r"0 +smoothed +0\.9", capsys.readouterr().out)


@pytest.mark.runs
def test_the_guides_plugins_conform_and_run_together():
    files = [saved(f"p{i}.py", code) for i, code in enumerate(blocks("docs/plugins.md", "python"))]
    for file, name in zip(files, ["sketch", "centroids", "caves"], strict=True):
        command(f"check {name} --plugin {file}")
    saved(
        "s.yaml",
        "experiments: [{name: e, datasets: [caves], methods: [sketch], tasks: [centroids]}]",
    )
    assert benchkit.run("s.yaml", plugins=files, jobs=1, quiet=True).frame().value.item() < 0.1


@pytest.mark.runs
def test_the_manuals_suite_of_files_runs():
    saved("edges.csv", "\n".join(f"{i},{(i + 2) % 200}" for i in range(200)))
    saved("people.csv", "id,team,floor\n" + "\n".join(f"{i},{i % 2},{i % 7}" for i in range(200)))
    saved("theirs.txt", "200 1\n" + "\n".join(f"{i} {i % 2 - 0.5}" for i in range(200)))
    saved("s.yaml", blocks("docs/your-graph.md", "yaml")[0])
    frame = benchkit.run("s.yaml", methods=["theirs.txt"], jobs=1, quiet=True).frame()
    assert set(frame.value) == {1}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", ["standard", "wide", "large", "small", "robustness"])
def test_the_shipped_rows_are_the_committed_ones_and_small(name):
    archive = ROOT / f"suites/{name}.results.zip"
    assert archive.stat().st_size < 3e6
    assert stored_rows(archive).rows() == Store(ROOT / "results" / name).rows(), "run scripts/ship"


def test_all_the_shipped_rows_together_are_small():
    assert sum(path.stat().st_size for path in ROOT.glob("suites/*.results.zip")) < 5e6


def test_the_repository_is_light_enough_to_send_to_another_machine():
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True)
    if listed.returncode:
        pytest.skip("needs a checkout of the repository")
    files = (ROOT / name for name in listed.stdout.split("\0"))
    assert sum(path.stat().st_size for path in files if path.is_file()) < 30e6


@pytest.mark.parametrize(("name", "seeds"), [("standard", 3), ("wide", 3), ("large", 3)])
def test_a_scale_is_that_of_the_baselines_rows(name, seeds):
    suite = load_suite(ROOT / f"suites/{name}.yaml", Registry())
    board = board_in(Store(ROOT / "results" / name), suite)
    assert suite.leaderboard.scale and board.cells and not board.unranked()
    ranked = board.places
    counted = {tuple(s.estimate.by_seed) for s in board.standings if s.method in ranked}
    assert counted == {tuple(range(seeds))}, "another seed is whole: set the scale again"
    for cell in board.cells:
        means = {m: fmean(cell.rows[m].by_seed[seed] for seed in range(seeds)) for m in ranked}
        # Not the best mean: a row submitted since may pass 100.
        top = min(means.values(), key=lambda mean: abs(mean - cell.hundred))
        assert (means["random"], top) == pytest.approx((cell.zero, cell.hundred), abs=1e-6), (
            "a row that the scale rests on has moved: the leaderboard needs a new version"
        )


def test_fair_has_the_rows_of_the_standard_suite():
    def scores(suite):
        rows = Store(ROOT / "results" / suite).rows()
        return {(row["cell"], row["seed"], row["metric"], row["value"]) for row in rows}

    assert scores("standard") <= scores("fair"), "run `benchkit run fair --keep-valid`"


def test_every_method_of_graphs_is_on_the_leaderboard():
    registry = Registry()
    ranked = set(load_suite(ROOT / "suites/standard.yaml", registry).leaderboard.baselines)
    methods = registry.classes["method"].items()
    unsupervised = {name for name, cls in methods if not cls.needs_labels}
    assert unsupervised - ranked == {
        "activity",  # which is for times, signs and direction
        "command",
        "nnsc",
        "oiwe",
        "sparse-coding",
    }


def test_the_citation_and_the_constraints_name_the_versions_in_use():
    assert f"\nversion: {benchkit.__version__}\n" in (ROOT / "CITATION.cff").read_text()
    pins = dict(re.findall(r"^(\S+)==(\S+)$", (ROOT / "constraints.txt").read_text(), re.M))
    for run in json.loads((ROOT / "results/paper/run.json").read_text())["runs"]:
        assert {name: run["versions"][name].partition("+")[0] for name in pins} == pins


def test_every_public_name_has_a_docstring():
    for module in (benchkit, benchkit.nn, benchkit.io, benchkit.testing):
        for name in module.__all__:
            text = getattr(module, name).__doc__ or ""
            assert text and not text.startswith(f"{name}("), name  # which a dataclass makes up
