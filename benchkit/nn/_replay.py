"""A training step as one CUDA graph, since small kernels take longer to launch than to run."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

WARM_UP = 3  # steps in which Adam's state and the matrices' transposes are made


class Replay:
    """Runs a step as it is a few times, then records its kernels, and from then on launches those.

    It does not keep the step, whose owner would then wait for the garbage collector to be freed.
    """

    def __init__(self, device: torch.device) -> None:
        self._device, self._calls = device, 0
        self._recorded: tuple[torch.cuda.CUDAGraph, Tensor] | None = None

    def __call__(self, step: Callable[[], Tensor]) -> Tensor:
        self._calls += 1
        with torch.cuda.device(self._device):
            if self._calls <= WARM_UP:
                return self._warm_up(step)
            graph, result = self._recorded = self._recorded or self._record(step)
            graph.replay()
            return result.clone()

    def _warm_up(self, step: Callable[[], Tensor]) -> Tensor:
        usual, side = torch.cuda.current_stream(), side_stream(self._device)
        side.wait_stream(usual)
        with torch.cuda.stream(side):
            result = step()
        usual.wait_stream(side)
        return result

    def _record(self, step: Callable[[], Tensor]) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side_stream(self._device)):
            result = step()
        return graph, result


@cache
def side_stream(device: torch.device) -> torch.cuda.Stream:
    """The default stream cannot be recorded, and cuBLAS keeps a workspace for each other one."""
    return torch.cuda.Stream(device)
