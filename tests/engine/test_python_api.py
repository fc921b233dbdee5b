"""benchkit from a script or a notebook."""

import cProfile
import pstats
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import benchkit
from benchkit import InputError

from ..helpers import command, easy_sbm, saved
from .plugin_files import run, write_method, write_suite
from .runs import COMMAND

pytestmark = pytest.mark.runs

ROOT = Path(__file__).parents[2]
SBM = {"name": "sbm", "communities": 3, "size": 40, "degree": 10, "features": 4}
OPTIONS = {"seeds": 2, "jobs": 1, "quiet": True, "device": "cpu"}
SKETCH = """
from dataclasses import dataclass
import numpy as np
import benchkit

POWER = 1

def noise(graph, context, dim):
    return np.random.default_rng(context.seed).normal(size=(graph.num_nodes, dim)) ** POWER

def function(graph, context):
    return graph.adjacency @ noise(graph, context, 8)

@dataclass(frozen=True)
class Sketch(benchkit.Method):
    name = "sketch"
    dim: int = 4

    def embed(self, graph, context):
        return graph.adjacency @ noise(graph, context, self.dim)
"""


def cell(code):
    """As a notebook runs it."""
    exec(compile(code, "<cell>", "exec"), names := {"__name__": "__main__"})
    return names


def values(results, method):
    return results.frame().query("method == @method").value.tolist()


def test_instances_functions_and_mappings_give_the_numbers_of_a_suite():
    saved("p.py", SKETCH + "benchkit_methods = benchkit.hookimpl(lambda: [Sketch])")
    experiment = {"name": "e", "datasets": [SBM], "methods": [{"name": "sketch", "dim": 8}]}
    suite = {"plugins": ["p.py"], "experiments": [experiment | {"tasks": ["classification"]}]}
    saved("s.yaml", str(suite))
    command("run s.yaml --seeds 2 --jobs 1 --no-cache")
    wanted, names = values(benchkit.load_results("results/s"), "sketch"), cell(SKETCH)
    methods = [names["Sketch"](dim=8), names["function"]]
    results = benchkit.evaluate(methods, SBM, tasks=["classification"], **OPTIONS)
    assert values(results, "sketch") == values(results, "function") == wanted
    assert values(benchkit.run(suite, cache=False, **OPTIONS), "sketch") == wanted
    summary = results.summary().set_index("method")
    assert summary.index.tolist() == ["sketch", "function", "largest-class"]
    assert summary["mean"]["sketch"] == pytest.approx(np.mean(wanted[::3]))


@pytest.mark.parametrize(
    ("old", "new", "refits"),
    [
        ("POWER = 1", "\n\nPOWER = 1  # as it was", False),
        ("POWER = 1", "POWER = 3", True),
        (".normal(", ".uniform(", True),
        ("adjacency @", "adjacency * 2 @", True),
    ],
)
def test_an_edited_cell_is_refitted(old, new, refits):
    for code in (SKETCH, SKETCH.replace(old, new)):
        names = cell(code)
        methods = [names["Sketch"](), names["function"]]
        results = benchkit.evaluate(methods, SBM, "clustering", out="out", **OPTIONS)
    assert results.fits == 4 * refits


def test_a_script_without_a_guard_reuses_its_fits_in_another_process():
    call = f"print(benchkit.evaluate([Sketch(), function], {SBM}, 'clustering', **{OPTIONS}).fits)"
    saved("script.py", f"{SKETCH}\n{call}")
    done = [subprocess.run([sys.executable, "script.py"], capture_output=True) for _ in "ab"]
    assert [each.stdout.split() for each in done] == [[b"4"], [b"0"]], done[0].stderr


def test_without_tasks_they_are_those_that_the_data_allows():
    data = easy_sbm()
    tasks = set(benchkit.evaluate("random", data, **OPTIONS).frame().task)
    assert tasks == {"classification", "link-prediction", "clustering"}
    assert set(benchkit.evaluate("random", data.graph, **OPTIONS).frame().task) == {
        "link-prediction",
        "link-ranking",
    }


def test_a_rows_vectors_and_model():
    data = easy_sbm()
    ids = [f"n{node}" for node in range(240)]
    data = benchkit.Data(
        benchkit.Graph(data.graph.adjacency, data.graph.features, ids=ids), data.labels
    )
    methods = [{"name": "dgi", "dim": 4, "select": {"epochs": [2, 9]}}, "gcn"]
    tasks = [{"name": "classification", "repeats": 2}, "link-prediction"]
    results = benchkit.evaluate(methods, data, tasks, **OPTIONS)
    vectors = results.vectors("dgi", task="classification", seed=1)
    assert vectors.index.tolist() == ids
    row = (
        results.frame().query("method == 'dgi' and task == 'classification' and seed == 1").iloc[0]
    )
    shutil.rmtree("cache")
    assert results.vectors(row).equals(vectors)
    assert np.array_equal(results.model(row).embed(data.graph).vectors, vectors)
    assert not results.vectors("dgi", task="link-prediction", seed=1).equals(vectors)
    assert results.model("gcn", split=1).predict(data.graph).shape == (240, 4)
    for given, message in [("dgi", "name the task"), ("dgo", "'dgi'"), ("largest-class", "no vec")]:
        with pytest.raises(InputError, match=message):
            results.vectors(given)


def test_a_folder_finds_the_plugins_that_its_suite_listed():
    write_method("p/mine.py", "__import__('helper').X")
    saved("p/helper.py", "X = 7")
    write_suite(["mine"], ["p/mine.py"])
    run(out="out")
    shutil.rmtree("cache")
    assert set(benchkit.load_results("out").vectors("mine")[0]) == {7}
    command("embed --from out --out x.csv")
    assert Path("x.csv").read_text().splitlines()[1] == "0,7.0"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: benchkit.evaluate(["dgi"]), "missing a required argument: 'data'"),
        (lambda: benchkit.evaluate([], "digits"), "at least one method"),
        (lambda: benchkit.evaluate([3], "digits"), r"methods\[0\]: unknown method '3'"),
        (lambda: benchkit.evaluate([object()], "digits"), "a method is a name"),
        (lambda: benchkit.evaluate([lambda graph: 0], "digits"), "two arguments"),
        (lambda: benchkit.evaluate("dgi", np.eye(3)), "Data.from_pyg"),
        (lambda: benchkit.evaluate("dgi", None), "dataset"),
        (lambda: benchkit.evaluate("dgi", "digits", [len]), "a task is a name"),
        (lambda: benchkit.evaluate("dgi", "digits", seeds="3"), "seeds must be a whole number"),
        (lambda: benchkit.evaluate("dgi", "digits", seed=3), "Did you mean 'seeds'"),
        (lambda: benchkit.evaluate({"name": "dgi", "dim": object()}, "digits"), "dim of dgi"),
        (lambda: benchkit.run(3), "suite must be"),
        (lambda: benchkit.run("quick", methods=[3]), "methods must be"),
        (lambda: benchkit.run("quick", device=0), "device must be text"),
        (lambda: benchkit.run("quick", debug=True, timeout=3), "drop --timeout"),
        (lambda: benchkit.run({"experiments": [{"name": "e"}]}), r"experiments\[0\]: .*needs"),
        (lambda: benchkit.load_results(None), "directory must be"),
        (lambda: benchkit.compare("a", "b", tolerances=0.1), "tolerances must be"),
    ],
)
def test_wrong_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_subpackages_need_no_import_of_their_own():
    code = "import benchkit; benchkit.io.GraphFile, benchkit.testing.check, benchkit.nn.__all__"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_debugging_gives_a_prompt_and_a_traceback():
    write_method("p/mine.py", "1 / (secret - 42)", "secret = 42\nbreakpoint()")
    write_suite(["mine"], ["p/mine.py"])
    line = [*COMMAND, "run", "s.yaml", "--debug", "--device", "cpu"]
    done = subprocess.run(line, input="p secret + 1\nc\n", capture_output=True, text=True)
    assert "(Pdb) 43" in done.stdout
    assert done.returncode == 1
    assert 'mine.py", line' in done.stderr
    assert done.stderr.rstrip().endswith("ZeroDivisionError: division by zero")


def test_a_profiler_sees_a_debugged_fit_which_the_cache_does_not():
    function = cell(SKETCH)["function"]
    with cProfile.Profile() as profile:
        debugged = benchkit.evaluate(function, SBM, "clustering", debug=True, **OPTIONS)
    assert pstats.Stats(profile).get_stats_profile().func_profiles["noise"].ncalls == "2"
    assert not Path("cache").exists()
    usual = benchkit.evaluate(function, SBM, "clustering", **OPTIONS)
    assert values(debugged, "function") == values(usual, "function")


def test_the_example_notebook_runs_in_a_real_kernel(monkeypatch):
    nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}", prepend=":")
    monkeypatch.setenv("IPYTHONDIR", str(Path.cwd()))
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", 4)
    nbclient.execute(notebook, timeout=600)
    printed = "".join(o.get("text", "") for c in notebook.cells for o in c.get("outputs", ()))
    assert "2 fits" in printed, "only the edited function is fitted again"
    assert "(181, 16)" in printed
