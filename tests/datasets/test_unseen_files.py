"""Datasets whose real files are too large for the tests, on small files of their form."""

import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from benchkit import InputError
from benchkit_plugins.datasets import _files

from ..helpers import load
from .test_download import server  # noqa: F401


def serve(server, monkeypatch, file, content):  # noqa: F811
    """Known by its hash in git, as git itself computes it."""
    hashed = subprocess.check_output(["git", "hash-object", "--stdin"], input=content)
    folder, name = file.split("/")
    monkeypatch.setitem(_files.CHECKSUMS[folder], name, f"git:{hashed.decode().strip()}")
    server.content = content


def test_wikics_is_read_as_by_the_loader_that_its_authors_wrote_for_pyg(server, monkeypatch):  # noqa: F811
    from torch_geometric.datasets import WikiCS

    rng, n = np.random.default_rng(0), 30
    parts = np.c_[rng.integers(3, size=(4, 20)), np.full((4, 10), 3)]
    masks = {f"{part}_masks": parts == i for i, part in enumerate(["train", "val", "stopping"])}
    content = masks | {"test_mask": parts[0] == 3, "features": rng.random((n, 5))}
    content = {key: value.tolist() for key, value in content.items()}
    content["labels"] = rng.integers(3, size=n).tolist()
    content["links"] = [[(i + 1) % n, (i + 7) % n][: i % 3] for i in range(n)]
    serve(server, monkeypatch, "wikics/data.json", json.dumps(content).encode())
    Path("pyg/raw").mkdir(parents=True)
    Path("pyg/raw/data.json").write_bytes(server.content)

    data, wanted = load("wikics"), WikiCS("pyg", is_undirected=True)[0]
    assert np.array_equal(data.graph.adjacency.nonzero(), wanted.edge_index)
    assert np.array_equal(data.graph.features, wanted.x)
    assert np.array_equal(data.labels, wanted.y)
    assert len(data.splits["given"]) == 4
    for i, split in enumerate(data.splits["given"]):
        theirs = wanted.train_mask[:, i], wanted.val_mask[:, i], wanted.test_mask
        for nodes, mask in zip((split.train, split.validation, split.test), theirs, strict=True):
            assert np.array_equal(nodes, np.flatnonzero(mask))


@pytest.mark.parametrize("name", ["roman-empire", "amazon-ratings", "questions"])
def test_platonovs_larger_graphs_are_read_as_their_smaller_ones(name, server, monkeypatch):  # noqa: F811
    masks = {
        f"{part}_masks": np.eye(3, dtype=bool)[[i]]
        for i, part in enumerate(["train", "val", "test"])
    }
    arrays = {"node_features": np.eye(3), "node_labels": [1, 0, 1], "edges": [[0, 1], [1, 2]]}
    np.savez(file := io.BytesIO(), **arrays, **masks)
    stem = name.replace("-", "_")
    serve(server, monkeypatch, f"heterophilous/{stem}.npz", file.getvalue())
    data = load(name)
    assert (data.graph.adjacency.nnz, data.splits["given"][0].test.tolist()) == (4, [2])
    assert server.asked == [f"/{_files._PLATONOV}/{stem}.npz"]

    Path(f"data/heterophilous/{stem}.npz").write_bytes(file.getvalue()[:-1])
    with pytest.raises(InputError, match="wrong checksum"):
        load(name)
