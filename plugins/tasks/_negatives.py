"""Pairs that are no edge, but are otherwise like the edges: in degree, direction or sides."""

from dataclasses import dataclass, field

import numpy as np

import benchkit

from ._link_splits import LinkSplit, Pairs

_LISTED_UP_TO = 4  # times the pairs that are taken or wanted; beyond, most draws are free


def oriented(pairs: np.ndarray, graph: benchkit.Graph, ordered: bool, sided: bool) -> np.ndarray:
    """Edges from side 0 to side 1, or else in each direction that they have, or as they are."""
    both = np.vstack([pairs, pairs[:, ::-1]])
    if sided and graph.sides is not None:
        return both[graph.sides[both[:, 0]] < graph.sides[both[:, 1]]]
    return both[graph.adjacency[both[:, 0], both[:, 1]] != 0] if ordered and len(pairs) else pairs


def redrawn(
    split: LinkSplit,
    graph: benchkit.Graph,
    known: np.ndarray,
    seed: int,
    *,
    by_degree: bool,
    ordered: bool,
    sided: bool,
) -> LinkSplit:
    """The same edges of the whole `graph`, with other non-edges. `known` flags the usual nodes."""
    sided = sided and graph.sides is not None
    ordered = ordered and graph.directed and not sided
    if not (by_degree or ordered or sided):
        return split
    linked = graph.adjacency != 0
    linked = linked if ordered else linked + linked.T
    sources, targets = (
        linked.sum(axis=axis).astype(float) if by_degree else np.ones(graph.num_nodes)
        for axis in (1, 0)
    )
    if sided:
        sources, targets = sources * (graph.sides == 0), targets * (graph.sides == 1)
    free = FreePairs(graph.num_nodes, ordered, np.random.default_rng([seed, 1]))
    free.take(np.column_stack(linked.nonzero()))

    def renewed(part: Pairs, needed: bool = True) -> Pairs:
        edges = oriented(part.nodes[part.is_edge], graph, ordered, sided)
        if part is split.unseen:
            new = int((~known[edges[:, 0]]).sum())
            first = free.draw(new, sources * ~known, targets)
            others = np.vstack(
                [first, free.draw(len(edges) - new, sources * known, targets * ~known)]
            )
        else:
            others = free.draw(len(edges), sources * known, targets * known, needed)
        return Pairs(
            np.vstack([edges[: len(others)], others]), np.repeat([True, False], len(others))
        )

    test, validation = renewed(split.test), renewed(split.validation)
    unseen = split.unseen and renewed(split.unseen)
    # Drawn last, so that asking for a probe changes neither validation nor test.
    return LinkSplit(renewed(split.train, needed=False), validation, test, unseen)


@dataclass
class FreePairs:
    """Hands out pairs of distinct nodes, none twice."""

    n: int
    ordered: bool
    rng: np.random.Generator
    taken: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def take(self, pairs: np.ndarray) -> np.ndarray:
        self.taken = np.sort(np.append(self.taken, self._numbers(pairs)), kind="stable")
        return pairs

    def draw(
        self, count: int, sources: np.ndarray, targets: np.ndarray, needed: bool = True
    ) -> np.ndarray:
        """Each end in proportion to its weight. Unless all are `needed`, there may be fewer."""
        ends = np.flatnonzero(sources), np.flatnonzero(targets)
        if count and len(ends[0]) * len(ends[1]) <= _LISTED_UP_TO * (
            len(self.taken) + count + self.n
        ):
            pairs = self._new(np.stack(np.meshgrid(*ends), axis=-1).reshape(-1, 2))
            if needed and len(pairs) < count:
                raise benchkit.InputError(
                    f"the split wants {count} more pairs that are not edges, "
                    f"but the graph has {len(pairs)}"
                )
            waits = self.rng.exponential(size=len(pairs))
            waits /= sources[pairs[:, 0]] * targets[pairs[:, 1]]
            return self.take(pairs[np.argsort(waits)[:count]])
        found = np.empty((0, 2), np.int64)
        while len(found) < count:
            size = 2 * count + 1000
            drawn = [self.rng.choice(self.n, size, p=w / w.sum()) for w in (sources, targets)]
            found = self._new(np.vstack([found, np.column_stack(drawn)]))
        return self.take(found[:count])

    def _new(self, pairs: np.ndarray) -> np.ndarray:
        numbers, first = np.unique(self._numbers(pairs), return_index=True)
        places = np.searchsorted(self.taken, numbers).clip(max=len(self.taken) - 1)
        pairs = pairs[np.sort(first[self.taken[places] != numbers])]
        return pairs[pairs[:, 0] != pairs[:, 1]]

    def _numbers(self, pairs: np.ndarray) -> np.ndarray:
        first, second = (pairs if self.ordered else np.sort(pairs, axis=1)).astype(np.int64).T
        return first * self.n + second
