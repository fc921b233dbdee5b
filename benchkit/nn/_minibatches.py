"""One network that learns from many, each of which is bound to a sample of the graph."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module, ModuleList

from ..method import Embedding
from ._network import Network


def over_samples(
    sample: Callable[[], Network], output: Callable[[Mapping[str, Tensor]], Embedding]
) -> Network:
    """The first sample's modules hold the state. Each loss is then that of a new sample.

    State is copied and not shared, since a loss may hold on to its own parameters in any way.
    """
    first = sample()
    lasting = _modules(first)

    def loss(index: int) -> Tensor:
        passing = _modules(network := sample())
        passing.load_state_dict(lasting.state_dict())
        value = (network.others[index - 1] if index else network).loss()
        lasting.load_state_dict(passing.state_dict())  # such as running statistics
        pairs = zip(passing[index].parameters(), lasting[index].parameters(), strict=True)
        theirs, ours = zip(*((a, b) for a, b in pairs if a.requires_grad), strict=True)
        gradients = torch.autograd.grad(value, theirs, allow_unused=True)
        return _WithGradients.apply(value.detach(), gradients, *ours)

    def validation() -> Tensor:
        network = sample()
        assert network.validation
        _modules(network).load_state_dict(lasting.state_dict())
        network.module.eval()
        return network.validation()

    return Network(
        first.module,
        partial(loss, 0),
        lambda: output(first.module.state_dict()),
        first.validation and validation,
        first.schedule,
        [replace(other, loss=partial(loss, at)) for at, other in enumerate(first.others, 1)],
    )


def _modules(network: Network) -> ModuleList:
    modules: list[Module] = [network.module, *(other.module for other in network.others)]
    return ModuleList(modules)


class _WithGradients(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, value: Tensor, gradients: Any, *parameters: Tensor) -> Tensor:
        ctx.gradients = gradients
        return value.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(g if g is None else g * grad for g in ctx.gradients)
