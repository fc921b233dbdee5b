"""Tables about nodes as people keep them: every kind of column, ids, copies and numbers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import skew, spearmanr

from benchkit import Data, InputError
from benchkit.io import GraphFile
from benchkit.io._formats import read

from ..helpers import command, dense, saved

N, RNG = 300, np.random.default_rng(0)
FRAUD, SIZE = RNG.random(N) < 0.1, RNG.normal(size=N)
EDGES = pd.DataFrame({"from": range(N - 1), "to": range(1, N)})


def reading(columns, **options):
    EDGES.to_csv("g.csv", index=False)
    pd.DataFrame({"node": range(N), **columns}).to_csv("t.csv", index=False)
    return read(GraphFile("g.csv", features="t.csv", encode=True, **options))


def kinds(columns, **options):
    return {r.column: r.kind for r in reading(columns, **options).notes.encoding}


MIXED = {
    "spend": np.where(RNG.random(N) < 0.2, np.nan, np.exp(4 * SIZE)),
    "created": RNG.integers(1.6e9, 1.7e9, N),
    "price": [f"${x:,.2f}" for x in RNG.uniform(1, 5000, N)],
    "verified": RNG.random(N) < 0.5,
    "plan": RNG.choice(["Free", "free ", "Pro", ""], N),
    "country_id": RNG.integers(5, size=N),
    "joined": pd.to_datetime(RNG.integers(1.6e9, 1.7e9, N), unit="s"),
    "bio": [" ".join(RNG.choice(list("abcdefgh"), (4, 2)).view("U2").ravel()) for _ in range(N)],
    "tags": ["|".join(RNG.choice(["x", "y", "z"], 1 + i % 3, replace=False)) for i in range(N)],
    "account_no": RNG.permutation(10**6)[:N],
    "email": [f"u{i}@example.org" for i in range(N)],
    "Unnamed: 0": RNG.permutation(N) + 1000,
    "version": 3,
}


def test_each_column_is_known_for_what_it_is_and_none_swamps_the_rest():
    found = reading(MIXED)
    assert {r.column: (r.kind, len(r.words)) for r in found.notes.encoding} == {
        **dict.fromkeys(["spend", "created", "price"], ("number", 0)),
        "verified": ("flag", 0),
        "plan": ("category", 3),
        "country_id": ("category", 5),
        "joined": ("date", 0),
        "bio": ("texts", 0),
        "tags": ("list", 3),
    }
    features, known = dense(found.graph.features).numpy(), ~np.isnan(MIXED["spend"])
    assert abs(features).max() < 4 and abs(skew(features[known, 0])) < 0.1
    assert spearmanr(features[known, 0], SIZE[known])[0] == pytest.approx(1, abs=1e-4)
    assert (features[:, 1] == ~known).all()
    said = command("inspect g.csv --features t.csv")
    assert all(repr(name) in said for name in MIXED)


def test_a_frame_gives_what_its_file_does():
    nodes = pd.DataFrame({"node": range(N), **MIXED})
    with pytest.warns(UserWarning, match="missing values"):
        data = Data.from_pandas(EDGES, nodes, encode=True)
    assert np.allclose(dense(data.graph.features), dense(reading(MIXED).graph.features), atol=1e-4)


def test_numbers_of_like_size_stay_as_they_are():
    columns = {"a": SIZE.round(3), "b": RNG.integers(5, size=N)}
    assert np.allclose(reading(columns).graph.features, np.column_stack(list(columns.values())))


def test_the_user_chooses_columns():
    assert list(kinds(MIXED, feature_columns=["account_no", "tags"])) == ["tags", "account_no"]
    assert "bio" not in kinds(MIXED, ignore_columns=["bio"])
    line = "inspect g.csv --features t.csv --json --feature-columns verified,created"
    assert json.loads(command(line))["features"] == 2
    with pytest.raises(InputError, match="Did you mean 'bio'"):
        kinds(MIXED, ignore_columns=["bios"])
    with pytest.raises(InputError, match="'verified' is what is to be predicted"):
        kinds(MIXED, label_column="verified", feature_columns=["verified"])


@pytest.mark.parametrize(
    "copy",
    [
        np.where(FRAUD, "banned", "ok"),
        100.0 * ~FRAUD,
        np.where(RNG.random(N) < 0.3, np.nan, FRAUD),
        np.where(FRAUD, [f"2024-01-{1 + i % 28:02}" for i in range(N)], ""),
        FRAUD * np.exp(SIZE),
    ],
    ids=["words", "inverted", "with gaps", "by presence", "by any amount"],
)
def test_no_copy_of_the_labels_is_a_feature(copy):
    columns = {"fraud": FRAUD, "copy": copy, "telling": SIZE + 3 * FRAUD}
    assert list(kinds(columns, label_column="fraud")) == ["telling"]


def test_no_copy_of_the_target_is_a_feature():
    columns = {
        "views": np.exp(SIZE),
        "log": SIZE,
        "rank": -SIZE.round(2),
        "x": SIZE + RNG.random(N),
    }
    assert list(kinds(columns, value_column="views")) == ["x"]


@pytest.mark.parametrize(
    ("name", "values", "is_number"),
    [
        ("y", RNG.geometric(0.15, N), True),
        ("y", np.exp(5 + SIZE).round(), True),
        ("y", SIZE, True),
        ("age", RNG.integers(18, 40, N), True),
        ("y", RNG.integers(20, size=N), False),
        ("community", RNG.geometric(0.15, N), False),
    ],
)
def test_a_count_is_not_taken_for_classes(name, values, is_number):
    found = reading({name: values, "x": RNG.random(N)}, label_column=name)
    assert (found.targets is not None) == is_number
    assert np.allclose(found.targets, values) if is_number else found.labels is not None


def test_ids_without_an_edge_can_be_kept():
    saved("g.csv", "user,item\n1,1\n1,2\n2,2\n"), saved("t.csv", "item,x\n2,5\n3,7\n1,6\n")
    graph = GraphFile("g.csv", features="t.csv", keep_isolated=True, encode=False).load().graph
    found = dict(
        zip(graph.ids, zip(graph.sides, dense(graph.features)[:, 0], strict=True), strict=True)
    )
    assert (found["item:3"], found["item:2"], graph.adjacency.nnz) == ((1, 7), (1, 5), 6)
    saved("g.csv", "1 3\n3 10\n"), saved("t.csv", "id,label\n10,a\n2,b\n1,a\n3,a\n")
    data = GraphFile("g.csv", labels="t.csv", keep_isolated=True).load()
    assert (data.graph.ids, data.labels.tolist()) == (("1", "2", "3", "10"), [0, 1, 0, 0])
    assert data.graph.adjacency.sum(axis=1).tolist() == [1, 0, 2, 1]


def test_points_that_may_group_thousands_are_refused_in_a_target():
    visits = [f"{count:,}".replace(",", ".") for count in range(1001, 1001 - 3 * N, -3)]
    with pytest.raises(InputError, match=r"t.csv:2: the point in 1.001 may mark"):
        reading({"visits": visits[:1] * 20 + visits[20:], "x": SIZE}, value_column="visits")


def test_a_row_of_totals_changes_no_feature():
    wanted = reading({"spend": np.exp(4 * SIZE)}).graph.features
    saved("t.csv", Path("t.csv").read_text() + "Total,1e12\n")
    assert (GraphFile("g.csv", features="t.csv", encode=True).load().graph.features == wanted).all()
