"""Measuring what a fit's own tensors take on the GPU."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import torch

from ..nn._replay import side_stream


class GpuMeter:
    """It leaves CUDA alone until the fit starts that, so a method that needs no GPU holds none."""

    def __init__(self, device: str, unmeasured: Callable[[], AbstractContextManager[None]]) -> None:
        self._device, self._unmeasured = device, unmeasured
        self._base: int | None = None

    @property
    def peak_bytes(self) -> int:
        if self._base is None:
            return 0
        return max(0, torch.cuda.max_memory_allocated(self._device) - self._base)

    @contextmanager
    def running(self) -> Iterator[None]:
        start_cuda = torch.cuda._lazy_init  # torch looks it up by this name at its first need

        def start_unmeasured() -> None:
            torch.cuda._lazy_init = start_cuda
            with self._unmeasured():
                start_cuda()
                self._take_base()

        if self._device != "cpu" and torch.cuda.is_initialized():
            self._take_base()
        elif self._device != "cpu":
            torch.cuda._lazy_init = start_unmeasured
        try:
            yield
        finally:
            torch.cuda._lazy_init = start_cuda

    def _take_base(self) -> None:
        """cuBLAS takes a workspace for each thread and stream: 32 MB each, on an H100."""
        device = torch.device(self._device)
        with torch.inference_mode(False), torch.enable_grad():
            for stream in (torch.cuda.current_stream(device), side_stream(device)):
                with torch.cuda.stream(stream):
                    _multiply_both_ways(device)
        torch.cuda.synchronize(device)
        torch.cuda.reset_peak_memory_stats(device)
        self._base = torch.cuda.memory_allocated(device)


def _multiply_both_ways(device: torch.device) -> None:
    """The gradient is computed by another thread."""
    x = torch.ones(8, 8, device=device, requires_grad=True)
    x[0].addmm(x @ x, x).sum().backward()
