"""How much of each community's weight stays inside it."""

from typing import Any

import scipy.sparse as sp
import torch
from torch import Tensor

from ._ops import argmax
from ._sparse import SparseMatrix


class Cuts:
    """For memberships P whose rows sum to 1: d = diag(PᵀAP) and q = column sums of Pᵀ|A|P.

    The quotient graph PᵀAP itself is never formed.
    """

    def __init__(self, adjacency: sp.csr_array, device: str) -> None:
        # A quadratic form sees only the symmetric part, which halves the gradient's work.
        symmetric = ((adjacency + adjacency.T) / 2).tocoo()
        self._symmetric = SparseMatrix(symmetric, device)
        self._sources = torch.tensor(symmetric.row, dtype=torch.int64, device=device)
        self._targets = torch.tensor(symmetric.col, dtype=torch.int64, device=device)
        self._weights = torch.tensor(symmetric.data, dtype=torch.float32, device=device)
        self._degrees = torch.tensor(abs(adjacency).sum(axis=0), dtype=torch.float32, device=device)

    def soft(self, memberships: Tensor) -> tuple[Tensor, Tensor]:
        """d and q of the memberships as they are."""
        return (memberships * (self._symmetric @ memberships)).sum(0), self._degrees @ memberships

    def straight_through(self, memberships: Tensor) -> tuple[Tensor, Tensor]:
        """d and q with each node in its likeliest community; the gradient skips that rounding."""
        return _StraightThrough.apply(self, memberships)


class _StraightThrough(torch.autograd.Function):
    """With one-hot rows, the values and the gradient each take one pass over the edges."""

    @staticmethod
    def forward(ctx: Any, cuts: Cuts, memberships: Tensor) -> tuple[Tensor, Tensor]:
        community = argmax(memberships)
        ctx.cuts, ctx.far_end = cuts, community.index_select(0, cuts._targets)
        inside = cuts._weights * (community.index_select(0, cuts._sources) == ctx.far_end)
        zeros = memberships.new_zeros(memberships.shape[1])
        return (
            zeros.scatter_add(0, ctx.far_end, inside),
            zeros.scatter_add(0, community, cuts._degrees),
        )

    @staticmethod
    def backward(ctx: Any, grad_d: Tensor, grad_q: Tensor) -> tuple[None, Tensor]:
        cuts = ctx.cuts
        grad = torch.outer(cuts._degrees, grad_q)
        positions = torch.add(ctx.far_end, cuts._sources, alpha=len(grad_q))
        pull = cuts._weights * (2 * grad_d).index_select(0, ctx.far_end)
        grad.view(-1).scatter_add_(0, positions, pull)
        return None, grad
