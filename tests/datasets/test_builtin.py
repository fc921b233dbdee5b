import numpy as np
import pytest

from ..helpers import load
from ..revisions.cases import folder_of

COUNTS = {  # nodes, edges, features, classes
    "cora": (2708, 5278, 1433, 7),
    "citeseer": (3327, 4552, 3703, 6),
    "pubmed": (19717, 44324, 500, 3),
    "wiki": (4777, 92295, 0, 40),
    "amazon-photo": (7650, 119081, 745, 8),
    "amazon-computers": (13752, 245861, 767, 10),
    "coauthor-cs": (18333, 81894, 6805, 15),
    "coauthor-physics": (34493, 247962, 8415, 5),
    "ppi": (3890, 37845, 0, 50),
    "blogcatalog": (10312, 333983, 0, 39),
    "tolokers": (11758, 519000, 10, 2),
    "actor": (7600, 26659, 932, 5),
    "minesweeper": (10000, 39402, 7, 2),
    "squirrel-filtered": (2223, 46998, 2089, 5),
    "chameleon-filtered": (890, 8854, 2325, 5),
    "airports": (1190, 13599, 0, 4),
    "facebook": (22470, 170823, 4714, 4),
    "dblp": (51264, 127968, 0, 60),
}


def load_if_here(name, data_folder):
    if not (data_folder / folder_of(name)).is_dir():
        pytest.skip(f"needs the folder {folder_of(name)} under BENCHKIT_DATA")
    return load(name)


def share_inside(data):
    sources, targets = data.graph.adjacency.nonzero()
    return (data.labels[sources] == data.labels[targets]).mean()


@pytest.mark.parametrize("name", COUNTS)
def test_counts(name, real_data):
    data = load_if_here(name, real_data)
    graph, labels = data.graph, data.labels
    features = 0 if graph.features is None else graph.features.shape[1]
    classes = labels.shape[1] if labels.ndim == 2 else labels.max() + 1
    assert (graph.num_nodes, graph.adjacency.nnz / 2, features, classes) == COUNTS[name]
    assert (graph.adjacency.data == 1).all() == (name != "wiki")


def test_planetoid_rows_line_up(real_data):
    cora, citeseer = load("cora"), load("citeseer")
    (split,) = cora.splits["planetoid"]
    assert list(map(len, (split.train, split.validation, split.test))) == [140, 500, 1000]
    assert share_inside(cora) == pytest.approx(0.81, abs=0.005)
    assert cora.largest_component().graph.num_nodes == 2485
    assert (citeseer.labels < 0).sum() == 15
    assert citeseer.graph.features[citeseer.labels < 0].nnz == 0


@pytest.mark.parametrize(
    "name", ["actor", "minesweeper", "squirrel-filtered", "chameleon-filtered"]
)
def test_ten_different_splits_each_divide_the_nodes(name, real_data):
    data = load_if_here(name, real_data)
    splits = data.splits["given"]
    assert len({split.test.tobytes() for split in splits}) == len(splits) == 10
    for split in splits:
        nodes = np.r_[split.train, split.validation, split.test]
        assert sorted(nodes) == list(range(data.graph.num_nodes))
        assert 0.4 < len(split.train) / len(nodes) < 0.55


def test_the_busiest_airports_have_the_most_routes(real_data):
    data = load_if_here("airports", real_data)
    degrees = data.graph.adjacency.sum(axis=1)
    assert (np.diff([degrees[data.labels == level].mean() for level in range(4)]) < 0).all()
    assert data.labels[data.graph.ids.index(10243)] == 2


def test_wordnet_has_its_texts_and_no_hint_of_the_class_in_ids_or_order(real_data):
    data = load_if_here("wordnet", real_data)
    graph, isolated = data.graph, (np.diff(data.graph.adjacency.indptr) == 0).sum()
    counts = graph.num_nodes, graph.adjacency.nnz / 2, isolated, data.labels.max() + 1
    assert counts == (107_519, 117_274, 7796, 45)
    assert share_inside(data) == pytest.approx(0.88, abs=0.005)
    node = data.extras["synsets"].tolist().index("00001930-n")
    assert graph.texts.rows[node] == "physical entity: an entity that has physical existence"
    assert graph.ids is None
    assert (np.diff(data.labels) == 0).mean() < 0.1


def test_sbm_by_p():
    data = load("sbm", communities=5, size=200, p=0.3)
    members = np.eye(5)[data.labels]
    density = members.T @ data.graph.adjacency @ members / 200**2
    assert density == pytest.approx(np.where(np.eye(5), 0.3, 0.7 / 4), abs=0.01)
    assert data.extras["block_probabilities"] == pytest.approx(density, abs=0.01)
    assert (np.diff(data.labels) < 0).any(), "the order of the nodes must not give their labels"


def test_sbm_by_degree_is_drawn_sparsely():
    data = load("sbm", communities=20, size=10_000, degree=6, mixing=0.2, features=3)
    assert data.graph.adjacency.nnz / 200_000 == pytest.approx(6, abs=0.03)
    assert share_inside(data) == pytest.approx(0.8, abs=0.005)
    assert data.graph.features.shape == (200_000, 3)


def test_digits():
    data = load("digits", neighbors=5, directed=True)
    assert data.graph.adjacency.sum(axis=1).tolist() == [5] * 1797
    assert share_inside(data) > 0.95
