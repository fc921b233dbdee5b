"""Measuring a fit's time and a job's memory."""

import builtins
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import torch
from numba.core import event

_SAMPLE_SECONDS = 0.02


class Stopwatch(event.Listener):
    """Wall time, less what imports and compilation take: only a worker's first job pays those."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self._start = self._paused_at = time.perf_counter()
        self._pauses = 0

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    @contextmanager
    def running(self) -> Iterator[None]:
        plain_import = builtins.__import__

        def untimed_import(*args: Any, **kwargs: Any) -> Any:
            self.on_start()
            try:
                return plain_import(*args, **kwargs)
            finally:
                self.on_end()

        builtins.__import__ = untimed_import
        self._start = time.perf_counter()
        try:
            with event.install_listener("numba:compiler_lock", self):
                yield
        finally:
            builtins.__import__ = plain_import

    def on_start(self, _: object = None) -> None:
        if threading.get_ident() == self._thread:
            self._pauses += 1
            if self._pauses == 1:
                self._paused_at = time.perf_counter()

    def on_end(self, _: object = None) -> None:
        if threading.get_ident() == self._thread:
            self._pauses -= 1
            if self._pauses == 0:
                self._start += time.perf_counter() - self._paused_at


class PeakMemory:
    """The most that this process has held in the `with` block: resident, and on its card."""

    def __init__(self, device: str) -> None:
        self._device, self._process, self._resident = device, psutil.Process(), 0

    def __enter__(self) -> "PeakMemory":
        if self._device != "cpu":
            torch.cuda.set_device(self._device)
            torch.cuda.reset_peak_memory_stats()
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._watch, daemon=True)
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sampler.join()
        if self._device != "cpu":
            torch.cuda.empty_cache()  # other workers share the card

    def so_far(self) -> dict[str, Any]:
        self._sample()
        on_card = 0 if self._device == "cpu" else torch.cuda.max_memory_allocated()
        return {"peak_memory_mb": self._resident / 2**20, "peak_gpu_mb": on_card / 2**20}

    def _watch(self) -> None:
        while not self._done.wait(_SAMPLE_SECONDS):
            self._sample()

    def _sample(self) -> None:
        resident = self._process.memory_info().rss
        self._resident = max(self._resident, resident)
