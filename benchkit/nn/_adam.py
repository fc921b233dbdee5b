"""Adam (Kingma and Ba 2015). torch's class would import its compiler, which takes seconds."""

import numpy as np
import torch
from torch import Tensor

from . import _ops
from ._cpu import adam
from ._ops import array


class Adam:
    """Its state, and on a GPU its rate, change in place, where a replayed step finds them."""

    def __init__(self, module: torch.nn.Module, lr: float, weight_decay: float) -> None:
        self._parameters, self._decay = list(module.parameters()), float(weight_decay)
        self._lr = self._full_lr = float(lr)
        self.compiled = all(
            _ops.has_kernels(p) and _as_stored(p, p).is_contiguous() for p in self._parameters
        )
        if self.compiled:
            self._moments = [np.zeros((2, p.numel()), np.float32) for p in self._parameters]
            self._steps = [0] * len(self._parameters)
        else:
            self._states = {p: _new_state(p) for p in self._parameters}
        first = self._parameters[0]
        self._has_gpu_kernel = all(
            _as_stored(p, p).is_contiguous() and _ops.has_gpu_kernels(_as_stored(p, p).view(-1))
            for p in self._parameters
        )
        on_gpu = first.is_cuda or self._has_gpu_kernel
        self._lr_on_gpu = first.new_full((), lr, dtype=torch.float32) if on_gpu else None

    def scale_rate(self, factor: float) -> None:
        self._lr = float(self._full_lr * factor)
        if self._lr_on_gpu is not None:
            self._lr_on_gpu.fill_(self._lr)

    def descend(self, loss: Tensor) -> None:
        # In this thread, where a fit's stopwatch sees what it compiles.
        with torch.autograd.set_multithreading_enabled(False):
            loss.backward()
        if self.compiled:
            self._update_compiled()
        elif self._has_gpu_kernel:
            self._update_on_gpu()
        else:
            self._update_with_torch()

    def zero_grad(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None

    def _update_compiled(self) -> None:
        for i, parameter in enumerate(self._parameters):
            if parameter.grad is not None:
                self._steps[i] += 1
                x, grad = (
                    array(_as_stored(t, parameter)).ravel() for t in (parameter, parameter.grad)
                )
                if self._decay:
                    grad = grad + np.float32(self._decay) * x
                adam.update(x, grad, *self._moments[i], self._lr, self._steps[i])

    def _update_on_gpu(self) -> None:
        from ._gpu.adam import update

        assert self._lr_on_gpu is not None
        grads = {p: p.grad for p in self._parameters if p.grad is not None}
        if grads:
            torch._foreach_add_([self._states[p][-1] for p in grads], 1)
        for p, grad in grads.items():
            as_stored = _as_stored(grad, p).contiguous()
            update(p, as_stored, self._states[p], self._lr_on_gpu, self._decay)

    @torch.no_grad()
    def _update_with_torch(self) -> None:
        alike: dict[object, list[tuple[Tensor, ...]]] = {}
        for p in self._parameters:
            if p.grad is not None:
                alike.setdefault((p.device, p.dtype), []).append((p, p.grad, *self._states[p]))
        for group in alike.values():
            parameters, grads, means, squares, steps = map(list, zip(*group, strict=True))
            on_gpu = parameters[0].is_cuda and self._lr_on_gpu is not None
            torch._foreach_add_(steps, 1)
            torch._fused_adam_(
                *(parameters, grads, means, squares, [], steps),
                lr=self._lr_on_gpu if on_gpu else self._lr,  # type: ignore[arg-type]
                beta1=0.9,
                beta2=0.999,
                weight_decay=self._decay,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )


def _new_state(parameter: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The two moments, and the count of steps."""
    steps = parameter.new_zeros((), dtype=torch.float32)
    return torch.zeros_like(parameter), torch.zeros_like(parameter), steps


def _as_stored(x: Tensor, parameter: Tensor) -> Tensor:
    """`Linear` keeps its weight by columns."""
    return x.T if parameter.ndim == 2 and not parameter.is_contiguous() else x
