"""Holding out edges and judging scores of node pairs: what the link tasks share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import scipy.sparse as sp
from pydantic import Field

import benchkit

from .._pairs import numbered_pairs, pair_count, pair_numbers

_Share = Annotated[float, Field(gt=0, lt=1)]
_CHUNK = 4096  # pairs scored at once, so that wide vectors are never gathered for all of them

PairScorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of (node, node), and which of them are edges."""

    nodes: np.ndarray
    is_edge: np.ndarray


@dataclass(frozen=True, eq=False)
class LinkSplit:
    train: Pairs
    validation: Pairs
    test: Pairs


@dataclass(frozen=True)
class LinkTask(benchkit.Task):
    metrics: ClassVar = {"auc": "max", "ap": "max"}
    primary = "auc"

    validation: _Share = 0.05
    test: _Share = 0.10

    def __post_init__(self) -> None:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test must leave some edges to train on")

    def hold_out(
        self, graph: benchkit.Graph, seed: int, probe_edges: int = 0
    ) -> tuple[benchkit.Graph, LinkSplit]:
        """Split unordered pairs, so that neither direction of a held-out edge is trained on.

        Each part gets as many non-edges as edges. The training part, for a probe to learn from,
        has at most `probe_edges` of each.
        """
        rng = np.random.default_rng(seed)
        n, entries = graph.num_nodes, graph.adjacency.tocoo()
        edges, edge_of_entry = np.unique(pair_numbers(*entries.coords), return_inverse=True)
        test, validation = (max(1, round(s * len(edges))) for s in (self.test, self.validation))
        held = test + validation
        if held >= len(edges):
            raise benchkit.InputError(
                f"the split holds out {held} edges and needs one more to train on, "
                f"but the graph has {len(edges)}"
            )
        available = pair_count(n) - len(edges)
        if held > available:
            raise benchkit.InputError(
                f"the split wants {held} pairs that are not edges, but the graph has {available}"
            )

        order = rng.permutation(len(edges))
        ranks = rng.choice(available, held, replace=False)
        # Drawn last and apart, so that asking for a probe changes neither validation nor test.
        probe = min(probe_edges, len(edges) - held, available - held)
        probe_ranks = _skipping(np.sort(ranks), rng.choice(available - held, probe, replace=False))
        non_edges = _skipping(edges, np.concatenate([ranks, probe_ranks]))

        def part(start: int, stop: int) -> Pairs:
            numbers = np.concatenate([edges[order[start:stop]], non_edges[start:stop]])
            return Pairs(numbered_pairs(numbers, n), np.repeat([True, False], stop - start))

        kept = ~np.isin(edge_of_entry, order[:held], kind="table")
        adjacency = sp.csr_array(
            (entries.data[kept], (entries.row[kept], entries.col[kept])), shape=(n, n)
        )
        return (
            benchkit.Graph(adjacency, graph.features, graph.directed),
            LinkSplit(part(held, held + probe), part(test, held), part(0, test)),
        )


def _skipping(taken: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For each rank r, the r-th whole number that is not in the sorted array `taken`."""
    return ranks + np.searchsorted(taken - np.arange(len(taken)), ranks, side="right")


def inner_product(vectors: np.ndarray) -> PairScorer:
    return lambda a, b: np.einsum("ij,ij->i", vectors[a], vectors[b], dtype=np.float64)


def judge(split: LinkSplit, scorer: PairScorer) -> list[benchkit.Score]:
    def metrics(pairs: Pairs) -> dict[str, float]:
        chunks = np.split(pairs.nodes, range(_CHUNK, len(pairs.nodes), _CHUNK))
        return ranking_metrics(pairs.is_edge, np.concatenate([scorer(*c.T) for c in chunks]))

    return [benchkit.Score(metrics(split.test), metrics(split.validation))]


def ranking_metrics(is_edge: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    from sklearn.metrics import average_precision_score, roc_auc_score

    return {"auc": roc_auc_score(is_edge, scores), "ap": average_precision_score(is_edge, scores)}
