import builtins
import time
from pathlib import Path

import numpy as np
import pytest

from benchkit._workers.meter import Meter


def test_the_stopwatch_leaves_out_imports(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(clock.pop() + seconds))
    Path("slow_to_import.py").write_text("import time\ntime.sleep(100)")
    monkeypatch.syspath_prepend(Path.cwd())
    stopwatch, plain_import = Meter("cpu"), builtins.__import__
    with stopwatch.running():
        assert builtins.__import__ is plain_import
        __import__("slow_to_import")
        time.sleep(3)
    assert (stopwatch.seconds, clock) == (3, [103])


def test_peak_memory_sees_an_array():
    before = np.ones(2**25)
    with (meter := Meter("cpu")).running():
        held = np.ones(2**26)
        found = meter.memory()
    assert found["peak_memory_mb"] == pytest.approx(held.nbytes / 2**20, abs=before.nbytes / 2**23)
    assert found["peak_gpu_mb"] == 0
