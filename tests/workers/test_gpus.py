"""How jobs are spread over GPUs, with stand-ins for the GPUs and the workers."""

import json
import os
import sys
import threading
from concurrent.futures import Future
from types import MappingProxyType
from unittest.mock import Mock

import pytest
import torch

import benchkit
from benchkit import InputError, Method, Problem, Score, Task, nn
from benchkit._engine import run as running
from benchkit._workers import pool
from benchkit._workers.device import resolve_devices
from benchkit._workers.idle import IdleWorkers
from benchkit._workers.jobs import JobResult, Outcome
from benchkit._workers.slots import WorkerSlot
from benchkit.testing import check

from ..engine.runs import SMALL, rows

GPUS = ["cuda:0", "cuda:1"]


@pytest.fixture
def machine(monkeypatch):
    """Two GPUs, with what trying them and nvidia-smi would print."""
    trial = [["a-1", "", 2**34], ["b-2", "", 2**34]]
    said = {"trial": trial, "modes": "GPU-a-1, Default\nGPU-b-2, Default"}

    def output_of(command):
        if command[0] == "nvidia-smi":
            return said["modes"]
        return json.dumps([trial[int(index)] for index in command[3:]])

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr("benchkit._workers.gpus._output_of", output_of)
    monkeypatch.setattr(pool, "hardware", len)
    return said


def test_a_gpu_without_kernels_is_left_out_or_refused(machine):
    machine["trial"][0] = ["", "no kernel image is available", 0]
    with pytest.warns(UserWarning, match="cuda:0: no kernel image"):
        assert resolve_devices("auto") == ["cuda:1"]
    with pytest.raises(InputError, match="cannot compute on cuda:0"):
        resolve_devices("cuda:0")


def test_check_tries_methods_and_tasks_on_a_gpu(machine):
    class Forgetful(Method):
        name, control = "forgetful", True

        def embed(self, graph, context):
            if context.device != "cpu":
                raise RuntimeError("expected all tensors to be on the same device")
            return graph.adjacency.toarray()

    class Moody(Task):
        name, primary, metrics = "moody", "x", MappingProxyType({"x": "max"})

        def prepare(self, data, seed):
            return Problem(data.graph, None)

        def score(self, problem, embedding, context):
            return [Score({"x": float(context.device == "cpu")})]

    for plugin, detail in ((Forgetful(), "same device"), (Moody(), "0 there, and 1 on the CPU")):
        last = check(plugin, "cuda:1")[-1]
        assert (last.check, last.status) == ("works on cuda:1", "failed")
        assert last.detail.endswith(detail)
        assert not any("works on" in finding.check for finding in check(plugin, "cpu"))


@pytest.mark.runs
def test_a_gpu_in_exclusive_mode_gets_one_job(machine, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 32)
    machine["modes"] = machine["modes"].replace("Default", "Exclusive_Process", 1)
    workers = running._pool(running.Options(), Mock(), None, None, Mock())
    assert sorted(slot.device for slot in workers._slots) == ["cuda:0"] + ["cuda:1"] * 4


def test_a_job_that_finds_a_shared_gpu_full_is_tried_once_more_alone(machine, monkeypatch):
    company, both_running = [], threading.Barrier(2)

    def run_on(slot, job, _):
        if len(company) < 2:
            both_running.wait(60)
        company.append((job, len(workers._running)))
        full = job == "huge" or len(company) <= 2
        return JobResult({"key": Outcome("oom" if full else "ok")})

    workers = pool.LocalPool([WorkerSlot(None, "cuda:0") for _ in range(3)], run_on)
    for job in ("large", "huge"):
        workers.submit(job, b"")
    found = dict(workers.next_finished() for _ in range(2))
    workers.close()
    assert [found[job].outcomes["key"].status for job in ("large", "huge")] == ["ok", "oom"]
    assert sorted(company[2:]) == [("huge", 1), ("large", 1)]


def test_devices(machine, monkeypatch):
    found = list(map(resolve_devices, ["auto", "cuda", "cuda:1", "cpu"]))
    assert found == [GPUS, GPUS, ["cuda:1"], ["cpu"]]
    with pytest.raises(InputError, match="finds 2 CUDA devices"):
        resolve_devices("cuda:2")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert resolve_devices("auto") == ["cpu"]


def test_jobs_share_gpus_and_go_to_the_least_busy(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 32)
    assert (pool.usual_workers(1, GPUS), pool.usual_workers(2, ["cpu"])) == (8, 16)
    gpus, ends = {}, [Future() for _ in range(5)]

    def run_on(slot, job, _):
        gpus[job] = slot.device[-1]
        return ends[job].result(60)

    monkeypatch.setattr(pool, "hardware", len)
    workers = pool.LocalPool([WorkerSlot(None, gpu) for gpu in GPUS * 2], run_on)
    for job in range(3):
        workers.submit(job, b"")
    ends[1].set_result(JobResult())
    assert workers.next_finished() == (1, JobResult())
    for job in (3, 4):
        workers.submit(job, b"")
    assert not workers.has_room
    for job in (0, 2, 3, 4):
        ends[job].set_result(JobResult())
    workers.close()
    assert [gpus[job] for job in range(5)] == ["0", "1", "0", "1", "1"]


def test_a_full_gpu_is_recorded_as_out_of_memory():
    assert Outcome.from_error(torch.OutOfMemoryError("full")).status == "oom"
    assert Outcome.from_error(RuntimeError("CUBLAS_STATUS_ALLOC_FAILED")).status == "oom"
    assert Outcome.from_error(torch.AcceleratorError("CUDA error: out of memory")).status == "oom"
    assert Outcome.from_error(torch.AcceleratorError("CUDA error: misaligned")).status == "error"
    with pytest.raises(RuntimeError) as refusal:
        torch.empty(2**50)
    assert Outcome.from_error(refusal.value).status == "oom"


def test_slots_share_their_workers_and_only_those_on_the_gpu_count_against_it():
    idle = IdleWorkers(slots=4, most_on_gpu=2)
    workers = {name: Mock(holds_gpu=name.isupper()) for name in "aAbBcC"}
    for name, process in workers.items():
        idle.keep(("fit", name), process)
    assert [name for name, process in workers.items() if process.close.called] == ["B"]
    assert [idle.take(("fit", "A")), idle.take(("fit", "A"))] == [workers["A"], None]


@pytest.mark.runs
@pytest.mark.skipif(torch.cuda.is_available(), reason="its GPUs are stand-ins")
def test_a_worker_sees_its_own_gpu_alone_and_is_used_again_by_any_slot(machine, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    monkeypatch.setattr(pool, "hardware", lambda _: {})

    def telling(graph, context):
        assert context.device == "cuda:0"
        seen = int(os.environ["CUDA_VISIBLE_DEVICES"])
        context.log(seen=seen, pid=os.getpid(), started=torch.cuda.is_initialized())
        return graph.features

    found = benchkit.evaluate(telling, SMALL, "clustering", seeds=6, device="cuda:1", jobs=2)
    logs = [json.loads(log) for log in rows(found, "nmi").log["telling"]]
    assert {(log["seen"], log["started"]) for log in logs} == {(7, False)}
    assert len({log["pid"] for log in logs}) <= 2


@pytest.mark.runs
@pytest.mark.cold
def test_training_in_plain_torch_does_not_import_its_compiler(portable):
    def trained(graph, context):
        line = torch.nn.Linear(1, 1)
        output = benchkit.Embedding(graph.features)
        nn.train(line, lambda: line.weight.sum(), lambda: output, context, epochs=2, lr=0.1)
        context.log(imported="torch._dynamo" in sys.modules)
        return output

    found = benchkit.evaluate(trained, SMALL, "clustering", seeds=1, device="cpu", jobs=1)
    assert not json.loads(rows(found, "nmi").log["trained"])["imported"]


@pytest.mark.gpu
def test_a_run_records_the_memory_of_the_fits_own_tensors():
    def holding(graph, context):
        weight = torch.ones(64, 64, device=context.device, requires_grad=True)
        held = torch.ones(2**20 * 10, dtype=torch.uint8, device=context.device)
        (weight @ weight).sum().backward()
        return graph.features * held[0].item()

    def idling(graph, context):
        context.log(started=torch.cuda.is_initialized())
        return graph.features

    methods = [holding, idling, {"name": "dgi", "epochs": 20, "dim": 8}]
    results = benchkit.evaluate(methods, SMALL, "clustering", seeds=2, device="cuda", jobs=1)
    found = rows(results, "nmi")
    holder, idler, dgi = (found.loc[name] for name in ("holding", "idling", "dgi"))
    assert holder.peak_gpu_mb.tolist() == pytest.approx([10, 10], abs=0.5)
    assert (holder.peak_memory_mb < 100).all(), "CUDA's start is not the fit's"
    assert all(0 < size < 5 for size in dgi.peak_gpu_mb)
    assert idler.peak_gpu_mb.isna().all()
    assert dgi.search_cost.isna().all() and (idler.search_cost > 0).all()
    assert not any(json.loads(log)["started"] for log in idler.log)


@pytest.mark.gpu
def test_a_fit_that_fills_or_breaks_the_gpu_costs_its_own_cell():
    def moody(graph, context):
        x = torch.ones(2, device=context.device)
        if context.seed == 0:
            x.new_empty(2**45)
        if context.seed == 2:
            x[torch.tensor([5], device=context.device)].item()  # after which CUDA refuses all work
        return graph.features * x[0].item()

    results = benchkit.evaluate(moody, SMALL, "clustering", seeds=4, device="cuda", jobs=1)
    assert rows(results, "nmi").status["moody"].tolist() == ["oom", "ok", "error", "ok"]
