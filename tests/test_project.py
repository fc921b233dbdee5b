"""The packaging and the manual agree with the code."""

import dataclasses
import re
import tomllib
from pathlib import Path

import pytest

import benchkit
from benchkit._registry import Registry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_every_parameter_is_in_the_manual():
    text = (ROOT / "docs/protocols.md").read_text("utf-8")
    for classes in Registry().classes.values():
        for name, cls in classes.items():
            if cls.__module__.startswith("benchkit_plugins"):
                for word in [name, *(field.name for field in dataclasses.fields(cls))]:
                    assert re.search(f"`{word}[`:]", text), f"{word} of {name}"


def test_the_manuals_suite_is_valid(capsys):
    Path("mine.yaml").write_text(blocks("docs/suites.md", "yaml")[0])
    benchkit.run("mine.yaml", dry_run=True)
    assert "cells × 3 seeds" in capsys.readouterr().out


def test_the_manuals_plugin_runs():
    Path("sketch.py").write_text(blocks("docs/architecture.md", "python")[0])
    Path("s.yaml").write_text(
        "experiments: [{name: e, datasets: [digits], methods: [sketch], tasks: [classification]}]"
    )
    frame = benchkit.run("s.yaml", plugins=["sketch.py"], jobs=1, quiet=True).frame()
    assert frame[frame.method == "sketch"].value.min() > 0.5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
