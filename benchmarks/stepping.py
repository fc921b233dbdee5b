"""Trains with whichever benchkit is on the path, an epoch at a time, as its input tells it to.

A line of JSON starts a fit, and an empty line asks for the next epoch. Each gets a line in answer.
"""

import json
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module

import numpy as np
import torch

import benchkit


class _Ended(Exception):
    pass


class _Paced(benchkit.Context):
    def log(self, **values):
        print(values["loss"], flush=True)
        if sys.stdin.readline() != "\n":
            raise _Ended


def main():
    registry = import_module(sys.argv[1]).Registry()
    load = cache(lambda name: registry.find("dataset", name)().load(0))
    while line := sys.stdin.readline():
        dataset, name, parameters, device, threads = json.loads(line)
        data, cls = load(dataset), registry.find("method", name)
        endless = {"epochs": 10**6} | ({"patience": None} if hasattr(cls, "patience") else {})
        method, context = cls(**parameters | endless), _Paced(0, device, threads)
        torch.set_num_threads(threads)
        torch.manual_seed(0)
        with suppress(_Ended):
            if isinstance(method, benchkit.Supervised):
                nodes, flags = (
                    np.arange(len(data.labels)),
                    np.eye(data.labels.max() + 1, dtype=bool),
                )
                parts = (x[first::10] for first in (0, 1) for x in (nodes, flags[data.labels]))
                method.predict(data.graph, benchkit.Labels(*parts), context)
            else:
                method.fit(data.graph, context)


if __name__ == "__main__":
    main()
