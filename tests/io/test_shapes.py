"""Tables that are no plain edge list: each is read rightly, or stops with advice that works."""

import json
import re

import networkx as nx
import pandas as pd
import pytest

from benchkit import InputError
from benchkit.io import GraphFile

from ..helpers import command, edges_by_id, saved

NUMBERED, NAMED = nx.karate_club_graph(), nx.les_miserables_graph()
DAVIS = nx.davis_southern_women_graph()
WOMEN, EVENTS = DAVIS.graph["top"], DAVIS.graph["bottom"]
ATTENDED = nx.to_pandas_adjacency(DAVIS, dtype=int).loc[WOMEN, EVENTS]
RATED = [(WOMEN.index(woman) + 1, EVENTS.index(event) + 1) for woman, event in DAVIS.edges]


def text(rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


def facts(arguments):
    return json.loads(command(f"inspect {arguments} --json"))


def related(graph, relations):
    return [(a, relations[i % len(relations)], b) for i, (a, b) in enumerate(graph.edges)]


def lists(graph):
    return [[node, *graph[node]] for node in graph]


CERTAIN = {
    "triples": (NAMED, text(related(NAMED, ["knows", "likes"]), "\t")),
    "arrows": (NAMED, text(related(NAMED, ["->"]), " ")),
    "n-triples": (NAMED, text([(*row, ".") for row in related(NAMED, ["<p>"])], " ")),
    "named-relation": (NUMBERED, "h,relation,t\n" + text(related(NUMBERED, [0, 1]))),
    "r-matrix": (NAMED, nx.to_pandas_adjacency(NAMED).to_csv(sep=" ", index_label=False)),
    "titled-matrix": (NAMED, "Scenes\n\n" + nx.to_pandas_adjacency(NAMED).to_csv()),
    "other-column-order": (NAMED, nx.to_pandas_adjacency(NAMED)[sorted(NAMED)].to_csv()),
    "counts": (NUMBERED, "34 34 78\n" + text(NUMBERED.edges, " ")),
    "counts-above-weights": (NUMBERED, "34 78\n" + text(NUMBERED.edges(data="weight"), " ")),
    "pandas-numbers": (NAMED, pd.DataFrame(list(NAMED.edges)).to_csv(index=False)),
}
DOUBTFUL = {
    "lists": (NUMBERED, text(lists(NUMBERED), " ")),
    "lists-of-names": (NAMED, text(lists(NAMED))),
    "colons": (
        NUMBERED,
        text([[f"{a}:", ", ".join(map(str, b))] for a, *b in lists(NUMBERED)], " "),
    ),
    "in-a-cell": (NAMED, "id,friends\n" + text([[a, ";".join(b)] for a, *b in lists(NAMED)])),
    "numbers-and-a-relation": (NUMBERED, text(related(NUMBERED, ["pp"]), " ")),
    "numbered-relations": (NUMBERED, text(related(NUMBERED, [0, 1, 2]), "\t")),
    "unnamed-relation": (NUMBERED, "node1,kind,node2\n" + text(related(NUMBERED, ["in", "out"]))),
    "time-first": (NUMBERED, text([(1000 + i, *e) for i, e in enumerate(NUMBERED.edges)], " ")),
    "layer-first": (
        NUMBERED,
        "layer,u,v\n" + text((i % 3, *e) for i, e in enumerate(NUMBERED.edges)),
    ),
    "two-mode-matrix": (DAVIS, ATTENDED.to_csv()),
    "with-blanks": (DAVIS, ATTENDED.rename_axis("name").astype(str).replace("0", "").to_csv()),
}


def assert_holds(graph, arguments):
    found = facts(arguments)
    assert (found["nodes"], found["edges"]) == (len(graph), len(graph.edges))
    ends = {frozenset(map(str, edge)) for edge in graph.edges}
    assert all(frozenset(edge[:2]) in ends for edge in found["first_edges"])


@pytest.mark.parametrize("form", CERTAIN)
def test_read_without_an_option(form):
    assert_holds(CERTAIN[form][0], saved("g.txt", CERTAIN[form][1]))


@pytest.mark.parametrize("form", DOUBTFUL)
def test_the_first_advice_works(form):
    graph, content = DOUBTFUL[form]
    message = command(f"inspect {saved('g.txt', content)}", status=2)
    advice = re.search(r"give ((--[\w-]+ ?(\w+ ?)?)+)", message)[1]
    assert_holds(graph, f"g.txt {advice}")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.txt", text([(f"Node {a}", f"Node {b}") for a, b in NUMBERED.edges], " "), "spaces"),
        ("g.txt", "\n".join(map(str, NUMBERED.edges)), "seems cut short"),
        ("g.txt", text([(i / 7, i / 9, i / 11) for i in range(1, 30)]), "--neighbors K"),
        ("g.txt", "*Vertices 2\n*Edges\n1 2", "g.txt:1: this looks like Pajek"),
        ("g.txt", "c mine\np edge 2 1\ne 1 2", "g.txt:2: this looks like DL, GDF or DIMACS"),
        ("g.adjlist", "3 2\n2\n1 3\n2", "METIS"),
        ("g.adjlist", "a b 0.5\nb c 2.5", "g.adjlist:1: '0.5' looks like a weight"),
        ("g.sif", "a pp b\nb pp", "g.sif:2: a triple needs"),
        ("g.csv", ",a,b\na,0,x\nb,1,0", "g.csv:2: 'b' is 'x'"),
        ("g.json", '{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "b"}]}', "'b'"),
        ("g.graphml", "<graphml><graph/><graph/></graphml>", "one graph, not 2"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_is_named(name, content, message):
    with pytest.raises(InputError, match=message):
        GraphFile(saved(name, content)).load()


@pytest.mark.parametrize("header", ["customer_id,product_id", "Author,Paper", "UserID,ISBN"])
def test_people_and_things_are_two_modes(header):
    saved("g.csv", f"{header}\n{text(RATED)}")
    assert (facts("g.csv")["sides"], facts("g.csv --no-bipartite")["nodes"]) == ([18, 14], 18)


@pytest.mark.parametrize("header", ["store,sku", "taster,wine"])
def test_other_kinds_that_share_ids_stop(header):
    saved("g.csv", f"{header}\n{text(RATED)}")
    assert "give --bipartite" in command("inspect g.csv", status=2)
    assert facts("g.csv --bipartite")["sides"] == [18, 14]


@pytest.mark.parametrize(
    "header", ["user_id,friend_id", "citing,cited", "paper,cited_paper", "u,v"]
)
def test_roles_of_one_kind_are_one_mode(header):
    found = facts(saved("g.csv", f"{header}\n{text(NUMBERED.edges)}"))
    assert (found["nodes"], found["sides"], found["warnings"]) == (34, None, [])


def test_two_modes_without_a_header_stop():
    assert "give --bipartite" in command(f"inspect {saved('g.csv', text(RATED))}", 2)


def test_names_in_both_columns_stay_one_node():
    saved("g.csv", text(DAVIS.to_directed().edges))
    assert sorted(facts("g.csv --bipartite")["sides"]) == [14, 18]
    nx.write_gml(NUMBERED, "g.gml")
    assert "cannot be put on two sides" in command("inspect g.gml --bipartite", status=2)


def test_a_table_about_one_side_joins_that_side():
    saved("g.csv", "userId,movieId\n" + text(RATED))
    rows = text((i, "ab"[i % 2]) for i in range(1, 15))
    data = GraphFile("g.csv", saved("l.csv", "movie_id,genre\n" + rows)).load()
    assert data.labels.tolist() == [-1] * 18 + [1, 0] * 7
    with pytest.raises(InputError, match="the header userId or movieId"):
        GraphFile("g.csv", saved("l.csv", rows)).load()


def test_samples_ratings_keep_users_and_films_apart(samples):
    found = facts(f"{samples}/movielens/ratings.csv --labels {samples}/movielens/movies.csv")
    assert (found["sides"], found["edges"], found["classes"]) == ([610, 9724], 100836, 20)


def test_inspect_accounts_for_every_line_and_column():
    saved("g.csv", "Mail\n\n# 2024\nfrom,to,note,weight\na,b,x,2\n#b,c,y,1\nc,a,z,3\n")
    found = facts("g.csv")
    assert (found["lines_skipped"], found["rows"], found["columns_left"]) == (4, 2, ["note"])
    assert found["first_edges"] == [["a", "b", 2], ["c", "a", 3]]
    assert "skipped line 6 (comment, but shaped like the rows)" in found["warnings"][0]
    assert "a -- b  (weight 2)" in command("inspect g.csv")
    saved("g.csv", 'from,to\na,b\n"#b",c\n')
    assert ("#b", "c") in edges_by_id(GraphFile("g.csv").load().graph)


def test_a_commented_header_leaves_the_third_column_the_weight():
    file = GraphFile(saved("g.txt", "# FromNodeId\tToNodeId\tSign\n0\t1\t-1\n1\t2\t1\n"))
    assert edges_by_id(file.load().graph) == {("0", "1"): -1, ("1", "2"): 1}


def test_a_workbook_with_a_sheet_of_edges_and_one_of_nodes():
    def write(*sheets):
        with pd.ExcelWriter("g.xlsx") as book:
            nodes = pd.DataFrame(NUMBERED.nodes(data="club"), columns=["id", "club"])
            nodes.to_excel(book, sheet_name=sheets[0], index=False)
            nx.to_pandas_edgelist(NUMBERED).to_excel(book, sheet_name=sheets[1], index=False)

    write("Sheet1", "Sheet2")
    assert "name the right one 'edges'" in command("inspect g.xlsx", status=2)
    write("Nodes", "Edges")
    assert_holds(NUMBERED, "g.xlsx --labels g.xlsx")


def test_ids_that_fit_both_numbers_and_names_stop():
    nodes = "".join(f'node [ id {i} name "{2 - i}" ] ' for i in range(3))
    saved("g.gml", f"graph [ {nodes} edge [ source 0 target 1 ] ]"), saved("l.txt", "0 a\n1 a\n2 b")
    assert "--id-column name" in command("inspect g.gml --labels l.txt", status=2)
    found = [facts(f"g.gml --labels l.txt --id-column {by}")["homophily"] for by in ("id", "name")]
    assert found == [1, 0]


def test_pajeks_lists_and_two_modes():
    assert facts(saved("g.net", "*Vertices 3\n*Edgeslist\n1 2 3"))["edges"] == 2
    found = facts(saved("g.net", "*Vertices 5 2\n*Matrix\n1 0 1\n0 1 1\n"))
    assert (found["edges"], found["sides"]) == (4, [2, 3])
