from dataclasses import replace

import networkx as nx
import pytest
import torch

from benchkit import Graph, InputError

from .helpers import assert_close, dense, edges_by_id, load, random_graph


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("library", ["pyg", "dgl", "networkx", "scipy"])
def test_there_and_back(library, directed):
    if library == "dgl":
        pytest.importorskip("dgl")
    graph = random_graph(directed=directed, signed=True)
    graph = replace(graph, ids=[f"n{45 - i}" for i in range(45)])
    theirs = getattr(graph, f"to_{library}")()
    apart = {"ids": graph.ids, "features": graph.features} if library == "scipy" else {}
    back = getattr(Graph, f"from_{library}")(theirs, **apart)
    assert (back.ids, back.directed) == (graph.ids, directed)
    assert edges_by_id(back) == pytest.approx(edges_by_id(graph))
    assert_close(dense(back.features), dense(graph.features))


def test_edges_point_the_same_way_in_each_library():
    graph = Graph.from_edges([(0, 1)], 3, weights=[2], directed=True, ids=["a", "b", "c"])
    assert graph.to_pyg().edge_index.tolist() == [[0], [1]]
    assert list(graph.to_networkx().edges(data="weight")) == [("a", "b", 2)]
    pytest.importorskip("dgl")
    assert torch.stack(graph.to_dgl().edges()).tolist() == [[0], [1]]


def test_graphs_made_elsewhere():
    graph = Graph.from_networkx(nx.MultiGraph([((0, 0), "x"), ("x", (0, 0)), ("x", 5)]))
    assert edges_by_id(graph) == {((0, 0), "x"): 1, ("x", 5): 1}
    with pytest.raises(InputError, match="distinct ids"):
        replace(graph, ids="aab")


def test_a_pyg_dataset_by_name():
    data = load("pyg", dataset="karateclub")
    assert (data.graph.num_nodes, data.graph.adjacency.nnz, data.labels.max()) == (34, 156, 3)
    with pytest.raises(InputError, match="Did you mean 'KarateClub'"):
        load("pyg", dataset="Karate")
    with pytest.raises(InputError, match="has 2 graphs"):
        load("pyg", dataset="FakeDataset", arguments={"num_graphs": 2, "avg_num_nodes": 9})


def test_pygs_masks_become_given_splits(monkeypatch):
    from torch_geometric import datasets

    class Masked(datasets.KarateClub):
        def get(self, index):
            data, part = super().get(index), torch.arange(34)[:, None] % torch.tensor([3, 4])
            data.train_mask, data.val_mask, data.test_mask = part[:, 0] == 0, part == 1, part == 2
            return data

    monkeypatch.setattr(datasets, "Masked", Masked, raising=False)
    splits = load("pyg", dataset="Masked").splits["given"]
    assert [(s.train[1], s.validation[1], s.test[1]) for s in splits] == [(3, 4, 5), (3, 5, 6)]
