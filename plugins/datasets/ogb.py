"""Graphs of the Open Graph Benchmark (Hu et al. 2020), with its splits, negatives and metrics."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

import benchkit

from ._ogb_files import OgbFiles

_PARTS = ("train", "valid", "test")


def _nodes_and_edges(files: OgbFiles) -> tuple[int, np.ndarray]:
    n, edges = (files.table(f"raw/num-{of}-list", np.int64, 1).item() for of in ("node", "edge"))
    return n, files.table("raw/edge", np.int32, edges)


def _with_classes(name: str, split: str, directed: bool = False) -> benchkit.Data:
    n, edges = _nodes_and_edges(files := OgbFiles(name))
    features = files.table("raw/node-feat", np.float32, n)
    parts = (files.table(f"split/{split}/{part}", np.int64)[:, 0] for part in _PARTS)
    return benchkit.Data(
        benchkit.Graph.from_edges(edges, n, features=features, directed=directed),
        files.table("raw/node-label", np.int64, n)[:, 0],
        {"given": [benchkit.Split(*parts)]},
    )


@dataclass(frozen=True)
class Arxiv(benchkit.Dataset):
    """169,343 arXiv papers on computer science, their citations and word vectors; 40 subjects.

    128 features. `split: given` is OGB's split by year, and its metric is `accuracy`. It has not
    been loaded from the real files, only from small ones of their form.
    """

    name = "ogbn-arxiv"
    revision = 1

    directed: bool = False
    """Keep the direction, from a paper to those that it cites."""

    def load(self, seed: int) -> benchkit.Data:
        return _with_classes(self.name, "time", self.directed)


class Products(benchkit.Dataset):
    """2,449,029 Amazon products, joined if bought together, with their words; 47 categories.

    62 million edges and 100 features. `split: given` is OGB's split by sales rank, and its metric
    is `accuracy`. It has not been loaded from the real files, only from small ones of their form.
    """

    name = "ogbn-products"
    revision = 1

    def load(self, seed: int) -> benchkit.Data:
        return _with_classes(self.name, "sales_ranking")


class _Links(benchkit.Dataset):
    """As in OGB, the graph has the training edges alone. The edge table has all three parts."""

    split: ClassVar[str]
    hits: ClassVar[Literal[20, 50]]
    dated: ClassVar[bool] = False
    """If so, edges have a year and a weight, and nodes have features."""

    def load(self, seed: int) -> benchkit.Data:
        n, train = _nodes_and_edges(files := OgbFiles(self.name))
        keys = ("edge_neg", "edge", "weight", "year") if self.dated else ("edge_neg", "edge")
        (validation_negatives, *validation), (test_negatives, *test) = (
            files.arrays(f"split/{self.split}/{part}", *keys) for part in _PARTS[1:]
        )
        # With the lower end first, so that a pair's repeats add up however they are written.
        pairs = np.sort(np.vstack([train, validation[0], test[0]]), axis=1)
        parts = np.repeat([0, 1, 2], [len(train), len(validation[0]), len(test[0])])
        weights = years = features = None
        if self.dated:
            weights, years = (
                np.r_[files.table(name, float, len(train))[:, 0], validation[at], test[at]]
                for at, name in ((1, "raw/edge_weight"), (2, "raw/edge_year"))
            )
            features = files.table("raw/node-feat", np.float32, n)
        graph = benchkit.Graph.from_edges(
            pairs[: len(train)],
            n,
            weights=None if weights is None else weights[: len(train)],
            features=features,
        )
        negatives = benchkit.Negatives(validation_negatives, test_negatives, self.hits)
        return benchkit.Data(
            graph, edges=benchkit.EdgeTable(pairs, weights, years, parts, negatives)
        )


class DDI(_Links):
    """4,267 drugs and their interactions (Wishart et al. 2018), for link prediction.

    1,067,911 training edges, no features and no labels. `split: given` takes OGB's held-out edges
    and negatives, and adds its metric, `hits@20`.
    """

    name = "ogbl-ddi"
    revision = 1
    split, hits = "target", 20


class Collab(_Links):
    """235,868 authors, joined by shared papers, with word vectors; for link prediction.

    128 features. `split: given` takes OGB's held-out edges and negatives, and adds its metric,
    `hits@50`. Methods see the papers up to 2017, and not those of the validation year. As in OGB,
    a later paper counts also if its authors have written together before. It has not been loaded
    from the real files, only from small ones of their form.
    """

    name = "ogbl-collab"
    revision = 1
    split, hits, dated = "time", 50, True


@benchkit.hookimpl
def benchkit_datasets() -> list[type[benchkit.Dataset]]:
    return [Arxiv, Products, DDI, Collab]
