import json
from pathlib import Path

import numpy as np
import pytest

from benchkit import InputError
from benchkit.io import GraphFile

from ..helpers import command, dense, edges_by_id, saved

LONG = "\n".join(f"{i} {i + 1}" for i in range(59))


def read(edges="0 1\n1 2\n2 3", **given):
    """A value with a line break or a brace is the content of a file."""
    for name, value in given.items():
        if isinstance(value, str) and ("\n" in value or value[0] in "[{"):
            given[name] = saved(name + (".json" if value[0] in "[{" else ".csv"), value)
    return GraphFile(saved("g.txt", edges), **given).load()


def table(header, row):
    return header + "\n" + "\n".join(map(row, range(60)))


@pytest.mark.parametrize(
    "labels",
    [
        "3 b\n0 a\n1 b\n",
        "Departments\n\nNode;Dept\n3;sales\n0;HR\n1;Sales\n2;\n",
        "class,note,node\n7,x,3\n2,y,0\n7.0,z,1\nNA,w,2",
        ",id,label\n0,3,1\n1,0,0\n2,1,1\n3,2,-1",
        "3.0,R\xa0D\n0.0,HR\n1.0,r d.\n",
        "label\nEU\nNA\nn/a\nNA\n",
        '{"3": "b", "0": "a", "1": "b", "2": null}',
        '[{"id": 3, "y": "b"}, {"id": 0, "y": "a"}, {"id": 1, "y": "b"}]',
    ],
)
def test_labels_are_joined_by_id(labels):
    assert read(labels=labels).labels.tolist() == [0, 1, -1, 1]


@pytest.mark.parametrize("name", ["node_id", "Node ID", "NODE-ID"])
def test_a_header_under_a_title_is_known_however_its_id_is_spelt(name):
    saved("g.txt", "a b\nb c"), saved("l.csv", f"Staff,Leeds\n{name},Dept\nc,x\na,y\nb,x\n")
    facts = json.loads(command("inspect g.txt --labels l.csv --json"))
    assert (facts["unlabelled"], facts["unmatched_ids"]) == (0, [])


@pytest.mark.parametrize("labels", ["0 a\n0 b\n2 b\n", '{"0": ["a", "b"], "2": ["b"], "3": []}'])
def test_several_labels(labels):
    assert read(labels=labels).labels.tolist() == [[1, 1], [0, 0], [0, 1], [0, 0]]


def test_what_matched_nothing_is_reported():
    saved("g.txt", "a b\nb c\nc d"), saved("l.txt", "id label\nA x\nb x\nc y\nzed y")
    facts = json.loads(command("inspect g.txt --labels l.txt --json"))
    assert (facts["unlabelled"], facts["unmatched_ids"], facts["homophily"]) == (1, ["zed"], 0.5)
    assert "1 ids match no node" in command("inspect g.txt --labels l.txt")


@pytest.mark.parametrize(
    "features",
    [
        "3 0 1 5\n0 1 0 0\n1 0 2 0\n",
        "id,a,name,b,c\n3,0,x,1,5\n0,1,y,0,0\n1,0,z,2,0",
        "id,0,1,2\n3,0,1,5\n0,1,0,0\n1,0,2,0",
        "node_id\tfeature\n3\t0,1,5\n0\t1,0,0\n1\t0,2,0",
        '{"3": [0, 1, 5], "0": [1, 0, 0], "1": [0, 2, 0]}',
        "[[1, 0, 0], [0, 2, 0], [0, 0, 0], [0, 1, 5]]",
        Path("f.npy"),
    ],
)
def test_features_are_joined_by_id(features):
    wanted = [[1, 0, 0], [0, 2, 0], [0, 0, 0], [0, 1, 5]]
    np.save("f.npy", wanted)
    assert dense(read(features=features, encode=False).graph.features).tolist() == wanted


def test_lists_of_feature_ids():
    features = read(features='{"0": [1000000000000], "2": [5, 1000000000000]}').graph.features
    assert features.toarray().tolist() == [[0, 1], [0, 0], [1, 1], [0, 0]]


@pytest.mark.parametrize("name", ["label", "anything"])
def test_labels_never_become_features(name):
    features = table(f"id,size,{name},age", lambda i: f"{i},{i * i},{i % 3},{i % 6}")
    data = read(LONG, labels=table("id,dept", lambda i: f"{i},d{i % 3}"), features=features)
    assert data.graph.features.shape == (60, 2)


@pytest.mark.parametrize(("nodes", "columns"), [(16, 1), (4, 2)])
def test_a_copy_of_the_labels_is_barred_in_a_small_table_unless_it_may_be_chance(nodes, columns):
    edges = "\n".join(f"{i} {i + 1}" for i in range(nodes - 1))
    labels = "id,dept\n" + "\n".join(f"{i},d{i % 2}" for i in range(nodes))
    features = "id,code,size\n" + "\n".join(f"{i},{i % 2},{i * i}" for i in range(nodes))
    data = read(edges, labels=labels, features=features, encode=False)
    assert data.graph.features.shape[1] == columns


def test_given_splits():
    parts = ["train", "Train", "valid", "test", ""]
    data = read(LONG, labels=table("id,split,dept", lambda i: f"{i},{parts[i % 5]},{i % 2}"))
    (split,) = data.splits["given"]
    assert [set(p % 5) for p in (split.train, split.validation, split.test)] == [{0, 1}, {2}, {3}]
    two_ways = table("id,a,b", lambda i: f"{i},{'test' if i < 10 else 'train'},{parts[i % 4]}")
    first, second = read(LONG, splits=two_ways).splits["given"]
    assert [len(first.train), len(first.validation), len(second.validation)] == [40, 10, 15]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"labels": table("id,label", lambda i: f"n{i},{i % 3}")},
            "id column, 'id', matches no node",
        ),
        ({"labels": table("id,who", lambda i: f"{i},name{i}")}, "'who' has 60 different values"),
        (
            {"labels": table("id,a,b", lambda i: f"{i},{i % 2},{i % 3}")},
            "could be 'a', 'b': give --label-column",
        ),
        (
            {"labels": table("a,b,c", lambda i: f"{i},{59 - i},{i % 3}")},
            "could be in 'a', 'b': give --id-column",
        ),
        (
            {"labels": table("id,a", lambda i: f"{i},{i % 2}"), "label_column": "aa"},
            "Did you mean 'a'",
        ),
        (
            {"features": table("id,x", lambda i: f"{i},{'many' if i == 7 else i}")},
            "features.csv:9: 'x' is 'many'",
        ),
        (
            {"features": table("id,x", lambda i: f"{i % 59},1")},
            "features.csv:61: this node already",
        ),
        ({"features": "[[1], [2]]"}, "its 2 rows have no ids"),
        ({"features": '{"0": [1],\n"1": [2}'}, "features.json:2: not valid JSON"),
        ({"features": '{"0": [NaN]}'}, "not a finite number"),
        ({"labels": '{"0": 1, "0": 2}'}, "'0' is given twice"),
        ({"labels": "[" * 100_000}, "nested too deeply"),
        ({"splits": table("id,split", lambda i: f"{i},tset")}, "splits.csv:2: 'split' is 'tset'"),
    ],
)
def test_faults_and_doubts_are_named(given, message):
    with pytest.raises(InputError) as caught:
        read(LONG, **given)
    assert message in str(caught.value)


def test_a_table_of_features_becomes_a_graph():
    text = "name,height,class\nann,1,x\nbo,2,x\ncy,10,y\ndi,12,y\ned,15,y"
    data = read(text, neighbors=1)
    assert edges_by_id(data.graph) == {("ann", "bo"): 1, ("cy", "di"): 1, ("di", "ed"): 1}
    assert (data.labels.tolist(), data.graph.features.shape) == ([0, 0, 1, 1, 1], (5, 1))
    weights = edges_by_id(read(text, neighbors=1, kernel=True).graph)
    assert list(weights.values()) == pytest.approx(np.exp([-1, -1, -9 / 6]), rel=1e-4)


SETS = [["a"], ["b", "a"], ["c"], ["a", "c", "b"], ["b"]]


@pytest.mark.parametrize(
    "row",
    [
        lambda i, labels: f"{i},{'|'.join(labels)}",
        lambda i, labels: f"{i} {';'.join(labels)}",
        lambda i, labels: f'{i},"{", ".join(labels)}"',
        lambda i, labels: f'{i},"{labels}"',
        lambda i, labels: ",".join([str(i), *labels]),
        lambda i, labels: "\t".join([str(i), *labels, "", ""][:4]),
    ],
)
def test_several_labels_in_a_row_or_a_cell(row):
    labels = read(LONG, labels=table("", lambda i: row(i, SETS[i % 5]))).labels
    assert labels.tolist() == [[name in labels for name in "abc"] for labels in SETS] * 12


@pytest.mark.parametrize("names", [["Paris, TX", "Austin, TX", "Paris"], ["Ops", "HR Ops", "HR"]])
def test_a_name_with_a_mark_in_it_is_one_class(names):
    labels = read(LONG, labels=table("id;y", lambda i: f"{i};{names[i % 3]}")).labels
    assert (labels.ndim, labels.max()) == (1, 2)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", lambda i: f"{i % 2},{i}"),
        ("", lambda i: f"{i % 2},0;{i},0"),
        ("0,1", lambda i: f"{i % 2}.0,{i}.0"),
    ],
)
def test_features_without_ids_go_by_position(header, row):
    features = dense(read(LONG, features=table(header, row), encode=False).graph.features)
    assert features.tolist() == [[i % 2, i] for i in range(60)]


def test_a_vector_cut_short_is_no_list_of_ids():
    features = table("id\tx", lambda i: f"{i}\t0,1,{i}" + ",1" * (i != 7))
    with pytest.raises(InputError, match=r"features\.csv:9: 3 values in 'x'; most rows have 4"):
        read(LONG, features=features)
