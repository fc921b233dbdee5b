"""The encoder and the objectives of Deep Graph Infomax and its descendants."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import softplus

from . import _ops
from ._cpu import infomax as kernels
from ._cpu.compiling import thread_count
from ._encoders import GCN
from ._ops import array, prelu, scratch


class Infomax(torch.nn.Module):
    """H = PReLU(Â X Θ + b), with a bilinear discriminator W."""

    def __init__(self, adjacency: sp.csr_array, features: Any, dim: int, device: str) -> None:
        super().__init__()
        self.convolution = GCN(adjacency, features, dim, device)
        self.slope = torch.nn.Parameter(torch.full((1,), 0.25, device=device))
        # Glorot as the authors get it, on a bilinear layer's 1 × dim × dim weight. From the larger
        # values of a plain matrix, the slope can turn negative and fold H into a narrow cone.
        bilinear = torch.nn.init.xavier_uniform_(torch.empty(1, dim, dim))
        self.discriminator = torch.nn.Parameter(bilinear[0].to(device))

    def forward(self) -> Tensor:
        return prelu(self.convolution(), self.slope)

    def real_and_fake(self) -> tuple[Tensor, Tensor]:
        """H, and H̃ from freshly shuffled rows of X."""
        real, fake = self.convolution.with_shuffled()
        return prelu(real, self.slope), prelu(fake, self.slope)

    def global_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        """Tell H from H̃ by hᵀWs, where s = σ(mean H) summarises the graph."""
        if self._has_gpu_kernels(real, fake):
            from ._gpu.infomax import GlobalLoss

            return GlobalLoss.apply(real, fake, None, self.discriminator)
        direction = self.discriminator @ _summary(real)
        return contrast(real @ direction, fake @ direction)

    def local_loss(self, real: Tensor, fake: Tensor, centres: Tensor) -> Tensor:
        """Tell H from H̃ by hᵢ · σ(cᵢ), where `centres` has a row cᵢ for each node."""
        if self._has_gpu_kernels(real, fake, centres):
            from ._gpu.infomax import LocalLoss

            return LocalLoss.apply(real, fake, centres)
        summaries = centres.sigmoid()
        return contrast((real * summaries).sum(1), (fake * summaries).sum(1))

    def loss(self) -> Tensor:
        """`global_loss(*real_and_fake())`; with kernels, without ever storing H and H̃."""
        real, fake = self.convolution.with_shuffled()
        if self.slope.shape == (1,) and self._has_gpu_kernels(real, fake):
            from ._gpu.infomax import GlobalLoss

            return GlobalLoss.apply(real, fake, self.slope, self.discriminator)
        return contrast(*summary_scores([(real, fake, self.slope)], self.discriminator))

    def _has_gpu_kernels(self, *matrices: Tensor) -> bool:
        shape = len(matrices[0]), len(self.discriminator)
        alike = all(x.shape == shape for x in matrices)
        return alike and _ops.has_gpu_kernels(*matrices, self.discriminator)


def contrast(real: Tensor, fake: Tensor) -> Tensor:
    """Cross-entropy of logits that should be high (`real`) and low (`fake`), half for each side."""
    if real.shape == fake.shape:  # the same in one pass
        return softplus(torch.cat([-real, fake])).mean()
    return (softplus(-real).mean() + softplus(fake).mean()) / 2


def summary_scores(views: Sequence[tuple[Tensor, Tensor, Tensor]], weight: Tensor) -> Tensor:
    """The scores hᵀWs of real nodes, above those of fake ones, for one view after another.

    A view is (Z, Z̃, slope), with H = PReLU(Z), H̃ likewise, and the summary σ(mean H). Each is
    scored against the summary s of the view before it: a single one against its own, as in DGI,
    and two against each other's, as in MVGRL.
    """
    shape = len(views[0][0]), len(weight)
    if weight.shape != (shape[1],) * 2 or any(z.shape != shape for v in views for z in v[:2]):
        raise ValueError(f"each view must be {shape}, and the weight square")
    if all(_ops.has_kernels(x) for view in views for x in view) and all(
        slope.shape == (1,) for *_, slope in views
    ):
        return _SummaryScores.apply(weight, *(x for view in views for x in view))
    hidden = [[torch.prelu(z, slope) for z in sides] for *sides, slope in views]
    directions = [weight @ _summary(real) for real, _ in hidden]
    scores = [torch.stack([h @ directions[i - 1] for h in sides]) for i, sides in enumerate(hidden)]
    return torch.cat(scores, dim=1)


def _summary(h: Tensor) -> Tensor:
    # Dividing after the sum spares the backward pass a division per entry.
    return (h.sum(0) / len(h)).sigmoid()


class _SummaryScores(torch.autograd.Function):
    """Never stores H or H̃."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, *parts: Tensor) -> Tensor:
        views, n = _as_arrays(parts), len(parts[0])
        means = [_weighted_sum([real], a, [np.full(n, 1 / n, np.float32)]) for real, _, a in views]
        summaries = torch.stack(means).sigmoid()
        directions, scores = array(summaries @ weight.T), weight.new_empty(2, len(views), n)
        for i, (*sides, a) in enumerate(views):
            for z, out in zip(sides, scores.numpy()[:, i], strict=True):
                kernels.scores(z, a, directions[i - 1][None], out)
        ctx.save_for_backward(weight, summaries, *parts)
        ctx.directions = directions
        return scores.flatten(1)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
        weight, summaries, *parts = ctx.saved_tensors
        views, (n, dim) = _as_arrays(parts), parts[0].shape
        grad_scores = array(grad).reshape(2, -1, n)
        sums = [_weighted_sum(sides, a, grad_scores[:, i]) for i, (*sides, a) in enumerate(views)]
        grad_directions = torch.stack([*sums[1:], sums[0]])
        through_means = array(grad_directions @ weight * summaries * (1 - summaries) / n)
        grads = []
        for i, (*sides, a) in enumerate(views):
            direction, shares = ctx.directions[i - 1][None], scratch(2, n)
            for side, z in enumerate(sides):
                each, out = through_means[i][None] * (side == 0), scratch(n, dim)
                given = z, a, grad_scores[side, i], direction, each
                kernels.scores_backward(*given, out, shares[side])
                grads.append(torch.from_numpy(out))
            grads.append(torch.from_numpy(shares).sum().reshape(1))
        return grad_directions.T @ summaries, *grads


def _as_arrays(parts: Sequence[Tensor]) -> list[Any]:
    views = (parts[first : first + 3] for first in range(0, len(parts), 3))
    return [(array(real), array(fake), array(slope)[0]) for real, fake, slope in views]


def _weighted_sum(sides: Sequence[np.ndarray], slope: Any, weights: Any) -> Tensor:
    sums = torch.zeros(thread_count(), sides[0].shape[1], dtype=torch.float32)
    for z, each in zip(sides, weights, strict=True):
        kernels.weighted_sum(z, slope, each, sums.numpy())
    return sums.sum(0)
