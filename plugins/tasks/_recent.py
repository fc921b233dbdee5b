"""The references of link ranking that go by the times of the training edges."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

import benchkit

from .._decay import faded, half_life
from ._ranks import candidates_of

_SHORT, _USUAL, _LONG = 0.01, 0.05, 0.2  # half-lives, as shares of the events
_STRONGEST = 50  # ties of a node, along which a path may go on
_REHEARSED, _FEWEST_NEW = 0.15, 10  # the latest events, on which `recency` learns its weights
_MOST_SOURCES, _MOST_RIVALS, _PENALTY = 500, 2000, 1.0

Near = Callable[[np.ndarray], sp.csr_array]
"""For some sources, a row with a number for each of a few targets."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """A pair's score is the target's own, plus what the source has for it."""

    own: np.ndarray
    near: Near | None = None

    def __call__(self, nodes: np.ndarray) -> np.ndarray:
        rows = np.broadcast_to(self.own, (len(nodes), len(self.own)))
        return rows + self.near(nodes).toarray() if self.near else rows


@dataclass(eq=False)
class _History:
    graph: benchkit.Graph

    @cached_property
    def events(self) -> benchkit.Events:
        if self.graph.events is None:
            raise benchkit.Skip("this row needs the edges' times")
        return self.graph.events

    @property
    def has_replies(self) -> bool:
        return self.graph.directed and self.graph.sides is None

    def sent(self, share: float | None) -> sp.csr_array:
        """The events from each node to each other, faded with that half-life, or in full."""
        events, n = self.events, self.graph.num_nodes
        worth = faded(events, half_life(events, share)) if share else np.ones(len(events.times))
        sent = sp.csr_array((worth + 1e-12, tuple(events.pairs.T)), (n, n))
        return sent if self.has_replies else sp.csr_array(sent + sent.T)

    def activity(self, share: float) -> np.ndarray:
        sent = self.sent(share)
        return sent.sum(axis=0) + sent.sum(axis=1)

    def received(self, share: float | None) -> Near:
        return sp.csr_array(self.sent(share).T).__getitem__

    def paths(self, share: float | None) -> Near:
        """The chances of a walk of two steps, or of three between sides, by the strongest ties."""
        sent = self.sent(share)
        ties = sp.coo_array(sent + sent.T)
        order = np.lexsort([-ties.data, ties.row])
        rows = ties.row[order]
        kept = order[np.arange(len(rows)) - rows.searchsorted(rows) < _STRONGEST]
        step = sp.csr_array(
            (np.sqrt(ties.data[kept]), (ties.row[kept], ties.col[kept])), ties.shape
        )
        step = sp.csr_array(sp.diags_array(1 / step.sum(axis=1).clip(min=1e-30)) @ step)
        if self.graph.sides is None:
            return lambda nodes: step[nodes] @ step
        return lambda nodes: step[nodes] @ step @ step

    def evidence(self) -> tuple[np.ndarray, list[Near]]:
        """Columns about each target, and terms about each pair."""
        linked = self.sent(None) != 0
        own = [np.log(0.1 + self.activity(share)) for share in (_SHORT, _USUAL, _LONG)]
        own += [np.log1p(x) for x in (self.sent(_USUAL).sum(axis=0), linked.sum(0), linked.sum(1))]
        near = [_logged(self.paths(share), 1000) for share in (_USUAL, None)]
        if self.has_replies:
            near += [_logged(self.received(share), 10) for share in (_SHORT, _USUAL, None)]
        return np.column_stack(own), near


def _logged(near: Near, factor: float) -> Near:
    return lambda nodes: (near(nodes) * factor).log1p()


def _unanswered(graph: benchkit.Graph) -> Scorer:
    """Those who wrote first, the latest before the others; then the active."""
    if not (history := _History(graph)).has_replies:
        raise benchkit.Skip("only an edge of a directed graph can be answered")
    activity, received = history.activity(_USUAL), history.received(_LONG)
    return Scorer(activity / (1 + activity.max()), lambda nodes: (r := received(nodes)) + r.sign())


def _recency(graph: benchkit.Graph) -> Scorer:
    """All the evidence, with the weights that best foretold the graph's own latest edges."""
    history = _History(graph)
    own, near = history.evidence()
    weights = _rehearsed(graph, float(np.quantile(history.events.times, 1 - _REHEARSED)))
    if weights is None:
        return Scorer(own[:, 1])
    of_own, of_near = np.split(weights, [own.shape[1]])
    return Scorer(own @ of_own, lambda nodes: _sum(near, of_near, nodes))


def _sum(terms: Sequence[Near], weights: np.ndarray, nodes: np.ndarray) -> sp.csr_array:
    first, *others = (term(nodes) * weight for term, weight in zip(terms, weights, strict=True))
    return sp.csr_array(sum(others, first))


def _rehearsed(graph: benchkit.Graph, cut: float) -> np.ndarray | None:
    """A softmax over the targets, fitted on the edges that are new since `cut`, if enough are."""
    past, rng = _History(graph.before(cut)), np.random.default_rng(0)
    if not len(past.events.times):
        return None
    linked = past.sent(None) != 0
    known = linked.sum(axis=0) + linked.sum(axis=1) > 0
    new = (_History(graph).sent(None) != 0) > linked
    is_target = known & candidates_of(graph)
    is_source = known & (graph.sides is None or graph.sides == 0)
    sources = rng.permutation(np.flatnonzero(is_source & (new @ is_target)))[:_MOST_SOURCES]
    chosen = rng.permutation(np.intersect1d(new[sources].indices, np.flatnonzero(is_target)))
    rivals = rng.permutation(np.flatnonzero(is_target))
    targets = np.union1d(chosen[:_MOST_RIVALS], rivals[:_MOST_RIVALS])
    wanted = new[sources][:, targets].toarray()
    if wanted.sum() < _FEWEST_NEW:
        return None
    own, near = past.evidence()
    pairs = np.stack([term(sources)[:, targets].toarray() for term in near], axis=2, dtype="f")
    barred = linked[sources][:, targets].toarray() | (sources[:, None] == targets)
    return _softmax_weights(own[targets].astype("f"), pairs, wanted, barred)


def _softmax_weights(
    own: np.ndarray, pairs: np.ndarray, wanted: np.ndarray, barred: np.ndarray
) -> np.ndarray:
    """Each source counts once. A pair's terms only add, so a shortlist can miss no best target."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    shares = (wanted / wanted.sum(axis=1, keepdims=True).clip(min=1)).astype("f")

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        of_own, of_pairs = np.split(weights.astype("f"), [own.shape[1]])
        logs = log_softmax(np.where(barred, -1e4, own @ of_own + pairs @ of_pairs), axis=1)
        errors = np.exp(logs) * shares.sum(axis=1, keepdims=True) - shares
        slope = np.append(errors.sum(axis=0) @ own, np.tensordot(errors, pairs))
        value = -(shares * logs).sum(dtype=float) + _PENALTY * weights @ weights / 2
        return value, slope + _PENALTY * weights

    bounds = [(None, None)] * own.shape[1] + [(0, None)] * pairs.shape[2]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-5).x


RECENT: Mapping[str, Callable[[benchkit.Graph], Scorer]] = {
    "recent-activity": lambda graph: Scorer(_History(graph).activity(_USUAL)),
    "recent-popularity": lambda graph: Scorer(_History(graph).sent(_USUAL).sum(axis=0)),
    "recent-neighbours": lambda g: Scorer(np.zeros(g.num_nodes), _History(g).paths(_USUAL)),
    "unanswered": _unanswered,
    "recency": _recency,
}
