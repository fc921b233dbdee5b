"""A stored row stays valid for as long as it means the same."""

import re
import shutil
from pathlib import Path

import pytest

import benchkit
from benchkit._plugins.registry import Registry
from benchkit._plugins.usage.snapshot import Snapshot
from benchkit._results.store import Store
from benchkit._reuse.keys import Keys
from benchkit._reuse.validity import Validity
from benchkit._suite.load import load_suite

from ..engine.plugin_files import ECHO, edit, run, scores, write, write_method, write_suite
from ..engine.runs import shell
from ..helpers import as_if_on_a_gpu, command

pytestmark = pytest.mark.runs

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(path.parent.name for path in ROOT.glob("results/*/run.json"))


def stale(results):
    frame = results.frame()
    return set(frame.method[frame.stale])


def test_a_revision_keeps_rows_valid_but_never_spares_a_fit(capsys):
    write_method("p/kept.py", "1 + 0", members="revision = 1")
    write_method("p/plain.py", "1 + 0")
    write_suite(["kept", "plain", "random"], ["p/kept.py", "p/plain.py"])
    run(out="out")
    for name in ("kept", "plain"):
        edit(f"p/{name}.py", "1 + 0", "1 + 1")
    assert stale(run(out="out", methods="random")) == {"plain"}
    assert scores(run(out="out", keep_valid=True))["kept"] == 1
    assert scores(run(out="out", quiet=False))["kept"] == 2
    assert "raise its revision" in capsys.readouterr().err
    edit("p/kept.py", "revision = 1", "revision = 2")
    assert stale(run(out="out", methods="random")) == {"kept"}


@pytest.mark.parametrize(("shift", "warns"), [(0.04, False), (0.9, True)])
def test_another_devices_rows_may_differ_as_their_seeds_do(shift, warns, capsys):
    write_method("p/kept.py", "context.seed % 2 / 50 + 0", members="revision = 1")
    write_suite(["kept"], ["p/kept.py"])
    run(out="out", seeds=10)
    as_if_on_a_gpu("out")
    edit("p/kept.py", "/ 50 + 0", f"/ 50 + {shift}")
    run(out="out", seeds=10, quiet=False)
    assert ("raise its revision" in capsys.readouterr().err) == warns


def test_a_revision_is_not_inherited_and_vouches_for_no_file():
    top = "from benchkit_plugins.methods.controls import Random"
    write_method("p/heir.py", "1 + 0", top=top)
    edit("p/heir.py", "(benchkit.Method)", "(Random)")
    write_method("p/reader.py", "open('x').read()", members="revision = 1")
    write("x", "1")
    write_suite([{"name": "heir", "dim": 1}, "reader", "random"], ["p/heir.py", "p/reader.py"])
    run(out="out")
    edit("p/heir.py", "1 + 0", "1 + 1")
    write("x", "2")
    assert stale(run(out="out", methods="random")) == {"heir", "reader"}


def test_a_new_parameter_at_its_default_keeps_rows_valid():
    write_method("p/kept.py", "1", members="revision = 1")
    write_suite(["kept", "random"], ["p/kept.py"])
    run(out="out")
    write_method("p/kept.py", "1", members="revision = 1\nnew: int = 3")
    assert stale(run(out="out", methods="random")) == set()
    write_suite([{"name": "kept", "new": 4}, "random"], ["p/kept.py"])
    assert stale(run(out="out", methods="random")) == {"kept"}


@pytest.mark.parametrize(("weight", "is_stale"), [(1, False), (5, True)])
def test_rows_from_before_weights_were_scaled_are_stale_on_a_weighted_graph(weight, is_stale):
    write("g.csv", "source,target,weight\n" + "".join(f"{i},{i + 1},{weight}\n" for i in range(9)))
    write_method("p/kept.py", "1", members="revision = 1\nscale_weights = False")
    write_suite(["kept", "random"], ["p/kept.py"], datasets=[{"name": "file", "path": "g.csv"}])
    run(out="out")
    edit("p/kept.py", "scale_weights = False", "")
    assert ("kept" in stale(run(out="out", methods="random"))) == is_stale


def test_a_reading_option_that_changes_no_data_voids_no_row():
    write("g.csv", "".join(f"{i},{i + 1}\n" for i in range(9)))
    dataset = {"name": "file", "path": "g.csv"}
    write_suite(["features", "random"], [], datasets=[dataset | {"encode": False}])
    run(out="out")
    write_suite(["features", "random"], [], datasets=[dataset])
    assert stale(run(out="out", methods="random")) == set()


def test_an_experiment_may_be_renamed():
    write_suite(["random"], [])
    before = run(out="out").frame()
    write_suite(["random"], [], name="other")
    shutil.rmtree("cache")
    results = run(out="out")
    assert (results.reused, results.frame().experiment.tolist()) == (1, ["other"])
    assert results.frame().value.equals(before.value)
    assert results.vectors("random").iloc[0, 0] == before.value.item()


def test_other_kernels_and_libraries_refit_but_void_nothing():
    shutil.copytree(ROOT / "benchkit", "benchkit")
    methods = ["propagated", "random"]
    write_suite(methods, [], tasks=["link-prediction"])

    def summary(*options):
        done = shell("run", "s.yaml", "--device", "cpu", "--jobs", "1", *options)
        assert done.returncode == 0, done.stderr
        assert stale(benchkit.load_results("results/s")) == set()
        return done.stdout

    summary()
    edit("benchkit/nn/_sparse.py", "looped", "with_loops")
    assert "1 reused" in summary("--method", "random")
    assert "3 reused, 1 new from 1 fits" in summary()
    edit("benchkit/_version.py", '"0.', '"9.')
    assert "4 new from 2 fits" in summary()


@pytest.mark.parametrize(
    "name", [name for name in FOLDERS if (ROOT / f"suites/{name}.yaml").exists()]
)
def test_the_committed_rows_are_as_valid_as_they_say_on_any_machine(name):
    store, snapshot = Store(ROOT / "results" / name), Snapshot()
    before = {place: record.stale for place, record in store.records.items()}
    document, real = ROOT / f"suites/{name}.yaml", snapshot.fingerprint
    # A file that the suite names is part of what its rows mean, on any machine.
    inputs = re.findall(r"^ +path: (/\S+)$", document.read_text(), re.MULTILINE)
    if absent := [path for path in inputs if not Path(path).exists()]:
        pytest.skip(f"needs {absent[0]}")
    snapshot.fingerprint = lambda key, *_: (
        real(key) if key.removeprefix("file:") in inputs else "of other code, and other libraries"
    )
    suite = load_suite(document, Registry())
    Validity(store, suite, Keys(snapshot), {}).review()
    assert {place: record.stale for place, record in store.records.items()} == before


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_into_an_older_folder_keeps_its_rows(version):
    shutil.copytree(ROOT / f"tests/results/format-{version}", "out")
    shutil.copy(ROOT / "tests/results/stored.yaml", "s.yaml")
    before = benchkit.load_results("out").frame()
    after = run(out="out", methods="largest-class").frame()
    after = after.query("metric != 'ap' or task != 'classification'")  # which they lacked
    assert not after.stale.any()
    assert after.value.fillna(-1).tolist() == before.value.fillna(-1).tolist()
    assert benchkit.compare(ROOT / f"tests/results/format-{version}", run().directory).passed


def test_cells_that_leave_the_suite_are_announced_and_fail_nothing():
    write_method("p/broken.py", "1 / 0")
    write_suite(["broken", "random", "features"], ["p/broken.py"])
    run(out="out")
    write_suite(["features"], [])
    for option in ("--dry-run", "--device cpu"):
        said = shell("run", "s.yaml", "--out", "out", *option.split()).stderr
        assert "2 rows that this suite has no cell for (broken, random)" in said
        assert "--method NAME" in said
    command("compare out out")
    assert "Some cells failed" not in Path("out/report.html").read_text("utf-8")
    write_suite(["random", "features"], [])
    assert stale(run(out="out", methods="features")) == {"broken"}


BRANCH = ECHO.replace(
    "        return [b",
    "        if score > 5:\n            score = 5\n            score -= 0\n        return [b",
)


@pytest.mark.parametrize(
    ("old", "new", "comparable"),
    [
        ("            score -= 0", "        score -= 0", False),
        ("score = 5", "score = 5  # at most", True),
        ("float(1)", "float(1.5)", True),  # in a method of the same file
    ],
)
def test_the_gate_follows_a_tasks_logic_alone(old, new, comparable):
    write_method("judge/echo.py", "1", top=BRANCH)
    write_suite(["echo"], [])
    run(out="before")
    edit("judge/echo.py", old, new)
    assert benchkit.compare("before", run().directory).passed == comparable


def test_keeping_valid_rows_still_runs_a_cell_that_no_longer_skips(capsys):
    write_method("p/needy.py", "3", body="raise benchkit.Skip('not yet')", members="revision = 1")
    write_suite(["needy"], ["p/needy.py"])
    assert set(run(out="out").frame().status) == {"skipped"}
    edit("p/needy.py", "raise benchkit.Skip('not yet')", "pass")
    assert scores(run(out="out", keep_valid=True, quiet=False))["needy"] == 3
    assert "--keep-valid would keep" not in capsys.readouterr().err
