"""Logistic regression on frozen vectors, for many splits at once and on any device.

It minimises scikit-learn's objective, C · Σ loss + ½‖w‖², to scikit-learn's default tolerance.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

_TOLERANCE = 1e-4  # of the mean loss's gradient
_MOST_STEPS = 1000
_ADAM_RATE = 0.01
_VALUES_AT_ONCE, _MOST_MADE_DENSE = 2**22, 2**20
_LEAST_FOR_A_GPU = 2**19  # on an H200, one core was faster at half of this, and slower at twice
_CERTAIN = 1e4  # the logit, up or down, of a class that all or none of the examples have


def class_scores(
    vectors: Any,
    flags: np.ndarray,
    trains: Sequence[np.ndarray],
    c: float,
    exclusive: bool,
    device: str,
    adam_steps: int | None = None,
) -> Iterator[np.ndarray]:
    """For each array of training nodes, every node's logit for each class.

    `flags` has a column per class: one softmax if they are `exclusive`, else one-against-rest.
    With `adam_steps`, the weights are wherever so many steps leave them, and `c` plays no part.
    """
    device = _device_for(sum(map(len, trains)) * vectors.shape[1], device)
    x = None if sp.issparse(vectors) else torch.tensor(vectors, dtype=torch.float32, device=device)
    for weights, bias in _batches(vectors, x, flags, trains, c, exclusive, device, adam_steps):
        if x is None:
            scores = weights.numpy(force=True) @ vectors.T + bias.numpy(force=True)
        else:
            scores = bias.addmm(weights, x.T).numpy(force=True)
        yield from scores.reshape(-1, flags.shape[1], len(flags)).transpose(0, 2, 1)


def class_weights(
    vectors: Any,
    flags: np.ndarray,
    trains: Sequence[np.ndarray],
    c: float,
    exclusive: bool,
    device: str,
    adam_steps: int | None = None,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The W and b with which `class_scores` are vectors @ W + b."""
    device = _device_for(sum(map(len, trains)) * vectors.shape[1], device)
    x = None if sp.issparse(vectors) else torch.tensor(vectors, dtype=torch.float32, device=device)
    for batch in _batches(vectors, x, flags, trains, c, exclusive, device, adam_steps):
        for weights, bias in zip(*(each.split(flags.shape[1]) for each in batch), strict=True):
            yield weights.T.numpy(force=True), bias[:, 0].numpy(force=True)


def _device_for(values: int, device: str) -> str:
    """A small probe would spend its time launching kernels."""
    return device if values >= _LEAST_FOR_A_GPU else "cpu"


def _batches(
    vectors: Any,
    x: Tensor | None,
    flags: np.ndarray,
    trains: Sequence[np.ndarray],
    c: float,
    exclusive: bool,
    device: str,
    adam_steps: int | None,
) -> Iterator[tuple[Tensor, Tensor]]:
    """Weights and biases, with a row for each class of a few splits. `x` is None if sparse."""
    if x is None and not adam_steps and len(trains[0]) * vectors.shape[1] > _MOST_MADE_DENSE:
        yield from (_fit_sparse(vectors[train], flags[train], c, exclusive) for train in trains)
        return
    y = torch.tensor(flags, device=device)
    longest = max(map(len, trains))
    together = max(1, _VALUES_AT_ONCE // max(longest * vectors.shape[1], flags.size))
    for start in range(0, len(trains), together):
        chosen = trains[start : start + together]
        padded = np.stack([np.pad(t, (0, longest - len(t)), constant_values=-1) for t in chosen])
        nodes = torch.tensor(padded, device=device)
        if x is None:
            dense = vectors[padded.ravel()].toarray().reshape(*padded.shape, -1)
            rows = torch.tensor(dense, dtype=torch.float32, device=device)
        else:
            rows = x[nodes]
        examples = rows, y[nodes].mT, (nodes >= 0)[:, None]
        fitted = (
            _descend(*examples, adam_steps, exclusive)
            if adam_steps
            else _fit(*examples, c, exclusive)
        )
        yield fitted[0].flatten(0, 1), fitted[1].flatten(0, 1)


def _fit_sparse(x: Any, flags: np.ndarray, c: float, exclusive: bool) -> tuple[Tensor, Tensor]:
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros((flags.shape[1], x.shape[1]), np.float32)
    bias = np.where(flags.any(axis=0), 0, -_CERTAIN) + flags.all(axis=0) * _CERTAIN
    mixed = np.flatnonzero(bias == 0)
    problems = [(mixed, flags.argmax(axis=1))] if exclusive else [([k], flags[:, k]) for k in mixed]
    for classes, y in problems if len(mixed) else ():
        probe = LogisticRegression(max_iter=_MOST_STEPS).fit(x * c**0.5, y)  # the same as its C
        own = classes[-len(probe.coef_) :]  # of two classes, the second has the weights
        weights[own], bias[own] = probe.coef_ * c**0.5, probe.intercept_
    return torch.from_numpy(weights), torch.from_numpy(bias[:, None]).float()


def log_odds(vectors: np.ndarray, flags: np.ndarray, c: float, device: str) -> np.ndarray:
    """The weights of one yes-or-no probe. Its bias is left out, since it changes no ranking."""
    device = _device_for(vectors.size, device)
    x = torch.tensor(vectors[None], dtype=torch.float32, device=device)
    y = torch.tensor(flags[None, None], device=device)
    return _fit(x, y, torch.ones_like(y), c, exclusive=False)[0].flatten().numpy(force=True)


def _descend(
    x: Tensor, y: Tensor, used: Tensor, steps: int, exclusive: bool
) -> tuple[Tensor, Tensor]:
    """As `_fit`, but by Adam on the mean cross-entropy, from one Glorot matrix for all splits."""
    start = torch.empty(y.shape[1], x.shape[2])
    torch.nn.init.xavier_uniform_(start, generator=torch.Generator().manual_seed(0))
    w = torch.nn.functional.pad(start, (0, 1)).to(x.device).repeat(len(x), 1, 1)
    x, y, share = torch.nn.functional.pad(x, (0, 1), value=1), y.float(), used / used.sum(2, True)
    # Written out, since making one of torch's optimisers imports its compiler: two seconds.
    mean, square, columns = torch.zeros_like(w), torch.zeros_like(w), x.mT.contiguous()
    for step in range(1, steps + 1):
        logits = w.bmm(columns)
        grad = (((logits.softmax(1) if exclusive else logits.sigmoid()) - y) * share).bmm(x)
        mean.lerp_(grad, 0.1)
        size = (square.lerp_(grad.square(), 0.001) / (1 - 0.999**step)).sqrt_().add_(1e-8)
        w.addcdiv_(mean, size, value=-_ADAM_RATE / (1 - 0.9**step))
    return w[:, :, :-1], w[:, :, -1:]


def _fit(x: Tensor, y: Tensor, used: Tensor, c: float, exclusive: bool) -> tuple[Tensor, Tensor]:
    """Weights (split, class, dimension) and biases (split, class, 1), by conjugate gradients.

    `x` is (split, example, dimension) and `y` (split, class, example); `used` marks the examples.
    """
    share = used / used.sum(2, keepdim=True)
    y = y.float().contiguous()
    prior = (y * share).sum(2, keepdim=True)
    ridge = 1 / (c * used.sum(2, keepdim=True))
    if exclusive:  # two softmax rows would halve the penalty that one log-odds vector pays
        ridge = ridge * (1 + ((prior > 0).sum(1, keepdim=True) == 2))
    start = prior.log() if exclusive else prior.log() - ((1 - y) * share).sum(2, keepdim=True).log()
    start = start.clamp(-_CERTAIN, _CERTAIN)

    # Centred, with the bias as one more column of like size, the problem is well conditioned.
    mean = share.bmm(x)
    x = torch.nn.functional.pad(x - mean, (0, 1))
    unit = (x.norm(dim=2)[:, None] * share).sum(2, keepdim=True) / 4 + ridge.sqrt()
    x[:, :, -1:] = unit
    penalty = torch.nn.functional.pad(ridge.expand_as(mean), (0, 1))
    w = _minimise(x, y, share, penalty, start, exclusive)
    weights = w[:, :, :-1]
    return weights, start + w[:, :, -1:] * unit - weights.bmm(mean.mT)


def _minimise(
    x: Tensor, y: Tensor, share: Tensor, penalty: Tensor, start: Tensor, exclusive: bool
) -> Tensor:
    own = (1, 2) if exclusive else (2,)  # the axes of one problem

    def dot(a: Tensor, b: Tensor) -> Tensor:
        return (a * b).sum(own, keepdim=True)

    def chances(logits: Tensor) -> Tensor:
        return logits.softmax(1) if exclusive else logits.sigmoid()

    w = x.new_zeros(*y.shape[:2], x.shape[2])
    logits, direction, previous = start.expand_as(y).contiguous(), w, torch.ones_like(w)
    columns = x.mT.contiguous()
    for count in range(_MOST_STEPS):
        p = chances(logits)
        grad = ((p - y) * share).bmm(x).addcmul_(penalty, w)
        # A problem that is done stays put, so its result does not depend on the others.
        moving = grad.abs().amax(own, keepdim=True) > _TOLERANCE
        if count % 4 == 3 and not moving.any():
            break
        carry = (dot(grad, grad - previous) / dot(previous, previous)).clamp(min=0).nan_to_num(0, 0)
        direction, previous = carry * direction - grad, grad
        direction = direction.where(dot(direction, grad) < 0, -grad)

        # Logits are linear in the step, so a Newton step and a secant need no further product.
        change, slope = direction.bmm(columns), dot(direction, grad)
        spread = (
            change - (p * change).sum(1, keepdim=True) if exclusive else change * (1 - p).sqrt()
        )
        stiffness = dot(penalty * direction, direction)
        trial = -slope / (dot(p * share, spread.square()) + stiffness)
        rise = dot((chances(logits.addcmul(trial, change)) - p) * share, change) + trial * stiffness
        step = (trial * (-slope / rise).clamp(0, 2)).nan_to_num(0, 0, 0) * moving
        w, logits = w.addcmul(step, direction), logits.addcmul(step, change)
    return w
