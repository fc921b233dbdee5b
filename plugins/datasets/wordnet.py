"""Open English Wordnet 2025, which builds on Princeton WordNet. Its licence is CC BY 4.0."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
import yaml

import benchkit
from benchkit.io import cached

from ._checksums import CHECKSUMS
from ._files import verified


@dataclass(frozen=True)
class WordNet(benchkit.Dataset):
    """107,519 synsets, their relations and their text; 45 lexicographer files as classes.

    117,274 edges, of every kind of relation. 7,796 nodes have none. A node's text is its words and
    its first definition. A synset's id tells its class, so methods do not get it: the nodes are
    shuffled, and `extras["synsets"]` has their ids.
    """

    name = "wordnet"
    revision = 1

    text_model: str = "tfidf"
    """`tfidf`, or a sentence-transformers model: its name or its folder."""
    part: Literal["all", "noun", "verb", "adj"] = "all"
    """Keep only the synsets of this part of speech."""

    def load(self, seed: int) -> benchkit.Data:
        sums = CHECKSUMS["wordnet"]
        names = sorted(name for name in sums if self.part in ("all", name.partition(".")[0]))
        files = verified([f"wordnet/{name}" for name in names])
        found = cached([[sums[name] for name in names], Path(__file__)], lambda: _parsed(files))
        texts = benchkit.Texts(found["texts"].tobytes().decode().split("\0"), self.text_model)
        graph = benchkit.Graph.from_edges(found["edges"], len(texts.rows), texts=texts)
        return benchkit.Data(graph, found["labels"], extras={"synsets": found["synsets"]})


def _parsed(files: Sequence[IO[bytes]]) -> dict[str, np.ndarray]:
    """The base loader keeps words such as "no" and "12" as text."""
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    synsets: dict[str, Any] = {}
    labels: dict[str, int] = {}
    for label, file in enumerate(files):
        synsets |= (own := yaml.load(file, loader))
        labels |= dict.fromkeys(own, label)
    ids = sorted(synsets, key=lambda name: hashlib.sha256(name.encode()).digest())
    place = {name: node for node, name in enumerate(ids)}
    edges = [
        (node, place[other])
        for node, name in enumerate(ids)
        for values in synsets[name].values()
        if isinstance(values, list)
        for other in values
        if isinstance(other, str) and other in place
    ]
    texts = (
        f"{', '.join(s['members'])}: {s['definition'][0]}" for s in map(synsets.__getitem__, ids)
    )
    return {
        "synsets": np.array(ids),
        "labels": np.array([labels[name] for name in ids]),
        "edges": np.array(edges),
        "texts": np.frombuffer("\0".join(texts).encode(), np.uint8),
    }


@benchkit.hookimpl
def benchkit_datasets() -> list[type[benchkit.Dataset]]:
    return [WordNet]
