"""Without a GPU, torch's meta device stands in: it holds no values, so reading one back fails."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from benchkit import Context, Embedding, nn
from benchkit.nn import _sparse
from benchkit.nn._descent import Descent
from benchkit_plugins.tasks import _probe

from ..helpers import assert_close, easy_sbm, embed, load, mean_score, method, random_graph, task
from .small import METHODS, labels_of, small
from .test_every_method import TRAINED


class OneDevice(TorchDispatchMode):
    """Fails, as CUDA would, on an operation whose tensors are on two devices.

    It also counts what a GPU would launch, and the copies for which the host would wait.
    """

    def __init__(self):
        super().__init__()
        self.launches = self.waits = 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        options = options or {}
        tensors = [x for x in tree_leaves((arguments, options)) if isinstance(x, torch.Tensor)]
        if operation is not torch.ops.aten.copy_.default:
            assert len({x.device for x in tensors if x.ndim}) <= 1, f"{operation} mixes devices"
        assert all(x.layout == torch.strided for x in tensors), "its gradient would convert it"
        if operation is torch.ops.aten._to_copy.default and not options.get("non_blocking"):
            self.waits += options.get("device", tensors[0].device) != tensors[0].device
        self.launches += not operation.is_view and any(x.is_meta for x in tensors)
        return operation(*arguments, **options)


def test_the_check_can_fail():
    with OneDevice(), pytest.raises(AssertionError, match="mixes devices"):
        torch.ones(2, 2) @ torch.ones(2, 2, device="meta")


def test_a_copy_that_waits_is_counted():
    with OneDevice() as gpu:
        torch.ones(2).to("meta", non_blocking=True).double()
        torch.ones(2).to("meta")
    assert (gpu.waits, gpu.launches) == (1, 1)


NETWORKS = [name for name, cls in METHODS.items() if issubclass(cls, nn.Trained)]


@pytest.mark.parametrize("sparse_features", [True, False])
@pytest.mark.parametrize("name", sorted({*TRAINED, *NETWORKS}))
def test_a_step_stays_on_the_device_and_never_waits_for_it(name, sparse_features):
    graph = random_graph(sparse_features=sparse_features)
    chosen = TRAINED.get(name) or small(name, **{"steps": 1} if name == "argva" else {})
    network = chosen.network(graph, Context(device="meta", labels=labels_of(graph)))
    more = {"validation": network.validation, "others": network.others}
    descent = Descent(network.module, network.loss, 0.1, 5, **more)
    with OneDevice() as gpu:
        for _ in range(2 if network.others else 1):
            assert descent.step().is_meta
    assert gpu.waits == 0


def test_no_thread_adds_up_a_giant_row(portable, monkeypatch):
    longest, bag = [], _sparse.embedding_bag

    def watched(indices, rows, offsets, **options):
        longest.append(offsets.diff().max().item())
        return bag(indices, rows, offsets, **options)

    monkeypatch.setattr(_sparse, "embedding_bag", watched)
    matrix = sp.random_array((4, 70_000), density=0.001, rng=0).tolil()
    matrix[1], matrix[2] = 1, 0
    x = torch.rand(70_000, 3)
    assert_close(nn.SparseMatrix(matrix, "cpu") @ x, matrix.tocsr() @ x.double().numpy())
    assert len(longest) == 3
    assert max(longest) == 256


@pytest.fixture
def made_up_reads(monkeypatch):
    """For code that must read values back: it is given some that keep its loops turning."""
    numpy, rng = torch.Tensor.numpy, np.random.default_rng(0)

    def read(x, force=False):
        if not x.is_meta:
            return numpy(x, force=force)
        assert force, "numpy() of a tensor on a GPU"
        return np.sort(rng.uniform(0.3, 0.9, x.shape))[..., ::-1].copy()

    monkeypatch.setattr(torch.Tensor, "numpy", read)
    monkeypatch.setattr(torch.Tensor, "__bool__", lambda x: not x.is_meta and bool(x.item()))
    monkeypatch.setattr("benchkit_plugins.methods._subspace._MOST_ROUNDS", 3)


@pytest.mark.filterwarnings("ignore:eigenvectors reached")
@pytest.mark.parametrize(
    "chosen",
    [
        method("spectral", dim=4),
        method("spectral", dim=4, objective="mincut"),
        method("deepwalk", dim=4, walks=1, length=3),
        method("netmf", dim=4, rank=None),
        method("netmf", dim=4, rank=4),
    ],
)
def test_other_methods_stay_on_the_device(chosen, made_up_reads):
    with OneDevice():
        assert embed(chosen, random_graph(60), device="meta").vectors.shape == (60, 4)


def test_skipgram_launches_a_tenth_of_what_the_last_release_did(made_up_reads):
    """That release made 3648 launches here."""
    with OneDevice() as gpu:
        embed(method("deepwalk", dim=4, walks=2), easy_sbm(250).graph, device="meta")
    assert gpu.launches < 3648 / 10


@pytest.mark.parametrize(
    "chosen", [task("classification"), task("link-prediction", scorer="hadamard")]
)
@pytest.mark.parametrize("is_large", [True, False])
def test_only_a_large_probe_goes_to_the_device(chosen, is_large, made_up_reads, monkeypatch):
    if is_large:
        monkeypatch.setattr(_probe, "_LEAST_FOR_A_GPU", 0)
    data = easy_sbm()
    with OneDevice() as gpu:
        assert 0 < mean_score(chosen, data, Embedding(data.graph.features), device="meta") < 1
    assert bool(gpu.launches) == is_large


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["dmc", "dgi", "gic", "spectral", "deepwalk"])
def test_scores_on_cora_are_within_seed_noise_of_the_cpus(name, real_data):
    data, classify = load("cora"), task("classification")
    chosen = method(name, dim=64, **({"epochs": 300} if name in TRAINED else {}))
    on_cpu, on_gpu = (
        [
            mean_score(classify, data, embed(chosen, data.graph, s, device=d), device=d)
            for s in range(3)
        ]
        for d in ("cpu", "cuda")
    )
    assert np.mean(on_gpu) == pytest.approx(np.mean(on_cpu), abs=0.005 + 3 * np.std(on_cpu))
