"""The training labels under their nodes' ids, for a model that spreads them over a later graph."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import benchkit

_SAMPLED_EDGES = 200


@dataclass(frozen=True, eq=False)
class KnownLabels:
    arrays: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, graph: benchkit.Graph, labels: benchkit.Labels) -> "KnownLabels":
        ids, adjacency = graph.node_ids, graph.adjacency
        names = json.dumps([str(ids[node]) for node in labels.train.tolist()])
        places = np.arange(0, adjacency.nnz, -(-adjacency.nnz // _SAMPLED_EDGES) or 1)
        ends = adjacency.indptr.searchsorted(places, "right") - 1, adjacency.indices[places]
        return cls(
            {
                "ids": np.frombuffer(names.encode(), np.uint8),
                "flags": labels.train_flags,
                "kind": np.array([labels.exclusive, labels.numeric]),
                "edges": np.column_stack(ends)[: _SAMPLED_EDGES if graph.ids is None else 0],
            }
        )

    @cached_property
    def _ids(self) -> list[str]:
        return json.loads(self.arrays["ids"].tobytes())

    def in_graph(self, graph: benchkit.Graph) -> benchkit.Labels:
        """Those of them whose nodes it has."""
        numbers = {str(name): number for number, name in enumerate(graph.node_ids)}
        nodes = np.array([numbers.get(name, -1) for name in self._ids], np.int64)
        if (len(nodes) and nodes.max() < 0) or not self._is_numbered_alike(graph):
            raise benchkit.Skip(
                "the model knows the labelled nodes by their ids, and this graph has none of them, "
                "or numbers its nodes in another way: keep each node's id, or fit again"
            )
        shown = nodes[nodes >= 0], self.arrays["flags"][nodes >= 0]
        return benchkit.Labels(*shown, *shown, *self.arrays["kind"].tolist())

    def _is_numbered_alike(self, graph: benchkit.Graph) -> bool:
        """Mere numbers are taken for ids only if some of the fitted edges are still there."""
        edges = self.arrays["edges"]
        edges = edges[(edges < graph.num_nodes).all(axis=1)]
        return not len(edges) or bool((graph.adjacency[edges[:, 0], edges[:, 1]] != 0).mean() > 0.3)
