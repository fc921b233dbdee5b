"""Numbers and times, as people write them in cells."""

import re
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Fail = Callable[[int, str], NoReturn]
"""Takes a row, and what is wrong with it."""

MISSING = ["", "nan", "none", "null", "n/a", "#n/a", "?"]

_NUMBER = r"^[-+−]?([0-9][0-9.,]*|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
_GROUPED = r"^[-+]?[1-9][0-9]{{0,2}}({0}[0-9]{{3}})+({1}[0-9]+)?$"
_SPACE_IN_NUMBER = r"[ \x{A0}\x{202F}'’]"
_SPACED = rf"^[-+−]?[1-9][0-9]{{0,2}}({_SPACE_IN_NUMBER}[0-9]{{3}})+([.,][0-9]+)?$"
_YEAR_LAST = r"^(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}),?(\s.*)?$"
_MONTH = "(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
DATE = (
    r"(?i)^(\w+, )?(\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}\b|\d{4}-\d\d$|"
    rf"(\d\d?\w*[-. ]+{_MONTH}\w*|{_MONTH}\w*\.? \d\d?\w*)[-., ]+\d{{4}}\b)"
)


def is_number(text: str) -> bool:
    return bool(re.match(_NUMBER, text))


def is_fraction(text: str) -> bool:
    plain = re.fullmatch(r"[-+]?[0-9]*[.,][0-9]+([eE][-+]?[0-9]+)?", text)
    return bool(plain) and not float(text.replace(",", ".")).is_integer()


def is_zero(text: str) -> bool:
    """Or empty."""
    return bool(re.fullmatch(r"-?[0.,]*([eE][-+]?[0-9]+)?", text))


def are_numbers(values: pa.Array) -> pa.Array:
    return pc.match_substring_regex(values, f"{_NUMBER}|{_SPACED}")


def are_plain(values: pa.Array) -> bool:
    """Whether all are finite numbers as programs write them: far quicker than any pattern."""
    try:
        return bool(np.isfinite(values.cast(pa.float64()).to_numpy(False)).all())
    except pa.ArrowInvalid:
        return False


def are_grouped(values: pa.Array) -> bool:
    """Whether all are numbers if commas or spaces group thousands, as in 1,234,567 and 1 000,5."""
    ungrouped = r"^[-+]?[0-9]*([.,][0-9]+)?$"
    pattern = "|".join([ungrouped, _SPACED, _GROUPED.format(",", r"\.")])
    return not pc.match_substring_regex(values, pattern).false_count


def are_missing(values: pa.Array) -> pa.Array:
    """In a column of numbers, where NA cannot be North America."""
    return pc.is_in(pc.utf8_lower(values), pa.array([*MISSING, "na"]))


def loosely(values: pa.Array) -> pa.Array:
    """Without what typing and saving change: case, kinds of space and accent, a last . or .0"""
    plain = pc.utf8_trim_whitespace(pc.utf8_lower(pc.utf8_normalize(values, "NFKD")))
    return pc.replace_substring_regex(plain, r"^(-?[0-9]+)\.0$|\.$", r"\1")


def as_numbers(values: pa.Array, title: str, fail: Fail) -> np.ndarray:
    try:
        numbers = values.cast(pa.float64())
    except pa.ArrowInvalid:
        joined = pc.replace_substring_regex(values, _SPACE_IN_NUMBER + r"(\d{3})", r"\1")
        numbers = _as_typed(pc.replace_substring(joined, "−", "-"), title, fail)
    found = numbers.to_numpy(False)
    for row in np.flatnonzero(~np.isfinite(found) | (np.abs(found) > 3e38))[:1]:
        fail(row, f"{title} is {values[row]}, not a finite number")
    return found


def _as_typed(values: pa.Array, title: str, fail: Fail) -> pa.Array:
    """Numbers with a decimal comma, or with their thousands grouped."""

    def fitting(group: str, point: str) -> np.ndarray:
        plain = rf"^[-+]?([0-9]+{point}?[0-9]*|{point}[0-9]+)([eE][-+]?[0-9]+)?$"
        pattern = f"{plain}|{_GROUPED.format(group, point)}"
        return pc.match_substring_regex(values, pattern).to_numpy(False)

    with_point, with_comma = fitting(",", r"\."), fitting(r"\.", ",")
    if with_point.all() and with_comma.all():
        if (row := pc.index(pc.match_substring(values, ","), True).as_py()) >= 0:
            fail(
                row,
                f"the comma in {values[row]} may mark decimals or thousands: "
                f"save it with a point, or without grouping",
            )
    elif not (with_point.all() or with_comma.all()):
        row = int(max(with_point.argmin(), with_comma.argmin()))
        fail(row, f"{title} is {str(values[row])[:40]!r}, not a number like those above")
    values = pc.replace_substring(values, "," if with_point.all() else ".", "")
    return pc.replace_substring(values, ",", ".").cast(pa.float64())


def as_times(values: pa.Array, title: str, fail: Fail) -> tuple[np.ndarray, float | None]:
    """Numbers as they are, and None; or dates as seconds from the earliest, and its Unix time."""
    if pc.match_substring_regex(values[:1], r"^[-+]?[0-9]*[.,]?[0-9]*([eE].*)?$").true_count:
        return as_numbers(values, title, fail), None
    dates = as_dates(values, fail)
    return (dates - dates.min()).dt.total_seconds().to_numpy(), dates.min().timestamp()


def as_dates(values: pa.Array, fail: Fail) -> Any:
    """A pandas Series, in UTC."""
    import pandas as pd

    texts = _year_first(values, fail)
    dates = pd.to_datetime(texts.to_pandas(), format="ISO8601", utc=True, errors="coerce")
    if dates.hasnans:
        # The lenient parser invents a year that is absent, and swaps a month above 12.
        named = pc.and_(
            pc.match_substring_regex(texts, f"(?i){_MONTH}"),
            pc.match_substring_regex(texts, r"\b\d{4}\b"),
        )
        ordered = pc.match_substring_regex(texts, r"^\d{4}[-/.](0?[1-9]|1[0-2])[-/.]\d")
        safe = texts.to_pandas().where(pc.or_(named, ordered).to_numpy(False))
        dates = pd.to_datetime(safe, format="mixed", utc=True, errors="coerce")
    for row in np.flatnonzero(dates.isna())[:1]:
        fail(row, f"write the time {str(values[row])!r} as a number, or like 2024-01-31 09:30")
    return dates


def _year_first(values: pa.Array, fail: Fail) -> pa.Array:
    """Rewrite 25/01/2024 and 01/25/2024, by the one order that fits the whole column."""
    if not (dated := pc.match_substring_regex(values, _YEAR_LAST)).true_count:
        return values

    def part(group: int) -> pa.Array:
        return pc.replace_substring_regex(values.filter(dated), _YEAR_LAST, rf"\{group}")

    first, second = (part(group).cast(pa.int8()).to_numpy() for group in (1, 3))
    dotted = not pc.equal(part(2), ".").false_count  # which only those who put the day first write
    if max(first.max(), second.max()) <= 12 and not dotted and (first != second).any():
        row = np.flatnonzero(dated.to_numpy(False))[(first != second).argmax()]
        fail(
            row,
            f"write the time {str(values[row])!r} like 2024-01-31: "
            "its day and month could be either way round",
        )
    order = r"\4-\1-\3\5" if second.max() > 12 >= first.max() else r"\4-\3-\1\5"
    return pc.replace_substring_regex(values, _YEAR_LAST, order)
