from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch

import benchkit
from benchkit import Context, Graph, fit_model, load_model, nn
from benchkit.nn import _batched

from ..helpers import assert_close, easy_sbm, mean_score, random_graph, task
from ..methods.small import blocks, small

NAMES = ["dgi", "gic", "grace", "bgrl", "gae", "vgae"]
SEEN = []


@dataclass(frozen=True)
class Contributed(nn.Batched):
    """With running statistics, a second objective, and parameters that its losses hold on to."""

    name = "contributed"

    epochs: int = 9
    lr: float = 0.05
    patience: int | None = None

    def network(self, graph, context):
        SEEN.append(graph.num_nodes)
        torch.manual_seed(0)
        x, adjacency = (nn.to_device(m, "cpu") for m in (graph.features, graph.adjacency))
        module = torch.nn.ModuleList([nn.GCNConv(x.shape[1], 4, False), torch.nn.BatchNorm1d(4)])
        critic = torch.nn.Linear(4, 1, bias=False)
        weight = critic.weight

        def vectors():
            return module[1](module[0](x, adjacency))

        def gap():
            return (vectors().tanh() @ weight.T - 1).square().mean()

        return nn.Network(
            module,
            gap,
            lambda: benchkit.Embedding(vectors().numpy(force=True)),
            others=[nn.Objective(critic, gap, 0.1, every=2)],
        )


def vectors(method, graph, **context):
    return fit_model(method, graph, Context(**context)).embed().vectors


def test_a_batch_of_everything_trains_as_the_whole_graph_does():
    whole = vectors(Contributed(), graph := blocks())
    assert_close(vectors(Contributed(batch=60, fanouts=(60,)), graph), whole)
    assert abs(vectors(Contributed(epochs=0), graph) - whole).max() > 0.1


@pytest.mark.parametrize("annealed", [True, False])
def test_bgrls_slow_copy_and_its_schedule_last_from_sample_to_sample(annealed, monkeypatch):
    network = type(small("bgrl")).network

    def seeded(self, graph, context):
        torch.manual_seed(0)
        return network(self, graph, context)

    monkeypatch.setattr(type(small("bgrl")), "network", seeded)
    chosen = small("bgrl", edge_drop=(0, 0), feature_drop=(0, 0), momentum=0.5, annealed=annealed)
    whole = vectors(chosen, graph := blocks())
    assert_close(vectors(replace(chosen, batch=60, fanouts=(60,)), graph), whole, 1e-3)


def test_a_steps_graph_is_bounded_by_the_batch_also_beside_a_hub():
    graph = Graph.from_edges([(0, i) for i in range(1, 5000)], 5000, features=np.eye(5000, 3))
    SEEN.clear()
    vectors(Contributed(batch=4, fanouts=(2, 3)), graph)
    assert SEEN[-1] == 5000
    assert max(SEEN[:-1]) <= 4 * (1 + 2 + 6)


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_and_its_checkpoints_and_saved_model_give_the_same(name, device):
    data, plain = easy_sbm(), {"annealed": False} if name == "bgrl" else {}
    chosen = small(name, dim=16, batch=24, epochs=40, lr=0.01, feature_norm="none", **plain)
    context = Context(device=device, checkpoints=(10,))
    model = fit_model(chosen, data.graph, context)
    losses = context._curves["loss"]
    assert np.mean(losses[-5:]) < 0.97 * np.mean(losses[:5])
    assert mean_score(task("classification", repeats=2), data, model.embed()) > 0.7
    if device == "cpu":
        assert np.array_equal(vectors(chosen, data.graph), model.embed().vectors)
    model.save("m")
    assert_close(load_model("m").embed(data.graph).vectors, model.embed().vectors, 1e-3)


@pytest.mark.parametrize("sparse_features", [True, False])
@pytest.mark.parametrize(
    ("name", "changes"),
    [("dgi", {}), ("dgi", {"convolutions": 2}), ("grace", {}), ("bgrl", {}), ("vgae", {})],
)
def test_chunks_give_the_whole_graphs_vectors(name, changes, sparse_features, monkeypatch):
    graph = random_graph(900, sparse_features=sparse_features)
    if not sparse_features:
        graph = replace(graph, features=graph.features.toarray())
    model = fit_model(small(name, batch=20, epochs=3, **changes), graph)
    sizes, network = [], type(model.method).network
    monkeypatch.setattr(_batched, "_CHUNK", 8)
    monkeypatch.setattr(
        type(model.method),
        "network",
        lambda self, part, context: sizes.append(part.num_nodes) or network(self, part, context),
    )
    assert_close(model.embed(replace(graph)).vectors, model.embed().vectors)
    assert max(sizes) <= 451


def test_one_lucky_sample_does_not_end_the_training():
    from benchkit.nn._descent import Descent

    losses = iter([5, 1, *np.linspace(4, 2, 30)])
    module = torch.nn.Linear(1, 1, bias=False)
    descent = Descent(module, lambda: 0 * module.weight.sum() + next(losses), 0.1, 3, noisy=True)
    assert max(descent.step()[1] for _ in range(32)) < 3
