"""A whole DeepWalk fit on Cora: ten walks of 80 a node, window 10, 5 negatives, one pass."""

import os

import numpy as np
import pytest

from benchkit import Embedding, nn


@pytest.fixture
def against(plugin, load, context, race):
    data, method = load("cora"), plugin("method", "deepwalk")
    task = plugin("task", "classification", repeats=50)

    def against(name, peer):
        vectors = {}
        plugin("method", "deepwalk", walks=1).fit(data.graph, context).embed(data.graph)
        notes = race(
            lambda: vectors.update(benchkit=method.fit(data.graph, context).embed(data.graph)),
            {name: lambda: vectors.update({name: peer(method, data.graph)})},
            rounds=3,
        )
        for side, found in vectors.items():
            scores = task.score(task.prepare(data, 0), Embedding(found), context)
            notes[f"{side} accuracy"] = np.mean([score.test["accuracy"] for score in scores])
        assert notes["benchkit accuracy"] > notes[f"{name} accuracy"] - 0.01

    return against


def test_deepwalk_gensim(against, context):
    models = pytest.importorskip("gensim.models")

    def fit(method, graph):
        rng = np.random.default_rng(0)
        model = models.Word2Vec(
            nn.random_walks(graph.adjacency, method.walks, method.length, rng).tolist(),
            vector_size=method.dim,
            window=method.window,
            negative=method.negatives,
            sample=method.subsample,
            sg=1,
            min_count=0,
            epochs=1,
            workers=context.threads,
        )
        return model.wv[range(graph.num_nodes)]

    against("gensim", fit)


def test_deepwalk_ensmallen(against, context, tmp_path):
    os.environ["RAYON_NUM_THREADS"] = str(context.threads)
    ensmallen = pytest.importorskip("ensmallen")

    def fit(method, graph):
        np.savetxt(tmp_path / "edges", np.column_stack(graph.adjacency.nonzero()), "%d", ",")
        theirs = ensmallen.Graph.from_csv(
            edge_path=str(tmp_path / "edges"),
            edge_list_header=False,
            edge_list_separator=",",
            sources_column_number=0,
            destinations_column_number=1,
            directed=False,
            verbose=False,
        )
        model = ensmallen.models.SkipGram(
            embedding_size=method.dim,
            iterations=method.walks,
            walk_length=method.length,
            window_size=method.window,
            number_of_negative_samples=method.negatives,
            epochs=1,
            random_state=0,
            verbose=False,
        )
        vectors = model.fit_transform(theirs)[0]
        return vectors[np.argsort(list(map(int, theirs.get_node_names())))]

    against("ensmallen", fit)
