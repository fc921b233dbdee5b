"""`scripts/gpu`, with stand-ins for its stages."""

import sys
import tarfile
import time
import zipfile
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..helpers import edit_rows
from ..report.folders import run, told

sys.path.append(str(Path(__file__).parents[2] / "scripts"))
from gpu_check import agreement, pack, stages


@pytest.fixture
def check(monkeypatch, tmp_path):
    """Runs the stages with this code in place of theirs, and returns the archive's files."""
    monkeypatch.setattr(pack, "FOLDER", tmp_path / "pack")
    monkeypatch.setattr(stages, "ROOT", tmp_path)

    def check(seconds=60, **code):
        monkeypatch.setattr(stages, "commands_of", lambda name, *_: [["-c", code.get(name, "")]])
        chosen = [name for name in stages.SHARES if name in code]
        status = stages.check(chosen, "cuda", seconds, Path("out/gpu.tar.gz"))
        assert [path.name for path in Path("out").iterdir()] == ["gpu.tar.gz"]
        with tarfile.open("out/gpu.tar.gz") as archive:
            files = (member for member in archive if member.isfile())
            return status, {
                Path(m.name).stem: archive.extractfile(m).read().decode() for m in files
            }

    return check


def test_a_stage_that_fails_or_hangs_costs_no_other_and_the_archive_says_so(check):
    hanging = "import time; print('begun'); time.sleep(600)"
    start = time.monotonic()
    status, files = check(18, paper=hanging, tests="1 / 0", epochs="print('quick')")
    assert time.monotonic() - start < 300, "it was stopped"
    assert status == 1
    assert files["summary"].endswith("paper: out of time\ntests: failed\nepochs: passed\n")
    assert "begun" in files["paper"]
    assert "ZeroDivisionError" in files["tests"]


def test_one_stage_alone(check):
    status, files = check(tests="print('fine')")
    assert (status, sorted(files)) == (0, ["machine", "summary", "tests"])


def test_nothing_runs_on_a_machine_without_a_gpu(check):
    status, files = check(machine="exit('no GPU')", paper="")
    assert (status, files["machine"]) == (1, "no GPU\n")
    assert files["summary"].endswith("paper: not run\n")


@pytest.mark.parametrize("suits", [True, False])
def test_the_packs_wheels_are_installed_if_they_are_for_this_python(check, suits):
    Path("pack/wheels").mkdir(parents=True)
    Path("pack/python").write_text("{}.{}".format(*sys.version_info) if suits else "3.1")
    with zipfile.ZipFile("pack/wheels/brought.whl", "w") as wheel:
        wheel.writestr("brought.py", "")
    status, files = check(tests="import brought")
    assert status == int(not suits)
    assert ("pack again with --python" in files["summary"]) == (not suits)


def test_the_pack_has_what_the_project_needs_but_for_the_large_libraries():
    names = " ".join(pack.requirements())
    assert all(name in names for name in ("pydantic", "typer", "chardet", "pooch", "pytest"))
    assert not any(name in names for name in ("torch", "numba", "pyarrow"))


def test_nothing_in_the_pack_brings_a_library_that_would_hide_the_machines_own():
    waiting, brought = list(map(Requirement, pack.requirements())), set()
    while waiting:
        need = waiting.pop()
        name = canonicalize_name(need.name)
        if name not in brought and (not need.marker or need.marker.evaluate({"extra": ""})):
            brought.add(name)
            waiting += map(Requirement, requires(name) or [])
    assert "pydantic-core" in brought
    assert not brought & pack.EXPECTED


@pytest.mark.runs
@pytest.mark.parametrize(
    ("method", "change", "status"),
    [
        ("steady", {}, 0),
        ("steady", {"value": "0.53"}, 1),
        ("noisy", {"value": "0.53"}, 0),
        ("noisy", {"value": "0.9"}, 1),
        ("noisy", {"split": "another"}, 1),
        ("noisy", {"status": "oom", "value": ""}, 1),
    ],
)
def test_new_scores_must_lie_within_the_spread_of_the_stored_seeds(method, change, status):
    methods = [told("steady", 0.5), told("noisy", 0.5, 0.51, 0.49)]
    run(methods, options={"out": "stored", "seeds": 9})
    run(methods, options={"out": "new", "seeds": 1})
    edit_rows("new", lambda row: row.update(change if row["method"] == method else {}))
    assert agreement.main("stored", "new") == status
