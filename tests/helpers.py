import shlex
from functools import cache
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch
from typer.testing import CliRunner

from benchkit import Context, Embedding, Graph
from benchkit._cli import app
from benchkit._models.inputs import graph_for, seed_everything
from benchkit._plugins.registry import Registry
from benchkit._results.store import Store

_registry = cache(Registry)


def command(line, status=0):
    """Run a benchkit command in this process, and return what it printed."""
    done = _invoked(line, status)
    return done.stdout if status == 0 else done.output


def remarks(line):
    """What a command that succeeds says on stderr."""
    return _invoked(line, 0).stderr


def _invoked(line, status):
    done = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def edit_rows(folder, change):
    """Call `change` on each stored row of results, and store what it makes of them."""
    store = Store(Path(folder))
    for record in store.records.values():
        record.part = None
        for row in record.results:
            change(row)
    store.save()


def as_if_on_a_gpu(folder):
    path = Path(folder, "run.json")
    path.write_text(path.read_text().replace('"device": "cpu"', '"device": "cuda"'))


def edges_by_id(graph):
    ids, entries = graph.node_ids, graph.adjacency.todok().items()
    return {(ids[a], ids[b]): weight for (a, b), weight in entries if graph.directed or a < b}


def method(name, **parameters):
    return _registry().find("method", name)(**parameters)


def task(name, **parameters):
    return _registry().find("task", name)(**parameters)


def load(name, seed=0, **parameters):
    return _registry().find("dataset", name)(**parameters).load(seed)


def easy_sbm(size=60):
    return load("sbm", communities=4, size=size, degree=12, mixing=0.1, features=16)


def nested_sbm(blocks, groups, size=30):
    """The graph, each node's block, and its block's group."""
    block = np.arange(blocks).repeat(size)
    group = block // (blocks // groups)
    chance = np.select([block[:, None] == block, group[:, None] == group], [0.4, 0.04], 0.003)
    drawn = np.triu(np.random.default_rng(0).random(chance.shape) < chance, 1)
    return Graph.from_edges(np.argwhere(drawn), len(block)), block, group


def model_output(chosen, graph, context):
    """Unchecked, and of the graph as it is."""
    return chosen.fit(graph, context).embed(graph)


def embed(chosen, graph, seed=0, **context):
    seed_everything(seed)
    output = model_output(chosen, graph_for(chosen, graph), Context(seed, **context))
    return output if isinstance(output, Embedding) else Embedding(output)


def mean_score(chosen, data, embedding, metric=None, device="cpu"):
    scores = chosen.score(chosen.prepare(data, 0), embedding, Context(device=device))
    return np.mean([score.test[metric or chosen.primary] for score in scores])


def random_graph(n=45, *, directed=False, signed=False, sparse_features=True):
    """Weighted, with the last node isolated."""
    rng = np.random.default_rng(n)
    edges = rng.integers(n - 1, size=(3 * n, 2))
    weights = rng.uniform(-1 if signed else 0.1, 2, len(edges))
    features = sp.random_array((n, 20), density=0.15 if sparse_features else 1, rng=rng)
    return Graph.from_edges(edges, n, weights=weights, features=features, directed=directed)


def two_mode(n=40):
    """Half as many users as items, which come after them."""
    pairs = np.random.default_rng(n).integers([0, n // 3], [n // 3, n], (2 * n, 2))
    return Graph.from_edges(pairs, n, sides=np.arange(n) >= n // 3)


def dense(matrix):
    return torch.tensor(matrix.toarray() if sp.issparse(matrix) else matrix, dtype=torch.float64)


def in_float64(*tensors):
    return [tensor.detach().cpu().double().requires_grad_() for tensor in tensors]


def assert_close(ours, reference, tolerance=1e-4, rounding=0):
    """To a share of the reference's largest entry, or to `rounding` if that is more."""
    ours, reference = (torch.as_tensor(x).detach().cpu().double() for x in (ours, reference))
    limit = tolerance * max(reference.abs().max().item(), 1e-6)
    torch.testing.assert_close(ours, reference, rtol=0, atol=max(limit, rounding))


def assert_agree(ours, inputs, reference, reference_inputs, tolerance=1e-4):
    """In value, and in the gradient of a random weighting of the value."""
    assert_close(ours, reference, tolerance)
    weights = torch.rand(reference.shape, dtype=torch.float64) + 0.5
    found = torch.autograd.grad(ours, inputs, weights.to(ours))
    wanted = torch.autograd.grad(reference, reference_inputs, weights)
    # A gradient whose terms cancel keeps their rounding, which differs between processors.
    largest = max(gradient.abs().max().item() for gradient in wanted)
    for a, b in zip(found, wanted, strict=True):
        assert_close(a, b, tolerance, rounding=10 * torch.finfo(a.dtype).eps * largest)
