"""A folder as the Open Graph Benchmark unpacks it: edges, counts, features, labels and a split."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from .._util.errors import InputError
from ._bytes import parsing, read_bytes
from ._tables import plausibility
from ._tables.advice import option
from ._tables.notes import Notes
from ._tables.options import ReadingOptions
from ._tables.raw import RawGraph, check_nodes


def _file(folder: Path, name: str) -> Path | None:
    paths = (
        place / f"{name}.csv{end}" for place in (folder, folder / "raw") for end in ("", ".gz")
    )
    return next(filter(Path.is_file, paths), None)


def is_ogb_folder(path: Path) -> bool:
    return bool(path.is_dir() and _file(path, "edge") and _file(path, "num-node-list"))


def _numbers(folder: Path, name: str, dtype: type, rows: int | None = None) -> Any:
    import pandas as pd

    if (path := _file(folder, name)) is None:
        return None
    with parsing(path, "a table of numbers"):
        content = io.BytesIO(read_bytes(path))
        table = pd.read_csv(content, header=None, dtype=dtype, skip_blank_lines=False).to_numpy()
    if rows not in (None, len(table)):
        raise InputError(f"{path}: {len(table):,} rows, where {rows:,} are due")
    return table


def check_alone(file: ReadingOptions) -> None:
    """In OGB's edge file, each graph numbers its nodes from 0."""
    folder = file.path.parent
    if file.path != _file(folder, "edge") or not is_ogb_folder(folder):
        return
    if len(sizes := _numbers(folder, "num-node-list", np.int64)) > 1:
        cause = (
            f"num-node-list.csv tells of {len(sizes):,} graphs, whose {sizes.sum():,} nodes "
            f"would be laid over each other as {sizes.max():,}: name the folder, {folder}"
        )
        plausibility.stop(file.path, "graphs", file.accept, cause)


def read_folder(file: ReadingOptions, notes: Notes) -> RawGraph:
    """Several graphs become the components of one, with their nodes numbered on."""
    folder, notes.format = file.path, "OGB"
    if any(file.edge_columns) or file.format:
        raise InputError(
            f"{folder}: an OGB folder has no columns to name, and no {option('format')}"
        )
    sizes, pairs = (_numbers(folder, name, np.int64) for name in ("num-node-list", "edge"))
    sizes, counts = sizes[:, 0], _numbers(folder, "num-edge-list", np.int64, len(sizes))
    counts = np.array([len(pairs)]) if counts is None else counts[:, 0]
    check_nodes(folder, n := int(sizes.sum()))
    fits = len(counts) == len(sizes) and counts.min() >= 0 and counts.sum() == len(pairs)
    if (
        not fits
        or pairs.shape[1] != 2
        or pairs.min() < 0
        or (pairs.max(1) >= sizes.repeat(counts)).any()
    ):
        raise InputError(
            f"{folder}: its edges do not fit its lists of the numbers of nodes and edges"
        )
    pairs = pairs + (sizes.cumsum() - sizes).repeat(counts)[:, None]
    raw = RawGraph(list(map(str, range(n))), pairs.astype(np.int32), file_order=np.arange(n))
    if (
        file.weights != "ignored"
        and (weights := _numbers(folder, "edge_weight", float, len(pairs))) is not None
    ):
        raw.weights = weights[:, 0]
    raw.features = _numbers(folder, "node-feat", np.float32, n)
    raw.labels = _numbers(folder, "node-label", float, n)
    for split in sorted(folder.glob("split/*")) if len(sizes) == 1 else ():
        parts = [_numbers(split, part, np.int64) for part in ("train", "valid", "test")]
        if all(part is not None for part in parts):
            if not all(0 <= part.min() <= part.max() < n for part in parts):
                raise InputError(f"{split}: it has nodes outside 0 to {n - 1}")
            raw.splits = [*raw.splits, [part[:, 0] for part in parts]]
    notes.say(folder, f"an OGB folder{f' of {len(sizes):,} graphs' if sizes[1:].size else ''}")
    return raw
