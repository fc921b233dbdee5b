"""From a file's edges and what is known of its nodes to the parts of a `Data`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ..._adjacency import entry_numbers, unweighted
from ..._util.errors import InputError
from ..._util.memory import release_freed_memory
from ...dataset import Data, EdgeTable, Split
from ...graph import TFIDF, Graph, Texts, distinct_ids
from . import plausibility
from .advice import option
from .node_data import NodeData
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph
from .two_mode import find_sides

_SHOWN = 5  # edges


@dataclass(frozen=True)
class Reading:
    graph: Graph
    labels: np.ndarray | None
    splits: Sequence[Sequence[np.ndarray]]
    recorded: RawGraph | None
    """The edges as they were recorded, if they have times or parts."""
    notes: Notes
    counts: dict[str, int]
    """Of the edges as the file has them."""
    targets: np.ndarray | None = None
    label_times: np.ndarray | None = None


def assemble(raw: RawGraph, nodes: NodeData, file: ReadingOptions, notes: Notes) -> Reading:
    ids = distinct_ids(raw.ids, len(raw.ids))  # now, while the graph takes no memory yet
    plausibility.check_ids(pa.array(raw.ids, pa.large_string()), file.path, file.accept)
    plausibility.check_labels(
        nodes.labels, notes.class_names, file.labels or file.path, file.accept
    )
    pa.default_memory_pool().release_unused()
    release_freed_memory()
    for row, pair in enumerate(raw.pairs[:_SHOWN].tolist()):
        weight = [] if raw.weights is None else [float(raw.weights[row])]
        notes.first_edges.append([*(raw.ids[node] for node in pair), *weight])
    notes.prefixes = list(raw.prefixes)
    counts = _keep_edges(raw, file)
    if not counts["edges"]:
        raise InputError(f"{file.path}: no edge joins two different nodes")

    if file.bipartite is False:
        raw.sides = None
    elif file.bipartite and raw.sides is None:
        raw.sides = find_sides(raw, file)
    directed = file.directed and raw.directed is not False
    recorded = None if raw.times is None and raw.parts is None else replace(raw)
    adjacency = _taken_as_adjacency(raw, directed, counts["repeats"])
    texts = Texts(nodes.texts, file.text_model) if nodes.texts else None
    if not texts and file.text_model != TFIDF:
        raise InputError(f"{option('text_model')} needs a column of text in {option('features')}")
    graph = Graph(
        adjacency, nodes.features, directed, ids, None, raw.sides, texts, None, nodes.table
    )
    if raw.directed and not directed:
        notes.warnings.append(
            f"the file is directed, and is read as undirected; {option('directed', True)} "
            "keeps it so"
        )
    if file.directed and not directed:
        counts["directed_edges"] = 2 * counts["edges"]
        notes.warnings.append("the file is undirected, so each edge goes both ways")
    if counts["zero_weights"]:
        notes.warnings.append(
            f"{counts['zero_weights']:,} rows have weight 0, and so are no edge; "
            f"{option('weights', 'ignored')} keeps them"
        )
    if not directed and (cancelled := counts["edges"] - graph.adjacency.nnz // 2):
        notes.warnings.append(f"{cancelled} pairs have weights that cancel out, and so no edge")
    if graph.signed:
        notes.warnings.append(
            "some weights are negative, which few methods take: "
            f"{option('weights', 'positive')} drops those edges, and "
            f"{option('weights', 'ignored')} keeps them all"
        )
    return Reading(
        graph, nodes.labels, nodes.splits, recorded, notes, counts, nodes.targets, nodes.label_times
    )


def _taken_as_adjacency(raw: RawGraph, directed: bool, repeats: int) -> sp.csr_array:
    """`raw` is left without its edges, whose memory the graph needs."""
    pairs, weights, n = raw.pairs, raw.weights, len(raw.ids)
    raw.pairs, raw.weights = np.empty((0, 2), np.int32), None
    if weights is None:
        numbers = entry_numbers(pairs, directed)
        del pairs
        return unweighted(numbers, n, directed)
    if repeats:
        pairs, weights = _summed(pairs, weights, n)
    return sp.csr_array((weights, tuple(pairs.T)), shape=(n, n))


def _keep_edges(raw: RawGraph, file: ReadingOptions) -> dict[str, int]:
    """Drop the rows that are no edge, and count what there was."""
    keep = raw.pairs[:, 0] != raw.pairs[:, 1]
    counts = {
        "rows": len(keep),
        "loops": int((~keep).sum()),
        "zero_weights": 0,
        "negative_weights": 0,
    }
    if raw.weights is not None:
        counts["zero_weights"] = int((keep & (raw.weights == 0)).sum())
        counts["negative_weights"] = int((keep & (raw.weights < 0)).sum())
        keep &= raw.weights > 0 if file.weights == "positive" else raw.weights != 0
    for name in ("pairs", "weights", "times", "parts"):
        if (column := getattr(raw, name)) is not None and not keep.all():
            setattr(raw, name, _rows_of(column, keep))

    counts["edges"], counts["directed_edges"] = _distinct(raw.pairs, len(raw.ids))
    counts["repeats"] = (
        len(raw.pairs) - counts["directed_edges" if file.directed or raw.both_ways else "edges"]
    )
    return counts


def _rows_of(column: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """A pair goes as one number, which spares NumPy a list of the rows' places."""
    if column.ndim == 1:
        return column[keep]
    pairs = np.ascontiguousarray(column, np.int32).view(np.int64).ravel()
    return pairs[keep].view(np.int32).reshape(-1, 2).astype(column.dtype, copy=False)


def _distinct(pairs: np.ndarray, n: int) -> tuple[int, int]:
    """How many pairs differ: regardless of their direction, and with it."""
    sources, targets = pairs.T
    numbers = np.minimum(sources, targets, dtype=np.int64)
    numbers *= n
    numbers += np.maximum(sources, targets)
    numbers *= 2
    numbers += sources > targets
    numbers.sort()
    directed = np.count_nonzero(numbers[1:] != numbers[:-1]) + bool(len(pairs))
    numbers >>= 1
    return int(np.count_nonzero(numbers[1:] != numbers[:-1]) + bool(len(pairs))), int(directed)


def _summed(pairs: np.ndarray, weights: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Repeats added in order of size, so that not even the rounding depends on the lines' order."""
    numbers = pairs[:, 0].astype(np.int64) * n + pairs[:, 1]
    ordered = np.sort(numbers)
    repeated = pc.is_in(numbers, pa.array(ordered[1:][np.diff(ordered) == 0])).to_numpy(False)
    rows = np.flatnonzero(repeated)  # sorting these alone is much quicker
    rows = rows[np.lexsort([weights[rows], numbers[rows]])]
    starts = np.flatnonzero(np.diff(numbers[rows], prepend=-1))
    sums = np.add.reduceat(weights[rows], starts)
    return np.vstack([pairs[~repeated], pairs[rows[starts]]]), np.append(weights[~repeated], sums)


def data_of(reading: Reading) -> Data:
    raw, splits = reading.recorded, [Split(*parts) for parts in reading.splits]
    edges = EdgeTable(raw.pairs, raw.weights, raw.times, raw.parts) if raw else None
    given = {"given": splits} if splits else {}
    answers = reading.targets, reading.label_times, tuple(reading.notes.class_names) or None
    return Data(reading.graph, reading.labels, given, {}, edges, *answers)
