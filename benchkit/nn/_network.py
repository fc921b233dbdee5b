"""What there is to train: a module, its losses and its output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..method import Embedding

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module


@dataclass(frozen=True, eq=False)
class Objective:
    """A further loss, with an Adam of its own. It takes a step after each `every` epochs."""

    module: "Module"
    loss: Callable[[], "Tensor"]
    lr: float
    every: int = 1


@dataclass(frozen=True, eq=False)
class Network:
    """A module bound to one graph, with the arguments that `train` takes for it."""

    module: "Module"
    loss: Callable[[], "Tensor"]
    output: Callable[[], Embedding]
    validation: Callable[[], "Tensor"] | None = None
    schedule: Callable[[int], float] | None = None
    others: Sequence[Objective] = ()
