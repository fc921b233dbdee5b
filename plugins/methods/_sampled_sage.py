"""GraphSAGE's encoder, on neighbourhoods that DGL samples."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import normalize

import benchkit
from benchkit import nn

os.environ.setdefault("DGLBACKEND", "pytorch")  # or DGL writes a file into the home folder
try:
    import dgl
except ModuleNotFoundError:
    raise benchkit.Skip("needs DGL: pip install '.[dgl]' in benchkit's folder") from None

_NODES_AT_ONCE = 4096
# Above this share of the rows, arranging them for one product costs more than all rows' product.
_WORTH_THE_WHOLE = 1 / 8


class Encoder(torch.nn.Module):
    def __init__(
        self, graph: benchkit.Graph, x: Any, dim: int, fanouts: Sequence[int], context: Any
    ) -> None:
        super().__init__()
        dgl.seed(context.seed)  # DGL has a generator of its own
        ends = (torch.tensor(end, dtype=torch.int64) for end in graph.adjacency.nonzero())
        self._graph = dgl.graph(tuple(ends), num_nodes=graph.num_nodes)
        self._x, self.device = x, context.device
        self._sampler = dgl.dataloading.NeighborSampler(fanouts)
        widths = [x.shape[1]] + [dim] * (len(fanouts) - 1)
        self.layers = torch.nn.ModuleList(dgl.nn.SAGEConv(w, dim, "mean") for w in widths)
        self.to(self.device)

    def forward(self, nodes: np.ndarray) -> Tensor:
        """Unit rows for distinct nodes: from samples in training, else from all neighbours."""
        blocks = self._blocks(torch.tensor(nodes))
        h: Any = None
        layer: Any
        for index, (layer, block) in enumerate(zip(self.layers, blocks, strict=True)):
            # Not by calling the layer, which needs dense features, and DGL's build for the GPU.
            for_near, for_own = layer.fc_neigh.weight.T, layer.fc_self.weight.T
            count, given = block.num_dst_nodes(), block.srcdata[dgl.NID]
            if index:
                h = h.relu()
                near, own = h @ for_near, h[:count] @ for_own
            else:
                near, own = self._mapped(given, for_near), self._mapped(given[:count], for_own)
            h = self._mean(block, near) + own + layer.fc_self.bias
        return normalize(h)

    def _mapped(self, nodes: Tensor, weight: Tensor) -> Tensor:
        """X[nodes] W."""
        if sp.issparse(self._x) and len(nodes) > _WORTH_THE_WHOLE * self._x.shape[0]:
            return (self._whole @ weight).index_select(0, self._sent(nodes))
        return nn.to_device(self._x[nodes.numpy()], self.device) @ weight

    @cached_property
    def _whole(self) -> nn.SparseMatrix:
        return nn.to_device(self._x, self.device)

    def _mean(self, block: Any, rows: Tensor) -> Tensor:
        """A block's targets are the first of its sources."""
        edges = torch.stack(block.edges())
        shares = 1 / edges[1].bincount()[edges[1]]
        return nn.aggregate(rows, self._sent(edges), self._sent(shares))[: block.num_dst_nodes()]

    def _sent(self, values: Tensor) -> Tensor:
        return values.to(self.device, non_blocking=True)

    def _blocks(self, nodes: Tensor) -> list[Any]:
        if self.training:
            return self._sampler.sample(self._graph, nodes)[2]
        # A sampler draws even to take all neighbours, so a checkpoint would change the training.
        blocks: list[Any] = []
        for _ in self.layers:
            blocks.insert(0, dgl.to_block(dgl.in_subgraph(self._graph, nodes), nodes))
            nodes = blocks[0].srcdata[dgl.NID]
        return blocks

    def everything(self) -> np.ndarray:
        n = self._graph.num_nodes()
        chunks = np.split(np.arange(n), range(_NODES_AT_ONCE, n, _NODES_AT_ONCE))
        return np.vstack([self(nodes).numpy(force=True) for nodes in chunks])
