"""The encoder and the graph-level objective of Deep Graph Infomax."""

from typing import Any

import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import softplus

from ._encoders import GCN, glorot
from ._ops import prelu


def contrast(real: Tensor, fake: Tensor) -> Tensor:
    """Mean binary cross-entropy of logits that should be high (`real`) and low (`fake`)."""
    return softplus(torch.cat([-real, fake])).mean()


class Infomax(torch.nn.Module):
    """H = PReLU(Â X Θ + b), with a bilinear discriminator W."""

    def __init__(self, adjacency: sp.csr_array, features: Any, dim: int, device: str) -> None:
        super().__init__()
        self.convolution = GCN(adjacency, features, dim, device)
        self.slope = torch.nn.Parameter(torch.full((1,), 0.25, device=device))
        self.discriminator = glorot(dim, dim, device)
        self._num_nodes = adjacency.shape[0]

    def forward(self) -> Tensor:
        return prelu(self.convolution(), self.slope)

    def real_and_fake(self) -> tuple[Tensor, Tensor]:
        """H, and H̃ from freshly shuffled rows of X."""
        order = torch.randperm(self._num_nodes, device=self.slope.device)
        real, fake = self.convolution.with_shuffled(order)
        return prelu(real, self.slope), prelu(fake, self.slope)

    def global_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        """Tell H from H̃ by hᵀWs, where s = σ(mean H) summarises the graph."""
        # Dividing after the sum spares the backward pass a division per entry.
        direction = self.discriminator @ (real.sum(0) / len(real)).sigmoid()
        return contrast(real @ direction, fake @ direction)
