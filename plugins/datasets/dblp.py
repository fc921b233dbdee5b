"""The DBLP citation network as ProNE's authors give it (Zhang et al. 2019)."""

import numpy as np

import benchkit

from ._files import verified


class DBLP(benchkit.Dataset):
    """51,264 authors, joined by citations; 60 conferences as labels.

    127,968 edges and no features. Some labels have one node.
    """

    name = "dblp"
    revision = 1

    def load(self, seed: int) -> benchkit.Data:
        citations, conferences = verified(["dblp/dblp.ungraph", "dblp/dblp.cmty"])
        edges = np.loadtxt(citations, np.int64)
        members = [list(map(int, line.split())) for line in conferences]
        labels = np.zeros((edges.max() + 1, len(members)), bool)
        for label, nodes in enumerate(members):
            labels[nodes, label] = True
        return benchkit.Data(benchkit.Graph.from_edges(edges, len(labels)), labels)


@benchkit.hookimpl
def benchkit_datasets() -> list[type[benchkit.Dataset]]:
    return [DBLP]
