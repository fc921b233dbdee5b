"""Sees a job through in a child process, charging each fault to the step that it happened in."""

import pickle
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace

import cloudpickle

from .jobs import Fault, Fit, Job, JobResult, Outcome
from .process import Launch, Packed, Process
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
# Larger buffers it does hand back. In huge pages they return with a 512th of the faults.
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def worker_environment(threads: int) -> dict[str, str]:
    return KEEP_FREED_MEMORY | _HUGE_PAGES | dict.fromkeys(_THREAD_VARIABLES, str(threads))


@dataclass(frozen=True)
class Parcel:
    """A job without its graph, pickled: only the child needs the plugins to open it."""

    job: bytes
    keys: Sequence[str]

    @classmethod
    def of(cls, job: Job) -> "Parcel":
        requests = [request.on(None) for request in job.requests]
        return cls(cloudpickle.dumps(replace(job, requests=requests)), [r.key for r in requests])


def packed_graph(job: Job) -> bytes:
    return pickle.dumps(job.requests[0].problem.graph, pickle.HIGHEST_PROTOCOL)


class Runner:
    """Keeps its process from job to job, and starts another after a fault."""

    def __init__(self, launch: Launch, device: str, abandoned: Callable[[], bool] = bool) -> None:
        self.device = device
        self.process: Process | None = None
        self._launch, self._abandoned = launch, abandoned
        self._stopped, self._starting = False, threading.Lock()

    def run(self, parcel: Parcel, graph: bytes) -> JobResult:
        outcomes: dict[str, Outcome] = {}
        fits: dict[str, Fit] = {}
        fit_count = 0
        while at_stake := [key for key in parcel.keys if key not in outcomes]:
            earlier, process = self.process, self._living_process()
            arguments = Packed(parcel.job), Packed(graph), set(at_stake), dict(fits), self.device
            try:
                for done, following in process.stream(run_job, *arguments):
                    outcomes |= {key: process.explained(o) for key, o in done.outcomes.items()}
                    fits |= done.fits
                    fit_count, at_stake = fit_count + done.fit_count, following
            except Fault as fault:
                # Earlier jobs may have left memory behind, so only a fresh process is proof.
                if not (fault.outcome.status == "oom" and process is earlier):
                    outcomes |= dict.fromkeys(at_stake, fault.outcome)
        if self.device != "cpu" and any(outcome.failed for outcome in outcomes.values()):
            self.release()  # some CUDA errors fail every later call of the process
        return JobResult(outcomes, fits, fit_count)

    def stop(self) -> None:
        """From any thread: end the job that is running, and start no other."""
        with self._starting:
            self._stopped = True
            if self.process:
                self.process.kill()

    def release(self) -> None:
        """Between jobs: end the process and free its pipes."""
        if self.process:
            self.process.close()

    def _living_process(self) -> Process:
        with self._starting:
            if self._stopped or self._abandoned():
                raise CancelledError
            if not (self.process and self.process.alive):
                self.release()
                self.process = Process(self._launch, self._abandoned)
            return self.process
