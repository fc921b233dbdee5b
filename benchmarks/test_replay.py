"""One epoch on a GPU, replayed, against the same epoch with each kernel launched by Python."""

import pytest
import torch

from benchkit._models.inputs import graph_for
from benchkit.nn._descent import Descent

NAMES = [
    *["dmc", "dgi", "gic", "gap", "gae", "vgae", "gmi", "mvgrl"],
    *["cca-ssg", "grace", "bgrl", "graphmae", "dmon", "mincut-pool"],
]
CHANGES = {"bgrl": {"annealed": False}, "grace": {"sample": 2048}}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dataset", ["cora", "pubmed"])
def test_replay(dataset, name, plugin, load, context, race):
    if context.device == "cpu":
        pytest.skip("only a GPU replays a step")
    method = plugin("method", name, dim=64, **CHANGES.get(name, {}))
    graph = graph_for(method, load(dataset).graph)

    def stepper(marked):
        torch.manual_seed(0)
        network = method.network(graph, context)
        loss = network.loss if marked else network.loss.loss
        return Descent(network.module, loss, method.lr, None).step

    race(stepper(marked=True), {"launched": stepper(marked=False)}, rounds=7, seconds=0.05)
