"""Nodes' texts become features, and a model encodes later texts as it did the fitted ones."""

import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer

import benchkit
from benchkit import Graph, InputError, Skip, Texts, fit_model, load_model
from benchkit._engine.prepare import load_data
from benchkit._models import text
from benchkit._models.text import with_text_encoded
from benchkit.io import cached

from ..helpers import assert_close, command, dense, method

MAY = ["The cat sat, the END", "a cat and a dog", "the dog barks", "", "café, no café", "un Café"]
JUNE = ["the dog barks", "birds and more birds", "birds, a cat"]


def ring(rows, model="tfidf", features=None):
    edges = [(i, (i + 1) % len(rows)) for i in range(len(rows))]
    return Graph.from_edges(edges, len(rows), features=features, texts=Texts(rows, model))


@pytest.fixture
def transformer(monkeypatch):
    """Stands in for the library. A text's vector is its length times the one weight, and 1."""

    class Model(torch.nn.Sequential):
        max_seq_length, prompts, weight, calls = 9, None, 1.0, 0

        def __init__(self, name, device, trust_remote_code):
            super().__init__(torch.nn.PReLU(init=Model.weight))

        def encode(self, rows, **_):
            Model.calls += 1
            return np.array([[Model.weight * len(row), 1] for row in rows])

    library = SimpleNamespace(SentenceTransformer=Model)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setattr(text, "version", lambda name: "1")
    return Model


def test_tfidf_is_scikit_learns_on_the_words_that_two_texts_share():
    wanted = TfidfVectorizer(token_pattern=r"\w+", min_df=2, sublinear_tf=True).fit(MAY)
    for _ in ("computed", "from the cache"):
        may = with_text_encoded(ring(MAY))
        assert_close(dense(may.features), dense(wanted.transform(MAY)), 1e-6)
    june = with_text_encoded(ring(JUNE), may.texts.encoding)
    assert_close(dense(june.features), dense(wanted.transform(JUNE)), 1e-6)


@pytest.mark.parametrize("already_encoded", [False, True])
def test_a_saved_model_keeps_its_vocabulary(already_encoded):
    model = fit_model(method("features"), ring(MAY, features=np.arange(6)[:, None]))
    model.save("m")
    june = ring(JUNE, features=[[2], [0], [0]])
    vectors = load_model("m").embed(with_text_encoded(june) if already_encoded else june).vectors
    assert np.array_equal(vectors[0], model.embed().vectors[2])
    assert vectors[0].sum() > 3


def test_a_model_of_texts_takes_no_bare_numbers():
    model = fit_model(method("features"), ring(MAY))
    with pytest.raises(Skip, match="fitted on nodes with texts"):
        model.embed(Graph(model.graph.adjacency, model.graph.features))


def test_a_transformer_encodes_once_and_is_known_by_its_weights(transformer):
    for _ in range(2):
        fit_model(method("features"), ring(MAY, "some-model")).save("m")
    assert transformer.calls == 1
    assert load_model("m").embed(ring(["abc", " "])).vectors.tolist() == [[3, 1], [0, 0]]

    transformer.weight = 2.0
    assert with_text_encoded(ring(MAY, "some-model")).features[2, 0] == 2 * len(MAY[2])
    with pytest.raises(InputError, match="no longer the text model"):
        load_model("m").embed(ring(JUNE))


def test_a_real_transformer_knows_that_a_puppy_is_a_dog(monkeypatch):
    pytest.importorskip("sentence_transformers", reason="needs the extra text")
    hub = pytest.importorskip("huggingface_hub")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    if not isinstance(file := hub.try_to_load_from_cache(name, "modules.json"), str):
        pytest.skip(f"needs {name} in the Hugging Face cache")
    x = with_text_encoded(ring(["a dog", "puppies", "a tax"], str(Path(file).parent))).features
    assert x[0] @ x[1] > x[0] @ x[2] + 0.2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ring(["a", None]), "a string for each node"),
        (lambda: Texts("one text"), "a string for each node"),
        (lambda: Graph(np.eye(3), texts=Texts(["a"])), "with 3 rows"),
        (lambda: with_text_encoded(ring(["one", "two"])), "no two of the nodes' texts share"),
        (lambda: with_text_encoded(ring(MAY, "other")), r"pip install '\.\[text\]'"),
    ],
)
def test_bad_texts(make, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=message):
        make()


def test_a_datasets_texts_are_encoded_for_the_nodes_that_it_keeps():
    @dataclass(frozen=True)
    class Notes(benchkit.Dataset):
        name = "notes"

        def load(self, seed):
            return benchkit.Data(Graph.from_edges([(1, 2)], 6, texts=Texts(MAY)))

    graph = load_data(Notes(largest_component=True), 0).graph
    assert (graph.texts.rows, graph.texts.encoding.words) == (tuple(MAY[1:3]), ("dog",))
    with pytest.raises(InputError, match="not for texts"):
        load_data(Notes(feature_row_norm="l1"), 0)


def test_a_damaged_step_is_computed_again_and_steps_are_pruned():
    assert cached("key", lambda: {"x": np.ones(99)})["x"].sum() == 99
    assert cached("key", lambda: 1 / 0)["x"].sum() == 99
    (path,) = Path("cache").rglob("*.npz")
    path.write_bytes(path.read_bytes().replace(np.ones(1).tobytes(), bytes(8), 1))
    assert cached("key", lambda: {"x": np.ones(5)})["x"].sum() == 5
    command("cache prune --max-size 0MB")
    assert not path.exists()
