"""MaskGAE: Li et al., "What's Behind the Mask", KDD 2023."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy.sparse as sp
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import SCALED, Chance

_MOST_DECODED = 2**16  # masked edges in a step, as in one of the authors' batches


@dataclass(frozen=True)
class MaskGAE(nn.Trained):
    """Hides most edges, and from the rest tells the hidden ones from random pairs.

    The encoder is a GCN of two layers, each ELU(BatchNorm(ÂHW)), and the embedding is both side by
    side. One perceptron scores the product of two nodes' last rows, and another predicts how many
    of a node's edges are hidden. Each direction is masked by itself, and an edge is seen if either
    is not. This is the authors' edge-wise variant, without their clipping of gradients.
    """

    name = "maskgae"
    revision = 1
    needs_features = True
    search = SCALED | {"dropout": [0.2, 0.5, 0.8]}

    dim: Annotated[int, Field(ge=2)] = 192
    """The last layer has a third of these dimensions, and the first the others."""
    decoder: PositiveInt = 32
    """The perceptrons' hidden width."""
    mask: Annotated[float, Field(gt=0, lt=1)] = 0.7
    """The share of the edges that is hidden."""
    alpha: NonNegativeFloat = 0.003
    """α: the weight of the squared error of the degrees."""
    dropout: Chance = 0.8
    """Before each layer of the encoder."""
    decoder_dropout: Chance = 0.2
    """Likewise, in the perceptrons."""
    feature_norm: Norm = "none"
    epochs: NonNegativeInt = 500
    lr: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 5e-5

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch
        from torch.nn import Dropout, ModuleDict, ModuleList, ReLU, Sequential
        from torch.nn.functional import elu, softplus

        from ._blocks import BatchNorm

        device, n, last = context.device, graph.num_nodes, max(1, self.dim // 3)
        x = nn.to_device(scale_rows(graph.features, self.feature_norm), device)
        adjacency = nn.to_device(graph.adjacency, device)
        edges, reverses = adjacency.indices, torch.tensor(_reverses(graph.adjacency), device=device)
        widths = (x.shape[1], self.dim - last), (self.dim - last, last)
        convs = ModuleList(nn.GCNConv(a, b, bias=False) for a, b in widths)
        norms = ModuleList(BatchNorm(width) for _, width in widths)
        drop, wide = Dropout(self.decoder_dropout), self.decoder
        first, second = nn.Linear(last, wide), nn.Linear(wide, 1)
        of_pairs = Sequential(drop, first, ReLU(), second)
        of_nodes = Sequential(nn.Linear(last, wide), drop, ReLU(), nn.Linear(wide, 1), ReLU())
        model = ModuleDict({"convs": convs, "norms": norms, "pairs": of_pairs, "nodes": of_nodes})

        def layers(seen: "nn.SparseMatrix") -> list[torch.Tensor]:
            found = [x]
            for conv, norm in zip(convs, norms, strict=True):
                found.append(
                    elu(norm(conv(nn.dropout(found[-1], self.dropout, model.training), seen)))
                )
            return found[1:]

        def decoded(z: torch.Tensor, pairs: torch.Tensor) -> torch.Tensor:
            """`of_pairs`, by the quicker dropout, and with its one output as a vector."""
            products = z.index_select(0, pairs[0]) * z.index_select(0, pairs[1])
            inner = first(nn.dropout(products, self.decoder_dropout, model.training)).relu()
            return inner @ second.weight[0] + second.bias

        def loss() -> torch.Tensor:
            count = round(self.mask * len(reverses))
            masked = torch.randperm(len(reverses), device=device)[:count]
            hidden = torch.zeros(len(reverses), device=device).index_fill_(0, masked, 1)
            seen = adjacency.with_values(adjacency.values * (1 - hidden * hidden[reverses]))
            z = layers(seen)[-1]
            pairs = edges[:, masked[:_MOST_DECODED]]
            others = nn.random_pairs(n, pairs.shape[1], device)
            real, fake = decoded(z, pairs), decoded(z, others)
            degrees = torch.zeros(n, device=device).index_add_(0, edges[1], hidden)
            of_edges = (softplus(-real) + softplus(fake)).sum() / max(len(real), 1)
            return of_edges + self.alpha * (of_nodes(z)[:, 0] - degrees).square().mean()

        def output() -> benchkit.Embedding:
            return benchkit.Embedding(torch.cat(layers(adjacency), dim=1).numpy(force=True))

        return nn.Network(model.to(device), nn.Replayable(loss), output)


def _reverses(adjacency: sp.csr_array) -> np.ndarray:
    """For each entry of a symmetric matrix, the place of the one that goes the other way."""
    return np.argsort(adjacency.indices, kind="stable")


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [MaskGAE]
