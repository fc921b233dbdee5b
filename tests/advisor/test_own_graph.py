"""`eval`, `embed` and `export`, on files with ids of their own."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchkit.io._tables.notes import Notes
from benchkit.io._vectors import read_vectors

from ..helpers import command, easy_sbm, saved

IDS = ["007", "7", "NA", "=1+1", *(f"u{i}" for i in range(4, 240))]
GRAPH = "g.csv --labels l.csv"


@pytest.fixture(autouse=True)
def labels():
    data = easy_sbm()
    edges = [f"{IDS[a]},{IDS[b]}" for a, b in zip(*data.graph.adjacency.nonzero(), strict=True)]
    saved("g.csv", "\n".join(["from,to", *edges]))
    saved("l.csv", "\n".join(f"{name},c{c}" for name, c in zip(IDS, data.labels, strict=True)))
    return data.labels


def results(metric):
    frame = pd.read_csv("results/g/results.csv")
    return frame[(frame.metric == metric) & ~frame.stale].set_index("method")


@pytest.mark.runs
def test_eval_ranks_saves_its_suite_and_its_winner_can_be_embedded():
    printed = command(f"eval {GRAPH} --seeds 1 --jobs 1")
    accuracy = results("micro_f1")
    assert {"dmc", "gic", "dgi", "spectral", "deepwalk", "random"} < set(accuracy.index)
    assert set(results("nmi").status) == set(results("ap").status) == {"ok"}
    ranking = pd.read_csv("results/g/ranking.csv", index_col="method")
    stored = results("accuracy").query("task == 'classification'").validation
    assert ranking.validation.tolist() == sorted(stored.groupby("method").first(), reverse=True)
    assert f" 1. {ranking.index[0]} " in printed
    winner = ranking.query("role in ('method', 'control')").index[0]
    assert ", 0 new from 0 fits" in command("run results/g/suite.yaml --out results/g")

    command("embed --from results/g --out embedding.csv")
    chosen = json.loads(accuracy.params[winner])
    settings = " ".join(f"--set '{name}={json.dumps(value)}'" for name, value in chosen.items())
    command(f"embed g.csv --method {winner} {settings} --out direct.csv")
    assert Path("embedding.csv").read_text() == Path("direct.csv").read_text()
    command("embed --from results/g --method gic --out gic.csv")
    assert pd.read_csv("gic.csv").shape == (240, 1 + 60)

    saved("g.csv", Path("g.csv").read_text() + "\nu5,new")
    assert "the graph has changed" in command("embed --from results/g --out x.csv", status=2)
    command("embed g.csv --from results/g --method spectral --out x.csv")
    assert "new" in set(pd.read_csv("x.csv").id)


@pytest.mark.parametrize("suffix", ["csv", "npy", "parquet", "txt"])
def test_embeddings_come_back_under_their_ids(suffix, labels):
    command(f"embed g.csv --method dmc --set dim=8 --set epochs=80 --set lr=5e-2 --out e.{suffix}")
    notes = Notes()
    vectors = read_vectors(Path(f"e.{suffix}"), IDS, notes)
    assert (vectors.shape, notes.warnings) == ((240, 8), [])
    communities = pd.read_csv("e.communities.csv", dtype=str, keep_default_na=False)
    found = dict(zip(communities.id.str.removeprefix("'"), communities.community, strict=True))
    assert [int(found[name]) for name in IDS] == vectors.argmax(axis=1).tolist()
    assert "'=1+1" in set(communities.id)
    centres = np.stack([vectors[labels == c].mean(axis=0) for c in range(4)])
    assert (
        np.linalg.norm(vectors[:, None] - centres, axis=2).argmin(axis=1) == labels
    ).mean() > 0.8


def test_embed_needs_no_method(labels):
    command("embed g.csv --out e.npy")
    vectors = read_vectors(Path("e.npy"), IDS, Notes())
    centres = np.stack([vectors[labels == c].mean(axis=0) for c in range(4)])
    assert vectors.shape == (240, 64) and ((vectors @ centres.T).argmax(1) == labels).mean() > 0.95


@pytest.mark.runs
def test_outside_vectors_predict_links_only_if_made_from_the_exported_graph():
    def links(arguments):
        command(f"eval {GRAPH} --method random --seeds 1 --jobs 1 {arguments}")
        assert results("micro_f1").value["e.txt"] > 0.9
        return results("ap").loc["e.txt"]

    command("embed g.csv --method spectral --set dim=4 --out e.txt")
    assert "have seen the test edges" in links("--embedding e.txt").reason
    assert "held out" in links("--embedding e.txt --trained-on g.csv").reason
    command("export g.csv --out train.csv")
    command("embed train.csv --method spectral --set dim=4 --out e.txt")
    assert links("--embedding e.txt --trained-on train.csv").value > 0.7


@pytest.mark.runs
def test_eval_splits_by_time_and_gives_two_classes_auc(labels):
    lines = Path("g.csv").read_text().splitlines()[1:]
    times = np.random.default_rng(0).permutation(len(lines))
    timed = [f"{line},{time}" for line, time in zip(lines, times, strict=True)]
    saved("g.csv", "\n".join(["from,to,day", *timed, "u9,newcomer,99999"]))
    saved("l.csv", json.dumps(dict(zip(IDS, (labels % 2).tolist(), strict=True)))).rename("l.json")
    line = "eval g.csv --labels l.json --time-column day --method spectral --jobs 1"
    assert "--label-time" in command(line, 2)
    command(f"{line} --label-time static")
    assert set(results("auc").task) == {"classification", "link-prediction"}
    assert results("auc_unseen").status["spectral"] == "ok"


@pytest.mark.runs
def test_a_two_mode_graph_keeps_its_sides():
    pairs = np.random.default_rng(0).integers(1, [30, 50], (300, 2))
    saved("g.csv", "\n".join(f"{user},{item}" for user, item in pairs))
    assert "No recommendation" in command("eval g.csv --bipartite --method random --jobs 1")
    assert "bipartite: true" in Path("results/g/suite.yaml").read_text()
    command("export g.csv --bipartite --out train.csv")
    exported = pd.read_csv("train.csv")
    assert [set(exported[end].str[:7]) for end in ("source", "target")] == [
        {"source:"},
        {"target:"},
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("embed g.csv --method dmc --set dimm=3 --out e.csv", "Did you mean 'dim'"),
        ("embed g.csv --method dmc --set dim=0 --out e.csv", "greater than 0"),
        ("embed g.csv --method dmc --set dim --out e.csv", "KEY=VALUE"),
        ("embed g.csv --method dmc --out e.xlsx", "write .csv"),
        ("embed g.csv --method dmc --out g.csv", "one of the input files"),
        ("embed --out e.csv", "give either"),
        ("eval g.csv --labels l.csv --train 1.5", "between 0 and 1"),
        ("eval g.csv --train 0.5", "is of the labels"),
        ("eval g.csv --labels l.csv --label-time 5", "give --time-column"),
        ("eval g.csv --text-model other", "needs a column of text"),
        ("embed --from nowhere --out e.csv", "no current result"),
        ("inspect h.csv", "there is no file h.csv"),
        ("inspect digits --labels l.csv", "--labels is for files"),
        ("eval g.csv --labels absent.csv", "there is no file absent.csv"),
        ("eval g.csv --embedding absent.csv", "there is no file absent.csv"),
        ("eval g.csv --metric spearman", "give --value-column"),
        ("eval g.csv --labels l.csv --metric auc", "auc needs two classes"),
        ("eval g.csv --metric ndgc", "Did you mean 'ndcg@10'"),
        ("eval g.csv --labels l.csv --value-column 2", "l.csv:1: column 2 is 'c1', not a number"),
        ("predict --from nowhere --out p.csv", "no current result"),
        ("predict --from nowhere --out p.xlsx", ".csv or .parquet"),
        ("eval l.csv --method nope", "unknown method"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in command(arguments, status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
