"""What each rival of the two papers must do."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

import benchkit
from benchkit import Context, Graph
from benchkit._engine.prepare import prepare_problem
from benchkit._models.inputs import graph_for, seed_everything

from ..helpers import command, easy_sbm, embed, load, mean_score, method, nested_sbm, saved, task
from .test_every_method import AWKWARD

_SHORT = {"dim": 16, "epochs": 40, "lr": 0.02}
_WORDS = {"dim": 8, "subsample": 0, "passes": 2}
UNSUPERVISED = {
    "argva": _SHORT,
    "bgrl": _SHORT,
    "cca-ssg": _SHORT,
    "cleora": {"dim": 8},
    "danmf": {"dim": 8, "layers": [16], "pretraining": 20, "iterations": 20},
    "dmon": _SHORT | {"clusters": 4},
    "fastrp": {"dim": 16},
    "gae": _SHORT,
    "gap": _SHORT,
    "ggd": _SHORT,
    "graphacl": _SHORT,
    "maskgae": _SHORT | {"dropout": 0.2},
    "polygcl": _SHORT | {"epochs": 80, "patience": 80},
    "gmi": _SHORT | {"epochs": 80},
    "grace": _SHORT,
    "graphmae": _SHORT | {"feature_norm": "none"},  # with l1, one seed in five falls short
    "graphsage": _SHORT | {"batch": 64},
    "hierarchical-dmc": _SHORT | {"levels": [2], "lr": 0.05},
    "mincut-pool": _SHORT | {"clusters": 4},
    "mvgrl": _SHORT,
    "netmf": {"dim": 8, "rank": 16},
    "nmf": {"dim": 8, "iterations": 50},
    "nnsc": _WORDS | {"dense_dim": 16},
    "node2vec": {"dim": 8, "walks": 8, "length": 30, "subsample": 0, "lr": 0.025, "q": 2},
    "oiwe": _WORDS | {"negatives": 1},  # it learns only pairs whose PMI is above log(negatives)
    "prone": {"dim": 8},
    "sparse-coding": _WORDS | {"dense_dim": 16},
    "untrained-gcn": {"dim": 16},
    "vgae": _SHORT,
}
_FEW = {"epochs": 40, "lr": 0.03}
SUPERVISED = dict.fromkeys(["gcn", "gat", "sage", "monet", "tuned-gcn"], _FEW)
QUICK = UNSUPERVISED | SUPERVISED | {"mlp": _FEW}
"""Settings that learn an easy graph in a moment."""

pytestmark = pytest.mark.filterwarnings("ignore:.* nodes give only")


def quick(name, **changes):
    return method(name, **QUICK[name] | changes)


def predicted(chosen, problem, classify, device="cpu"):
    seed_everything(0)
    graph, context = graph_for(chosen, problem.graph), Context(device=device)
    return [chosen.predict(graph, labels, context) for labels in classify.visible_labels(problem)]


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.mark.parametrize("name", UNSUPERVISED)
def test_finds_planted_communities(name, device):
    """Noise scores 0.25, and the features alone under 0.5."""
    data, classify = easy_sbm(), task("classification", train=0.3, repeats=3)
    assert mean_score(classify, data, embed(quick(name), data.graph, device=device)) > 0.75


@pytest.mark.parametrize("name", [name for name in UNSUPERVISED if "epochs" in QUICK[name]])
def test_training_lowers_the_loss(name):
    """An untrained convolution finds the communities too."""
    context, chosen = Context(), quick(name)
    chosen.fit(easy_sbm().graph, context)
    losses = context._curves["loss"]
    first, last = np.mean(losses[:3]), np.mean(losses[-3:])
    assert last < first - 0.03 * abs(first)


@pytest.mark.parametrize("graph", AWKWARD)
@pytest.mark.parametrize("name", UNSUPERVISED)
def test_a_finite_row_for_each_node(name, graph):
    chosen = quick(name, **{"epochs": 6} if "epochs" in QUICK[name] else {})
    vectors = embed(chosen, AWKWARD[graph]).vectors
    assert vectors.shape == (AWKWARD[graph].num_nodes, chosen.dim)
    assert np.isfinite(vectors).all()


@pytest.mark.parametrize("name", ["nmf", "danmf", "nnsc", "oiwe"])
def test_non_negative_methods_are(name):
    assert embed(quick(name), easy_sbm().graph).vectors.min() >= 0


@pytest.mark.parametrize("name", SUPERVISED)
def test_supervised_references_learn_the_labels(name, device):
    data, classify = easy_sbm(), task("classification", train=0.3, repeats=1)
    problem = classify.prepare(data, 0)
    (score,) = classify.score_predictions(
        problem, predicted(quick(name), problem, classify, device)
    )
    assert score.test["accuracy"] > 0.8


@pytest.mark.parametrize("name", [*SUPERVISED, "mlp"])
def test_a_supervised_method_warns_if_it_has_not_learned_its_training_labels(name):
    classify = task("classification", train=0.5, repeats=1)
    problem = classify.prepare(easy_sbm(), 0)
    with pytest.warns(RuntimeWarning, match="its own training labels"):
        predicted(quick(name, epochs=1, lr=1e-9), problem, classify)


def test_gcn_warns_on_just_those_splits_of_cora_on_which_it_stops_too_early(real_data):
    classify = task("classification", repeats=3)
    problem = prepare_problem(classify, load("cora"), 0)

    def failed_and_warned(chosen):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            scores = classify.score_predictions(problem, predicted(chosen, problem, classify))
        warned = sum("its own training labels" in str(each.message) for each in caught)
        return sum(score.test["accuracy"] < 0.5 for score in scores), warned

    failed, warned = failed_and_warned(method("gcn"))
    assert failed == warned > 0
    assert failed_and_warned(method("gcn", patience=50)) == (0, 0)


def test_test_labels_do_not_reach_a_supervised_method():
    classify = task("classification", train=0.3, repeats=1)
    problem = classify.prepare(easy_sbm(), 0)
    labels, (split,) = problem.held_out

    def with_wrong(nodes):
        wrong = labels.copy()
        wrong[nodes] = (wrong[nodes] + 1) % 4
        return predicted(quick("gcn"), replace(problem, held_out=(wrong, [split])), classify)[0]

    assert (with_wrong(split.test) == with_wrong([])).all()
    assert (with_wrong(split.train) != with_wrong([])).any()


@pytest.mark.runs
def test_tables_mark_supervised_rows_and_other_tasks_skip_them(tmp_path):
    saved(
        "s.yaml",
        "experiments: [{name: e, methods: [gcn], tasks: [{name: classification, repeats: 2}, "
        "clustering], datasets: [{name: sbm, communities: 3, degree: 12, features: 8}]}]",
    )
    frame = benchkit.run("s.yaml", jobs=1, quiet=True, out="out", methods=["gcn"]).frame()
    assert set(zip(frame.task, frame.status, strict=True)) == {
        ("classification", "ok"),
        ("clustering", "skipped"),
    }
    assert "| gcn (supervised) | 0." in (tmp_path / "out" / "tables.md").read_text("utf-8")


@pytest.mark.parametrize("encoder", ["gcn", "lookup"])
def test_the_hierarchy_of_a_nested_block_model_is_found(encoder, device):
    graph, *truth = nested_sbm(12, 3)
    chosen = method("hierarchical-dmc", dim=12, levels=(3,), encoder=encoder, lr=0.1, epochs=400)
    blocks, groups = found = embed(chosen, graph, device=device).communities
    assert min(map(normalized_mutual_info_score, truth, found)) > 0.7
    assert len(set(zip(blocks, groups, strict=True))) == len(set(blocks))


def test_embed_writes_every_level(tmp_path):
    saved("g.txt", "\n".join(f"{i} {(i + 1) % 40}" for i in range(40)))
    command(
        "embed g.txt --method hierarchical-dmc --set dim=8 --set levels=[4,2] --set epochs=5 "
        "--out v.csv"
    )
    headers = [file.read_text().splitlines()[0] for file in tmp_path.glob("v*.csv")]
    assert "id,community,level_1,level_2" in headers


def test_word_methods_learn_from_the_text_where_there_is_one():
    """The edges pair each word with one partner, and the text with another."""
    rows = np.tile(np.arange(20).reshape(10, 2), (20, 20))
    edges = Graph.from_edges([(i, (i + 10) % 20) for i in range(10)], 20).adjacency
    vectors = embed(quick("oiwe", dim=16), Graph(edges, sequences=rows)).vectors
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    in_text, by_edge = (vectors[::2] * vectors[1::2]).sum(), (vectors[:10] * vectors[10:]).sum()
    assert in_text > by_edge + 2
