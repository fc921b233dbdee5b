"""One epoch of each trained method: forward, backward and Adam."""

import gc

import pytest
import torch

from benchkit._models.inputs import graph_for
from benchkit.nn._descent import Descent

from . import careful, pyg
from .limits import epoch_limits

CASES = {
    "dmc-128": ("dmc", {"dim": 128}),
    "dgi-128": ("dgi", {"dim": 128}),
    "dgi-512": ("dgi", {"dim": 512}),
    "gic-16": ("gic", {"dim": 16, "clusters": 128}),
    "gic-64": ("gic", {"dim": 64, "clusters": 32}),
}
ON_A_GPU = ["coauthor-physics", "million"]
ON_A_MILLION = ["dmc-128", "dgi-128", "gic-64"]


def free_bytes(context):
    gc.collect()
    torch.cuda.empty_cache()
    return torch.cuda.mem_get_info(context.device)[0]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("dataset", ["cora", "pubmed", "wiki", "coauthor-cs", *ON_A_GPU])
def test_epoch(dataset, case, plugin, load, context, race):
    if dataset in ON_A_GPU and context.device == "cpu":
        pytest.skip("PyG would take too long on a CPU")
    if dataset == "million" and (case not in ON_A_MILLION or free_bytes(context) < 30e9):
        pytest.skip("PyG would need too much of the GPU")
    name, parameters = CASES[case]
    method = plugin("method", name, **parameters)
    graph = graph_for(method, load(dataset).graph)
    # The method builds its model and its loss as ever; only the loop around the step is ours.
    torch.manual_seed(0)
    network = method.network(graph, context)
    ours = Descent(network.module, network.loss, method.lr, None).step
    peers = {
        title: module.PEERS[name](method, graph, context.device).stepper()
        for title, module in {"careful torch": careful, "PyG": pyg}.items()
    }
    # The same mathematics starts from the same loss, but for the random weights.
    first = ours()[0].item()
    assert [peer().item() for peer in peers.values()] == pytest.approx([first] * 2, rel=0.25)

    if context.device == "cpu":
        notes = race(ours, peers, rounds=21 if dataset == "cora" else 3, seconds=0.2)
        notes |= epoch_limits(method, graph)
    else:
        race(ours, peers, rounds=7, seconds=0.05)
