"""A replayed step against the same step, launched anew in each epoch."""

import gc
import weakref
from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from benchkit import Context, Embedding, nn
from benchkit.nn._descent import Descent
from benchkit.nn._replay import WARM_UP
from benchkit.nn._training import trained

from ..helpers import assert_close
from ..methods.small import METHODS, blocks, labels_of, small

NEVER = {"argva", "graphsage"}
MARKED = [n for n, cls in METHODS.items() if issubclass(cls, nn.Trained) and n not in NEVER]
CHANGES = {"bgrl": {"annealed": False}, "grace": {"sample": 20}}


@pytest.fixture(autouse=True)
def asked_for(isolated, monkeypatch):
    monkeypatch.setenv("BENCHKIT_KERNELS", "gpu")


def network_of(name, device, **changes):
    graph = blocks()
    context = Context(device=device, labels=labels_of(graph))
    torch.manual_seed(0)
    return small(name, **CHANGES.get(name, {}) | changes).network(graph, context), context


class Operations(TorchDispatchMode):
    """Notes what a recording keeps: each operation, with its numbers and its tensors' shapes."""

    def __init__(self):
        super().__init__()
        self.noted = []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        def described(x):
            return (x.shape, x.tolist() if x.is_cpu else None)

        self.noted.append((operation, tree_map_only(torch.Tensor, described, (arguments, options))))
        return operation(*arguments, **options or {})


def repeats_itself(network):
    noted = []
    for _ in range(WARM_UP + 2):
        with Operations() as operations:
            network.loss().backward()
        noted.append(operations.noted)
    return noted[-1] == noted[-2]


@pytest.mark.parametrize("name", MARKED)
def test_a_marked_loss_repeats_its_operations(name):
    network, _ = network_of(name, "meta")
    assert isinstance(network.loss, nn.Replayable)
    assert repeats_itself(network)


@pytest.mark.parametrize(
    ("name", "changes"), [("bgrl", {"annealed": True}), ("dmc", {"batch": 2, "fanouts": (2, 2)})]
)
def test_a_loss_that_changes_is_not_marked(name, changes):
    network, _ = network_of(name, "meta", **changes)
    assert not repeats_itself(network)
    assert not isinstance(network.loss, nn.Replayable)


@pytest.mark.gpu
@pytest.mark.parametrize("patience", [None, 2])
@pytest.mark.parametrize("name", MARKED)
def test_a_replay_trains_as_the_step_does(name, patience):
    def fit(marked):
        network, context = network_of(name, "cuda")
        network = network if marked else replace(network, loss=network.loss.loss)
        output, _ = trained(network, context, 12, 0.005, patience, weight_decay=1e-3)
        # CCA-SSG's loss ignores the columns' means, so Adam moves its last bias by rounding alone.
        free = output.vectors.mean(axis=0) if name == "cca-ssg" else 0
        return context._curves["loss"], output.vectors - free

    for ours, reference in zip(fit(marked=True), fit(marked=False), strict=True):
        assert_close(ours, reference, 2e-3)


class Line:
    """Its loss has a constant gradient, so each step of Adam moves it by the learning rate."""

    def __init__(self):
        self.module, self.calls = torch.nn.Linear(1, 1, bias=False, device="cuda"), 0
        torch.nn.init.zeros_(self.module.weight)

    def loss(self):
        self.calls += 1
        return -self.module.weight.sum()

    def train(self, loss, **options):
        def output():
            return Embedding(self.module.weight.numpy(force=True))

        context = Context(device="cuda")
        return nn.train(self.module, loss, output, context, epochs=40, lr=0.1, **options).vectors


@pytest.mark.gpu
def test_a_replay_follows_the_schedule_without_calling_the_loss():
    line = Line()
    moved = line.train(nn.Replayable(line.loss), schedule=lambda epoch: epoch)
    assert moved.item() == pytest.approx(0.1 * sum(range(40)), rel=1e-4)
    assert line.calls == WARM_UP + 1


@pytest.mark.gpu
@pytest.mark.parametrize("reason", ["loss", "validation", "others", "switch"])
def test_a_step_that_cannot_be_replayed_is_called_in_each_epoch(reason, monkeypatch):
    line, other = Line(), Line()
    monkeypatch.setenv("BENCHKIT_KERNELS", "1" if reason == "switch" else "gpu")
    line.train(
        line.loss if reason == "loss" else nn.Replayable(line.loss),
        validation=other.loss if reason == "validation" else None,
        others=[nn.Objective(other.module, other.loss, 0.1)] if reason == "others" else [],
    )
    assert line.calls == 40


@pytest.mark.gpu
def test_a_recording_is_freed_with_its_training():
    line = Line()
    descent = Descent(line.module, nn.Replayable(line.loss), 0.1, None)
    for _ in range(WARM_UP + 1):
        descent.step()
    recording = weakref.ref(descent._replay)
    gc.disable()
    try:
        del descent
        assert recording() is None
    finally:
        gc.enable()
