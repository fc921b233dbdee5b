"""Where held-out edges stand among all of a node's candidates, a few nodes at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

import benchkit

from ._neighbourhoods import RowScorer

_TOP = 10
_SCORES_AT_ONCE = 2**21
_FEWEST_ROWS = 16  # since each chunk reads all the vectors
_GAINS = np.append(0, 1 / np.log2(np.arange(_TOP) + 2)).cumsum()  # of the first so many places


@dataclass(frozen=True, eq=False)
class Queries:
    nodes: np.ndarray
    wanted: sp.csr_array
    """A row for each of the nodes: its held-out edges."""
    barred: sp.csr_array
    """And its other edges, whose ends are not ranked."""


def candidates_of(graph: benchkit.Graph) -> np.ndarray:
    return np.ones(graph.num_nodes, bool) if graph.sides is None else graph.sides == 1


def candidate_scores(
    scorer: RowScorer, nodes: np.ndarray, barred: sp.csr_array, candidates: np.ndarray
) -> Iterator[np.ndarray]:
    """For each of the nodes, its score for every node, or −∞ if that is no candidate."""
    for _, scores in _in_chunks(scorer, nodes, barred, candidates):
        yield from scores


def _in_chunks(
    scorer: RowScorer, nodes: np.ndarray, barred: sp.csr_array, candidates: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    together = max(_FEWEST_ROWS, _SCORES_AT_ONCE // len(candidates))
    others = np.flatnonzero(~candidates)
    for start in range(0, len(nodes), together):
        chunk = slice(start, start + together)
        # Rounded, so that sums which differ only in their order tie.
        scores = np.require(scorer(nodes[chunk]), np.float32, ["C", "W"])
        scores[:, others] = scores[barred[chunk].nonzero()] = -np.inf
        scores[np.arange(len(scores)), nodes[chunk]] = -np.inf
        yield chunk, scores


def first_places(row: np.ndarray, count: int) -> np.ndarray:
    """Where the highest scores of candidates are, in order, and the earlier of equal ones."""
    least = np.partition(row, -min(count, len(row)))[-min(count, len(row))]
    higher = np.flatnonzero(row > least)
    level = np.flatnonzero((row == least) & (row > -np.inf))[: count - len(higher)]
    return np.append(higher[np.argsort(-row[higher], kind="stable")], level)


def by_node(
    scorer: RowScorer, queries: Queries, candidates: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each metric, a sum for each node, and how many things that is over."""
    from ._counting import standings

    sizes, starts, counts = np.diff(queries.wanted.indptr), queries.wanted.indptr[:-1], []
    for chunk, scores in _in_chunks(scorer, queries.nodes, queries.barred, candidates):
        wanted = queries.wanted[chunk]
        counts.append(standings(scores, wanted.indptr.astype(int), wanted.indices.astype(int)))
    above, level, own_above, own_level = np.hstack(counts)

    ranks = 1 + (above - own_above) + (level - own_level) / 2
    # Those that tie share their places equally.
    first, last = above.clip(max=_TOP), (above + level).clip(max=_TOP)
    each = [
        1 / ranks,
        ranks <= _TOP,
        (last - first) / level,
        (_GAINS[last] - _GAINS[first]) / level,
    ]
    reciprocal, hits, found, gain = np.add.reduceat(np.array(each), starts, axis=1)
    return {
        "mrr": (reciprocal, sizes),
        "hits@10": (hits, sizes),
        "recall@10": (found / sizes, np.ones(len(sizes))),
        "ndcg@10": (gain / _GAINS[sizes.clip(max=_TOP)], np.ones(len(sizes))),
    }


def by_chance(queries: Queries, candidates: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """What `by_node` gives on average, if the candidates come in random order."""
    sizes = np.diff(queries.wanted.indptr)
    ranked = candidates.sum() - queries.barred @ candidates.astype(int) - candidates[queries.nodes]
    places, first = ranked - sizes + 1, ranked.clip(max=_TOP)
    harmonic = np.append(0, 1 / np.arange(1, places.max() + 1)).cumsum()
    return {
        "mrr": (sizes * harmonic[places] / places, sizes),
        "hits@10": (sizes * places.clip(max=_TOP) / places, sizes),
        "recall@10": (first / ranked, np.ones(len(sizes))),
        "ndcg@10": (
            sizes * _GAINS[first] / ranked / _GAINS[sizes.clip(max=_TOP)],
            np.ones(len(sizes)),
        ),
    }
