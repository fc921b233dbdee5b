"""Embeddings in files, under the nodes' own ids."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from .._util.csvfile import spreadsheet_safe, write_lines
from .._util.errors import InputError
from .._util.files import Batch
from .._util.ownership import add_receipt, has_receipt, receipt_of
from ..method import Embedding
from ._arrays import read_arrays
from ._bytes import format_of
from ._table_files import read_table, read_word2vec
from ._tables import features as _features
from ._tables.column_kinds import plain_recipes
from ._tables.joining import NodeValues, join, positional
from ._tables.notes import Notes
from ._tables.raw import RawGraph

_WORD2VEC = (".txt", ".vec", ".w2v", ".emb")


def read_vectors(path: Path, ids: Sequence[str], notes: Notes) -> np.ndarray:
    """A row for each id: zeros where the file has none."""
    raw = RawGraph(list(ids), np.empty((0, 2)))
    if format_of(path) != ".npy":
        rows = join(read_word2vec(path, ids, True) or read_table(path, None, ids), ids, None, notes)
        recipes = plain_recipes(rows.table, rows.free, notes)
        for recipe in (recipe for recipe in recipes if recipe.kind == "plain"):
            rows.table.numbers(recipe.place_in(rows.table))  # which refuses a gap
        vectors = _features.from_columns(rows, recipes, len(ids), notes)[0]
    elif _beside(path, "ids").exists():
        listed = read_table(_beside(path, "ids"), "comma", ids).with_header(0)
        source = NodeValues(path, read_arrays(path)[""], join(listed, ids, "1", notes).nodes)
        vectors = _features.by_node(source, len(ids), notes)
    else:
        source = positional(path, read_arrays(path)[""], raw, notes)
        vectors = _features.by_node(source, len(ids), notes)
    return vectors if isinstance(vectors, np.ndarray) else vectors.toarray()


def check_output(path: Path, ids: Sequence[str]) -> None:
    """Before the fit, so that none is wasted."""
    kind = path.suffix.lower()
    if kind not in (".csv", ".npy", ".parquet", *_WORD2VEC):
        raise InputError(
            f"{path}: write .csv, .npy, .parquet, or word2vec text as {', '.join(_WORD2VEC)}"
        )
    if kind in _WORD2VEC and (spaced := next((i for i in ids if len(i.split()) != 1), None)):
        raise InputError(f"{path}: word2vec text cannot hold the id {spaced!r}; write .csv")


def companions_of(path: Path) -> list[Path]:
    """The files beside it that would be taken to belong to it."""
    kinds = ["ids", "communities"] if path.suffix.lower() == ".npy" else ["communities"]
    return [_beside(path, kind) for kind in kinds]


def write_vectors(path: Path, ids: Sequence[str], embedding: Embedding, batch: Batch) -> list[Path]:
    """Return the files written. An earlier embedding's companions go, so claim them first."""
    _write_matrix(batch.new(path), ids, embedding.vectors)
    companions = []
    if path.suffix.lower() == ".npy":
        companions.append(_beside(path, "ids"))
        write_rows(batch.new(companions[-1]), [], ids, ([] for _ in ids))
    if levels := embedding.communities:
        companions.append(_beside(path, "communities"))
        names = ["community", *(f"level_{level}" for level in range(1, len(levels)))]
        write_rows(batch.new(companions[-1]), names, ids, np.column_stack(levels).astype(str))
    for companion in companions_of(path):
        if companion in companions:
            add_receipt(companion, batch)
        elif has_receipt(companion):
            batch.delete(companion)
            batch.delete(receipt_of(companion))
    return [path, *companions]


def _write_matrix(path: Path, ids: Sequence[str], vectors: np.ndarray) -> None:
    kind, names = path.suffix.lower(), [f"dim_{column}" for column in range(vectors.shape[1])]
    if kind == ".csv":
        write_rows(path, names, ids, (row.astype(str) for row in vectors))
    elif kind == ".parquet":
        import pyarrow.parquet as pq

        with path.open("wb") as file:
            pq.write_table(pa.table([list(ids), *vectors.T], ["id", *names]), file)
    elif kind == ".npy":
        with path.open("wb") as file:
            # Given the file itself, NumPy would not say that the disk is full.
            np.save(SimpleNamespace(write=file.write), vectors)
    else:
        with path.open("wb") as file:
            file.write(f"{len(ids)} {len(names)}\n".encode())
            for name, row in zip(ids, vectors, strict=True):
                file.write(f"{name} {' '.join(row.astype(str))}\n".encode())


def write_rows(
    path: Path, names: Sequence[str], ids: Sequence[str], rows: Iterable[Iterable[str]]
) -> None:
    lines = ([spreadsheet_safe(name), *row] for name, row in zip(ids, rows, strict=True))
    write_lines(path, ["id", *names], lines)


def _beside(path: Path, what: str) -> Path:
    return path.with_suffix(f".{what}.csv")
