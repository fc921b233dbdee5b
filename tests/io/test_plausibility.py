"""The check after reading lets real graphs pass, and the formats follow their specifications."""

import gzip
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch

from benchkit import Data, Graph, InputError
from benchkit.io import GraphFile

from ..helpers import edges_by_id, saved

N = range(1, 41)
REAL = {
    "a tree": {
        "from": N,
        "to": [n // 2 for n in N],
        "kind": [*"ab"] * 20,
        "site": [*"xyzw"] * 10,
    },
    "a star": {"source": "hub", "target": N, "kind": [*"ab"] * 20, "site": [*"xyzw"] * 10},
    "a matching": {"left": [f"l{n}" for n in N], "right": [f"r{n}" for n in N], "weight": N},
    "ids like years": {
        "from": [1900 + n for n in N],
        "to": [1900 + 7 * n % 40 for n in N],
        "c": N,
        "d": N,
    },
    "a flag of another kind": {"from": N, "to": [n % 7 + 1 for n in N], "is_fraud": [0, 1] * 20},
    "versions as ids": {"from": ["1.1", "1.10", "007"], "to": ["7", "1.2", "1e5"]},
}


@pytest.mark.parametrize("columns", REAL.values(), ids=REAL)
def test_a_real_graph_needs_no_option(columns):
    (frame := pd.DataFrame(columns)).to_csv("g.csv", index=False)
    wanted = {frozenset(map(str, pair)) for pair in frame.iloc[:, :2].to_numpy()}
    found = set(map(frozenset, edges_by_id(GraphFile("g.csv").load().graph)))
    assert found == {pair for pair in wanted if len(pair) == 2}


RING = pd.DataFrame({"from": N, "to": [n % 40 + 1 for n in N]})


@pytest.mark.parametrize(
    ("edges", "labels", "oddity"),
    [
        (RING.assign(label=["True", "False"] * 20), None, "flags"),
        (pd.concat([RING.assign(graph_id=g) for g in (0, 1)]), None, "graphs"),
        (RING.astype("float32") + 2**24, None, "rounded-ids"),
        (RING.astype(str).replace("7", "NA"), None, "missing-ids"),
        (RING, [["all", f"c{n % 3}"] for n in N], "common-class"),
    ],
)
def test_a_stop_names_the_word_that_lets_it_pass(edges, labels, oddity):
    given = (edges, pd.DataFrame({"id": N, "team": labels}), "team") if labels else (edges,)
    with pytest.raises(InputError, match=f"accept='{oddity}'"):
        Data.from_pandas(*given)
    assert Data.from_pandas(*given, accept=oddity).graph.num_nodes > 10


@pytest.mark.filterwarnings("ignore:.*weight 0")
@pytest.mark.parametrize("flags", [["True", "False"], [True, False], ["yes", "no"], [1, 0]])
def test_flags_as_weights_leave_the_rows_that_are_edges(flags):
    graph = Data.from_pandas(RING.assign(label=flags * 20), weight_column="label").graph
    assert set(edges_by_id(graph)) == {(n, n + 1) for n in N[::2]}


def test_a_series_is_never_joined_by_position():
    graph = Graph.from_networkx(nx.path_graph("cab"))
    with pytest.raises(InputError, match="lacks the node 'c'"):
        Data(graph, pd.Series([0, 1, 1]))


def test_pygs_transposed_adjacency_and_events_keep_their_direction():
    from torch_geometric.data import Data as PyGData
    from torch_geometric.data import TemporalData

    turned = torch.tensor([[0, 0, 0], [2.0, 0, 0], [0, 3, 0]]).to_sparse()
    assert edges_by_id(Graph.from_pyg(PyGData(adj_t=turned, num_nodes=3))) == {(0, 1): 2, (1, 2): 3}
    source, target, time = torch.tensor([[0, 1, 0], [1, 2, 1], [5, 6, 9]])
    data = Data.from_pyg(TemporalData(src=source, dst=target, t=time, y=torch.ones(3)[:, None]))
    assert data.edges.times.tolist() == [5, 6, 9] and data.labels is None
    assert edges_by_id(data.graph) == {(0, 1): 1, (1, 2): 1}


def test_graphml_with_nested_graphs_shared_defaults_and_directions_of_their_own():
    text = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="w" for="all" attr.name="weight" attr.type="double"><default>4</default></key>
    <key id="t" attr.name="team"><default>red</default></key>
    <graph edgedefault="undirected">
      <node id="a"><data key="t">blue</data></node>
      <node id="b"><graph edgedefault="directed">
        <node id="c"><graph><node id="deep"/></graph></node><node id="d"/>
        <edge source="c" target="d"><data key="w">2</data></edge>
      </graph></node>
      <edge source="a" target="b"/><edge source="d" target="a" directed="true"/>
    </graph></graphml>"""
    data = GraphFile(saved("g.graphml", text), directed=True, label_column="team").load()
    assert dict(zip(data.graph.ids, data.labels, strict=True)) == {"a": 0} | dict.fromkeys(
        ["b", "c", "d", "deep"], 1
    )
    assert edges_by_id(data.graph) == {("a", "b"): 4, ("b", "a"): 4, ("c", "d"): 2, ("d", "a"): 4}


def test_gexf_with_the_types_of_version_1_3_and_mixed_directions():
    text = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed">
    <attributes class="node">
      <attribute id="0" title="team" type="short"/>
      <attribute id="1" title="tags" type="liststring"/>
    </attributes>
    <nodes>
      <node id="a"><attvalues><attvalue for="0" value="3"/></attvalues></node>
      <node id="b"><attvalues><attvalue for="0" value="5"/></attvalues></node><node id="c"/>
    </nodes>
    <edges>
      <edge source="a" target="b" weight="2"/><edge id="e" source="b" target="c" type="undirected"/>
    </edges></graph></gexf>"""
    data = GraphFile(saved("g.gexf", text), directed=True, label_column="team").load()
    assert data.labels.tolist() == [0, 1, -1]
    assert edges_by_id(data.graph) == {("a", "b"): 2, ("b", "c"): 1, ("c", "b"): 1}


def test_an_ogb_folder_with_its_split():
    files = {
        "raw/edge": "0,1\n1,2\n",
        "raw/num-node-list": "4\n",
        "raw/node-feat": "1,2\n3,4\n5,6\n7,8\n",
        "raw/node-label": '1\n""\n0\n1\n',
        "split/time/train": "0\n",
        "split/time/valid": "3\n",
        "split/time/test": "2\n",
    }
    for name, text in files.items():
        Path("ogb", name).parent.mkdir(parents=True, exist_ok=True)
        saved(f"ogb/{name}.csv.gz", gzip.compress(text.encode()))
    data = GraphFile("ogb").load()
    assert (data.labels.tolist(), data.graph.features[3, 1]) == ([1, -1, 0, 1], 8)
    assert np.concatenate([*vars(data.splits["given"][0]).values()]).tolist() == [0, 3, 2]
    saved("ogb/raw/node-feat.csv.gz", gzip.compress(b"1,2\n"))
    with pytest.raises(InputError, match="1 rows, where 4 are due"):
        GraphFile("ogb").load()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"train": [1, 2], "val": [3], "test": [2]}', "the node 2 is in two parts"),
        ('{"train": [1], "val": [3], "test": [99]}', "test has 99, which is no node"),
    ],
)
def test_a_split_that_does_not_fit_is_refused(content, message):
    RING.to_csv("g.csv", index=False)
    with pytest.raises(InputError, match=message):
        GraphFile("g.csv", splits=saved("s.json", content)).load()
