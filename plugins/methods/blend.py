"""Blend: a node's position, its features, its neighbours' features and its role, with no training.

docs/blend.md explains the steps.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import scipy.sparse as sp
from pydantic import PositiveInt

import benchkit
from benchkit import nn

from .._kept import once
from ._surroundings import kinds_of_edge

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class _Focus:
    steps: float
    """For the position, as a multiple of log(1 + nodes / dim)."""
    least_weight: float
    """Of the smoothed features, as a multiple of their correlation along the edges."""
    popular: bool
    """Whether a vector's length grows with the degree."""
    details: tuple[float, float]
    """Their share of the columns, if the features say all about the edges, and if nothing."""
    volume: float
    """The details' size beside the other columns, in that second case."""


_FOCUS = {
    "all": _Focus(steps=1.2, least_weight=1.4, popular=True, details=(0.1, 0.375), volume=0.15),
    "links": _Focus(steps=0.8, least_weight=0, popular=True, details=(0, 0), volume=0),
    "communities": _Focus(steps=3, least_weight=4, popular=False, details=(0, 0), volume=0),
    "details": _Focus(steps=1.2, least_weight=2, popular=False, details=(0.75, 0.75), volume=2),
}
_WEIGHTS = (0.1, 0.5, 1, 2, 4)  # of the features, beside a position of length 1
_POWERS = (0.15, 0, 0.25, 0.4)  # of the degree, as a vector's length
_HELD_OUT, _MOST_HELD_OUT, _MOST_RIVALS = 0.1, 1000, 6000
_COMPONENTS = 128  # of the features
_CAMPS = 8  # columns for the position by signs
_LARGE, _FURTHER_STEPS = (50_000, 10**6), 13  # a faint community takes longer to stand out there
_REACH = 10  # hops over which new nodes take their place from known ones
_NOISE = 1e-5  # of the largest variance: a smaller one is rounding


@dataclass(frozen=True)
class Blend(benchkit.Method):
    """Position, features, neighbours' features and role, weighed by how well they predict edges.

    It takes no gradient and sees no label. It uses weights, signs, direction and features where the
    graph has them. Its model knows nodes by their ids, and places new ones by their neighbours.
    This method is benchkit's own, and was designed after version 1 of the leaderboard.
    """

    name = "blend"
    revision = 1
    accepts_features = accepts_signed = accepts_directed = True
    search: ClassVar = {"focus": list(_FOCUS)}

    dim: PositiveInt = 64
    focus: Literal["all", "links", "communities", "details"] = "all"
    """What the columns are spent on: `links`, for ranking them; `communities`, for clustering and
    for classes that neighbours share; `details`, for classes that depend on a node's own features,
    its neighbours' or its degree; or some of `all`.
    """

    def least_memory(self, graph: benchkit.Graph) -> int:
        return 3 * 4 * graph.num_nodes * self.dim + 12 * graph.adjacency.nnz

    def fit(self, graph: benchkit.Graph, context: benchkit.Context) -> benchkit.Model:
        model = _Model(self, context.device, {}, graph.node_ids)
        model.learn(graph, np.random.default_rng(context.seed))
        context.log(feature_weight=model.state["weight"], degree_power=model.state["power"])
        return model

    def restore(
        self, arrays: Mapping[str, np.ndarray], context: benchkit.Context
    ) -> benchkit.Model:
        state = dict(arrays)
        return _Model(self, context.device, state, json.loads(state.pop("ids").tobytes()))


@dataclass(eq=False)
class _Model(benchkit.Model):
    """Fitting and embedding take the same steps. The first time, each keeps what it measures."""

    method: Blend
    device: str
    state: dict[str, Any]
    ids: Sequence[Hashable]
    fitted: tuple[benchkit.Graph, np.ndarray] | None = field(default=None, repr=False)

    @property
    def focus(self) -> _Focus:
        return _FOCUS[self.method.focus]

    def learn(self, graph: benchkit.Graph, rng: np.random.Generator) -> None:
        state, dim, links = self.state, self.method.dim, _Links.of(graph, self.device)
        state |= {"signed": graph.signed, "directed": graph.directed, "weighted": graph.weighted}
        steps = max(3, round(self.focus.steps * math.log1p(graph.num_nodes / dim)))
        steps += round(np.interp(math.log(graph.num_nodes), np.log(_LARGE), (0, _FURTHER_STEPS)))
        own = self._own_features(graph, rng)

        # A block is judged on edges that it was not made from.
        pairs = _held_out(links.adjacency, graph.sides, rng)
        seen = links.without(pairs)
        anchors = _position(seen, self._noise(graph.num_nodes, dim, rng), steps)
        self._weigh(self._joined(seen, anchors, own), seen, pairs, graph.sides, rng)
        del seen

        anchors = _position(links, anchors, 2).mul_(links.degrees > 0)
        state["anchors"] = anchors.numpy(force=True)
        state["agreement"] = _agreement(links.adjacency, state["anchors"])[0]
        if graph.signed:
            signed = _Links(
                sp.csr_array(_both_ways(graph, _tempered(graph.adjacency))), self.device
            )
            camps = _position(signed, self._noise(graph.num_nodes, _CAMPS, rng), 2 * steps)
            state["camps"] = camps.mul_(signed.degrees > 0).numpy(force=True)
        self.fitted = graph, self._vectors(graph, links, anchors, state.get("camps"), own)

    def embed(self, graph: benchkit.Graph) -> np.ndarray:
        if self.fitted and graph is self.fitted[0]:
            return self.fitted[1]
        if graph.signed and not self.state["signed"]:
            raise benchkit.Skip(
                "blend was fitted without negative weights, and this graph has some"
            )
        numbers = {str(name): number for number, name in enumerate(self.ids)}
        old = np.array([numbers.get(str(name), -1) for name in graph.node_ids], np.int64)
        is_old, links = (old >= 0)[:, None], _Links.of(graph, self.device)
        known = self.state["anchors"][old] * is_old
        agreement, error = _agreement(links.adjacency, known)
        expected = self.state["agreement"]
        if not is_old.any() or (expected > 0 and agreement + 3 * error < expected / 10):
            raise benchkit.Skip(
                "blend knows nodes by their ids, and this graph has none of the fitted ones, or "
                "links them in another way: keep each node's id, or fit again"
            )
        anchors = _filled(links, nn.to_device(known, self.device))
        camps = self.state["camps"][old] * is_old if self.state["signed"] else None
        return self._vectors(graph, links, anchors, camps, self._own_features(graph))

    def arrays(self) -> Mapping[str, np.ndarray]:
        ids = json.dumps([str(name) for name in self.ids]).encode()
        return {k: np.asarray(v) for k, v in self.state.items()} | {"ids": np.frombuffer(ids, "u1")}

    def _vectors(
        self,
        graph: benchkit.Graph,
        links: _Links,
        anchors: Tensor,
        camps: np.ndarray | None,
        own: Tensor | None,
    ) -> np.ndarray:
        """The place of each node among the others, and then its details."""
        dim, state, details = self.method.dim, self.state, []
        unexplained = (1 - float(state.get("correlation", 0))) ** 2
        if most := int(dim * np.interp(unexplained, (0, 1), self.focus.details)):
            found = self._details(graph, links, camps, own, most)
            found = nn.matmul(
                found, self._kept("details", lambda: _axes(_moments(found))[:, :most])
            )
            details = [self._sized("details", found) * (self.focus.volume * unexplained)]
        width = dim - sum(each.shape[1] for each in details)
        joined = self._joined(links, anchors, own)
        axes = self._kept("axes", lambda: self._cut(_moments(joined), state["weight"])[:, :width])
        joined = _unit(nn.matmul(joined, axes)).mul_((links.degrees + 1) ** float(state["power"]))
        vectors = _beside([self._sized("place", joined), *details]).numpy(force=True)
        missing = dim - vectors.shape[1]
        return np.pad(vectors, [(0, 0), (0, missing)]) if missing else vectors

    def _joined(self, links: _Links, anchors: Tensor, own: Tensor | None) -> Tensor:
        """The position, beside the smoothed features."""
        position = _unit(_unit(links.gathering() @ anchors).add_(anchors, alpha=0.25))
        position *= links.degrees / (links.degrees + 1)  # few edges say little
        if own is None:
            return position
        own = own[:, :_COMPONENTS]
        matched = _unit(nn.matmul(own, self._kept("matched", lambda: self._match(links, own))))
        smooth, step, loop = matched, links.scaled(0.5, 0.5, loop=1), 1 / (links.degrees + 1)
        for _ in range(2):
            smooth = _unit((step @ smooth).addcmul_(smooth, loop))
        return _beside([position, _unit(smooth.add_(matched, alpha=0.3))])

    def _cut(self, moments: np.ndarray, weight: float) -> np.ndarray:
        """The principal axes of `_joined`, with the features at this weight."""
        factors = np.where(np.arange(len(moments)) < self.method.dim, 1, weight)
        return factors[:, None] * _axes(moments * np.outer(factors, factors))

    def _match(self, links: _Links, own: Tensor) -> np.ndarray:
        """Axes of the features, each as long as its correlation between an edge's two ends."""
        whitening = _axes(_moments(own), 1)
        white = nn.matmul(own, nn.to_device(whitening, self.device))
        along = (white.T @ (links.scaled(0.5, 0.5) @ white)).numpy(force=True)
        correlations, axes = np.linalg.eigh(along / max(int((links.degrees > 0).sum()), 1))
        by_chance = 2 * math.sqrt(len(along) / max(links.adjacency.nnz, 1))
        self.state["correlation"] = np.clip(correlations.max(initial=0) - by_chance / 2, 0, 0.9)
        return whitening @ axes * correlations.clip(min=0)

    def _weigh(
        self,
        joined: Tensor,
        links: _Links,
        pairs: np.ndarray,
        sides: np.ndarray | None,
        rng: np.random.Generator,
    ) -> None:
        """Chooses the features' weight, then the degree's power, by the held-out edges' ranks."""
        degrees = links.degrees + 1
        pool = np.arange(len(joined)) if sides is None else np.flatnonzero(sides)
        rivals = np.sort(rng.permutation(pool)[:_MOST_RIVALS])
        sources, targets = pairs.T
        linked = links.adjacency[sources][:, rivals].astype(bool).toarray()
        barred = nn.to_device(
            np.where(linked | (rivals == sources[:, None]), -np.inf, 0), self.device
        )
        rows, moments = [joined[nodes] for nodes in (sources, targets, rivals)], _moments(joined)

        def merit(weight: float, power: float) -> float:
            axes = nn.to_device(self._cut(moments, weight)[:, : self.method.dim], self.device)
            source, target, rival = (_unit(nn.matmul(x, axes)) for x in rows)
            wanted = (source * target * degrees[targets] ** power).sum(1, keepdim=True)
            scores = nn.matmul(source, (rival * degrees[rivals] ** power).T).add_(barred)
            ranks = 1 + scores.ge_(wanted).sum(1)
            return float((1 / ranks.log1p()).sum())

        weights = _WEIGHTS if "correlation" in self.state else (1,)
        best = max(weights, key=lambda weight: merit(weight, _POWERS[0]))
        least = self.focus.least_weight * self.state.get("correlation", 0)
        weight, powers = max(best, least), _POWERS if self.focus.popular else (0,)
        self.state |= {"weight": weight, "power": max(powers, key=lambda p: merit(weight, p))}

    def _details(
        self,
        graph: benchkit.Graph,
        links: _Links,
        camps: np.ndarray | None,
        own: Tensor | None,
        width: int,
    ) -> Tensor:
        """Its own features, its neighbours' mean ones and its role, apart for each kind of edge."""
        kinds = [links, *self._kinds(graph)]
        means = [kind.scaled(1, 0) for kind in kinds]
        degrees = _beside([kind.degrees.log1p() for kind in kinds])
        role = [degrees, means[0] @ degrees, means[0] @ (means[0] @ degrees[:, :1])]
        role.append(means[0] @ (1 / links.degrees.clamp(min=1)))
        if self.state["weighted"]:
            role.append(
                nn.to_device(np.log1p(np.diff(links.adjacency.indptr))[:, None], self.device)
            )
        counts = _beside(role)
        factors = self._kept("role", lambda: _standardising(counts.numpy(force=True))[1])
        blocks = [(0.5, counts * factors)]
        if camps is not None:
            blocks.append((0.5, nn.to_device(camps, self.device)))
        if own is not None:
            own = own[:, :width]
            blocks += [(1, own), (0.3, means[0] @ (means[0] @ own))]
            blocks += [(0.7, mean @ own) for mean in means[1:] or means]
        return _beside(
            [
                self._sized(f"block {number}", self._centred(f"block {number}", block)) * weight
                for number, (weight, block) in enumerate(blocks)
            ]
        )

    def _kinds(self, graph: benchkit.Graph) -> list[_Links]:
        """Edges out and in, positive and negative, as far as the fitted graph told them apart."""
        signed, directed = self.state["signed"], self.state["directed"]
        kinds = kinds_of_edge(_tempered(graph.adjacency), signed, directed)
        return [_Links(kind, self.device) for kind in kinds]

    def _own_features(
        self, graph: benchkit.Graph, rng: np.random.Generator | None = None
    ) -> Tensor | None:
        """Their principal components, largest first."""
        if (features := graph.features) is None:
            return None
        if rng:
            self.state["shift"], self.state["factors"] = _standardising(features)
        if not sp.issparse(features):  # a sparse matrix is centred once it is narrow
            features = features - self.state["shift"]
        features = features * self.state["factors"]
        x, count = nn.to_device(features, self.device), max(_COMPONENTS, self.method.dim)
        if rng:
            self.state["basis"] = _leading(features, x, count, rng, self.device)
        narrow = self._centred("own", x @ nn.to_device(self.state["basis"], self.device))
        own = nn.matmul(narrow, self._kept("own", lambda: _axes(_moments(narrow))))
        if not own.shape[1]:  # no feature varies
            return None
        return _unit(own) if features.shape[1] > _COMPONENTS else own

    def _kept(self, name: str, measure: Callable[[], Any]) -> Tensor:
        kept = once(self.state, name, lambda: np.asarray(measure(), np.float32))
        return nn.to_device(kept, self.device)

    def _centred(self, name: str, x: Tensor) -> Tensor:
        return x - self._kept(f"mean of {name}", lambda: x.mean(0).numpy(force=True))

    def _sized(self, name: str, x: Tensor) -> Tensor:
        """In place, to rows whose mean square was 1 in the fitted graph."""
        size = self._kept(f"size of {name}", lambda: float(x.norm(dim=1).square().mean()) ** 0.5)
        return x.div_(size) if size > _NOISE else x.zero_()

    def _noise(self, rows: int, columns: int, rng: np.random.Generator) -> Tensor:
        return nn.to_device(rng.standard_normal((rows, columns), np.float32), self.device)


class _Links:
    """A matrix of weights on a device."""

    def __init__(
        self, adjacency: sp.csr_array, device: str, matrix: nn.SparseMatrix | None = None
    ) -> None:
        self.adjacency, self.device = adjacency, device
        self.matrix = matrix or nn.SparseMatrix(adjacency, device)
        sizes = self.matrix.with_values(self.matrix.values.abs())
        self.degrees = sizes @ nn.to_device(np.ones((adjacency.shape[0], 1)), device)

    @classmethod
    def of(cls, graph: benchkit.Graph, device: str) -> _Links:
        """Without signs or direction."""
        weights = abs(_tempered(graph.adjacency)) if graph.weighted else graph.adjacency
        return cls(_both_ways(graph, weights), device)

    def without(self, pairs: np.ndarray) -> _Links:
        """Their weights are 0 in `matrix`. `adjacency` stays whole."""
        offsets, columns = self.adjacency.indptr, self.adjacency.indices
        values = self.matrix.values.clone()
        places = [
            int(offsets[a] + columns[offsets[a] : offsets[a + 1]].searchsorted(b))
            for a, b in (*pairs, *pairs[:, ::-1])
        ]
        values[places] = 0
        return _Links(self.adjacency, self.device, self.matrix.with_values(values))

    def scaled(
        self, left: float, right: float, spare: float = 0, loop: float = 0
    ) -> nn.SparseMatrix:
        """D^-left A D^-right, where D has the degrees, plus `spare` mean ones, plus `loop`."""
        degrees = (self.degrees + spare * self.degrees.mean() + loop)[:, 0].numpy(force=True)
        degrees = np.where(degrees > 0, degrees, 1)
        factors = (degrees**-right)[self.adjacency.indices]
        factors *= (degrees**-left).repeat(np.diff(self.adjacency.indptr))
        values = self.matrix.values
        return self.matrix.with_values(values.new_tensor(factors).mul_(values))

    def gathering(self) -> nn.SparseMatrix:
        """Sums over the neighbours, of which a hub counts for a little less."""
        return self.scaled(0, 0.1, spare=0.1)


def _position(links: _Links, z: Tensor, steps: int) -> Tensor:
    """Unit rows that are close for nodes that are: averaged, evened out and whitened by turns.

    The momentum is that of the accelerated power method, and finds faint communities in few steps.
    """
    step, previous = links.scaled(0.6, 0.4, spare=0.1), None
    for _ in range(steps):
        moved = step @ z
        moved.mul_(float(z.norm()) / (float(moved.norm()) or 1)).add_(z, alpha=0.7)
        if previous is not None:
            moved.sub_(previous, alpha=0.5)
        factors = moved.norm(dim=1, keepdim=True).clamp_(min=1e-12) ** -0.7
        whitening = _axes(_moments(moved.mul_(factors)), 0.9)
        whitening = np.pad(whitening, [(0, 0), (0, z.shape[1] - whitening.shape[1])])
        change = nn.to_device(whitening, links.device)
        previous = None  # so that three such matrices are the most in memory
        previous = nn.matmul(z.mul_(factors), change)
        del z
        z = nn.matmul(moved, change)
        del moved
    return _unit(z)


def _filled(links: _Links, anchors: Tensor) -> Tensor:
    """A row of zeros takes the direction of its neighbours' rows, once any has one."""
    step = links.gathering()
    for _ in range(_REACH):
        waiting = ~anchors.any(1) & (links.degrees[:, 0] > 0)
        if not waiting.any():
            break
        anchors[waiting] = _unit((step @ anchors)[waiting])
    return anchors


def _held_out(
    adjacency: sp.csr_array, sides: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Rows of (source, target). In a bipartite graph, the sources are of the first side."""
    count = min(int(_HELD_OUT * adjacency.nnz / 2), _MOST_HELD_OUT)
    pairs = _entries(adjacency, rng.choice(adjacency.nnz, count, replace=False))
    return pairs if sides is None else np.where(sides[pairs[:, :1]], pairs[:, ::-1], pairs)


def _entries(adjacency: sp.csr_array, places: np.ndarray) -> np.ndarray:
    rows = adjacency.indptr.searchsorted(places, "right") - 1
    return np.column_stack([rows, adjacency.indices[places]])


def _agreement(adjacency: sp.csr_array, anchors: np.ndarray) -> tuple[float, float]:
    """How much closer the two ends of an edge are than any two ends, and that figure's error."""
    rng = np.random.default_rng(0)
    places = rng.choice(adjacency.nnz, min(adjacency.nnz, 10_000), replace=False)
    ends = anchors[_entries(adjacency, places)]
    first, second = ends[ends.any(axis=2).all(axis=1)].transpose(1, 0, 2)
    if len(first) < 2:
        return 0, math.inf
    leads = (first * (second - np.roll(second, 1, axis=0))).sum(axis=1)
    return float(leads.mean()), float(leads.std() / math.sqrt(len(leads)))


def _tempered(adjacency: sp.csr_array) -> sp.csr_array:
    """log₂(1 + |w|), with the sign of w: a weight of 1 stays, and a huge one drowns no other."""
    sizes = np.copysign(np.log2(1 + abs(adjacency.data)), adjacency.data)
    return sp.csr_array((sizes, adjacency.indices, adjacency.indptr), adjacency.shape)


def _both_ways(graph: benchkit.Graph, weights: sp.csr_array) -> sp.csr_array:
    return sp.csr_array(weights + weights.T).sorted_indices() if graph.directed else weights


def _standardising(features: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and a factor: by its spread or, if it is mostly 0, by its rarity."""
    from sklearn.preprocessing import StandardScaler

    moments = StandardScaler(with_mean=False).fit(features.astype(np.float64))
    share = (features != 0).sum(axis=0).clip(min=1) / features.shape[0]
    usual = np.sqrt((moments.var_ + moments.mean_**2) / share)
    spread = np.where(share > 0.5, np.sqrt(moments.var_), usual / (1 - np.log(share)))
    varies = np.sqrt(moments.var_) > 1e-6 * abs(moments.mean_)
    factors = varies / np.where(varies, spread, 1)
    return moments.mean_.astype(np.float32), factors.astype(np.float32)


def _leading(
    features: Any, x: Any, count: int, rng: np.random.Generator, device: str
) -> np.ndarray:
    """About the `count` directions in which the rows vary most, by subspace iteration."""
    import torch

    if features.shape[1] <= count:
        return np.eye(features.shape[1], dtype=np.float32)
    turned = nn.to_device(features.T, device) if sp.issparse(features) else x.T
    basis = nn.to_device(rng.standard_normal((features.shape[1], count)), device)
    for _ in range(3):
        basis = torch.linalg.qr(turned @ (x @ basis)).Q.contiguous()
    return basis.numpy(force=True)


def _moments(x: Tensor) -> np.ndarray:
    return nn.gram(x).numpy(force=True) / max(len(x), 1)


def _axes(moments: np.ndarray, whitening: float = 0) -> np.ndarray:
    """The principal ones, largest first, each divided by this power of its spread."""
    variances, axes = np.linalg.eigh(moments)
    real = variances > _NOISE * variances.max(initial=0)
    return (axes[:, real] * variances[real] ** (-whitening / 2))[:, ::-1]


def _unit(x: Tensor) -> Tensor:
    """In place. A row of zeros stays."""
    return x.div_(x.norm(dim=1, keepdim=True).clamp_(min=1e-20))


def _beside(blocks: list[Tensor]) -> Tensor:
    import torch

    return torch.cat(blocks, 1) if len(blocks) > 1 else blocks[0]


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [Blend]
