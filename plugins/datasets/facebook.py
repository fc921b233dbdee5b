"""The Facebook page-page network of MUSAE (Rozemberczki et al. 2019)."""

import json

import numpy as np
import scipy.sparse as sp

import benchkit

from ._files import verified


class Facebook(benchkit.Dataset):
    """22,470 verified pages, joined if they like each other; their words, 4 kinds of page.

    170,823 edges and 4,714 features.
    """

    name = "facebook"
    revision = 1

    def load(self, seed: int) -> benchkit.Data:
        import pandas as pd

        names = "facebook_edges.csv", "facebook_target.csv", "facebook.json"
        likes, pages, descriptions = verified([f"facebook/{name}" for name in names])
        kinds = pd.read_csv(pages, index_col="id").sort_index()["page_type"]
        words = json.load(descriptions)
        nodes, columns = np.array([(int(n), word) for n in words for word in words[n]]).T
        features = sp.csr_array(
            (np.ones(len(nodes), bool), (nodes, columns)), shape=(len(kinds), columns.max() + 1)
        )
        graph = benchkit.Graph.from_edges(pd.read_csv(likes), len(kinds), features=features)
        return benchkit.Data(graph, np.unique(kinds, return_inverse=True)[1])


@benchkit.hookimpl
def benchkit_datasets() -> list[type[benchkit.Dataset]]:
    return [Facebook]
