"""What each column of a node table holds, and so the recipe that makes it features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import cells, names
from .encoding import FLAGS, Recipe, normal_scores, terms_of, values_of, without_units
from .features import holds_lists
from .notes import Notes
from .table import SAMPLE, TOP_ROWS, Table

_QUANTILES = 256
_MOST_TERMS = {"category": 128, "list": 256, "text": 256}
_PERIODS = (86_400, 7 * 86_400)
_WIDE = 64  # columns of numbers, beyond which they are a vector rather than separate facts
_SOME = 0.1  # more numbers than a column of names has by chance
_CODE = frozenset({"id", "uid", "uuid", "guid", "code", "zip", "zipcode", "postcode"})
_SERIAL = _CODE | {"index", "idx", "key", "no", "nr", "number", "phone", "unnamed"}
_SAID = {
    "flag": "true or false",
    "number": "numbers, put on one scale by rank",
    "date": "dates, as their order, weekday and any time of day",
    "category": "categories, as a flag for each of {}",
    "list": "lists, as a flag for each of {} items",
    "text": "text, as a flag for each of its {} commonest words",
    "texts": "text, for the text model",
    "plain": "numbers of like size, as they are",
    "vector": "lists of numbers, as they are",
}


def plain_recipes(table: Table, columns: Sequence[int], notes: Notes) -> list[Recipe]:
    """The numbers as they are, and nothing else."""
    recipes, words = [], []
    for column, blank in zip(columns, _blanks(table, columns), strict=True):
        if holds_lists(table, column):
            recipes.append(replace(blank, kind="vector"))
        elif table.is_numeric(column):
            fill = np.nanmedian(values_of(table, column, "plain"))
            recipes.append(replace(blank, fill=float(fill)))
        else:
            words.append(column)
            _doubt_words(table, column, notes)
    if not recipes:
        table.fail(0, "there is no column of numbers to take features from")
    if words:
        notes.say(table.path, f"not numbers, so no features: {table.titles(words)}")
    return recipes


def fitting_recipes(
    table: Table, columns: Sequence[int], chosen: bool, as_texts: bool, notes: Notes
) -> list[Recipe]:
    """One for each column that can tell something. What the user has `chosen` is no id."""
    kinds = {column: _kind(table, column, chosen) for column in columns}
    said: dict[str, list[int]] = {"ids, so no features": [c for c in columns if not kinds[c]]}
    columns, recipes = [column for column in columns if kinds[column]], []
    if columns and _are_tame(table, columns, [kinds[column] for column in columns]):
        recipes, said[_SAID["plain"]] = plain_recipes(table, columns, notes), columns
    else:
        for column, blank in zip(columns, _blanks(table, columns), strict=True):
            recipe = _learnt(table, column, replace(blank, kind=kinds[column]))  # type: ignore[arg-type]
            what = "no two rows alike, or all, so no features"
            if recipe and recipe.kind == "text" and as_texts:
                recipe = replace(recipe, kind="texts", words=())
            if recipe:
                recipes.append(recipe)
                what = _SAID[recipe.kind].format(len(recipe.words))
                what += ", with a flag for those missing" if recipe.marks_gaps else ""
            said.setdefault(what, []).append(column)
            if kinds[column] in _MOST_TERMS and not table.is_numeric(column):
                _doubt_words(table, column, notes)
    for what, own in said.items():
        if own:
            notes.say(table.path, f"{what}: {table.titles(own, _WIDE)}")
    return recipes


def _blanks(table: Table, columns: Sequence[int]) -> list[Recipe]:
    if table.names and len(set(table.names)) == table.width:
        return [Recipe(table.name(column), "plain") for column in columns]
    return [Recipe(str(column + 1), "plain", table.width) for column in columns]


def _doubt_words(table: Table, column: int, notes: Notes) -> None:
    sample = table.text(column, SAMPLE)
    others = sample.filter(pc.invert(pc.or_(cells.are_numbers(sample), cells.are_missing(sample))))
    if cells.are_numbers(sample).true_count > _SOME * len(sample) and len(others):
        notes.warn(table.path, f"{table.title(column)} has numbers, but also {others[0].as_py()!r}")


def _kind(table: Table, column: int, chosen: bool) -> str | None:
    """None for ids."""
    if holds_lists(table, column):
        return "vector"
    texts, name = table.text(column), table.name(column)
    if not (plain := cells.are_plain(texts)):
        texts = texts.filter(pc.invert(cells.are_missing(texts)))
    distinct = pc.unique(texts)

    def share(pattern: str) -> float:
        return pc.match_substring_regex(distinct, pattern).true_count / max(len(distinct), 1)

    if not plain and (table.is_list(column) or share(r"^\[|[|;]\S|\|") > _SOME):
        return "list"
    if not plain and not pc.is_in(cells.loosely(distinct), pa.array(FLAGS.keys())).false_count:
        return "flag"
    if not plain and share(cells.DATE) > 0.5:
        return "date"
    varied = len(distinct) > len(texts) / 2
    coded = _is_code(name) and not share(r"^[-+]?\d*[.,]\d*[1-9]")
    if coded and not varied:
        return "category"
    if plain or without_units(table, column).is_numeric(column):
        serial = coded or (len(distinct) == len(texts) and _is_serial(table, column))
        return None if serial and not chosen else "number"
    if share(r"\S\s+\S") > 0.3 and (varied or len(distinct) > _MOST_TERMS["category"]):
        return None if coded and not chosen else "text"
    nearly_unique = len(distinct) > 0.9 * len(texts) > TOP_ROWS
    return ("text" if chosen else None) if nearly_unique or coded else "category"


def _is_code(name: str) -> bool:
    """As are id_user, userId, userid and zip_code, but not paid or code_quality."""
    words = names.words(name) or [""]
    joined = words[-1].endswith("id") and words[-1][:-2] in names.KINDS
    return joined or words[-1] in _CODE or words[0] == "id"


def _is_serial(table: Table, column: int) -> bool:
    """Of numbers that all differ: whole ones that are named so, or that count the rows."""
    values = values_of(table, column, "number")
    if len(values) <= TOP_ROWS or (values % 1 != 0).any():
        return False
    return names.has(table.name(column), _SERIAL) or np.ptp(values) == len(values) - 1


def _are_tame(table: Table, columns: Sequence[int], kinds: Sequence[str | None]) -> bool:
    """Whether all are numbers, and none would swamp the others: counts of words, say, or pixels."""
    if not set(kinds) <= {"number", "vector"}:
        return False
    peaks, wide = [], len(columns) > _WIDE
    for column in (c for c, kind in zip(columns, kinds, strict=True) if kind == "number"):
        values = values_of(table, column, "number")
        if not table.is_numeric(column) or _marks_gaps(values):
            return False
        values = values[~np.isnan(values)]
        if len(sizes := abs(values[values != 0])):
            peaks.append(sizes.max())
            far = np.ptp(values) and abs(values.mean()) > 5 * values.std()
            if not wide and (far or sizes.max() > 20 * np.median(sizes)):
                return False
    return not peaks or max(peaks) <= (1000 if wide else 20) * min(peaks)


def _marks_gaps(values: np.ndarray) -> bool:
    """Whether enough are missing for that to mean something."""
    return bool(np.isnan(values).sum() >= max(5, len(values) / 100))


def _learnt(table: Table, column: int, recipe: Recipe) -> Recipe | None:
    if recipe.kind == "vector":
        return recipe
    if recipe.kind in _MOST_TERMS:
        counts = Counter(term for row in terms_of(table, column, recipe.kind) for term in set(row))
        telling = [term for term, count in counts.items() if 1 < count < len(table)]
        telling.sort(key=lambda term: (-counts[term], term))
        words = tuple(telling[: _MOST_TERMS[recipe.kind]])
        return replace(recipe, words=words) if words else None
    values = values_of(table, column, recipe.kind)
    known = np.sort(values[~np.isnan(values)])
    if not len(known) or not (np.ptp(known) or _marks_gaps(values)):
        return None
    recipe = replace(recipe, fill=float(np.median(known)), marks_gaps=_marks_gaps(values))
    if np.isin(known, (0, 1)).all():
        return recipe if recipe.kind == "flag" else replace(recipe, kind="plain")
    quantiles = tuple(np.quantile(known, np.linspace(0, 1, _QUANTILES)).tolist())
    scores = normal_scores(known, quantiles)
    periods = [p for p in _PERIODS if recipe.kind == "date" and np.ptp(known % p)]
    centre, spread = float(scores.mean()), float(scores.std()) if np.ptp(scores) else 1
    return replace(recipe, quantiles=quantiles, centre=centre, spread=spread, periods=(*periods,))
