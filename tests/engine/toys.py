"""Plugins that behave and misbehave on request."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

import benchkit


@dataclass(frozen=True)
class Sketch(benchkit.Method):
    """Random projection of each node's neighbourhood."""

    name = "sketch"
    dim: int = 16

    def embed(self, graph, context):
        rng = np.random.default_rng(context.seed)
        return graph.adjacency @ rng.normal(size=(graph.num_nodes, self.dim))


@dataclass(frozen=True)
class Faulty(benchkit.Method):
    name = "faulty"
    fault: str = "raise"
    dim: int = 2

    def embed(self, graph, context):
        n = graph.num_nodes
        if self.fault == "exit":
            sys.exit(3)
        if self.fault == "crash":
            os._exit(3)
        if self.fault == "write":
            graph.adjacency.data[0] = 5
        if self.fault == "memory":
            raise MemoryError("too much")
        if self.fault == "raise" and not Path("mended").exists():
            raise RuntimeError("on purpose")
        if self.fault == "wait":
            Path("waiting").touch()
            while not Path("mended").exists():
                time.sleep(0.05)
        wrong = {"rows": np.ones((n - 1, 2)), "width": np.ones((n, 3)), "none": None}
        return (wrong | {"nan": np.full((n, 2), np.nan)}).get(self.fault, np.ones((n, 2)))


@dataclass(frozen=True)
class Spy(benchkit.Method):
    """Its vectors are `value`, and its log says what it was given."""

    name = "spy"
    value: float = 1.0

    def embed(self, graph, context):
        import numba
        import torch

        context.log(edges=graph.adjacency.nnz / 2, torch=torch.get_num_threads())
        context.log(numba=numba.config.NUMBA_NUM_THREADS)
        return np.full((graph.num_nodes, 1), self.value)


class Contrary(benchkit.Task):
    """In split i, validation likes a value of i, and the test dislikes it."""

    name = "contrary"
    metrics: ClassVar = {"error": "min"}
    primary = "error"

    def prepare(self, data, seed):
        return benchkit.Problem(data.graph, [1, 2, 2])

    def score(self, problem, embedding, context):
        errors = [abs(embedding.vectors[0, 0] - best) for best in problem.held_out]
        return [benchkit.Score({"error": 10 - error}, {"error": error}) for error in errors]


class Ring(benchkit.Dataset):
    """As long as the file `length` says, without labels."""

    name = "ring"

    def load(self, seed):
        n = int(Path("length").read_text())
        return benchkit.Data(benchkit.Graph.from_edges([(i, (i + 1) % n) for i in range(n)], n))


@benchkit.hookimpl
def benchkit_methods():
    return [Sketch, Faulty, Spy]


@benchkit.hookimpl
def benchkit_tasks():
    return [Contrary]


@benchkit.hookimpl
def benchkit_datasets():
    return [Ring]
