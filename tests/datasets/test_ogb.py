"""Small files of OGB's form must give what OGB's own readers and evaluator make of them."""

import gzip
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import benchkit
from benchkit import Context, Embedding, InputError
from benchkit_plugins.datasets import _ogb_files

from ..helpers import load, task
from .test_download import server  # noqa: F401

N = 90
SPLITS = {"arxiv": "time", "products": "sales_ranking", "ddi": "target", "collab": "time"}


@pytest.fixture
def theirs(monkeypatch):
    monkeypatch.setitem(sys.modules, "outdated", None)  # which would ask PyPI for news
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    return lambda module: pytest.importorskip(f"ogb.{module}")


def written(name):
    folder, rng = Path("data/ogb", name.replace("-", "_")), np.random.default_rng(0)
    split = folder / "split" / SPLITS[name[5:]]
    for each in (split, folder / "raw", folder / "processed"):
        each.mkdir(parents=True)
    (folder / "RELEASE_v1.txt").touch()
    pairs = rng.permutation(np.column_stack(np.triu_indices(N, 1)))
    pairs[::2] = pairs[::2, ::-1]
    train, valid, test, *negatives, _ = np.split(pairs, [600, 680, 770, 900, 1040])
    if name == "ogbl-collab":  # authors write together again, and are named in either order
        train, test = np.vstack([train, train[:50, ::-1]]), np.vstack([test, train[:9], valid[:9]])
    tables = {"edge": train, "num-node-list": [N], "num-edge-list": [len(train)]}
    tables |= {"node-label": rng.integers(4, size=N), "node_year": np.full(N, 2010)}
    tables |= {"edge_weight": rng.integers(1, 3, len(train)), "edge_year": 2000 + train[:, 0] % 17}
    if name != "ogbl-ddi":
        tables["node-feat"] = rng.standard_normal((N, 5))
    tables = {folder / "raw" / key: value for key, value in tables.items()}
    if name.startswith("ogbn"):
        parts = np.split(rng.permutation(N), [40, 60])
        tables |= dict(zip((split / p for p in ("train", "valid", "test")), parts, strict=True))
    else:
        torch.save({"edge": train}, split / "train.pt")
        for part, edges, others, year in zip(
            ("valid", "test"), (valid, test), negatives, (2018, 2019), strict=True
        ):
            dated = {"weight": np.ones(len(edges), int), "year": np.full(len(edges), year)}
            torch.save({"edge": edges, "edge_neg": others, **dated}, split / f"{part}.pt")
    for path, table in tables.items():
        np.savetxt(f"{path}.csv.gz", table, "%.6g", ",")
    return folder


@pytest.mark.parametrize(
    ("name", "options"), [("ogbn-arxiv", {"directed": True}), ("ogbn-products", {})]
)
def test_nodes_are_read_as_ogb_reads_them(name, options, theirs):
    written(name)
    data, wanted = (
        load(name, **options),
        theirs("nodeproppred").NodePropPredDataset(name, "data/ogb"),
    )
    (graph, labels), parts, (split,) = wanted[0], wanted.get_idx_split(), data.splits["given"]
    assert {*zip(*data.graph.adjacency.nonzero(), strict=True)} == {
        *map(tuple, graph["edge_index"].T)
    }
    assert np.array_equal(data.graph.features, graph["node_feat"])
    assert np.array_equal(data.labels, labels[:, 0])
    for ours, part in ((split.train, "train"), (split.validation, "valid"), (split.test, "test")):
        assert np.array_equal(ours, parts[part])


@pytest.mark.filterwarnings("ignore:Environment variable TORCH_FORCE")
@pytest.mark.parametrize(("name", "metric"), [("ogbl-ddi", "hits@20"), ("ogbl-collab", "hits@50")])
def test_links_are_split_and_scored_as_by_ogb(name, metric, theirs):
    written(name)
    data, ogb = load(name), theirs("linkproppred")
    wanted = ogb.LinkPropPredDataset(name, "data/ogb")
    chosen, seen, parts = (
        task("link-prediction", split="given"),
        np.zeros((N, N)),
        wanted.get_edge_split(),
    )
    np.add.at(seen, tuple(wanted[0]["edge_index"]), np.ravel(wanted[0].get("edge_weight", 1)))
    problem = chosen.prepare(data, 0)
    assert np.array_equal(problem.graph.adjacency.toarray(), seen), "and no held-out edge"

    shared = (seen > 0) @ (seen > 0).astype(int)  # with many ties
    (score,) = chosen.score_pair_scores(problem, shared[tuple(problem.pairs.T)])
    for ours, part in ((score.validation, parts["valid"]), (score.test, parts["test"])):
        edges, others = (shared[tuple(part[key].T)] for key in ("edge", "edge_neg"))
        found = ogb.Evaluator(name).eval({"y_pred_pos": edges, "y_pred_neg": others})
        assert 0 < ours[metric] == found[metric] < 1


@pytest.mark.parametrize("name", ["link-prediction", "link-ranking"])
@pytest.mark.parametrize("split", ["given", "time"])
def test_both_link_tasks_take_repeats_and_a_probe(name, split):
    written("ogbl-collab")
    data = load("ogbl-collab")
    chosen = task(name, split=split, scorer="hadamard", validation=0.1, test=0.15)
    problem = chosen.prepare(data.largest_component(), 0)
    (score,) = chosen.score(problem, Embedding(data.graph.features), Context())
    assert all(0 <= value <= 1 for value in score.test.values())
    probe = problem.held_out.train if name == "link-prediction" else problem.held_out.probe
    edges, others = (probe.nodes[flags] for flags in (probe.is_edge, ~probe.is_edge))
    assert problem.graph.adjacency[tuple(edges.T)].all()
    assert not {*map(frozenset, others)} & {*map(frozenset, data.edges.pairs)}


def test_a_held_out_edge_may_repeat_a_training_edge_only_at_a_later_time():
    written("ogbl-collab")
    data = load("ogbl-collab")
    for times in (None, np.zeros(len(data.edges.pairs))):
        with pytest.raises(InputError, match="is in two parts of the split"):
            timeless = replace(data, edges=replace(data.edges, times=times))
            task("link-prediction", split="given").prepare(timeless, 0)


def test_the_zip_is_downloaded_once_and_gives_what_the_folder_does(server, monkeypatch):  # noqa: F811
    folder = written("ogbl-ddi")
    unpacked = load("ogbl-ddi")
    folder.rename("ddi")
    server.content = Path(shutil.make_archive("whole", "zip", ".", "ddi")).read_bytes()
    monkeypatch.setattr(_ogb_files, "_HOST", f"http://127.0.0.1:{server.server_port}")
    for _ in range(2):
        assert np.array_equal(load("ogbl-ddi").edges.pairs, unpacked.edges.pairs)
    assert server.asked == ["/linkproppred/ddi.zip"]


class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("forced", ["0", "1"])
@pytest.mark.parametrize(
    "content", [Payload(), np.array([Payload()])], ids=["plain", "in an array"]
)
def test_a_split_runs_no_code(content, forced, monkeypatch):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", forced)
    torch.save({"edge": content}, written("ogbl-ddi") / "split/target/valid.pt")
    with pytest.raises(InputError, match=r"valid\.pt cannot be read: it is not just the arrays"):
        load("ogbl-ddi")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "ended before"),
        (lambda path: path.write_bytes(gzip.compress(b"0,1\n")), "1 rows, where 600 are due"),
    ],
)
def test_a_damaged_file_is_named(spoil, message):
    spoil(written("ogbn-arxiv") / "raw/edge.csv.gz")
    with pytest.raises(InputError, match=rf"edge\.csv\.gz cannot be read: .*{message}"):
        load("ogbn-arxiv")


def test_the_real_ddi_gives_the_published_hits(real_data):
    if not (real_data / "ogb/ogbl_ddi").is_dir():
        pytest.skip("needs the folder ogb/ogbl_ddi under BENCHKIT_DATA")
    data, chosen = load("ogbl-ddi"), task("link-prediction", split="given")
    assert (data.graph.num_nodes, data.graph.adjacency.nnz / 2) == (4267, 1_067_911)
    problem = chosen.prepare(data, 0)
    for name, published in (("common-neighbours", 0.1773), ("adamic-adar", 0.1861)):
        model = benchkit.fit_model(chosen.references()[name], problem.graph)
        (score,) = chosen.score_pair_scores(problem, model.score_pairs(*problem.pairs.T))
        assert score.test["hits@20"] == pytest.approx(published, abs=5e-5)
