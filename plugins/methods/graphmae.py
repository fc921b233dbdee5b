"""GraphMAE: Hou et al., "GraphMAE: Self-Supervised Masked Graph Autoencoders", KDD 2022."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import STEADY, Chance, cosine


@dataclass(frozen=True)
class GraphMAE(nn.Trained):
    """Hides the features of some nodes, and reconstructs their direction from the neighbours.

    Masked nodes show a learned token. A GAT of two layers encodes, one more layer decodes, and the
    loss is (1 − cosine)^γ. Annealing has the cost that it has for `bgrl`.

    Unlike the authors' code, ours keeps sparse features sparse. The decoder attends at the
    embedding's width and is mapped to the features' afterwards, the cosines come from that map's
    Gram matrix, and dropout spares the token.
    """

    name = "graphmae"
    revision = 1
    needs_features = True
    # At high rates, decay wipes out a narrow encoder of short rows.
    search = STEADY | {"mask": [0.5, 0.75], "weight_decay": [0]}

    dim: PositiveInt = 512
    heads: PositiveInt = 4
    """Attention heads. If they do not divide `dim`, the surplus columns are cut."""
    mask: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The share of the nodes that is masked."""
    swap: Chance = 0.05
    """The share of the masked nodes that show a random node's features, and not the token."""
    gamma: Annotated[float, Field(ge=1)] = 3.0
    """γ: the power in the loss."""
    dropout: Chance = 0.2
    attention_dropout: Chance = 0.1
    """The chance of dropping an attention weight."""
    feature_norm: Norm = "l1"
    annealed: bool = True
    """The learning rate falls to 0 along a cosine."""
    epochs: NonNegativeInt = 1500
    lr: PositiveFloat = 0.001
    weight_decay: NonNegativeFloat = 2e-4

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        import torch

        from ._masked import MaskedAutoEncoder

        device, n = context.device, graph.num_nodes
        x = nn.to_device(scale_rows(graph.features, self.feature_norm), device)
        unit = nn.to_device(scale_rows(graph.features), device)
        adjacency = nn.to_device(graph.adjacency, device)
        dropouts = self.dropout, self.attention_dropout
        model = MaskedAutoEncoder(x.shape[1], self.dim, self.heads, *dropouts).to(device)

        def loss() -> torch.Tensor:
            masked = torch.randperm(n, device=device)[: max(1, int(self.mask * n))]
            swapped = masked[: int(self.swap * len(masked))]
            shown = torch.arange(n, device=device).index_fill_(0, masked, n)
            shown.index_copy_(0, swapped, torch.randint(n, swapped.shape, device=device))
            cosines = model.cosines(model.encode(x, adjacency, shown), adjacency, masked, unit)
            return (1 - cosines).pow(self.gamma).mean()

        return nn.Network(
            model,
            nn.Replayable(loss),
            lambda: benchkit.Embedding(model.encode(x, adjacency).numpy(force=True)),
            schedule=(lambda epoch: cosine(epoch / self.epochs)) if self.annealed else None,
        )


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [GraphMAE]
