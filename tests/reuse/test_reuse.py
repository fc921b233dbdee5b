"""Stored work is used again only while everything that it used is as it was."""

import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import benchkit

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
from ..engine.runs import wait_for

pytestmark = pytest.mark.runs

LOADER = """
import importlib.util
spec = importlib.util.spec_from_file_location("loaded", HERE / "by-path.py")
spec.loader.exec_module(loaded := importlib.util.module_from_spec(spec))
"""
POOL = """
def read(_):
    return (HERE / "pooled.txt").read_text()
"""
# Each method's code, its parameters, and the one file that holds its number.
USES = {
    "beside": ({"value": "(HERE / 'a.txt').read_text()"}, {}, "p/a.txt"),
    "at_import": ({"top": "X = (HERE / 'b.txt').read_text()", "value": "X"}, {}, "p/b.txt"),
    "by_str": ({"members": "f: str", "value": "open(self.f).read()"}, {"f": "c.txt"}, "c.txt"),
    "in_folder": (
        {"members": "d: Path", "value": "(self.d / 'e/f').read_text()"},
        {"d": "d"},
        "d/e/f",
    ),
    "in_tuple": (
        {"members": "fs: tuple[Path, ...]", "value": "self.fs[0].read_text()"},
        {"fs": ["g.txt"]},
        "g.txt",
    ),
    "after_scratch": (
        {
            "body": "import tempfile\ntempfile.NamedTemporaryFile(dir=HERE).close()",
            "value": "(HERE / 'h.txt').read_text()",
        },
        {},
        "p/h.txt",
    ),
    "by_importlib": ({"value": "importlib.import_module('la' + 'zy').X"}, {}, "p/lazy.py"),
    "by_spec": ({"top": LOADER, "value": "loaded.X"}, {}, "p/by-path.py"),
    "after_insert": (
        {"top": "sys.path.insert(0, str(HERE / '../lib')); import far", "value": "far.X"},
        {},
        "lib/far.py",
    ),
    "installed": ({"body": "import shelf", "value": "shelf.X"}, {}, "site/shelf/__init__.py"),
    "declared": (
        {"members": "depends = ('kit',)", "value": "os.popen('cut -c5- p/kit/x.py').read()"},
        {},
        "p/kit/x.py",
    ),
    "in_a_child": (
        {
            "top": POOL,
            "body": "import multiprocessing as m\nwith m.get_context('spawn').Pool(1) as pool:\n"
            "    (x,) = pool.map(read, [0])",
            "value": "x",
        },
        {},
        "p/pooled.txt",
    ),
}


def set_number(file, number):
    write(file, f"X = {number}" if file.endswith(".py") else str(number))


def test_a_change_refits_the_method_that_used_it_and_no_other(monkeypatch):
    write("site/shelf-1.dist-info/METADATA", "Name: shelf\nVersion: 1\n")
    write("site/shelf-1.dist-info/RECORD", "shelf/__init__.py,,\n")
    monkeypatch.syspath_prepend("site")
    for name, (code, _, file) in USES.items():
        write_method(f"p/{name}.py", **code)
        set_number(file, 1)
    methods = [{"name": name, **values} for name, (_, values, _) in USES.items()]
    write_suite(methods, [f"p/{name}.py" for name in USES])
    expected = dict.fromkeys(USES, 1)
    assert scores(run()) == expected
    assert run().fits == 0
    for turn in range(3):
        changed = list(USES)[turn::3]
        for name in changed:
            set_number(USES[name][2], 2)
        results, expected = run(), expected | dict.fromkeys(changed, 2)
        assert (scores(results), results.fits) == (expected, len(changed))


def test_what_was_looked_for_in_vain_counts_too():
    optional = "try:\n    from extra import X\nexcept ImportError:\n    X = 1"
    write_method("p/imports.py", "X", top=optional)
    write_method("p/asks.py", "1 + (HERE / 'switch').exists()")
    write_method("p/lists.py", "1 + len(list((HERE / 'parts').glob('*')))")
    Path("p/parts").mkdir()
    write_suite(["imports", "asks", "lists"], ["p/imports.py", "p/asks.py", "p/lists.py"])
    assert set(scores(run()).values()) == {1}
    for file in ("extra.py", "switch", "parts/one"):
        write(f"p/{file}", "X = 2")
    assert set(scores(run()).values()) == {2}


def test_comments_and_a_plugins_own_output_change_nothing():
    body = "with open(HERE / 'log.txt', 'a') as log:\n    log.write('fit')\nimport helper"
    write_method("p/mine.py", "helper.X", body)
    write("p/helper.py", "X = 1")
    write_suite(["mine"], ["p/mine.py"])
    run(out="out")
    write("p/helper.py", '"""A docstring."""\n\nX = (1)  # and a comment\n')
    edit("p/mine.py", "import benchkit", "import benchkit  # another")
    assert (run().fits, run(out="out").reused) == (0, 1)


def test_a_file_that_a_fit_adds_to_and_reads_is_never_taken_for_unchanged():
    write_method(
        "p/mine.py", "len(open('tally').read())", "with open('tally', 'a') as f: f.write('x')"
    )
    write("tally", "x")
    write_suite(["mine"], ["p/mine.py"])
    assert [scores(run())["mine"] for _ in range(2)] == [2, 3]


def test_an_edit_to_a_task_scores_again_but_refits_nothing():
    write_method("p/mine.py", "1")
    write_plugin("judge/echo.py", ECHO.replace("[0, 0]", "[0, 0] * __import__('scale').X"))
    write("judge/scale.py", "X = 1")
    write_suite(["mine"], ["p/mine.py"])
    run(out="before")
    write("judge/scale.py", "X = 3")
    results = run(out="after")
    assert (scores(results), results.fits) == ({"mine": 3}, 0)
    assert "| incomparable |" in benchkit.compare("before", "after").markdown()


def test_the_ids_beside_an_embedding_count():
    np.save("x.npy", np.arange(1.0, 21)[:, None])
    write_suite(["random"], [], embeddings=["x.npy"])
    assert scores(run())["x.npy"] == 1
    for ids, first in [(range(19, -1, -1), 20), ([1, 0, *range(2, 20)], 2)]:
        write("x.ids.csv", "\n".join(["id", *map(str, ids)]))
        assert scores(run())["x.npy"] == first


def test_a_run_without_the_cache_leaves_nothing_wrong_in_it():
    write_method("p/mine.py", "(HERE / 'x').read_text()")
    write_suite(["mine"], ["p/mine.py"])
    for number, cache in [(1, True), (2, False), (1, True)]:
        set_number("p/x", number)
        assert scores(run(cache=cache)) == {"mine": number}


def test_a_copied_project_is_judged_by_its_own_files(monkeypatch):
    write_method("one/p/mine.py", "(HERE / 'x').read_text()")
    write("one/p/x", "1")
    monkeypatch.chdir("one")
    write_suite(["mine"], ["p/mine.py"])
    run()
    monkeypatch.chdir(shutil.copytree(".", "../two"))
    assert run().fits == 0
    write("p/x", "2")
    assert scores(run()) == {"mine": 2}


@pytest.mark.parametrize("edited", ["p/helper.py", "x.txt"])
def test_an_edit_during_the_run_is_never_stored_as_the_original(edited):
    body = """
        import time
        Path(f"at-{context.seed}").touch()
        while context.seed and not os.access("go", os.F_OK):
            time.sleep(0.01)
        helper = __import__("runpy").run_path(str(HERE / "helper.py"))
    """
    write_method(
        "p/mine.py", "helper['X'] * int(self.file.read_text())", body, members="file: Path"
    )
    for file in ("p/helper.py", "x.txt"):
        set_number(file, 1)
    write_suite([{"name": "mine", "file": "x.txt"}], ["p/mine.py"], seeds=3)

    def meddle():
        wait_for(Path("at-1").exists)
        set_number(edited, 5)
        Path("go").touch()

    (thread := threading.Thread(target=meddle)).start()
    frame = run().frame()
    thread.join()
    set_number(edited, 1)
    assert scores(run()) == {"mine": 1}
    assert set(frame.value.dropna()) == {1}, "no mean is over two versions"
    assert "was edited during the run" in frame.reason.iloc[-1]


def test_an_edit_to_a_dataset_makes_its_other_seeds_stale():
    code = """
        class Ring(benchkit.Dataset):
            name = "ring"

            def load(self, seed):
                return benchkit.Data(benchkit.Graph.from_edges([(0, 1)], 10))

        benchkit_datasets = benchkit.hookimpl(lambda: [Ring])
    """
    write_plugin("p/ring.py", code)
    write_method("p/mine.py", "graph.num_nodes")
    write_suite(["mine"], ["p/ring.py", "p/mine.py"], seeds=3, datasets=["ring", TINY])
    for revision, (old, new) in [("", ("10", "11")), ("; revision = 1", ("11", "12"))]:
        edit("p/ring.py", 'name = "ring"', f'name = "ring"{revision}')
        run(out="out")
        edit("p/ring.py", old, new)
        assert run(out="out", seeds=1).frame().stale.tolist() == [0, 1, 1, 0, 0, 0]
        assert run(out="out", datasets="sbm").frame().stale.tolist() == [0, 1, 1, 0, 0, 0]


SCHEDULED = """
for epoch in range(1, self.epochs + 1):
    x = 1 - epoch / (self.epochs + 1)
    context.checkpoint(epoch, np.full((graph.num_nodes, 1), x))
"""


def test_a_checkpoint_never_stands_in_for_a_fit():
    write_method("p/mine.py", "x", SCHEDULED, members="epochs: int = 9")
    write_suite([{"name": "mine", "select": {"epochs": [3, 9]}}], ["p/mine.py"])
    selected = run()
    assert (scores(selected), selected.fits) == ({"mine": pytest.approx(0.7)}, 1)
    write_suite([{"name": "mine", "sweep": {"epochs": [3, 9]}}], ["p/mine.py"])
    assert run().frame().value.tolist() == pytest.approx([0.25, 0.1])
    assert selected.frame().checkpoint_of.item() == "9"
    assert selected.vectors("mine").iloc[0, 0] == pytest.approx(0.7)
    with pytest.warns(UserWarning, match="a checkpoint that no shorter fit equals"):
        selected.model("mine")


def test_a_library_on_the_search_path_is_known_by_its_version_and_never_parsed(monkeypatch):
    for index in range(400):
        write(f"site/big/part_{index}.py", "")
    write("site/big/__init__.py", "X = 1\nif not X: from . import part_0")
    write("site/big-1.dist-info/METADATA", "Name: big\nVersion: 1\n")
    write("site/big-1.dist-info/RECORD", "big/__init__.py,,\n")
    monkeypatch.setattr(sys, "path", [str(Path("site").resolve()), *sys.path])
    write_method("p/mine.py", "big.X", "import big")
    write_suite(["mine", "random"], ["p/mine.py"])
    run()
    write("site/big/part_0.py", "Y = 1")
    assert run().fits == 0
    write("site/big-1.dist-info/METADATA", "Name: big\nVersion: 2\n")
    assert run().fits == 1
