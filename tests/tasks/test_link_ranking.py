import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from benchkit import Context, Data, EdgeTable, Embedding, Graph, Output
from benchkit_plugins.tasks import _ranks
from benchkit_plugins.tasks._counting import standings
from benchkit_plugins.tasks._neighbourhoods import REFERENCES
from benchkit_plugins.tasks._scorers import for_ranking, products

from ..helpers import easy_sbm, random_graph, task, two_mode

GRAPHS = {"plain": random_graph(), "directed": random_graph(directed=True), "sides": two_mode()}


def plainly(whole, problem, scores):
    """The test metrics, from every score at once."""
    held, ranks, recalls, gains = problem.held_out.test, [], [], []
    linked, tested = whole.adjacency.toarray() != 0, np.zeros(scores.shape, bool)
    tested[held.nodes] = held.wanted.toarray()
    for node, wanted in zip(held.nodes, held.wanted.toarray(), strict=True):
        others = ~linked[node] & ~(linked & ~tested)[:, node]
        others[node] = False
        others &= True if whole.sides is None else whole.sides == 1
        row = scores[node]
        ranks += [1 + (row[others] > s).sum() + (row[others] == s).sum() / 2 for s in row[wanted]]
        shown = row[others | wanted]
        gains.append(ndcg_score([wanted[others | wanted]], [shown], k=10))
        room = [np.clip((10 - (shown > s).sum()) / (shown == s).sum(), 0, 1) for s in row[wanted]]
        recalls.append(np.mean(room))
    ranks = np.array(ranks)
    means = map(np.mean, [1 / ranks, ranks <= 10, recalls, gains])
    return dict(zip(["mrr", "hits@10", "recall@10", "ndcg@10"], means, strict=True))


@pytest.mark.parametrize("kind", GRAPHS)
def test_chunks_and_ties_agree_with_the_whole_matrix(kind, monkeypatch):
    monkeypatch.setattr(_ranks, "_SCORES_AT_ONCE", 200)
    graph, rank = GRAPHS[kind], task("link-ranking", scorer="inner", test=0.3)
    problem = rank.prepare(Data(graph), 0)
    vectors = np.random.default_rng(0).integers(3, size=(graph.num_nodes, 2)).astype(float)
    (score,) = rank.score(problem, Embedding(vectors), Context())
    assert score.test == pytest.approx(plainly(graph, problem, vectors @ vectors.T))
    held = problem.held_out.test
    assert (held.wanted * graph.adjacency[held.nodes]).nnz == held.wanted.nnz
    assert (held.wanted * problem.graph.adjacency[held.nodes]).nnz == 0
    assert kind != "sides" or not graph.sides[held.nodes].any()


def awkward_vectors(kind, count):
    rng = np.random.default_rng(0)
    usual = rng.normal(size=(count, 64))
    return {
        "usual": usual,
        "collapsed": 1 + 1e-4 * usual,
        "repeated": usual[rng.integers(9, size=count)],
        "uneven": usual * 10 ** rng.uniform(-25, 0, (count, 1)),
        "cancelling": usual * 1e-3 + np.tile([1, -1], 32) ** rng.integers(2, size=(count, 1)),
        "zero": 0 * usual,
    }[kind]


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("kind", ["usual", "collapsed", "repeated", "uneven", "cancelling", "zero"])
def test_single_precision_changes_no_rank(kind, precision):
    rng, count = np.random.default_rng(1), 700
    hub = [(0, other) for other in range(1, 400)]
    graph = Graph.from_edges([*rng.integers(count, size=(3000, 2)), *hub], count)
    held = task("link-ranking", test=0.3).prepare(Data(graph), 0).held_out
    right = awkward_vectors(kind, count).astype(precision)
    left = right * rng.uniform(0.5, 1, 64).astype(precision)
    fast, plain = (
        _ranks.by_node(scorer, held.test, held.candidates)
        for scorer in (for_ranking(left, right, held.test), products(left, right))
    )
    np.testing.assert_equal(fast, plain)


@pytest.mark.parametrize("name", ["link-ranking", "link-prediction"])
@pytest.mark.parametrize("power", [0.1, 0.3])
def test_a_degree_scorer_gives_what_lengths_by_the_training_degree_would(name, power):
    data = Data(GRAPHS["plain"])
    weighed, inner = (task(name, scorer=s, test=0.3) for s in (f"degree-{power}", "inner"))
    problem = weighed.prepare(data, 0)
    vectors = np.random.default_rng(0).normal(size=(data.graph.num_nodes, 8))
    degrees = (problem.graph.adjacency.toarray() != 0).sum(axis=1, keepdims=True)
    wrapped = vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * (1 + degrees) ** power
    (score,) = weighed.score(problem, Embedding(vectors), Context())
    (wanted,) = inner.score(problem, Embedding(wrapped), Context())
    assert score.test == pytest.approx(wanted.test)
    assert score.validation == pytest.approx(wanted.validation)


def test_known_values():
    # User 0 has item 3, and will have 4 and 6. The others stand in the order 5, 4, 6 = 7.
    rows = np.array([(0, 3), (1, 4), (1, 5), (2, 7), (0, 4), (0, 6)])
    graph = Graph.from_edges(rows, 8, sides=np.arange(8) > 2)
    data = Data(graph, edges=EdgeTable(rows, parts=np.array([0, 0, 0, 1, 2, 2])))
    rank = task("link-ranking", split="given", scorer="inner")
    vectors = np.array([[1.0], [9], [9], [9], [3], [4], [2], [2]])
    (score,) = rank.score(rank.prepare(data, 0), Embedding(vectors), Context())
    gain = (1 / np.log2(3) + (1 / 2 + 1 / np.log2(5)) / 2) / (1 + 1 / np.log2(3))
    wanted = {"mrr": (1 / 2 + 1 / 2.5) / 2, "hits@10": 1, "recall@10": 1, "ndcg@10": gain}
    assert score.test == pytest.approx(wanted)


def test_references_agree_with_networkx():
    graph, nodes = GRAPHS["plain"], np.array([3, 8])
    theirs = nx.Graph(graph.adjacency != 0)
    pairs = [(a, b) for a in nodes for b in range(10, graph.num_nodes)]
    wanted = {
        "common-neighbours": [len(nx.common_neighbors(theirs, *pair)) for pair in pairs],
        "adamic-adar": [x for *_, x in nx.adamic_adar_index(theirs, pairs)],
        "resource-allocation": [x for *_, x in nx.resource_allocation_index(theirs, pairs)],
        "popularity": [theirs.degree[b] for _, b in pairs],
    }
    visits = {a: nx.pagerank(theirs, personalization={a: 1}) for a in nodes}
    wanted["personalised-pagerank"] = [visits[a][b] for a, b in pairs]
    for name, reference in REFERENCES.items():
        assert reference(graph)(nodes)[:, 10:].ravel() == pytest.approx(wanted[name], abs=2e-3)


def test_between_sides_neighbours_are_three_steps_apart():
    a = GRAPHS["sides"].adjacency.toarray()
    assert (REFERENCES["common-neighbours"](GRAPHS["sides"])(np.arange(3)) == (a @ a @ a)[:3]).all()


@pytest.mark.parametrize("metric", ["mrr", "hits@10", "recall@10", "ndcg@10"])
def test_chance_is_what_random_orders_give(metric):
    held = task("link-ranking", test=0.3).prepare(Data(GRAPHS["plain"]), 0).held_out
    rng = np.random.default_rng(0)
    draws = [
        _ranks.by_node(lambda x: rng.random((len(x), 45)), held.test, held.candidates)[metric][0]
        for _ in range(60)
    ]
    expected, _ = _ranks.by_chance(held.test, held.candidates)[metric]
    assert np.mean(draws) == pytest.approx(expected.mean(), rel=0.06)


def test_it_shares_link_predictions_fit_and_samples_its_nodes():
    data = easy_sbm()
    problems = [task("link-ranking", queries=7, scorer=s) for s in ("cosine", "hadamard")]
    cosine, probed = (each.prepare(data, 0) for each in problems)
    theirs = task("link-prediction").prepare(data, 0).graph
    assert (cosine.graph.adjacency != theirs.adjacency).nnz == 0
    assert cosine.held_out.test.nodes.tolist() == probed.held_out.test.nodes.tolist()
    assert len(cosine.held_out.test.nodes) == 7


def messages(**marks):
    """Each node writes to the next. Then 2 answers 1, and 0 writes on; then 5 and 7 answer."""
    rows = np.array([*((i, i + 1) for i in range(9)), (2, 1), (0, 4), (5, 4), (7, 6), (4, 0)])
    table = EdgeTable(rows, **{name: np.repeat(at, [9, 2, 3]) for name, at in marks.items()})
    return Data(Graph.from_edges(rows, 10, directed=True), edges=table)


def test_a_later_reply_is_a_hit():
    problem = task("link-ranking", split="given").prepare(messages(parts=[0, 1, 2]), 0)
    for queries, wanted in [
        (problem.held_out.validation, {(0, 4), (2, 1)}),
        (problem.held_out.test, {(4, 0), (5, 4), (7, 6)}),
    ]:
        rows, targets = queries.wanted.nonzero()
        assert set(zip(queries.nodes[rows].tolist(), targets.tolist(), strict=True)) == wanted
    assert problem.graph.adjacency.nnz == 9


@pytest.mark.parametrize(("split", "offered"), [("time", True), ("random", False)])
def test_a_reply_is_offered_only_where_it_was_ranked(split, offered):
    rank = task("link-ranking", split=split)
    links = rank.predict({}, messages().graph, Output(reference="popularity"), 9, Context())
    found = {node: links["target"][links["source"] == node] for node in links["source"]}
    assert (8 in found[9]) == offered


@pytest.mark.parametrize("count", [1, 5, 48, 49, 200])
def test_standings_are_counted_alike_for_few_edges_and_for_many(count):
    rng = np.random.default_rng(count)
    row, targets = rng.integers(40, size=300).astype("f"), rng.permutation(300)[:count]
    row[np.setdiff1d(range(30), targets)] = -np.inf
    own = np.sort(row[targets])[:, None]
    wanted = [each.sum(1) for x in (row, own.T) for each in (x > own, x == own)]
    np.testing.assert_array_equal(standings(row[None], np.array([0, count]), targets), wanted)
