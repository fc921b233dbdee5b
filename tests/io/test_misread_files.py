"""Kinds of public file that were once misread or badly refused. Most hold a ring of 24 and 36."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from benchkit import InputError
from benchkit.io import GraphFile

from ..helpers import command, remarks
from .test_reported_files import CASES, PLAIN, RING, facts


@pytest.fixture(autouse=True)
def cases(tmp_path):
    if not (CASES / "reading").is_dir():
        pytest.skip("needs the reported files, in a folder shared/cases beside the checkout")
    shutil.copytree(CASES / "reading", tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    tmp_path.chmod(0o700)


ONE_SPLIT = {"splits": 1, "classes": 3}
READ = {
    "ring.csv --labels flags-class_map.json": {"classes": 5, "multi_label": True},
    "ring.csv --labels onehot-cell.csv": {"classes": 3, "multi_label": False},
    "kgx_edges.tsv --format triples": PLAIN,
    "kgx_edges.tsv": PLAIN,
    "ring.csv --labels teams.csv --splits split_0.npz": ONE_SPLIT,
    "ring.csv --labels teams.csv --splits splits.json": ONE_SPLIT,
    "college.mat --label-column local_info:1": {"classes": 2},
    "college.mat --labels college.mat --label-column local_info:1": {"classes": 2},
    "college.mat --features college.mat --feature-columns local_info": {"features": 3},
    "college.mat --feature-columns local_info:2,local_info:3": {"features": 2},
    "node_feat.mat --features node_feat.mat": {"features": 4},
    "node_feat.mat": {"features": 4},
    "node_feat.npz --features node_feat.npz": {"features": 4},
    "ring.csv --features w2v-feat.txt": {"features": 4},
    "ring.csv --features cleora.out.txt": {"features": 4},
    "ogb-edge.csv --labels ogb-node-label-blank.csv": {"classes": 3, "unlabelled": 6},
    "list-attribute.gexf": {"nodes": 3, "edges": 2},
    "apoc.json": PLAIN,
    "apoc-fields.json": PLAIN,
    "nx-adjacency.json": PLAIN,
    "nx1-from1.json": PLAIN,
    "ogbg": {"nodes": 18, "edges": 18, "features": 3, "components": 3},
    "cleora-in.tsv --format adjlist": {"nodes": 24, "edges": 24},
}


@pytest.mark.parametrize("arguments", READ)
def test_read_rightly(arguments):
    found = facts(arguments)
    assert {name: found[name] for name in READ[arguments]} == READ[arguments]


ENDS = "--source-column '{}' --target-column '{}'".format
GENES = ENDS("Gene Interactor A", "Gene Interactor B")
STOPS = {
    "source-database.tab2.txt --weights ignored": ("same in every row", GENES, RING),
    "source-database.tab2.txt": ("which columns", f"{GENES} --weights ignored", RING),
    f"source-database.tab2.txt {GENES}": ("'Score' is '-'", "--weights ignored", RING),
    "biogrid.tab3.txt --weights ignored": (
        "different in every row",
        ENDS("Entrez Gene Interactor A", "Entrez Gene Interactor B"),
        RING,
    ),
    "hash-header-word.tsv": ("which columns", ENDS("Symbol", "Compound Name"), RING),
    "hash-header.tsv": ("different in every row", ENDS("Symbol", "Compound Name"), RING),
    "start-end.csv": ("hold times", ENDS("person1", "person2"), RING),
    "pairs-with-label.csv": ("which rows are edges", "--weight-column label", RING),
    "r-sci.csv": ("1e+05 and 100000", "--accept spellings", {"nodes": 25}),
    "excel-sci.csv": ("rounded", "--accept rounded-ids", {"nodes": 8}),
    "nan-target.csv": ("'NaN' is a node", "--accept missing-ids", {"nodes": 25}),
    "ogbg/edge.csv": ("3 graphs", "--accept graphs", {"nodes": 7}),
    "ogbg/edge.csv --features ogbg/node-feat.csv --accept graphs": ("18 rows without ids", "", {}),
    "cleora-in.tsv": ("a list of nodes", "--format adjlist", {"nodes": 24, "edges": 24}),
    "dynamic-weight.gexf": ("one for each period", "--weights ignored", {"nodes": 3, "edges": 2}),
    "gephi-intervals.csv": ("'Weight' is", "--weights ignored", {"nodes": 3, "edges": 2}),
    "college.mat --label-column local_info": ("NAME:COLUMN", "", {}),
    "college.mat --labels college.mat": ("NAME:COLUMN", "", {}),
    "node-weights.graph --format adjlist": ("METIS", "", {}),
    "node-weights.graph": ("METIS", "", {}),
    "ring.graph": ("METIS", "", {}),
    "path.graph": ("METIS", "", {}),
    "blank-name-matrix.csv": ("row of a matrix needs a name", "", {}),
    "py": ("is a folder", "", {}),
    "train2id.txt": ("number of a relation", "--weights ignored", PLAIN),
    "ratings-no-header.txt": ("two kinds of node", "--bipartite", {"nodes": 16, "edges": 30}),
    "baskets.txt --format adjlist": (
        "two kinds of node",
        "--bipartite",
        {"nodes": 21, "edges": 30},
    ),
}


@pytest.mark.parametrize("arguments", STOPS)
def test_a_stop_names_the_cause_and_its_advice_works(arguments):
    cause, advice, wanted = STOPS[arguments]
    said = command(f"inspect {arguments}", 2)
    assert cause in said and all(word in said for word in shlex.split(advice)[:1])
    found = facts(f"{arguments} {advice}") if advice else {}
    assert {name: found[name] for name in wanted} == wanted


@pytest.mark.parametrize("name", ["ten-years", "years12"])
def test_edges_of_one_year_stay_together(name):
    assert "edges to x.csv" in command(f"export {name}.csv --time-column year --out x.csv")


def test_the_parts_of_a_split_are_the_same_from_masks_and_from_lists():

    found = [GraphFile("ring.csv", splits=x).load().splits for x in ("split_0.npz", "splits.json")]
    for (split,) in (each["given"] for each in found):
        assert [len(part) for part in vars(split).values()] == [12, 6, 6]
    assert found[1]["given"][0].validation.tolist() == [2, 6, 10, 14, 18, 22]


def test_cleoras_vectors_are_read_without_their_counts():
    remarks("embed ring.csv --features cleora.out.txt --method features --out v.txt")
    assert re.match(r"24 4\n0 0.346 0.822", Path("v.txt").read_text())


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("onehot_lists", "(24,) False (24,)"),
        ("float_ids_series", "wrong labels: 0"),
        ("plus_minus_labels", "unknown labels: 0"),
        ("dgl_weights", "[ 1.  2.  3."),
        ("temporal_data", "24/36"),
        ("bfloat16", "24/36"),
        ("adj_t", "24/36"),
    ],
)
def test_graphs_in_memory(name, printed, capsys):
    if "dgl" in name:
        pytest.importorskip("dgl")
    runpy.run_path(f"py/{name}.py")
    assert capsys.readouterr().out.startswith(printed)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("huge_float_ids", "rounded"),
        ("nan_node", "'nan' is a node"),
        ("edge_attr_codes", "weight=None"),
    ],
)
def test_graphs_in_memory_get_the_same_stops(name, cause):
    with pytest.raises(InputError, match=cause):
        runpy.run_path(f"py/{name}.py")


def test_a_line_break_in_a_quoted_text_still_parts_its_words(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    words = zip("abcd", ["apple", "apple", "pear", "pear"], strict=True)
    rows = "".join(
        f'{node},"this is one fine red\n{word} from stall {node}"\n' for node, word in words
    )
    (tmp_path / "nodes.csv").write_text("id,about\n" + rows)
    file = GraphFile(
        tmp_path / "edges.csv", features=tmp_path / "nodes.csv", feature_columns=("about",)
    )
    assert "red apple" in " ".join(file.load().graph.texts.rows[0].split())
