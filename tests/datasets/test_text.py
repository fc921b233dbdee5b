import bz2
import gzip
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from benchkit import InputError

from ..helpers import assert_close, dense, load, saved

WORDS = np.random.default_rng(0).choice(
    ["the", "café", "owl", "river", "stone", "wind"], 900, p=[0.4, 0.2, 0.15, 0.1, 0.1, 0.05]
)
TEXT = " ".join(WORDS)


def corpus(content, name="c.txt", **parameters):
    return load("text", path=saved(name, content), **{"min_count": 1} | parameters)


def same(a, b):
    return list(a.graph.node_ids) == list(b.graph.node_ids) and not (
        (a.graph.adjacency != b.graph.adjacency).nnz
    )


def test_the_graph_is_the_ppmi_of_the_commonest_words():
    graph = corpus(TEXT, vocabulary=5, window=2).graph
    ids = list(graph.node_ids)
    assert ids == [word for word, _ in Counter(WORDS).most_common(5)]
    kept, counts = [ids.index(word) for word in WORDS if word in ids], np.zeros((5, 5))
    for i, word in enumerate(kept):
        for other in kept[max(i - 2, 0) : i] + kept[i + 1 : i + 3]:
            counts[word, other] += 1
    wanted = np.log(counts * counts.sum() / np.outer(counts.sum(0), counts.sum(0))).clip(min=0)
    np.fill_diagonal(wanted, 0)
    assert_close(dense(graph.adjacency), wanted)


def test_rare_words_are_left_out():
    assert list(corpus("a b a c b a", min_count=2).graph.node_ids) == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "name", "parameters"),
    [
        (TEXT.upper(), "c.txt", {}),
        ("\ufeff" + TEXT.replace(" ", ",\r\n\r\n12. "), "c.txt", {}),
        (TEXT.replace("é", "e\u0301"), "c.txt", {}),
        (TEXT.encode("utf-16"), "c.txt", {"encoding": "utf-16"}),
        (gzip.compress(TEXT.encode(), mtime=0), "c.txt.GZ", {}),
        (bz2.compress(TEXT.encode()), "c.bz2", {}),
    ],
    ids=["capitals", "punctuation", "decomposed", "utf-16", "gzip", "bzip2"],
)
def test_a_text_as_people_save_it(content, name, parameters):
    assert same(corpus(content, name, **parameters), corpus(TEXT))


def test_a_zip_is_its_files_in_order():
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("b.txt", " ".join(WORDS[500:]))
        archive.writestr("a.txt", " ".join(WORDS[:500]))
        archive.writestr("__MACOSX/._a.txt", "\0")
    assert same(load("text", path=Path("c.zip"), min_count=1), corpus(TEXT))


def test_pieces_cut_no_word(monkeypatch):
    whole = corpus(TEXT)
    monkeypatch.setattr("benchkit_plugins.datasets._corpus._PIECE", 7)
    monkeypatch.setattr("benchkit_plugins._ppmi._PAIRS_AT_ONCE", 100)
    assert same(corpus(TEXT), whole)


def test_held_out_text_does_not_shape_the_graph():
    shown = [*WORDS] * 11 + [*WORDS[:100]]
    texts = (" ".join(shown + rest * 5000) for rest in (["owl", "the"], ["x", "owl"]))
    first, second = (corpus(text, held_out=0.5) for text in texts)
    assert same(first, second)
    assert (first.extras["held_out_text"] >= 0).sum() == 10_000


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"one\ntwo\ncaf\xe9", "c.txt", "c.txt:3: not utf-8 text"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-30], "c.gz", "c.gz:1: cannot be read"),
        (b"no archive", "c.zip", "c.zip:1: cannot be read"),
        (b"", "c.txt", "lower min_count"),
    ],
    ids=["encoding", "cut", "no zip", "empty"],
)
def test_bad_input_is_named(content, name, message):
    with pytest.raises(InputError, match=message):
        corpus(content, name)


def test_a_corpus_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("benchkit_plugins.datasets.text._MOST_WORDS", 100)
    with pytest.raises(InputError, match="may have 100 words"):
        corpus(TEXT)
