"""From nodes' texts to columns of features: by TF-IDF, or by a sentence-transformers model."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._util.digest import digest
from .._util.errors import InputError, describe
from .._util.steps import cached
from ..graph import TFIDF, Graph, TextEncoding

_MOST_WORDS = 10_000
_WORD = r"\w+"


def with_text_encoded(graph: Graph, encoding: TextEncoding | None = None) -> Graph:
    """Its features then end with its texts' columns: by `encoding`, or else as the texts ask."""
    if (texts := graph.texts) is None or (texts.encoding and encoding in (None, texts.encoding)):
        return graph
    own = graph.features
    if own is not None and texts.encoding:
        own = own[:, : -texts.encoding.width]
    model = encoding.model if encoding else texts.model
    if model == TFIDF:
        encoding = encoding or _vocabulary(texts.rows)
        columns = _tfidf(texts.rows, encoding)
    else:
        encoding, columns = _by_transformer(texts.rows, model, encoding)
    if own is not None and own.shape[1]:
        sparse = sp.issparse(own) or sp.issparse(columns)
        parts = [sp.csr_array(own), sp.csr_array(columns)] if sparse else [own, columns]
        columns = sp.hstack(parts) if sparse else np.hstack(parts)
    return replace(graph, features=columns, texts=replace(texts, model=model, encoding=encoding))


def _vocabulary(rows: Sequence[str]) -> TextEncoding:
    """The commonest words of those that two texts share."""
    from sklearn.feature_extraction.text import CountVectorizer

    def counted() -> dict[str, np.ndarray]:
        counter = CountVectorizer(token_pattern=_WORD, binary=True, min_df=2)
        try:
            counts = sp.csr_array(counter.fit_transform(rows)).sum(axis=0)
        except ValueError:
            raise InputError(
                "no two of the nodes' texts share a word, so TF-IDF gives no feature: "
                "name a sentence-transformers model"
            ) from None
        kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_WORDS])
        words = " ".join(counter.get_feature_names_out()[kept]).encode()
        return {"words": np.frombuffer(words, np.uint8), "counts": counts[kept]}

    found = cached(["vocabulary", rows, Path(__file__)], counted)
    words = tuple(found["words"].tobytes().decode().split(" "))
    # Rounded, since logarithms differ in their last bit between processors.
    rarity = (1 + np.log((1 + len(rows)) / (1 + found["counts"]))).round(6)
    return TextEncoding(TFIDF, len(words), words, tuple(rarity.tolist()))


def _tfidf(rows: Sequence[str], encoding: TextEncoding) -> sp.csr_array:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize

    def weighed() -> dict[str, np.ndarray]:
        counter = CountVectorizer(token_pattern=_WORD, vocabulary=encoding.words, dtype=np.float64)
        x = counter.transform(rows)
        x.data = (1 + np.log(x.data)) * np.array(encoding.rarity)[x.indices]
        x = normalize(x).astype(np.float32)
        return {"data": x.data, "indices": x.indices, "indptr": x.indptr}

    x = cached([encoding, rows, Path(__file__)], weighed)
    return sp.csr_array((x["data"], x["indices"], x["indptr"]), (len(rows), encoding.width))


def _by_transformer(
    rows: Sequence[str], name: str, wanted: TextEncoding | None
) -> tuple[TextEncoding, np.ndarray]:
    model = _transformer(name)
    # A name may come to mean another model.
    weights = digest({key: value.float().numpy() for key, value in model.state_dict().items()})
    settings = [repr(module) for module in model], model.max_seq_length, model.prompts
    if wanted and wanted.weights != weights:
        raise InputError(f"{name} is no longer the text model that this was fitted with")

    def encoded() -> dict[str, np.ndarray]:
        vectors = model.encode(list(rows), normalize_embeddings=True, show_progress_bar=True)
        vectors[[not row.strip() for row in rows]] = 0
        return {"vectors": vectors.astype(np.float32)}

    key = [name, weights, settings, version("transformers"), rows, Path(__file__)]
    vectors = cached(key, encoded)["vectors"]
    return TextEncoding(name, vectors.shape[1], weights=weights), vectors


def _transformer(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ModuleNotFoundError:
        raise InputError(
            f"the text model {name} needs an extra: pip install '.[text]' in benchkit's folder"
        ) from None
    try:
        # On the CPU, so that the features, and with them all keys, are the same for every device.
        return SentenceTransformer(name, device="cpu", trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot load the text model {name}, which must be {TFIDF}, a folder or a name on the "
            f"Hugging Face Hub: {describe(error)}"
        ) from None
