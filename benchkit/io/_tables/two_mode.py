"""Graphs between two kinds of node, such as users and films, whose ids may coincide."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from ..._util.errors import InputError
from . import names
from .advice import option
from .cells import is_number
from .notes import Notes
from .options import ReadingOptions
from .raw import RawGraph, in_order

_CYCLES_BEYOND_CHANCE = 10  # so many are all of even length once in a thousand graphs
_FEWEST = 3  # nodes of a kind
_LONGER = 1.2  # the ids of one kind of node end at about the same number in both columns


def _question() -> str:
    return (
        f"If they are two kinds of node, give {option('bipartite', True)}; if one, "
        f"{option('bipartite', False)}"
    )


def settle(
    raw: RawGraph, columns: Sequence[str], file: ReadingOptions, notes: Notes, sign: str = ""
) -> RawGraph:
    """Part the sides of a list of edges, where that is asked for or certain.

    `columns` are the names of its two ends, and `sign` is any other reason to suspect two modes.
    """
    if file.bipartite is False:
        return raw
    on = np.zeros((2, len(raw.ids)), bool)
    on[0, raw.pairs[:, 0]] = on[1, raw.pairs[:, 1]] = True
    on[0] |= ~on[1]
    shared, kinds = np.flatnonzero(on.all(axis=0)), set(map(names.kind, columns))
    differ = len(kinds - {""}) == 2 and not kinds & names.ROLES
    known = differ and kinds <= names.KINDS and bool(kinds & names.THINGS)
    both = " and ".join(map(repr, columns)) if all(columns) else "the two columns"
    if not len(shared):
        if known and not file.bipartite:
            notes.warn(
                file.path,
                f"{both} share no node: {option('bipartite', True)} marks them as two sides",
            )
        return replace(raw, sides=on[1]) if file.bipartite else raw
    # A name in both columns is one node. Only numbers are given out twice.
    numbered = all(is_number(raw.ids[node]) for node in shared[:100])
    if file.bipartite:
        if not differ and (sides := _colours(raw)) is not None:
            if not numbered or _cycles(raw) >= _CYCLES_BEYOND_CHANCE:
                return replace(raw, sides=sides)
            notes.warn(file.path, f"{raw.ids[shared[0]]} is in both columns, and is two nodes")
        return _parted(raw, on, columns, file, notes)
    if not numbered:
        return raw
    doubt = f"{both} both have the id {raw.ids[shared[0]]}. {_question()}"
    if known and kinds & names.PEOPLE:
        return _parted(raw, on, columns, file, notes)
    # Where both kinds count from 1, some user 7 has an item 7. Few nodes link to themselves.
    loops = bool((raw.pairs[:, 0] == raw.pairs[:, 1]).any())
    apart = _numbered_apart(on, loops)
    if sign or known or (differ and loops) or (apart and (differ or not all(columns))):
        raise InputError(f"{file.path}: {sign}{doubt}")
    if differ or (loops and apart):
        notes.warn(file.path, f"{doubt}. They are taken for one")
    return raw


def _numbered_apart(on: np.ndarray, loops: bool) -> bool:
    """Each column counts from the same start without a gap, but to its own end.

    If some id meets itself, it is sign enough that the shorter column does.
    """
    counts = on.sum(axis=1)
    ends = on.shape[1] - on[:, ::-1].argmax(axis=1)
    gapless = counts == ends
    is_counted = gapless.all() or (loops and gapless[ends.argmin()])
    return bool(is_counted and ends.max() > _LONGER * ends.min() and counts.min() >= _FEWEST)


def _parted(
    raw: RawGraph, on: np.ndarray, columns: Sequence[str], file: ReadingOptions, notes: Notes
) -> RawGraph:
    distinct = all(columns) and columns[0] != columns[1]
    prefixes = [f"{name}:" for name in (columns if distinct else ("source", "target"))]
    ids = [prefixes[side] + raw.ids[node] for side, node in np.argwhere(on).tolist()]
    place = (np.cumsum(on, dtype=np.int32) - 1).reshape(on.shape)
    pairs = np.column_stack([place[side, raw.pairs[:, side]] for side in (0, 1)])
    notes.say(
        file.path,
        f"two kinds of node share ids, and so are named like {ids[0]} and {ids[-1]}"
        + ("" if file.bipartite else f"; {option('bipartite', False)} merges them"),
    )
    sides = np.repeat([0, 1], on.sum(axis=1))
    return replace(raw, ids=ids, pairs=pairs, sides=sides, prefixes=prefixes, end_columns=())


def of_matrix(
    entries: sp.coo_array, rows: list[str], columns: list[str], file: ReadingOptions, notes: Notes
) -> RawGraph:
    """The rows are one side and the columns the other."""
    names_once = list(dict.fromkeys([*rows, *columns]))
    ids, order = in_order(pa.array(names_once, pa.large_string()))
    place, on = dict(zip(names_once, order.tolist(), strict=True)), np.zeros((2, len(ids)), bool)
    down, across = (np.array([place[name] for name in side]) for side in (rows, columns))
    on[0, down] = on[1, across] = True
    raw = RawGraph(ids, np.column_stack([down[entries.row], across[entries.col]]), sides=on[1])
    return _parted(raw, on, ("row", "column"), file, notes) if on.all(axis=0).any() else raw


def find_sides(raw: RawGraph, file: ReadingOptions) -> np.ndarray:
    """For a file that names each node once, and does not say which side it is on."""
    if (sides := _colours(raw)) is None:
        raise InputError(
            f"{file.path}: its nodes cannot be put on two sides with every edge between them: "
            f"leave out {option('bipartite', True)}"
        )
    return sides


def _components(pairs: np.ndarray, n: int) -> tuple[int, np.ndarray]:
    linked = sp.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), (n, n))
    return connected_components(linked, directed=False)


def _cycles(raw: RawGraph) -> int:
    n, (low, high) = len(raw.ids), np.sort(raw.pairs, axis=1).astype(np.int64).T
    return len(np.unique(low * n + high)) - n + _components(raw.pairs, n)[0]


def _colours(raw: RawGraph) -> np.ndarray | None:
    """Sides with every edge between them, if there are such. Most sources get side 0."""
    n, (sources, targets) = len(raw.ids), raw.pairs.T
    # With each edge led across to a copy of the graph, only an odd cycle joins a node to its copy.
    doubled = np.column_stack([np.append(sources, targets), np.append(targets, sources) + n])
    own, copy = _components(doubled, 2 * n)[1].reshape(2, n)
    if (own == copy).any():
        return None
    starts = np.bincount(own[sources], minlength=2 * n)
    return (starts[own] < starts[copy]) | ((starts[own] == starts[copy]) & (own > copy))
