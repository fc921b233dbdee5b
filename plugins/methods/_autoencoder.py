"""The encoder of the graph auto-encoders, bound to one graph."""

import torch
from torch import Tensor
from torch_geometric.nn import GAE, GCNConv

import benchkit

from ._tensors import edges_on, looped_edges_on, matrix_on, random_pairs


class Encoder(torch.nn.Module):
    """Two graph convolutions. If `variational`, they give a mean and a log deviation."""

    def __init__(
        self, graph: benchkit.Graph, hidden: int, dim: int, variational: bool, device: str
    ) -> None:
        super().__init__()
        self._x, self._edges = matrix_on(graph.features, device), edges_on(graph.adjacency, device)
        self._targets, self._variational = looped_edges_on(graph.adjacency, device), variational
        self.first = GCNConv(self._x.shape[1], hidden, cached=True, bias=False)
        self.second = GCNConv(hidden, dim * (1 + variational), cached=True, bias=False)

    def forward(self) -> Tensor | tuple[Tensor, ...]:
        z = self.second(self.first(self._x, *self._edges).relu(), *self._edges)
        return z.chunk(2, dim=1) if self._variational else z

    def reconstruction_loss(self, model: GAE, z: Tensor) -> Tensor:
        """Of A + I, with edges and the other pairs weighing half each. Those are sampled."""
        return model.recon_loss(z, self._targets, random_pairs(self._targets, len(z))) / 2
