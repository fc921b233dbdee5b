"""Operations on matrices that use a compiled kernel on the CPU and plain torch elsewhere."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import _kernels


def gumbel_softmax(logits: Tensor, temperature: float = 1.0) -> Tensor:
    """softmax((logits + Gumbel noise) / temperature) by rows, drawn from torch's generator."""
    return softmax(gumbel_like(logits).add_(logits), 1 / temperature)


def gumbel_like(x: Tensor) -> Tensor:
    noise = x.new_empty(x.shape)
    if not _has_kernels(x):
        return noise.exponential_().clamp_(min=torch.finfo(x.dtype).tiny).log_().neg_()
    _kernels.fill_gumbel(noise.numpy().ravel(), *torch.randint(2**32, (2,)).tolist())
    return noise


def softmax(logits: Tensor, scale: float) -> Tensor:
    """softmax(scale · logits) by rows."""
    return _Softmax.apply(logits, scale) if _has_kernels(logits) else (scale * logits).softmax(1)


def prelu(x: Tensor, slope: Tensor) -> Tensor:
    return _PReLU.apply(x, slope) if _has_kernels(x) else torch.prelu(x, slope)


def argmax(x: Tensor) -> Tensor:
    return torch.from_numpy(_array(x).argmax(1)) if _has_kernels(x) else x.argmax(1)


def _has_kernels(x: Tensor) -> bool:
    return x.is_cpu and x.dtype == torch.float32


def _array(x: Tensor) -> np.ndarray:
    return x.detach().contiguous().numpy()


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, scale: float) -> Tensor:
        ctx.scale = np.float32(scale)
        p = logits.new_empty(logits.shape)
        _kernels.softmax(_array(logits), ctx.scale, p.numpy())
        ctx.save_for_backward(p)
        return p

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        (p,) = ctx.saved_tensors
        out = p.new_empty(p.shape)
        _kernels.softmax_backward(_array(p), _array(grad), ctx.scale, out.numpy())
        return out, None


class _PReLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, slope: Tensor) -> Tensor:
        ctx.save_for_backward(x, slope)
        return torch.prelu(x, slope)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, slope = ctx.saved_tensors
        out = x.new_empty(x.shape)
        total = _kernels.prelu_backward(_array(x), _array(grad), _array(slope)[0], out.numpy())
        return out, slope.new_tensor([total])
