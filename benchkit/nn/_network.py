"""What there is to train: a module, its losses and its output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..method import Embedding

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module


@dataclass(frozen=True, eq=False)
class Replayable:
    """Marks a loss whose every call does the same operations on tensors of the same shapes.

    With BENCHKIT_KERNELS=gpu, a GPU then records one training step and replays it, without calling
    the loss again. So it may draw from torch's generator on the device, but not from NumPy's, and
    may not count epochs or read a tensor's value. A `validation` needs the mark too.
    """

    loss: Callable[[], "Tensor"]

    def __call__(self) -> "Tensor":
        return self.loss()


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
