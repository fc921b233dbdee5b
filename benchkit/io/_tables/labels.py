"""From a column or an array of labels to class numbers."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ..._util.errors import InputError
from . import names
from .advice import option
from .cells import MISSING, is_number, loosely
from .joining import NodeTable, NodeValues
from .notes import Notes
from .table import TOP_ROWS

MOST_FLAGS = 10**9  # nodes × classes

_JOINERS = "|;, "
_FEW_COLUMNS = 8
_FLAGS = {
    text: flag for flag in (0, 1) for text in (f"{flag}", f"{flag}.", f"{flag}.0", str(bool(flag)))
}


def label_column(
    source: NodeTable, given: str | None, needed: bool, taken: Sequence[int], attributes: bool
) -> int | None:
    """Unless labels are `needed`, only a column named so, or a graph's one fitting attribute."""
    table = source.table
    if given:
        return table.find(given)
    free = [column for column in source.free if column not in taken]
    if needed and len(free) == 1:
        return free[0]
    distinct = {column: pc.count_distinct(table.text(column)).as_py() for column in free}
    classes = [c for c in free if distinct[c] > 1 and not _nearly_unique(distinct[c], len(table))]
    named = [column for column in table.called(names.LABEL) if column in classes]
    words = [column for column in classes if not table.is_numeric(column)]
    # Among many columns of numbers, the one of words is the label.
    found = named or (words if len(free) > _FEW_COLUMNS and len(words) == 1 else classes)
    if len(found) == 1 and (needed or named or attributes):
        return found[0]
    if not needed:
        return None
    if not found:
        raise InputError(
            f"{table.path}: no column looks like labels; {table.titles(free) or 'each'} has one "
            f"value, or nearly one value per node. {option('value_column')} names a "
            "number to predict"
        )
    raise InputError(
        f"{table.path}: the labels could be {table.titles(found)}: give {option('label_column')}"
    )


def _nearly_unique(classes: int, nodes: int) -> bool:
    return nodes > TOP_ROWS and classes > nodes / 2


def from_column(source: NodeTable, column: int, n: int, notes: Notes) -> np.ndarray:
    place = f"{source.table.path}: {source.table.title(column)}"
    table = source.table
    notes.say(table.path, f"labels are {table.title(column)}")
    if table.is_list(column):
        values = table.columns[column].to_pylist()
    else:
        texts = table.text(column).to_pylist()
        parts = _several_in_a_cell(set(texts), place, notes)
        values = [parts.get(text, text) for text in texts]
    return from_values(NodeValues(table.path, values, source.nodes), n, notes, place)


def _several_in_a_cell(texts: set[str], place: str, notes: Notes) -> dict[str, list[str]]:
    """The labels in each cell such as a|b. A class may be called "Paris, TX", so it takes proof."""
    if all(re.fullmatch(r"\[.*\]|", text) for text in texts):  # lists, as Python prints them
        quoted = r"""'([^']*)'|"([^"]*)"|([^\s,\[\]]+)"""
        return {text: list(map("".join, re.findall(quoted, text))) for text in texts}
    for mark in _JOINERS:
        parts = {t: [p.strip() for p in t.split(mark) if p.strip()] for t in texts if mark in t}
        if not parts:
            continue
        used = [part for listed in parts.values() for part in listed]
        alone = len(texts.intersection(used)) > len(set(used)) / 2
        # In a tree of classes, such as animal|cat, each name keeps to one place.
        places = {(part, index) for listed in parts.values() for index, part in enumerate(listed)}
        moving = len(places) > len(set(used))
        if (alone and (moving or mark != " ")) or (moving and mark in "|;"):
            return parts
        if mark != " " and not all(map(is_number, texts - {""})):
            example = min(parts)
            notes.warnings.append(
                f"{place}: {example!r} is taken for one class; if it is several, give each a row"
            )
            break
    return {}


def from_values(source: NodeValues, n: int, notes: Notes, place: str = "") -> np.ndarray:
    values, nodes = source.values, source.nodes
    if isinstance(values, list):
        lists = [x if isinstance(x, list) else [] if x in (None, "") else [x] for x in values]
        if _are_flags(lists):
            lists = [[k for k, flag in enumerate(row) if _FLAGS[str(flag)]] for row in lists]
        nodes, values = nodes.repeat(list(map(len, lists))), [x for row in lists for x in row]
    elif values.ndim == 2 and values.shape[1] > 1:
        flags = sp.coo_array(values) if values.dtype.kind in "biuf" else None
        if flags is None or (flags.data[flags.data != 0] != 1).any():
            raise InputError(
                f"{source.path}: a matrix of labels must hold only 0 and 1. To take one of its "
                f"{values.shape[1]} columns, give {option('label_column')} as NAME:COLUMN"
            )
        rows, values = flags.nonzero()
        nodes = nodes[rows]
    else:
        values = (values.toarray() if sp.issparse(values) else values).ravel()
    return _encode(
        nodes, [str(value).strip() for value in values], n, place or str(source.path), notes
    )


def _are_flags(lists: list[list[Any]]) -> bool:
    """Of one length, and all 0 or 1, as in [0, 1, 0]: no node has a class twice."""
    filled = list(filter(None, lists))
    lengths = set(map(len, filled))
    return len(lengths) == 1 < max(lengths) and all(str(x) in _FLAGS for row in filled for x in row)


def _encode(nodes: np.ndarray, texts: list[str], n: int, place: str, notes: Notes) -> np.ndarray:
    classes = _classes({text for text, node in zip(texts, nodes, strict=True) if node >= 0}, notes)
    keys = sorted(
        set(classes.values()), key=lambda k: (k.casefold(), k) if isinstance(k, str) else k
    )
    number = {key: index for index, key in enumerate(keys)}
    found = np.array([number.get(classes.get(text), -1) for text in texts], np.int64)
    known = (found >= 0) & (nodes >= 0)
    nodes, found = np.unique(np.stack([nodes[known], found[known]]), axis=1)
    labelled = len(np.unique(nodes))
    if not labelled:
        raise InputError(f"{place} gives no node a label")
    if _nearly_unique(len(keys), len(nodes)):
        raise InputError(
            f"{place} has {len(keys):,} different values for {labelled:,} nodes, nearly one value "
            f"per node: those are no classes. {option('label_column')} names another"
        )
    if n * len(keys) > MOST_FLAGS:
        raise InputError(f"{place}: nodes × classes may be at most {MOST_FLAGS:,}")
    notes.class_names = [f"{key:.15g}" if isinstance(key, float) else key for key in keys]
    if labelled == len(nodes):
        labels = np.full(n, -1)
        labels[nodes] = found
        return labels
    several = int((np.bincount(nodes) > 1).sum())
    notes.warnings.append(f"{several} nodes have more than one label, so the data is multi-label")
    flags = np.zeros((n, len(keys)), bool)
    flags[nodes, found] = True
    return flags


def _classes(texts: set[str], notes: Notes) -> dict[str, Any]:
    """The class of each spelling; spellings of a missing label are left out."""
    texts = {text for text in texts if text.lower() not in MISSING}
    # NA is a missing number, but among words it may be North America.
    if all(is_number(text) and text.count(".") + text.count(",") <= 1 for text in texts - {"NA"}):
        numbers = {t: float(t.replace(",", ".").replace("−", "-")) for t in texts - {"NA"}}
        if (
            -1 in numbers.values()
            and set(numbers.values()) != {-1, 1}
            and min(numbers.values()) == -1
        ):
            notes.warnings.append("the label -1 is taken to mean that there is none")
            return {text: value for text, value in numbers.items() if value != -1}
        return numbers
    words = sorted(texts, reverse=True)
    keys = dict(zip(words, loosely(pa.array(words)).to_pylist(), strict=True))
    spelling = {key: word for word, key in keys.items()}
    classes = {word: spelling[key] if len(word) > 1 else word for word, key in keys.items()}
    if merged := len(classes) - len(set(classes.values())):
        notes.warnings.append(f"{merged} labels differ from others only in case or spacing: merged")
    return classes
