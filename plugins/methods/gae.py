"""GAE and VGAE: Kipf and Welling, "Variational Graph Auto-Encoders", 2016."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm
from ._settings import SCALED


@dataclass(frozen=True)
class GraphAutoEncoder(nn.Batched):
    """Graph auto-encoder: inner products of the vectors reconstruct the edges.

    The encoder has two convolutions, and the target is A + I. The authors' code scores all pairs of
    nodes. Ours draws as many random pairs as there are edges in each epoch, with the same weights,
    so the loss is the same in expectation but for the few drawn pairs that are edges. As in PyG, it
    takes log(σ(score) + 10⁻¹⁵), so a very wrong pair gives no gradient.
    """

    name = "gae"
    revision = 1
    variational: ClassVar[bool] = False
    hops = 2
    search = SCALED

    dim: PositiveInt = 16
    hidden: PositiveInt | None = None
    """The first layer's width. None: twice `dim`."""
    epochs: NonNegativeInt = 200
    lr: PositiveFloat = 0.01
    feature_norm: Norm = "none"

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        from torch.nn import ModuleDict

        from ._autoencoder import Encoder, restart

        hidden = self.hidden or 2 * self.dim
        encoder = Encoder(
            graph, self.feature_norm, hidden, self.dim, self.variational, context.device
        )
        restart(encoder)
        model = ModuleDict({"encoder": encoder}).to(context.device)  # named as in saved models
        return nn.Network(model, nn.Replayable(encoder.loss), encoder.output)


class VariationalAutoEncoder(GraphAutoEncoder):
    """Variational graph auto-encoder: GAE on draws from a Gaussian per node, with a KL penalty."""

    name = "vgae"
    revision = 1
    variational = True


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [GraphAutoEncoder, VariationalAutoEncoder]
