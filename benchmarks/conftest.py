"""Races benchkit against a peer, in turns, so that both meet the same noise on the machine."""

import ctypes
import platform
import time
from functools import lru_cache
from statistics import median

import pytest
import torch
from threadpoolctl import threadpool_limits

from benchkit import Context, InputError
from benchkit._plugins.registry import Registry
from benchkit._workers.device import hardware, resolve_devices
from benchkit._workers.parent import KEEP_FREED_MEMORY
from benchkit.nn._replay import WARM_UP

_RESULTS = []
_MILLION = {"communities": 20, "size": 50_000, "degree": 10, "mixing": 0.2, "features": 128}
_MALLOPT = {"MALLOC_TRIM_THRESHOLD_": -1, "MALLOC_MMAP_THRESHOLD_": -3}


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="cpu or cuda, for both sides")
    parser.addoption("--threads", type=int, default=1, help="threads, for both sides")


def _device(config):
    return resolve_devices(config.getoption("--device"))[0]


@pytest.fixture(scope="session")
def context(request):
    """Both sides get what a worker has: its threads, flushed denormals and its allocator."""
    threads = request.config.getoption("--threads")
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        for name, value in KEEP_FREED_MEMORY.items():
            ctypes.CDLL(None).mallopt(_MALLOPT[name], int(value))
    with threadpool_limits(threads):
        yield Context(device=_device(request.config), threads=threads)


@pytest.fixture(scope="session")
def plugin():
    registry = Registry()
    return lambda kind, name, **parameters: registry.find(kind, name)(**parameters)


@pytest.fixture(scope="session")
def load(plugin):
    @lru_cache(1)
    def load(name):
        try:
            if name == "million":  # nodes, with five million edges and dense features
                return plugin("dataset", "sbm", **_MILLION).load(0)
            return plugin("dataset", name).load(0)
        except InputError as error:
            pytest.skip(f"{name}: {error}")

    return load


@pytest.fixture
def note(request):
    """Add figures to the summary."""
    return lambda figures: _RESULTS.append((request.node.name.removeprefix("test_"), figures))


@pytest.fixture
def race(note, benchmark, context):
    def timed(work, calls):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        if context.device != "cpu":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    def race(ours, peers, *, rounds, seconds=0.0):
        """A turn is one call, or after a warm-up as many as fill `seconds`. Returns its notes."""
        sides = {"benchkit": ours, **peers}
        calls, times = dict.fromkeys(sides, 1), {name: [] for name in sides}
        for name, work in sides.items() if seconds else ():
            timed(work, 1 if context.device == "cpu" else WARM_UP + 1)
            calls[name] = max(1, round(seconds / timed(work, 1)))

        def turns(*names):
            for name in names:
                times[name].append(timed(sides[name], calls[name]))

        benchmark.pedantic(turns, ["benchkit"], teardown=lambda _: turns(*peers), rounds=rounds)
        notes = benchmark.extra_info
        notes |= {
            "calls a round": calls["benchkit"],
            "benchkit ms": 1e3 * median(times["benchkit"]),
        }
        for name in peers:
            ratios = [b / a for a, b in zip(times["benchkit"], times[name], strict=False)]
            notes |= {f"{name} ms": 1e3 * median(times[name]), f"× {name}": median(ratios)}
        note(notes)
        return notes

    return race


def pytest_terminal_summary(terminalreporter, config):
    if not _RESULTS:
        return
    terminalreporter.section("figures; beside a peer, medians")
    machine = hardware([_device(config)])
    terminalreporter.line(f"{machine}, threads: {config.getoption('--threads')}")
    for name, notes in _RESULTS:
        figures = (f"{k} {v:.{4 if v < 1e4 else 6}g}" for k, v in notes.items() if "round" not in k)
        terminalreporter.line(f"{name}: {', '.join(figures)}")
