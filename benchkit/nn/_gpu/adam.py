"""Adam's update. torch's fused one gives 65,536 entries to each block, and so few blocks."""

import triton
import triton.language as tl
from torch import Tensor

from .launching import kernel

_BLOCK = 1024


def update(x: Tensor, grad: Tensor, state: tuple[Tensor, ...], lr: Tensor, decay: float) -> None:
    """All lie in memory alike, without gaps. The count of steps in `state` includes this one."""
    _update((triton.cdiv(x.numel(), _BLOCK),), x, grad, *state, lr, decay, x.numel(), BLOCK=_BLOCK)


@kernel
def _update(
    x: tl.tensor,
    grad: tl.tensor,
    means: tl.tensor,
    squares: tl.tensor,
    steps: tl.tensor,
    lr: tl.tensor,
    decay: float,
    count: int,
    BLOCK: tl.constexpr,
) -> None:
    i = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside, step = i < count, tl.load(steps)
    value = tl.load(x + i, inside)
    g = tl.load(grad + i, inside) + decay * value
    mean = 0.9 * tl.load(means + i, inside) + 0.1 * g
    square = 0.999 * tl.load(squares + i, inside) + 0.001 * g * g
    # 1 − βᵗ. For β = 0.999 and the first steps, float32 would lose most of its digits.
    first = 1 - tl.exp(step * -0.10536051565782628)
    t = step * 0.0010005003335835344
    second = tl.where(t < 0.03, t * (1 - t / 2 * (1 - t / 3)), 1 - tl.exp(-t))
    change = tl.load(lr) / first * mean / (tl.sqrt_rn(square / second) + 1e-8)
    tl.store(x + i, value - change, inside)
    tl.store(means + i, mean, inside)
    tl.store(squares + i, square, inside)
