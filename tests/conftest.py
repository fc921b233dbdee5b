import os
import socket
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from benchkit._engine import run as running
from benchkit._report import gallery
from benchkit._workers.parent import warm_parent
from benchkit.nn import _ops

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("BENCHKIT_DATA") or Path(__file__).parents[2] / "shared" / "data")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("gpu") and not torch.cuda.is_available():
            item.add_marker(pytest.mark.skip(reason="needs a CUDA device"))


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test touches the user's folders, or any host but this one."""
    monkeypatch.setenv("BENCHKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("BENCHKIT_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("BENCHKIT_KERNELS", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())  # a plugin file's folder joins it
    monkeypatch.setenv("DGLBACKEND", "pytorch")
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    torch.set_num_threads(1)
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def blank_figures(request, monkeypatch):
    """Drawing would take most of a small run's time, so only tests marked `draws` do it."""

    def blank(chart, paths):
        for path in paths:
            path.parent.mkdir(exist_ok=True)
            path.touch()

    if not request.node.get_closest_marker("draws"):
        monkeypatch.setattr(gallery, "_draw", blank)


@pytest.fixture(autouse=True)
def warm_workers(request, monkeypatch):
    """Loading torch would take most of a small run's time too, so runs share one warm parent."""

    def parent(launch, snapshot, keep):
        assert marked("runs") or marked("gpu"), "a test that starts a run needs the marker `runs`"
        return warm_parent(launch, snapshot, keep or not marked("cold"))

    marked = request.node.get_closest_marker
    monkeypatch.setattr(running, "warm_parent", parent)


@pytest.fixture
def real_data(monkeypatch):
    if not (DATA / "planetoid").is_dir():
        pytest.skip("needs the built-in datasets' files: point BENCHKIT_DATA at them")
    monkeypatch.setenv("BENCHKIT_DATA", str(DATA))
    return DATA


@pytest.fixture
def samples():
    if not (DATA / "samples").is_dir():
        pytest.skip("needs other people's sample files, in a folder `samples` beside the datasets")
    return DATA / "samples"


@pytest.fixture
def portable(monkeypatch):
    """Send CPU tensors down the plain torch path that a GPU takes."""
    monkeypatch.setenv("BENCHKIT_KERNELS", "0")


@pytest.fixture
def interpreted(monkeypatch):
    """Send CPU tensors through the GPU's kernels, in Triton's interpreter."""
    monkeypatch.setenv("BENCHKIT_KERNELS", "gpu")
    monkeypatch.setattr(_ops, "has_kernels", lambda x: False)
    monkeypatch.setattr(_ops, "_triton_works", lambda device: device.type == "cpu")


WAYS = [
    "compiled",
    "threads",
    "portable",
    *(pytest.param(way, marks=pytest.mark.gpu) for way in ("cuda", "cuda kernels")),
]


@pytest.fixture(params=["interpreted"] if os.environ.get("TRITON_INTERPRET") else WAYS)
def device(request, monkeypatch):
    """Each way in which an operation can be computed."""
    if request.param in ("portable", "interpreted"):
        request.getfixturevalue(request.param)
    if request.param == "threads":
        torch.set_num_threads(2)
    monkeypatch.setattr("benchkit_plugins.tasks._probe._LEAST_FOR_A_GPU", 0)
    if request.param == "cuda kernels":
        monkeypatch.setenv("BENCHKIT_KERNELS", "gpu")
    return "cuda" if request.param.startswith("cuda") else "cpu"
