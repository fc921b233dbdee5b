"""`embed --save-model` and `embed --model`."""

import json
from pathlib import Path

import pytest

from ..helpers import command, saved

FIT = "embed g.csv --features x.csv --method dgi --set dim=4 --set epochs=5"


def ring(n, first=0):
    return "".join(f"n{first + i},n{first + (i + 1) % n}\n" for i in range(n))


def table(n, header="id,age,height"):
    return f"{header}\n" + "".join(f"n{i},{i % 7},{i % 5 + 0.5}\n" for i in range(n))


@pytest.fixture(autouse=True)
def fitted(isolated):
    saved("g.csv", ring(20))
    saved("x.csv", table(20))
    assert "wrote m.txt" in command(f"{FIT} --save-model m.txt --out v.csv")


def test_a_saved_model_embeds_a_larger_graph():
    saved("more.csv", ring(20) + ring(10, first=20))
    saved("more-x.csv", table(30))
    command("embed more.csv --features more-x.csv --model m.txt --out w.csv")
    old, new = (set(Path(name).read_text().splitlines()) for name in ("v.csv", "w.csv"))
    assert old < new and len(new) == 31


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("g.csv --features swapped.csv", "no column 'age', which was a feature"),
        ("g.csv", "this graph has none"),
        ("weighted.csv --features x.csv", "only this graph has weights"),
        ("g.csv --features x.csv --weights ignored", "--weights"),
        ("g.csv --features x.csv --set dim=3", "fits nothing"),
        ("g.csv --features x.csv --method gic", "fits nothing"),
    ],
)
def test_a_graph_that_would_mean_something_else_is_refused(line, complaint):
    saved("swapped.csv", table(20, "id,height,years"))
    saved("weighted.csv", "source,target,weight\n" + ring(20).replace("\n", ",2.5\n"))
    assert complaint in command(f"embed {line} --model m.txt --out w.csv", 2)
    assert not Path("w.csv").exists()


def test_a_model_keeps_the_encoding_of_its_columns():
    def row(i):
        return f"n{i}", "" if i % 5 == 0 else f"{3**i}", "abc"[i % 3], f"2024-03-{1 + i % 28:02}"

    saved("x.csv", "id,spend,plan,joined\n" + "".join(",".join(row(i)) + "\n" for i in range(20)))
    command("embed g.csv --features x.csv --method features --save-model m --out v.csv")
    # Other medians, ranks and categories, a further column, and another order.
    later = [row(i) if i < 20 else (f"n{i}", "-5", "new", "2030-01-01") for i in range(30)]
    saved(
        "y.csv", "note,joined,plan,spend,id\n" + "".join(f"x,{','.join(r[::-1])}\n" for r in later)
    )
    saved("more.csv", ring(20) + ring(10, first=20))
    command("embed more.csv --features y.csv --model m --out w.csv")
    old, new = (set(Path(name).read_text().splitlines()) for name in ("v.csv", "w.csv"))
    assert old < new and len(new) == 31


def test_features_given_as_lists_of_ids_must_be_the_same_ones():
    for name, last in ("a.json", "c"), ("b.json", "d"):
        saved(name, json.dumps({f"n{i}": ["a", "b", last][i % 3 :] for i in range(20)}))
    command("embed g.csv --features a.json --method propagated --save-model p --out w.csv")
    assert "feature 3 was 'c'" in command("embed g.csv --features b.json --model p --out w.csv", 2)


@pytest.mark.parametrize(
    "line",
    [
        "embed g.csv --features x.csv --model m.txt --out m.txt",
        f"{FIT} --save-model x.csv --out w.csv",
        f"{FIT} --save-model w.csv --out w.csv",
        f"{FIT} --save-model w.ids.csv --out w.npy",
        f"{FIT} --plugin p.py --save-model p.py --out w.csv",
        "embed g.ids.csv --method random --out g.npy",
        "embed g.communities.csv --method nmf --out g.txt",
    ],
)
def test_no_output_replaces_an_input_or_another_output(line):
    saved("p.py", "")
    for name in ("g.ids.csv", "g.communities.csv"):
        saved(name, ring(20))
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    assert "choose another name" in command(line, 2)
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_a_supervised_method_says_that_it_has_no_vectors():
    assert "gives no embedding" in command("embed g.csv --method gcn --out w.csv", 2)


@pytest.mark.parametrize("method", ["deepwalk", "dmc --set encoder=lookup --set epochs=2"])
def test_a_method_without_a_model_says_so(method):
    said = command(f"embed g.csv --method {method} --save-model none --out w.csv", 2)
    assert "no model to save" in said
    assert not Path("none").exists()
