"""Worker processes, each held to its share of the cores."""

import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path

import loky

from .._errors import describe
from .._registry import import_file
from .jobs import Job, JobResult, Outcome
from .worker import run_job

_THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# glibc would hand each epoch's freed buffers back to the system, and fault them in again.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
_JOBS_ON_A_CARD = 4


def most_workers(threads: int) -> int:
    return max(1, int(loky.cpu_count()) // threads)


def usual_workers(threads: int, devices: Sequence[str]) -> int:
    """A small job leaves a card mostly idle, so several share one; each costs it some memory."""
    most = most_workers(threads)
    return most if list(devices) == ["cpu"] else min(most, _JOBS_ON_A_CARD * len(devices))


@dataclass
class _Worker:
    device: str
    executor: loky.ProcessPoolExecutor | None = None


class Pool:
    """An executor per worker, started when first needed, so a crash costs only its own job."""

    def __init__(
        self, workers: int, devices: Sequence[str], threads: int, plugin_files: Sequence[Path]
    ) -> None:
        self._plugin_files = plugin_files
        self._environment = KEEP_FREED_MEMORY | dict.fromkeys(_THREAD_VARIABLES, str(threads))
        self._idle = [_Worker(devices[index % len(devices)]) for index in range(workers)]
        self._running: dict[Future[JobResult], tuple[Job, _Worker]] = {}

    @property
    def has_room(self) -> bool:
        return bool(self._idle)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def submit(self, job: Job) -> None:
        load = Counter(worker.device for _, worker in self._running.values())
        worker = min(self._idle, key=lambda w: (load[w.device], w.executor is None))
        self._idle = [other for other in self._idle if other is not worker]
        worker.executor = worker.executor or self._start()
        self._running[worker.executor.submit(run_job, job, worker.device)] = job, worker

    def next_finished(self) -> tuple[Job, JobResult]:
        future = wait(self._running, return_when=FIRST_COMPLETED).done.pop()
        job, worker = self._running.pop(future)
        self._idle.append(worker)
        if error := future.exception():
            _stop(worker, kill=True)
            failure = Outcome("error", f"the worker process failed: {describe(error)}")
            return job, JobResult({request.key: failure for request in job.requests})
        return job, future.result()

    def close(self) -> None:
        for _, worker in self._running.values():
            _stop(worker, kill=True)
        for worker in self._idle:
            _stop(worker, kill=False)

    def _start(self) -> loky.ProcessPoolExecutor:
        arguments = (os.getpid(), self._plugin_files)
        return loky.ProcessPoolExecutor(
            1, initializer=_prepare_worker, initargs=arguments, env=self._environment
        )


def _stop(worker: _Worker, kill: bool) -> None:
    if worker.executor:
        worker.executor.shutdown(kill_workers=kill)
    worker.executor = None


def _prepare_worker(client: int, plugin_files: Sequence[Path]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the client's to act on
    threading.Thread(target=_exit_with, args=[client], daemon=True).start()
    # loky takes growth since the first job for a leak, and would restart the worker.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = 2**62
    for path in plugin_files:
        import_file(path)


def _exit_with(client: int) -> None:
    import psutil

    while psutil.pid_exists(client):
        time.sleep(0.5)
    os._exit(1)
