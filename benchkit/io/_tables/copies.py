"""Finding the columns that repeat the labels or the targets, from which a method would copy."""

from collections.abc import Sequence
from math import lgamma, log

import numpy as np

from ..._util.errors import InputError
from . import cells
from .encoding import values_of, without_units
from .table import Table

_CHANCE_OF_A_COPY = 0.01
_NEARLY_ALL = 0.98
_IN_STEP = 0.995  # a rank correlation
_FEWEST = 8  # rows, which fall into one order by chance once in 20,000 times


def of_labels(labels: np.ndarray, table: Table, columns: Sequence[int], near: bool) -> list[int]:
    """The columns that group the labelled rows as the labels do, unless chance might.

    A `near` copy may have gaps and a few slips, or tell one class by its value or its presence.
    """
    rows = np.flatnonzero(labels >= 0)
    classes = np.unique(labels[rows], return_inverse=True)[1]

    def alike(truth: np.ndarray, values: np.ndarray) -> bool:
        sizes = np.bincount(truth)
        groupings = lgamma(len(truth) + 1) - sum(lgamma(size + 1) for size in sizes)
        if groupings - lgamma(np.count_nonzero(sizes) + 1) < log(len(columns) / _CHANCE_OF_A_COPY):
            return False
        pairs, counts = np.unique(values.astype(np.int64) * len(sizes) + truth, return_counts=True)
        value, own = np.divmod(pairs, len(sizes))
        both = np.maximum(sizes[own], np.bincount(values)[value])
        agreeing = own[counts >= (_NEARLY_ALL if near else 1) * both]
        return len(agreeing) == np.count_nonzero(sizes)

    def is_copy(column: int) -> bool:
        texts = table.text(column).take(rows).dictionary_encode()
        values = texts.indices.to_numpy()
        if not near:
            return alike(classes, values)
        values = cells.loosely(texts.dictionary).dictionary_encode().indices.to_numpy()[values]
        filled = ~cells.are_missing(texts.dictionary).to_numpy(False)[texts.indices.to_numpy()]
        if filled.any() and alike(classes[filled], values[filled]):
            return True
        # The rows that have any value, or any but the usual one, may be those of one class.
        unusual = values != np.bincount(values).argmax()
        marks = (m for m in (filled, ~filled, unusual, ~unusual) if m.any() and not m.all())
        return any(alike(classes == np.bincount(classes[m]).argmax(), m) for m in marks)

    return list(filter(is_copy, columns)) if len(rows) else []


def of_targets(targets: np.ndarray, table: Table, columns: Sequence[int]) -> list[int]:
    """The columns that rise or fall just as the targets do, in whatever unit or scale."""
    from scipy.stats import rankdata

    def is_copy(column: int) -> bool:
        if table.is_list(column) or not without_units(table, column).is_numeric(column):
            return False
        try:
            both = np.array([targets, values_of(table, column, "number")])
        except InputError:  # such as lists; a real fault shows when the column is read
            return False
        both = both[:, ~np.isnan(both).any(axis=0)]
        if both.shape[1] < _FEWEST or not np.ptp(both, axis=1).all():
            return False
        return bool(abs(np.corrcoef(rankdata(both, axis=1))[0, 1]) >= _IN_STEP)

    return list(filter(is_copy, columns))
