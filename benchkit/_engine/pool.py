"""Workers on this machine, each held to its share of the cores."""

import queue
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from .device import hardware
from .jobs import Job, JobResult
from .process import Launch
from .runner import Parcel, Runner, packed_graph

_JOBS_ON_A_CARD = 4


class Pool(Protocol):
    """Where jobs run: here, or on a cluster."""

    device: str
    """The type: cpu or cuda."""
    size: int
    hardware: Mapping[str, Any]

    @property
    def has_room(self) -> bool: ...
    def submit(self, job: Job) -> None: ...
    def next_finished(self) -> tuple[Job, JobResult]: ...
    def close(self) -> None: ...


def most_workers(threads: int) -> int:
    import joblib  # which knows a container's share of the cores

    return max(1, int(joblib.cpu_count()) // threads)


def usual_workers(threads: int, devices: Sequence[str]) -> int:
    """A small job leaves a card mostly idle, so several share one; each costs it some memory."""
    most = most_workers(threads)
    return most if list(devices) == ["cpu"] else min(most, _JOBS_ON_A_CARD * len(devices))


class LocalPool:
    """A process per worker, started when first needed, and a thread that waits for it."""

    def __init__(self, size: int, devices: Sequence[str], launch: Launch) -> None:
        self.device, self.size = devices[0].partition(":")[0], size
        self.hardware: Mapping[str, Any] = hardware(devices)
        self._runners = [Runner(launch, devices[index % len(devices)]) for index in range(size)]
        self._running: dict[Runner, Job] = {}
        self._finished: queue.SimpleQueue[tuple[Runner, Future[JobResult]]] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(size)

    @property
    def has_room(self) -> bool:
        return len(self._running) < self.size

    def submit(self, job: Job) -> None:
        load = Counter(runner.device for runner in self._running)
        idle = (runner for runner in self._runners if runner not in self._running)
        runner = min(idle, key=lambda runner: (load[runner.device], runner.process is None))
        self._running[runner] = job
        future = self._threads.submit(runner.run, Parcel.of(job), packed_graph(job))
        future.add_done_callback(lambda done: self._finished.put((runner, done)))

    def next_finished(self) -> tuple[Job, JobResult]:
        runner, future = self._finished.get()
        return self._running.pop(runner), future.result()

    def close(self) -> None:
        for runner in self._runners:
            runner.stop()
        self._threads.shutdown()
        for runner in self._runners:
            runner.release()
