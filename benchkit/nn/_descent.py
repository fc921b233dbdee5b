"""One step of training, which never waits for the device."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from . import _ops
from ._cpu import adam
from ._ops import array, copy_if


class Descent:
    """Adam on `loss()`. With `patience`, `kept` is the state that gave the lowest loss.

    That state stays as it is once patience has run out, so the caller may notice late.
    """

    def __init__(
        self, model: torch.nn.Module, loss: Callable[[], Tensor], lr: float, patience: int | None
    ) -> None:
        self._loss, self._patience = loss, patience
        parameters = list(model.parameters())
        self.compiled = all(_ops.has_kernels(p) and p.is_contiguous() for p in parameters)
        self._optimizer = (
            _Adam(parameters, lr) if self.compiled else torch.optim.Adam(parameters, lr, fused=True)
        )
        self._present = self.kept = model.state_dict()
        if patience is not None:
            self.kept = {name: value.clone() for name, value in self._present.items()}
        device = parameters[0].device
        self._lowest = torch.full((), math.inf, device=device)
        self._waited = torch.zeros((), device=device)

    def step(self) -> Tensor:
        """Return two numbers: the loss before the step, and the epochs since the lowest loss."""
        self._optimizer.zero_grad()
        loss = self._loss()
        value = loss.detach().reshape(())
        if self._patience is not None:
            improved = (value < self._lowest) & (self._waited < self._patience)
            self._lowest = value.where(improved, self._lowest)
            self._waited = (self._waited + 1).masked_fill_(improved, 0)
            copy_if(improved, self._present.values(), self.kept.values())
        loss.backward()
        self._optimizer.step()
        return torch.stack([value, self._waited])


class _Adam:
    """torch's takes seconds to import, and a tenth of a small epoch for its own bookkeeping."""

    def __init__(self, parameters: list[torch.nn.Parameter], lr: float) -> None:
        self._parameters, self._lr = parameters, float(lr)
        self._moments = [np.zeros((2, p.numel()), np.float32) for p in parameters]
        self._steps = [0] * len(parameters)

    def zero_grad(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None

    def step(self) -> None:
        for i, parameter in enumerate(self._parameters):
            if parameter.grad is not None:
                self._steps[i] += 1
                x, grad = array(parameter).ravel(), array(parameter.grad).ravel()
                adam.update(x, grad, *self._moments[i], self._lr, self._steps[i])
