"""What a method is given: a graph in a form it accepts, and seeded generators."""

import random
import warnings
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from .._util.digest import digest
from .._util.errors import Skip
from ..graph import Graph, TextEncoding
from ..method import Method
from .footprint import check_memory
from .stand_in import projected, right_singular_vectors
from .text import with_text_encoded

_SUSPICIOUS_RATIO = 10


@dataclass(frozen=True, eq=False)
class Adaptation:
    """What was taken from the fitted graph, so that later graphs are treated as it was."""

    num_nodes: int
    directed: bool
    weight_unit: float
    scaled: bool
    """Whether the method gets the weights in that unit."""
    num_features: int | None = None
    """Of the graph's own, if the method uses them."""
    basis: np.ndarray | None = None
    """The right singular vectors, if an SVD stands in for the features."""
    basis_graph: str | None = None
    """The hash of the one graph that `basis` means anything for."""
    text: TextEncoding | None = None

    def apply(self, method: Method, graph: Graph) -> Graph:
        _refuse_signed(method, graph)
        if self.directed and not graph.directed:
            raise Skip(f"{method.name} was fitted on a directed graph, and this one is undirected")
        graph = graph if self.directed else _undirected(graph)
        if self.text and self.num_features and not graph.texts:
            raise Skip(f"{method.name} was fitted on nodes with texts, and these have none")
        graph = with_text_encoded(graph, self.text)
        self._check_features(method, graph)
        scaled = _in_units(graph, self.weight_unit)
        if self.scaled and scaled is not graph.adjacency:
            graph = replace(graph, adjacency=scaled)
        if self.basis is not None:
            # AV is UΣ, but exactly zero for an isolated node.
            graph = replace(graph, features=projected(scaled, self.basis))
        return graph

    def warn_of_another_unit(self, graph: Graph) -> None:
        ratio = _weight_unit(graph) / self.weight_unit
        if graph.adjacency.nnz and not 1 / _SUSPICIOUS_RATIO < ratio < _SUSPICIOUS_RATIO:
            warnings.warn(
                f"the mean weight is {ratio:.3g} times the fitted graph's: "
                "a model needs weights in the unit that it was fitted with",
                stacklevel=4,
            )

    def _check_features(self, method: Method, graph: Graph) -> None:
        width = 0 if graph.features is None else graph.features.shape[1]
        if self.basis is not None and (width or _structure(graph) != self.basis_graph):
            raise Skip(
                f"{method.name} was fitted on a graph without features, whose SVD stood in for "
                "them, so it cannot take another graph or nodes that it never saw"
            )
        if self.num_features not in (None, width):
            raise Skip(
                f"{method.name} was fitted on {self.num_features or 'no'} features a node, "
                f"and this graph has {width or 'none'}"
            )


@dataclass(frozen=True, eq=False)
class Adapted:
    """A graph as the method takes it, and how it was made so."""

    graph: Graph
    adaptation: Adaptation


def adapt(method: Method, graph: Graph) -> Adapted:
    _refuse_signed(method, graph)
    check_memory(method, graph)
    graph = with_text_encoded(graph if method.accepts_directed else _undirected(graph))
    unit = _weight_unit(graph)
    adaptation = Adaptation(graph.num_nodes, bool(graph.directed), unit, method.scale_weights)
    if graph.texts:
        adaptation = replace(adaptation, text=graph.texts.encoding)
    width = 0 if graph.features is None else int(graph.features.shape[1])
    if method.accepts_features or (method.needs_features and graph.features is not None):
        adaptation = replace(adaptation, num_features=width)
    elif method.needs_features:
        basis = right_singular_vectors(_in_units(graph, unit))
        adaptation = replace(adaptation, basis=basis, basis_graph=_structure(graph))
    return Adapted(adaptation.apply(method, graph), adaptation)


def graph_for(method: Method, graph: Graph) -> Graph:
    return adapt(method, graph).graph


def seed_everything(seed: int) -> None:
    import torch

    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)


def _refuse_signed(method: Method, graph: Graph) -> None:
    if graph.signed and not method.accepts_signed:
        raise Skip(f"{method.name} cannot take negative weights")


def _undirected(graph: Graph) -> Graph:
    return replace(graph, directed=False) if graph.directed else graph


def _structure(graph: Graph) -> str:
    return digest(graph.adjacency)


def _weight_unit(graph: Graph) -> float:
    if not graph.weighted:
        return 1.0
    sizes = np.abs(graph.adjacency.data)
    # As shares of the largest, whose sum cannot overflow.
    return float(sizes.max() * (sizes / sizes.max()).mean())


def _in_units(graph: Graph, unit: float) -> sp.csr_array:
    adjacency = graph.adjacency
    if unit == 1 and not graph.weighted:
        return adjacency
    # Rounding hides the last bits, in which the quotients of two units differ.
    weights = (adjacency.data / unit).astype(np.float32).astype(np.float64)
    if np.array_equal(weights, adjacency.data):
        return adjacency
    return sp.csr_array((weights, adjacency.indices, adjacency.indptr), adjacency.shape)
