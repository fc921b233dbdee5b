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
    monkeypatch.setattr(pool.loky, "cpu_count", lambda: 32)
    assert (pool.usual_workers(1, CARDS), pool.usual_workers(2, ["cpu"])) == (8, 16)
    sent = []

    def submit(function, job, device):
        sent.append((device, Future()))
        return sent[-1][1]

    monkeypatch.setattr(pool.Pool, "_start", lambda _: SimpleNamespace(submit=submit))
    workers = pool.Pool(4, CARDS, 1, [])
    for job in range(3):
        workers.submit(job)
    sent[1][1].set_result("done")
    assert workers.next_finished() == (1, "done")
    for job in range(2):
        workers.submit(job)
    assert [device[-1] for device, _ in sent] == ["0", "1", "0", "1", "1"]
    assert not workers.has_room


def test_a_full_card_is_recorded_as_out_of_memory():
    assert Outcome.from_error(torch.OutOfMemoryError("full")).status == "oom"


@pytest.mark.gpu
def test_a_run_on_a_card_records_its_memory():
    write_suite([{"name": "dgi", "epochs": 5}])
    found = rows(run(device="cuda"))
    assert found.status["dgi"] == "ok"
    assert found.peak_gpu_mb["dgi"] >= 1
