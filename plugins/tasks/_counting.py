"""How many of a node's candidates score above each of its held-out edges, and how many level."""

import numba
import numpy as np

_MOST_COUNTED = 48  # held-out edges of a node; for more, one pass with a search is quicker


@numba.njit(cache=True)
def standings(scores: np.ndarray, offsets: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Four counts for each target: above and level in its row, and likewise among the targets.

    Each row's targets are `targets[offsets[row] : offsets[row + 1]]`, and come from worst to best.
    """
    counts = np.zeros((4, len(targets)), np.int64)
    for row in range(len(scores)):
        start, end = offsets[row], offsets[row + 1]
        own = np.sort(scores[row][targets[start:end]])
        _count(own, scores[row], counts[0, start:end], counts[1, start:end])
        _count(own, own, counts[2, start:end], counts[3, start:end])
    return counts


@numba.njit(cache=True)
def _count(ordered: np.ndarray, rivals: np.ndarray, above: np.ndarray, level: np.ndarray) -> None:
    if len(ordered) > _MOST_COUNTED:
        _count_by_search(ordered, rivals, above, level)
        return
    for place in range(len(ordered)):
        value, higher, equal = ordered[place], 0, 0
        for rival in range(len(rivals)):
            higher += rivals[rival] > value
            equal += rivals[rival] == value
        above[place], level[place] = higher, equal


@numba.njit(cache=True)
def _count_by_search(
    ordered: np.ndarray, rivals: np.ndarray, above: np.ndarray, level: np.ndarray
) -> None:
    for rival in rivals:
        if rival >= ordered[0]:
            place = np.searchsorted(ordered, rival)
            if place:
                above[place - 1] += 1
            if place < len(ordered) and ordered[place] == rival:
                level[place] += 1
    # So far each rival counts only for the nearest value.
    for i in range(len(ordered) - 2, -1, -1):
        above[i] += above[i + 1]
    for i in range(1, len(ordered)):
        if ordered[i] == ordered[i - 1]:
            level[i] = level[i - 1]
