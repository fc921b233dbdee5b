"""From a column to numbers, by a recipe of plain values that can be saved and used again."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import FiniteFloat

from ..._util.errors import InputError
from . import cells
from .names import key
from .table import Table

FLAGS = dict.fromkeys(["true", "yes", "y", "t", "1"], 1) | dict.fromkeys(
    ["false", "no", "n", "f", "0"], 0
)
_UNIT = r"^(-?)[$€£¥] ?|[ \x{A0}]?[$€£¥%]$"
_TAIL = 0.002  # a rank's least distance from either end, which keeps its normal score finite


@dataclass(frozen=True)
class Recipe:
    column: str
    """Its name; or, where `width` is set, its number from 1."""
    kind: Literal["plain", "vector", "flag", "number", "date", "category", "list", "text", "texts"]
    """`text` is a flag for each of its `words`, and `texts` is left to a text model."""
    width: int | None = None
    """Of a table whose names do not tell its columns apart."""
    fill: FiniteFloat = 0
    marks_gaps: bool = False
    quantiles: tuple[FiniteFloat, ...] = ()
    centre: FiniteFloat = 0
    spread: FiniteFloat = 1
    periods: tuple[int, ...] = ()
    """In seconds: those cycles of the calendar along which the dates vary."""
    words: tuple[str, ...] = ()

    def place_in(self, table: Table) -> int:
        if self.width is None and table.names:
            if self.column in table.places:
                return table.places[self.column]
            for place in table.called([key(self.column)]):
                return place
            raise InputError(f"{table.path}: it has no column {self.column!r}, which was a feature")
        if self.width != table.width:
            then = "a header" if self.width is None else f"{self.width} columns"
            raise InputError(f"{table.path}: the fitted table had {then}, and so must this one")
        return int(self.column) - 1


def values_of(table: Table, column: int, kind: str) -> np.ndarray:
    """Of a column of numbers, flags or dates. NaN where one is missing."""
    if kind in ("plain", "number"):
        # Between spaces a cell cannot be left empty, so a short row does not say which is.
        if table.separator == " ":
            table.required(column)
        return without_units(table, column).numbers_with_gaps(column)
    texts = pc.utf8_trim_whitespace(table.text(column))
    rows = np.flatnonzero(~cells.are_missing(texts).to_numpy(False))
    found, title = np.full(len(table), np.nan), table.title(column)
    if kind == "flag":
        places = pc.index_in(cells.loosely(texts.take(rows)), pa.array(FLAGS.keys()))
        for row in rows[places.is_null().to_numpy(False)][:1]:
            table.fail(row, f"{title} is {str(texts[row])[:40]!r}, neither true nor false")
        found[rows] = np.array(list(FLAGS.values()))[places.to_numpy()]
    elif len(rows):
        dates = cells.as_dates(texts.take(rows), lambda row, why: table.fail(rows[row], why))
        found[rows] = dates.dt.tz_localize(None).to_numpy("datetime64[s]").astype(float)
    return found


def without_units(table: Table, column: int) -> Table:
    """With $12 and 12% as 12."""
    if cells.are_plain(texts := table.text(column)):
        return table
    columns = list(table.columns)
    columns[column] = pc.replace_substring_regex(texts, _UNIT, r"\1")
    return replace(table, columns=columns)


def normal_scores(values: np.ndarray, quantiles: tuple[float, ...]) -> np.ndarray:
    """Whatever the scale and the skew, each value's rank as a normal variable would have it."""
    from scipy.special import ndtri
    from sklearn.preprocessing import QuantileTransformer

    # A sample that is its own quantiles gives the transformer that they were taken for.
    ranks = QuantileTransformer(n_quantiles=len(quantiles), subsample=None)
    ranks.fit(np.array(quantiles)[:, None])
    return ndtri(ranks.transform(values[:, None])[:, 0].clip(_TAIL, 1 - _TAIL))


def of_numbers(values: np.ndarray, recipe: Recipe) -> np.ndarray:
    gaps = np.isnan(values)
    filled = np.where(gaps, recipe.fill, values)
    scores = normal_scores(filled, recipe.quantiles) if recipe.quantiles else filled
    columns = [(scores - recipe.centre) / recipe.spread, *([gaps] if recipe.marks_gaps else [])]
    for period in recipe.periods:
        columns += [wave(filled * (2 * np.pi / period)) * ~gaps for wave in (np.sin, np.cos)]
    return np.column_stack(columns).astype(np.float32)


def terms_of(table: Table, column: int, kind: str) -> list[list[str]]:
    """Each cell's category, items or words."""
    texts = cells.loosely(table.text(column))
    texts = pc.if_else(pc.is_in(texts, pa.array(cells.MISSING)), "", texts).to_pylist()
    if kind == "category":
        return [[text] for text in texts]
    if kind == "text":
        return [re.findall(r"\w\w+", text) for text in texts]

    def items(text: str) -> list[str]:
        parts = re.split("," if table.is_list(column) or text[:1] == "[" else "[|;]", text)
        return [item for part in parts if (item := part.strip("[]'\" "))]

    return list(map(items, texts))


def of_terms(terms: list[list[str]], recipe: Recipe) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize

    flags = CountVectorizer(analyzer=iter, vocabulary=recipe.words, binary=True, dtype=np.float32)
    return normalize(flags.transform(terms))  # so that a long text outweighs no other column
