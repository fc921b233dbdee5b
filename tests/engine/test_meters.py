import time
from pathlib import Path

import numpy as np

from benchkit._engine.meters import PeakMemory, Stopwatch


def test_the_stopwatch_leaves_out_imports(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(clock.pop() + seconds))
    Path("slow_to_import.py").write_text("import time\ntime.sleep(100)")
    monkeypatch.syspath_prepend(Path.cwd())
    stopwatch = Stopwatch()
    with stopwatch.running():
        __import__("slow_to_import")
        time.sleep(3)
    assert (stopwatch.seconds, clock) == (3, [103])


def test_peak_memory_sees_an_array():
    with PeakMemory("cpu") as before:
        empty = before.so_far()
    with PeakMemory("cpu") as during:
        held = np.ones(2**26)
        full = during.so_far()
    assert full["peak_memory_mb"] - empty["peak_memory_mb"] > 0.45 * held.nbytes / 2**20
    assert full["peak_gpu_mb"] == 0
