"""Somebody's method: it has no revision, and says nothing of the unit of weights."""

import numpy as np

import benchkit


class Centring(benchkit.Model):
    def __init__(self, mean):
        self.mean = mean

    def embed(self, graph):
        return graph.adjacency @ (graph.features - self.mean)

    def arrays(self):
        return {"mean": self.mean}


class Centred(benchkit.Method):
    name = "centred"
    needs_features = True

    def fit(self, graph, context) -> benchkit.Model:
        return Centring(np.asarray(graph.features.mean(axis=0)))

    def restore(self, arrays, context) -> benchkit.Model:
        return Centring(arrays["mean"])


@benchkit.hookimpl
def benchkit_methods():
    return [Centred]
