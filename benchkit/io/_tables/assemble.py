"""From a file's edges and what is known of its nodes to the parts of a `Data`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from ...dataset import Data, EdgeTable, Split
from ...graph import Graph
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


def assemble(raw: RawGraph, nodes: NodeData, file: ReadingOptions, notes: Notes) -> Reading:
    pa.default_memory_pool().release_unused()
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
    pairs, weights = raw.pairs, raw.weights
    if weights is not None and counts["repeats"]:
        pairs, weights = _summed(pairs, weights, len(raw.ids))
    directed = file.directed and raw.directed is not False
    graph = Graph.from_edges(
        pairs,
        len(raw.ids),
        weights=weights,
        features=nodes.features,
        directed=directed,
        ids=raw.ids,
        sides=raw.sides,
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
    recorded = None if raw.times is None and raw.parts is None else raw
    return Reading(graph, nodes.labels, nodes.splits, recorded, notes, counts, nodes.targets)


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
        if (column := getattr(raw, name)) is not None:
            setattr(raw, name, column[keep])

    def distinct(first: np.ndarray, second: np.ndarray) -> int:
        numbers = np.sort(first.astype(np.int64) * len(raw.ids) + second)
        return int(np.count_nonzero(np.diff(numbers, prepend=-1)))

    ends = raw.pairs.T
    counts["edges"] = distinct(np.minimum(*ends), np.maximum(*ends))
    counts["directed_edges"] = distinct(*ends)
    counts["repeats"] = (
        len(raw.pairs) - counts["directed_edges" if file.directed or raw.both_ways else "edges"]
    )
    return counts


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
    return Data(reading.graph, reading.labels, given, edges=edges, targets=reading.targets)
