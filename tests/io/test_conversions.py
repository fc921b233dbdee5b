from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch

from benchkit import Data, Graph, InputError
from benchkit._util.digest import digest
from benchkit.io import GraphFile

from ..helpers import assert_close, dense, edges_by_id, load, random_graph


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


EDGES = pd.DataFrame({"from": [10, 2, 0, 2], "to": [2, 0, 1, 0], "weight": [3, 0.1, 1, 0.2]})
NODES = pd.DataFrame({"id": [2, 10, 0, 1], "team": ["b", "a", None, "b"], "age": [20, 100, 5, 10]})


def under_text_ids(data):
    return replace(data, graph=replace(data.graph, ids=list(map(str, data.graph.ids))))


@pytest.mark.parametrize(
    "nodes",
    [
        NODES,
        NODES[::-1],
        NODES.set_index("id"),
        NODES.set_index("id").rename_axis(None),
        NODES.rename(columns={"id": "person"}).astype({"team": "category"}),
    ],
)
def test_frames_give_the_data_that_their_files_give(nodes):
    EDGES.to_csv("e.csv", index=False), NODES.to_csv("n.csv", index=False)
    data = Data.from_pandas(EDGES[::-1], nodes, label="team")
    assert (data.graph.ids, data.labels.tolist()) == ((0, 1, 2, 10), [-1, 1, 1, 0])
    assert data.graph.features.ravel().tolist() == [5, 10, 20, 100]
    from_files = GraphFile("e.csv", "n.csv", "n.csv", label_column="team").load()
    assert digest(under_text_ids(data)) == digest(from_files)


def test_features_of_a_frame_can_be_chosen():
    nodes = NODES.assign(size=[1, 2, 3, 4])
    assert Data.from_pandas(EDGES, nodes, "team", features=[]).graph.features is None
    chosen = Data.from_pandas(EDGES, nodes, features=["size"])
    assert (chosen.graph.features.ravel().tolist(), chosen.labels) == ([3, 4, 1, 2], None)


def test_frames_without_names_and_frames_of_other_shapes():
    bare = Data.from_pandas(pd.DataFrame([(0, 1, 0.5), (1, 2, 2.0)]))
    assert edges_by_id(bare.graph) == {(0, 1): 0.5, (1, 2): 2}
    matrix = nx.to_pandas_adjacency(nx.path_graph("cab"))
    assert edges_by_id(Data.from_pandas(matrix).graph) == {("a", "b"): 1, ("a", "c"): 1}
    ratings = pd.DataFrame({"user": [1, 1, 2], "item": [1, 2, 2]})
    assert Data.from_pandas(ratings).graph.ids == ("user:1", "user:2", "item:1", "item:2")


def test_networkx_gives_the_data_that_its_file_gives():
    theirs = nx.relabel_nodes(nx.karate_club_graph(), lambda node: 33 - node)
    nx.write_graphml(theirs, "g.graphml")
    data = Data.from_networkx(theirs, label="club")
    assert (data.graph.ids, data.labels[[0, 33]].tolist()) == (tuple(range(34)), [1, 0])
    assert digest(under_text_ids(data)) == digest(GraphFile("g.graphml").load())


def pyg_path(**attributes):
    from torch_geometric.data import Data as PyGData

    tensors = {name: torch.tensor(values) for name, values in attributes.items()}
    return PyGData(edge_index=torch.tensor([[0, 1], [1, 2]]), num_nodes=3, **tensors)


@pytest.mark.parametrize("given", [{"weight": [2.0, 3.0]}, {"edge_attr": [[2.0], [3.0]]}])
def test_pygs_other_names_for_weights(given):
    assert edges_by_id(Graph.from_pyg(pyg_path(**given))) == {(0, 1): 2, (1, 2): 3}


def test_pygs_labels_and_masks():
    masks = dict(zip(["train_mask", "val_mask", "test_mask"], np.eye(3) > 0, strict=True))
    data = Data.from_pyg(pyg_path(y=[[1.0], [np.nan], [0.0]], **masks))
    assert (data.labels.tolist(), data.splits["given"][0].test.tolist()) == ([1, -1, 0], [2])
    with pytest.warns(UserWarning, match="y is neither"):
        assert Data.from_pyg(pyg_path(y=[0.5, 1, 2])).labels is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Data.from_pandas([(0, 1)]), "must be a pandas DataFrame, not list"),
        (lambda: Data.from_pandas(EDGES, NODES, label="tema"), "Did you mean 'team'"),
        (lambda: Data.from_pandas(EDGES, label="team"), "nodes, which is not given"),
        (lambda: Data.from_pandas(EDGES, source="to"), "Did you mean 'source_column'"),
        (lambda: Data.from_pandas(EDGES, weights=3), "weights: Input should be"),
        (
            lambda: Data.from_pandas(EDGES, NODES, "age", features=["age"]),
            "is what is to be predicted",
        ),
        (lambda: Data.from_pandas(EDGES, NODES.assign(id=list("wxyz")), "team"), "id_column="),
        (lambda: Data.from_pandas(EDGES, NODES, NODES.team), "label: Input should be"),
        (lambda: Data.from_pandas(EDGES, NODES[["age"]].assign(rank=[2, 0, 1, 10])), "'index'"),
        (lambda: Data.from_networkx(EDGES), "expected a NetworkX graph"),
        (lambda: Data.from_networkx(nx.karate_club_graph(), "clubs"), "Did you mean 'club'"),
        (lambda: Data.from_networkx(nx.path_graph(3), weight="w"), "no edge has"),
        (lambda: Data.from_pyg(nx.path_graph(3)), "with an edge_index"),
        (lambda: Data(nx.path_graph(3)), "Data.from_networkx"),
        (lambda: Graph("edges.csv"), "must be a matrix, not str"),
    ],
)
def test_wrong_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
