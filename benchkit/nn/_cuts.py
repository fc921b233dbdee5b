"""How much of each community's weight stays inside it."""

from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from . import _ops
from ._cpu import cuts as kernels
from ._ops import array, sent
from ._sparse import SparseMatrix


class Cuts:
    """For memberships P whose rows sum to 1: d = diag(PᵀAP) and q = column sums of Pᵀ|A|P.

    The quotient graph PᵀAP itself is never formed.
    """

    def __init__(self, adjacency: sp.csr_array, device: str) -> None:
        # A quadratic form sees only the symmetric part, which halves the gradient's work.
        self._symmetric = SparseMatrix((adjacency + adjacency.T) / 2, device)
        self._degrees = sent(abs(adjacency).sum(axis=0).astype(np.float32), device)

    def of(self, memberships: Tensor) -> tuple[Tensor, Tensor]:
        """d and q."""
        return (memberships * (self._symmetric @ memberships)).sum(0), self._degrees @ memberships

    def of_sample(self, logits: Tensor, temperature: float, hard: bool) -> tuple[Tensor, Tensor]:
        """d and q of P = Gumbel-softmax(logits).

        If `hard`, each row of P is rounded to one-hot, and the gradient skips that rounding.
        """
        if len(logits) != len(self._degrees):
            raise ValueError(f"{len(logits)} rows of logits for {len(self._degrees)} nodes")
        if hard and _ops.has_kernels(logits):
            return _HardSample.apply(self, logits, temperature)
        if _ops.has_gpu_kernels(logits):
            from ._gpu.cuts import Sample

            return Sample.apply(logits, self._symmetric._times, self._degrees, temperature, hard)
        p = _ops.gumbel_softmax(logits, temperature)
        if hard:
            one_hot = torch.zeros_like(p).scatter_(1, p.argmax(1, keepdim=True), 1)
            p = one_hot + (p - p.detach())
        return self.of(p)


class _HardSample(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, cuts: Cuts, logits: Tensor, temperature: float) -> tuple[Tensor, Tensor]:
        p = _ops.gumbel_sample(array(logits), temperature)
        assignment = cuts._symmetric._arrays, array(cuts._degrees), p.argmax(axis=1)
        ctx.state = *assignment, p, np.float32(1 / temperature)
        d, q = np.zeros((2, p.shape[1]))
        kernels.measure(*assignment, d, q)
        return torch.from_numpy(d.astype(np.float32)), torch.from_numpy(q.astype(np.float32))

    @staticmethod
    def backward(ctx: Any, grad_d: Tensor, grad_q: Tensor) -> tuple[None, Tensor, None]:
        out = grad_d.new_empty(ctx.state[-2].shape)
        kernels.backward(*ctx.state, array(grad_d), array(grad_q)[None], out.numpy())
        return None, out, None
