"""Worker processes, each held to its share of the cores."""

import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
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
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


def most_workers(threads: int) -> int:
    return max(1, int(loky.cpu_count()) // threads)


class Pool:
    """An executor per worker, started when first needed, so a crash costs only its own job."""

    def __init__(self, workers: int, threads: int, plugin_files: Sequence[Path]) -> None:
        self._workers, self._plugin_files = workers, plugin_files
        self._environment = _KEEP_FREED_MEMORY | dict.fromkeys(_THREAD_VARIABLES, str(threads))
        self._idle: list[loky.ProcessPoolExecutor] = []
        self._running: dict[Future[JobResult], tuple[Job, loky.ProcessPoolExecutor]] = {}

    @property
    def has_room(self) -> bool:
        return len(self._running) < self._workers

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def submit(self, job: Job) -> None:
        executor = self._idle.pop() if self._idle else self._start()
        self._running[executor.submit(run_job, job)] = job, executor

    def next_finished(self) -> tuple[Job, JobResult]:
        future = wait(self._running, return_when=FIRST_COMPLETED).done.pop()
        job, executor = self._running.pop(future)
        if error := future.exception():
            executor.shutdown(kill_workers=True)
            failure = Outcome("error", f"the worker process failed: {describe(error)}")
            return job, JobResult({request.key: failure for request in job.requests})
        self._idle.append(executor)
        return job, future.result()

    def close(self) -> None:
        for executor in self._idle:
            executor.shutdown()
        for _, executor in self._running.values():
            executor.shutdown(kill_workers=True)

    def _start(self) -> loky.ProcessPoolExecutor:
        arguments = (os.getpid(), self._plugin_files)
        return loky.ProcessPoolExecutor(
            1, initializer=_prepare_worker, initargs=arguments, env=self._environment
        )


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
