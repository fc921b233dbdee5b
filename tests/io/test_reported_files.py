"""Small inputs of each kind that public bug reports show being misread. Most hold `ring.csv`."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from benchkit import InputError
from benchkit.io import GraphFile

from ..helpers import command, dense, edges_by_id, saved

CASES = Path(__file__).parents[3] / "shared" / "cases"
RING = {"nodes": 24, "edges": 36}
PLAIN = RING | {"weighted": False}
TWO_MODE = {"nodes": 14, "edges": 30, "sides": [6, 8]}
SEVERAL_LABELS = {"classes": 3, "multi_label": True, "unlabelled": 0}


@pytest.fixture
def cases(tmp_path):
    if not CASES.is_dir():
        pytest.skip("needs the reported files, in a folder shared/cases beside the checkout")
    for file in filter(Path.is_file, CASES.iterdir()):
        shutil.copyfile(file, tmp_path / file.name)


def facts(arguments):
    return json.loads(command(f"inspect {arguments} --json"))


READ = {
    "01-interactions.sif": PLAIN,
    "01-triples.txt": PLAIN,
    "01-triples-header.tsv": PLAIN | {"columns_left": ["predicate"]},
    "out.02-two-mode": TWO_MODE,
    "02-ratings.csv": TWO_MODE | {"weighted": True},
    "02-ratings.dat --bipartite": TWO_MODE | {"weighted": True},
    "03-matrix-bare.csv": RING | {"weighted": True},
    "03-matrix-named.csv": PLAIN,
    "03-matrix-r.csv": PLAIN,
    "03-matrix-semicolon.csv": {"nodes": 4, "edges": 4},
    "04-hash-header.tsv": PLAIN,
    "04-hash-header.tsv --weight-column combined_score": RING | {"weighted": True},
    "05-arcs-and-edges.net --directed": {"directed_edges": 5, "directed": True},
    "05-empty-arcs.net --directed": {"directed_edges": 6},
    "05-two-relations.net": {"nodes": 4, "edges": 3},
    "05-partition.paj": {"nodes": 4, "edges": 3, "classes": 2},
    "05-two-matrices.paj": {"nodes": 3, "edges": 2},
    "05-apostrophe.net": {"nodes": 3, "edges": 2},
    "07-regular.adjlist": {"nodes": 24, "edges": 72, "weighted": False},
    "07-ragged.adjlist": {"nodes": 5, "edges": 6},
    "07-small.adjlist": {"nodes": 6, "edges": 9},
    "ring.csv --labels 08-labels-joined.csv": SEVERAL_LABELS,
    "ring.csv --labels 08-labels-in-a-row.txt": SEVERAL_LABELS,
    "ring.csv --labels 08-labels-mostly-two.txt": SEVERAL_LABELS,
    "ring.csv --features 09-node-feat.csv": {"features": 3},
    "10-edge_index.npy": PLAIN,
    "10-edges.npy": PLAIN,
    "11-no-banner.mtx": PLAIN,
    "12-count-line.txt": PLAIN | {"lines_skipped": 1},
    "13-igraph.graphml --labels 13-people.csv": {"classes": 2, "unlabelled": 0},
    "13-igraph.graphml --labels 13-people.csv --id-column name": {"classes": 2, "unlabelled": 0},
    "13-igraph.graphml --labels 13-people.csv --id-column person": {"classes": 2, "unlabelled": 0},
    "13-igraph.graphml --labels 13-people-name.csv --id-column name": {"classes": 2},
    "14-key-without-name.graphml": RING | {"classes": 2},
    "14-undeclared-key.graphml": RING,
    "15-typed-weight.csv": RING | {"weighted": True},
    "15-apoc.csv": PLAIN | {"lines_skipped": 24},
    "16-hash-source.csv": {"nodes": 48, "edges": 36},
    "16-hash-ids.txt": PLAIN,
    "17-tuple-nodes.edgelist": {"nodes": 20, "edges": 31},
    "19-gephi.gexf": {"nodes": 5, "edges": 5, "classes": 0},
    "19-node-link.json": {"nodes": 5, "edges": 5},
    "20-star.csv": {"nodes": 122, "edges": 135},
}


@pytest.mark.parametrize("arguments", READ)
def test_read_rightly(arguments, cases):
    found = facts(arguments)
    assert {name: found[name] for name in READ[arguments]} == READ[arguments]


@pytest.mark.parametrize(
    "name", ["01-interactions.sif", "07-regular.adjlist", "07-ragged.adjlist", "07-small.adjlist"]
)
def test_under_another_suffix_it_is_read_alike_or_names_the_option(name, cases):
    wanted, copy = edges_by_id(GraphFile(name).load().graph), Path(name).rename("g.txt")
    try:
        data = GraphFile(copy).load()
    except InputError as error:
        data = GraphFile(copy, format=re.search(r"--format (\w+)", str(error))[1]).load()
    assert edges_by_id(data.graph) == wanted


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("02-ratings.dat", "give --bipartite"),
        ("17-spaces-in-names.edgelist", "edgelist:1: 4 fields for two nodes"),
    ],
)
def test_stops_with_the_cause(name, message, cases):
    assert message in command(f"inspect {name}", status=2)


def test_exponents_in_gml(cases):
    assert list(edges_by_id(GraphFile("06-exponent.gml").load().graph).values()) == [1e-5, 0.5, 3e6]


def test_features_by_position_and_as_lists_of_ids(cases):
    by_position = GraphFile("ring.csv", features="09-node-feat.csv").load().graph.features
    assert by_position == pytest.approx(pd.read_csv("09-node-feat.csv", header=None).to_numpy())
    listed = pd.read_csv("09-index-lists.txt", sep="\t").feature.str.split(",")
    ids = sorted({int(item) for row in listed for item in row})
    flags = GraphFile("ring.csv", features="09-index-lists.txt").load().graph.features
    assert dense(flags).tolist() == [[str(i) in row for i in ids] for row in listed]


def test_a_workbook_gives_its_table(cases):
    pd.read_csv("15-typed-weight.csv").to_excel("g.xlsx", index=False, startrow=2, startcol=1)
    assert edges_by_id(GraphFile("g.xlsx").load().graph) == edges_by_id(
        GraphFile("15-typed-weight.csv").load().graph
    )


def features_of(column):
    rows = "\n".join(f"{node};{value};1" for node, value in enumerate(column))
    file = GraphFile(saved("g.txt", "0 1\n1 2\n2 3"), features=saved("f.csv", f"id;x;y\n{rows}"))
    return file.load().graph.features[:, 0].tolist()


def test_a_feature_with_spaced_thousands_is_a_number():
    assert features_of(["1 000,5", "2 000,5", "12 000", "7"]) == [1000.5, 2000.5, 12000, 7]


@pytest.mark.parametrize("gap", ["", "NA", "?"])
def test_an_empty_cell_is_a_missing_value(gap):
    assert features_of([1, gap, 2, 9]) == [1, 2, 2, 9]
    assert "1 missing values" in facts("g.txt --features f.csv")["warnings"][0]


@pytest.mark.parametrize(
    "times",
    [
        ("11 Jan 2024", "1 Feb 2024"),
        ("Jan 11, 2024", "February 1, 2024"),
        ("11.01.2024", "1.2.2024"),
        ("25/01/2024", "15/02/2024"),
        ("01/25/2024 9:30 AM", "02/15/2024 9:30 AM"),
        ("2024/01/11", "2024/02/01"),
    ],
)
def test_times_as_people_write_them(times):
    file = GraphFile(saved("g.csv", "0;1;{}\n1;2;{}".format(*times)), time_column="3")
    assert file.load().edges.times.tolist() == [0, 21 * 86400]


def test_a_day_that_could_be_a_month_is_refused():
    with pytest.raises(InputError, match=r"g.csv:1: .* either way round"):
        GraphFile(saved("g.csv", "0;1;11/01/2024\n1;2;01/02/2024"), time_column="3").load()
