"""GIC: Mavromatis and Karypis, "Graph InfoClust", PAKDD 2021."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

import benchkit
from benchkit import nn

from .._rows import Norm, scale_rows
from ._settings import SCALED

if TYPE_CHECKING:
    from torch import Tensor

_KMEANS_STEPS = 10


@dataclass(frozen=True)
class GraphInfoClust(nn.Batched):
    """Graph InfoClust: DGI, plus telling nodes apart by a summary of their own clusters.

    Soft k-means on H's unit rows, ten steps without gradient and one with, gives memberships r and
    centres μ. The cluster loss is `dgi`'s cross-entropy for the scores hᵢ · σ(rμ)ᵢ. A node's own
    community is its likeliest cluster.

    - As in the authors' code, k-means starts every epoch from one fixed uniform matrix.
    - The authors classify with two convolutions: H = Â PReLU(ÂXΘ₁ + b₁) Θ₂ + b₂, with a slope for
      each column, and W starting from ±1/√dim.
    - For classification, their code gives Cora's and PubMed's rows of features unit L2 length.
      Elsewhere the rows sum to 1. The suite `paper` does the same.
    - The paper selects α, β and K on validation, and so does the suite `paper-full`. The suite
      `paper` takes the defaults.
    """

    name = "gic"
    revision = 1
    search = SCALED | {"alpha": [0.25, 0.5, 0.75], "beta": [10, 100], "clusters": [32, 128]}

    dim: PositiveInt = 64
    alpha: Annotated[float, Field(ge=0, le=1)] = 0.5
    """α: the share of DGI's loss. The cluster loss has the rest."""
    beta: PositiveFloat = 100.0
    """β: the sharpness of the soft k-means."""
    clusters: PositiveInt = 128
    """K: the number of clusters."""
    feature_norm: Norm = "l1"
    epochs: NonNegativeInt = 2000
    lr: PositiveFloat = 0.001
    patience: PositiveInt | None = 50
    convolutions: Annotated[int, Field(ge=1, le=2)] = 1
    """1 or 2."""

    def loss(self, model: "nn.Infomax", start: "Tensor") -> "Tensor":
        real, fake = model.real_and_fake()
        centres = nn.own_centres(real, start, self.beta, _KMEANS_STEPS)
        cluster_loss = model.local_loss(real, fake, centres)
        return self.alpha * model.global_loss(real, fake) + (1 - self.alpha) * cluster_loss

    def network(self, graph: benchkit.Graph, context: benchkit.Context) -> nn.Network:
        from ._deep_infomax import infomax

        features = scale_rows(graph.features, self.feature_norm)
        model = infomax(self.convolutions)(graph.adjacency, features, self.dim, context.device)
        # As in the authors' code, k-means starts from the same random centres in every epoch.
        uniform = np.random.default_rng(context.seed).random((self.clusters, self.dim))
        start = model.slope.new_tensor(uniform)
        model.register_buffer("start", start)

        def output() -> benchkit.Embedding:
            vectors = model()
            memberships, _ = nn.soft_kmeans(vectors, start, self.beta, _KMEANS_STEPS)
            return benchkit.Embedding(
                scale_rows(vectors.numpy(force=True)), [memberships.argmax(1).numpy(force=True)]
            )

        return nn.Network(model, nn.Replayable(lambda: self.loss(model, start)), output)


@benchkit.hookimpl
def benchkit_methods() -> list[type[benchkit.Method]]:
    return [GraphInfoClust]
