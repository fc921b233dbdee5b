import csv
from pathlib import Path

import numpy as np
import pytest

import benchkit
from benchkit import Context, Embedding, InputError, Skip

from ..helpers import easy_sbm, load, saved, task

TOPICS, EACH = 8, 6


@pytest.fixture
def data():
    """Runs of 20 words from one topic, which is a word's first letter."""
    rng = np.random.default_rng(0)
    topics = rng.integers(TOPICS, size=2000).repeat(20)
    text = " ".join(chr(97 + topic) + chr(97 + rng.integers(EACH)) for topic in topics)
    return load("text", path=saved("c.txt", text), min_count=1, held_out=0.5)


def by_topic(data):
    topics = np.array([ord(word[0]) - 97 for word in data.graph.node_ids])
    return Embedding(np.eye(TOPICS)[topics], [topics, topics // 4])


def scored(data, embedding, **parameters):
    chosen = task("word-intrusion", **parameters)
    (score,) = chosen.score(chosen.prepare(data, 0), embedding, Context())
    return score


def test_topics_score_one_and_noise_about_chance(data):
    noise = Embedding(np.random.default_rng(0).normal(size=(TOPICS * EACH, 200)))
    assert scored(data, by_topic(data)).test == {
        "model_labelled_precision": 1,
        "distinct_top_words": 1,
    }
    assert scored(data, noise).test["model_labelled_precision"] == pytest.approx(0.22, abs=0.06)


def test_one_topic_over_and_over_shows_in_the_distinct_words(data):
    same = Embedding(by_topic(data).vectors[:, [0] * 8])
    assert scored(data, same).test["distinct_top_words"] == 1 / 8


def test_the_judge_needs_text_of_its_own():
    with pytest.raises(Skip, match="held_out"):
        task("word-intrusion").prepare(easy_sbm(), 0)


def test_the_tree_and_the_top_words(data):
    tables = scored(data, by_topic(data)).artefacts
    tree = tables["tree"]
    assert (tree["super_topic"], tree["size"]) == ([0] * 4 + [1] * 4, [EACH] * TOPICS)
    for listed in (tree["words"], tables["top-words"]["words"]):
        assert [{w[0] for w in x.split()[:EACH]} for x in listed] == [{c} for c in "abcdefgh"]


def answered(data, separator=",", by_number=False):
    """Six answers are right, one is wrong and one is left out."""
    table = scored(data, by_topic(data)).artefacts["questions"]
    lines = [separator.join(table)]
    for number, (*words, _) in enumerate(zip(*table.values(), strict=True)):
        initials = [word[0] for word in words]
        odd = next(i for i, initial in enumerate(initials) if initials.count(initial) == 1)
        choice = (odd + (number == 0)) % 5
        answer = "" if number == 1 else str(choice + 1) if by_number else words[choice]
        lines.append(separator.join([*words, answer]))
    return "\n".join(lines)


@pytest.mark.parametrize(
    "save",
    [
        answered,
        lambda data: answered(data, ";", by_number=True),
        lambda data: "My answers\r\n\r\n" + answered(data, "\t").upper() + "\n\t\t\n",
        lambda data: "\n".join(f'who,{x},"a, note"' for x in answered(data).splitlines()),
        lambda data: "\n".join(",".join(x.split(",")[::-1]) for x in answered(data).splitlines()),
        lambda data: answered(data).encode("utf-16"),
        lambda data: answered(data) + "\n" + answered(data),
    ],
)
def test_peoples_answers_are_scored(data, save):
    score = scored(data, by_topic(data), answers=saved("a.csv", save(data)))
    assert score.test["human_precision"] == pytest.approx(6 / 7)


@pytest.mark.parametrize("line", ["a,b,c,d,e,f", "a;b;c;d;e;a"])
def test_an_answer_that_is_no_option_is_named(data, line):
    with pytest.raises(InputError, match=r"a.csv:10: expected 5 words, then one of them"):
        scored(data, by_topic(data), answers=saved("a.csv", answered(data) + f"\n{line}"))


@pytest.mark.runs
def test_a_run_exports_the_questions(data):
    saved(
        "s.yaml",
        "experiments: [{name: e, methods: [{name: nmf, dim: 8}], tasks: [word-intrusion], "
        "datasets: [{name: text, path: c.txt, min_count: 1, held_out: 0.5}]}]",
    )
    benchkit.run("s.yaml", jobs=1, quiet=True, out="out")
    (file,) = Path("out/artefacts").glob("*questions.csv")
    assert [row["answer"] for row in csv.DictReader(file.read_text().splitlines())] == [""] * 8
    assert f"[questions](artefacts/{file.name})" in Path("out/tables.md").read_text("utf-8")
    assert not list(Path("out").glob("*.png"))
