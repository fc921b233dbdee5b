"""A real cluster of two workers, on loopback."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from benchkit import InputError
from benchkit._workers.cluster.bundle import public_versions
from benchkit._workers.gpus import Gpu

from ..engine import plugin_files
from ..engine.runs import COMMAND, gone, numbers, rows, run, wait_for, write_suite

pytestmark = pytest.mark.runs

distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
remote = pytest.importorskip("benchkit._workers.cluster.remote")

TRAVELLER = """
import os, time
from dataclasses import dataclass
from pathlib import Path
import benchkit

@dataclass(frozen=True)
class Traveller(benchkit.Method):
    name = "traveller"
    gate: str = ""

    def embed(self, graph, context):
        from kit import scale
        if self.gate:
            Path(self.gate, f"at-{os.getpid()}").touch()
        while self.gate and not Path(self.gate, "open").exists():
            time.sleep(0.02)
        context.log(shipped="dask" in __file__ and "dask" in scale.__file__)
        return graph.features * scale.FACTOR

@benchkit.hookimpl
def benchkit_methods():
    return [Traveller]
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        processes=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as cluster:
        yield cluster


def suite_with_a_traveller(*others, tasks=("contrary",), **parameters):
    Path("kit").mkdir()
    Path("kit/__init__.py").touch()
    Path("kit/scale.py").write_text("FACTOR = 2\n")
    Path("traveller.py").write_text(TRAVELLER)
    write_suite([*others, {"name": "traveller", **parameters}], tasks, seeds=2)


def at_the_gate():
    wait_for(lambda: any(Path().glob("at-*")))
    return psutil.Process(int(next(Path().glob("at-*")).name[3:]))


def test_the_numbers_are_a_local_runs_though_a_worker_is_killed(cluster):
    dgi = {"name": "dgi", "dim": 4, "select": {"epochs": [3, 9]}}
    crash = {"name": "faulty", "fault": "segfault"}
    suite_with_a_traveller(dgi, crash, tasks=["contrary", "link-prediction"], gate=str(Path.cwd()))
    Path("theirs.txt").write_text("120 1\n" + "".join(f"{i} {i + 1}\n" for i in range(120)))
    text = Path("s.yaml").read_text()
    Path("s.yaml").write_text(text.replace("name: e", "name: e\n  embeddings: [theirs.txt]"))
    options = {"plugins": ["traveller.py"], "cache": False}
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run, scheduler=cluster.scheduler_address, jobs=None, **options)
        try:
            child = at_the_gate()
            child.parent().parent().kill()  # past the warm parent
            wait_for(lambda: gone(child))
        finally:
            Path("open").touch()
    results = running.result()
    found = rows(results, "error")
    assert set(found.status["faulty"]) == {"error"}
    assert set(found.status.drop("faulty")) == {"ok"}
    assert json.loads(found.log["traveller"].iloc[0]) == {"shipped": 1}
    assert numbers(results) == numbers(run(out="local", **options))
    # The whole graph and link prediction's, at two seeds.
    log = cluster.scheduler.transition_log
    assert len({step.key for step in log if step.key.startswith("graph-")}) == 4


def test_folders_lists_of_files_and_files_beside_a_plugin_travel(cluster):
    body = """
        files = [self.folder / "below/a", *self.files, HERE / "c", Path(self.text)]
        assert all("dask" in str(file.resolve()) for file in files)
    """
    members = "folder: Path\nfiles: tuple[Path, ...]\ntext: str"
    plugin_files.write_method("p/mine.py", "''.join(map(Path.read_text, files))", body, "", members)
    for number, file in enumerate(["data/below/a", "b", "p/c", "d"], 1):
        plugin_files.write(file, str(number))
    method = {"name": "mine", "folder": "data", "files": ["b"], "text": "d"}
    plugin_files.write_suite([method], ["p/mine.py"])

    def on_cluster():
        results = plugin_files.run(scheduler=cluster.scheduler_address)
        return plugin_files.scores(results)["mine"], results.fits

    assert [on_cluster(), on_cluster()] == [(1234, 1), (1234, 0)]
    plugin_files.write("p/c", "9")
    assert on_cluster() == (1294, 1)


def test_a_killed_client_leaves_no_job_running(cluster):
    suite_with_a_traveller(gate=str(Path.cwd()))
    arguments = ["--plugin", "traveller.py", "--scheduler", cluster.scheduler_address]
    with subprocess.Popen([*COMMAND, "run", "s.yaml", "--seeds", "1", *arguments]) as client:
        try:
            child = at_the_gate()
        finally:
            client.kill()
    wait_for(lambda: gone(child))


def test_what_cannot_be_had_is_an_error_and_no_wait(cluster, monkeypatch):
    write_suite(["sketch"])
    with pytest.raises(InputError, match="no worker that was started with --resources GPU=1"):
        run(scheduler=cluster.scheduler_address, device="cuda")
    monkeypatch.setattr("benchkit._workers.cluster.pool._CONNECT_SECONDS", 0.5)
    with socket.socket() as unused, pytest.raises(InputError, match="cannot reach a scheduler"):
        unused.bind(("127.0.0.1", 0))
        run(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_workers_with_other_libraries_are_refused(cluster, monkeypatch):
    from benchkit._workers.cluster import bundle

    versions = bundle.public_versions() | {"numpy": "0.1"}
    monkeypatch.setattr(bundle, "public_versions", lambda: versions)
    write_suite(["sketch"])
    with pytest.raises(InputError, match=r"a worker has numpy .*, but this machine has 0\.1"):
        run(scheduler=cluster.scheduler_address)
    assert not Path("results").exists()


def test_each_gpu_worker_takes_a_gpu_of_its_own():
    """With stand-ins for two GPUs."""
    code = """
from benchkit._workers.cluster import remote
remote._visible_gpus = lambda: ["first", "second"]
try:
    print(remote.own_gpu()[0], remote.own_gpu()[0], flush=True)
except ValueError as error:
    print(error, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"TMPDIR": str(Path.cwd())}
    workers = [
        subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) for _ in "abc"
    ]
    said = sorted(worker.stdout.readline().strip() for worker in workers)
    for worker in workers:
        worker.communicate("\n")
    assert said[:2] == ["0 0", "1 1"]
    assert "Start one such worker for each GPU" in said[2]


@pytest.mark.parametrize(("exclusive", "kept"), [(True, 0), (False, 1)])
def test_no_worker_waits_on_a_gpu_in_exclusive_mode(exclusive, kept, monkeypatch):
    gpu = Gpu("cuda:1", "", exclusive, 2**34)
    monkeypatch.setattr(remote, "_tried_gpu", lambda: gpu)
    monkeypatch.setattr(remote, "get_worker", lambda: Mock(local_directory="."))
    slot = remote._RunOnWorker(Mock(versions=public_versions()), "cuda")._slot
    slot._idle.keep(("fit", "x"), process := Mock(holds_gpu=True))
    assert (slot.device, process.close.call_count) == ("cuda:1", 1 - kept)
