"""What a plugin does to its process is its own affair."""

import gzip
import json
import time
from pathlib import Path

import pytest

from ..engine.plugin_files import ECHO, run, scores, write, write_method, write_plugin, write_suite

pytestmark = pytest.mark.runs


def test_each_plugin_has_its_own_local_modules(monkeypatch):
    for name, number in {"a": 1, "b": 2}.items():
        top = "import utils\nfrom kinds import Kind"
        members = "kind: Kind = Kind.ONE\nstart: int = utils.X"
        value = "self.start * utils.X * late.X * (self.kind is Kind.ONE)"
        write_method(f"{name}/{name}.py", value, "import late", top, members)
        write(f"{name}/kinds.py", "import enum\nKind = enum.Enum('Kind', 'ONE TWO')")
        for module in ("utils", "late"):
            write(f"{name}/{module}.py", f"X = {number}")
    write_plugin("judge/echo.py", "import utils\n" + ECHO.replace("[0, 0]", "[0, 0] * utils.X"))
    write("judge/utils.py", "X = 10")
    write("utils.py", "X = 7")
    monkeypatch.syspath_prepend(".")  # as when the user's script lies here
    write_suite(["a", "b"], ["a/a.py", "b/b.py"])
    assert scores(run()) == scores(run(debug=True)) == {"a": 10, "b": 80}


MEDDLING = """
import torch
seen = torch.ones(1).element_size() + torch.get_num_threads() + len(os.listdir())
torch.set_default_dtype(torch.float64)
torch.set_num_threads(2)
os.chdir("/")
np.linalg.norm = None
"""


def test_a_method_that_changes_its_process_changes_no_result():
    write_method("p/meddler.py", "seen", MEDDLING)
    methods = [{"name": "dgi", "dim": 4, "epochs": 5}, "propagated"]
    tasks = [{"name": "classification", "train": 0.5}, "echo"]
    write_suite(["meddler", *methods], ["p/meddler.py"], seeds=2, tasks=tasks)
    alone = run(methods=["dgi", "propagated"], cache=False, out="results/alone").frame()
    frame = run(cache=False).frame()
    assert set(frame.status) == {"ok"}
    assert frame[frame.method.isin(alone.method)].value.tolist() == alone.value.tolist()
    assert frame.query("method == 'meddler' and task == 'echo'").value.nunique() == 1


def test_memory_is_the_methods_own():
    hold = "import time\nHELD.append(np.ones(self.mb * 2**17))\ntime.sleep(0.05)"
    write_method("p/holder.py", "1", hold, "HELD = []", "mb: int = 0")
    write_method("p/importer.py", "1", "import heavy")
    write("p/heavy.py", "import numpy\nX = numpy.ones(2**25)")
    methods = [{"name": "holder", "sweep": {"mb": [200, 1]}}, "importer", "random"]
    write_suite(methods, ["p/holder.py", "p/importer.py"], seeds=2)
    found = run().frame().peak_memory_mb.tolist()
    assert found == pytest.approx([200] * 2 + [0] * 6, abs=25)


def test_printing_is_not_throttled(monkeypatch):
    """By what the fit waits for, not by the clock: a reader that is stuck must not hold it up."""

    class StuckUntilTheFitEnds:
        def write(self, text):
            while text.startswith("xxx") and not Path("done").exists():
                time.sleep(0.01)
            return len(text)

        flush = isatty = staticmethod(bool)

    write_method("p/loud.py", "1", "print('x' * 10**7)\nPath('done').touch()")
    write_suite(["loud"], ["p/loud.py"])
    monkeypatch.setattr("sys.stderr", StuckUntilTheFitEnds())
    assert scores(run()) == {"loud": 1}


CHILDREN = {
    "pool": "import multiprocessing as m\nwith m.get_context('spawn').Pool(1) as pool:\n"
    "    x = sum(pool.map(twice, [1, 2]))",
    "parallel": "import joblib\nx = sum(joblib.Parallel(2)(map(joblib.delayed(twice), [1, 2])))",
}


def test_a_plugins_processes_can_call_its_functions():
    for name, body in CHILDREN.items():
        top = "import helper\ndef twice(x):\n    return helper.X * x"
        write_method(f"p/{name}.py", "x", body, top)
    write("p/helper.py", "X = 2")
    write_suite([*CHILDREN], [f"p/{name}.py" for name in CHILDREN])
    assert scores(run(timeout=60)) == dict.fromkeys(CHILDREN, 6)


def test_pages_that_a_loaders_processes_share_count_once():
    top = """
        class Slow(list):
            def __getitem__(self, index):
                __import__("time").sleep(0.2)
                return 1
    """
    body = """
        from torch.utils.data import DataLoader
        held = np.ones(2**24)
        x = sum(DataLoader(Slow(range(8)), num_workers=4))
    """
    write_method("p/loading.py", "x", body, top)
    write_suite(["loading"], ["p/loading.py"])
    assert scores(run(memory_limit="800MB")) == {"loading": 8}


FACTORY = """
def make(number):
    @dataclass(frozen=True)
    class Made(benchkit.Method):
        name = f"made-{number % 10}"

        def embed(self, graph, context):
            import helper
            return np.full((graph.num_nodes, 1), number * helper.X)

    return Made

benchkit_methods = benchkit.hookimpl(lambda: [make(1), make(int((HERE / "n").read_text()))])
"""


def test_classes_made_by_a_factory():
    write_plugin("p/factory.py", FACTORY)
    write("p/helper.py", "X = 1")
    write_suite(["made-1", "made-2"], ["p/factory.py"])
    for number in (2, 12):
        write("p/n", str(number))
        assert scores(run()) == {"made-1": 1, "made-2": number}
    assert run().fits == 0


def test_a_built_in_is_charged_with_no_path_of_this_machine():
    methods = [{"name": name, "epochs": 2} for name in ("dgi", "gae", "gcn")]
    write_suite(methods, [], tasks=[{"name": "classification", "train": 0.5}, "link-prediction"])
    used = json.loads(gzip.decompress((run().directory / "used.json.gz").read_bytes()))
    keys = {key for usage in used["usages"].values() for key in usage["entries"]}
    assert {"library:torch", "module:benchkit_plugins.methods.dgi"} <= keys
    assert not [key for key in keys if "/" in key]
