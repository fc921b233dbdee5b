import pickle
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchkit import Data, Graph, InputError, Split
from benchkit._util.digest import digest


def weights_of(edges, **options):
    return Graph.from_edges(edges, 3, **options).adjacency.todok().items()


def test_repeats_and_loops_leave_two_edges_of_weight_one():
    found = weights_of([(0, 1), (0, 1), (1, 0), (1, 2), (2, 2)])
    assert dict(found) == {(0, 1): 1, (1, 0): 1, (1, 2): 1, (2, 1): 1}


def test_repeats_add_their_weights_and_the_two_directions_are_averaged():
    edges, weights = [(0, 1), (0, 1), (1, 0)], [1, 2, 5]
    assert dict(weights_of(edges, weights=weights)) == {(0, 1): 4, (1, 0): 4}
    assert dict(weights_of(edges, weights=weights, directed=True)) == {(0, 1): 3, (1, 0): 5}


def test_weight_zero_is_no_edge():
    found = weights_of([(0, 1), (1, 2), (0, 2), (2, 0)], weights=[0, 1, 1, -1])
    assert dict(found) == {(1, 2): 1, (2, 1): 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [np.nan]}, "edge weights must be finite"),
        ({"features": np.full((3, 1), np.inf)}, "features must be finite"),
        ({"features": np.ones((2, 4))}, r"\(2, 4\), but there are 3 nodes"),
    ],
)
def test_bad_values_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        weights_of([(0, 1)], **options)


def test_stays_read_only_in_a_worker():
    graph = pickle.loads(pickle.dumps(Graph.from_edges([(0, 1)], 2, features=np.ones((2, 1)))))
    for array in (graph.adjacency.data, graph.adjacency.indices, graph.features):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_the_largest_component_keeps_features_labels_and_splits_in_line():
    graph = Graph.from_edges([(0, 2), (1, 3), (3, 4)], 5, features=np.arange(5)[:, None])
    split = Split(np.array([0, 4]), np.array([1]), np.array([2, 3]))
    data = Data(graph, np.arange(5), {"given": [split]}).largest_component()
    assert data.labels.tolist() == data.graph.features.ravel().tolist() == [1, 3, 4]
    (split,) = data.splits["given"]
    assert [data.labels[p].tolist() for p in (split.train, split.test)] == [[4], [3]]


@pytest.mark.parametrize(
    "edges",
    [[[0, 1, 2, 0], [1, 2, 0, 2]], [(0, 1, 2), (1, 2, 1)], [(0, 1.5)], [(0, 3)], [("a", "b")]],
)
def test_what_is_not_pairs_of_nodes_invents_no_edges(edges):
    with pytest.raises(InputError, match="edges must"):
        Graph.from_edges(edges, 3)


def test_pandas_objects_are_joined_by_their_index():
    frame = pd.DataFrame({"x": [3, 1, 2]}, ["c", "a", "b"])
    graph = Graph.from_edges([(0, 1)], 3, ids=["a", "b", "c"], features=frame)
    assert graph.features.ravel().tolist() == Data(graph, frame.x).labels.tolist() == [1, 2, 3]
    assert Data(graph, frame.x[:2]).labels.tolist() == [1, -1, 3]
    with pytest.raises(InputError, match="lacks the node 'a'"):
        Data(graph, pd.Series([3, 1, 2]))
    with pytest.raises(InputError, match="lacks the node 3"):
        Data(Graph.from_edges([(0, 1)], 3, ids=[1, 2, 3]), pd.Series([3, 1, 2]))


def test_a_column_of_numbers_is_not_taken_for_flags():
    with pytest.raises(InputError, match="must be flags"):
        Data(Graph.from_edges([(0, 1)], 3), [[0.5], [2.0], [0.0]])


def test_sides_stay_with_their_nodes():
    graph = Graph.from_edges([(1, 2), (2, 3)], 4, sides=[1, 0, 1, 0])
    copies = [pickle.loads(pickle.dumps(graph)), replace(graph, directed=True)]
    copies += [Graph.from_networkx(graph.to_networkx()), Graph.from_pyg(graph.to_pyg())]
    assert [copy.sides.tolist() for copy in copies] == [[1, 0, 1, 0]] * 4
    assert Data(graph).largest_component().graph.sides.tolist() == [0, 1, 0]


def test_a_checked_adjacency_is_shared_and_not_checked_again(monkeypatch):
    graph = Graph.from_edges([(0, 1), (1, 2)], 3, directed=True)
    assert Graph(graph.adjacency).adjacency.nnz == 4, "it was not yet symmetric"
    changed = Graph(graph.adjacency, directed=True).adjacency
    changed.data = np.array([np.nan, 1])
    with pytest.raises(InputError, match="finite"):
        Graph(changed, directed=True)

    monkeypatch.setattr("benchkit._adjacency._simple", None)
    for known in (graph, pickle.loads(pickle.dumps(graph))):
        other = replace(known, features=np.eye(3))
        assert other.adjacency.data is known.adjacency.data
        assert not other.adjacency.data.flags.writeable


PAIRS = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=30)


@given(PAIRS, PAIRS, st.booleans())
def test_edges_are_built_and_removed_as_in_a_dense_matrix(edges, gone, directed):
    dense = np.zeros((8, 8))
    for a, b in edges:
        dense[a, b] = a != b
    dense = dense if directed else np.maximum(dense, dense.T)
    with mock.patch("benchkit._adjacency._ENTRIES_AT_ONCE", 3):
        assert digest(Graph.from_edges(edges, 8, directed=directed)) == digest(
            Graph(dense, directed=directed)
        )
    dense *= np.add.outer(range(8), range(8))
    graph = Graph(dense, directed=directed)
    for a, b in gone:
        dense[a, b] = dense[b, a] = 0
    assert digest(graph.without_edges(gone)) == digest(Graph(dense, directed=directed))


def test_features_are_shared_only_where_nothing_can_change_them():
    own = np.ones((2, 2), np.float32)
    view = own[:]
    view.flags.writeable = False
    graphs = [Graph.from_edges([(0, 1)], 2, features=each) for each in (own, view)]
    own[:] = 0
    assert all(graph.features.all() for graph in graphs)
    assert replace(graphs[0], directed=True).features is graphs[0].features
