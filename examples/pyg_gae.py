"""A method written in PyG: the graph auto-encoder of Kipf and Welling 2016.

benchkit eval digits --plugin examples/pyg_gae.py --method pyg-gae
"""

from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn


@dataclass(frozen=True)
class AutoEncoder(benchkit.Method):
    """Two graph convolutions, trained to reconstruct the edges."""

    name = "pyg-gae"
    needs_features = True
    depends = ("torch_geometric",)

    dim: PositiveInt = 16
    epochs: NonNegativeInt = 200
    lr: PositiveFloat = 0.01

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Embedding:
        from torch import Tensor
        from torch_geometric.nn import GAE, GCN

        data = graph.to_pyg().to(context.device)
        encoder = GCN(data.num_features, 2 * self.dim, 2, self.dim, cached=True)
        model = GAE(encoder).to(context.device)

        def encode() -> Tensor:
            return model.encode(data.x, data.edge_index, data.edge_weight)

        return nn.train(
            model,
            lambda: model.recon_loss(encode(), data.edge_index),
            lambda: benchkit.Embedding(encode().numpy(force=True)),
            context,
            epochs=self.epochs,
            lr=self.lr,
        )


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [AutoEncoder]
