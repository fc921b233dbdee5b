"""A method written in DGL: one layer of unsupervised GraphSAGE (Hamilton et al. 2017).

benchkit eval digits --plugin examples/dgl_sage.py --method dgl-sage --device cpu
"""

import os
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn


@dataclass(frozen=True)
class Sage(benchkit.Method):
    """Mean aggregation, trained to bring a node near where a short walk from it ends."""

    name = "dgl-sage"
    needs_features = True
    depends = ("dgl",)

    dim: PositiveInt = 64
    epochs: NonNegativeInt = 100
    lr: PositiveFloat = 0.01

    def embed(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Embedding:
        os.environ.setdefault("DGLBACKEND", "pytorch")
        import dgl
        import torch
        from torch.nn.functional import softplus

        dgl.seed(context.seed)  # DGL has a generator of its own
        theirs = dgl.add_self_loop(graph.to_dgl())  # so that no walk is stuck
        x, nodes = theirs.ndata["feat"], theirs.nodes()
        model = dgl.nn.SAGEConv(x.shape[1], self.dim, "mean")  # PyPI's DGL is for the CPU only

        def loss() -> torch.Tensor:
            z = model(theirs, x)
            ends = dgl.sampling.random_walk(theirs, nodes, length=2)[0][:, -1]
            near, far = ((z * z[others]).sum(1) for others in (ends, torch.randperm(len(z))))
            return (softplus(-near) + softplus(far)).mean()

        def output() -> benchkit.Embedding:
            return benchkit.Embedding(model(theirs, x).numpy(force=True))

        return nn.train(model, loss, output, context, epochs=self.epochs, lr=self.lr)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [Sage]
