"""One step of training, which never waits for the device."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from . import _ops
from ._cpu import adam
from ._network import Objective
from ._ops import array, copy_if


class Descent:
    """Adam on `loss()`. `kept` is the state of lowest `validation()` or, with `patience`, loss.

    That state stays as it is once patience has run out, so the caller may notice late.
    """

    def __init__(
        self,
        model: torch.nn.Module,
        loss: Callable[[], Tensor],
        lr: float,
        patience: int | None,
        *,
        weight_decay: float = 0,
        validation: Callable[[], Tensor] | None = None,
        schedule: Callable[[int], float] | None = None,
        others: Sequence[Objective] = (),
    ) -> None:
        self._model, self._loss, self._validation = model, loss, validation
        self._schedule, self._epoch = schedule, 0
        self._optimizer = _Adam(model, lr, weight_decay)
        self._others = [(other, _Adam(other.module, other.lr, 0)) for other in others]
        self.compiled = self._optimizer.compiled
        self._stops_early = patience is not None
        self._patience = math.inf if patience is None else patience
        self._present = self.kept = model.state_dict()
        if self._stops_early or validation:
            self.kept = {name: value.clone() for name, value in self._present.items()}
        device = next(model.parameters()).device
        self._lowest = torch.full((), math.inf, device=device)
        self._waited = torch.zeros((), device=device)

    def step(self) -> Tensor:
        """Return the loss before the step, the epochs since the kept state and any validation."""
        factor = self._schedule(self._epoch) if self._schedule else 1
        for other, optimizer in self._others:
            if self._epoch and self._epoch % other.every == 0:
                optimizer.zero_grad()
                optimizer.descend(other.loss(), factor)
        self._epoch += 1
        self._optimizer.zero_grad()
        loss = self._loss()
        value = loss.detach().reshape(())
        if self._stops_early and not self._validation:
            self._keep_if_lowest(value)
        self._optimizer.descend(loss, factor)
        if not self._validation:
            return torch.stack([value, self._waited])
        with torch.no_grad():
            self._model.eval()
            held_out = self._validation().reshape(())
            self._model.train()
        self._keep_if_lowest(held_out)
        return torch.stack([value, self._waited, held_out])

    def _keep_if_lowest(self, value: Tensor) -> None:
        improved = (value < self._lowest) & (self._waited < self._patience)
        self._lowest = value.where(improved, self._lowest)
        self._waited = (self._waited + 1).masked_fill_(improved, 0)
        copy_if(improved, self._present.values(), self.kept.values())


class _Adam:
    """A kernel on the CPU: torch's takes seconds to import, and a tenth of a small epoch."""

    def __init__(self, module: torch.nn.Module, lr: float, weight_decay: float) -> None:
        self._parameters, self._lr, self._decay = list(module.parameters()), float(lr), weight_decay
        self.compiled = all(
            _ops.has_kernels(p) and _as_stored(p, p).is_contiguous() for p in self._parameters
        )
        if self.compiled:
            self._moments = [np.zeros((2, p.numel()), np.float32) for p in self._parameters]
            self._steps = [0] * len(self._parameters)
        else:
            self._torch = torch.optim.Adam(self._parameters, lr, fused=True)

    def descend(self, loss: Tensor, factor: float) -> None:
        """One step, at `factor` times the learning rate."""
        lr = float(self._lr * factor)
        loss.backward()
        if self.compiled:
            self._update(lr)
        else:
            self._torch.param_groups[0].update(lr=lr, weight_decay=self._decay)
            self._torch.step()

    def zero_grad(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None

    def _update(self, lr: float) -> None:
        for i, parameter in enumerate(self._parameters):
            if parameter.grad is not None:
                self._steps[i] += 1
                x, grad = (
                    array(_as_stored(t, parameter)).ravel() for t in (parameter, parameter.grad)
                )
                if self._decay:
                    grad = grad + np.float32(self._decay) * x
                adam.update(x, grad, *self._moments[i], lr, self._steps[i])


def _as_stored(x: Tensor, parameter: Tensor) -> Tensor:
    """`Linear` keeps its weight by columns."""
    return x.T if parameter.ndim == 2 and not parameter.is_contiguous() else x
