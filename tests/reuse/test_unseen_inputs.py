"""Inputs that no observer sees, and rows that other code made."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io

import benchkit
from benchkit._results.shipped import pack

from ..engine.plugin_files import (
    ECHO,
    TINY,
    edit,
    run,
    scores,
    write,
    write_method,
    write_plugin,
    write_suite,
)
from ..helpers import command, edit_rows

pytestmark = pytest.mark.runs

SMALL = {"name": "e", "datasets": [TINY], "methods": ["random"], "tasks": ["clustering"]}
READERS = {
    "environment": "os.environ['LEVEL']",
    "parquet": "importlib.import_module('pyarrow.parquet').read_table('x.pq')[0][0].as_py()",
    "matrix": "importlib.import_module('scipy.io').mmread('x.mtx')[0, 0]",
    "database": "importlib.import_module('sqlite3').connect('file:x.db?mode=ro', uri=True)"
    ".execute('pragma user_version').fetchone()[0]",
    "program": "os.popen('cat x.*xt').read()",
}


@pytest.fixture
def set_level(monkeypatch):
    def set_level(level):
        monkeypatch.setenv("LEVEL", str(level))
        pq.write_table(pa.table({"x": [level]}), "x.pq")
        scipy.io.mmwrite("x.mtx", np.array([[level, 0]]))
        write("x.txt", str(level))
        with closing(sqlite3.connect("x.db")) as database:
            database.execute(f"pragma user_version = {level}")

    set_level(1)
    return set_level


@pytest.mark.runs
@pytest.mark.parametrize("place", ["a new folder", "the same", "the same, without the cache"])
def test_a_change_that_is_not_seen_still_refits_every_seed(place, set_level):
    for name, value in READERS.items():
        write_method(f"p/{name}.py", value, members="revision = 1")
    write_suite(list(READERS), [f"p/{name}.py" for name in READERS], seeds=3)
    assert set(scores(run(out="out")).values()) == {1}
    set_level(2)
    if "without" in place:
        shutil.rmtree("cache")
    results = run(out="new" if "new" in place else "out")
    assert results.frame().value.tolist() == [2] * 3 * len(READERS)
    assert not results.frame().stale.any()


@pytest.mark.runs
def test_one_fit_for_each_dataset_confirms_the_rest_and_built_ins_need_none(set_level):
    write_method("p/mine.py", READERS["environment"])
    datasets = [TINY, TINY | {"label": "other", "size": 11}]
    write_suite(["mine", "spectral"], ["p/mine.py"], seeds=4, datasets=datasets)
    assert run(out="out").fits == 16
    for out in ("out", "new", "newer", "out"):
        results = run(out=out)
        assert (results.fits, results.checks) == (0, 2)


@pytest.mark.runs
def test_seeds_that_a_run_was_not_asked_for_do_not_come_back_later(set_level, capsys):
    write_method("p/mine.py", READERS["environment"])
    write_suite(["mine"], ["p/mine.py"], seeds=3)
    run(out="out")
    set_level(2)
    frame = run(out="out", seeds=1, quiet=False).frame()
    assert frame[["value", "stale"]].values.tolist() == [[2, False], [1, True], [1, True]]
    assert "mine on sbm no longer gives what is stored" in capsys.readouterr().err
    assert run().frame().value.tolist() == run(out="out").frame().value.tolist() == [2, 2, 2]


@pytest.mark.runs
def test_a_cached_fit_is_checked_before_a_new_task_gets_it(set_level):
    write_method("p/mine.py", READERS["environment"])
    write_suite(["mine"], ["p/mine.py"], seeds=3, tasks=["clustering"])
    run()
    write_suite(["mine"], ["p/mine.py"], seeds=3)
    results = run()
    assert (results.fits, results.checks) == (0, 1)
    edit("judge/echo.py", "vectors[0, 0]", "vectors[1, 0]")
    set_level(2)
    assert run().frame().value.tolist() == [2, 2, 2]


@pytest.mark.runs
def test_other_vectors_count_although_the_checked_score_is_the_same(set_level):
    write_method("p/mine.py", READERS["environment"])
    write_plugin("judge/echo.py", ECHO.replace("[0, 0]", "[0, 0] * context.seed"))
    write_suite(["mine"], ["p/mine.py"], seeds=2)
    run(out="out")
    set_level(2)
    assert run(out="out").frame().value.tolist() == [0, 2]


@pytest.mark.runs
def test_a_tasks_unseen_input_scores_again_and_fits_nothing(set_level):
    write_plugin(
        "judge/echo.py", ECHO.replace("embedding.vectors[0, 0]", "int(os.getenv('LEVEL'))")
    )
    write_suite(["spectral"], [], seeds=3)
    run(out="out")
    set_level(2)
    for results in (run(), run(out="out")):
        assert (results.fits, results.frame().value.tolist()) == (0, [2, 2, 2])


@pytest.mark.runs
def test_another_programs_inputs_are_checked_too(set_level):
    program = "for i in range(20): print(i, __import__('os').environ['LEVEL'], file=out)"
    write("code/main.py", f"with open(__import__('sys').argv[2], 'w') as out:\n    {program}")
    arguments = [sys.executable, "main.py", "{edges}", "{out}"]
    write_suite([{"name": "command", "arguments": arguments, "directory": "code"}], [], seeds=2)
    run()
    set_level(2)
    assert scores(run()) == {"command": 2}


@pytest.fixture
def broken_base():
    write_method("p/kept.py", "1 + 0", members="revision = 1")
    write_suite(["kept"], ["p/kept.py"], seeds=2)
    run(out="base")
    edit("p/kept.py", "1 + 0", "1 - 1")
    write("more.yaml", "extends: {suite: s.yaml, results: base}")


@pytest.mark.runs
def test_an_extension_fits_a_base_plugin_whose_code_has_changed(broken_base):
    for fits in (2, 0):
        results = benchkit.run("more.yaml", out="new", jobs=1, quiet=True)
        assert (results.fits, scores(results)) == (fits, {"kept": 0})
    assert "| regression |" in command("compare base new", 1)


@pytest.mark.runs
def test_the_gate_fails_on_rows_that_were_kept_from_other_code(broken_base):
    command("run more.yaml --out new --keep-valid --jobs 1")
    assert "| other code |" in command("compare base new", 1)


@pytest.mark.runs
def test_shipped_rows_of_other_code_are_neither_passed_nor_failed():
    write("s.yaml", str({"experiments": [SMALL]}))
    run(out="base")
    edit_rows("base", lambda row: row.update(used="lost"))
    pack(Path("base"), Path("s.results.zip"))
    write("more.yaml", "extends: s.yaml\nmethods: [spectral]")
    command("run more.yaml --out new --jobs 1")
    assert "copied: 2" in command("compare new new")
    assert "| other code |" in command("compare new new --method random", 1)
