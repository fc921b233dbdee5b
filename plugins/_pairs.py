"""Numbers the unordered pairs of distinct nodes, so they can be drawn without listing them."""

import numpy as np


def pair_count(n: int) -> int:
    return n * (n - 1) // 2


def pair_numbers(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(0, 1), (0, 2), (1, 2), (0, 3)... are 0, 1, 2, 3..., whichever node comes first."""
    high = np.maximum(first, second).astype(np.int64)
    return high * (high - 1) // 2 + np.minimum(first, second)


def numbered_pairs(numbers: np.ndarray, n: int) -> np.ndarray:
    """The inverse of `pair_numbers`: a row of (low, high) for each number."""
    nodes = np.arange(n, dtype=np.int64)
    starts = nodes * (nodes - 1) // 2
    high = np.searchsorted(starts, numbers, side="right") - 1
    return np.column_stack([numbers - starts[high], high])
