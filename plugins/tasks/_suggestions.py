"""Each node's best new links: from all its scores on a small graph, and else from a shortlist.

A node's row of `barred` has those that it must not be offered.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np
import scipy.sparse as sp

import benchkit

from ._heuristics import neighbours
from ._links import PairScorer
from ._neighbourhoods import (
    REFERENCES,
    RESTART,
    WORTH,
    RowScorer,
    exact_pagerank,
    is_small,
    popularity,
)
from ._ranks import candidate_scores, candidates_of, first_places
from ._recent import RECENT, Scorer
from ._scorers import products

Suggestions = Iterator[tuple[int, np.ndarray, np.ndarray]]
"""Each node, its new links and their scores. Of those that tie, the more popular come first."""
Shortlist = Callable[[int, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From a node and some that it must score, to those and its likely links, with their scores."""

_SAMPLE = 64  # nodes whose shortlist is compared with the exact answer
_ROWS_AT_ONCE = 512
_FOR_A_MODEL = 300  # nodes on a shortlist
_FEW_CANDIDATES = 10_000  # such as the items of a shop, which an index would not search faster


def by_reference(graph: benchkit.Graph, barred: sp.csr_array, name: str, top: int) -> Suggestions:
    if is_small(graph):
        return _exact(graph, barred, (RECENT.get(name) or REFERENCES[name])(graph), top)
    if name in RECENT:
        return _shortlisted(graph, barred, _shortlist_of(RECENT[name](graph), graph), top)
    from ._local import PageRank, Paths

    if name == "popularity":
        degrees = popularity(graph).astype(np.float32)
        return _shortlisted(graph, barred, lambda _, popular: (popular, degrees[popular]), top)
    linked = neighbours(graph)
    if name not in WORTH:
        return _checked(graph, barred, PageRank(linked, RESTART), exact_pagerank(graph), top)
    worth = WORTH[name](np.diff(linked.indptr).astype(float))
    paths = Paths(linked, worth, 2 if graph.sides is None else 3)
    return _checked(graph, barred, paths, REFERENCES[name](graph), top)


def _shortlist_of(scorer: Scorer, graph: benchkit.Graph) -> Shortlist:
    """The targets that the source has something for, and those whose own score is highest."""
    order = np.argsort(-scorer.own, kind="stable")
    order = order[candidates_of(graph)[order]].astype(np.int32)
    added, own = np.zeros(graph.num_nodes), scorer.own

    @lru_cache(1)
    def block(start: int) -> sp.csr_array:
        nodes = np.arange(start, min(start + _ROWS_AT_ONCE, graph.num_nodes))
        return scorer.near(nodes) if scorer.near else sp.csr_array((len(nodes), graph.num_nodes))

    def shortlist(node: int, popular: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, row = block(node - node % _ROWS_AT_ONCE), node % _ROWS_AT_ONCE
        entries = slice(rows.indptr[row], rows.indptr[row + 1])
        near = rows.indices[entries].astype(np.int32)
        targets = np.concatenate([near, order[: len(popular)], popular])
        added[near] = rows.data[entries]
        scores = (own[targets] + added[targets]).astype(np.float32)
        added[near] = 0
        return targets, scores

    return shortlist


def by_vectors(
    graph: benchkit.Graph,
    barred: sp.csr_array,
    left: np.ndarray,
    right: np.ndarray,
    top: int,
    threads: int,
) -> Suggestions:
    """A pair's score is the inner product of the source's `left` row and the target's `right`."""
    if is_small(graph) or candidates_of(graph).sum() <= _FEW_CANDIDATES:
        return _exact(graph, barred, products(left, right), top)
    from ._nearest import Nearest

    # A node's own links are often the nearest to it, and must not crowd out the others.
    counts = np.where(_sources(graph), top + 1 + np.diff(barred.indptr), 0)
    nearest = Nearest(left, right, np.flatnonzero(candidates_of(graph)), counts, threads)
    return _checked(graph, barred, nearest, products(left, right), top)


def by_model(
    graph: benchkit.Graph, barred: sp.csr_array, scorer: PairScorer, top: int
) -> Suggestions:
    """No index knows a model's own scores, so on a large graph it ranks what PageRank finds."""

    def scores(node: int, targets: np.ndarray) -> np.ndarray:
        return scorer(np.full_like(targets, node), targets).astype(np.float32)

    def rows(nodes: np.ndarray) -> np.ndarray:
        return np.array([scores(node, np.arange(graph.num_nodes)) for node in nodes])

    if is_small(graph):
        return _exact(graph, barred, rows, top)
    from ._local import PageRank

    def shortlist(near: PageRank, node: int, popular: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        reached, visits = near(node, popular[:0])
        targets = np.append(reached[np.argsort(-visits)[: len(popular) + _FOR_A_MODEL]], popular)
        return targets, scores(node, targets)

    return _checked(
        graph, barred, partial(shortlist, PageRank(neighbours(graph), RESTART)), rows, top
    )


def _sources(graph: benchkit.Graph) -> np.ndarray:
    return np.ones(graph.num_nodes, bool) if graph.sides is None else graph.sides == 0


def _by_popularity(graph: benchkit.Graph) -> np.ndarray:
    return np.argsort(-popularity(graph), kind="stable")


def _rows(
    graph: benchkit.Graph, barred: sp.csr_array, scorer: RowScorer, nodes: np.ndarray
) -> Iterator[np.ndarray]:
    return candidate_scores(scorer, nodes, barred[nodes], candidates_of(graph))


def _exact(graph: benchkit.Graph, barred: sp.csr_array, scorer: RowScorer, top: int) -> Suggestions:
    nodes, order = np.flatnonzero(_sources(graph)), _by_popularity(graph)
    for node, row in zip(nodes.tolist(), _rows(graph, barred, scorer, nodes), strict=True):
        best = order[first_places(row[order], top)]
        yield node, best, row[best]


def _shortlisted(
    graph: benchkit.Graph, barred: sp.csr_array, shortlist: Shortlist, top: int
) -> Suggestions:
    """Each shortlist has enough of the most popular candidates to fill the places."""
    from ._local import best_of

    order = _by_popularity(graph)
    order = order[candidates_of(graph)[order]].astype(np.int32)
    standing, top = np.full(graph.num_nodes, -1), min(top, len(order))
    standing[order] = np.arange(len(order))
    barred = barred if barred.has_sorted_indices else barred.sorted_indices()
    for node in np.flatnonzero(_sources(graph)).tolist():
        own = barred.indices[barred.indptr[node] : barred.indptr[node + 1]]
        targets, scores = shortlist(node, order[: top + 1 + len(own)])
        targets, scores = best_of(targets, scores, node, own, standing, top)
        yield node, targets, scores


def _checked(
    graph: benchkit.Graph, barred: sp.csr_array, shortlist: Shortlist, exact: RowScorer, top: int
) -> Suggestions:
    """Then says how many of the exact best were found. One that ties with the last counts."""
    sample = np.sort(
        np.random.default_rng(0).permutation(np.flatnonzero(_sources(graph)))[:_SAMPLE]
    )
    chosen = dict.fromkeys(sample.tolist(), sample[:0])
    for node, targets, scores in _shortlisted(graph, barred, shortlist, top):
        if node in chosen:
            chosen[node] = targets
        yield node, targets, scores
    found = wanted = 0
    for targets, row in zip(chosen.values(), _rows(graph, barred, exact, sample), strict=True):
        best = row[first_places(row, top)]
        found += int((row[targets] >= best.min(initial=np.inf)).sum())
        wanted += len(best)
    warnings.warn(
        f"on a graph of this size the search is approximate: it found {found / max(wanted, 1):.0%} "
        f"of the exact best {top}, on a sample of {len(sample)} nodes",
        stacklevel=2,
    )
