"""The check after reading, for files and for graphs in memory alike.

It stops on what no real graph or labelling looks like. Each stop names the likely cause, and the
word by which `accept` lets it pass.
"""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.errors import InputError
from .advice import option

Oddity = Literal["missing-ids", "rounded-ids", "spellings", "flags", "graphs", "common-class"]

_MISSING = ["NaN", "nan", "NAN", "NULL", "null", "None", "N/A", "n/a", "#N/A", "<NA>", "NaT", r"\N"]
_NUMBER = r"^[-+]?[0-9]{1,40}(\.[0-9]{0,40})?([eE][-+]?[0-9]{1,3})?$"
_ROUNDED = (
    r"^-?[1-9](\.[0-9]{1,10})?E\+?(1[1-9]|[2-9][0-9])$|^-?[1-9](\.[0-9]+)?e\+?(1[6-9]|[2-9][0-9])$"
)
_FEWEST_NODES = 5  # in fewer, much happens by chance
_MOST_RELATIONS = 2000


def stop(place: object, oddity: Oddity, accept: Collection[str], cause: str) -> None:
    if oddity not in accept:
        raise InputError(
            f"{place}: {cause}. If it is right as it is, give {option('accept', oddity)}"
        )


def check_ids(ids: pa.Array, place: object, accept: Collection[str]) -> None:
    others = ids.filter(pc.invert(pc.ascii_is_decimal(ids)))  # which spares millions the patterns
    numbers = others.filter(pc.match_substring_regex(others, _NUMBER))
    # Among words, NA may be North America.
    gaps = [*_MISSING, "NA"] if len(others) - len(numbers) == 1 < len(ids) // 2 else _MISSING
    gaps = gaps if len(ids) >= _FEWEST_NODES else gaps[:2]
    for name in others.filter(pc.is_in(others, pa.array(gaps)))[:1].to_pylist():
        cause = (
            f"{name!r} is a node, but likely stands for a missing id: drop the rows that have it"
        )
        stop(place, "missing-ids", accept, cause)
    for name in numbers.filter(pc.match_substring_regex(numbers, _ROUNDED))[:1].to_pylist():
        cause = f"the id {name} is a rounded number, so nodes have merged: keep the ids as text"
        stop(place, "rounded-ids", accept, cause)
    if spellings := _spelt_twice(numbers, ids):
        cause = "{} and {} are one number, but two nodes: write each id in one way"
        stop(place, "spellings", accept, cause.format(*spellings))


def _spelt_twice(numbers: pa.Array, ids: pa.Array) -> tuple[str, str] | None:
    """Such as 1e+05 and 100000, or 0.0 and 0. But 007 is another id than 7, as is 1.10 than 1.1."""
    whole = defaultdict(list)
    for name in numbers.filter(pc.match_substring_regex(numbers, r"\.0*$|[eE][-+]")).to_pylist():
        if (value := Decimal(name)) == value.to_integral_value():
            whole[str(int(value))].append(name)
    for name in ids.filter(pc.is_in(ids, pa.array(whole, ids.type))).to_pylist() if whole else ():
        whole[name].append(name)
    return next(((own[0], own[1]) for own in whole.values() if own[1:]), None)


def check_float_ids(values: Any, place: object, accept: Collection[str]) -> None:
    """Past some size, a float cannot hold every whole number."""
    largest = np.nanmax(abs(values), initial=0)
    if largest >= 2.0 ** (np.finfo(values.dtype).nmant + 1):
        cause = (
            f"ids such as {largest:g} are floats, which are rounded at that size, so nodes merge"
        )
        stop(place, "rounded-ids", accept, f"{cause}: keep them as whole numbers or as text")


def check_labels(
    labels: np.ndarray | None, names: Any, place: object, accept: Collection[str]
) -> None:
    if labels is None or labels.ndim == 1:
        return
    rows = labels[labels.any(axis=1)]
    for column in np.flatnonzero(rows.all(axis=0))[: len(rows) >= _FEWEST_NODES]:
        cause = (
            f"every labelled node has the class {names[column] if names else int(column)!r}, "
            "as happens when a heading, a count or a list of flags is read as a label"
        )
        stop(place, "common-class", accept, cause)


def check_weights(weights: np.ndarray, place: object, as_weights: str, ignored: str) -> None:
    """For a column that nobody has named. The two texts are the options that settle it."""
    if (
        len(weights) < 2 * _FEWEST_NODES
        or weights.min() != 0
        or not 1 < weights.max() < _MOST_RELATIONS
    ):
        return
    if not (weights % 1).any() and (np.bincount(weights.astype(int)) > 0).mean() > 0.9:
        raise InputError(
            f"{place} counts from 0 to {weights.max():.0f}, as the number of a relation does, and "
            f"a weight of 0 is no edge. If it is no weight, give {ignored}; if it is, {as_weights}"
        )
