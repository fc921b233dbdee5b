"""The training loop of every trained method."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean

import torch
from torch import Tensor

from ..method import Context, Embedding

_State = dict[str, Tensor]

# A loss has not moved if its mean over a window fell by under 1% in at least 100 epochs.
_WINDOW, _LEAST_FALL, _LEAST_EPOCHS = 10, 0.01, 100


def train(
    model: torch.nn.Module,
    loss: Callable[[], Tensor],
    output: Callable[[], Embedding],
    context: Context,
    *,
    epochs: int,
    lr: float,
    patience: int | None = None,
) -> Embedding:
    """Minimise `loss()` over the model's parameters with Adam, and return `output()`.

    With `patience`, stop after that many epochs without a new lowest loss, and use the state
    that gave the lowest. `output` also serves the checkpoints, so it must draw no random numbers.
    """
    optimizer = torch.optim.Adam(model.parameters(), lr=lr, fused=True)
    history: list[float] = []
    lowest, best_epoch = math.inf, 0
    best: _State | None = None

    with _denormals_flushed():
        for epoch in range(1, epochs + 1):
            if epoch - 1 in context.checkpoints:
                context.checkpoint(epoch - 1, _output_at(best, model, output))
            optimizer.zero_grad()
            value = loss()
            history.append(value.item())
            if not math.isfinite(history[-1]):
                raise FloatingPointError(f"the loss is {history[-1]} at epoch {epoch}")
            context.log(epoch=epoch, loss=history[-1])
            if patience is not None:
                if history[-1] < lowest:
                    lowest, best_epoch, best = history[-1], epoch, _state_of(model)
                elif epoch - best_epoch >= patience:
                    break
            value.backward()
            optimizer.step()
        final = _output_at(best, model, output)

    # Runs allowed this many epochs or more would all have ended here.
    for epoch in context.checkpoints:
        if len(history) <= epoch <= epochs:
            context.checkpoint(epoch, final)
    _warn_if_stuck(history)
    return final


def _state_of(model: torch.nn.Module) -> _State:
    return {name: value.clone() for name, value in model.state_dict().items()}


@torch.no_grad()
def _output_at(
    state: _State | None, model: torch.nn.Module, output: Callable[[], Embedding]
) -> Embedding:
    """The output in `state` (None: the present one), leaving the model as it was."""
    present = _state_of(model)
    model.load_state_dict(state or present)
    model.eval()
    embedding = output()
    # The vectors may be a view of a parameter, which is about to change.
    embedding = Embedding(embedding.vectors.copy(), embedding.communities)
    model.train()
    model.load_state_dict(present)
    return embedding


def _warn_if_stuck(history: list[float]) -> None:
    if len(history) < _LEAST_EPOCHS:
        return
    first, last = fmean(history[:_WINDOW]), fmean(history[-_WINDOW:])
    if first - last <= _LEAST_FALL * abs(first):
        warnings.warn(
            f"the loss has not moved in {len(history)} epochs ({first:.4g} to {last:.4g}): "
            "train for longer, or check the learning rate and the scale of the features",
            RuntimeWarning,
            stacklevel=3,
        )


@contextmanager
def _denormals_flushed() -> Iterator[None]:
    """A sharp softmax makes denormal numbers, which CPUs compute with very slowly."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
