"""Random graphs, through other libraries' own writers: the same graph comes back, or a refusal."""

import json
import random
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from benchkit import InputError
from benchkit.io import GraphFile

from ..helpers import edges_by_id

igraph = pytest.importorskip("igraph")

GRAPHS = 12  # for each writer
WEIGHTS = [[1], [1, 2, 3], [0.5, 1e-05, 3e06, -2.5, 1234.5, 7]]
PLAIN_IDS = [lambda i: str(i), lambda i: str(3 * i + 1), lambda i: f"{i:03}", lambda i: f"n{i}"]
AWKWARD = [
    "NA",
    "007",
    "7",
    "1e3",
    "Zoë",
    "中国",
    "O'Hara",
    "a.b",
    "x:y",
    "null",
    "-1",
    "a&b",
    "=1",
]
SEPARATED = ["New York", "Paris, TX", "a;b", "a|b", "(0, 1)"]


def random_graph(rng, ids, weighted):
    n, directed = rng.choice([4, 6, 9, 15, 30]), rng.random() < 0.5
    graph = nx.gnm_random_graph(n, rng.choice([n, 2 * n]), rng.randrange(10**6), directed)
    graph.add_edges_from((node, (node + 1) % n) for node in list(nx.isolates(graph)))
    weights = rng.choice(WEIGHTS) if weighted else [1]
    nx.set_edge_attributes(graph, {edge: rng.choice(weights) for edge in graph.edges}, "weight")
    if ids in (0, 1):
        return nx.relabel_nodes(graph, lambda node: str(node + ids))
    names = list(map(rng.choice(PLAIN_IDS), range(n)))
    odd = rng.sample(AWKWARD + SEPARATED * (ids == "any"), rng.choice([0, 2, 4]))
    names[: len(odd)] = [name if name not in names else f"_{name}" for name in odd]
    rng.shuffle(names)
    return nx.relabel_nodes(graph, names.__getitem__)


def edge_frame(graph):
    return nx.to_pandas_edgelist(graph)


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, sorted(graph, key=int), dtype=float, format="csr")


def pairs(graph):
    return np.array([[int(a), int(b)] for a, b in graph.edges])


def in_igraph(graph):
    edges = graph.edges(data="weight")
    return igraph.Graph.TupleList(edges, graph.is_directed(), weights=True)


def numbered_igraph(graph):
    weights = {"weight": [weight for *_, weight in graph.edges(data="weight")]}
    return igraph.Graph(len(graph), pairs(graph).tolist(), graph.is_directed(), edge_attrs=weights)


def triples(graph):
    return edge_frame(graph).assign(weight="binds")[["source", "weight", "target"]]


def write_json(graph, path):
    Path(path).write_text(json.dumps(nx.node_link_data(graph)))


# The file, the ids that it can hold (or the number that it counts from), and whether weights.
WRITERS = {
    ("nx.edgelist", "any", True): nx.write_edgelist,
    ("nx-tabs.edgelist", "any", True): lambda g, p: nx.write_edgelist(g, p, delimiter="\t"),
    ("nx-commas.csv", "words", True): lambda g, p: nx.write_edgelist(g, p, delimiter=","),
    ("nx-bare.txt", "words", False): lambda g, p: nx.write_edgelist(g, p, data=False),
    ("nx-weighted.txt.gz", "words", True): nx.write_weighted_edgelist,
    ("nx.adjlist", "words", False): nx.write_adjlist,
    ("nx-tabs.adjlist", "any", False): lambda g, p: nx.write_adjlist(g, p, delimiter="\t"),
    ("nx.gml", "any", True): nx.write_gml,
    ("nx.graphml", "any", True): nx.write_graphml,
    ("nx.gexf", "any", True): nx.write_gexf,
    ("nx.net", "any", True): nx.write_pajek,
    ("nx.json", "any", True): write_json,
    ("pd.csv", "any", True): lambda g, p: edge_frame(g).to_csv(p),
    ("pd.tsv", "any", True): lambda g, p: edge_frame(g).to_csv(p, sep="\t", index=False),
    ("pd-bare.csv", "any", True): lambda g, p: edge_frame(g).to_csv(p, header=False, index=False),
    ("pd-german.csv", "any", True): lambda g, p: edge_frame(g).to_csv(p, sep=";", decimal=","),
    ("pd.parquet", "any", True): lambda g, p: edge_frame(g).to_parquet(p),
    ("pd.xlsx", "any", True): lambda g, p: edge_frame(g).to_excel(p),
    ("pd.json", "any", True): lambda g, p: edge_frame(g).to_json(p, orient="records"),
    ("pd.sif", "any", False): lambda g, p: triples(g).to_csv(
        p, sep="\t", header=False, index=False
    ),
    ("pd-triples.tsv", "any", False): lambda g, p: triples(g).to_csv(
        p, sep="\t", header=["subject", "predicate", "object"], index=False
    ),
    ("pd-matrix.csv", "any", True): lambda g, p: nx.to_pandas_adjacency(g).to_csv(p),
    ("pd-matrix.parquet", "any", True): lambda g, p: nx.to_pandas_adjacency(g).to_parquet(p),
    ("pd-columns.csv", "any", True): lambda g, p: nx.to_pandas_adjacency(g).to_csv(p, index=False),
    ("np-matrix.txt", 0, True): lambda g, p: np.savetxt(p, matrix(g).toarray()),
    ("np-matrix.npy", 0, True): lambda g, p: np.save(p, matrix(g).toarray()),
    ("np-edges.npy", 0, False): lambda g, p: np.save(p, pairs(g)),
    ("np-index.npy", 0, False): lambda g, p: np.save(p, pairs(g).T),
    ("np-index.npz", 0, False): lambda g, p: np.savez(p, edge_index=pairs(g).T),
    ("sp.npz", 0, True): lambda g, p: sp.save_npz(p, matrix(g)),
    ("sp.mtx", 1, True): lambda g, p: scipy.io.mmwrite(p, matrix(g)),
    ("sp-dense.mtx", 1, True): lambda g, p: scipy.io.mmwrite(p, matrix(g).toarray()),
    ("sp.mat", 1, True): lambda g, p: scipy.io.savemat(p, {"A": matrix(g)}),
    ("ig.gml", "ascii", True): lambda g, p: in_igraph(g).write_gml(p),
    ("ig.graphml", "any", True): lambda g, p: in_igraph(g).write_graphml(p),
    ("ig.net", "any", True): lambda g, p: in_igraph(g).write_pajek(p),
    ("ig.ncol", "ascii", True): lambda g, p: in_igraph(g).write_ncol(p),
    ("ig.edges", 0, False): lambda g, p: numbered_igraph(g).write_edgelist(p),
    ("ig-matrix.txt", 0, True): lambda g, p: numbered_igraph(g).write_adjacency(
        p, attribute="weight"
    ),
}


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0])
def test_the_same_graph_or_a_refusal(writer):
    (name, ids, weighted), outcomes = writer, Counter()
    for seed in range(GRAPHS):
        theirs = random_graph(random.Random(f"{name}{seed}"), ids, weighted)
        if ids == "ascii" or name.endswith(".xlsx"):  # where the writer itself would alter them
            theirs = nx.relabel_nodes(theirs, {"Zoë": "Zoe", "中国": "China", "=1": "one"})
        WRITERS[writer](theirs, name)
        named = {"id_column": "name"} if name in ("ig.gml", "ig.graphml") else {}
        try:
            ours = GraphFile(name, directed=theirs.is_directed(), **named).load().graph
        except InputError as error:
            outcomes[str(error)] += 1
            continue
        entries = theirs.to_directed().edges(data="weight")
        place = {node: index for index, node in enumerate(ours.ids)}
        assert set(place) == set(theirs), seed
        wanted = {(a, b): w for a, b, w in entries if ours.directed or place[a] < place[b]}
        assert edges_by_id(ours) == pytest.approx(wanted), seed
        outcomes["same"] += 1
    assert outcomes["same"] >= GRAPHS / 2, outcomes
