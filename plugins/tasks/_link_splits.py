"""Ways to hold out edges. They split unordered pairs, so neither direction is trained on."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy.sparse as sp

import benchkit

from .._pairs import linked_pairs, numbered_pairs, pair_count, pair_numbers


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of (node, node), and which of them are edges."""

    nodes: np.ndarray
    is_edge: np.ndarray


@dataclass(frozen=True, eq=False)
class LinkSplit:
    """Each part has as many drawn pairs that are no edge as edges. `train` is for a probe."""

    train: Pairs
    validation: Pairs
    test: Pairs
    unseen: Pairs | None = None
    """Test pairs with a node that had no edge yet, where they are kept apart."""
    given_hits: tuple[int, ...] | None = None
    """Set if the negatives are the dataset's: the k, if any, of its own hits@k."""
    arrivals: tuple[np.ndarray, np.ndarray] | None = None
    """Where asked for: the directed edges that are new in validation and in the test.

    Unlike the pairs, they include replies to earlier edges.
    """


Division = Literal["random", "connected", "time", "given"]


def divide(
    data: benchkit.Data,
    how: Division,
    shares: tuple[float, float],
    seed: int,
    probe_edges: int,
    with_arrivals: bool = False,
) -> tuple[benchkit.Graph, LinkSplit]:
    if how in ("random", "connected"):
        graph, split = at_random(data.graph, shares, seed, probe_edges, how == "connected")
    elif how == "given" and data.edges and data.edges.negatives:
        graph, split = with_given_negatives(data.graph, data.edges, seed, probe_edges)
    else:
        by_time = shares if how == "time" else None
        graph, split = as_recorded(data, by_time, seed, probe_edges, with_arrivals)
    if probe_edges and not len(split.train.nodes):
        raise benchkit.InputError("the probe wants a pair that is no edge, but 0 are left")
    return graph, split


def with_all_edges(data: benchkit.Data) -> benchkit.Graph:
    """A dataset that brings negatives may keep its held-out edges out of its graph."""
    graph, table = data.graph, data.edges
    if not (table and table.negatives):
        return graph
    every = benchkit.Graph.from_edges(table.pairs, graph.num_nodes, directed=graph.directed)
    return replace(every, sides=graph.sides)


def known_nodes(trained_on: benchkit.Graph, how: Division) -> np.ndarray:
    """Flags those that are judged: in a split by time, the ones that have had an edge."""
    if how != "time":
        return np.ones(trained_on.num_nodes, bool)
    linked = trained_on.adjacency != 0
    return linked.sum(axis=0) + linked.sum(axis=1) > 0


def at_random(
    graph: benchkit.Graph,
    shares: tuple[float, float],
    seed: int,
    probe_edges: int = 0,
    connected: bool = False,
) -> tuple[benchkit.Graph, LinkSplit]:
    """`shares` are those of validation and test. With `connected`, no component falls apart."""
    rng = np.random.default_rng(seed)
    n, edges = graph.num_nodes, linked_pairs(graph)
    validation, test = (max(1, round(share * len(edges))) for share in shares)
    if test + validation >= len(edges):
        raise benchkit.InputError(
            f"the split holds out {test + validation} edges and needs one more to train on, "
            f"but the graph has {len(edges)}"
        )
    shuffled = rng.permutation(edges)
    if connected:
        needed = _last_links(numbered_pairs(shuffled), n)
        if (spare := int((~needed).sum())) < test + validation:
            raise benchkit.InputError(
                f"the split holds out {test + validation} edges, "
                f"but only {spare} can go without disconnecting something"
            )
        shuffled = shuffled[np.argsort(needed, kind="stable")]
    parts = np.split(shuffled, [test, test + validation])[::-1]
    split = _with_non_edges(parts, edges, np.arange(n), rng, probe_edges)
    del edges, shuffled, parts  # each as large as the graph
    held_out = [part.nodes[part.is_edge] for part in (split.validation, split.test)]
    return graph.without_edges(np.vstack(held_out, dtype=np.int32)), split


def _last_links(pairs: np.ndarray, n: int) -> np.ndarray:
    """Which edges stay, if each in turn is removed unless that splits its component.

    That is the reverse-delete algorithm, so they are the spanning forest that prefers later ones.
    """
    from scipy.sparse.csgraph import minimum_spanning_tree

    costs = np.arange(len(pairs), 0, -1, dtype=float)
    forest = minimum_spanning_tree(sp.csr_array((costs, tuple(pairs.T.astype(np.int32))), (n, n)))
    return np.isin(costs, forest.data)


def as_recorded(
    data: benchkit.Data,
    shares: tuple[float, float] | None,
    seed: int,
    probe_edges: int,
    with_arrivals: bool = False,
) -> tuple[benchkit.Graph, LinkSplit]:
    """By each pair's first time, in these `shares`; without them, as the data divides its edges."""
    table, n = data.edges, data.graph.num_nodes
    marks = None if table is None else table.times if shares else table.parts
    if table is None or marks is None:
        raise benchkit.Skip(f"the dataset's edges have no {'times' if shares else 'given split'}")
    real = table.pairs[:, 0] != table.pairs[:, 1]
    if table.weights is not None:
        real &= table.weights != 0
    rows, marks = table.pairs[real], marks[real]
    times = marks
    edges, first, of_rows = _first_marks(pair_numbers(*rows.T), marks)
    if shares:  # edges of one moment stay together
        cuts = _last_moments(first, shares)
        first, marks = np.searchsorted(cuts, first), np.searchsorted(cuts, marks)
    if with_arrivals:
        ordered, new_in, of_rows = _first_marks(rows[:, 0].astype(np.int64) * n + rows[:, 1], marks)
    if not shares and len(torn := rows[marks != of_rows]):
        a, b = (data.graph.node_ids[node] for node in torn[0])
        raise benchkit.InputError(f"the edge between {a} and {b} is in two parts of the split")
    # From the rows, since a weight in the whole graph includes the repeats still to come.
    weights = None if table.weights is None else table.weights[real][marks == 0]
    known = benchkit.Graph.from_edges(rows[marks == 0], n, weights=weights, directed=True)

    # Numbered with the seen nodes first, their pairs come before all the others.
    seen = np.isin(np.arange(n), rows[marks == 0]) if shares else np.ones(n, bool)
    nodes = np.argsort(~seen, kind="stable")
    edges = pair_numbers(*np.argsort(nodes)[numbered_pairs(edges)].T)
    among_seen, rng = edges < pair_count(int(seen.sum())), np.random.default_rng(seed)
    parts = [rng.permutation(edges[among_seen & (first == part)]) for part in range(3)]
    counts, arrivals = list(map(len, parts)), None
    if with_arrivals:
        ends = np.column_stack(np.divmod(ordered, n))
        validation, test = (ends[(new_in == part) & seen[ends].all(axis=1)] for part in (1, 2))
        counts[1:], arrivals = [len(validation), len(test)], (validation, test)
    if not all(counts):
        raise benchkit.InputError(
            "the split leaves {} edges to train on, {} to validate on and {} to test on".format(
                *counts
            )
            + (", between nodes seen in training" if shares else "")
        )
    split = _with_non_edges(
        parts, np.sort(edges[among_seen]), nodes[: seen.sum()], rng, probe_edges
    )
    if len(unseen := edges[~among_seen & (first == 2)]):
        start, taken = pair_count(int(seen.sum())), np.sort(edges[~among_seen])
        others = start + _free(taken - start, pair_count(n) - start, len(unseen), rng)
        split = replace(split, unseen=_pairs(unseen, others, nodes))
    events = benchkit.Events(rows[marks == 0], times[marks == 0], weights) if shares else None
    graph = replace(data.graph, adjacency=known.adjacency, events=events)
    return graph, replace(split, arrivals=arrivals)


def _first_marks(numbers: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct numbers, the least mark of each, and that mark for each row."""
    distinct, of_row = np.unique(numbers, return_inverse=True)
    first = np.full(len(distinct), marks.max(initial=0))
    np.minimum.at(first, of_row, marks)
    return distinct, first, first[of_row]


def _last_moments(times: np.ndarray, shares: tuple[float, float]) -> np.ndarray:
    """Of training and of validation. Each part gets a moment, however many edges share one."""
    moments = np.unique(times)
    if len(moments) < 3:
        raise benchkit.InputError(
            "edges of one time stay together, and training, validation and test each need a time: "
            f"but the pairs first appear at only {len(moments)}"
        )
    cuts = np.quantile(times, [1 - sum(shares), 1 - shares[1]], method="lower")
    training, validation = moments.searchsorted(cuts)
    validation = np.clip(validation, 1, len(moments) - 2)
    return moments[[min(training, validation - 1), validation]]


def with_given_negatives(
    graph: benchkit.Graph, table: benchkit.EdgeTable, seed: int, probe_edges: int
) -> tuple[benchkit.Graph, LinkSplit]:
    """The held-out rows as they are, repeats and all, so that scores are the published ones."""
    assert table.negatives
    if table.parts is None:
        raise benchkit.Skip("the dataset's edges have no given split")
    n, negatives = graph.num_nodes, (table.negatives.validation, table.negatives.test)
    train, *held_out = (table.pairs[table.parts == part] for part in range(3))
    for pairs in (train, *held_out, *negatives):
        if np.shape(pairs)[1:] != (2,) or not len(pairs) or not 0 <= pairs.min() <= pairs.max() < n:
            raise benchkit.InputError(
                f"each part's edges and negatives must be rows of two nodes below {n}"
            )
    for part, later in enumerate(held_out, 1):
        earlier = table.parts < part
        # A pair may come again, if that is a new event.
        if table.times is not None and table.times[earlier].max() < table.times[~earlier].min():
            continue
        if len(torn := later[np.isin(_numbers(later), _numbers(table.pairs[earlier]))]):
            a, b = (graph.node_ids[node] for node in torn[0])
            raise benchkit.InputError(f"the edge between {a} and {b} is in two parts of the split")

    probe = Pairs(train[:0], np.empty(0, bool))
    if probe_edges:
        rng, edges = np.random.default_rng(seed), np.unique(_numbers(train))
        taken = np.unique(_numbers(np.vstack([table.pairs, *negatives])))
        edges, taken = edges[edges >= 0], taken[taken >= 0]
        count = min(probe_edges, len(edges), pair_count(n) - len(taken))
        others = _free(taken, pair_count(n), count, rng)
        probe = _pairs(rng.permutation(edges)[:count], others, np.arange(n))
    validation, test = (
        Pairs(np.vstack([edges, others]), np.arange(len(edges) + len(others)) < len(edges))
        for edges, others in zip(held_out, negatives, strict=True)
    )
    weights = None if table.weights is None else table.weights[table.parts == 0]
    known = benchkit.Graph.from_edges(train, n, weights=weights, directed=True)
    hits = (table.negatives.hits,) if table.negatives.hits else ()
    return replace(graph, adjacency=known.adjacency), LinkSplit(probe, validation, test, None, hits)


def _numbers(pairs: np.ndarray) -> np.ndarray:
    """−1 for a loop."""
    return np.where(pairs[:, 0] == pairs[:, 1], -1, pair_numbers(*pairs.T))


def _with_non_edges(
    parts: list[np.ndarray],
    edges: np.ndarray,
    nodes: np.ndarray,
    rng: np.random.Generator,
    probe_edges: int,
) -> LinkSplit:
    """`parts` and the sorted `edges` are numbers of pairs of places in `nodes`."""
    (train, validation, test), possible = parts, pair_count(len(nodes))
    held = _free(edges, possible, len(test) + len(validation), rng)
    # Drawn last and apart, so that asking for a probe changes neither validation nor test.
    count = min(probe_edges, len(train), possible - len(edges) - len(held))
    probe = _free(np.sort(np.append(edges, held)), possible, count, rng) if count else held[:0]
    return LinkSplit(
        _pairs(train[:count], probe, nodes),
        _pairs(validation, held[len(test) :], nodes),
        _pairs(test, held[: len(test)], nodes),
    )


def _free(taken: np.ndarray, possible: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """So many distinct numbers below `possible` that are not in the sorted array `taken`."""
    if count > possible - len(taken):
        raise benchkit.InputError(
            f"the split wants {count} pairs that are not edges, "
            f"but the graph has {possible - len(taken)}"
        )
    ranks = rng.choice(possible - len(taken), count, replace=False)
    free_below, order = np.arange(len(taken)), np.argsort(ranks)
    np.subtract(taken, free_below, out=free_below)
    ranks[order] += free_below.searchsorted(ranks[order], "right")  # in order, it stays in cache
    return ranks


def _pairs(edges: np.ndarray, others: np.ndarray, nodes: np.ndarray) -> Pairs:
    places = numbered_pairs(np.concatenate([edges, others]))
    return Pairs(nodes[places], np.repeat([True, False], len(edges)))
