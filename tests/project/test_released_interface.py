"""What was released keeps working: names and signatures, options, plugins and suites."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import benchkit

griffe = pytest.importorskip("griffe")

ROOT = Path(__file__).parents[2]
RELEASE = "88e9d76"
SURFACE = """
import json, typer
from benchkit._cli import app
from importlib import import_module
import dataclasses, sys

Registry = import_module(sys.argv[1]).Registry

def options(command, path):
    yield from (f"{path} {name}" for p in command.params for name in p.opts + p.secondary_opts)
    for name, below in getattr(command, "commands", {}).items():
        yield from options(below, f"{path} {name}")

fields = [
    f"{kind} {name} {field.name}={str(field.default).partition(' object at ')[0]}"
    for kind, classes in Registry().classes.items()
    for name, cls in classes.items()
    for field in dataclasses.fields(cls)
]
print(json.dumps([*options(typer.main.get_command(app), "benchkit"), *fields]))
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    parts = {"benchkit": "benchkit", "plugins": "benchkit_plugins", "suites": "benchkit_suites"}
    packing = ["git", "archive", "--format=zip", RELEASE, *parts]
    archive = subprocess.run(packing, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the repository's history, with commit {RELEASE}")
    folder = tmp_path_factory.mktemp("released")
    with zipfile.ZipFile(io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    for old, new in parts.items():
        (folder / old).rename(folder / new)
    return folder


def breakages(old_root, new_root):
    old, new = (
        griffe.load("benchkit", search_paths=[root], resolve_aliases=True, try_relative_path=False)
        for root in (old_root, new_root)
    )
    found = griffe.find_breaking_changes(old, new)
    named = {(name_of(breakage), breakage.explain()) for breakage in found}
    return {(name, description) for name, description in named if name}


def name_of(breakage):
    """Of what has changed, or nothing if that is no part of the interface."""
    if isinstance(breakage, griffe.AttributeChangedValueBreakage):  # such as the version's
        return None
    if isinstance(breakage, griffe.ClassRemovedBaseBreakage):  # its members are compared too
        return None if "._" in breakage.old_value[0].canonical_path else breakage.obj.name
    changed = breakage.old_value if isinstance(breakage.old_value, griffe.Parameter) else None
    name = (changed or breakage.obj).name
    return None if re.match(r"_[^_]|__init_subclass__|__reduce__", name) else name


def unannounced(changes, changelog=None):
    """Of (name, description): those whose name no upgrade step of the next release has."""
    changelog = changelog or (ROOT / "CHANGELOG.md").read_text("utf-8")
    steps = changelog.split("\n## ")[1].partition("### Upgrading")[2]
    named = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`(.*?)`", steps))))
    return sorted(description for name, description in changes if name not in named)


def test_only_an_upgrade_step_of_the_next_release_excuses_a_removal():
    text = "# Log\n## Next\n`new`\n### Upgrading\n`gone()`, plain\n## 1\n### Upgrading\n`old`"
    changes = [(name, name) for name in ("new", "gone", "plain", "old", "go")]
    assert unannounced(changes, text) == ["go", "new", "old", "plain"]


def test_names_and_signatures(released):
    assert unannounced(breakages(released, ROOT)) == []
    assert "Replayable" in dict(breakages(ROOT, released)), "the check can fail"


def test_options_plugins_and_their_defaults(released):
    def surface(registry, **environment):
        command = [sys.executable, "-c", SURFACE, registry]
        return set(json.loads(subprocess.check_output(command, env=os.environ | environment)))

    old = surface("benchkit._registry", PYTHONPATH=str(released))
    lost = old - surface("benchkit._plugins.registry")
    assert len(old) > 500
    assert unannounced((text.partition("=")[0].split()[-1], text) for text in lost) == []


def test_its_suites_are_still_valid(released, capsys):
    suites = list(released.glob("benchkit_suites/*.yaml"))
    assert unannounced([("search_seed", "a key that is gone")]) == []
    for suite in suites:
        suite.write_text(re.sub(r" *search_seed: .*\n", "", suite.read_text("utf-8")), "utf-8")
    for suite in suites:
        benchkit.run(suite, dry_run=True)
    assert capsys.readouterr().out.count("In all") == len(suites) > 0
