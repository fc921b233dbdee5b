"""The files that another program is handed, and the one that it hands back."""

import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import benchkit


def write_edges(
    path: Path, graph: benchkit.Graph, line: str, first_id: int, both_ways: bool, loops: bool
) -> None:
    adjacency = graph.adjacency
    if "{weight}" not in line and (adjacency.data != 1).any():
        warnings.warn("the program gets no weights: put {weight} into `line`", stacklevel=2)
    if loops:
        adjacency = adjacency + sp.diags_array((~_has_edges(graph)).astype(float))
    entries = (adjacency if both_ways or graph.directed else sp.triu(adjacency)).tocoo()
    ends = (end + first_id for end in entries.coords)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for source, target, weight in zip(*ends, entries.data, strict=True):
            text = line.replace("{source}", str(source)).replace("{target}", str(target))
            file.write(text.replace("{weight}", f"{weight:.9g}") + "\n")


def write_features(path: Path, graph: benchkit.Graph) -> None:
    x = graph.features
    assert x is not None
    np.save(path, x if isinstance(x, np.ndarray) else x.toarray())


def read_vectors(path: Path, graph: benchkit.Graph, first_id: int) -> np.ndarray:
    """A row for each node. Only one without edges may be missing, and then gets zeros."""
    if path.suffix == ".npy":
        try:
            return np.load(path, allow_pickle=False)
        except (EOFError, ValueError):
            raise benchkit.InputError(f"{path.name} is not a NumPy array of numbers") from None
    rows = _rows_by_node(path, graph.num_nodes, first_id)
    missing = np.setdiff1d(np.arange(graph.num_nodes), list(rows))
    if len(linked := missing[_has_edges(graph)[missing]]):
        raise benchkit.InputError(
            f"{path.name} lacks {len(linked)} nodes that have edges, such as {linked[0] + first_id}"
        )
    if len(missing):
        warnings.warn(f"{len(missing)} nodes without edges have no vector: zeros", stacklevel=2)
    vectors = np.zeros((graph.num_nodes, len(next(iter(rows.values())))))
    vectors[list(rows)] = list(rows.values())
    return vectors


def _has_edges(graph: benchkit.Graph) -> np.ndarray:
    return np.isin(np.arange(graph.num_nodes), graph.adjacency.nonzero())


def _rows_by_node(path: Path, num_nodes: int, first_id: int) -> dict[int, np.ndarray]:
    text = benchkit.io.read_text(path).replace(",", " ")
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    rows: dict[int, np.ndarray] = {}
    for number, line in lines[_has_header(lines) :]:
        where = f"{path.name}:{number}"
        name, *values = line.split()
        if name == "</s>":  # word2vec's end of a sentence
            continue
        try:
            node, vector = float(name) - first_id, np.array(values, float)
        except ValueError:
            raise benchkit.InputError(f"{where}: expected a node's id, then numbers") from None
        if not (node.is_integer() and 0 <= node < num_nodes):
            span = f"{first_id} to {num_nodes - 1 + first_id}"
            raise benchkit.InputError(f"{where}: {name} is no node's id; they are {span}")
        if node in rows:
            raise benchkit.InputError(f"{where}: node {name} already has a vector")
        if len(vector) != (width := len(next(iter(rows.values()), vector))):
            raise benchkit.InputError(f"{where}: {len(vector)} values, but the first has {width}")
        rows[int(node)] = vector
    if not rows:
        raise benchkit.InputError(f"{path.name} holds no vectors")
    return rows


def _has_header(lines: list[tuple[int, str]]) -> bool:
    """Names of columns, or word2vec's numbers of rows and dimensions."""
    if len(lines) < 2:
        return False
    first, second = (line.split() for _, line in lines[:2])
    named = first[0].strip('"')[:1].isalpha()
    return named or first == [str(len(lines) - 1), str(len(second) - 1)]
