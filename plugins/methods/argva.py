"""ARGVA: Pan et al., "Adversarially Regularized Graph Autoencoder for Graph Embedding", 2018."""

from dataclasses import dataclass
from itertools import pairwise

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm
from ._settings import SCALED


@dataclass(frozen=True)
class AdversarialAutoEncoder(nn.Trained):
    """VGAE whose vectors must also pass for Gaussian noise with a discriminator."""

    name = "argva"
    revision = 1
    needs_features = True
    search = SCALED

    dim: PositiveInt = 32
    hidden: PositiveInt = 32
    epochs: NonNegativeInt = 1000
    """The encoder's steps on VGAE's loss."""
    steps: PositiveInt = 5
    """After so many of those, the discriminator and the encoder play one round."""
    lr: PositiveFloat = 0.0005
    adversarial_lr: PositiveFloat = 0.001
    """The learning rate in those rounds."""
    feature_norm: Norm = "none"

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch

        from ._autoencoder import Encoder, restart, surprise

        encoder = Encoder(graph, self.feature_norm, self.hidden, self.dim, True, context.device)
        layers = [nn.Linear(*widths) for widths in pairwise([self.dim, 64, self.hidden, 1])]
        judge = torch.nn.Sequential(
            layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2], torch.nn.Sigmoid()
        )
        restart(judge, encoder, judge, encoder)
        encoder, judge = encoder.to(context.device), judge.to(context.device)
        drawn: list[torch.Tensor] = []  # both sides of a round play on one sample

        def detection() -> torch.Tensor:
            drawn.append(z := encoder()[0])
            return surprise(judge(torch.randn_like(z))) + surprise(1 - judge(z.detach()))

        def deception() -> torch.Tensor:
            return surprise(judge(drawn.pop()))

        game = [
            nn.Objective(judge, detection, self.adversarial_lr, self.steps),
            nn.Objective(encoder, deception, self.adversarial_lr, self.steps),
        ]
        return nn.Network(encoder, encoder.loss, encoder.output, others=game)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [AdversarialAutoEncoder]
