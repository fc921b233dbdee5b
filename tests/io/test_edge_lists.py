import gzip
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchkit import InputError
from benchkit._util.digest import digest
from benchkit.io import GraphFile, _bytes

from ..helpers import command, edges_by_id, saved

CLEAN = "source,target,weight\n1,2,0.5\n2,3,1500\n3,10,2\n"
EDGES = {("1", "2"): 0.5, ("2", "3"): 1500, ("3", "10"): 2}
BARE = CLEAN.partition("\n")[2]
FORMS = {
    "clean": CLEAN,
    "no-header": BARE,
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac": CLEAN.replace("\n", "\r"),
    "unicode-text": CLEAN.replace(",", "\t").encode("utf-16"),
    "ansi": ("Réseau\n" + CLEAN).encode("cp1252"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500,0"),
    "excel-hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "aligned": "  1    2   0.5\n  2    3\t1500\n  3   10     2 # last\n",
    "spaces-and-decimal-commas": "1 2 0,5\n2 3 1500,0\n3 10 2,0\n",
    "spaced-thousands": CLEAN.replace("1500", "1\xa0500"),
    "bars": CLEAN.replace(",", " | "),
    "thousands": CLEAN.replace("1500", '"1,500"'),
    "padded": ",,,,\nMy network,,,,\n,,,,\n"
    + "".join(f",{line},\n" for line in CLEAN.split())
    + ",,,,",
    "titled": "Mail network\nMade in 2024, by me\n\n" + CLEAN.upper(),
    "two-word-title": "Mail network\nu v w\n" + BARE.replace(",", " "),
    "comments": "# FromNodeId\tToNodeId\n% sym\n" + BARE.replace("\n", "\n# x, y\n\n"),
    "reordered": "Weight,To,From\n0.5,2,1\n1500,3,2\n2,10,3",
    "pandas-index": ",a,b,weight\n0,1,2,0.5\n1,2,3,1500\n2,3,10,2\n",
    "r": '"a" "b" "weight"\n"1" 1 2 0.5\n"2" 2 3 1500\n"3" 3 10 2\n',
    "gephi": 'Source,Target,Id,Label,Weight\n1,2,0,"a,\nb",0.5\n2,3,1,,1500\n3,10,2,,2\n',
    "networkx": "1 2 {'weight': 0.5}\n2 3 {'a': 1, 'weight': 1500}\n3 10 {'weight': 2}\n",
    "concatenated": CLEAN.replace("3,10", "source,target,weight\n3,10"),
}


def read(content, name="g.csv", **options):
    return GraphFile(saved(name, content), **options).load()


@pytest.mark.parametrize("form", FORMS)
def test_as_people_save_it(form):
    assert edges_by_id(read(FORMS[form]).graph) == EDGES


def test_compressed_and_parquet():
    assert edges_by_id(read(gzip.compress(CLEAN.encode()), "G.CSV.GZ").graph) == EDGES
    parquet = pd.read_csv(saved("g.csv", CLEAN)).to_parquet()
    assert edges_by_id(read(parquet, "g.parquet").graph) == EDGES


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("0 1\n7 8", ["0", "1", "7", "8"]),
        ("a b", ["a", "b"]),
        ("a b\nc d", ["a", "b", "c", "d"]),
        ("007 7", ["7", "007"]),
        ("NA 1\n1 null", ["1", "NA", "null"]),
        ("1 1000000000000", ["1", "1000000000000"]),
        ("node1 node2\nnode3 node4", ["node1", "node2", "node3", "node4"]),
        ("user_id,friend_id\nann,bo\nbo,cy", ["ann", "bo", "cy"]),
        ('New York,Zürich\nZürich,"Paris, TX"', ["New York", "Paris, TX", "Zürich"]),
        ("# tags\n#a,#b\n#b,#c", ["#a", "#b", "#c"]),
    ],
)
def test_ids_are_kept_as_written(text, ids):
    assert list(read(text).graph.ids) == ids


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.permutations(["2 0 .1", "0 1 1", "10 2 3", "2 0 .2", "2 0 .3"]),
    st.permutations(["0 a", "10 b", "2 b"]),
)
def test_the_order_of_lines_changes_nothing(edges, labels):
    def data(edges, labels):
        return read("\n".join(edges), labels=saved("l.txt", "\n".join(labels)))

    assert data(edges, labels).labels.tolist() == [0, -1, 1, 1]
    assert digest(data(edges, labels)) == digest(data(sorted(edges), sorted(labels)))


def test_lookalike_ids_stay_apart_with_a_warning():
    saved("g.csv", "Zoë,a\nzoe\u0308,A")
    facts = json.loads(command("inspect g.csv --json"))
    assert facts["nodes"] == 4
    assert "2 ids have a lookalike" in facts["warnings"][0]


def test_repeats_and_loops_are_counted():
    saved("g.txt", "0 1\n0 1\n1 0\n1 2\n2 2")
    facts = json.loads(command("inspect g.txt --json"))
    assert [facts[k] for k in ("nodes", "edges", "repeats", "loops", "weighted")] == [
        3,
        2,
        2,
        1,
        False,
    ]


@pytest.mark.parametrize(
    ("options", "edges"),
    [
        ({}, {("1", "2"): -3, ("2", "3"): 2}),
        ({"weights": "positive"}, {("2", "3"): 2}),
        ({"weights": "ignored"}, {("0", "1"): 1, ("1", "2"): 1, ("2", "3"): 1}),
        ({"directed": True}, {("1", "2"): -3, ("3", "2"): 2}),
        (
            {"directed": True, "source_column": "2", "target_column": "1", "weight_column": "4"},
            {("1", "0"): 7, ("2", "1"): 8, ("2", "3"): 9},
        ),
    ],
)
def test_weights_direction_and_named_columns(options, edges):
    graph = read("0 1 0.0 7\n1 2 -3 8\n3 2 2 9", **options).graph
    assert (edges_by_id(graph), graph.num_nodes) == (edges, 4)


def test_times_and_given_parts():
    text = "a,b,when,use\n1,2,2024-01-02,Train\n2,3,2024-01-01 12:00,val\n3,4,2024-01-01,test"
    edges = read(text, time_column="when", edge_split_column="use").edges
    assert (edges.times.tolist(), edges.parts.tolist()) == ([86400, 43200, 0], [0, 1, 2])


RING = "".join(f"p{chr(97 + i)},p{chr(98 + i)}\n" for i in range(24))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "g.csv:1: the file has no rows"),
        ("# c\n0 1 1\n\n1 2 nan", {}, "g.csv:4: column 3 is nan"),
        ("0 1 1\n1 2 heavy\n2 3 1", {}, "g.csv:2: column 3 is 'heavy'"),
        ("0,1\n1,2\n2", {}, "g.csv:3: column 2 is empty"),
        ("0 1\n1 2 3\n2 3", {}, "g.csv:2: 3 fields, where most rows have 2"),
        ('0,1\n"1,2\n2,3', {}, "g.csv:2: a quotation mark"),
        ("0;1;1,234\n1;2;5", {}, "g.csv:1: the comma in 1,234"),
        ("0 1 1407470400", {}, "looks like a time"),
        ("from,to,weight\na,b,n/a\nb,c,1", {}, "g.csv:2: 'weight' is 'n/a'"),
        ("source,target", {}, "nothing below the header"),
        ("a\nb", {}, "an edge needs two fields"),
        ("1 1", {}, "no edge joins"),
        (b"\x00\x01\x02", {}, "not text"),
        ("tenant,landlord\n" + RING, {}, "g.csv:1: is tenant, landlord a header or an edge"),
        ("year,a,b\n1,2,3", {}, "--source-column and --target-column, from 'year', 'a', 'b'"),
        ("a,b,count,rating\n1,2,3,4", {}, "could be 'count', 'rating'"),
        (CLEAN, {"weight_column": "wieght"}, "Did you mean 'weight'"),
        ("1,2,01/02/2024", {"time_column": "3"}, "g.csv:1: write the time '01/02/2024'"),
    ],
)
def test_faults_and_doubts_are_named(text, options, message):
    with pytest.raises(InputError) as caught:
        read(text, **options)
    assert message in str(caught.value)


@pytest.mark.parametrize(("header", "nodes"), [(True, 25), (False, 27)])
def test_the_header_can_be_declared(header, nodes):
    assert read("tenant,landlord\n" + RING, header=header).graph.num_nodes == nodes


def test_size_is_limited_after_decompression():
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        _bytes.read_bytes(saved("g.gz", gzip.compress(b"0 1\n" * 10_000)), 1000)
    with pytest.raises(InputError, match=r"g\.gz: cannot be read"):
        read(gzip.compress(CLEAN.encode())[:-9], "g.gz")
