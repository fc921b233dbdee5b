"""Stacked cut losses: Duong et al., "Deep MinCut", on hierarchical community detection."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from ._normcut import normcut
from ._settings import LENGTHENED

if TYPE_CHECKING:
    from torch import Tensor

_UPPER_NORM = 3  # unbounded upper logits would settle before the communities below them have


@dataclass(frozen=True)
class HierarchicalMinCut(nn.Trained):
    """Deep MinCut that also cuts the graph of its communities, and so on up, all at once.

    Each community has a free vector that assigns it to a parent, and the loss is the sum of all
    levels' normalised cuts. `benchkit embed` writes a column of communities for each level.

    The paper does not say how the upper levels are encoded. Two choices keep them from settling at
    random before the level below has formed. Their logits are centred and of fixed length. And the
    self-loops of the graph of communities enter the gradient linearly, which leaves the value of
    the loss as it is.
    """

    name = "hierarchical-dmc"
    revision = 1
    accepts_signed = True
    accepts_directed = True
    search = LENGTHENED

    dim: PositiveInt = 128
    levels: tuple[PositiveInt, ...] = (16,)
    """The number of communities at each level above the first."""
    encoder: Literal["gcn", "lookup"] = "gcn"
    """As for `dmc`."""
    temperature: PositiveFloat = 1.0
    """As for `dmc`."""
    epochs: NonNegativeInt = 3000
    lr: PositiveFloat = 0.001
    feature_length: PositiveFloat | None = None
    """As for `dmc`."""

    @property
    def needs_features(self) -> bool:  # type: ignore[override]
        return self.encoder == "gcn"

    def sample(self, logits: "Tensor") -> "Tensor":
        """One-hot rows, with the gradient of the soft ones."""
        p = nn.gumbel_softmax(logits, self.temperature)
        return p.new_zeros(p.shape).scatter_(1, p.argmax(1, keepdim=True), 1) + (p - p.detach())

    def loss(self, cuts: "nn.Cuts", first: "Tensor", *above: "Tensor") -> "Tensor":
        """Of one-hot memberships. Cutting the quotient graph PᵀAP by Q is cutting A by PQ."""
        p = first
        d, q = cuts.of(p)
        total = normcut(d, q)
        for up in above:
            # A community's inner weight goes wherever it does. The quadratic form counts it by
            # Q², whose gradient holds the community where it is: count it by Q, of equal value.
            inner = d.detach() @ (up - up.square())
            p = p @ up
            d, q = cuts.of(p)
            total = total + normcut(d + inner, q)
        return total

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch
        from torch.nn.functional import normalize

        from ._cut_encoder import cut_encoder

        device, cuts = context.device, nn.Cuts(graph.adjacency, context.device)
        first = cut_encoder(graph, self.dim, device, self.feature_length, self.encoder)
        above = [nn.Lookup(*sizes, device) for sizes in pairwise([self.dim, *self.levels])]
        encoders = torch.nn.ModuleList([first, *above])

        def logits() -> list["Tensor"]:
            centred = (level() - level().mean(0) for level in above)
            return [first(), *(_UPPER_NORM * normalize(level) for level in centred)]

        def loss() -> "Tensor":
            return self.loss(cuts, *map(self.sample, logits()))

        def output() -> benchkit.Embedding:
            levels = [level.numpy(force=True) for level in logits()]
            parents = (level.argmax(axis=1) for level in levels)
            return benchkit.Embedding(levels[0], list(accumulate(parents, lambda c, up: up[c])))

        return nn.Network(encoders, nn.Replayable(loss), output)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [HierarchicalMinCut]
