"""The recommended predictor on data that `eval` never saw, beside twenty lines of scikit-learn.

The samples are public files, which BENCHKIT_DATA must have in a folder `samples`.
"""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import normalize

import benchkit
from benchkit import Data
from benchkit.io import GraphFile
from benchkit_plugins.datasets.wordnet import WordNet

HALF_A_YEAR = 182.5 * 86_400
JOBS = int(os.environ.get("BENCHKIT_BENCHMARK_JOBS", 2))


@pytest.fixture
def samples():
    if not (folder := Path(os.environ.get("BENCHKIT_DATA", ""), "samples")).is_dir():
        pytest.skip("needs the public samples, in BENCHKIT_DATA/samples")
    return folder


def recommend(data, **options):
    found = benchkit.recommend(data, jobs=JOBS, quiet=True, **options)
    print(found)
    return found


def promised(found):
    measured = found.predictor.measured
    return {"eval's score": measured.score, "from": measured.low, "to": measured.high}


def ndcg(offered, wanted):
    """Both are by source: its ten targets in order, and the set of those that came."""
    gains = 1 / np.log2(np.arange(10) + 2)
    return np.mean(
        [
            gains @ [target in own for target in offered[source]] / gains[: len(own)].sum()
            for source, own in wanted.items()
        ]
    )


def test_who_writes_to_whom_next(samples, note):
    rows = pd.read_csv(samples / "messages/CollegeMsg.txt", sep=r"[\s,]+", engine="python")
    rows.columns = ["source", "target", "time"]
    past, future = rows[: (cut := round(0.85 * len(rows)))], rows[cut:]
    old, known = set(zip(past.source, past.target, strict=True)), {*past.source, *past.target}
    wanted = {}
    for source, target in zip(future.source, future.target, strict=True):
        if {source, target} <= known and (source, target) not in old:
            wanted.setdefault(source, set()).add(target)

    data = Data.from_pandas(past, directed=True, time_column="time")
    found = recommend(data)
    ours = found.predict(data).groupby("source").target.agg(list)
    lately = past[-len(past) // 20 :]
    active = pd.concat([lately.source, lately.target]).value_counts().index
    theirs = {s: [t for t in active if t != s and (s, t) not in old][:10] for s in wanted}
    scores = {"ndcg@10": ndcg(ours, wanted), "recent activity": ndcg(theirs, wanted)}
    note(scores | promised(found))


def by_hand(ratings, now, nodes):
    """Degrees, signs and recency, in and out."""
    columns = []
    for end in ("source", "target"):
        for own in (
            ratings,
            ratings[ratings.rating < 0],
            ratings[ratings.time > now - HALF_A_YEAR],
        ):
            by_node = own.groupby(end)
            columns += [by_node.size(), by_node.rating.mean(), now - by_node.time.max()]
    return pd.concat(columns, axis=1).reindex(nodes).fillna(-1).to_numpy()


@pytest.mark.parametrize("day", ["2012-07-01", "2013-01-01", "2013-07-01"])
def test_who_is_rated_down_next(day, samples, note):
    names = ["source", "target", "rating", "time"]
    ratings = pd.read_csv(samples / "bitcoin/soc-sign-bitcoinalpha.csv.gz", names=names)
    then = pd.Timestamp(day).timestamp()
    now = then + HALF_A_YEAR

    def outcome(time):
        before = ratings[ratings.time < time]
        nodes = np.union1d(before.source, before.target)
        after = ratings[(ratings.time >= time) & (ratings.time < time + HALF_A_YEAR)]
        return before, nodes, np.isin(nodes, after.target[after.rating < 0])

    (earlier, labelled, labels), (known, nodes, truth) = outcome(then), outcome(now)
    table = pd.DataFrame({"id": labelled, "label": np.where(labels, "bad", "fine")})
    data = Data.from_pandas(known, table, "label", directed=True, time_column="time", features=[])
    found = recommend(data, label_time=then)
    if not found.method:
        return note({"recommendations": 0, "positive labels": labels.sum()})
    risk = found.predict(data).set_index("id").probability_bad[nodes]
    forest = RandomForestClassifier(300, min_samples_leaf=3, random_state=0)
    forest.fit(by_hand(earlier, then, labelled), labels)
    theirs = forest.predict_proba(by_hand(known, now, nodes))[:, 1]
    scores = {"ap": risk, "random forest": theirs}
    rates = {"mean risk": risk.mean(), "true rate": truth.mean(), "rate at the fit": labels.mean()}
    return note(
        {k: average_precision_score(truth, x) for k, x in scores.items()} | rates | promised(found)
    )


def test_the_class_of_a_new_word(note):
    whole = WordNet(part="verb").load(0)
    graph, labels = replace(whole.graph, ids=range(whole.graph.num_nodes)), whole.labels
    is_new = np.random.default_rng(0).random(len(labels)) < 0.1
    old = np.flatnonzero(~is_new)
    found = recommend(Data(graph.subgraph(old), labels[old]))
    ours = found.predict(graph).prediction.to_numpy()

    words = TfidfVectorizer(min_df=2, sublinear_tf=True).fit([graph.texts.rows[n] for n in old])

    def columns(own):
        x = words.transform(own.texts.rows)
        return sp.hstack([x, normalize(own.adjacency, "l1") @ x], "csr")

    linear = LogisticRegression(max_iter=500).fit(3 * columns(graph.subgraph(old)), labels[old])
    scores = {"accuracy": ours, "linear model": linear.predict(3 * columns(graph))}
    note({k: np.mean((x == labels)[is_new]) for k, x in scores.items()} | promised(found))


SAMPLES = {
    "twitch": {
        "path": "twitch/ENGB_edges.csv",
        **dict.fromkeys(["labels", "features"], "twitch/ENGB_target.csv"),
        "label_column": "partner",
    },
    "airports": {
        "path": "airports/usa-airports.edgelist",
        "labels": "airports/labels-usa-airports.txt",
    },
    "movielens": {"path": "movielens/ratings.csv"},
    "traffic": {"path": "traffic/chameleon_edges.csv", "labels": "traffic/chameleon_target.csv"},
}


@pytest.mark.parametrize("name", SAMPLES)
def test_from_a_tenth_of_the_labels(name, samples, note):
    given = {k: v if k.endswith("column") else samples / v for k, v in SAMPLES[name].items()}
    note(promised(recommend(GraphFile(**given), train=0.1 if "labels" in given else None)))
