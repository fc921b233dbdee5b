"""One step of training, which never waits for the device."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from . import _ops
from ._cpu import adam
from ._network import Objective, Replayable
from ._ops import array, copy_if
from ._replay import Replay
from ._switch import kernels_wanted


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
        device = next(model.parameters()).device
        marked = all(isinstance(part, Replayable) for part in (loss, validation) if part)
        replays = marked and not others and device.type == "cuda" and kernels_wanted()
        self._replay = Replay(device) if replays else None
        self._optimizer = _Adam(model, lr, weight_decay, replays)
        self._others = [(other, _Adam(other.module, other.lr, 0)) for other in others]
        self.compiled = self._optimizer.compiled
        self._stops_early = patience is not None
        self._patience = math.inf if patience is None else patience
        self._present = self.kept = model.state_dict()
        if self._stops_early or validation:
            self.kept = {name: value.clone() for name, value in self._present.items()}
        self._lowest = torch.full((), math.inf, dtype=torch.float64, device=device)
        self._waited = torch.zeros((), device=device)

    def step(self) -> Tensor:
        """Return the loss before the step, the epochs since the kept state and any validation."""
        if self._schedule:
            factor = self._schedule(self._epoch)
            for optimizer in self._optimizer, *(theirs for _, theirs in self._others):
                optimizer.scale_rate(factor)
        for other, optimizer in self._others:
            if self._epoch and self._epoch % other.every == 0:
                optimizer.zero_grad()
                optimizer.descend(other.loss())
        self._epoch += 1
        return self._replay(self._main_step) if self._replay else self._main_step()

    def _main_step(self) -> Tensor:
        """It changes all state in place, where a replay finds it."""
        self._optimizer.zero_grad()
        loss = self._loss()
        value = loss.detach().reshape(())
        if self._stops_early and not self._validation:
            self._keep_if_lowest(value)
        self._optimizer.descend(loss)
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
        self._lowest.copy_(value.where(improved, self._lowest))
        self._waited.add_(1).masked_fill_(improved, 0)
        copy_if(improved, self._present.values(), self.kept.values())


class _Adam:
    """A kernel on the CPU: torch's takes seconds to import, and a tenth of a small epoch."""

    def __init__(
        self, module: torch.nn.Module, lr: float, weight_decay: float, replays: bool = False
    ) -> None:
        self._parameters, self._decay = list(module.parameters()), weight_decay
        self._lr = self._full_lr = float(lr)
        self.compiled = all(
            _ops.has_kernels(p) and _as_stored(p, p).is_contiguous() for p in self._parameters
        )
        if self.compiled:
            self._moments = [np.zeros((2, p.numel()), np.float32) for p in self._parameters]
            self._steps = [0] * len(self._parameters)
        else:
            self._torch = torch.optim.Adam(self._parameters, lr, fused=True, capturable=replays)
        # A replay would keep a number as it was when recorded.
        self._lr_on_card = self._parameters[0].new_full((), lr).float() if replays else None

    def scale_rate(self, factor: float) -> None:
        self._lr = float(self._full_lr * factor)
        if self._lr_on_card is not None:
            self._lr_on_card.fill_(self._lr)

    def descend(self, loss: Tensor) -> None:
        loss.backward()
        if self.compiled:
            self._update()
        else:
            lr = self._lr if self._lr_on_card is None else self._lr_on_card
            self._torch.param_groups[0].update(lr=lr, weight_decay=self._decay)
            self._torch.step()

    def zero_grad(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None

    def _update(self) -> None:
        for i, parameter in enumerate(self._parameters):
            if parameter.grad is not None:
                self._steps[i] += 1
                x, grad = (
                    array(_as_stored(t, parameter)).ravel() for t in (parameter, parameter.grad)
                )
                if self._decay:
                    grad = grad + np.float32(self._decay) * x
                adam.update(x, grad, *self._moments[i], self._lr, self._steps[i])


def _as_stored(x: Tensor, parameter: Tensor) -> Tensor:
    """`Linear` keeps its weight by columns."""
    return x.T if parameter.ndim == 2 and not parameter.is_contiguous() else x
