"""What a run costs when its plugins cost nothing."""

import time

import benchkit

PLUGINS = """
from dataclasses import dataclass
import numpy as np
import benchkit

@dataclass(frozen=True)
class Idle(benchkit.Method):
    name = "idle"
    row: int = 0
    column: int = 0
    def embed(self, graph, context):
        return np.ones((graph.num_nodes, 1))

class Nod(benchkit.Task):
    name, primary, metrics = "nod", "score", {"score": "max"}
    def prepare(self, data, seed):
        return benchkit.Problem(data.graph, None)
    def score(self, problem, embedding, context):
        return [benchkit.Score({"score": 1}, {"score": 1})]

benchkit_methods = benchkit.hookimpl(lambda: [Idle])
benchkit_tasks = benchkit.hookimpl(lambda: [Nod])
"""
ROWS, COLUMNS = 1000, 100


def test_100_000_cells(tmp_path, monkeypatch, note):
    monkeypatch.setenv("BENCHKIT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "idle.py").write_text(PLUGINS)
    (suite := tmp_path / "idle.yaml").write_text(f"""
        plugins: [idle.py]
        seeds: 1
        experiments:
          - name: idle
            datasets: [{{name: sbm, communities: 2, size: 10}}]
            methods: [{{name: idle, sweep: {{row: {[*range(ROWS)]}, column: {[*range(COLUMNS)]}}}}}]
            tasks: [nod]
    """)
    cells, figures = ROWS * COLUMNS, {}
    for name, fits in [("first run", cells), ("finished", 0)]:
        start, own = time.perf_counter(), time.process_time()
        results = benchkit.run(suite, out=tmp_path / "out", device="cpu", quiet=True)
        figures[f"{name}, ms a cell"] = 1e3 * (time.perf_counter() - start) / cells
        figures[f"{name}, the client's share"] = 1e3 * (time.process_time() - own) / cells
        assert (results.fits, results.failed) == (fits, 0)
    note(figures)
