"""Operations on matrices that use a compiled kernel where there is one, and else plain torch."""

import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._util.errors import describe
from ._compiling import compiling
from ._cpu import rows
from ._switch import gpu_kernels_wanted, kernels_wanted

_AMPERE = 8, 0  # the oldest GPUs that Triton supports
_WIDEST = 2048
_MOST_RANKED = 8192  # the work of ranking keys by counting is the square of this


def has_kernels(x: Tensor) -> bool:
    return x.is_cpu and x.dtype == torch.float32 and kernels_wanted()


def has_gpu_kernels(*tensors: Tensor) -> bool:
    """A kernel holds whole rows of a matrix, so they must not be too long."""
    if not gpu_kernels_wanted() or not all(_triton_works(x.device) for x in tensors):
        return False
    narrow = all(x.shape[1] <= _WIDEST for x in tensors if x.ndim == 2)
    return narrow and all(x.dtype == torch.float32 and x.numel() for x in tensors)


@cache
def _triton_works(device: torch.device) -> bool:
    if device.type != "cuda" or torch.cuda.get_device_capability(device) < _AMPERE:
        return False
    try:
        with compiling():
            from ._gpu.launching import totals

        totals(torch.ones(1, 1, dtype=torch.float32, device=device))
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # it needs a C compiler and Python's headers, for one
        warnings.warn(f"Triton does not work, so fits are slower: {describe(error)}", stacklevel=1)
        return False
    return True


def permutation(count: int, device: torch.device) -> Tensor:
    """Drawn from torch's generator."""
    if count <= _MOST_RANKED and count and gpu_kernels_wanted() and _triton_works(device):
        from ._gpu import shuffle

        return shuffle.permutation(count, device)
    return torch.randperm(count, device=device)


def array(x: Tensor) -> np.ndarray:
    return x.contiguous().numpy(force=True)


def scratch(*shape: int) -> np.ndarray:
    """Uninitialised memory for a kernel. torch aligns it to the cache's lines; NumPy would not."""
    return torch.empty(shape, dtype=torch.float32).numpy()


def sent(values: np.ndarray, device: str | torch.device) -> Tensor:
    """To the device, without waiting for the work that it has been given."""
    return torch.from_numpy(values).to(device, non_blocking=True)


def indices(x: Tensor, count: int) -> np.ndarray:
    """For a kernel, which checks no bounds itself."""
    found = array(x).astype(np.int64, casting="same_kind", copy=False)
    if found.size and found.view(np.uint64).max() >= count:
        raise IndexError(f"indices from {found.min()} to {found.max()}, for {count} rows")
    return found


def gumbel_softmax(logits: Tensor, temperature: float = 1.0) -> Tensor:
    """softmax((logits + Gumbel noise) / temperature) by rows, drawn from torch's generator."""
    if has_kernels(logits):
        return _GumbelSoftmax.apply(logits, temperature)
    exponential = torch.empty_like(logits).exponential_().clamp_(min=torch.finfo(logits.dtype).tiny)
    return ((logits - exponential.log_()) / temperature).softmax(1)


def prelu(x: Tensor, slope: Tensor) -> Tensor:
    if x.ndim == 2 and slope.shape == (1,) and has_gpu_kernels(x, slope):
        from ._gpu.rows import PReLU

        return PReLU.apply(x, slope)
    return _PReLU.apply(x, slope) if has_kernels(x) else torch.prelu(x, slope)


class PReLU(torch.nn.PReLU):
    """torch's, with a much faster gradient if there is one slope."""

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim == 2 and self.num_parameters == 1:
            return prelu(input, self.weight)
        return super().forward(input)


def copy_if(condition: Tensor, sources: Iterable[Tensor], targets: Iterable[Tensor]) -> None:
    """On a GPU, without reading the condition back."""
    for source, target in zip(sources, targets, strict=True):
        if not has_kernels(source):
            torch.where(condition, source, target, out=target)
        elif condition:
            target.copy_(source)


def gumbel_sample(logits: np.ndarray, temperature: float) -> np.ndarray:
    step, start = torch.randint(2**32, (2,)).tolist()
    p = scratch(*logits.shape)
    rows.gumbel_softmax(logits, np.float32(1 / temperature), step | 1, start, p)
    return p


class _GumbelSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, temperature: float) -> Tensor:
        ctx.scale = np.float32(1 / temperature)
        p = torch.from_numpy(gumbel_sample(array(logits), temperature))
        ctx.save_for_backward(p)
        return p

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        (p,) = ctx.saved_tensors
        out = p.new_empty(p.shape)
        rows.softmax_backward(array(p), array(grad), ctx.scale, out.numpy())
        return out, None


class _PReLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, slope: Tensor) -> Tensor:
        ctx.save_for_backward(x, slope)
        return torch.prelu(x, slope)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, slope = ctx.saved_tensors
        out, shares = x.new_empty(x.shape), x.new_empty(len(x))
        rows.prelu_backward(array(x), array(grad), array(slope)[0], out.numpy(), shares.numpy())
        return out, shares.sum(0, keepdim=True)
