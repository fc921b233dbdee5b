"""How jobs are spread over cards, with stand-ins for the cards and the workers."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest
import torch

from benchkit import InputError
from benchkit._engine import pool
from benchkit._engine.device import resolve_devices
from benchkit._engine.jobs import Outcome

from .conftest import rows, run, write_suite

CARDS = ["cuda:0", "cuda:1"]


def test_devices(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    found = list(map(resolve_devices, ["auto", "cuda", "cuda:1", "cpu"]))
    assert found == [CARDS, CARDS, ["cuda:1"], ["cpu"]]
    with pytest.raises(InputError, match="finds 2 CUDA devices"):
        resolve_devices("cuda:2")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert resolve_devices("auto") == ["cpu"]


def test_jobs_share_cards_and_go_to_the_least_busy(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 32)
    assert (pool.usual_workers(1, CARDS), pool.usual_workers(2, ["cpu"])) == (8, 16)
    cards, ends = {}, [Future() for _ in range(5)]

    def run_on(runner, job, _):
        cards[job] = runner.device[-1]
        return ends[job].result(60)

    monkeypatch.setattr(pool.Runner, "run", run_on)
    monkeypatch.setattr(pool, "Parcel", SimpleNamespace(of=int))
    monkeypatch.setattr(pool, "packed_graph", int)
    monkeypatch.setattr(pool, "hardware", len)
    workers = pool.LocalPool(4, CARDS, None)
    for job in range(3):
        workers.submit(job)
    ends[1].set_result("done")
    assert workers.next_finished() == (1, "done")
    for job in (3, 4):
        workers.submit(job)
    assert not workers.has_room
    for job in (0, 2, 3, 4):
        ends[job].set_result("done")
    workers.close()
    assert [cards[job] for job in range(5)] == ["0", "1", "0", "1", "1"]


def test_a_full_card_is_recorded_as_out_of_memory():
    assert Outcome.from_error(torch.OutOfMemoryError("full")).status == "oom"


@pytest.mark.gpu
def test_a_run_on_a_card_records_its_memory():
    write_suite([{"name": "dgi", "epochs": 5}])
    found = rows(run(device="cuda"))
    assert found.status["dgi"] == "ok"
    assert found.peak_gpu_mb["dgi"] >= 1
