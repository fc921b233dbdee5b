"""Wiki-CS (Mernyei and Cangea 2020)."""

import json
from dataclasses import dataclass

import numpy as np

import benchkit

from ._files import verified


@dataclass(frozen=True)
class WikiCS(benchkit.Dataset):
    """11,701 Wikipedia articles on computer science, their links and word vectors; 10 fields.

    300 features and twenty splits, which share their test nodes. The authors' further nodes for
    early stopping are in no part. It has not been loaded from the real file, only from a small one
    of its form.
    """

    name = "wikics"
    revision = 1

    directed: bool = False
    """Keep the direction of the links."""

    def load(self, seed: int) -> benchkit.Data:
        content = json.load(verified(["wikics/data.json"])[0])
        features = np.array(content["features"], np.float32)
        edges = [(node, other) for node, others in enumerate(content["links"]) for other in others]
        n = len(features)
        graph = benchkit.Graph.from_edges(edges, n, features=features, directed=self.directed)
        masks = (content[part] for part in ("train_masks", "val_masks", "test_mask"))
        splits = benchkit.Split.from_masks(*masks, num_nodes=n)
        return benchkit.Data(graph, np.array(content["labels"]), {"given": splits})


@benchkit.hookimpl
def benchkit_datasets() -> list[type[benchkit.Dataset]]:
    return [WikiCS]
