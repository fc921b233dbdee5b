"""One step of training, which never waits for the device."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ._adam import Adam
from ._network import Objective, Replayable
from ._ops import copy_if
from ._replay import Replay
from ._switch import gpu_kernels_wanted

_NEWEST = 0.1  # its share in a running mean


class Descent:
    """Adam on `loss()`. `kept` is the state of lowest `validation()` or, with `patience`, loss.

    That state stays as it is once patience has run out, so the caller may notice late. If `noisy`,
    a running mean is watched, or one lucky sample would end the training.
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
        noisy: bool = False,
    ) -> None:
        self._model, self._loss, self._validation = model, loss, validation
        self._schedule, self._epoch = schedule, 0
        device = next(model.parameters()).device
        marked = all(isinstance(part, Replayable) for part in (loss, validation) if part)
        replays = marked and not others and device.type == "cuda" and gpu_kernels_wanted()
        self._replay = Replay(device) if replays else None
        self._optimizer = Adam(model, lr, weight_decay)
        self._others = [(other, Adam(other.module, other.lr, 0)) for other in others]
        self.compiled = self._optimizer.compiled
        self._stops_early = patience is not None
        self._patience = math.inf if patience is None else patience
        self._present = self.kept = model.state_dict()
        if self._stops_early or validation:
            self.kept = {name: value.clone() for name, value in self._present.items()}
        self._lowest = torch.full((), math.inf, dtype=torch.float64, device=device)
        self._noisy = noisy
        self._mean: Tensor | None = None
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
        if self._noisy:
            self._mean = value = value if self._mean is None else self._mean.lerp(value, _NEWEST)
        improved = (value < self._lowest) & (self._waited < self._patience)
        self._lowest.copy_(value.where(improved, self._lowest))
        self._waited.add_(1).masked_fill_(improved, 0)
        copy_if(improved, self._present.values(), self.kept.values())
