"""Labels that were decided at some time, and so may be predicted only from earlier edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import benchkit

_MOST_MOMENTS = 20  # each takes a graph of its own


@dataclass(frozen=True, eq=False)
class Timing:
    graph: benchkit.Graph
    usable: np.ndarray
    """Flags the nodes whose answer can be learnt from or tested on."""
    moments: np.ndarray | None = None
    """For each node, a time that is not after its label's. None if every label is static."""

    @classmethod
    def of(cls, data: benchkit.Data, known: np.ndarray) -> "Timing":
        """`known` flags the nodes that have an answer."""
        if (times := data.label_times) is None:
            return cls(data.graph, known)
        for node in np.flatnonzero(known & np.isnan(times))[:1]:
            raise benchkit.InputError(f"the label of {data.graph.node_ids[node]} has no time")
        graph = data.graph_with_events()
        if np.isinf(times[known]).all():
            return cls(graph, known)
        assert graph.events
        first = np.full(graph.num_nodes, np.inf)
        np.minimum.at(first, graph.events.pairs, graph.events.times[:, None])
        # That a node without an edge is in the file at all tells of its future.
        if not len(theirs := np.sort(times[known & (first < times)])):
            raise benchkit.InputError("no labelled node has an edge from before its label's time")
        if len(cuts := np.unique(theirs)) > _MOST_MOMENTS:
            cuts = np.unique(theirs[np.arange(_MOST_MOMENTS) * len(theirs) // _MOST_MOMENTS])
        moments = cuts[(cuts.searchsorted(np.where(known, times, np.inf), "right") - 1).clip(min=0)]
        return cls(graph, known & (first < moments) & (moments <= times), moments)

    def problem(self, held_out: Any) -> benchkit.Problem:
        """Methods are fitted on the edges that came before every label."""
        if self.moments is None:
            return benchkit.Problem(self.graph, held_out)
        first, last = (self.graph.before(time) for time in (self.moments.min(), self.moments.max()))
        return benchkit.Problem(first, held_out, last, moments=self.moments)


def refuse_supervised(problem: benchkit.Problem) -> None:
    if problem.moments is not None and len(np.unique(problem.moments)) > 1:
        raise benchkit.Skip("a supervised method learns on one graph, and each label has its own")
