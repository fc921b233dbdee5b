"""The training loop of every trained method."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from statistics import fmean

import torch
from torch import Tensor

from ..method import Context, Embedding
from ._descent import Descent

_STRIDE = 32  # epochs that a GPU is given before its losses are read, which waits for it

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
    descent = Descent(model, loss, lr, patience)
    stride = 1 if descent.compiled else _STRIDE
    history: list[float] = []

    def run_until(end: int) -> bool:
        """Return whether training may go on."""
        while len(history) < end:
            steps = [descent.step() for _ in range(min(stride, end - len(history)))]
            for value, waited in torch.stack(steps).tolist():
                history.append(value)
                if not math.isfinite(value):
                    raise FloatingPointError(f"the loss is {value} at epoch {len(history)}")
                context.log(epoch=len(history), loss=value)
                if waited == patience:
                    return False
        return True

    with denormals_flushed():
        going = True
        for end in sorted({epochs, *(epoch for epoch in context.checkpoints if epoch < epochs)}):
            going = going and run_until(end)
            embedding = _output_at(descent.kept, model, output)
            context.checkpoint(end, embedding)
    _warn_if_stuck(history)
    return embedding


@torch.no_grad()
def _output_at(
    state: Mapping[str, Tensor], model: torch.nn.Module, output: Callable[[], Embedding]
) -> Embedding:
    """The output in `state`, leaving the model as it was."""
    present = {name: value.clone() for name, value in model.state_dict().items()}
    model.load_state_dict(state)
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
def denormals_flushed() -> Iterator[None]:
    """A sharp softmax makes denormal numbers, which CPUs compute with very slowly."""
    # New threads inherit the setting for good, so torch's must exist first, in every job alike.
    torch.zeros(2**16).sum()
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
