"""Logistic regression on frozen vectors, for many splits at once and on any device.

It minimises scikit-learn's objective, C · Σ loss + ½‖w‖², to scikit-learn's default tolerance.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

_TOLERANCE = 1e-4  # of the mean loss's gradient
_MOST_STEPS = 1000
_VALUES_AT_ONCE = 2**22
_CERTAIN = 1e4  # the logit, up or down, of a class that all or none of the examples have


def class_scores(
    vectors: np.ndarray,
    flags: np.ndarray,
    trains: Sequence[np.ndarray],
    c: float,
    exclusive: bool,
    device: str,
) -> Iterator[np.ndarray]:
    """For each array of training nodes, every node's logit for each class.

    `flags` has a column per class: one softmax if they are `exclusive`, else one-against-rest.
    """
    x = torch.tensor(vectors, dtype=torch.float32, device=device)
    y = torch.tensor(flags, device=device)
    longest = max(map(len, trains))
    together = max(1, _VALUES_AT_ONCE // max(longest * x.shape[1], flags.size))
    for start in range(0, len(trains), together):
        chosen = trains[start : start + together]
        padded = np.stack([np.pad(t, (0, longest - len(t)), constant_values=-1) for t in chosen])
        nodes = torch.tensor(padded, device=device)
        weights, bias = _fit(x[nodes], y[nodes].mT, (nodes >= 0)[:, None], c, exclusive)
        scores = bias.flatten(0, 1).addmm(weights.flatten(0, 1), x.T)
        yield from scores.unflatten(0, (len(chosen), -1)).mT.numpy(force=True)


def log_odds(vectors: np.ndarray, flags: np.ndarray, c: float, device: str) -> np.ndarray:
    """The weights of one yes-or-no probe. Its bias is left out, since it changes no ranking."""
    x = torch.tensor(vectors[None], dtype=torch.float32, device=device)
    y = torch.tensor(flags[None, None], device=device)
    return _fit(x, y, torch.ones_like(y), c, exclusive=False)[0].flatten().numpy(force=True)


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
