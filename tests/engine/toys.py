"""Plugins that behave and misbehave on request."""

import ctypes
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

import benchkit


def misbehave(how):
    print(f"about to {how}")
    if how == "exit":
        sys.exit(3)
    if how == "crash":
        os._exit(3)
    if how == "segfault":
        ctypes.string_at(0)
    if how == "fill":
        subprocess.run("head -c 2000000 /dev/zero > disk/filler", shell=True, check=False)
    if how == "hog":
        held = []
        while len(held) < 100:
            held.append(np.ones(2**22))
            time.sleep(0.01)
    if how == "hang" and not Path("mended").exists():
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        Path("hanging").touch()
        re.match("(a*)*b", "a" * 99)  # never lets another thread run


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
        misbehave(self.fault)
        if self.fault == "write":
            graph.adjacency.data[0] = 5
        if self.fault == "memory":
            raise MemoryError("too much")
        if self.fault == "raise" and not Path("mended").exists():
            raise RuntimeError("on purpose")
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


@dataclass(frozen=True)
class Touchy(Contrary):
    name = "touchy"
    preparing: str = ""
    scoring: str = ""

    def prepare(self, data, seed):
        misbehave(self.preparing)
        return super().prepare(data, seed)

    def score(self, problem, embedding, context):
        misbehave(self.scoring)
        return super().score(problem, embedding, context)


@dataclass(frozen=True)
class Cursed(benchkit.Dataset):
    name = "cursed"
    fault: str = ""

    def load(self, seed):
        misbehave(self.fault)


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
    return [Contrary, Touchy]


@benchkit.hookimpl
def benchkit_datasets():
    return [Ring, Cursed]
