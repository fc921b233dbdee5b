"""Vectors made elsewhere, standing in for a method."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .._util.errors import InputError, Skip
from ..graph import Graph
from ..method import Context, Method

SEEN_EVERYTHING = (
    "vectors made elsewhere have seen the test edges. Make them from the file that "
    "`benchkit export` writes, and name it with --trained-on"
)


@dataclass(frozen=True)
class External(Method):
    name = "embedding"
    accepts_signed = True
    accepts_directed = True
    scale_weights = False

    path: Path
    trained_on: Path | None = None
    """The exported training graph that they were made from, if not the whole graph."""

    def __post_init__(self) -> None:
        for file in filter(None, (self.path, self.trained_on)):
            if not file.is_file():
                raise InputError(f"there is no file {file}")

    def embed(self, graph: Graph, context: Context) -> np.ndarray:
        from ._tables.notes import Notes
        from ._vectors import read_vectors

        ids, notes = list(map(str, graph.node_ids)), Notes()
        if self.trained_on and not _is_within(self.trained_on, graph, ids):
            raise Skip(f"{self.trained_on.name} has edges that are held out at seed {context.seed}")
        vectors = read_vectors(self.path, ids, notes)
        for message in notes.warnings:
            warnings.warn(message, stacklevel=2)
        return vectors


def _is_within(path: Path, graph: Graph, ids: list[str]) -> bool:
    import pyarrow as pa

    from ._graph_file import GraphFile
    from ._tables.joining import locate

    theirs = GraphFile(path, weights="ignored", bipartite=False).load().graph
    nodes = locate(pa.array(theirs.node_ids, pa.large_string()), ids)
    if (nodes < 0).any():
        raise InputError(
            f"{path}: {theirs.node_ids[int(nodes.argmin())]!r} is no node of the graph"
        )
    sources, targets = (nodes[end] for end in theirs.adjacency.nonzero())
    return bool((abs(graph.adjacency) + abs(graph.adjacency.T))[sources, targets].all())
